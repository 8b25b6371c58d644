"""Where seenit may speak, and to whom."""

from bot.actions.model import TRIAGE, Action
from bot.settings import Mode
from bot.workspace import Workspace
from index.threads.authors import is_bot_login
from index.threads.model import Comment, Thread


def modes(workspace: Workspace) -> dict[str, Mode]:
    return {repo: mode_of(workspace, repo) for repo in map(workspace.projects.canonical, workspace.config.repos)}


def mode_of(workspace: Workspace, repo: str) -> Mode:
    return workspace.config_of(repo).mode


def is_from_bot(workspace: Workspace, post: Thread | Comment) -> bool:
    ignored = map(str.lower, workspace.config.ignored_users)
    return post.by_bot or is_bot_login(post.author) or post.author.lower() in ignored


def may_write(workspace: Workspace, action: Action) -> bool:
    """Asked again at the last moment, as the mode may have changed while the action waited."""
    config = workspace.config_of(action.thread.repo)
    mode = config.mode
    if action.is_label:
        return config.labels and (mode == "auto" or (mode != "off" and action.decided_by is not None))
    if mode == "approve":
        return action.state != "due" or action.decided_by is not None or not action.has_findings
    return mode == "auto" or (mode == "command" and (action.state != "due" or action.slot != TRIAGE))

"""Which thread a person means by `llvm#123` or a bare number."""

from bot.workspace import Workspace
from index.errors import BadInputError, NotFoundError
from index.threads.refs import Ref, checked_ref, parse_ref, renamed, split_short_name

_MOST_LISTED = 5


def stored_as(workspace: Workspace, name: str) -> list[Ref]:
    """The stored threads that it may mean. A commit means its pull request, if it has one."""
    return sorted(head.ref for head in workspace.store.heads(_meanings(workspace, name)).values())


def named(workspace: Workspace, name: str) -> Ref:
    """The one thread or commit that it means, which need not be stored."""
    if not split_short_name(name):
        return checked_ref(name)
    meanings = _meanings(workspace, name)
    found = meanings if len(meanings) == 1 else stored_as(workspace, name)
    if len(found) > 1:
        choices = ", ".join(map(str, found[:_MOST_LISTED]))
        raise BadInputError(f"{name.strip()} is in {len(found)} repositories. Name one, such as {choices}.")
    if not found:
        raise NotFoundError(f"{name.strip()} is not stored under that name. Give its URL, or owner/repo#N.")
    return found[0]


def _meanings(workspace: Workspace, name: str) -> list[Ref]:
    if ref := parse_ref(name):
        return [renamed(ref, workspace.projects.canonical)]
    if not (short := split_short_name(name)):
        return []
    project, rest = short
    called, stored = workspace.projects.repo_called(project), workspace.store.repo_names()
    repos = [called] if called else [repo for repo in stored if project.lower() in ("", repo.partition("/")[2])]
    return [checked_ref(repo + rest) for repo in repos]

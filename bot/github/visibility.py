"""Keep GitHub's word on which repositories are private."""

import logging
import time

from bot.github.access import is_private
from bot.github.client import connect
from bot.github.errors import GitHubError, GoneError
from bot.workspace import Workspace
from index.store.repos import RepoInfo

_ASK_AGAIN_AFTER = 600
_log = logging.getLogger(__name__)


def look_up_visibility(workspace: Workspace, repo: str) -> None:
    try:
        workspace.store.update_repo(repo, private=is_private(connect(workspace.settings), repo))
    except GitHubError as error:
        _log.warning("%s may be private, so it is left out of other repositories' comments. %s", repo, error)


def recheck_unsynced(workspace: Workspace) -> None:
    """No sync, and perhaps no webhook, would tell that an imported repository has gone private."""
    store = workspace.store
    for repo, info in store.repos.all().items():
        if info.private is False and not store.sync_states.get(repo):
            try:
                store.update_repo(repo, private=is_private(connect(workspace.settings), repo))
            except GoneError:
                store.update_repo(repo, private=True)


def settle_visibility(workspace: Workspace, repos: frozenset[str]) -> None:
    """Ask about those that GitHub has not spoken of, but not again and again."""
    asked = workspace.store.facts("visibility asked", float)
    for repo in repos:
        is_unknown = (workspace.store.repos.get(repo) or RepoInfo()).private is None
        if is_unknown and time.time() - (asked.get(repo) or 0) > _ASK_AGAIN_AFTER:
            asked.put(repo, time.time())
            look_up_visibility(workspace, repo)

"""What the workflow's cache may hold, and how it is filled."""

import logging
from collections.abc import Iterator

from bot.actions.modes import modes
from bot.github.access import is_private
from bot.github.caches import delete_older_caches
from bot.github.client import connect
from bot.github.errors import ForbiddenError, GitHubError, GoneError
from bot.github.sync import sync_repo
from bot.github.turns import take_turns
from bot.github.walks import SyncSummary
from bot.workspace import Workspace

_KEYS = ("seenit-home-", "seenit-tools-")  # how they begin in action.yml
_RESERVE = 400  # of the 1,000 GraphQL points an hour that all of a repository's workflows share
_log = logging.getLogger(__name__)


def is_cache(workspace: Workspace) -> bool:
    """Whether workflow runs made this home. Nothing is dropped from one that someone has filled for other work."""
    store = workspace.store
    noted = store.facts("workflow", bool)
    if (is_ours := noted.get("made the home")) is None:
        # The first release's runs left only their place in the threads, which a server keeps too.
        was_read_back = store.facts("version", int).get("caught up") and not store.facts("listening", int).keys()
        noted.put("made the home", is_ours := bool(was_read_back) or not store.repo_names())
    return is_ours


def listed_repos(workspace: Workspace, repo: str) -> list[str]:
    """This one, and the others that are public now. Anyone who can open a pull request can read the cache."""
    return [repo, *(name for name in modes(workspace) if name != repo and _is_public(workspace, name))]


def _is_public(workspace: Workspace, repo: str) -> bool:
    try:
        private = is_private(connect(workspace.settings), repo)
    except (GoneError, ForbiddenError):
        private = True
    workspace.store.update_repo(repo, private=private)
    if private:
        _log.warning("%s is private or cannot be read, so it is left out.", repo)
    return not private


def keep_only(workspace: Workspace, repos: list[str]) -> list[str]:
    """Returns their present names, which a sync may have changed."""
    kept = list(map(workspace.projects.canonical, repos))
    others = sorted(workspace.store.repo_names().difference(kept))
    if not is_cache(workspace):
        return kept + others
    for name in others:
        workspace.store.forget(name)
    workspace.index.snapshot()
    return kept


def sync_all(workspace: Workspace, repos: list[str], ends_at: float) -> Iterator[SyncSummary]:
    def sync(repo: str, seconds: float) -> SyncSummary:
        return sync_repo(workspace, repo, seconds=seconds, reserve=_RESERVE)

    for outcome in take_turns(repos, ends_at, sync):
        if isinstance(outcome, GitHubError):
            raise outcome
        yield outcome


def is_partial(workspace: Workspace, repos: set[str]) -> bool:
    """Whether a thread of these may be missing from the index."""
    states = map(workspace.store.sync_states.get, repos)
    return not all(state and state.complete for state in states) or bool(workspace.index.unembedded())


def delete_old_caches(workspace: Workspace, repo: str) -> None:
    """A cache cannot be replaced, so each scheduled run adds one. They would crowd out the repository's others."""
    try:
        for key in _KEYS:
            delete_older_caches(connect(workspace.settings), repo, key)
    except (ForbiddenError, GoneError):
        _log.warning("Old caches were not deleted. Give the workflow the permission `actions: write`.")

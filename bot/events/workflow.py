"""Actions mode: one run of a GitHub workflow, with the server's handlers and no server."""

import logging
import time
from contextlib import suppress

from msgspec import Struct

from bot.actions.conduct import modes
from bot.actions.log import ActionLog
from bot.actions.writer import Writer
from bot.events.catch_up import read_back_corrections
from bot.events.dispatch import HANDLERS, handle
from bot.events.repos import note_visibility
from bot.github.client import connect
from bot.github.errors import GitHubError, TransientError
from bot.github.sync import SyncSummary, sync_repo
from bot.triage.privacy import hidden_repos
from bot.workspace import Workspace
from index.errors import BadInputError
from index.store.moves import forget_repo
from index.threads.github_json import Json

_EVENT_SYNC_SECONDS = 60
_EVENT_VECTORS = 500
_VECTORS_AT_ONCE = 256
_WRITE_SECONDS = 180
_HANDLER_TRIES = 3
_log = logging.getLogger(__name__)


class Written(Struct, frozen=True):
    thread: str
    slot: str
    state: str
    error: str | None


class RunSummary(Struct, frozen=True):
    event: str
    synced: list[SyncSummary]
    comments: list[Written]


def run_workflow(workspace: Workspace, repo: str, event: str, payload: Json, minutes: float) -> RunSummary:
    """An event is answered. Any other trigger fills the index for up to `minutes`, to be saved in the cache."""
    _check_modes(workspace, repo)
    connect(workspace.settings)
    note_visibility(workspace, payload)
    if event not in HANDLERS:
        return RunSummary(event, _fill_index(workspace, repo, 60 * minutes), [])
    # Event runs cannot save the cache, so it knows nothing since the last scheduled run.
    synced = _sync(workspace, [repo], _EVENT_SYNC_SECONDS, backfill=False)
    workspace.index.fill_vectors(_EVENT_VECTORS)
    _handle_patiently(workspace, event, payload)
    return RunSummary(event, synced, _write(workspace))


def _check_modes(workspace: Workspace, repo: str) -> None:
    if modes(workspace).get(repo) == "approve":
        raise BadInputError(
            "Mode `approve` needs a server to keep the drafts, and a workflow run keeps nothing. "
            "Use `command`, so that seenit speaks only when asked, or run `seenit serve`."
        )


def _fill_index(workspace: Workspace, repo: str, seconds: float) -> list[SyncSummary]:
    ends_at = time.monotonic() + seconds
    synced = _sync(workspace, [repo, *(name for name in modes(workspace) if name != repo)], seconds / 2, backfill=True)
    read_back_corrections(workspace)
    # Anyone who can open a pull request can read the cache.
    for private in hidden_repos(workspace, repo):
        _log.warning("%s is private, so it is kept out of this repository's cache.", private)
        forget_repo(workspace.store, private)
    while workspace.index.fill_vectors(_VECTORS_AT_ONCE) and time.monotonic() < ends_at:
        pass
    return synced


def _sync(workspace: Workspace, repos: list[str], seconds: float, *, backfill: bool) -> list[SyncSummary]:
    ends_at, synced = time.monotonic() + seconds, []
    for done, repo in enumerate(repos):
        share = max(0, ends_at - time.monotonic()) / (len(repos) - done)
        try:
            synced.append(sync_repo(workspace, repo, backfill=backfill, seconds=share))
        except GitHubError as error:
            _log.warning("Could not sync %s: %s", repo, error)
    return synced


def _handle_patiently(workspace: Workspace, event: str, payload: Json) -> None:
    for attempt in range(1, _HANDLER_TRIES + 1):
        with suppress(*[TransientError] * (attempt < _HANDLER_TRIES)):
            read_back_corrections(workspace)
            return handle(workspace, event, payload)
        time.sleep(2**attempt)
    return None


def _write(workspace: Workspace) -> list[Written]:
    log, writer = ActionLog(workspace.store.engine), Writer(workspace, log_is_durable=False)
    keys = [action.key for action in log.in_state("due")]
    ends_at = time.monotonic() + _WRITE_SECONDS
    list(writer.write_due())
    while log.in_state("due") and time.monotonic() < ends_at:
        time.sleep(0.5)
        list(writer.write_due())
    actions = filter(None, map(log.get, keys))
    return [Written(str(action.thread), action.slot, action.state, action.error) for action in actions]

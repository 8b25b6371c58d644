"""Actions mode: one run of a GitHub workflow, with the server's handlers and no server."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from msgspec import Struct

from bot.actions.log import ActionLog
from bot.actions.markers import is_own
from bot.actions.model import Action, reply_slot
from bot.actions.modes import mode_of, modes
from bot.actions.writer import Writer
from bot.claims.privacy import public_repos
from bot.commands.answer import answer
from bot.events.catch_up import read_back_corrections
from bot.events.dispatch import HANDLERS, handle
from bot.events.payloads import thread_in
from bot.events.repos import note_visibility
from bot.github.client import connect
from bot.github.errors import GitHubError, TransientError
from bot.github.sync import sync_repo
from bot.github.visibility import look_up_visibility
from bot.github.walks import SyncSummary
from bot.workspace import Workspace
from index.errors import BadInputError
from index.threads.github_json import Json
from index.threads.model import Comment, Thread

_EVENT_SYNC_SECONDS = 60
_EVENT_VECTORS = 500
_VECTORS_AT_ONCE = 256
_WRITE_SECONDS = 180
_WAITS = (2, 10, 30)
_COVERED = timedelta(hours=1)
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
    if mode_of(workspace, repo) == "approve":
        raise BadInputError(
            "Mode `approve` needs a server to keep the drafts, and a workflow run keeps nothing. "
            "Use `command`, so that seenit speaks only when asked, or run `seenit serve`."
        )
    connect(workspace.settings)
    note_visibility(workspace, payload)
    if event not in HANDLERS:
        return RunSummary(event, _fill_index(workspace, repo, 60 * minutes), [])
    # Event runs cannot save the cache, so it knows nothing since the last scheduled run.
    synced = _sync(workspace, [repo], _EVENT_SYNC_SECONDS, backfill=False)
    workspace.index.fill_vectors(_EVENT_VECTORS)
    _patiently(lambda: _answer_event(workspace, event, payload))
    return RunSummary(event, synced, _write(workspace))


def _fill_index(workspace: Workspace, repo: str, seconds: float) -> list[SyncSummary]:
    ends_at = time.monotonic() + seconds
    others = [name for name in modes(workspace) if name != repo and _may_be_cached(workspace, name)]
    synced = _sync(workspace, [repo, *others], seconds / 2, backfill=True)
    _patiently(lambda: read_back_corrections(workspace))
    while workspace.index.fill_vectors(_VECTORS_AT_ONCE) and time.monotonic() < ends_at:
        pass
    return synced


def _may_be_cached(workspace: Workspace, repo: str) -> bool:
    """Anyone who can open a pull request can read the cache."""
    look_up_visibility(workspace, repo)
    if not (is_public := repo in public_repos(workspace)):
        _log.warning("%s may be private, so it is kept out of this repository's cache.", repo)
        workspace.store.forget(repo)
    return is_public


def _sync(workspace: Workspace, repos: list[str], seconds: float, *, backfill: bool) -> list[SyncSummary]:
    ends_at, synced = time.monotonic() + seconds, []
    for done, repo in enumerate(repos):
        share = max(0, ends_at - time.monotonic()) / (len(repos) - done)
        try:
            synced.append(sync_repo(workspace, repo, backfill=backfill, seconds=share))
        except GitHubError as error:
            _log.warning("Could not sync %s: %s", repo, error)
    return synced


def _answer_event(workspace: Workspace, event: str, payload: Json) -> None:
    read_back_corrections(workspace)
    handle(workspace, event, payload)
    if "issue" in payload and (thread := workspace.store.get(thread_in(workspace, payload, "issue").ref)):
        # GitHub cancels a run that waits when a newer one joins its group, so this one covers for it.
        for comment in thread.comments:
            if datetime.now(UTC) - comment.created_at < _COVERED and not _has_reply(workspace, thread, comment):
                answer(workspace, thread, comment)


def _has_reply(workspace: Workspace, thread: Thread, comment: Comment) -> bool:
    reply = Action(thread=thread.ref, slot=reply_slot(comment))
    return any(is_own(workspace.settings, other, reply) for other in thread.comments)


def _patiently(work: Callable[[], None]) -> None:
    """No queue stands behind a workflow run to try again."""
    for seconds in _WAITS:
        with suppress(TransientError):
            return work()
        time.sleep(seconds)
    return work()


def _write(workspace: Workspace) -> list[Written]:
    log, writer = ActionLog(workspace.store), Writer(workspace, log_is_durable=False)
    keys = [action.key for action in log.due()]
    ends_at = time.monotonic() + _WRITE_SECONDS
    list(writer.write_due())
    while log.due() and time.monotonic() < ends_at:
        time.sleep(0.5)
        list(writer.write_due())
    actions = filter(None, map(log.get, keys))
    return [
        Written(str(action.thread), action.slot, "due" if action.is_due else action.state, action.error)
        for action in actions
    ]

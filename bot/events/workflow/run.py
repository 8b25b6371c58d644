"""The two kinds of run: one answers an event, and a scheduled one keeps the index and earlier comments current."""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import TypeVar

from msgspec import Struct, field

from bot.actions.decide import consider
from bot.actions.log import ActionLog
from bot.actions.markers import expect_first_line, note_first_lines, slot_in
from bot.actions.model import Action
from bot.actions.modes import mode_of
from bot.commands.answer import answer
from bot.events.catch_up import fetch_in_turn, read_back_corrections
from bot.events.dispatch import HANDLERS, handle
from bot.events.payloads import reading_payload, thread_in
from bot.events.repos import note_visibility
from bot.events.workflow import cache
from bot.events.workflow.posted import posted_on
from bot.events.workflow.visit import MOST_EMBEDDED, Visitor, Written, is_met
from bot.github.client import connect
from bot.github.errors import GitHubError, TransientError
from bot.github.sync import sync_repo
from bot.github.walks import SyncSummary
from bot.workspace import Workspace
from index.errors import BadInputError, SeenitError
from index.threads.github_json import Json
from index.threads.model import Thread

T = TypeVar("T")

_EVENT_SYNC_SECONDS = 60
_SOURCES_A_RUN = 200  # a GraphQL point each
_WAITS = (2, 10, 30)
_COVERED = timedelta(hours=1)
_TAKING_AWAY = ("edited", "deleted", "transferred")


class TooLittleKnownError(SeenitError):
    pass


class RunSummary(Struct):
    event: str
    synced: list[SyncSummary] = field(default_factory=list)
    comments: list[Written] = field(default_factory=list)
    problem: str | None = None  # why it stopped early


def run_workflow(workspace: Workspace, repo: str, event: str, payload: Json, minutes: float) -> RunSummary:
    """An event is answered. Any other trigger fills the index for up to `minutes`, to be saved in the cache."""
    if mode_of(workspace, repo) == "approve":
        raise BadInputError(
            "Mode `approve` needs a server to keep the drafts, and a workflow run keeps nothing. "
            "Use `command`, so that seenit speaks only when asked, or run `seenit serve`."
        )
    if not cache.is_cache(workspace) and ActionLog(workspace.store).counts():
        raise BadInputError(
            f"{workspace.settings.home} holds a server's drafts and record, which a workflow run would erase. "
            "Set SEENIT_HOME to a folder of its own."
        )
    connect(workspace.settings)
    expect_first_line(workspace, time.time())
    run = _Run(workspace, repo, RunSummary(event))
    try:
        if event in HANDLERS:
            run.answer_event(payload)
        else:
            run.keep_current(60 * minutes)
    except (GitHubError, TooLittleKnownError) as error:
        more = "further " * bool(run.summary.comments)
        run.summary.problem = f"This run stopped, and changed no {more}comment. {error}"
    finally:
        ActionLog(workspace.store).clear()
        workspace.store.close()  # which empties SQLite's journal of deleted text
    return run.summary


class _Run:
    def __init__(self, workspace: Workspace, repo: str, summary: RunSummary) -> None:
        self._workspace, self._repo, self.summary = workspace, repo, summary

    def answer_event(self, payload: Json) -> None:
        workspace, event = self._workspace, self.summary.event
        ref = thread_in(workspace, payload, "pull_request" if event.startswith("pull_request") else "issue").ref
        if not (workspace.store.sync_states.all() or workspace.store.size()):
            raise TooLittleKnownError(
                "The index is not in the cache: it was never built, or GitHub dropped it. "
                "Start the workflow by hand to build it, then run this job again."
            )
        note_visibility(workspace, payload)
        # Event runs cannot save the cache, so it knows nothing since the last scheduled run.
        synced = sync_repo(workspace, self._repo, backfill=False, seconds=_EVENT_SYNC_SECONDS, reserve=0)
        self.summary.synced.append(synced)
        if not synced.finished:
            raise TooLittleKnownError(synced.limit or "Too much has changed since the last scheduled run.")
        repos = _patiently(partial(cache.listed_repos, workspace, synced.repo))
        visitor = Visitor(workspace, cache.keep_only(workspace, repos))
        workspace.index.fill_vectors(MOST_EMBEDDED)
        self.summary.comments += _patiently(partial(visitor.visit, ref, partial(_answer, workspace, event, payload)))
        if payload.get("action") in _TAKING_AWAY:
            standing = self._standing(visitor)
            self._retract(visitor, [action for action in standing if ref in visitor.sources_of([action])])

    def keep_current(self, seconds: float) -> None:
        workspace, began = self._workspace, time.monotonic()
        repos = _patiently(partial(cache.listed_repos, workspace, self._repo))
        try:
            cache.delete_old_caches(workspace, self._repo)
            for synced in cache.sync_all(workspace, repos, began + seconds / 2):
                self.summary.synced.append(synced)
                if synced.refused_for is not None:
                    raise TooLittleKnownError(synced.limit)
            visitor = Visitor(workspace, cache.keep_only(workspace, repos))
            _patiently(partial(read_back_corrections, workspace))
            workspace.index.fill_vectors(ends_at=began + seconds)
            standing = self._standing(visitor)
            with suppress(TransientError):
                fetch_in_turn(workspace, sorted(visitor.sources_of(standing)), _SOURCES_A_RUN)
            self._retract(visitor, standing)
        finally:
            cache.keep_only(workspace, repos)  # a cited issue may have been followed to another repository

    def _standing(self, visitor: Visitor) -> list[Action]:
        """seenit's comments in this repository, less those that it has withdrawn and that never quoted anyone."""
        threads = [thread for thread in self._workspace.store.threads(self._repo) if any(map(slot_in, thread.comments))]
        note_first_lines(self._workspace, threads)  # a rebuilt cache has forgotten when they began
        posted = (action for thread in threads for action in posted_on(self._workspace, thread, visitor.repos))
        return [action for action in posted if action.posted_body or action.origins]

    def _retract(self, visitor: Visitor, actions: list[Action]) -> None:
        stored = ((self._workspace.store.get(action.thread), action) for action in actions)
        stale = {
            thread.ref
            for thread, action in stored
            if thread and (visitor.must_go(thread, action) or is_met(thread, action))
        }
        for ref in sorted(stale):
            if any(each.state == "due" for each in self.summary.comments):  # GitHub is taking no writes
                return
            try:
                self.summary.comments += visitor.visit(ref)
            except TransientError as error:  # one thread that fails to load must not hold up the rest
                self.summary.problem = f"The comments on {ref} could not be checked, and were left. {error}"


def _answer(workspace: Workspace, event: str, payload: Json, thread: Thread) -> None:
    with reading_payload():
        if "comment" in payload:  # as after an edit, a command is answered whatever reply the thread seems to show
            is_there = str(payload["comment"]["id"]) in (each.id for each in thread.comments)
            payload = payload | {"action": "edited" if is_there and payload["action"] != "deleted" else "deleted"}
    handle(workspace, event, payload)
    # GitHub cancels a run that waits when a newer one joins its group, so this one covers for it.
    thread = workspace.store.get(thread.ref) or thread
    for comment in thread.comments:
        if datetime.now(UTC) - comment.created_at < _COVERED:
            answer(workspace, thread, comment)
    consider(workspace, thread.ref)


def _patiently(work: Callable[[], T]) -> T:
    """No queue stands behind a workflow run to try again."""
    for seconds in _WAITS:
        with suppress(TransientError):
            return work()
        time.sleep(seconds)
    return work()

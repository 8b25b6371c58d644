"""Bring one thread's comments in line with what GitHub shows now. Nothing is written until all of it was read."""

import logging
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from bot.actions.decide import consider, withdrawn
from bot.actions.log import ActionLog
from bot.actions.model import TRIAGE, Action, reply_slot
from bot.actions.writer import Writer
from bot.claims.lacks import lacking
from bot.events.catch_up import read_back_corrections
from bot.events.erase import origins_left
from bot.events.retract import is_outdated, retract, source_refs, sources_now
from bot.events.workflow.cache import is_partial
from bot.events.workflow.posted import posted_on
from bot.github.attachments import attachment_urls
from bot.github.client import connect, web_address
from bot.github.comments import last_deletion
from bot.github.errors import GoneError, TransientError
from bot.github.fetch import fetch_thread
from bot.triage.report import report_of
from bot.workspace import Workspace
from index.threads.model import Thread
from index.threads.refs import Ref

MOST_EMBEDDED = 500
_WRITE_SECONDS = 180
_MOST_SOURCES = 60  # of one comment: more than five commands cite, and too few for a forged one to spend the budget
_log = logging.getLogger(__name__)


class Written(Struct, frozen=True):
    thread: str
    slot: str
    state: str
    error: str | None


class Visitor:
    def __init__(self, workspace: Workspace, repos: list[str]) -> None:
        """`repos` are those that are indexed."""
        self.workspace, self.repos = workspace, repos
        self._log = ActionLog(workspace.store)
        self._fetched: set[Ref] = set()

    def visit(self, ref: Ref, decide: Callable[[Thread], None] | None = None) -> list[Written]:
        """Take back what no longer holds. Only with `decide` is anything added to the thread."""
        try:
            thread = fetch_thread(self.workspace, ref)
        except GoneError:
            return []
        if thread.ref != ref:  # it was transferred
            return []
        self._fetched.add(ref)
        posted = posted_on(self.workspace, thread, self.repos)
        # The cache may only be behind, or lack them.
        doubtful = [action for action in posted if self.must_go(thread, action)]
        self._fetch_sources(doubtful)
        self._require_logs(self.sources_of(doubtful) | ({ref} if posted else set()))
        thread = self.workspace.store.get(ref) or thread  # with its corrections
        holding = {action.slot for action in posted if not self.must_go(thread, action)}
        self._log.clear()
        for action in posted:
            self._take_up(thread, action, holds=action.slot in holding)
        if decide:
            decide(thread)
        elif any(is_met(thread, action) for action in posted):
            consider(self.workspace, ref)
        while self._fetch_sources(due := self._due_on(ref)):  # or it might quote what has gone since the last sync
            for action in due:
                retract(self.workspace, action.key, sources_now(self.workspace, action))
        allowed = (action for action in self._due_on(ref) if decide or action.comment_id)
        return self._write([action for action in allowed if self._may_write(thread, action, holding)])

    def must_go(self, thread: Thread, action: Action) -> bool:
        """As far as the store can tell."""
        now = sources_now(self.workspace, action)
        return (
            _is_unwanted(thread, action)
            or is_outdated(self.workspace, action.claims, thread.repo, now)
            or origins_left(self.workspace, action, now) is None
        )

    def sources_of(self, actions: Iterable[Action]) -> set[Ref]:
        named = (ref for action in actions for ref in source_refs(self.workspace, action)[:_MOST_SOURCES])
        return {ref for ref in named if ref.kind == "thread" and ref.repo in self.repos}

    def _fetch_sources(self, actions: list[Action]) -> bool:
        """False if this run has read them all before."""
        wanted = self.sources_of(actions) - self._fetched
        for ref in sorted(wanted):
            with suppress(GoneError):
                fetch_thread(self.workspace, ref)
            self._fetched.add(ref)
        read_back_corrections(self.workspace)
        self.workspace.index.fill_vectors(MOST_EMBEDDED if wanted else 1)
        return bool(wanted)

    def _require_logs(self, refs: set[Ref]) -> None:
        """A download that failed would look like a log that was taken away."""
        for thread in self.workspace.store.get_many(refs):
            if set(attachment_urls(thread, web_address(self.workspace.settings))) - thread.attachments.keys():
                raise TransientError(f"A log that is attached to {thread.ref} could not be fetched.")

    def _take_up(self, thread: Thread, action: Action, *, holds: bool) -> None:
        if holds:
            self._log.add(action)
            return
        # Without a body, even the same words get a new record.
        self._log.add(withdrawn(action) if _is_unwanted(thread, action) else replace(action, body=None, proposed=None))
        retract(self.workspace, action.key, sources_now(self.workspace, action))

    def _due_on(self, ref: Ref) -> list[Action]:
        return [action for action in self._log.on(ref) if action.is_due]

    def _may_write(self, thread: Thread, action: Action, holding: set[str]) -> bool:
        if action.is_label:
            return True
        if action.comment_id is None:  # a comment that someone deleted stays deleted
            asked = (comment.created_at for comment in thread.comments if reply_slot(comment) == action.slot)
            deleted_at = last_deletion(connect(self.workspace.settings), thread.ref)
            return deleted_at is None or deleted_at < next(asked, thread.created_at)
        # Nothing in it is outdated, so the index may only lack the evidence.
        is_dropped = action.slot == TRIAGE and TRIAGE in holding and not action.wanted
        cited = {ref.repo for ref in action.posted_claims.refs}.intersection(self.repos)
        if is_dropped and cited and is_partial(self.workspace, {*cited, thread.repo}):
            _log.warning("The comment on %s is left as it is, as the index is not complete yet.", thread.ref)
            return False
        return True

    def _write(self, wanted: list[Action]) -> list[Written]:
        self._log.clear()
        for action in wanted:
            self._log.add(action)
        writer, ends_at = Writer(self.workspace, log_is_durable=False), time.time() + _WRITE_SECONDS
        list(writer.write_due())
        while (due := self._log.due()) and max(time.time(), *(action.due_at for action in due)) < ends_at:
            time.sleep(0.5)
            list(writer.write_due())
        done = filter(None, (self._log.get(action.key) for action in wanted))
        return [Written(str(each.thread), each.slot, _state_of(each), each.error) for each in done]


def is_met(thread: Thread, action: Action) -> bool:
    """Whether it asks for something that has since been supplied."""
    asked = action.claims.lacks
    return bool(asked) and lacking(report_of(thread), asked) != asked


def _state_of(action: Action) -> str:
    if action.is_due:
        return "due"
    if action.is_erased:
        return "deleted"
    return "withdrawn" if action.comment_id and action.posted_body is None else action.state


def _is_unwanted(thread: Thread, action: Action) -> bool:
    """It still shows, though it was called wrong or its command is gone."""
    if action.posted_body is None:
        return False
    if action.slot == TRIAGE:
        return any(correction.kind == "wrong" for correction in thread.corrections)
    return action.slot not in map(reply_slot, thread.comments)

"""Carry out due actions on GitHub: within its limits, and never twice.

A POST is recorded before it is sent, and the action is then left alone for longer than the POST can take. Whoever
takes it up next, after a time-out or a crash, first looks for the comment, whatever has been decided since, and sends
nothing until it could look.
"""

import logging
import time
from collections.abc import Iterator

from msgspec.structs import replace

from bot.actions import results
from bot.actions.labels import reason_to_refrain, with_label_outcome
from bot.actions.log import ActionLog
from bot.actions.markers import is_own, marked, slot_in, unmarked
from bot.actions.model import DAY, LABEL, Action, ActionState, Key
from bot.actions.modes import may_write
from bot.actions.record import with_record
from bot.actions.wording import claims_in
from bot.github import errors
from bot.github.client import GitHub, connect
from bot.github.comments import create_comment, delete_comment, edit_comment, list_comments
from bot.github.labels import add_label, is_among, issue_now
from bot.workspace import Workspace
from index.threads.merge import without_comments
from index.threads.model import Comment

WITHDRAWN = "<sub>seenit withdrew this comment.</sub>"
_TOO_LATE = 3 * DAY
_MOST_REFUSALS = 9  # about a quarter of an hour, in which a permission may be granted
_LONGEST_WAIT = 300
_log = logging.getLogger(__name__)


class Writer:
    def __init__(self, workspace: Workspace, *, log_is_durable: bool = True) -> None:
        """A log that is not durable, as in a workflow run, cannot vouch that nothing was posted before.

        Each comment then carries its own record.
        """
        self._workspace = workspace
        self._log = ActionLog(workspace.store)
        self._pauses = workspace.store.facts("pause", float)
        self._log_is_durable = log_is_durable
        self._timeout = workspace.settings.write_timeout

    @property
    def _github(self) -> GitHub:
        return connect(self._workspace.settings)

    def write_due(self) -> Iterator[Action]:
        """Try each due action once, and yield it as it then stands."""
        is_full = False  # spares a long backlog a count of its own for each entry
        for action in self._log.due(time.time()):
            if not (is_full and action.comment_id is None):
                if done := self.write(action):
                    yield done
                else:
                    is_full = self._must_wait(action)

    def write(self, action: Action) -> Action | None:
        """None if it has to wait its turn, or someone else has it."""
        if self._must_wait(action) or not (held := self._log.change(action.key, self._hold)):
            return None
        try:
            return self._carry_out(held)
        except errors.UnavailableError as error:
            return self._close(held, "ended", str(error))
        except errors.GitHubError as error:
            return self._put_off(held, error)
        except Exception as error:  # one action that cannot be done must not stop the rest
            _log.exception("Could not write to %s", held.thread)
            return self._put_off(held, errors.GitHubError(f"{type(error).__name__}; see the server's log."))

    def _must_wait(self, action: Action) -> bool:
        now, settings = time.time(), self._workspace.settings
        return now < (self._pauses.get("writes") or 0) or (
            action.comment_id is None
            and (
                self._log.sent_since(now - 60) >= settings.writes_per_minute
                or self._log.sent_since(now - 3600) >= settings.writes_per_hour
            )
        )

    def _hold(self, action: Action) -> Action | None:
        now = time.time()
        if not action.is_due or action.due_at > now:
            return None
        # From now on an edit may arrive, whether or not an answer comes.
        origins = action.origins_with(action.wanted_claims) if action.comment_id else action.origins
        return replace(action, due_at=now + self._timeout, origins=origins)

    def _carry_out(self, held: Action) -> Action | None:
        if held.sent_version:
            found = self._find_own_comment(held)
            comment_id = found.id if found else None
            return self._log.change(held.key, lambda current: results.looked_for(current, held, comment_id))
        if not may_write(self._workspace, held):
            return self._close(held, "silent", "The repository's mode no longer allows it.")
        if held.is_label:
            return self._write_label(held, held.wanted) if held.wanted else self._close(held, "silent", None)
        if held.must_erase and not (held.wanted or held.is_withdrawing):  # so it is clean even if GitHub refuses this
            return self._erase(held)
        return self._tell_of_label(held) if held.label_sentence and held.wanted else self._write_comment(held)

    def _erase(self, held: Action) -> Action | None:
        if gone := held.comment_id:
            try:
                delete_comment(self._github, held.thread.repo, gone, self._timeout)
            except errors.GoneError:
                if not held.tries:  # or else an earlier try arrived
                    raise
            self._workspace.store.change(held.thread, lambda thread: without_comments(thread, [gone]))
        return self._log.change(held.key, results.erased)

    def _tell_of_label(self, held: Action) -> Action | None:
        """The reply waits until it can say how the order ended. A workflow run takes an answered one for finished."""
        label = self._log.get(Key(held.thread, LABEL))
        if label and label.is_due:
            return self._log.change(held.key, lambda current: replace(current, due_at=label.due_at))
        told = self._log.change(
            held.key, lambda current: with_label_outcome(current, label) if current.body == held.body else None
        )
        return told and self._write_comment(told)

    def _write_label(self, held: Action, label: str) -> Action | None:
        """A label is not announced: the issue shows whether it arrived, and its history whether it was taken off."""
        thread = issue_now(self._github, held.thread)
        if not is_among(label, thread.labels):
            stored = self._workspace.store.get(held.thread) or thread
            thread = replace(stored, state=thread.state, labels=thread.labels)
            if reason := reason_to_refrain(self._workspace, thread, label, is_unasked=held.decided_by is None):
                return self._close(held, "silent", reason)
            add_label(self._github, held.thread, label, self._timeout)
        return self._record(held, None)

    def _write_comment(self, held: Action) -> Action | None:
        shown = held.wanted or WITHDRAWN
        shown = shown if self._log_is_durable else with_record(shown, held)
        text = marked(shown, held)
        existing = None if held.comment_id else self._find_own_comment(held)
        if existing and held.first_claims is None:  # the log is younger than the comment
            claims = claims_in(unmarked(existing), held, self._workspace.projects)
            self._log.change(held.key, lambda current: replace(current, first_claims=claims))
        if comment_id := held.comment_id or (existing and existing.id):
            if not existing or unmarked(existing) != shown:
                edit_comment(self._github, held.thread.repo, comment_id, text, self._timeout)
            return self._record(held, comment_id)
        if held.wanted is None:
            return self._close(held, "silent", None)
        if time.time() - held.wanted_since > _TOO_LATE:
            return self._close(held, "failed", f"Not posted within {_TOO_LATE // DAY} days. {held.error or ''}")
        return self._post(held, text)

    def _find_own_comment(self, action: Action) -> Comment | None:
        try:
            listed = list_comments(self._github, action.thread)
            return next((comment for comment in listed if is_own(self._workspace, comment, action)), None)
        except (errors.RateLimitedError, errors.CredentialsError):
            raise
        except errors.GitHubError:
            thread = self._workspace.store.get(action.thread)
            seen_marker = thread and action.slot in map(slot_in, thread.comments)
            if action.sent_at or seen_marker or not self._log_is_durable:
                raise
            return None  # nothing was ever sent, so there is nothing to double

    def _post(self, held: Action, text: str) -> Action | None:
        claims = claims_in(held.wanted or "", held, self._workspace.projects)

        def announce(current: Action) -> Action | None:
            if (current.wanted, current.due_at) != (held.wanted, held.due_at):
                return None
            return replace(results.announced(current, held, claims), due_at=time.time() + 2 * self._timeout)

        if not (sending := self._log.change(held.key, announce)):
            return None
        try:
            return self._record(sending, create_comment(self._github, held.thread, text, self._timeout))
        except errors.TransientError as error:
            # An answer, even a 502, ends the request soon. Without one it may still be on its way.
            return self._put_off(sending, error, self._timeout / 3 if error.status else sending.due_at - time.time())
        except errors.GitHubError:
            self._log.change(held.key, lambda current: results.unannounced(current, held))
            raise

    def _record(self, held: Action, comment_id: str | None) -> Action | None:
        return self._log.change(held.key, lambda current: results.written(current, held, comment_id))

    def _put_off(self, held: Action, error: errors.GitHubError, least_wait: float = 0) -> Action | None:
        wait = max(least_wait, min(2**held.tries, _LONGEST_WAIT))
        if isinstance(error, errors.RateLimitedError):
            wait = max(wait, error.wait)
            self._pauses.put("writes", time.time() + wait)  # pressing on risks a ban

        def tried(current: Action) -> Action | None:
            if _is_final(error, current):
                return results.given_up(current, held, "failed", str(error))
            return results.put_off(current, held, wait, str(error))

        return self._log.change(held.key, tried)

    def _close(self, held: Action, state: ActionState, reason: str | None) -> Action | None:
        return self._log.change(held.key, lambda current: results.given_up(current, held, state, reason))


def _is_final(error: errors.GitHubError, action: Action) -> bool:
    """Whoever approved or ordered it hears of a refusal at once. With nobody to tell, seenit waits for a remedy."""
    if isinstance(error, errors.TransientError | errors.RateLimitedError):
        return False
    if action.is_approved and not action.sent_version:
        return True
    is_ordered = action.is_label and action.decided_by is not None
    return (is_ordered or action.tries >= _MOST_REFUSALS) and not isinstance(error, errors.CredentialsError)

"""What maintainers decided, and what came of it, as the log tells it."""

from collections.abc import Iterator
from math import inf
from typing import Literal, NamedTuple

from bot.actions.log import ActionLog
from bot.actions.model import TRIAGE, Action, Decision, version_of
from bot.workspace import Workspace

Result = Literal["saved", "rejected", "waiting", "posted", "refused", "outdated"]


class PastDecision(NamedTuple):
    action: Action
    decision: Decision
    result: Result
    sentence: str
    url: str | None = None  # of what was posted

    @property
    def is_current(self) -> bool:
        """Whether it was about the action's present text."""
        return self.decision.version == self.action.version

    @property
    def subject(self) -> str:
        if self.action.is_label:
            return "the label" if self.is_current else "another label"
        if not self.is_current:
            return "an earlier version"
        return "it" if self.action.slot == TRIAGE else "the reply"

    def __str__(self) -> str:
        return f"{self.decision.by} {self.decision.verdict} {self.subject}. {self.sentence} {self.url or ''}".rstrip()


def past_decisions(workspace: Workspace, before: float = inf) -> Iterator[PastDecision]:
    """Newest first."""
    actions = ActionLog(workspace.store).decided()
    decided = ((action, each) for action in actions for each in _decisions(action) if each.at < before)
    return (_outcome(workspace, *pair) for pair in sorted(decided, key=lambda pair: pair[1].at, reverse=True))


def last_decision(workspace: Workspace, action: Action) -> PastDecision | None:
    decisions = _decisions(action)
    return _outcome(workspace, action, decisions[-1]) if decisions else None


def _decisions(action: Action) -> tuple[Decision, ...]:
    """The first release kept only who decided last, and when."""
    if action.decisions or not (action.decided_by and action.decided_at):
        return action.decisions
    if action.state == "rejected":
        return (Decision("rejected", action.decided_by, action.decided_at, action.version),)
    is_posted, refusal = action.state == "posted", None if action.state == "due" else action.error
    return (Decision("approved", action.decided_by, action.decided_at, action.version, is_posted, refusal),)


def _outcome(workspace: Workspace, action: Action, decision: Decision) -> PastDecision:
    if not decision.is_posted:
        return PastDecision(action, decision, *_short_of_posted(workspace, action, decision))
    thread = workspace.store.heads([action.thread]).get(action.thread)
    url = thread.url if thread else action.thread.url()
    if action.is_label:
        return PastDecision(action, decision, "posted", "It was added.", url)
    anchor = f"#issuecomment-{action.comment_id}" if action.comment_id else ""
    is_shown = version_of(action.slot, action.posted_body) == decision.version
    sentence = "That was posted." if is_shown else "That was posted, and has since been changed or removed."
    return PastDecision(action, decision, "posted", sentence, url + anchor)


def _short_of_posted(workspace: Workspace, action: Action, decision: Decision) -> tuple[Result, str]:
    stands = decision == _decisions(action)[-1] and decision.version == action.version
    if decision.verdict == "rejected":
        return "rejected", "seenit will not propose it again."
    if decision.verdict == "edited":
        if stands and action.state == "draft":
            return "saved", "It is saved, and still a draft."
        return "outdated", "seenit has since replaced or withdrawn that draft. The wording is kept."
    if decision.refusal:
        return "refused", f"That was not posted: {decision.refusal}"
    last_error = f" The last error: {action.error}" if action.error else ""
    if decision.version == action.sent_version:
        return "waiting", f"GitHub has not confirmed it, so seenit will check whether it arrived.{last_error}"
    if not (stands and action.state == "due"):
        return "outdated", "seenit replaced or withdrew that draft before GitHub had confirmed it."
    if last_error:
        return "waiting", f"It is not posted yet, and seenit will try again.{last_error}"
    if workspace.settings.has_credentials:
        return "waiting", "It is not posted yet, and waits for its turn."
    return "waiting", "It is not posted yet, and waits for a server that has GitHub credentials."

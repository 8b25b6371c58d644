"""Hold seenit's comments against what happened afterwards."""

import time
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import partial
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from bot.actions.log import ActionLog
from bot.actions.model import DAY, TRIAGE, Action
from bot.claims.model import Claims
from bot.github.client import connect
from bot.github.comments import thumbs_on
from bot.github.errors import UnavailableError
from bot.workspace import Workspace
from index.links.graph import LinkGraph
from index.links.model import CHANGES, Basis
from index.store.store import Store
from index.threads.model import Thread

Grade = Literal["hit", "false_alarm", "unknown"]

_REACTIONS_WITHIN = 30 * DAY
_MOST_POLLED = 200


class Graded(Struct, frozen=True, kw_only=True):
    url: str
    repo: str
    posted_at: datetime
    grade: Grade
    reason: str


class Week(Struct, frozen=True, kw_only=True):
    start: date  # a Monday
    comments: int
    hits: int
    false_alarms: int


def graded_comments(workspace: Workspace) -> list[Graded]:
    """Oldest first. Grades are worked out afresh, so that they follow the threads."""
    store = workspace.store
    graded = []
    for action in ActionLog(store).sent():
        if action.slot == TRIAGE and action.posted_at and (thread := store.get(action.thread)):
            grade, reason = _grade(action, thread, store)
            posted_at = datetime.fromtimestamp(action.posted_at, UTC)
            url = thread.comment_url(action.comment_id)
            graded.append(Graded(url=url, repo=thread.repo, posted_at=posted_at, grade=grade, reason=reason))
    return sorted(graded, key=lambda comment: comment.posted_at)


def by_week(graded: list[Graded]) -> list[Week]:
    """Every week from the first comment to the last, empty ones too."""
    weeks: defaultdict[date, Counter[Grade]] = defaultdict(Counter)
    for comment in graded:
        weeks[comment.posted_at.date() - timedelta(days=comment.posted_at.weekday())][comment.grade] += 1
    if not weeks:
        return []
    starts = [min(weeks) + timedelta(days=days) for days in range(0, (max(weeks) - min(weeks)).days + 1, 7)]
    return [
        Week(start=day, comments=weeks[day].total(), hits=weeks[day]["hit"], false_alarms=weeks[day]["false_alarm"])
        for day in starts
    ]


def poll_reactions(workspace: Workspace) -> None:
    log, github = ActionLog(workspace.store), connect(workspace.settings)
    recent = [
        (action.key, action.comment_id)
        for action in log.sent()
        if action.slot == TRIAGE and action.comment_id and _is_polled(action)
    ]
    for key, comment_id in recent[-_MOST_POLLED:]:
        with suppress(UnavailableError):
            up, down = thumbs_on(github, key.thread.repo, comment_id)
            log.change(key, partial(replace, thumbs_up=up, thumbs_down=down))


def _is_polled(action: Action) -> bool:
    """Once a comment has dropped any of what it first said, reactions are to other words."""
    first, shown = action.first_claims or Claims(), action.posted_claims
    is_still_said = action.posted_body is not None and _subjects(first) <= _subjects(shown)
    return is_still_said and (action.posted_at or 0) > time.time() - _REACTIONS_WITHIN


def _subjects(claims: Claims) -> set[object]:
    owners = [claims.owner.repo] if claims.owner and claims.owner.elsewhere else []
    return {*(claim.ref for claim in claims.about("same", *CHANGES)), *owners}


def _grade(action: Action, thread: Thread, store: Store) -> tuple[Grade, str]:
    if any(correction.kind == "wrong" for correction in thread.corrections):
        return "false_alarm", "someone replied that it was wrong"
    claims = action.first_claims or Claims()
    if _repeats_correction(claims, thread, action.comment_id or ""):
        return "unknown", "it repeated what a maintainer had said"
    if outcome := _by_outcome(claims, thread, LinkGraph(store)):
        return outcome
    if action.thumbs_up != action.thumbs_down:
        return ("hit", "thumbs up") if action.thumbs_up > action.thumbs_down else ("false_alarm", "thumbs down")
    return "unknown", "still open" if thread.state == "open" else "closed without a link that bears on it"


def _repeats_correction(claims: Claims, thread: Thread, comment_id: str) -> bool:
    """A draft follows a correction, and earns no credit for that. Comments' ids rise, and times have whole seconds."""
    earlier = (
        correction
        for correction in thread.corrections
        if (said := correction.comment_id) and (len(said), said) < (len(comment_id), comment_id)
    )
    return any((correction.target or correction.owner) in _subjects(claims) for correction in earlier)


def _by_outcome(claims: Claims, thread: Thread, graph: LinkGraph) -> tuple[Grade, str] | None:
    owner = claims.owner.repo if claims.owner and claims.owner.elsewhere else None
    if owner == thread.repo:
        return "hit", "it was transferred to the repository that the comment named"
    owners = [correction.owner for correction in thread.corrections if correction.kind == "owner"]
    if owner and owners:
        return "hit" if owners[-1] == owner else "false_alarm", f"a maintainer named {owners[-1]} as the owner"
    least: Basis = "stated" if thread.state == "closed" else "correction"
    originals = {link.ref for link in graph.originals(thread.ref, least)}
    fixes = {link.ref for link in graph.changes(thread.ref, least) if link.role == "fix"}
    issues = {claim.ref for claim in claims.about("same", "related")}
    remedies = {claim.ref for claim in claims.about("fix", "workaround", "bump")}
    # A cited issue that ended at the same original, or with the same fix, was the same bug too.
    ends = (link for ref in issues for ask in (graph.originals, graph.changes) for link in ask(ref, "stated"))
    theirs = {link.ref for link in ends if link.role in ("duplicate", "fix")}
    if originals & (issues | theirs):
        return "hit", "it was the same bug as a cited issue"
    if fixes & (remedies | theirs):
        return "hit", "it was fixed by a change that the comment led to"
    if owner and (originals or fixes):
        is_theirs = any(ref.repo == owner for ref in originals | fixes)
        return ("hit", "it was settled in the owner's repository") if is_theirs else ("false_alarm", "it belonged here")
    if (originals and issues) or (fixes and claims.about("same", "fix")):
        return "false_alarm", "it was traced to something else"
    return None

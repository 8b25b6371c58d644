"""What the triage of one open issue means for the backlog."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bot.sweep.model import Cited, Finding, Kind
from bot.triage.model import Fix, Triage
from bot.workspace import Workspace
from index.links.groups import joined
from index.threads.model import Thread

_BY_PIN: dict[bool | None, Kind] = {True: "in_pin", False: "needs_bump", None: "upstream_fix"}


class Pair(NamedTuple):
    score: float
    earlier: Cited
    later: Cited
    evidence: str


def duplicate_pairs(issue: Thread, result: Triage) -> Iterator[Pair]:
    """An issue whose author linked the other one was filed apart on purpose, and is not `citable`."""
    for other in result.similar:
        if other.verdict == "likely" and other.citable and other.state == "open" and other.ref.repo == issue.repo:
            evidence = "; ".join(other.matches) + "".join(f"; but {differs}" for differs in other.differs[:1])
            yield Pair(other.score, Cited(other.ref, other.url, other.title), _cited(issue), evidence)


def duplicate_groups(pairs: Sequence[Pair]) -> Iterator[Finding]:
    groups = joined((pair.earlier, pair.later) for pair in pairs)
    for pair in sorted(pairs, key=lambda pair: -pair.score):
        if members := groups[pair.earlier]:
            issues = tuple(sorted(members, key=lambda issue: int(issue.ref.id)))
            yield Finding(kind="duplicates", score=pair.score, issues=issues, evidence=pair.evidence)
            members.clear()


def fix_finding(workspace: Workspace, issue: Thread, result: Triage) -> Finding | None:
    upstreams = workspace.projects.upstreams_of(issue.repo)
    for fix in result.fixes:
        landed = fix.is_settled or (fix.role == "fix" and fix.state == "merged")
        if not (landed and fix.verdict == "likely"):
            continue
        if fix.ref.repo in upstreams:
            return _fixed(_BY_PIN[fix.in_pin], issue, fix, result)
        if _landed_after(workspace, issue, fix):
            return _fixed("fixed", issue, fix, result)
    return None


def owner_finding(issue: Thread, result: Triage) -> Finding | None:
    """Downstream trackers keep upstream's bugs open on purpose, so code that is plainly another's comes first."""
    owner = result.owner
    if not owner.elsewhere:
        return None
    return Finding(
        kind="elsewhere",
        score=1.0 if owner.not_upstream else 0.5,
        issues=(_cited(issue),),
        evidence=owner.evidence,
        owner=owner.name,
        tracker_url=owner.tracker_url,
    )


def _landed_after(workspace: Workspace, issue: Thread, fix: Fix) -> bool:
    """What was merged before the report did not stop the failure, unless someone says so of this very issue."""
    if fix.basis != "inferred" and fix.via is None:
        return True
    head = workspace.store.heads([fix.ref]).get(fix.ref)
    return bool(head and head.merged_at and head.merged_at > issue.created_at)


def _fixed(kind: Kind, issue: Thread, fix: Fix, result: Triage) -> Finding:
    if fix.basis == "inferred":
        evidence = f"inferred: {fix.evidence}"
    elif twin := next((other for other in result.similar if other.url == fix.via), None):
        evidence = f"it fixed `{twin.ref}`, likely the same bug: {'; '.join(twin.matches)}"
    else:
        evidence = f"it was said: {fix.evidence}" if fix.evidence else "it is linked as the fix"
    cited = Cited(fix.ref, fix.url, fix.title)
    return Finding(kind=kind, score=fix.score, issues=(_cited(issue),), evidence=evidence, fix=cited)


def _cited(issue: Thread) -> Cited:
    return Cited(issue.ref, issue.url, issue.title)

"""Count a repository's reports by the crash that they show."""

from collections.abc import Mapping, Sequence

from bot.sweep.backlog import Indexed
from bot.sweep.model import Examined, Finding
from bot.text import quoted
from index.logs.model import Signature
from index.ranking.clusters import clustered

_LEAST_REPORTS = 3
_MOST_CRASHES = 100


def most_reported(backlog: Sequence[Indexed], examined: Mapping[int, Examined]) -> list[Finding]:
    """One crash may have several causes. Reports that are known to differ are counted apart; the rest may still."""
    look_alikes = {frozenset((number, ref.number)) for number, each in examined.items() for ref in each.look_alikes}

    def is_apart(report: Indexed, group: list[Indexed]) -> bool:
        return any(
            report.history.other_culprit(other.history)
            or frozenset((report.issue.ref.number, other.issue.ref.number)) in look_alikes
            for other in group
        )

    findings = []
    for group in clustered(((crash, each) for each in backlog if (crash := _crash(each))), is_apart):
        still_open = sorted((each.issue for each in group if each.is_open), key=lambda issue: issue.ref.number)
        if len(still_open) > 1 and len(group) >= _LEAST_REPORTS and (crash := _crash(group[0])):
            evidence = f"{len(group):,} reports, open or closed, of {_name(crash)}; they may have several causes"
            findings.append(Finding(kind="crash", score=len(still_open), issues=tuple(still_open), evidence=evidence))
    return sorted(findings, key=lambda finding: -finding.score)[:_MOST_CRASHES]


def _crash(report: Indexed) -> Signature | None:
    """A specific message names a crash. A generic one, or none, needs its caller."""
    return next((each for each in report.signatures if each.is_crash and (each.callers or not each.generic)), None)


def _name(crash: Signature) -> str:
    message = crash.remark or crash.message
    if not crash.generic:
        return quoted(message, 160) + f" in {quoted(crash.file)}" * bool(crash.file)
    return f"{quoted(message, 160) if message else 'a crash'} in {quoted(crash.callers[0])}"

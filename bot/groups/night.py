"""One triage for each bug, and its status."""

from collections.abc import Callable
from datetime import datetime

from msgspec.structs import replace

from bot.groups.bugs import Alike, is_specific, tells_too_little
from bot.groups.gather import Gathered
from bot.groups.model import Bug, BugStatus, Night
from bot.groups.sample import sample_of
from bot.triage.model import Fix, Similar, Triage
from bot.triage.report import Report
from index.errors import BadInputError
from index.links.model import FACTS
from index.ranking.clusters import paths_part

Ask = Callable[[Report], Triage]
_MOST_SIGNATURES = 8
_ANOTHER_CAUSE = "That issue has the same log, but a log cannot tell whether the cause is the same."


def triage_night(
    gathered: Gathered, ask: Ask, repo: str | None, built: datetime | None = None, most: int | None = None
) -> Night:
    """`built` is when the sources that were run were taken. With more than `most` bugs, it refuses."""
    if most and len(gathered.bugs) > most:
        raise BadInputError(f"That holds {len(gathered.bugs):,} bugs, over the limit of {most}. Use `seenit group`.")
    bugs = (_bug(name, alike, ask, repo, built) for name, alike in gathered.bugs.items())
    return Night(
        bugs=tuple(bugs),
        logs=gathered.logs,
        without_failure=gathered.without_failure,
        not_logs=gathered.not_logs,
        faults=tuple(gathered.faults),
    )


def as_bug(result: Triage, log: str, built: datetime | None = None) -> Bug:
    status, issue, fix = _standing(result, built)
    failure = next(iter(result.reading.failures), None) if result.reading else None
    return Bug(
        fingerprint=result.fingerprint or "",
        status=status,
        count=1,
        members=(str(result.id),),
        failure=failure,
        sample=sample_of(log),
        issue=issue,
        fix=fix,
        in_build=_in_build(fix, result, built) if fix else None,
        caveat=_ANOTHER_CAUSE if issue and issue.verdict != "likely" else "",
        triage=result,
    )


def without_readings(night: Night) -> Night:
    """For JSON, where every frame of every bug would be most of the text."""
    bugs = (
        replace(bug, triage=replace(bug.triage, reading=None), failure=bug.failure and replace(bug.failure, frames=()))
        for bug in night.bugs
    )
    return replace(night, bugs=tuple(bugs))


def _bug(name: str, alike: list[Alike], ask: Ask, repo: str | None, built: datetime | None) -> Bug:
    leader, members = alike[0], [member for each in alike for member in each.members]
    result = replace(ask(Report(id=leader.members[0], repo=repo, body=leader.sample)), fingerprint=name)
    bug = as_bug(result, leader.sample, built)
    return replace(
        bug,
        count=len(members),
        members=tuple(dict.fromkeys(members)),
        caveat=bug.caveat or (_mixed_caveat(alike, result) if len(members) > 1 else ""),
        failure=bug.failure or leader.failure,
        signatures=tuple(each.failure.signature for each in alike[:_MOST_SIGNATURES] if not each.alone_as),
    )


def _standing(result: Triage, built: datetime | None) -> tuple[BugStatus, Similar | None, Fix | None]:
    """An open issue outranks a fixed one, as someone has already seen that the failure is back.

    Triage may doubt that two logs are one bug, but a failure is not new if an issue has the very same log.
    """
    likely = [issue for issue in result.similar if issue.verdict == "likely"]
    alike = [issue for issue in result.similar if issue.same_crash and not issue.in_doubt]
    repeated = [issue for issue in result.similar if issue.same_signature and _tells_enough(result)]
    reported = likely or repeated
    if unfixed := next((issue for issue in reported if issue.state == "open" and not result.fix_of(issue)), None):
        return "known", unfixed, None
    # Triage doubts that a build with the fix shows the same bug, which is just what a regression looks like.
    for issue in reported or alike:
        if (fix := result.fix_of(issue)) and ((has_fix := _in_build(fix, result, built)) or reported):
            return "regressed" if has_fix else "fixed", issue, fix
    is_known = bool(reported) or any(link.basis in FACTS for link in result.stated)
    return "known" if is_known else "new", next(iter(reported), None), None


def _tells_enough(result: Triage) -> bool:
    signatures = [failure.signature for failure in result.reading.failures[:1]] if result.reading else []
    return any(is_specific(own) and not tells_too_little(own) for own in signatures)


def _mixed_caveat(alike: list[Alike], result: Triage) -> str:
    """Why logs that agree may yet be of several bugs."""
    leader, *others = (each.failure.signature for each in alike)
    if leader.generic and any(paths_part(leader, other) for other in others):
        return "Its logs reach one crash by different paths, so it may be several bugs."
    if (bugs := sum(issue.same_crash and not issue.original for issue in result.similar)) > 1:
        return f"At least {bugs} issues show this failure and are not marked as duplicates, so it may be several bugs."
    return ""


def _in_build(fix: Fix, result: Triage, built: datetime | None) -> bool | None:
    if fix.in_build:
        return True
    if fix.pin and fix.pin.in_build is not None:
        return fix.pin.in_build
    if fix.later_than_build or fix.in_pin is False or (built and fix.merged_at and fix.merged_at > built):
        return False
    is_own = fix.ref.repo == (result.repo or fix.ref.repo)  # an upstream's fix arrives only with a bump
    return True if built and fix.merged_at and is_own else None

"""A night's bugs in words: the same in the terminal, on the pages, over MCP and in a job's summary."""

from bot.groups.model import Bug, Night
from bot.render.answers import NO_ISSUES
from bot.render.figures import counted
from bot.text import one_line, without_homes
from bot.triage.model import Similar

_MOST_MEMBERS = 5
_URGENCY = ("regressed", "new", "fixed", "known")
_FIX_NOTES = {True: "this build has it", False: "this build lacks it", None: "whether this build has it is not known"}


def headline(night: Night) -> str:
    if not night.failing:
        return "No failure was found" if night.faults or night.bugs or night.without_failure else "Nothing failed"
    all_later = all(bug.in_build is False for bug in night.bugs if bug.status == "fixed")
    names = {"fixed": "fixed since this build"} if all_later else {}
    statuses = ", ".join(f"{count:,} {names.get(status, status)}" for status, count in night.statuses.items())
    failures = sum(bug.count for bug in night.bugs)
    return f"{counted(failures, 'failure')}, {counted(len(night.bugs), 'bug')}: {statuses}"


def tally(night: Night) -> str:
    clean = f", {night.without_failure:,} with no failure" * bool(night.without_failure)
    parts = [
        f"Read {counted(night.logs, 'log')}{clean}",
        f"Passed over {counted(night.not_logs, 'other file')}" * bool(night.not_logs),
        f"Could not read {counted(len(night.faults), 'file')}" * bool(night.faults),
    ]
    if night.failing and not any(bug.triage.similar or bug.triage.stated for bug in night.bugs):
        parts.append(f"Every bug counts as new, as {NO_ISSUES}")
    if night.gone is not None:
        appeared = sum(bug.change == "appeared" for bug in night.bugs)
        parts.append(f"Since the baseline, {counted(appeared, 'bug')} appeared and {len(night.gone):,} went away")
    return " ".join(f"{part}." for part in parts if part)


def by_urgency(night: Night) -> list[Bug]:
    return sorted(night.failing, key=lambda bug: (not bug.is_news, _URGENCY.index(bug.status)))


def status_words(bug: Bug) -> str:
    return bug.status + {"appeared": ", not in the baseline", "stayed": ", in the baseline"}.get(bug.change or "", "")


def look_alike(bug: Bug) -> Similar | None:
    """For a new bug, an issue to read before filing it."""
    return None if bug.issue else next((issue for issue in bug.triage.similar if issue.verdict == "related"), None)


def fix_note(bug: Bug) -> str:
    return _FIX_NOTES[bug.in_build]


def owner_words(bug: Bug) -> str:
    owner = bug.triage.owner
    component = owner.components[0] if owner.component_is_sure else ""
    return ", ".join(filter(None, [owner.name or owner.repo, component]))


def bug_title(bug: Bug) -> str:
    """What failed and where."""
    if not (failure := bug.failure):
        return "no crash or error was found"
    signature = failure.signature
    said = signature.message if failure.kind == "legalization" else signature.remark or failure.message
    place = next(iter(signature.callers), failure.pass_name) if signature.is_crash else ""
    if signature.generic and not place and bug.members:
        place = bug.members[0].partition("::")[2]  # the test
    return (one_line(without_homes(said), 120).rstrip(".") or "crash") + f" in {one_line(place, 80)}" * bool(place)


def some_members(bug: Bug) -> tuple[list[str], str]:
    left = len(bug.members) - _MOST_MEMBERS
    return [without_homes(name) for name in bug.members[:_MOST_MEMBERS]], f"and {left:,} more" * (left > 0)

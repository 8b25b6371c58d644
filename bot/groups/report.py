"""What someone hands to `triage`: most often one report, but it may hold a whole night's failures."""

from collections.abc import Callable, Iterator
from itertools import chain, islice

from msgspec.structs import replace

from bot.groups.gather import gather
from bot.groups.junit import is_junit
from bot.groups.model import Night
from bot.groups.night import Ask, as_bug, triage_night
from bot.groups.runners import read_run
from bot.triage.model import Triage
from bot.triage.report import Report, read_report
from bot.unpack import Unpacked
from index.projects.catalog import Projects


def triage_input(
    files: Iterator[Unpacked],
    ask: Ask,
    projects: Projects,
    repo: str | None,
    title: str,
    tell: Callable[[str], None],
    most: int | None = None,
    *,
    needs_sample: bool = False,
) -> Night:
    """One report is read whole, with its prose. Anything else gets an answer for each distinct failure.

    A single report's `sample` takes another pass over its text, so it is empty unless it is needed.
    """
    first = list(islice(files, 2))
    gathered = gather(chain(first, files), projects)
    bugs, (name, text, _) = gathered.bugs, first[0]
    is_written = bool(title) or "```" in (text or "")
    members = (member for alike in bugs.values() for each in alike for member in each.members)
    is_one_run = len(bugs) <= 1 and all(member == name for member in members)
    if len(first) > 1 or text is None or is_junit(name, text) or not (is_written or is_one_run):
        if len(bugs) > 1:
            tell(f"This input holds {len(bugs):,} distinct failures. Each has its own answer.")
        return triage_night(gathered, ask, repo, most=most)
    if not (text.strip() or title):
        tell("The input is empty, so nothing failed. If a tool did fail, add 2>&1: crashes go to standard error.")
        return Night(logs=1)
    result = ask(read_report({"id": name, "repo": repo, "title": title, "body": text}))
    result = replace(result, note=_note_on(len(bugs)))
    if result.note:
        tell(result.note)
    if len(bugs) == 1:  # as `group` gives it, whether or not a binary is at hand to name its frames
        result = replace(result, fingerprint=next(iter(bugs)))
    bug = as_bug(result, text if needs_sample else "")
    return Night(bugs=(bug if bug.failure or is_written else replace(bug, count=0),), logs=1)


def answer_as_one(ask: Ask, projects: Projects, report: Report) -> Triage:
    """For a caller who takes one result for each report. Its `note` says if that cannot stand for the whole text."""
    result, text = ask(report), report.body
    failures = result.reading.failures if result.reading else ()
    if result.note or not (len(failures) > 1 or is_junit("", text) or read_run(text).failed):
        return result
    return replace(result, note=_note_on(len(gather([Unpacked("body", text)], projects).bugs)))


def _note_on(bugs: int) -> str:
    several = f"This report shows {bugs:,} distinct failures, and is answered as one. `seenit group` answers each."
    return several if bugs > 1 else ""

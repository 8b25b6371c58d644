"""What a crash report lacks, where that is worth asking for."""

from collections.abc import Collection

from bot.triage.model import Triage
from bot.triage.report import Report
from index.logs.model import Reading
from index.logs.parts import PARTS, Part, is_crash_report, knows_how_to_repeat, parts_in, shows_picture
from index.logs.read import read_text


def worth_asking(report: Report, result: Triage, asked: Collection[Part] | None = None) -> tuple[Part, ...]:
    """`asked` is what the posted comment asks for, if there is one. A request never grows, and never returns."""
    if asked is not None:
        return lacking(report, asked)
    reading = result.reading or Reading()
    if report.by_member or not is_crash_report(report.title, reading):
        return ()
    lacks = lacking(report, PARTS)
    # Given a reproducer, maintainers get the rest by running it, and seldom ask.
    needs_input = "reproducer" in lacks and not knows_how_to_repeat(f"{report.title}\n{reading.prose}")
    return lacks if needs_input or ("log" in lacks and shows_picture(report.body)) else ()


def lacking(report: Report, parts: Collection[Part]) -> tuple[Part, ...]:
    lacks = set(parts)
    for text in (f"{report.title}\n\n{report.body}", *report.additions, *report.replies):
        if lacks:
            lacks -= parts_in(text, read_text(text))
    return tuple(part for part in PARTS if part in lacks)

"""Which of the things that it takes to work on a crash a text gives."""

from itertools import pairwise
from typing import Literal, get_args

from index.logs.builds import named_revisions
from index.logs.lines import split_lines
from index.logs.model import Reading
from index.logs.rulebook import rule
from index.logs.stated import symptom_in

Part = Literal["reproducer", "command", "version", "log"]
PARTS: tuple[Part, ...] = get_args(Part)


def is_crash_report(title: str, reading: Reading) -> bool:
    """A panic or a bare signal may be that of the reporter's own program, and prose mentions crashes in passing."""
    crashes = (failure for failure in reading.failures if failure.signature.is_crash)
    is_shown = any(each.frames or each.kind not in ("panic", "signal") for each in crashes)
    return is_shown or (symptom_in(title) == "signal" and not rule("parts", "proposal").search(title))


def parts_in(text: str, reading: Reading) -> set[Part]:
    """`reading` is that of the text. What a link may hold counts as given."""
    names = [found["name"] or "" for found in rule("parts", "upload").finditer(text)]
    files = [name for name in names if not shows_picture(name)]
    if rule("parts", "playground").search(text) or not all(map(rule("parts", "log_name").search, files)):
        return set(PARTS)
    given: dict[Part, object] = {
        "reproducer": rule("parts", "reproducer").search(text) or _has_source(text, reading),
        "command": rule("parts", "command").search(text) or any(clue.kind == "command" for clue in reading.clues),
        "version": reading.build or named_revisions(text) or rule("parts", "version").search(text),
        "log": files or reading.failures,
    }
    return {part for part in PARTS if given[part]}


def knows_how_to_repeat(prose: str) -> bool:
    return bool(rule("parts", "repeatable").search(prose))


def shows_picture(text: str) -> bool:
    return bool(rule("parts", "picture").search(text))


def asks_for_a_part(text: str) -> bool:
    return any(rule("parts", "request").search(line.text) for line in split_lines(text) if not line.quoted)


def _has_source(text: str, reading: Reading) -> bool:
    """The line of source that a diagnostic quotes is in `reading.code` too, but is no whole line of the text."""
    code, lines = set(reading.code.splitlines()), split_lines(text)
    after_a_language = (
        line
        for fence, line in pairwise(lines)
        if fence.role == "fence" and rule("parts", "language").fullmatch(fence.text)
    )
    return any(line.text in code for line in after_a_language) or any(
        line.text in code and rule("parts", "source").search(line.text) for line in lines
    )

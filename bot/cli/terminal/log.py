"""What was read from a log, for the terminal."""

from collections.abc import Collection, Iterator
from itertools import groupby

from rich.text import Text

from bot.cli.terminal.screen import Screen, columns, plain, spaced
from bot.render.figures import counted
from index.logs.model import Failure, Frame, Reading
from index.logs.names import base_name

_USUAL_FRAMES, _MOST_FRAMES = 5, 200


def print_failure(screen: Screen, failure: Failure, shared: Collection[str] = (), *, explain: bool = False) -> None:
    """`shared` are the frames to highlight. Only `explain` shows the frames that tell nothing."""
    file = failure.path if explain else failure.signature.file
    details = {"tool": failure.tool, "pass": failure.pass_name, "op": failure.op, "file": file}
    details |= dict(failure.signature.case) | {"reason": failure.reason}
    named = (spaced(Text(name, "dim"), plain(value)) for name, value in details.items() if value)
    screen.say(spaced(plain(failure.kind, "bold red"), plain(failure.message, most=400), gap="  "), indent=2)
    if summary := spaced(*named, gap="  "):
        screen.say(summary, indent=2)
    if rows := list(_all_frames(failure, shared) if explain else _callers(failure, shared)):
        screen.say(columns(rows), indent=2)


def print_reading(screen: Screen, reading: Reading, shared: Collection[str]) -> None:
    screen.heading("Read", Text(counted(len(reading.failures), "failure")))
    for failure in reading.failures:
        print_failure(screen, failure, shared, explain=True)
        if failure.signature.generic:
            screen.say(Text("This message is generic, so it counts only together with its caller.", "dim"), indent=2)
        screen.say()
    facts = [
        ("platform", reading.platform),
        ("target", reading.target),
        ("prose", reading.prose),
        ("code", reading.code),
        *(("attached", url) for url in reading.attachments),
        *((clue.kind, f"{clue.text} points to {clue.project}") for clue in reading.clues),
        *(("bump", f"it is said to have begun with a bump of {repo}") for repo in reading.after_bump_of),
        *(("skipped", what) for what in reading.skipped),
    ]
    screen.say(columns((Text(name, "dim"), plain(value)) for name, value in facts if value), indent=2)


def _callers(failure: Failure, shared: Collection[str]) -> Iterator[tuple[Text, Text]]:
    callers = failure.signature.callers
    for caller in callers[:_USUAL_FRAMES]:
        yield _marked(caller, shared)
    if left := callers[_USUAL_FRAMES:]:
        matching = sum(caller in shared for caller in left)
        yield Text(), Text(f"and {counted(len(left), 'more frame')}" + f", {matching} matching" * bool(matching), "dim")


def _all_frames(failure: Failure, shared: Collection[str]) -> Iterator[tuple[Text, Text]]:
    for frame, repeats in groupby(failure.frames[:_MOST_FRAMES]):
        times = len(list(repeats))
        name = frame.function or frame.module or "no symbol"
        mark, function = (Text("-", "dim"), plain(name, "dim")) if frame.skipped else _marked(name, shared)
        yield mark, spaced(function, Text(f"{times} times" * (times > 1)), plain(_remark(frame), "dim"), gap="  ")
    if left := len(failure.frames[_MOST_FRAMES:]):
        yield Text(), Text(f"and {counted(left, 'more frame')}", "dim")


def _marked(function: str, shared: Collection[str]) -> tuple[Text, Text]:
    return (Text("=", "green"), plain(function, "bold green")) if function in shared else (Text("·"), plain(function))


def _remark(frame: Frame) -> str:
    if frame.skipped:
        return f"(skipped: {frame.skipped})"
    known = ", ".join(filter(None, [base_name(frame.path), frame.project]))
    return known and f"({known})"

"""Finds the line that announces a failure, by the formats in rules/formats.toml."""

import re
from collections.abc import Sequence

from msgspec import Struct

from index.logs.frames import MAX_PATH
from index.logs.lines import Line
from index.logs.names import tool_name
from index.logs.prose import is_sentence
from index.logs.rulebook import Format, globs, regex

MAX_MESSAGE = 1000
MAX_WRAPPED_LINES = 4
MAX_VERIFIER_LINES = 12

_LOCATION = (
    r"""(?<![^\s`'"(])((?:[A-Za-z]:)?(?=[^\s:`'"(]*?[./\\<])[^\s:`'"(]++)"""  # a path, not a time of day
    r"(?::\d+|\(\d+(?:,\d+)?\))(?::\d+)?(?:: \d+:\d+)?[:\] ]"
)
_TOOL = r"(?<![^\s`])([\w./\\+-]++): $"
_EXCEPTION = r"(?:\w+\.)*([A-Z]\w*(?:Error|Exception)(?:: .+|$)|Exception: .+)"
_BEFORE_EXCEPTION = r'`*+(?:(?:FAILED |(?=\S+::))\S++ - |SystemExit: |E {3,12}|Exception in thread "[^"]*" )?'
_STATUS = (
    r"\b((?:CANCELLED|UNKNOWN|INVALID_ARGUMENT|DEADLINE_EXCEEDED|NOT_FOUND|ALREADY_EXISTS|PERMISSION_DENIED|ABORTED"
    r"|RESOURCE_EXHAUSTED|FAILED_PRECONDITION|OUT_OF_RANGE|UNIMPLEMENTED|INTERNAL|UNAVAILABLE|DATA_LOSS|UNAUTHENTICATED"
    r"|DEFERRED|INCOMPATIBLE); [^;]+)"
)


class Headline(Struct, kw_only=True):
    kind: str
    message: str = ""
    path: str = ""
    function: str = ""  # as printed
    tool: str = ""
    remark: str = ""  # an explanation printed apart from an assertion's condition
    subject: str = ""  # the bytes that were asked for, or the flag that is unknown
    lines_above: int = 0  # how much earlier it starts, where its message or location is printed first


def read_headline(lines: list[Line], at: int, formats: Sequence[Format]) -> Headline | None:
    """The failure that line `at` announces. Marks the lines that it takes, except a sentence that quotes one."""
    line = lines[at]
    for candidate in formats:
        start = line.text.find(candidate.cue)
        if start >= 0 and (headline := _read_as(candidate, lines, at, start)):
            if not _is_aside(line, start):
                line.role = "log"
            return headline
    return None


def _is_aside(line: Line, start: int) -> bool:
    """The failure is quoted in a sentence or in a comment of a reproducer."""
    before = line.text[:start]
    if "// " in before or "//~" in before:
        return True
    return not line.fenced and bool(regex(r"[A-Za-z']+(?:,? [A-Za-z']+){2}").match(before)) and "ask " not in before


def _read_as(candidate: Format, lines: list[Line], at: int, start: int) -> Headline | None:
    text, last = lines[at].text, at
    while not (match := regex(candidate.pattern).match(text, start)):
        last += 1
        if not candidate.wraps or last - at > MAX_WRAPPED_LINES or not _continues(lines, last, candidate):
            return None
        text = f"{text} {lines[last].text}"
    found = match.groupdict()
    if found.get("high") and float(found["low"]) >= float(found["high"]):
        return None
    free_above = [above for above in range(max(at - MAX_VERIFIER_LINES, 0), at) if lines[above].role == "text"]
    before = text[:start].removesuffix("A").removesuffix("a")
    message = _message(candidate, found.get("message") or "", lines, at, start)
    if message is None:
        return None
    for line in lines[at + 1 : last + 1]:
        line.role = "log"
    if candidate.wraps and candidate.kind == "assertion" and not found.get("path"):
        before = _with_wrapped_start(before, lines, at)
    tool, path, function = _read_location(before)
    if not lines[at].fenced and before.count("`") % 2 and message.count("`") % 2:  # the sentence goes on after its code
        message = message.partition("`")[0]
    elif not lines[at].fenced and before.count('"') == message.count('"') == 1:
        message = message.partition('"')[0]
    message = _unquoted(message.strip())[:MAX_MESSAGE]
    explanation = _info(lines, at) if candidate.message_in == "info" else message * candidate.explains
    return Headline(
        kind=candidate.kind,
        message=message,
        path=(found.get("path") or path)[-MAX_PATH:],
        function=found.get("function") or (function if candidate.kind == "assertion" else ""),
        tool=tool * (candidate.kind != "status"),  # what stands before a status is the wording of its caller
        remark=explanation[:MAX_MESSAGE],
        subject=found.get("subject") or "",
        lines_above=next((at - above for above in free_above if lines[above].role != "text"), 0),
    )


def _unquoted(message: str) -> str:
    """People put quotes around a message that they cite."""
    cited = regex(r"([`'\"])((?:(?!\1).){20,})\1\.?").fullmatch(message)
    return cited[2] if cited and cited[2].count(" ") > 2 else message


def _continues(lines: list[Line], at: int, candidate: Format) -> bool:
    return at < len(lines) and lines[at].role == "text" and bool(lines[at].text) and candidate.cue not in lines[at].text


def _with_wrapped_start(before: str, lines: list[Line], at: int) -> str:
    """glibc's `tool: path:line: function:` is often pasted on the lines above the assertion."""
    joined = before
    for first in range(at, max(at - MAX_WRAPPED_LINES, -1), -1):
        if first < at:
            if lines[first].role != "text":
                break
            joined = f"{lines[first].text} {joined}"
        if joined.rstrip().endswith(":") and regex(_LOCATION).search(joined):
            for line in lines[first:at]:
                line.role = "log"
            return joined
    return before


def _read_location(before: str) -> tuple[str, str, str]:
    """The tool, path and function in what stands before a message."""
    location = regex(_LOCATION).search(f"{before} ")
    if not location:
        return _tool_in(regex(r"([\w./\\+-]++): (?:fatal )?(?:error: )?$").match(before)), "", ""
    function = before[location.end() :].strip()
    tool = _tool_in(regex(_TOOL).search(before, 0, location.start()))
    return tool, location[1], function[:-1] if function.endswith(":") else ""


def _tool_in(label: re.Match[str] | None) -> str:
    return tool_name(label[1]) if label and not label[1].lower().endswith(("error", "exception", "exit")) else ""


def _message(candidate: Format, matched: str, lines: list[Line], at: int, start: int) -> str | None:
    """The message, wherever this format keeps it; None if the line turns out not to be in this format."""
    text = lines[at].text
    following = [line for line in lines[at + 1 : at + 4] if line.text and line.role == "text"]
    match candidate.message_in:
        case "match":
            return (matched in globs("messages", "broken_ir") and _verifier_message(lines, at)) or matched
        case "word":
            return text[text.rfind(" ", 0, start) + 1 :].lstrip("`'\"")
        case "line":
            return text
        case "previous":
            if start or not at or lines[at - 1].role == "fence":
                return text[:start].rpartition(": ")[2].strip("`\"' ")
            previous = lines[at - 1]
            return _take(previous) if previous.role == "text" and previous.fenced == lines[at].fenced else ""
        case "next":
            return matched or (_take(following[0]) if following else "")
        case "info":
            return matched or _info(lines, at)
        case "what":
            if following and following[0].text.startswith("what():") and " @ " not in following[0].text:
                return _take(following[0]).removeprefix("what():")
            return None if following and following[0].text.startswith("what():") else matched
        case "status":
            found = regex(_STATUS).search(text)
        case "op":
            found = regex(r"('[\w$]+\.[\w.$]+' op .+)").search(text, max(start - 100, 0))
        case "exception":
            return _exception(lines[at], start)
    return found[1] if found else None


def _exception(line: Line, start: int) -> str | None:
    """At the start of a line, or with its message in a sentence."""
    text = line.text.rstrip("`") if line.text.startswith("`") else line.text
    found = regex(_BEFORE_EXCEPTION + _EXCEPTION).match(text)
    if not found and not line.fenced and not line.indented and is_sentence(text[start:][:60]):
        found = regex(f"`?{_EXCEPTION}").match(text, text.rfind(" ", 0, start) + 1)
    return found[1] if found and " error: " not in found[1] else None  # else it only carries a compiler's diagnostic


def _info(lines: list[Line], at: int) -> str:
    """tt-metal explains a failure after `info:`."""
    following = [line for line in lines[at + 1 : at + 5] if line.text]
    if len(following) > 1 and following[0].text == "info:" and following[1].text != "backtrace:":
        return _take(following[1])
    return lines[at].text.partition(" info: ")[2].partition(" backtrace:")[0]


def _verifier_message(lines: list[Line], at: int) -> str:
    """LLVM's verifier prints its complaint, then the instructions, and only then gives up."""
    for line in reversed(lines[max(at - MAX_VERIFIER_LINES, 0) : at]):
        if line.role != "text" or not line.text:
            break
        if regex(r"(?!in function |ptr |label |call |store |br |ret )[A-Za-z][\w./'()-]*(?: [^\s%@=-]\S*){2,}$").match(
            line.text
        ):
            return _take(line)
    return ""


def _take(line: Line) -> str:
    line.role = "message"
    return line.text

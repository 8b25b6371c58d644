"""Splits text into lines, and undoes what terminals, CI and Markdown did to them."""

from typing import Literal

from msgspec import Struct

from index.logs.rulebook import regex

MAX_LINE = 4000

# A pattern that starts with a plain character is searched for several times faster.
_ANSI_END = r"\[[\d;]{0,40}[mKG]"
_ANSI = rf"(?:\x1b|\ufffd|␛|\^\[|\\x1b|\\033){_ANSI_END}"
_BARE_COLOUR = r"\[\d{1,2}(?:;\d{1,3}){0,5}m"
_INVISIBLE = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\u200b\ufeff\ud800-\udfff]"
_JOINED_FRAME = r"#(?:(?<=\S #)|(?<=\S  #)|(?<=\S   #))(?=\d{1,6} {1,2}0x[0-9a-f]{8})"
_PAGER = r"-{2,3}Type <(?:RET|return)>[\w ,<>]{1,70}-{2,3}(?:c?\n)?"
_STAMP = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[.,\d]*Z?(?: - [A-Z]+ -)? "  # GitHub Actions, Python logging
_PREFIX = (
    rf"(?:{_STAMP}"
    r"|\[build\] |# \| |E(?: {3}|$)"  # CMake Tools, lit, pytest
    r"|\d{1,5}: (?! *0x|<?\w+::|rust_))+"  # ctest, but not a numbered Rust frame
)
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&#39;": "'", "&#8203;": "", "<!-- -->": "", "&amp;": "&"}


class Line(Struct, gc=False):
    text: str  # stripped
    indented: bool = False
    fenced: bool = False
    quoted: bool = False
    # The readers mark the lines that they take. A `message` belongs to a neighbour, but may hold a failure too.
    role: Literal["text", "fence", "log", "message", "hidden"] = "text"


def split_lines(text: str) -> list[Line]:
    lines = []
    fence = ""
    for raw in _repair(text).split("\n"):
        if len(raw) > MAX_LINE:  # a name is at the start of a line, and a location or late message at its end
            raw = f"{raw[: MAX_LINE // 2]} {raw[-MAX_LINE // 2 :]}"
        quoted = not fence and raw.startswith((">", " >"))
        if quoted:
            raw = raw.lstrip("> ")
        if raw[:1] in "0123456789[#E" and (prefix := regex(_PREFIX).match(raw)):
            raw = raw[prefix.end() :]
        line = Line(raw.strip(), raw.startswith(("    ", "\t")), bool(fence), quoted)
        if not quoted and ("```" in raw or "~~~" in raw):
            fence = _follow_fence(line, fence)
        lines.append(line)
    return lines


def undecorated(text: str) -> str:
    """Without CI's time stamps and colours, but with the prefixes by which a test runner sorts its output."""
    return regex(rf"(?m)^\ufeff?{_STAMP}").sub("", _without_colours(text))


def _without_colours(text: str) -> str:
    if not regex(_ANSI_END).search(text):
        return text
    text = regex(_ANSI).sub("", text)
    return regex(_BARE_COLOUR).sub("", text) if "[0m" in text else text


def _follow_fence(line: Line, fence: str) -> str:
    """The fence that is open after this line. People also open and close fences in the middle of a log line."""
    text = line.text
    if fence:
        if not text.endswith(fence) and not text.startswith(fence):
            return fence
        line.text = text.strip(fence[0])
        if not line.text or line.text.isalnum():
            line.role = "fence"
        return ""
    if text.startswith("```") and "```" in text.lstrip("`"):
        line.text, line.fenced = text.strip("`"), True
    elif text.startswith("```") or regex(r"~~~ ?\w*").fullmatch(text):
        line.text, line.fenced = text.lstrip(text[0]), True
        if len(line.text.split()) <= 2 and len(line.text) < 20:
            line.role = "fence"
        return text[:3]
    elif text.endswith("```") and text.count("```") == 1:
        line.text = text.rstrip("`")
        return "```"
    return ""


def _repair(text: str) -> str:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = _without_colours(text)
    if "&" in text or "<!--" in text:
        for entity, character in _ENTITIES.items():
            text = text.replace(entity, character)
    if not text.isascii():
        text = text.replace("‘", "'").replace("’", "'").replace("“", '"').replace("”", '"').replace("\xa0", " ")  # noqa: RUF001
    if "-Type <" in text:
        text = regex(_PAGER).sub("", text)
    if "\\nStack dump" in text or "\\nbacktrace:" in text:  # a log inside a JSON or Python string
        text = text.replace("\\n", "\n").replace("\\t", "\t")
    return regex(_INVISIBLE).sub("", regex(_JOINED_FRAME).sub("\n#", text))

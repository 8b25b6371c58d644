"""Reads one line of a stack trace, in any of the formats, and judges whether the frame tells anything."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from index.logs.model import Frame
from index.logs.names import base_name, function_name
from index.logs.rulebook import regex, skip_rules
from index.projects.catalog import Projects

MAX_PATH = 500
# Without symbols, a frame is named after the nearest export. Few functions are this long, so the name is another's.
MAX_OFFSET = 0x4000

# The reasons to skip a frame that code asks about. rules/frames.toml gives the first three, and more.
CRASH_HANDLER, SYSTEM_LIBRARY, CONTAINER = "crash handler", "system library", "container or cast"
NO_NAME, NEAREST_EXPORT = "no name", "only the nearest exported name"

_HEX = r"0x[0-9a-fA-F]+"
# By first character. Groups: `number`, `module`, `path`, and `rest` (the function, perhaps followed by its location).
_NUMBERED = (
    rf"(?P<number>\d+):\s+(?:{_HEX}(?: - |$)|(?=<?[\w:]+::|<unknown>|rust_\w+$))(?P<rest>.*)",  # rustc
    rf"(?P<number>\d+)\s+(?P<module>\S+)\s+{_HEX}\b\s*(?P<rest>.*)",  # LLVM without a symbolizer, macOS
    rf"{_HEX},? \(?(?P<module>[^(]+)\({_HEX}\) \+ {_HEX} byte\(s\)(?:, (?P<rest>.*))?",  # Windows without symbols
    rf"{_HEX} \({_HEX}(?: {_HEX})*\),? ?(?P<rest>.*)",  # Windows, older
    rf"(?P<number>\d+) +{_HEX} (?=.*::)(?P<rest>.*)",  # with the module cut out
    rf"{_HEX} in (?P<rest>.* \(.*)",  # where gdb stopped
)
_LOOKS_LIKE_A_CALL = r"(?=<signal|\w+::|(?>.*? \().*(?:\) at |\) from |=|\(\)$))"  # `#3` may also be an issue
_LLDB = rf"(?:\* )?frame #(?P<number>\d+): (?:{_HEX} ?)?(?:(?P<module>[^`\s]+)`)?(?P<rest>.*)"
_BY_START = {
    "#": (rf"#(?P<number>\d+)\s++(?:{_HEX}\b\s*(?:in )?|{_LOOKS_LIKE_A_CALL})(?P<rest>.*)",),
    "f": (_LLDB,),
    "*": (_LLDB,),
    "@": (rf"@\s+{_HEX}\s+(?:\d+\s+|\(unknown\)\s+)?(?P<rest>.*)",),  # absl
    "=": (rf"==\d+== +(?:at|by) {_HEX}: (?P<rest>.+?)(?: \((?:in (?P<module>[^()]+)|(?P<path>[^():]+):\d+)\))?$",),
    "F": (r'File "(?P<path>[^"]+)", line \d+,? in (?P<rest>\S+)',),  # Python
    **dict.fromkeys("0123456789", _NUMBERED),
}
_RANK = r"\[[\w.-]+:\d+\] \[ ?(?P<number>\d+)\] "  # Open MPI's
_BACKTRACE = rf"(?:--- |{_RANK})?(?P<module>[^\s(]+)\((?P<rest>[^\s+()]*(?:\+{_HEX})?)\) ?\[{_HEX}\]"  # backtrace(3)
_VISUAL_STUDIO = r">?\s*(?P<module>[\w.+-]+\.(?:exe|dll))!(?P<rest>.+?)(?: Line \d+(?: \((?P<path>[^()]+):\d+\))?.*)?$"
_UNNUMBERED = r"(?P<rest>\w+::[^\s(]++\(.*\) (?:const )?[\w./-]++(?::\d+){1,2})$"
_TT_METAL = r"--- (?=[^(]*::)(?=.*\))(?P<rest>.*)"


class RawFrame(Struct, frozen=True, gc=False):
    number: int | None
    function: str
    path: str
    module: str
    far: bool = False  # too far from its symbol to be in it
    address: int = 0
    is_python: bool = False


def parse_frame(text: str) -> RawFrame | None:
    patterns = _BY_START.get(text[:1], ())
    if text.endswith("]"):
        patterns = (*patterns, _BACKTRACE)
    if text.startswith("--- "):
        patterns = (*patterns, _TT_METAL)
    if text[-1:].isdigit() and "::" in text:
        patterns = (*patterns, _UNNUMBERED)
    if ".exe!" in text or ".dll!" in text:
        patterns = (*patterns, _VISUAL_STUDIO)
    for pattern in patterns:
        if match := regex(pattern).match(text):
            found = match.groupdict()
            function, path, module, offset = _split_location(found["rest"] or "")
            return RawFrame(
                int(found["number"][:9]) if found.get("number") else None,
                function,
                (found.get("path") or path)[-MAX_PATH:],
                (found.get("module") or module)[-MAX_PATH:],
                offset > MAX_OFFSET,
                _address(text),
                text.startswith('File "'),
            )
    return None


def _address(text: str) -> int:
    """It comes before the function, or in brackets at the end. Any other number may be an argument."""
    address = regex(r"[^(]{0,80}?\b0x([0-9a-fA-F]{6,16})\b|.*\[0x([0-9a-f]{6,16})\]$").match(text)
    return int(address[1] or address[2], 16) if address else 0


def _split_location(rest: str) -> tuple[str, str, str, int]:
    """Function, path, module and offset."""
    path = module = ""
    offset = 0
    rest = rest.partition(" (BuildId: ")[0]
    if rest.endswith(")") and (plus := rest.rfind("+0x")) > 0 and len(rest) - plus < 24:
        rest, _, module = rest[:plus].replace("(x86)", "").rpartition("(")
    elif " from " in rest and ") at " not in rest:
        rest, _, module = rest.rpartition(" from ")
    elif line := regex(r"(?::\d+){1,2}(?: \[opt\])?$|, line \d+").search(rest, max(len(rest) - 50, 0)):
        rest, path = _split_path(rest[: line.start()])
    if "+" in rest and (match := regex(rf" ?\+ ?({_HEX}|\d+)(?: bytes?\S*)?$").search(rest, max(len(rest) - 32, 0))):
        rest, offset = rest[: match.start()], int(match[1], 16 if "x" in match[1] else 10)
    return rest.rpartition(" [inlined] ")[2].partition(" [clone ")[0], path, module, offset


def _split_path(text: str) -> tuple[str, str]:
    if drive := regex(r"(?:^| )[A-Za-z]:[\\/]").search(text):  # only a Windows path is likely to hold spaces
        function, path = text[: drive.start()], text[drive.start() :].lstrip()
    else:
        function, _, path = text.rpartition(" ")
    return function.removesuffix(" at").removesuffix(","), path


def judge_trace(printed: Sequence[RawFrame], projects: Projects) -> tuple[Frame, ...]:
    """A function in an anonymous namespace may show only a file name. It belongs with its callers in that file."""
    frames: list[Frame] = []
    caller = None
    for frame in (judge_frame(raw, projects) for raw in reversed(printed)):
        if frame.skipped is None:
            if caller and frame.project is None and frame.path and frame.path == caller.path:
                frame = replace(frame, project=caller.project)
            caller = frame
        frames.append(frame)
    return tuple(reversed(frames))


def judge_frame(raw: RawFrame, projects: Projects) -> Frame:
    """Cached without the number and address, in which the frames of a recursion differ."""
    return _judged(raw.function, raw.path, raw.module, raw.far, projects)


@lru_cache(maxsize=4096)
def _judged(printed: str, path: str, module: str, far: bool, projects: Projects) -> Frame:
    function, path, module = function_name(printed), path.replace("\\", "/"), base_name(module)
    if far and function:
        return Frame(function, path, module, None, NEAREST_EXPORT)
    located = projects.locate(path) if path else None
    project = located[0] if located else projects.of_function(function)
    return Frame(function, path, module, project, _skip_reason(function, path, module))


@lru_cache(maxsize=16384)
def _skip_reason(function: str, path: str, module: str) -> str | None:
    for rule in skip_rules():
        if (function and function in rule.functions) or (path and path in rule.paths) or module in rule.modules:
            return rule.reason
    return None if function and function != "operator()" else NO_NAME

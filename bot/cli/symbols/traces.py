"""Adds names to the traces that LLVM prints when it finds no symbolizer. The addresses stay, and still match."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bot.cli.symbols.binaries import candidates
from index.logs.episodes import MAX_FRAMES
from index.logs.frames import MAX_OFFSET
from index.logs.names import function_name
from index.projects.catalog import Projects

if TYPE_CHECKING:
    from bot.cli.symbols.table import SymbolTable

BANNER = "Stack dump without symbol names"
MAX_TRACES, MAX_MODULES = 8, 4

_FRAME = re.compile(
    r"(?<!\S)(?P<number>\d{1,4}) ++(?P<module>[\w.+-]{1,100}) ++0x(?P<address>0[0-9a-f]{15})"
    r"(?: (?P<name>[^\r\n]{1,2000}) \+ (?P<offset>\d{1,9}))?(?= *\r?$)",
    re.MULTILINE,
)
_PROGRAM = re.compile(r"Program arguments: (\S{1,1000})")
# Every such trace starts in these, so they place a library even if it exports no name.
_HANDLERS = ("PrintStackTrace", "RunSignalHandlers")


class _Landmark(NamedTuple):
    """A frame whose function is known, and which so tells where its library was loaded."""

    function: str  # without its scope
    address: int
    offset: int | None


def symbolized(log: str, given: Sequence[Path], projects: Projects, tell: Callable[[str], None]) -> str:
    """`given` are binaries, or folders to look in. `tell` is told of each binary that was used or refused."""
    before, *traces = log.split(BANNER, MAX_TRACES)
    named = [before]
    for trace in traces:
        program = "".join(_PROGRAM.findall(named[-1])[-1:])
        frames = _frames_by_module(trace)
        names: dict[int, str] = {}
        for module, own in list(frames.items())[:MAX_MODULES]:
            # One landmark would fit some other builds by chance.
            if len(_landmarks(own)) > 1 and not all(frame["name"] for frame in own):
                names |= _names(own, candidates(module, program, given, projects), tell)
        named.append(_FRAME.sub(lambda frame: frame[0] + names.get(frame.start(), ""), trace))  # noqa: B023
    return BANNER.join(named)


def _frames_by_module(trace: str) -> dict[str, list[re.Match[str]]]:
    frames = defaultdict(list)
    for depth, frame in enumerate(_FRAME.finditer(trace)):
        if depth == MAX_FRAMES or (depth and frame["number"] == "0"):
            break
        frames[frame["module"]].append(frame)
    return frames


def _landmarks(frames: Sequence[re.Match[str]]) -> list[_Landmark]:
    landmarks = []
    for frame in frames:
        number, address = int(frame["number"]), int(frame["address"], 16)
        if frame["name"] and int(frame["offset"]) <= MAX_OFFSET:
            landmarks.append(_Landmark(_last_name(frame["name"]), address, int(frame["offset"])))
        elif number < len(_HANDLERS):
            landmarks.append(_Landmark(_HANDLERS[number], address, None))
    return [landmark for landmark in landmarks if landmark.function.isidentifier()]  # as a mangled name holds it


def _names(frames: Sequence[re.Match[str]], paths: Iterator[Path], tell: Callable[[str], None]) -> dict[int, str]:
    """What to add to each unnamed frame, by where it stands in the text."""
    landmarks, unnamed = _landmarks(frames), [frame for frame in frames if not frame["name"]]
    for path in paths:
        table = _read(path)
        if table and (base := _load_address(table, landmarks)) is not None:
            tell(f"Naming the frames from {path}.")
            found = table.functions_at([max(int(frame["address"], 16) - base, 0) for frame in unnamed])
            return {
                frame.start(): f" {function.name}" + f" {function.file}:0:0" * bool(function.file)
                for frame, function in zip(unnamed, found, strict=True)
                if function
            }
        tell(f"{path} cannot name the frames: it is another build, or has no symbol table.")
    return {}


def _read(path: Path) -> "SymbolTable | None":
    from elftools.common.exceptions import ELFError

    from bot.cli.symbols.table import SymbolTable

    try:
        return SymbolTable(path)
    except (OSError, ELFError, ValueError):
        return None


def _load_address(table: "SymbolTable", landmarks: Sequence[_Landmark]) -> int | None:
    """The one at which every landmark is in its function. Another build has none, and would give wrong names."""
    first, *others = landmarks
    bases = _bases(table, first)
    for landmark in others:
        bases = bases and bases & _bases(table, landmark)
    return min(bases, default=None)


def _bases(table: "SymbolTable", landmark: _Landmark) -> set[int]:
    places = table.places(landmark.address, landmark.offset)
    return {landmark.address - place for mangled, place in places if landmark.function in mangled}


def _last_name(printed: str) -> str:
    return function_name(printed).rpartition("::")[2]

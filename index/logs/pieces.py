"""Cuts a log of many runs, such as a fuzzer's loop or a build that keeps going, into a piece for each run."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from index.logs import context
from index.logs.addresses import CrashSite, crash_site
from index.logs.cases import Surroundings
from index.logs.episodes import Episode, EpisodeReader
from index.logs.failures import build_failures
from index.logs.lines import Line, split_lines
from index.logs.model import CRASH_KINDS, Failure
from index.logs.names import base_name
from index.projects.catalog import Projects

LONGEST_SAMPLE = 200_000  # characters
_MOST_NOTES = 6  # lines below an error that may show its op, or explain it
_HEADERS = (".h", ".hpp", ".inc")  # which no command names
_PROMPTS = ("$ ", "+ ", "FAILED: ")


class Piece(NamedTuple):
    sample: str  # its text, cut down if that is long
    failure: Failure  # its most telling one
    site: CrashSite | None = None


def failed_pieces(text: str, projects: Projects, *, is_one_run: bool = False) -> Iterator[Piece]:
    lines = split_lines(text)
    episodes = sorted(EpisodeReader(lines, keeps_all=True).read(), key=lambda episode: episode.line or 0)
    runs = [episodes] if is_one_run else _runs(episodes)
    starts = [0, *(_start(lines, before[-1], run[0]) for before, run in pairwise(runs))]
    for run, start, end in zip(runs, starts, [*starts[1:], len(lines)], strict=True):
        own = lines[start:end]
        piece = text if len(runs) == 1 else _as_text(own)
        if run and (failures := build_failures(run, Surroundings("", own, context.target_of(piece)), projects)):
            traces = [episode.frames for episode in run if len(episode.frames) == len(failures[0].frames)]
            yield Piece(
                _shortened(piece, own), failures[0], crash_site(traces[0], failures[0].frames) if traces else None
            )


def _shortened(text: str, lines: list[Line]) -> str:
    """Its start, which holds the command and the version, and then its first and last failures with their notes."""
    if len(text) <= LONGEST_SAMPLE:
        return text
    taken = (at for at, line in enumerate(lines) if line.role in ("log", "message"))
    kept = {near for at in taken for near in range(at, min(at + 1 + _MOST_NOTES, len(lines)))}
    logs, half = _as_text(lines[at] for at in sorted(kept)), LONGEST_SAMPLE // 2
    if len(logs) > LONGEST_SAMPLE:
        logs = f"{logs[:half]}\n{logs[-half:]}"
    return f"{text[: LONGEST_SAMPLE // 20]}\n{logs}"


def _as_text(lines: Iterable[Line]) -> str:
    return "\n".join("    " * line.indented + line.text for line in lines)


def _runs(episodes: list[Episode]) -> list[list[Episode]]:
    """A run ends with its crash, or where the errors turn to another input."""
    runs: list[list[Episode]] = [[]]
    crashed, source = False, ""
    for episode in episodes:
        headline = episode.headline
        # Python reports a crash again, and a driver says that its child died.
        is_crash = headline.kind in (*CRASH_KINDS, "memory") and bool(headline.message or episode.frames)
        own = "" if is_crash or headline.kind == "exception" else _input(headline.path)
        other_command = (
            is_crash and bool(episode.command) and source not in episode.command and not source.endswith(_HEADERS)
        )
        if (is_crash or own) if crashed else source and (other_command or own not in ("", source)):
            runs.append([])
            crashed, source = False, ""
        runs[-1].append(episode)
        crashed, source = crashed or is_crash, source or own
    return runs


def _input(path: str) -> str:
    return "" if path.startswith("<") else base_name(path)


def _start(lines: list[Line], before: Episode, first: Episode) -> int:
    """Where a run begins: at its command, if the log echoes that, and else at its first failure."""
    between = range(first.line or 0, before.line or 0, -1)
    return next((at for at in between if lines[at].text.startswith(_PROMPTS)), first.line or 0)

"""Recognises a trace by its addresses, which needs no symbols.

A module is loaded at a new place in each run, but always at the start of a page. So a frame's offset within its page is
the same in every run of one build, and a few of those in a row are as good as a fingerprint.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from index.logs.frames import CRASH_HANDLER, SYSTEM_LIBRARY, RawFrame
from index.logs.model import Frame

PAGE = 4096
RUN = 5  # frames in a key
SHORTEST_RUN = 3
# Without symbols, the frames that only report a fatal error look like any others, so the crash may lie this much lower.
MOST_UNNAMED_HANDLERS = 3
HANDLER_DEPTH = 16


class CrashSite(NamedTuple):
    """Where a crash happened. One address is too little to search a tracker by, but enough among one build's logs."""

    build: tuple[int, ...]  # the crash handler's offsets, which all the traces of one build share
    offset: int
    is_named: bool


def crash_site(printed: Sequence[RawFrame], frames: Sequence[Frame]) -> CrashSite | None:
    depth = _crash_depth(frames)
    handlers, own = _offsets(printed[:depth], frames[:depth]), _offsets(printed[depth:], frames[depth:])
    return CrashSite(tuple(handlers[:2]), own[0], bool(frames[depth].function)) if len(handlers) > 1 and own else None


def address_keys(printed: Sequence[RawFrame], frames: Sequence[Frame]) -> tuple[str, ...]:
    """A key for the frames from the crash on, and one for each place where the crash might be instead."""
    depth = _crash_depth(frames)
    offsets = [f"{offset:03x}" for offset in _offsets(printed[depth:], frames[depth:])]
    if len(offsets) < SHORTEST_RUN:
        return ()
    starts = range(min(MOST_UNNAMED_HANDLERS, max(len(offsets) - RUN, 0)) + 1)
    return tuple("-".join(offsets[start : start + RUN]) for start in starts)


def _offsets(printed: Sequence[RawFrame], frames: Sequence[Frame]) -> list[int]:
    own = (raw.address for raw, frame in zip(printed, frames, strict=True) if _is_own(frame))
    return [address % PAGE for address, _ in groupby(own) if address]  # inlined frames share an address


def _crash_depth(frames: Sequence[Frame]) -> int:
    """The depth below the crash handler: its named frames, and the system's code that delivered the signal."""
    reasons = [frame.skipped for frame in frames[:HANDLER_DEPTH]]
    depth = reasons.index(SYSTEM_LIBRARY) if SYSTEM_LIBRARY in reasons[:4] else 0
    depth = max([depth, *(at for at, reason in enumerate(reasons) if reason == CRASH_HANDLER)])
    while depth < len(reasons) and reasons[depth] in (SYSTEM_LIBRARY, CRASH_HANDLER):
        depth += 1
    return depth


def _is_own(frame: Frame) -> bool:
    """The system's libraries differ from one machine to the next."""
    return frame.skipped != SYSTEM_LIBRARY

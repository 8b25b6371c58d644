"""The measures that replay, calibration and the benchmarks share."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

FALSE_ALARM_BUDGET = 0.02


class Judged(NamedTuple):
    """How one report's answer turned out."""

    rank: int | None  # of the first right candidate, from 1
    score: float  # of the first candidate
    likely: bool


class Scores(Struct, frozen=True):
    duplicates: int
    top1: float
    top3: float
    caught: float  # first, and above the cut that flags 2% of distinct issues
    caught_by_default: float  # first, and `likely`
    distinct: int
    false_alarms_by_default: float


def scores_of(duplicates: Sequence[Judged], distinct: Sequence[Judged]) -> Scores:
    alarms = sorted((answer.score for answer in distinct), reverse=True)
    cut = alarms[int(FALSE_ALARM_BUDGET * len(alarms))] if alarms else 0.0
    return Scores(
        duplicates=len(duplicates),
        top1=_share([answer.rank == 1 for answer in duplicates]),
        top3=_share([answer.rank in (1, 2, 3) for answer in duplicates]),
        caught=_share([answer.rank == 1 and answer.score > cut for answer in duplicates]),
        caught_by_default=_share([answer.rank == 1 and answer.likely for answer in duplicates]),
        distinct=len(distinct),
        false_alarms_by_default=_share([answer.likely for answer in distinct]),
    )


def _share(flags: Sequence[bool]) -> float:
    return round(sum(flags) / len(flags), 3) if flags else 0.0

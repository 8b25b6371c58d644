"""Fit a ranker together with the probabilities from which it says `related` and `likely`."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from msgspec.structs import replace

from index.ranking.example import Example
from index.ranking.fit import Recipe, fit_ranker
from index.ranking.model import Ranker
from index.ranking.scoring import FALSE_ALARM_BUDGET, Judged, judge

_FOLDS = 4
_BUDGET_USED = 0.8  # later reports differ from past ones, so some of the budget is kept in hand
_FIX_PRECISION = 0.9
_LOWEST_CUT, _HIGHEST_CUT = 0.5, 0.8
_RELATED_SHARE = 0.3


def fit_with_cuts(recipe: Recipe, examples: Sequence[Example], start: Ranker | None = None) -> Ranker:
    """The cuts come from answers to examples that the answering ranker had not seen."""
    examples = sorted(examples, key=lambda example: example.at)
    answers: list[Judged] = []
    for fold in range(_FOLDS):
        # Each fold is a stretch of each tracker's history.
        held_out = _in_fold(examples, fold)
        ranker = fit_ranker(
            recipe, [example for example, out in zip(examples, held_out, strict=True) if not out], start
        )
        answers += [judge(ranker, example) for example in compress(examples, held_out)]
    cut = _precise_cut(answers) if examples[0].seeks_fix else _quiet_cut(answers)
    cut = round(float(np.clip(cut, _LOWEST_CUT, _HIGHEST_CUT)), 3)
    return replace(fit_ranker(recipe, examples, start), likely_at=cut, related_at=round(cut * _RELATED_SHARE, 3))


def _in_fold(examples: Sequence[Example], fold: int) -> list[bool]:
    repos = np.array([example.ref.repo for example in examples])
    folds = np.zeros(len(examples), int)
    for repo in set(repos):
        own = np.flatnonzero(repos == repo)
        folds[own] = np.arange(len(own)) * _FOLDS // len(own)
    return list((folds == fold).tolist())


def _quiet_cut(answers: Sequence[Judged]) -> float:
    alarms = [answer.score for answer in answers if not answer.has_answer]
    return float(np.quantile(alarms, 1 - _BUDGET_USED * FALSE_ALARM_BUDGET))


def _precise_cut(answers: Sequence[Judged]) -> float:
    ranked = sorted(answers, key=lambda answer: -answer.score)
    precision = np.cumsum([answer.rank == 1 for answer in ranked]) / np.arange(1, len(ranked) + 1)
    precise = np.flatnonzero(precision >= _FIX_PRECISION)
    return ranked[precise[-1]].score if precise.size else _HIGHEST_CUT

"""Fit a ranker to past outcomes."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from scipy.optimize import minimize
from scipy.special import expit

from index.data_files import read_toml
from index.ranking.example import Example
from index.ranking.model import Ranker, log_odds, with_standing
from index.ranking.overlap import Column
from index.ranking.verdicts import proven_among

_ORDER_SHRINKAGE, _CONFIDENCE_SHRINKAGE = 10.0, 1.5
_LEAST_SPREAD = 0.1
_JUDGED = 8  # the probability is learned from this many of each report's best candidates
_BOUNDS = {1: (0, None), -1: (None, 0), 0: (None, None)}

Directions = Mapping[str, Literal[-1, 0, 1]]


class Recipe(Struct, frozen=True, forbid_unknown_fields=True):
    answered_share: float
    likely_at: float
    related_at: float
    order: Directions
    confidence: Directions
    prior: dict[str, float] = {}  # weights of the order, for signals too rare to learn


def recipe_of(ranker: str) -> Recipe:
    return read_toml(Path(__file__).with_name("recipes.toml"), dict[str, Recipe])[ranker.removeprefix("undated_")]


def fit_ranker(recipe: Recipe, examples: Sequence[Example], start: Ranker | None = None) -> Ranker:
    """With `start`, its weights hold except where the examples speak against them."""
    weights = _example_weights(examples, recipe.answered_share)
    weighed = [(example, weight) for example, weight in zip(examples, weights, strict=True) if len(example.right)]
    order = _fit_order(
        recipe.order, [pair for pair in weighed if pair[0].right.any()], start.order if start else recipe.prior
    )
    confidence, bias = _fit_confidence(recipe.confidence, order, weighed, start.confidence if start else {})
    ranker = Ranker(order, confidence, bias, recipe.likely_at, recipe.related_at)
    return replace(ranker, proof=start.proof) if start else ranker


def with_proof_fitted(rankers: Mapping[str, Ranker], examples: Mapping[str, Sequence[Example]]) -> dict[str, Ranker]:
    """Proven candidates are rare, so all rankers learn from them together. Each tracker counts the same."""
    rows, repos = [], []
    for name, ranker in rankers.items():
        weights = _example_weights(examples[name], recipe_of(name).answered_share)
        for example, weight in zip(examples[name], weights, strict=True):
            if proven := proven_among(example.signals):
                logits = log_odds(ranker.probabilities(example.signals))
                rows += [(logits[at], example.right[at], weight) for at in proven]
                repos += [example.ref.repo] * len(proven)
    logit, right, worth = np.array(rows).T
    _, tracker = np.unique(repos, return_inverse=True)
    totals = np.bincount(tracker, worth)
    loss = _logistic_loss(right, worth * (totals.mean() / totals)[tracker])
    slope, bias = _minimized(loss, logit[:, None], {"slope": 1}, {"slope": 1}, _CONFIDENCE_SHRINKAGE)
    return {name: replace(ranker, proof=(slope["slope"], bias)) for name, ranker in rankers.items()}


def _example_weights(examples: Sequence[Example], answered_share: float) -> list[float]:
    """Each tracker counts the same, and in each that share of reports has a stored answer."""
    totals: Counter[tuple[str, bool]] = Counter()
    for example in examples:
        totals[example.ref.repo, example.has_answer] += 1
    answered = [total for (_, has_answer), total in totals.items() if has_answer]
    of_kind = {True: np.mean(answered), False: np.mean(answered) * (1 - answered_share) / answered_share}
    return [float(of_kind[each.has_answer]) / totals[each.ref.repo, each.has_answer] for each in examples]


def _fit_order(
    directions: Directions, weighed: Sequence[tuple[Example, float]], start: dict[str, float]
) -> dict[str, float]:
    """Give the right candidates the most of each report's softmax."""
    examples, worth = zip(*weighed, strict=True)
    names = [name for name in directions if name in examples[0].signals]
    tables = [np.stack([example.signals[name] for name in names], axis=1) for example in examples]
    right = np.concatenate([example.right for example in examples])
    sizes = [len(table) for table in tables]
    starts = np.cumsum([0, *sizes[:-1]])

    def loss(scores: Column) -> tuple[float, Column]:
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
        of_all, of_right = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts) + 1e-300
        excess = odds / np.repeat(of_all, sizes) - odds * right / np.repeat(of_right, sizes)
        return worth @ np.log(of_all / of_right), np.repeat(worth, sizes) * excess

    values = np.concatenate([table - table.mean(axis=0) for table in tables])
    return _minimized(loss, values, {name: directions[name] for name in names}, start, _ORDER_SHRINKAGE)[0]


def _fit_confidence(
    directions: Directions, order: dict[str, float], weighed: Sequence[tuple[Example, float]], start: dict[str, float]
) -> tuple[dict[str, float], float]:
    """Logistic regression, with each weight held to its direction."""
    tables, rights, worths = [], [], []
    for example, weight in weighed:
        signals = with_standing(order, example.signals)
        names = [name for name in directions if name in signals]
        best = np.argsort(-signals["score"])[:_JUDGED]
        tables.append(np.stack([signals[name][best] for name in names], axis=1))
        rights.append(example.right[best])
        worths.append(np.full(len(best), weight))
    loss = _logistic_loss(np.concatenate(rights), np.concatenate(worths))
    return _minimized(
        loss, np.concatenate(tables), {name: directions[name] for name in names}, start, _CONFIDENCE_SHRINKAGE
    )


def _logistic_loss(right: Column, worth: Column) -> Callable[[Column], tuple[float, Column]]:
    return lambda logits: (float(worth @ (np.logaddexp(0, logits) - right * logits)), worth * (expit(logits) - right))


def _minimized(
    loss: Callable[[Column], tuple[float, Column]],
    values: Column,
    directions: Directions,
    start: dict[str, float],
    shrinkage: float,
) -> tuple[dict[str, float], float]:
    """The weights and bias of the sum with the least loss. `loss` also gives its slope for each row of `values`."""
    centre, spread = values.mean(axis=0), np.maximum(values.std(axis=0), _LEAST_SPREAD)
    scaled = np.column_stack([(values - centre) / spread, np.ones(len(values))])
    prior = np.append([start.get(name, 0) for name in directions] * spread, 0)
    stiffness = np.append(np.full(len(directions), shrinkage), 0)

    def total(weights: Column) -> tuple[float, Column]:
        (value, slopes), drift = loss(scaled @ weights), weights - prior
        return value + stiffness @ drift**2, scaled.T @ slopes + 2 * stiffness * drift

    bounds = [_BOUNDS[direction] for direction in (*directions.values(), 0)]
    *fitted, bias = minimize(total, prior, jac=True, method="L-BFGS-B", bounds=bounds).x
    weights = np.round(fitted / spread, 4)
    return dict(zip(directions, weights.tolist(), strict=True)), round(float(bias - weights @ centre), 4)

"""Fit a ranker to past outcomes."""

import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
from scipy.optimize import minimize

from index.ranking.example import Example
from index.ranking.model import Ranker, Trees, standing_signals
from index.ranking.overlap import Column

_RECIPES = tomllib.loads(Path(__file__).with_name("recipes.toml").read_text(encoding="utf-8"))
ANSWERED_SHARE = 0.25  # probabilities are those of a tracker where this share of reports has a stored answer
_SHRINKAGE = 8.0
_LEAST_SPREAD = 0.05
_JUDGED = 3  # the trees learn from this many of each report's best candidates
# Small trees with random cuts rise smoothly, and so carry over to other trackers better than exact ones.
_TREES = {"objective": "binary", "num_leaves": 4, "learning_rate": 0.06, "feature_fraction": 0.5, "extra_trees": True}
_ROUNDS = 300
_BOUNDS: dict[float, tuple[float | None, float | None]] = {1: (0, None), -1: (None, 0), 0: (None, None)}

Directions = Mapping[str, float]
Recipe = Mapping[str, Directions]


def fit_ranker(recipe: Recipe, examples: Sequence[Example], start: Ranker | None = None) -> Ranker:
    """With `start`, its order holds except where the examples speak against it. The cuts are left to the caller."""
    examples = [example for example in examples if len(example.right)]
    solved = [example for example in examples if example.right.any()]
    order = _fit_order(recipe["order"], solved, start) if "order" in recipe else dict(recipe["set_order"])
    return Ranker(order, _fit_trees(recipe["trees"], order, examples), likely_at=1.0, related_at=1.0)


def recipe_of(ranker: str) -> Recipe:
    recipe: Recipe = _RECIPES[ranker.removeprefix("undated_")]
    return recipe


def _fit_order(directions: Directions, examples: Sequence[Example], start: Ranker | None) -> dict[str, float]:
    """Give the right candidates the most of each report's softmax."""
    names = [name for name in directions if name in examples[0].signals]
    tables = [np.stack([example.signals[name] for name in names], axis=1) for example in examples]
    values = np.concatenate([table - table.mean(axis=0) for table in tables])
    spread = np.maximum(values.std(axis=0), _LEAST_SPREAD)
    values /= spread
    right = np.concatenate([example.right for example in examples])
    sizes = [len(table) for table in tables]
    starts = np.cumsum([0, *sizes[:-1]])
    prior = np.array([start.order.get(name, 0) if start else 0 for name in names]) * spread

    def loss(weights: Column) -> tuple[float, Column]:
        scores = values @ weights
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes))
        of_all, of_right = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts) + 1e-300
        excess = odds / np.repeat(of_all, sizes) - odds * right / np.repeat(of_right, sizes)
        drift = weights - prior
        return np.log(of_all / of_right).sum() + _SHRINKAGE * drift @ drift, values.T @ excess + 2 * _SHRINKAGE * drift

    fitted = minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=[_BOUNDS[directions[name]] for name in names])
    return {name: round(float(weight), 4) for name, weight in zip(names, fitted.x / spread, strict=True)}


def _fit_trees(directions: Directions, order: dict[str, float], examples: Sequence[Example]) -> Trees:
    judged = [example.signals | standing_signals(order, example.signals) for example in examples]
    names = [name for name in directions if name in judged[0]]
    best = [np.argsort(-signals["score"])[:_JUDGED] for signals in judged]
    answered = np.array([example.has_answer for example in examples])
    data = lightgbm.Dataset(
        np.concatenate(
            [np.stack([signals[name][at] for name in names], axis=1) for signals, at in zip(judged, best, strict=True)]
        ),
        np.concatenate([example.right[at] for example, at in zip(examples, best, strict=True)]).astype(int),
        weight=np.repeat(
            np.where(answered, ANSWERED_SHARE / answered.mean(), (1 - ANSWERED_SHARE) / (1 - answered.mean())),
            [len(at) for at in best],
        ),
    )
    fixed = {"monotone_constraints": [directions[name] for name in names], "num_threads": 1, "verbose": -1}
    booster = lightgbm.train(_TREES | fixed, data, _ROUNDS)
    nodes: list[tuple[int, float, int, int]] = []

    def add(node: dict[str, Any]) -> int:
        if "leaf_value" in node:
            nodes.append((-1, round(node["leaf_value"], 5), 0, 0))
        else:
            low, high = add(node["left_child"]), add(node["right_child"])
            nodes.append((node["split_feature"], round(node["threshold"], 5), low, high))
        return len(nodes) - 1

    roots = tuple(add(tree["tree_structure"]) for tree in booster.dump_model()["tree_info"])
    return Trees(tuple(names), roots, tuple(nodes))

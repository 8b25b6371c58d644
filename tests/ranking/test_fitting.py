"""Fitting and calibration, on made-up trackers whose rule is known."""

from collections import defaultdict

import msgspec
import numpy as np
import pytest

from bot.replay.calibrate import calibrate, try_refit
from index.errors import BadInputError
from index.ranking.cuts import fit_with_cuts
from index.ranking.example import Example
from index.ranking.fit import recipe_of
from index.ranking.model import Weights, load_weights, shipped_weights
from index.ranking.scoring import judge, scores_of
from tests.builders import crash_log, day, issue

NAME = "duplicates"


def tracker(telling, count=600, seed=0):
    """The right candidate, which one report in three has, stands out only in the signal `telling`."""
    random = np.random.default_rng(seed)
    names = {*recipe_of(NAME)["order"], *recipe_of(NAME)["trees"]} - {"score", "share", "margin"}
    for number in range(count):
        signals = defaultdict(lambda: np.zeros(12), {name: random.uniform(0, 0.3, 12) for name in sorted(names)})
        right = (np.arange(12) == random.integers(12)) & (number % 3 == 0)
        signals[telling] += 0.5 * right
        signals["report_terms"] = np.full(12, 50.0)
        signals["group"] = np.arange(12.0)
        yield Example(NAME, issue(number).ref, day(number), bool(right.any()), right, signals)


@pytest.fixture(scope="module")
def fitted():
    return fit_with_cuts(recipe_of(NAME), list(tracker("same_op")))


def test_a_fitted_ranker_finds_answers_and_keeps_to_its_budget_on_new_reports(fitted):
    scores = scores_of([judge(fitted, example) for example in tracker("same_op", seed=1)])
    assert scores.top1 > 0.95
    assert scores.caught_by_default > 0.8
    assert scores.false_alarms_by_default <= 0.03


def test_calibration_keeps_weights_that_do_better():
    current = shipped_weights().rankers[NAME]
    kept, trial = try_refit(NAME, current, list(tracker("same_op")))
    assert trial.kept
    assert kept.order["same_op"] > current.order["same_op"]


def test_calibration_discards_weights_that_do_worse_on_the_latest_part(fitted):
    history = [*tracker("same_target", 450), *list(tracker("same_op"))[450:]]
    kept, trial = try_refit(NAME, fitted, history)
    assert (kept, trial.kept) == (fitted, False)


def test_a_short_history_changes_nothing(workspace):
    workspace.store.save([issue(1, body=crash_log()), issue(2, body=f"Duplicate of #1\n{crash_log()}")])
    assert not any(trial.kept for trial in calibrate(workspace, lambda _: None))
    assert not workspace.weights_path.exists()


def test_own_weights_are_used_unless_outdated_and_refused_if_damaged(tmp_path, fitted):
    path, own = tmp_path / "weights.json", Weights(shipped_weights().format, shipped_weights().rankers | {NAME: fitted})
    path.write_bytes(msgspec.json.encode(own))
    assert load_weights(path) == own
    path.write_bytes(msgspec.json.encode(msgspec.structs.replace(own, format=0)))
    assert load_weights(path) == shipped_weights()
    path.write_text("{")
    with pytest.raises(BadInputError, match="damaged"):
        load_weights(path)

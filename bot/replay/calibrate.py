"""Refit the rankers on a user's own history, and keep each only if it does better on the latest part."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import msgspec
from msgspec.structs import replace

from bot.replay.examples import duplicate_examples, fix_examples
from bot.replay.outcomes import read_outcomes
from bot.workspace import Workspace
from index.ranking.example import Example
from index.ranking.fit import fit_ranker, recipe_of
from index.ranking.model import Ranker, shipped_weights
from index.ranking.scoring import FALSE_ALARM_BUDGET, Scores, judge, scores_of
from index.whole_file import write_whole

LEAST_OUTCOMES = 60  # of each kind, with an answer and without
_MOST_OUTCOMES = 1000  # of each kind: more change a few dozen weights too little to be worth the wait
_LATEST_SHARE = 0.25


class Trial(msgspec.Struct, frozen=True):
    ranker: str
    answered: int
    unanswered: int
    current: Scores | None = None  # on the latest part; None if there was too little history
    refitted: Scores | None = None
    kept: bool = False


def calibrate(workspace: Workspace, advance: Callable[[int], None]) -> list[Trial]:
    examples, outcomes = defaultdict(list), read_outcomes(workspace.store)
    for collect in (duplicate_examples, fix_examples):
        for example in collect(workspace, outcomes, advance, _MOST_OUTCOMES):
            examples[example.ranker].append(example)
    rankers, trials = dict(workspace.weights.rankers), []
    for name, current in workspace.weights.rankers.items():
        rankers[name], trial = try_refit(name, current, examples[name])
        trials.append(trial)
    if any(trial.kept for trial in trials):
        workspace.weights = replace(workspace.weights, rankers=rankers, model=workspace.model)
        write_whole(workspace.weights_path, msgspec.json.encode(workspace.weights))
    return trials


def try_refit(name: str, current: Ranker, examples: Sequence[Example]) -> tuple[Ranker, Trial]:
    """The better of the two. The refitted one is kept as it was tested, without the latest part."""
    examples = sorted(examples, key=lambda example: example.at)
    answered = sum(bool(example.right.any()) for example in examples)
    trial = Trial(name, answered, sum(not example.has_answer for example in examples))
    if min(trial.answered, trial.unanswered) < LEAST_OUTCOMES:
        return current, trial
    solved = [example for example in examples if example.right.any()]
    split = solved[int(len(solved) * (1 - _LATEST_SHARE))].at
    earlier = [example for example in examples if example.at < split]
    if sum(not example.has_answer for example in earlier) < LEAST_OUTCOMES / 2:
        return current, trial
    refitted = fit_ranker(recipe_of(name), earlier, shipped_weights().rankers[name])
    before, after = (
        scores_of([judge(ranker, example) for example in examples if example.at >= split])
        for ranker in (current, refitted)
    )
    quiet_enough = after.false_alarms_by_default <= max(FALSE_ALARM_BUDGET, before.false_alarms_by_default)
    kept = quiet_enough and _merit(after) > _merit(before)
    return refitted if kept else current, replace(trial, current=before, refitted=after, kept=kept)


def _merit(scores: Scores) -> float:
    """A false alarm costs several catches, as distinct reports outnumber duplicates."""
    return scores.top1 + scores.caught + scores.caught_by_default - 5 * scores.false_alarms_by_default

"""What maintainers hold to, whatever the fitted model says."""

import numpy as np
from numpy.typing import NDArray

from index.ranking.model import Ranker
from index.ranking.overlap import Column
from index.ranking.signals import Signals

_JUST_BELOW = 0.99
_SAME_REPRODUCER, _SAME_STORY = 0.8, 0.88
_ALIKE_TEXT, _LEAST_TERMS = 0.6, 4
_SPECIFIC_MESSAGE, _SAME_PATH = 0.6, 0.5


def duplicate_probabilities(ranker: Ranker, signals: Signals) -> Column:
    probabilities = ranker.probabilities(signals)
    ceiling = np.where(_in_doubt(signals), ranker.likely_at * _JUST_BELOW, 1)
    probabilities = np.minimum(probabilities, ceiling * (_JUST_BELOW + (1 - _JUST_BELOW) * probabilities))
    raised = _unmistakable(signals, probabilities) & (probabilities < ranker.likely_at)
    return np.where(raised, ranker.likely_at + (1 - _JUST_BELOW) * probabilities, probabilities)


def _in_doubt(signals: Signals) -> NDArray[np.bool_]:
    """The logs disagree, or agree only on an assertion that many bugs reach, or the report says next to nothing."""
    unsupported = (signals["reproducer"] < _ALIKE_TEXT) & (signals["phrases"] < _ALIKE_TEXT)
    disagree = signals["parts_ways"] + signals["another_failure"] + signals["only_generic"] * unsupported > 0
    doubted: NDArray[np.bool_] = disagree | (signals["report_terms"] < _LEAST_TERMS)
    return doubted


def _unmistakable(signals: Signals, probabilities: Column) -> NDArray[np.bool_]:
    """The same text filed twice, or the same crash with no sign that it is a new bug behind an old assertion."""
    same_crash = (signals["same_crash"] > 0) & (signals["crash_fixed_often"] == 0)
    alike = (signals["reproducer"] > _SAME_REPRODUCER) | (signals["meaning"] > _SAME_STORY)
    same_input = alike & (signals["same_author"] == 0)  # one person's reports resemble each other anyway
    specific, same_way = signals["crash_message"] > _SPECIFIC_MESSAGE, signals["path"] > _SAME_PATH
    if "age" in signals:
        # A fix rules its bug out for later reports, unless it is upstream: a project's pin lags behind.
        may_still_occur = (signals["settled"] == 0) | (signals["upstream"] > 0)
        telling = specific & same_way & may_still_occur
    else:
        telling = (specific | same_way) & (signals["group"] == signals["group"][probabilities.argmax()])
    found: NDArray[np.bool_] = (signals["repost"] > 0) | (same_crash & (same_input | telling))
    return found

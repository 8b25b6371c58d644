"""What maintainers hold to, whatever the fitted model says."""

import numpy as np

from index.ranking.model import Ranker
from index.ranking.overlap import Column
from index.ranking.signals import Signals

_JUST_BELOW = 0.99


def duplicate_probabilities(ranker: Ranker, signals: Signals) -> Column:
    probabilities = ranker.probabilities(signals)
    # The same assertion through another caller or pass is another bug.
    ceiling = np.where(signals["parts_ways"], ranker.likely_at * _JUST_BELOW, 1)
    probabilities = np.minimum(probabilities, ceiling * (_JUST_BELOW + (1 - _JUST_BELOW) * probabilities))
    if (unmistakable := np.flatnonzero(_unmistakable(signals))).size:
        best = unmistakable[probabilities[unmistakable].argmax()]
        if probabilities[best] < ranker.likely_at:
            probabilities[best] = ranker.likely_at + (1 - _JUST_BELOW) * probabilities[best]
    return probabilities


def _unmistakable(signals: Signals) -> np.ndarray:
    """The same text filed twice, or the same crash from the same input."""
    return (signals["repost"] > 0) | ((signals["same_crash"] > 0) & (signals["reproducer"] > 0.9))

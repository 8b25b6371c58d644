"""What speaks for and against each pull request being the fix."""

from index.ranking.overlap import Overlap
from index.ranking.signals import Signals, meaning_signals, word_signals
from index.search.candidates import Pool


def fix_signals(pool: Pool) -> Signals:
    return meaning_signals(pool) | word_signals(pool, Overlap(pool))

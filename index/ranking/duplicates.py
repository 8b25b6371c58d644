"""What speaks for and against each candidate being the same bug."""

from collections.abc import Sequence

from index.links.model import Link
from index.ranking.crashes import Agreement
from index.ranking.overlap import Overlap
from index.ranking.signals import Signals, column, meaning_signals, word_signals
from index.search.candidates import Pool


def duplicate_signals(pool: Pool, agreements: Sequence[Agreement], links: Sequence[Link]) -> Signals:
    return meaning_signals(pool) | word_signals(pool, Overlap(pool)) | {"crash": column(a.strength for a in agreements)}

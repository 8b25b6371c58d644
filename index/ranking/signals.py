"""Signals that both rankers use. Each is a column with a value for every candidate."""

from collections.abc import Iterable

import numpy as np

from index.ranking.overlap import Column, Overlap
from index.search.candidates import Pool

Signals = dict[str, Column]

OPENING = ("title", "prose", "code", "failure")
DAY = 86_400


def column(values: Iterable[float]) -> Column:
    return np.fromiter(values, np.float64)


def meaning_signals(pool: Pool) -> Signals:
    ours, theirs = pool.report_vectors.astype(np.float64), pool.vectors.astype(np.float64)
    embedded = theirs[:, 0].any(axis=1)
    cosines = np.einsum("id,cjd->ijc", ours, theirs)
    return {
        "meaning": cosines[0, 0],
        "meaning_title": cosines[1, 1],
    }


def word_signals(pool: Pool, overlap: Overlap) -> Signals:
    return {"words": overlap.cosine(OPENING, OPENING)}

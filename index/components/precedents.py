"""The earlier issues of a repository that are most like a report."""

from typing import NamedTuple

import numpy as np

from index.ranking.overlap import Overlap
from index.ranking.signals import OPENING
from index.search.candidates import Pool
from index.threads.refs import Ref

_MOST = 20
_MEANING, _TITLE_MEANING, _WORDS = 12.0, 5.0, 10.0  # an issue weighs e to the power of its likenesses times these


class Precedent(NamedTuple):
    ref: Ref
    weight: float  # relative to the closest, which has 1
    labels: tuple[str, ...]
    fixed_files: tuple[str, ...] = ()


def precedents_in(pool: Pool, repo: str) -> list[Precedent]:
    """The closest first."""
    own = np.flatnonzero([candidate.repo == repo for candidate in pool.candidates])
    if not len(own):
        return []
    meaning = np.einsum("vd,cvd->cv", pool.report_vectors, pool.vectors) @ (_MEANING, _TITLE_MEANING)
    likeness = (meaning + _WORDS * Overlap(pool).cosine(OPENING, OPENING))[own]
    weights = np.exp(likeness - likeness.max())
    closest = ((pool.candidates[own[at]], float(weights[at])) for at in np.argsort(-weights, kind="stable")[:_MOST])
    return [Precedent(issue.ref, weight, issue.labels) for issue, weight in closest]

"""The earlier issues of a repository that are most like a report."""

from typing import NamedTuple

import numpy as np

from index.logs.model import Signature
from index.ranking.overlap import Overlap
from index.ranking.signals import OPENING
from index.search.candidates import Pool
from index.threads.refs import Ref

_MOST = 20
# An issue weighs e to the power of its likenesses times these, less `_ALIKE`.
_MEANING, _TITLE_MEANING, _WORDS = 2.9, 1.2, 10.0
_ALIKE = 3.5
_LEAST_WEIGHT = 0.15
_MOST_EXPONENT = 50


class Precedent(NamedTuple):
    ref: Ref
    weight: float  # from 1 up, it is alike
    labels: tuple[str, ...]
    signatures: tuple[Signature, ...] = ()
    fixed_files: tuple[str, ...] = ()


def precedents_in(pool: Pool, repo: str) -> list[Precedent]:
    """The closest first. In a small tracker even the closest may be unrelated, and is then left out."""
    own = np.array([candidate.repo == repo for candidate in pool.candidates], np.bool_)
    if not own.any():
        return []
    cosines = np.einsum("vd,cvd->cv", pool.report_vectors, pool.vectors)
    meanings = pool.scaled(cosines).clip(min=0)
    likeness = meanings @ (_MEANING, _TITLE_MEANING) + _WORDS * Overlap(pool).cosine(OPENING, OPENING)
    weights = own * np.exp((likeness - _ALIKE).clip(max=_MOST_EXPONENT))
    closest = ((pool.candidates[at], float(weights[at])) for at in np.argsort(-weights, kind="stable")[:_MOST])
    return [
        Precedent(issue.ref, weight, issue.labels, issue.signatures)
        for issue, weight in closest
        if weight >= _LEAST_WEIGHT
    ]

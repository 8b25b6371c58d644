"""Which of a report's terms each candidate holds, for all candidates at once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from index.search.candidates import Pool
from index.search.terms import Terms, unpacked

Column = NDArray[np.float64]
Held = NDArray[np.bool_]  # candidates by the report's terms


def held(terms: Terms, candidates: Sequence[bytes]) -> Held:
    """`terms` is sorted."""
    result = np.zeros((len(candidates), len(terms)), np.bool_)
    theirs = unpacked(b"".join(candidates))
    owners = np.repeat(np.arange(len(candidates)), sizes(candidates))
    # Most terms are not the report's. A table of low bits rules them out far faster than a search.
    low_bits = np.zeros(1 << 16, np.bool_)
    low_bits[terms & 0xFFFF] = True
    possible = np.flatnonzero(low_bits[theirs & 0xFFFF])
    places = np.searchsorted(terms, theirs[possible]).clip(max=len(terms) - 1)
    found = terms[places] == theirs[possible]
    result[owners[possible[found]], places[found]] = True
    return result


def sizes(candidates: Sequence[bytes]) -> NDArray[np.int64]:
    return np.array([len(terms) // 4 for terms in candidates], np.int64)


def set_cosine(ours: bytes, candidates: Sequence[bytes], prior: int) -> Column:
    """Unweighted likeness of two sets. `prior` terms that never match keep short texts from scoring high by chance."""
    shared = held(np.sort(unpacked(ours)), candidates).sum(axis=1)
    cosine: Column = shared / np.sqrt((len(ours) // 4 + prior) * (sizes(candidates) + prior))
    return cosine


class Overlap:
    """Shared words weighed by rarity, between any parts of the report and of the candidates."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._held: dict[str, tuple[Held, NDArray[np.int64]]] = {}

    def weights(self, *parts: str) -> Column:
        """The squared rarity of each term that these parts of the report have."""
        ours = b"".join(getattr(self._pool.report.text, part) for part in parts)
        weights = np.zeros(len(self._pool.terms))
        places = np.searchsorted(self._pool.terms, unpacked(ours))
        weights[places] = self._pool.rarity[places] ** 2
        return weights

    def held_in(self, *parts: str) -> Held:
        found: Held = np.logical_or.reduce([self._part(part)[0] for part in parts])
        return found

    def size(self, *parts: str) -> NDArray[np.int64]:
        total: NDArray[np.int64] = np.sum([self._part(part)[1] for part in parts], axis=0)
        return total

    def coverage(self, ours: Sequence[str], theirs: Sequence[str]) -> Column:
        """How much of our parts their parts hold."""
        weights = self.weights(*ours)
        return self.held_in(*theirs) @ weights / (weights.sum() + 0.3)

    def cosine(self, ours: Sequence[str], theirs: Sequence[str]) -> Column:
        """Like tf-idf cosine, with the candidate's length standing in for its norm."""
        weights = self.weights(*ours)
        return self.held_in(*theirs) @ weights / np.sqrt((weights.sum() + 0.3) * (self.size(*theirs) + 5) / 4)

    def local_cosine(self, ours: Sequence[str], theirs: Sequence[str]) -> Column:
        """The same, but a word that many candidates hold counts for little: it is the topic, not the bug."""
        found = self.held_in(*theirs)
        count = len(found) + 10
        weights = np.sqrt(self.weights(*ours)) * np.log(count / (found.sum(axis=0) + 1)) / np.log(count)
        cosine: Column = found @ weights / np.sqrt((weights.sum() + 0.3) * (self.size(*theirs) + 5))
        return cosine

    def rarest(self, ours: Sequence[str], theirs: Sequence[str], most: int = 3) -> Column:
        """The mean weight of the rarest few shared terms."""
        shared = np.sort(self.held_in(*theirs) * self.weights(*ours), axis=1)
        total: Column = shared[:, -most:].sum(axis=1) / most
        return total

    def _part(self, part: str) -> tuple[Held, NDArray[np.int64]]:
        if part not in self._held:
            theirs = [getattr(candidate.text, part) for candidate in self._pool.candidates]
            self._held[part] = held(self._pool.terms, theirs), sizes(theirs)
        return self._held[part]

"""Gather the threads worth ranking for a report, from every index."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from index.search.embedder import Vectors
from index.search.files import Snapshot
from index.search.index import SearchIndex
from index.search.profile import Profile
from index.search.rows import ISSUE, PULL
from index.search.terms import Terms, hashed, unpacked
from index.search.words import WordReader

_BY_MEANING, _BY_WORDS, _BY_SIGNATURE, _BY_TALK = 30, 25, 15, 10
_MOST_SOUGHT_TERMS = 40
_MOST_POSTINGS = 60_000  # read by one word search, which so costs the same in a store of any size
_RECENT_SECONDS = 30 * 86_400

Mask = NDArray[np.bool_]


class Pool(NamedTuple):
    """A report and its candidates, with all that the signals need."""

    report: Profile
    report_vectors: Vectors  # views by dimensions
    terms: Terms  # the report's words, sorted
    rarity: NDArray[np.float64]  # of each of `terms`
    signature_rarity: dict[int, float]
    candidates: list[Profile]
    vectors: Vectors  # candidates by views by dimensions


class Finder:
    """One report's searches, over one snapshot. The word searches run while the report is being embedded."""

    def __init__(self, index: SearchIndex, report: Profile, hidden: Collection[str] = ()) -> None:
        self._embedding: Callable[[], Vectors] = index.start_embedding([report])
        self._index, self._report = index, report
        self._snapshot = snapshot = index.snapshot()
        rows, text = snapshot.rows, report.text
        visible = visible_rows(snapshot, hidden)
        issues, pulls = visible & (rows["kind"] == ISSUE), visible & (rows["kind"] == PULL)
        self._terms = np.unique(unpacked(text.title + text.prose + text.code + text.failure + text.talk))
        self._in_title = np.isin(self._terms, unpacked(text.title))
        self._counts = {field: snapshot.words.counts(field, self._terms) for field in ("issue", "pull")}
        keys = unpacked(text.signature)
        key_counts = snapshot.words.counts("signature", keys)
        self._signature_rarity = dict(
            zip(keys.tolist(), snapshot.words.rarity("signature", key_counts).tolist(), strict=True)
        )

        # A fix is usually recent, and years of old pull requests would crowd it out.
        since = (report.created_at or rows["created_at"].max(initial=0)) - _RECENT_SECONDS
        self._masks = {
            "issue": [issues],
            "pull": [pulls & (rows["closed_at"] >= since), pulls & (rows["closed_at"] < since)],
        }
        words, sought = snapshot.words, {field: self._sought(snapshot.words, field) for field in self._counts}
        sought_keys = _affordable(keys[key_counts > 0], key_counts[key_counts > 0])
        self._found = {
            "issue": [
                *words.search("issue", sought["issue"], issues, _BY_WORDS),
                *words.search("signature", sought_keys, issues, _BY_SIGNATURE),
                *words.search("talk", sought["issue"], issues, _BY_TALK),
            ],
            "pull": [
                hit for mask in self._masks["pull"] for hit in words.search("pull", sought["pull"], mask, _BY_WORDS)
            ],
        }

    def pool(self, kind: str) -> Pool:
        """The candidates of one kind, `issue` or `pull`. The report's own thread is never one."""
        (vectors,) = self._embedding()
        near = (
            hit for mask in self._masks[kind] for hit in self._snapshot.vectors[0].search(vectors[0], mask, _BY_MEANING)
        )
        profiles = self._index.profiles({thread_id for thread_id, _ in (*self._found[kind], *near)})
        own = (self._report.repo, self._report.number)
        ids = sorted(
            (key for key, found in profiles.items() if (found.repo, found.number) != own),
            key=lambda key: profiles[key].url,
        )
        return Pool(
            self._report,
            vectors,
            self._terms,
            self._snapshot.words.rarity(kind, self._counts[kind]),
            self._signature_rarity,
            [profiles[key] for key in ids],
            np.stack([view.get(ids) for view in self._snapshot.vectors], axis=1),
        )

    def _sought(self, words: WordReader, field: str) -> Terms:
        counts = self._counts[field]
        order = np.argsort(-words.rarity(field, counts) * (1 + self._in_title), kind="stable")
        order = order[counts[order] > 0][:_MOST_SOUGHT_TERMS]
        chosen = _affordable(self._terms[order], counts[order])
        return np.concatenate([chosen, np.intersect1d(chosen, self._terms[self._in_title])])  # title words count twice


def visible_rows(snapshot: Snapshot, hidden: Iterable[str]) -> Mask:
    return ~np.isin(snapshot.rows["repo"], [hashed(repo) for repo in hidden])


def _affordable(terms: Terms, counts: Sequence[int] | NDArray[np.int64]) -> Terms:
    """Leave out the commonest terms once the budget is spent, but never the rarest."""
    order = np.argsort(counts, kind="stable")
    within = np.cumsum(np.asarray(counts)[order]) <= _MOST_POSTINGS
    within[:1] = True
    return terms[order[within]]

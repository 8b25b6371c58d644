"""Which open issues are worth ranking. Most have no lead: no link, shared failure or test, or close thread.

All issues are compared at once here, which costs far less than a search for each.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import get_args

import faiss
import numpy as np
from numpy.typing import NDArray

from bot.sweep.backlog import Indexed, read_indexed
from bot.sweep.model import Lead
from bot.sweep.tested import tested_by
from bot.workspace import Workspace
from index.batches import batches
from index.embedding.embedder import Vectors
from index.links.graph import LinkGraph
from index.links.model import Link
from index.ranking.agreement import best_agreement
from index.ranking.clusters import BySignature
from index.search.candidates import DAY, Mask, visible_rows
from index.search.rows import ISSUE, PULL, STATES
from index.threads.refs import Ref

# Cosines, once what all of the store's issues share is taken away. Less will do for a merge, which is worded less like
# a report than a copy is, but only if it was opened near the report's date: of years of merges, some come that close.
_CLOSE, _CLOSE_AND_SOON, _SOON = 0.6, 0.35, 7 * DAY
_SAMPLED, _IMAGINED = 2000, 50  # issues that give the store's typical vector; in a small store, the model's counts too
_ROWS_AT_ONCE = 4000


class Leads:
    def __init__(self, workspace: Workspace, backlog: Sequence[Indexed], links: LinkGraph, hidden: frozenset[str]):
        self._workspace, self._index, self._links = workspace, workspace.index, links
        self._own = {each.row: each for each in backlog}
        self._open = {each.issue.ref: each.row for each in backlog if each.is_open}
        snapshot = workspace.index.snapshot()
        self._rows, self._vectors = snapshot.rows, snapshot.vectors[0]
        self.visible = visible_rows(snapshot, hidden)
        sample = self._vectors.get(np.flatnonzero((self._rows["kind"] == ISSUE) & self._rows["embedded"])[:_SAMPLED])
        typical = np.array(workspace.embedder.description.centre, np.float32)
        self._centre = (sample.sum(axis=0) + _IMAGINED * typical) / (len(sample) + _IMAGINED)

    def of(self, issues: Sequence[Indexed], targets: Mask) -> dict[Ref, set[Lead]]:
        """By likeness to the `targets`, for the issues that have any."""
        rows, open_rows = self._rows, [each.row for each in issues]
        is_merge = (rows["kind"] == PULL) & (rows["state"] == STATES.index("merged"))
        tested = tested_by(self._workspace, issues, targets & is_merge)
        found: list[tuple[int, Lead]] = [
            *((row, lead) for row in open_rows if not rows["embedded"][row] for lead in get_args(Lead)),
            *((row, "merge") for row, _ in self._close(open_rows, targets & is_merge, _CLOSE_AND_SOON)),
            *((row, "merge") for row, merge in tested if self._may_settle(row, merge)),
            *self._like_other_issues(issues, targets & (rows["kind"] == ISSUE)),
        ]
        leads: defaultdict[Ref, set[Lead]] = defaultdict(set)
        for row, lead in found:
            leads[self._own[row].issue.ref].add(lead)
        return leads

    def named(self, issues: Sequence[Indexed]) -> list[Link]:
        """The originals and fixes that they are said to have. A guess at a fix alone makes no finding."""
        links = self._remedies(each.issue.ref for each in issues)
        return [link for link in links if link.role == "duplicate" or link.basis != "guessed"]

    def _like_other_issues(self, issues: Sequence[Indexed], targets: Mask) -> Iterator[tuple[int, Lead]]:
        """Only one that could settle it counts: an earlier open issue, a copy of one, or a fixed issue."""
        wanted, filed_at = np.flatnonzero(targets).tolist(), self._rows["created_at"]
        foreign = read_indexed(self._index, [row for row in wanted if row not in self._own])
        others = {row: self._own[row] for row in wanted if row in self._own} | {each.row: each for each in foreign}
        close = self._close([each.row for each in issues], targets, _CLOSE)
        pairs = {pair for pair in (*close, *self._failing_alike(issues, others.values())) if pair[1] in others}
        remedies = defaultdict(list)
        for link in self._remedies({others[other].issue.ref for _, other in pairs}):
            if link.basis != "guessed":
                remedies[link.subject].append(link)
        for row, other in pairs:
            ref, links = others[other].issue.ref, remedies[others[other].issue.ref]
            originals = (self._open.get(each, row) for each in (ref, *(link.target for link in links)))
            if any(original != row and filed_at[original] <= filed_at[row] for original in originals):
                yield row, "earlier"
            # A build that is named may be older than a fix from before the report.
            is_timely = self._own[row].names_its_build or self._may_settle(row, other)
            fixes = (link for link in links if link.target not in self._open)
            if any(is_timely or link.at.timestamp() > filed_at[row] for link in fixes):
                yield row, "later" if filed_at[other] > filed_at[row] else "earlier"

    def _remedies(self, refs: Iterable[Ref]) -> Iterator[Link]:
        for page in map(set, batches(refs)):
            links = self._links.among(page, "guessed")
            yield from (link for link in links if link.subject in page and link.role in ("fix", "duplicate"))

    def _failing_alike(self, issues: Sequence[Indexed], others: Iterable[Indexed]) -> Iterator[tuple[int, int]]:
        by_signature: BySignature[int] = BySignature()
        for other in sorted(others, key=lambda other: -self._rows["closed_at"][other.row]):
            for signature in other.signatures:
                by_signature.add(signature, other.row)
        for each in issues:
            for ours in each.signatures:
                for theirs, row in by_signature.near(ours):
                    if row != each.row and best_agreement([ours], [theirs], {}).same_failure:
                        yield each.row, row

    def _close(self, issues: Sequence[int], targets: Mask, least: float) -> Iterator[tuple[int, int]]:
        for theirs in map(np.array, batches(np.flatnonzero(targets & self._rows["embedded"]), _ROWS_AT_ONCE)):
            index = faiss.IndexFlatIP(len(self._centre))
            index.add(self._apart(theirs))
            for ours in map(np.array, batches(issues, _ROWS_AT_ONCE)):
                limits, cosines, hits = index.range_search(self._apart(ours), least)
                rows, others = np.repeat(ours, np.diff(limits).astype(np.intp)), theirs[hits]
                is_soon = np.abs(self._rows["created_at"][rows] - self._rows["created_at"][others]) < _SOON
                kept = (rows != others) & (is_soon | (cosines > _CLOSE)) & self._may_settle(rows, others)
                yield from zip(rows[kept].tolist(), others[kept].tolist(), strict=True)

    def _may_settle(self, issue: int | NDArray[np.intp], other: int | NDArray[np.intp]) -> Mask:
        """What was closed before the report cannot, unless it is another project's and comes with a bump."""
        rows, repos = self._rows, self._rows["repo"]
        may: Mask = (rows["closed_at"][other] > rows["created_at"][issue]) | (repos[other] != repos[issue])
        return may

    def _apart(self, rows: NDArray[np.intp]) -> Vectors:
        vectors: Vectors = (self._vectors.get(rows) - self._centre).astype(np.float32)
        faiss.normalize_L2(vectors)
        return vectors

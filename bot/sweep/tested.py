"""The lead that no wording gives: a merge added a test like the issue's reproducer."""

from collections.abc import Iterator, Sequence

import numpy as np

from bot.sweep.backlog import Indexed
from bot.workspace import Workspace
from index.batches import batches
from index.history.digests import runs_of
from index.profile.terms import sampled, unpacked
from index.search.candidates import Mask

_RARE = 20  # changes; a run that more of their tests have is an idiom
_LEAST_SHARED = 3
_MOST_HITS = 10


def tested_by(workspace: Workspace, issues: Sequence[Indexed], merges: Mask) -> Iterator[tuple[int, int]]:
    """The rows of such issues and merges."""
    words = workspace.index.snapshot().words
    if not (merges.any() and words.has_any("tests")):
        return
    for page in batches(issues):
        rows = {each.issue.ref: each.row for each in page}
        for ref, head in workspace.store.heads(rows).items():
            runs = unpacked(sampled(runs_of(head.body)))
            counts = words.counts("tests", runs)
            rare = runs[(counts > 0) & (counts <= _RARE)]
            hits = words.search("tests", rare, merges, _MOST_HITS) if len(rare) >= _LEAST_SHARED else []
            for row, merge in workspace.index.profiles([row for row, _ in hits]).items() if hits else ():
                if np.isin(rare, unpacked(merge.tests)).sum() >= _LEAST_SHARED:
                    yield rows[ref], row

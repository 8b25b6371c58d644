"""Judge the candidate fixes again by their diffs, where those are stored."""

from heapq import nlargest
from typing import NamedTuple

import numpy as np

from bot.text import quoted
from bot.triage.case import Case
from index.history.model import Change
from index.profile.terms import sampled, unpacked
from index.ranking.changes import ChangeComparison, change_ranker
from index.ranking.model import Ranker
from index.ranking.overlap import Column
from index.ranking.signals import Signals
from index.search.candidates import Mask, Pool
from index.threads.diff_digest import DiffDigest

_FEWEST = 3  # each is judged against the others
_ALIKE_TEST = 0.2
_IN_DIFF = ("named_file", "functions_names", "added_names", "removed_names")
_BY_TEXT, _BY_TESTS = 16, 6


class Diffs(NamedTuple):
    places: list[int]  # in the pool
    compared: ChangeComparison

    def signals(self, of_text: Signals) -> Signals:
        return self.compared.signals_as_fixes({name: values[self.places] for name, values in of_text.items()})

    def judge_again(
        self, case: Case, pool: Pool, signals: Signals, ranker: Ranker, scores: Column
    ) -> tuple[Ranker, Column]:
        """Whose cuts apply, and every candidate's probability. Diffs know no dates, so with a date they only add."""
        by_diff = scores.copy()
        by_diff[self.places] = change_ranker("fixes").probabilities(self.signals(signals))
        if case.profile.created_at is None:
            is_judged = int(by_diff.argmax()) in self.places
            return change_ranker("fixes") if is_judged else ranker, by_diff
        return ranker, np.where(_may_be_new(case, pool), np.maximum(scores, by_diff), scores)

    def clues(self, at: int) -> list[str]:
        if at not in self.places:
            return []
        own = self.places.index(at)
        shared = sorted(self.compared.shared_with(own))
        failing = [each.name for each in shared if each.signal == "failing_function"]
        alone = [each.name for each in shared if each.holders == 1 and each.signal in _IN_DIFF]
        has_test = self.compared.test_likeness[own] >= _ALIKE_TEST
        clues = [
            *["it adds a test like the reproducer"] * bool(has_test),
            *(f"it changes {quoted(name)}, which is in the trace" for name in failing[:1]),
        ]
        return clues or [f"its diff has {quoted(name)}, as the report does" for name in alone[:1]]


def with_alike_tests(case: Case, pool: Pool) -> Pool:
    """A fix's words are often not the report's, while its test is the reproducer."""
    if sample := sampled(case.reproducer):
        case.finder.add_by_tests(unpacked(sample))
        return case.finder.pool("pull")
    return pool


def compare_diffs(case: Case, pool: Pool, by_text: Column) -> Diffs | None:
    wanted = {pool.candidates[at].ref: at for at in _shortlist(case, pool, by_text)}
    if len(wanted) < _FEWEST or not _may_be_new(case, pool)[list(wanted.values())].any():
        return None
    heads = case.links.heads(wanted)
    merged: dict[str, DiffDigest] = {}
    for repo in case.histories.intersection(ref.repo for ref in heads):
        shas = [head.merge_commit for head in heads.values() if head.repo == repo and head.merge_commit]
        merged |= {each.sha: each.diff for each in case.workspace.store.history.among(repo, shas) if each.diff.lines}
    changes = {
        wanted[ref]: Change(
            sha="", message=f"{head.title}\n{head.body}", at=head.created_at, position=0, paths=head.files, diff=diff
        )
        for ref, head in heads.items()
        if (diff := merged.get(head.merge_commit or "") or head.diff)
    }
    if len(changes) < _FEWEST:
        return None
    text = "\n".join(case.report.texts)
    return Diffs(list(changes), ChangeComparison(text, case.reading, case.reproducer, list(changes.values())))


def _shortlist(case: Case, pool: Pool, by_text: Column) -> list[int]:
    """Diffs are slow to compare, so only the best by their texts and by a sample of their tests are."""
    pulls, ours = pool.candidates, set(unpacked(sampled(case.reproducer)).tolist())
    repos = set(filter(case.may_be_fixed_in, {pull.repo for pull in pulls}))
    stored = [
        at for at, pull in enumerate(pulls) if pull.repo in repos and (pull.has_patch or pull.repo in case.histories)
    ]
    shared = {at: len(ours.intersection(unpacked(pulls[at].tests).tolist())) for at in stored}
    by_tests = nlargest(_BY_TESTS, filter(shared.get, stored), lambda at: shared[at] ** 2 / (len(pulls[at].tests) + 40))
    return sorted({*nlargest(_BY_TEXT, stored, lambda at: by_text[at]), *by_tests})


def _may_be_new(case: Case, pool: Pool) -> Mask:
    """An old change to the same code is seldom the fix for a new report."""
    filed_at = case.profile.created_at or 0
    return np.array([pull.closed_at is None or pull.closed_at > filed_at for pull in pool.candidates])

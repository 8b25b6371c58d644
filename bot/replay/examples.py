"""A tracker's history as examples to fit the rankers on."""

import random
from collections.abc import Callable, Iterator
from datetime import datetime
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from bot.replay.outcomes import Outcomes
from bot.replay.timeline import Timeline, as_filed
from bot.triage.case import Case
from bot.triage.duplicates import Comparison, compare, compare_issues
from bot.triage.report import Report
from bot.workspace import Workspace
from index.logs.read import only_logs, read_text
from index.ranking.example import Example
from index.ranking.fixes import fix_signals
from index.ranking.model import duplicate_ranker_name, fix_ranker_name
from index.search.candidates import Mask, Pool
from index.search.embedder import Vectors
from index.search.profile import Profile
from index.threads.model import Thread
from index.threads.refs import Ref
from index.threads.voices import human_comments

_MOST_STRANGERS = 500


class About(NamedTuple):
    """A report and its right answers."""

    ref: Ref
    at: datetime
    answers: set[Ref]
    small_store: bool = False

    def right(self, pool: Pool) -> Mask:
        return np.array([candidate.ref in self.answers for candidate in pool.candidates], bool)

    def duplicates(self, comparison: Comparison) -> Example:
        pool = comparison.pool
        signals = comparison.signals if pool.candidates else {}
        name = duplicate_ranker_name(pool.report)
        return Example(name, self.ref, self.at, bool(self.answers), self.right(pool), signals, self.small_store)

    def fixes(self, pool: Pool) -> Example:
        signals = fix_signals(pool) if pool.candidates else {}
        name = fix_ranker_name(pool.report)
        return Example(name, self.ref, self.at, bool(self.answers), self.right(pool), signals, self.small_store)


class _SmallStores:
    """In a small store the best candidate stands out however poor it is. The rankers must have seen that."""

    def __init__(self) -> None:
        self._random = random.Random(0)
        self._strangers: list[tuple[Profile, Vectors]] = []

    def pools(self, pool: Pool, about: About) -> Iterator[tuple[Pool, About]]:
        """The real pool; then, now and then, its first right candidate among a few threads met for other reports."""
        yield pool, about
        found = list(zip(pool.candidates, pool.vectors.copy(), strict=True))
        size = round(2 ** self._random.uniform(0, 6))
        if self._random.random() < 0.5 and len(self._strangers) > size:
            chosen = [pair for pair in self._random.sample(self._strangers, size) if pair[0].ref != about.ref]
            chosen += [pair for pair in found if pair[0].ref in about.answers][:1]
            if chosen:
                candidates, vectors = zip(*{pair[0].ref: pair for pair in chosen}.values(), strict=True)
                small = pool._replace(candidates=list(candidates), vectors=np.stack(vectors))
                yield small, about._replace(small_store=True)
        self._strangers = self._strangers[-_MOST_STRANGERS:] + self._random.sample(found, min(len(found), 1))


def duplicate_examples(timeline: Timeline, outcomes: Outcomes, advance: Callable[[int], None]) -> Iterator[Example]:
    stores = _SmallStores()
    for about, report in sorted(_questions(timeline.present, outcomes), key=lambda question: question[0].at):
        timeline.advance_to(about.at)
        comparison = compare_issues(Case(timeline.past, report))
        for pool, asked in stores.pools(comparison.pool, about):
            compared = compare(pool, []) if asked.small_store else comparison
            yield asked.duplicates(compared)
            if report.created_at:
                yield asked.duplicates(compared._replace(pool=_undated(pool)))
        advance(1)


def fix_examples(workspace: Workspace, outcomes: Outcomes, advance: Callable[[int], None]) -> Iterator[Example]:
    """Each issue twice, with its fix and without: a ranker that has always found one would always claim one."""
    stores = _SmallStores()
    for ref, fixes in outcomes.fixes.items():
        pulls = {head.ref for head in workspace.store.heads(fixes).values()}
        if pulls and (issue := workspace.store.get(ref)):
            about = About(ref, issue.created_at, pulls)
            whole = Case(workspace, as_filed(issue)).finder.pool("pull")
            without = whole.only(~about.right(whole)), about._replace(answers=set())
            for pool, asked in (*stores.pools(whole, about), *stores.pools(*without)):
                yield from (asked.fixes(pool), asked.fixes(_undated(pool)))
        advance(1)


def _questions(workspace: Workspace, outcomes: Outcomes) -> Iterator[tuple[About, Report]]:
    for issue in workspace.store.threads(is_pull=False):
        originals = outcomes.originals.get(issue.ref, set())
        if originals or issue.ref in outcomes.distinct:
            about = About(issue.ref, issue.created_at, originals)
            yield about, as_filed(issue)
            yield from ((about, log) for log in _bare_crash(issue, issue.body))
        # Someone else's log under an issue is a second report of its bug, and trackers have many more of those.
        for said in [said for said in human_comments(issue) if said.author != issue.author]:
            about = About(issue.ref, said.created_at, {issue.ref, *originals})
            yield from ((about, log) for log in _bare_crash(issue, said.body))


def _bare_crash(issue: Thread, text: str) -> Iterator[Report]:
    signatures = [failure.signature for failure in read_text(text).failures]
    if any(signature.is_crash and (signature.message or signature.callers) for signature in signatures):
        yield Report(repo=issue.repo, body=only_logs(text))


def _undated(pool: Pool) -> Pool:
    """As a pasted report arrives: with no date and no author."""
    return pool._replace(report=replace(pool.report, created_at=None, author=""))

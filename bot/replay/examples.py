"""A tracker's history as examples to fit the rankers on."""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from bot.replay.outcomes import Outcomes
from bot.replay.timeline import open_timeline
from bot.triage.case import Case
from bot.triage.duplicates import compare_issues
from bot.triage.report import Report, as_filed
from bot.workspace import Workspace
from index.logs.read import only_logs, read_text
from index.ranking.comparison import Comparison
from index.ranking.duplicates import duplicate_signals
from index.ranking.example import Example
from index.ranking.fixes import fix_signals
from index.ranking.model import duplicate_ranker_name, fix_ranker_name
from index.search.candidates import Mask, Pool
from index.threads.authors import human_comments
from index.threads.model import Thread
from index.threads.refs import Ref


class About(NamedTuple):
    """A report and its right answers."""

    ref: Ref
    at: datetime
    answers: set[Ref]

    def right(self, pool: Pool) -> Mask:
        return np.array([candidate.ref in self.answers for candidate in pool.candidates], bool)

    def duplicates(self, comparison: Comparison) -> Example:
        pool = comparison.pool
        signals = duplicate_signals(comparison) if pool.candidates else {}
        name = duplicate_ranker_name(pool.report)
        return Example(name, self.ref, self.at, bool(self.answers), self.right(pool), signals)

    def fixes(self, pool: Pool) -> Example:
        signals = fix_signals(pool) if pool.candidates else {}
        name = fix_ranker_name(pool.report)
        return Example(name, self.ref, self.at, bool(self.answers), self.right(pool), signals)


def duplicate_examples(workspace: Workspace, outcomes: Outcomes, advance: Callable[[int], None]) -> Iterator[Example]:
    with open_timeline(workspace) as timeline:
        for about, report in sorted(_questions(workspace, outcomes), key=lambda question: question[0].at):
            timeline.advance_to(about.at)
            comparison = compare_issues(Case(timeline.past, report, kinds=["issue"]))
            yield about.duplicates(comparison)
            if report.created_at:
                yield about.duplicates(comparison.of(_undated(comparison.pool)))
            advance(1)


def fix_examples(workspace: Workspace, outcomes: Outcomes, advance: Callable[[int], None]) -> Iterator[Example]:
    """Each issue twice, with its fix and without: a ranker that has always found one would always claim one."""
    for ref, fixes in outcomes.fixes.items():
        pulls = {head.ref for head in workspace.store.heads(fixes).values()}
        if pulls and (issue := workspace.store.get(ref)):
            about = About(ref, issue.created_at, pulls)
            whole = Case(workspace, as_filed(issue), kinds=["pull"]).finder.pool("pull")
            without = whole.only(~about.right(whole)), about._replace(answers=set())
            for pool, asked in ((whole, about), without):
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

"""A tracker's history as examples to fit the rankers on."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from math import ceil
from random import Random
from typing import NamedTuple, TypeVar

import numpy as np
from msgspec.structs import replace

from bot.processes import in_processes, job_count
from bot.replay.outcomes import Outcomes
from bot.replay.timeline import open_timeline
from bot.triage.case import Case
from bot.triage.duplicates import compare_issues
from bot.triage.report import Report, as_filed
from bot.workspace import Workspace
from index.batches import batches
from index.logs.read import only_logs, read_text
from index.ranking.comparison import Comparison
from index.ranking.duplicates import duplicate_signals
from index.ranking.example import Example
from index.ranking.fixes import fix_signals
from index.ranking.model import duplicate_ranker_name, fix_ranker_name
from index.search.candidates import Mask, Pool
from index.store.listings import issues_with_profiles
from index.threads.authors import human_comments
from index.threads.model import Thread
from index.threads.refs import Ref

T = TypeVar("T")
_MOST_JOBS = 4  # each holds a copy of the past
_WORTH_A_PROCESS = 400  # questions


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


Question = tuple[About, Report]


def duplicate_examples(
    workspace: Workspace, outcomes: Outcomes, advance: Callable[[int], None], most: int | None = None
) -> Iterator[Example]:
    """With `most`, a sample of that size stands for each kind of question."""
    kinds = defaultdict(list)
    for about, report in _questions(workspace, outcomes):
        kinds[bool(about.answers), bool(report.created_at)].append((about, report))
    questions = sorted((each for kind in kinds.values() for each in _sample(kind, most)), key=lambda each: each[0].at)
    jobs = _jobs(len(questions))
    spans = list(batches(questions, ceil(len(questions) / jobs)))
    tasks = [partial(_ask_in_their_time, span, jobs) for span in spans]
    for span, examples in zip(spans, in_processes(workspace, tasks, jobs), strict=True):
        yield from examples
        advance(len(span))


def fix_examples(
    workspace: Workspace, outcomes: Outcomes, advance: Callable[[int], None], most: int | None = None
) -> Iterator[Example]:
    """Each issue twice, with its fix and without: a ranker that has always found one would always claim one."""
    fixed = _sample(list(outcomes.fixes.items()), most)
    for examples in in_processes(workspace, (partial(_ask_for_fix, *each) for each in fixed), _jobs(len(fixed))):
        yield from examples
        advance(1)


def _sample(items: list[T], most: int | None) -> list[T]:
    return Random(0).sample(items, most) if most and len(items) > most else items


def _jobs(questions: int) -> int:
    return job_count(questions, _WORTH_A_PROCESS, _MOST_JOBS)


def _ask_in_their_time(questions: list[Question], jobs: int, workspace: Workspace) -> list[Example]:
    examples = []
    with open_timeline(workspace, jobs) as timeline:
        for about, report in questions:
            timeline.advance_to(about.at)
            comparison = compare_issues(Case(timeline.past, report, kinds=["issue"]))
            examples.append(about.duplicates(comparison))
            if report.created_at:
                examples.append(about.duplicates(comparison.of(_undated(comparison.pool))))
    return examples


def _ask_for_fix(ref: Ref, fixes: set[Ref], workspace: Workspace) -> list[Example]:
    pulls = {head.ref for head in workspace.store.heads(fixes).values()}
    if not (pulls and (issue := workspace.store.get(ref))):
        return []
    about = About(ref, issue.created_at, pulls)
    whole = Case(workspace, as_filed(issue), kinds=["pull"]).finder.pool("pull")
    without = whole.only(~about.right(whole)), about._replace(answers=set())
    return [asked.fixes(each) for pool, asked in ((whole, about), without) for each in (pool, _undated(pool))]


def _questions(workspace: Workspace, outcomes: Outcomes) -> Iterator[Question]:
    for issue, profile in issues_with_profiles(workspace.store):
        originals = outcomes.originals.get(issue.ref, set())
        has_crash = any(signature.is_crash for signature in profile.signatures)
        if originals or issue.ref in outcomes.distinct:
            about = About(issue.ref, issue.created_at, originals)
            yield about, as_filed(issue)
            if has_crash:
                yield from ((about, log) for log in _bare_crash(issue, issue.body))
        # Someone else's log under an issue is a second report of its bug, and trackers have many more of those.
        for said in [said for said in human_comments(issue) if has_crash and said.author != issue.author]:
            about = About(issue.ref, said.created_at, {issue.ref, *originals})
            yield from ((about, log) for log in _bare_crash(issue, said.body))


def _bare_crash(issue: Thread, text: str) -> Iterator[Report]:
    signatures = [failure.signature for failure in read_text(text).failures]
    if any(signature.is_crash and (signature.message or signature.callers) for signature in signatures):
        yield Report(repo=issue.repo, body=only_logs(text))


def _undated(pool: Pool) -> Pool:
    """As a pasted report arrives: with no date and no author."""
    return pool._replace(report=replace(pool.report, created_at=None, author=""))

"""Open issues, through the steps of triage that a finding needs."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from bot.owner.model import Owner
from bot.processes import in_processes, job_count
from bot.sweep.duplicates import duplicate_pairs
from bot.sweep.fixes import fix_finding
from bot.sweep.model import Examined, Finding, Lead, cited
from bot.triage.case import Case
from bot.triage.duplicates import compare_issues, find_similar
from bot.triage.fixes import find_fixes
from bot.triage.model import Similar
from bot.triage.pins import add_pins
from bot.triage.report import report_of
from bot.triage.triage import owner_of
from bot.workspace import Workspace
from index.batches import batches
from index.search.candidates import CandidateKind
from index.threads.model import Thread
from index.threads.refs import Ref

_SEARCHED: dict[Lead, CandidateKind] = {"earlier": "issue", "later": "issue", "merge": "pull"}
_PAGE = 20
_MOST_JOBS, _ISSUES_WORTH_A_PROCESS = 8, 250


def examine_all(
    workspace: Workspace, leads: Mapping[Ref, set[Lead]], hidden: frozenset[str], jobs: int | None
) -> Iterator[dict[int, Examined]]:
    """A page at a time, by number."""
    tasks = (partial(_examine_page, dict(page), hidden) for page in batches(leads.items(), _PAGE))
    jobs = jobs or job_count(len(leads), _ISSUES_WORTH_A_PROCESS, _MOST_JOBS)
    return in_processes(workspace, tasks, jobs)


def _examine_page(leads: Mapping[Ref, set[Lead]], hidden: frozenset[str], workspace: Workspace) -> dict[int, Examined]:
    issues = workspace.store.get_many(leads)
    return {issue.number: _examine(workspace, issue, hidden, leads[issue.ref]) for issue in issues}


def _examine(workspace: Workspace, issue: Thread, hidden: frozenset[str], leads: set[Lead]) -> Examined:
    """Only what a lead points to is searched and ranked. Without any, only its owner is in question."""
    if _is_refused(issue):
        return Examined()
    kinds = {_SEARCHED[lead] for lead in leads if lead in _SEARCHED}
    case = Case(workspace, report_of(issue), hidden, kinds)
    if not leads:
        return Examined(_owner_finding(issue, owner_of(case, ())))
    similar = _similar(case, issue, leads) if "issue" in kinds else []
    fixes = add_pins(case, find_fixes(case, similar))
    return Examined(
        fix_finding(case, issue, fixes, similar) or _owner_finding(issue, owner_of(case, fixes)),
        tuple(duplicate_pairs(case, issue, similar)),
        tuple(other.ref for other in similar if other.same_crash and other.in_doubt and other.ref.repo == issue.repo),
    )


def _is_refused(issue: Thread) -> bool:
    """Whether a maintainer's last word was `/seenit wrong`. Its author may say that too, but cannot hide an issue."""
    by_maintainers = (said for said in issue.corrections if said.by != issue.author or issue.by_member)
    return [said.kind for said in by_maintainers if said.kind != "stop"][-1:] == ["wrong"]


def _similar(case: Case, issue: Thread, leads: set[Lead]) -> list[Similar]:
    comparison, filed_at = compare_issues(case), issue.created_at.timestamp()
    sides = ("later" if (other.created_at or 0) > filed_at else "earlier" for other in comparison.pool.candidates)
    return find_similar(case, comparison.of(comparison.pool.only(np.array([side in leads for side in sides], bool))))


def _owner_finding(issue: Thread, owner: Owner) -> Finding | None:
    """Downstream trackers keep upstream's bugs open on purpose, so code that is plainly another's comes first."""
    if not owner.elsewhere:
        return None
    return Finding(
        kind="elsewhere",
        score=1.0 if owner.not_upstream else 0.5,
        issues=(cited(issue),),
        evidence=owner.evidence,
        owner=owner.name,
        tracker_url=owner.tracker_url,
        projects=tuple(filter(None, (owner.repo, owner.failed_in, owner.also_named))),
    )

"""Examine a repository's open issues, or those that changed since the last sweep, and keep the result."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from typing import get_args

from bot.claims.privacy import hidden_from
from bot.sweep.backlog import Indexed, read_backlog
from bot.sweep.changes import Notes, keep_notes, outdated, read_notes, resting_on_deleted, setup_of
from bot.sweep.crashes import most_reported
from bot.sweep.duplicates import duplicate_groups
from bot.sweep.examine import examine_all
from bot.sweep.kept import decisions_on, keep_sweep
from bot.sweep.leads import Leads
from bot.sweep.model import SECTIONS, Examined, Finding, Lead, Sweep
from bot.workspace import Workspace
from index.errors import NotFoundError
from index.links.graph import LinkGraph
from index.threads.refs import thread_ref

_EVERY_LEAD = set(get_args(Lead))


def sweep(
    workspace: Workspace,
    repo: str,
    advance: Callable[[int], None] = lambda _: None,
    jobs: int | None = 1,
    *,
    fresh: bool = False,
    thorough: bool = False,
) -> Sweep:
    """`advance` is told of the issues just done. `fresh` examines them all, and `thorough` also ranks them all."""
    store, repo = workspace.store, workspace.projects.canonical(repo)
    if repo not in store.counts():
        raise NotFoundError(f"Nothing of {repo} is stored. Fetch it with `seenit sync {repo}`, or import a dump.")
    (_, revision), started_at, hidden = store.clock(), datetime.now(UTC), hidden_from(workspace, repo)
    links, backlog = LinkGraph(store, workspace.known_repos() - hidden), read_backlog(workspace.index, repo)
    leads, setup = Leads(workspace, backlog, links, hidden), setup_of(workspace, hidden)
    issues = [each for each in backlog if each.is_open]
    notes = None if fresh or thorough else read_notes(workspace, repo, setup)
    due = outdated(workspace, notes, issues, leads, links) if notes else issues
    advance(len(issues) - len(due))

    found = leads.of(due, leads.visible)
    for link in leads.named(due):
        found.setdefault(link.subject, set()).add("earlier" if link.role == "duplicate" else "link")
    examined = dict(notes.examined) if notes else {}
    asked = {each.issue.ref: _EVERY_LEAD if thorough else found.get(each.issue.ref, set()) for each in due}
    for page in examine_all(workspace, asked, hidden, jobs):
        examined |= page
        advance(len(page))
    open_numbers = {each.issue.ref.number for each in issues}
    examined = {number: each for number, each in examined.items() if number in open_numbers and each != Examined()}
    if store.clock()[1] != revision:  # whatever was deleted meanwhile must not be kept
        stale = resting_on_deleted(workspace, repo, examined)
        examined = {number: each for number, each in examined.items() if number not in stale}
        for page in examine_all(workspace, {thread_ref(repo, number): _EVERY_LEAD for number in stale}, hidden, 1):
            examined |= page
        backlog = read_backlog(workspace.index, repo)

    keep_notes(workspace, repo, Notes(setup, notes.begun_at if notes else started_at, revision, examined))
    swept = Sweep(
        repo=repo,
        swept_at=started_at,
        revision=revision,
        setup=setup,
        open_issues=len(issues),
        examined=len(due) if notes else None,
        findings=_findings(workspace, repo, backlog, examined),
    )
    return keep_sweep(workspace, swept)


def _findings(
    workspace: Workspace, repo: str, backlog: Sequence[Indexed], examined: Mapping[int, Examined]
) -> tuple[Finding, ...]:
    histories = {each.issue.ref: each.history for each in backlog}
    pairs = [pair for each in examined.values() for pair in each.pairs if pair.earlier.ref in histories]
    decided = decisions_on(workspace, repo)
    dismissed = [each.proposal for each in decided if each.state == "dismissed" and each.proposal.about == "duplicates"]
    findings = [
        *(each.finding for each in examined.values() if each.finding),
        *duplicate_groups(pairs, histories, dismissed),
        *most_reported(backlog, examined),
    ]
    return tuple(sorted(findings, key=lambda each: (list(SECTIONS).index(each.kind), -each.score, each.issues[0].ref)))

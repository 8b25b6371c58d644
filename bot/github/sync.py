"""Keep a repository's threads current. Each page is stored before its place is, so a run may stop anywhere."""

import math
from collections.abc import Callable
from itertools import chain

from bot.github.client import connect
from bot.github.errors import RateLimitedError, ReserveReachedError, TransientError
from bot.github.fetch import fetch_repo
from bot.github.mirror import mirrored_repos
from bot.github.patches import sync_patches
from bot.github.reader import Reader, Wait, sleep
from bot.github.walks import SyncSummary, Walks
from bot.workspace import Workspace


def repos_to_sync(workspace: Workspace) -> list[str]:
    """The projects that are synced by default, the configured repositories, and any that was synced before."""
    usual = (project.repo for project in workspace.projects if project.synced_by_default)
    named = chain(workspace.config.repos, usual, workspace.store.sync_states.all(), mirrored_repos(workspace))
    return list(dict.fromkeys(map(workspace.projects.canonical, named)))


def sync_repo(
    workspace: Workspace,
    repo: str,
    *,
    backfill: bool = True,
    seconds: float = math.inf,
    reserve: int = 50,  # GraphQL points to leave for answering events
    wait: Wait = sleep,
    report: Callable[[SyncSummary], None] = lambda _: None,
) -> SyncSummary:
    """Fetch what changed; then, with `backfill`, older threads, newest first. It posts nothing and embeds nothing.

    With `seconds`, it stops after the page that passes them, or at a rate limit that would. The next call goes on.
    """
    reader = Reader(connect(workspace.settings), workspace.project_files.canonical(repo), wait, seconds)
    summary = SyncSummary(repo=reader.repo)
    try:
        counts = fetch_repo(workspace, reader)
        summary.repo, summary.total = reader.repo, sum(counts)
        run = Walks(workspace.store, reader, summary)
        for _ in run.pages(counts, backfill):
            run.keep_place()
            report(summary)
            if reader.out_of_time:
                return summary
            reader.spare_the_budget(reserve)
        run.keep_place()
        if backfill:
            sync_patches(workspace.store, reader)
        summary.finished = True
    except RateLimitedError as error:
        if math.isinf(seconds):
            raise
        summary.limit, summary.refused_for = str(error), None if isinstance(error, ReserveReachedError) else error.wait
    except TransientError:
        if math.isinf(seconds) or not summary.fetched:  # otherwise the time ran out while it was backing off
            raise
    return summary

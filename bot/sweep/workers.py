"""Examine open issues a page at a time, in this process or in several. Ranking is Python, so threads would not help."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial

from bot.settings import Settings
from bot.sweep.examine import examine
from bot.sweep.model import Examined, Lead
from bot.workspace import Workspace
from index.batches import batches
from index.threads.refs import Ref

_PAGE = 20
_MOST_JOBS, _ISSUES_WORTH_A_PROCESS = 8, 1000

Page = dict[int, Examined]  # by number


def examine_all(
    workspace: Workspace, leads: Mapping[Ref, set[Lead]], hidden: frozenset[str], jobs: int | None
) -> Iterator[Page]:
    pages = map(dict, batches(leads.items(), _PAGE))
    jobs = jobs or min(os.cpu_count() or 1, _MOST_JOBS, 1 + len(leads) // _ISSUES_WORTH_A_PROCESS)
    if jobs == 1:
        yield from map(partial(_examine, workspace, hidden), pages)
        return
    # A fork would copy open connections and the model's threads.
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), end_with_parent) as pool:
        yield from pool.map(partial(_examine_in_worker, workspace.settings, hidden), pages)


def end_with_parent() -> None:
    """For a child process. Ctrl-C is for its parent alone, and it does not outlive a parent that was killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


def _examine(workspace: Workspace, hidden: frozenset[str], leads: Mapping[Ref, set[Lead]]) -> Page:
    issues = workspace.store.get_many(leads)
    return {issue.number: examine(workspace, issue, hidden, leads[issue.ref]) for issue in issues}


_worker_workspace = cache(Workspace)


def _examine_in_worker(settings: Settings, hidden: frozenset[str], leads: Mapping[Ref, set[Lead]]) -> Page:
    return _examine(_worker_workspace(settings), hidden, leads)

"""Long jobs on several cores. Ranking is Python, so threads would not help."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from typing import TypeVar

from bot.settings import Settings
from bot.workspace import Workspace
from index.embedding.embedder import CORES

T = TypeVar("T")
Task = Callable[[Workspace], T]


def job_count(items: int, worth_a_process: int, most: int) -> int:
    return min(CORES, most, 1 + items // worth_a_process)


def in_processes(workspace: Workspace, tasks: Iterable[Task[T]], jobs: int) -> Iterator[T]:
    """The results in the order of the tasks. One job runs in this process."""
    if jobs == 1:
        yield from (task(workspace) for task in tasks)
        return
    # A fork would copy open connections and the model's threads.
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), end_with_parent) as pool:
        yield from pool.map(partial(_run, workspace.settings), tasks)


def end_with_parent() -> None:
    """For a child process. Ctrl-C is for its parent alone, and it does not outlive a parent that was killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


@cache
def _own_workspace(settings: Settings) -> Workspace:
    workspace = Workspace(settings)
    workspace.embedder.has_cores_to_spare = False
    return workspace


def _run(settings: Settings, task: Task[T]) -> T:
    """A long task hears Ctrl-C too, so that it cleans up and the parent need not wait for it."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return task(_own_workspace(settings))
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)

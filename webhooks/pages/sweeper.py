"""Sweep in a process of its own, as minutes of ranking would hold the server's interpreter."""

import logging
import multiprocessing
import os
import socket
import threading
import time
from ctypes import c_longlong

from filelock import BaseFileLock, FileLock, Timeout
from msgspec import Struct
from msgspec.structs import replace

from bot.processes import end_with_parent
from bot.settings import Settings
from bot.sweep import open_issue_count, sweep
from bot.workspace import Workspace
from index.errors import BadInputError
from index.store.facts import Facts

_BEAT, _SILENT_FOR = 2, 20  # seconds; after that much silence, another replica must have been killed
_NICENESS = 10
_STARTING = threading.RLock()
_log = logging.getLogger(__name__)


class Progress(Struct, frozen=True):
    """It is in the store, where every replica sees it, until the sweep has its result."""

    total: int
    done: int
    heard_at: float
    failed: bool = False
    place: str = ""  # the machine and home of the server that runs it


def sweeps_begun(workspace: Workspace) -> Facts[Progress]:
    return workspace.store.facts("sweep begun", Progress)


def is_running(workspace: Workspace, progress: Progress) -> bool:
    """The system frees a killed server's lock at once, but only its own machine can see that."""
    if progress.failed or progress.place != _place(workspace):
        return not progress.failed and time.time() - progress.heard_at < _SILENT_FOR
    try:
        with _STARTING, _lock(workspace):
            return False
    except Timeout:
        return True


def start_sweep(workspace: Workspace, repo: str) -> None:
    begun, lock = sweeps_begun(workspace), _lock(workspace)
    with _STARTING:
        running = [name for name, progress in begun.all().items() if is_running(workspace, progress)]
        if repo in running:
            return
        if running:
            raise BadInputError(f"{running[0]} is being swept. One sweep runs at a time; try again when it ends.")
        for name, stopped in begun.all().items():  # or the lock would make them look alive again
            begun.put(name, replace(stopped, failed=True))
        progress = Progress(open_issue_count(workspace, repo), 0, time.time(), place=_place(workspace))
        begun.put(repo, progress)
        lock.acquire(timeout=_BEAT)
    threading.Thread(target=_watch, args=(workspace, repo, progress, lock), daemon=True).start()


def _place(workspace: Workspace) -> str:
    return f"{socket.gethostname()}:{workspace.settings.home.resolve()}"


def _lock(workspace: Workspace) -> BaseFileLock:
    return FileLock(workspace.settings.home / "sweep.lock", timeout=0, thread_local=False)


def _watch(workspace: Workspace, repo: str, progress: Progress, lock: BaseFileLock) -> None:
    spawning, begun = multiprocessing.get_context("spawn"), sweeps_begun(workspace)
    try:
        done = spawning.RawValue(c_longlong, 0)
        process = spawning.Process(target=_sweep, args=(workspace.settings, repo, done), daemon=True)
        process.start()
        while process.is_alive():
            begun.put(repo, replace(progress, done=done.value, heard_at=time.time()))
            process.join(_BEAT)
        if process.exitcode:
            _log.error("The sweep of %s ended with status %s", repo, process.exitcode)
            begun.put(repo, replace(progress, failed=True, heard_at=time.time()))
        else:
            begun.remove(repo)
    finally:
        lock.release()


def _sweep(settings: Settings, repo: str, done: c_longlong) -> None:
    end_with_parent()
    os.nice(_NICENESS)

    def advance(count: int) -> None:
        done.value += count

    sweep(Workspace(settings), repo, advance)

"""A second, temporary store that is fed the tracker's events in order. The future is not hidden in it, but absent."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.settings import Settings
from bot.workspace import Workspace
from index.search.index import SearchIndex
from index.store.history_copy import HistoryCopy
from index.store.thread_copy import ThreadCopy
from index.threads.model import Thread
from index.threads.refs import Ref

_MEMORY = Path("/dev/shm")
_BASE_BYTES, _BYTES_PER_THREAD = 100_000_000, 40_000


class Timeline:
    def __init__(self, present: Workspace, past: Workspace) -> None:
        self.past = past
        self.present = present
        self._threads = ThreadCopy(present.store, past.store)
        self._histories = [HistoryCopy(present.store, past.store, repo) for repo in present.store.history.repo_names()]

    def advance_to(self, moment: datetime) -> None:
        """Let everything before `moment` happen. Time only moves forward."""
        self._threads.advance_to(moment)
        for history in self._histories:
            history.advance_to(moment)
        self.past.index.fill_vectors()

    def filed(self, wanted: Callable[[datetime, Ref], bool]) -> Iterator[Thread]:
        """Each wanted issue, while `past` stands at the moment that it was filed."""
        for created_at, ref in self._threads.issues:
            if wanted(created_at, ref) and (thread := self.present.store.get(ref)):
                self.advance_to(created_at)
                yield thread


@contextmanager
def open_timeline(workspace: Workspace, open_at_once: int = 1) -> Iterator[Timeline]:
    with TemporaryDirectory(prefix="seenit-replay-", dir=_memory_folder(workspace, open_at_once)) as folder:
        past = Workspace(Settings(home=Path(folder)))
        past.project_files, past.embedder, past.weights = workspace.projects, workspace.embedder, workspace.weights
        past.config, past.guides = workspace.config, workspace.guides
        past.index = SearchIndex(past.index_folder, past.store, past.embedder, vector_source=workspace.store)
        for name, info in workspace.store.repos.all().items():
            past.store.repos.put(name, info)
        try:
            yield Timeline(workspace, past)
        finally:
            past.store.close()


def _memory_folder(workspace: Workspace, copies: int) -> Path | None:
    """Replay commits once for every issue, and on a disk would spend most of its time waiting for that."""
    needed = copies * (_BASE_BYTES + _BYTES_PER_THREAD * workspace.store.size())
    return _MEMORY if os.access(_MEMORY, os.W_OK) and shutil.disk_usage(_MEMORY).free > needed else None

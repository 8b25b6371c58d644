"""Embed the newest threads on the other cores, while this one reads a dump or waits for GitHub."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from bot.workspace import Workspace

_VECTORS_AT_ONCE = 64
_IDLE_SECONDS = 0.5


@contextmanager
def embedding_meanwhile(workspace: Workspace) -> Iterator[Callable[[], None]]:
    """Yields a function that starts it. Until then no model is loaded. What is left at the end is the caller's."""
    stop = threading.Event()
    started: list[Future[None]] = []

    def fill(fill_vectors: Callable[[int], int]) -> None:
        while not stop.wait(0 if fill_vectors(_VECTORS_AT_ONCE) else _IDLE_SECONDS):
            pass

    def start() -> None:
        if not started:
            started.append(pool.submit(fill, workspace.index.fill_vectors))

    with ThreadPoolExecutor(1) as pool:
        try:
            yield start
        finally:
            stop.set()
    for filling in started:
        filling.result()

"""Time a sync through the tests' stand-in with faults injected, and compare its store with an import's.

Usage: python -m benchmarks.sync DUMP COUNT...

Waits are counted, not slept, and nothing is embedded. Times are the syncing thread's CPU time.
"""

import sys
import time
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.github.sync import sync_repo
from bot.settings import Settings
from bot.workspace import Workspace
from index.batches import batches
from index.store.store import Store
from index.threads.dumps import read_dump
from tests.standin.dumps import as_dumped, disturb
from tests.standin.server import StandIn
from tests.standin.world import TOKEN


def measure(dump: Path, count: int, home: Path) -> str:
    threads = list(islice(read_dump(dump), count))
    github = StandIn()
    github.add(*threads)
    disturb(github)
    workspace = Workspace(Settings(home=home, github_url=github.url, github_token=TOKEN))
    imported = Store(f"sqlite:///{home}/imported.db")
    began = time.thread_time()
    for batch in batches(threads):
        imported.save(batch)
    cells = [f"{len(threads):,}", f"{time.thread_time() - began:.1f} s"]
    for _ in ("first", "next"):
        waits: list[float] = []
        github.log.clear()
        began = time.thread_time()
        sync_repo(workspace, threads[0].repo, wait=lambda seconds, _, waits=waits: waits.append(seconds))
        cells += [f"{time.thread_time() - began:.2f} s", f"{len(github.log)} ({len(waits)} failed)"]
        github.faults.clear()
    github.close()
    return " | ".join([*cells, "yes" if as_dumped(workspace.store) == as_dumped(imported) else "NO"])


if __name__ == "__main__":
    print("Threads | Import | First sync | Requests | Next sync | Requests | Same store")
    for size in sys.argv[2:]:
        with TemporaryDirectory() as folder:
            print(measure(Path(sys.argv[1]), int(size), Path(folder)), flush=True)

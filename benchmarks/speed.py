"""seenit against the usual recipe, both timed in one run on real LLVM reports that no store has seen.

python -m benchmarks.speed ../shared/data [--only import,cold,api,help,edit,recall,replay,calibrate,sweep]

With --git CLONE, the stores hold the latest commits of that clone of IREE too. With --release CHECKOUT, replay,
calibration and the sweep are compared with that older seenit, which runs its own copy of this benchmark first.
"""

import json
import os
import random
import re
import shutil
import subprocess
import sys
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import faiss
import numpy as np
from msgspec.structs import replace

from benchmarks import recipe
from benchmarks.corpus import grown_home
from benchmarks.tracker_sets import command_line
from bot.settings import Settings
from bot.sweep import open_issue_count
from bot.workspace import Workspace
from index.profile.read import profile_of
from index.threads.github_json import read_thread, ref_of
from index.threads.json_stream import read_records
from tests.servers import API_TOKEN, SEENIT, Server

LLVM, IREE, RUST = "llvm/llvm-project", "iree-org/iree", "rust-lang/rust"
SIZES = (2_000, 20_000, 200_000)
REPORTS, COLD_RUNS, COMMITS = 200, 7, 2000
RECIPE = [sys.executable, "-m", "benchmarks.recipe"]
EMPTY_APP = [sys.executable, "-c", "import typer; app = typer.Typer(); app.command()(lambda: None); app()"]


class Bench:
    def __init__(self, sets, scratch, clone=None, release=None):
        self.sets, self.scratch, self.clone, self.release = sets, scratch, clone, release
        self.issues = [
            record for _, record in read_records(sets.data / "llvm/threads.jsonl.gz") if "/issues/" in record["url"]
        ]
        self.reports = random.Random(1).sample(self.issues, REPORTS)

    def home(self, size):
        home = grown_home(self.sets, size, {ref_of(report["url"]) for report in self.reports})
        if self.clone:
            run([*SEENIT, "import", self.clone, "--repo", IREE, "--depth", str(COMMITS)], home)
        return home

    def time_import(self):
        dump = self.scratch / "issues.jsonl"
        dump.write_text("".join(json.dumps(issue) + "\n" for issue in random.Random(2).sample(self.issues, 1000)))
        ours = run([*SEENIT, "import", dump], self.scratch / "imported")
        theirs = run([*RECIPE, "import", dump, self.scratch / "imported.faiss"])
        compare("import 1,000 issues", ours, theirs)

    def time_cold(self):
        texts = [recipe.raw_text(report) for report in self.reports[:COLD_RUNS]]
        faiss.write_index(random_index(SIZES[0]), str(self.scratch / "flat.faiss"))
        theirs = median(run([*RECIPE, "triage", self.scratch / "flat.faiss"], stdin=text) for text in texts[:3])
        for size in (SIZES[0], SIZES[-1]):
            home = self.home(size)
            url = next(Workspace(Settings(home=home)).store.threads(LLVM)).url
            compare(
                f"cold triage, {size:,} threads",
                median(run([*SEENIT, "triage", "-"], home, text) for text in texts),
                theirs,
            )
            compare(
                f"cold search, {size:,} threads",
                median(run([*SEENIT, "search", "--", report["title"]], home) for report in self.reports[:COLD_RUNS]),
                theirs,
            )
            compare(
                f"cold group, {size:,} threads",
                median(run([*SEENIT, "group", "-"], home, text) for text in texts),
                theirs,
            )
            compare(f"cold show, {size:,} threads", median(run([*SEENIT, "show", url], home) for _ in texts))

    def time_api(self):
        model = recipe.load_model()
        for size, repo in [*((size, LLVM) for size in SIZES), *[(SIZES[1], IREE)] * bool(self.clone)]:
            index, server = random_index(size), Server(self.home(size), "http://127.0.0.1:9", github_token="").start()
            try:
                ours, theirs = [], []
                for batch in range(0, REPORTS, 20):  # in turns, so that both meet the same disturbances
                    reports = self.reports[batch : batch + 20]
                    ours += [timed(post, server, report, repo) for report in reports]
                    theirs += [timed(recipe.nearest, model, index, recipe.raw_text(report)) for report in reports]
                    time.sleep(0.3)  # PyTorch's threads spin for a while
                peaks = [peak_megabytes(pid) for pid in (server.process.pid, server.worker_pid())]
            finally:
                server.kill()
            note = f"p99 {np.quantile(ours, 0.99):.3f} s; peak memory {peaks[0]} MB, and the worker's {peaks[1]} MB"
            compare(f"POST /api/triage in {repo}, {size:,} threads", median(ours), median(theirs), note)

    def time_help(self):
        ours, theirs = zip(*((run([*SEENIT, "--help"]), run([*EMPTY_APP, "--help"])) for _ in range(11)), strict=True)
        compare("--help, against an empty Typer app", median(ours), median(theirs))

    def time_edit(self):
        for size in SIZES:
            workspace = Workspace(Settings(home=self.home(size)))
            first = random.randrange(10**6, 10**9)  # a deleted number cannot be used again
            threads = [replace(read_thread(report), number=first + at) for at, report in enumerate(self.reports[:30])]
            times = [timed(add, workspace, thread) for thread in threads]
            for thread in threads:
                workspace.store.delete(thread.ref)
            workspace.index.snapshot()
            compare(f"store and index one thread, {size:,} threads", median(times))

    def time_recall(self):
        """Not a time: the share of the exact ten nearest that the vector search keeps."""
        for size in SIZES[1:]:
            workspace = Workspace(Settings(home=self.home(size)))
            snapshot = workspace.index.snapshot()
            digests, ids = snapshot.vectors[0], snapshot.rows["embedded"].nonzero()[0]
            queries = workspace.embedder.start(
                [profile_of(read_thread(report)).views[0] for report in self.reports]
            ).result()
            exact = ids[recipe.flat_index(digests.get(ids)).search(queries, 10)[1]]
            found = [digests.search(query, snapshot.rows["embedded"], 10) for query in queries]
            kept = np.mean([key in ten for hits, ten in zip(found, exact, strict=True) for key, _ in hits])
            print(f"| exact top ten kept, {size:,} threads | {kept:.1%} | | | |")

    def time_replay(self):
        for size, theirs in zip(SIZES[:2], self.times_of_release("replay"), strict=True):
            home = self.home(size)
            dates = sorted(Workspace(Settings(home=home)).store.issue_dates().values())
            since = datetime.fromtimestamp(dates[-100], UTC).isoformat()
            ours = run([*SEENIT, "replay", "--since", since, "--json"], home)
            compare(f"replay the last 100 issues, {size:,} threads", ours, theirs)

    def time_calibrate(self):
        for size, theirs in zip(SIZES[:2], self.times_of_release("calibrate"), strict=True):
            compare(f"calibrate, {size:,} threads", run([*SEENIT, "calibrate"], self.copy_of_home(size)), theirs)

    def time_sweep(self):
        """A repeat follows a new issue. The release cannot repeat, and its benchmark has no sweep of its own."""
        self.times_of_release("replay")  # which fills its homes
        for name, repo in (("llvm", LLVM), ("rust", RUST)):
            home = shutil.copytree(self.sets.home(name).settings.home, self.scratch / name)
            command, theirs = [*SEENIT, "sweep", repo, "--json"], None
            if self.release:
                old_home = shutil.copytree(self.sets.cache / "release" / name, self.scratch / f"old-{name}")
                theirs = median(run([*command, "--fresh"], old_home, checkout=self.release) for _ in range(3))
            ours, workspace = median(run([*command, "--fresh"], home) for _ in range(3)), Workspace(Settings(home=home))
            compare(f"sweep {repo}", ours, theirs, f"{open_issue_count(workspace, repo):,} open issues")
            add(workspace, replace(read_thread(self.reports[0]), repo=repo, number=10**6, state="open"))
            compare(f"sweep {repo} again, after a new issue", run(command, home), theirs)

    def times_of_release(self, job):
        if not self.release:
            return None, None
        arguments = [self.sets.data.resolve(), "--cache", self.sets.cache.resolve() / "release", "--only", job]
        command, environment = [sys.executable, "-m", "benchmarks.speed", *arguments], {"PYTHONPATH": self.release}
        table = subprocess.check_output(command, cwd=self.release, env=os.environ | environment, text=True)
        return map(float, re.findall(r"threads \| ([\d.]+) s", table))

    def copy_of_home(self, size):
        return shutil.copytree(self.home(size), self.scratch / uuid.uuid4().hex)


def add(workspace, thread):
    workspace.store.save([thread])
    workspace.index.fill_vectors()


def post(server, report, repo):
    line = {"repo": repo, **{key: report[key] for key in ("title", "body", "createdAt")}}
    server.http.post("/api/triage", json=line, headers={"Authorization": f"Bearer {API_TOKEN}"}).raise_for_status()


def peak_megabytes(pid):
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) >> 10


def random_index(size):
    """A flat search takes the same time whatever the vectors are."""
    return recipe.flat_index(np.random.default_rng(0).random((size, 384), np.float32))


def timed(function, *arguments, **keywords):
    start = time.perf_counter()
    function(*arguments, **keywords)
    return time.perf_counter() - start


def run(command, home="", stdin="", checkout=None):
    environment = os.environ | {"SEENIT_HOME": str(home), "GITHUB_TOKEN": "", "GH_TOKEN": ""}
    options = {"env": environment, "cwd": checkout, "input": stdin.encode(), "capture_output": True, "check": True}
    return timed(subprocess.run, command, **options)


def print_heading():
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n")
    print(f"| Job | seenit | Recipe or release | Faster by | |\n{'|---' * 5}|")


def compare(job, ours, theirs=None, note=""):
    other = f"{theirs:.3f} s | {theirs / ours:.1f}x" if theirs else " | "
    print(f"| {job} | {ours:.3f} s | {other} | {note} |", flush=True)


def main():
    jobs = "import,cold,api,help,edit,recall,replay,calibrate,sweep"
    sets, arguments = command_line(__doc__, only=jobs, git=None, release=None)
    print_heading()
    with TemporaryDirectory() as scratch:
        bench = Bench(sets, Path(scratch), arguments.git, arguments.release)
        for job in arguments.only.split(","):
            getattr(bench, f"time_{job}")()


if __name__ == "__main__":
    main()

"""Each feature through each interface that users call, with small and large inputs, against the usual recipe.

python -m benchmarks.interfaces ../shared/data [--threads 20000] [--only api,pages,mcp,webhooks] [--git CLONE]

The inputs are real LLVM reports that the store has not seen. A large one is a report below 2 MB of a build's output.
With a clone of IREE, `/seenit suspects` is timed too.
"""

import io
import math
import subprocess
import time
import zipfile
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import anyio
from mcp import Client, StdioServerParameters

from benchmarks import recipe
from benchmarks.speed import IREE, LLVM, Bench, compare, peak_megabytes, print_heading, random_index, timed
from benchmarks.tracker_sets import command_line
from tests.servers import SEENIT, Server
from tests.standin.routes.comments import grant
from tests.standin.routes.labels import define_labels
from tests.standin.server import StandIn
from tests.tracker import Tracker, write_config

REPO, ASKED, BURST = "bench/tracker", 30, 150
BUILD_OUTPUT = "".join(
    f"[{at}/30000] Building CXX object lib/Part{at % 97}/CMakeFiles/File{at}.cpp.o\n" for at in range(30_000)
)
COMMANDS = ("", "similar", "owner", "fixes", "search crash in the loop vectorizer", "why", "help")


class Interfaces:
    def __init__(self, bench, threads):
        self.bench, self.model, self.index = bench, recipe.load_model(), random_index(threads)
        self.github, home = StandIn(), bench.copy_of_home(threads)
        self.github.fail(404, path="/graphql", times=math.inf)
        write_config(home, {REPO: "auto", LLVM: "command labels", IREE: "command"})
        self.server = Server(home, self.github.url, writes_per_minute=10_000, writes_per_hour=10_000).start()
        self.reports = bench.reports[:ASKED]
        texts = [recipe.raw_text(report) for report in self.reports]
        self.texts = {"a report": texts, "a 2 MB log": [BUILD_OUTPUT + text for text in texts[:5]]}
        self.titles = [report["title"] for report in self.reports]
        self.stored = [hit["url"] for hit in self.get("/api/search", q="crash", limit=ASKED).json()]
        self.crashes = [issue for issue in bench.issues if "Stack dump" in (issue["body"] or "")]
        logs = [issue["body"].replace("```", "") for issue in self.crashes]
        self.nights = {count: [logs[at % (count // 10)] for at in range(count)] for count in (100, 1000)}

    def get(self, path, **query):
        return self.server.api("GET", path, params=query, follow_redirects=True).raise_for_status()

    def post(self, path, **body):
        return self.server.api("POST", path, follow_redirects=True, **body).raise_for_status()

    def usual(self, texts):
        seconds = median(timed(recipe.nearest, self.model, self.index, text) for text in texts[:ASKED])
        time.sleep(0.3)  # PyTorch's threads spin for a while
        return seconds

    def time_features(self, interface, triage, search, show, group):
        for name, texts in self.texts.items():
            compare(f"{interface}: triage {name}", median(timed(triage, text) for text in texts), self.usual(texts))
        compare(f"{interface}: search", median(timed(search, each) for each in self.titles), self.usual(self.titles))
        compare(f"{interface}: show", median(timed(show, url) for url in self.stored))
        for count, logs in self.nights.items():
            compare(f"{interface}: group {count:,} logs", timed(group, zipped(logs)), count * self.usual(logs))

    def time_api(self):
        self.time_features(
            "API",
            lambda text: self.post("/api/triage", json={"body": text, "repo": LLVM}),
            lambda words: self.get("/api/search", q=words),
            lambda url: self.get("/api/show", url=url),
            lambda archive: self.post("/api/group", content=archive),
        )

    def time_pages(self):
        self.time_features(
            "Page",
            lambda text: self.post("/", data={"log": text, "repo": LLVM}),
            lambda words: self.get("/search", q=words),
            lambda url: self.get("/search", q=url),
            lambda archive: self.post("/group", files={"logs": ("night.zip", archive)}),
        )

    def time_mcp(self):
        program = StdioServerParameters(command=SEENIT[0], args=[*SEENIT[1:], "mcp"], env=self.server.env)
        with (
            anyio.from_thread.start_blocking_portal() as portal,
            portal.wrap_async_context_manager(Client(program)) as agent,
        ):

            def ask(tool, **arguments):
                result = portal.call(agent.call_tool, tool, arguments)
                assert not result.is_error, result.content

            def group(archive):
                (path := self.bench.scratch / "night.zip").write_bytes(archive)
                ask("group", paths=[str(path)])

            self.time_features(
                "MCP",
                lambda text: ask("triage", text=text, repo=LLVM),
                lambda words: ask("search", query=words),
                lambda url: ask("show", url=url),
                group,
            )

    def answered(self, event, seconds=2):
        """From sending the delivery until the stand-in holds the comment."""
        posted, start = len(self.github.requests("POST", "/comments")), time.perf_counter()
        self.server.deliver(event)
        while time.perf_counter() < start + seconds:
            if len(self.github.requests("POST", "/comments")) > posted:
                return time.perf_counter() - start
            time.sleep(0.005)
        return None

    def asked_on_crashes(self, tracker, repo, command, first):
        """The times of a maintainer's command on ten new reports, whose numbers start at `first`."""
        unseen = [issue for issue in self.crashes if issue in self.bench.reports][:10]
        for at, issue in enumerate(unseen, first):
            grant(self.github, repo, f"user{at}", "write")
            self.server.deliver(tracker.open(at, issue["title"], issue["body"], repo=repo))
            self.server.settle()
            yield self.answered(tracker.say(at, f"user{at}", f"/seenit {command}", repo=repo), 60)

    def time_label_and_suspects(self, tracker):
        define_labels(self.github, LLVM, *{label["name"] for issue in self.bench.issues for label in issue["labels"]})
        times = list(self.asked_on_crashes(tracker, LLVM, "label", 10**6))
        note = f"{len(self.github.requests('POST', '/labels'))} labels added; slowest {max(times):.3f} s"
        compare("Webhook: /seenit label, to its reply", median(times), note=note)
        for count in (100, 1000) if self.bench.clone else ():
            git = ["git", "-C", self.bench.clone]
            span = "..".join(subprocess.check_output([*git, "rev-parse", f"HEAD~{count}", "HEAD"], text=True).split())
            times = list(self.asked_on_crashes(tracker, IREE, f"suspects {span}", 10**6 + count))
            assert "**Suspects**" in tracker.said(10**6 + count, repo=IREE)[0]
            theirs = timed(subprocess.run, [*git, "log", "-p", span], stdout=subprocess.DEVNULL, check=True)
            note = f"against git log -p; slowest {max(times):.3f} s"
            compare(f"Webhook: /seenit suspects of {count:,} commits", median(times), theirs, note)

    def time_webhooks(self):
        """Copies of stored issues are filed, so that each gets a comment."""
        tracker, answered = Tracker(self.github), self.answered
        copies = [issue for issue in self.crashes if issue not in self.bench.reports][:ASKED]
        opened = [tracker.open(at, each["title"], each["body"], repo=REPO) for at, each in enumerate(copies, 1)]
        times = list(filter(None, map(answered, opened)))
        compare("Webhook: a new issue, to its comment", median(times), note=f"{len(times)} got one")
        for command in COMMANDS:
            said = (tracker.say(at, f"user{at}", f"/seenit {command}", repo=REPO) for at in range(1, 11))
            compare(f"Webhook: /seenit {command[:7]}, to its reply", median(map(answered, said)))
        self.time_label_and_suspects(tracker)
        start = time.perf_counter()
        for at, report in enumerate(self.bench.reports[-BURST:], 1000):
            self.server.deliver(tracker.open(at, report["title"], report["body"], repo=REPO))
        self.server.settle(600)
        peaks = [peak_megabytes(pid) for pid in (self.server.process.pid, self.server.worker_pid())]
        note = f"peak memory {peaks[0]} MB, and the worker's {peaks[1]} MB"
        compare(f"Webhook: each of {BURST} issues in a burst", (time.perf_counter() - start) / BURST, note=note)


def zipped(logs):
    with zipfile.ZipFile(archive := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as files:
        for at, log in enumerate(logs):
            files.writestr(f"{at}.log", log)
    return archive.getvalue()


def main():
    sets, arguments = command_line(__doc__, only="api,pages,mcp,webhooks", threads="20000", git=None)
    print_heading()
    with TemporaryDirectory() as scratch:
        interfaces = Interfaces(Bench(sets, Path(scratch), arguments.git), int(arguments.threads))
        try:
            for job in arguments.only.split(","):
                getattr(interfaces, f"time_{job}")()
        finally:
            interfaces.server.kill()
            interfaces.github.close()


if __name__ == "__main__":
    main()

"""Deliveries repeated and out of order, with servers killed meanwhile: is each comment still posted exactly once?

    python -m benchmarks.faults                       # two replicas on a throw-away PostgreSQL
    python -m benchmarks.faults --replicas 1 --sqlite

Everything runs on 127.0.0.1, against the tests' stand-in for GitHub.
"""

import argparse
import json
import os
import random
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
from sqlalchemy import select

from bot.events.inbox import Inbox
from bot.settings import Settings
from bot.workspace import Workspace
from index.store.tables import deliveries as deliveries_table
from index.threads.refs import thread_ref
from tests.builders import REPO, crash_log, issue
from tests.servers import Postgres, Server, eventually
from tests.standin.server import StandIn
from tests.tracker import TITLE, Tracker, write_config

PER_ISSUE = 5  # opened, edited and labeled, and two of them again
_SHUFFLED_WITHIN = 40
_MID_POST_EVERY = 5


class Fleet:
    """Servers that are killed and started again. Each has its own token, by which the stand-in can tell who posts."""

    def __init__(self, folder, github, replicas, database_url):
        self._github = github
        self._starting = {}
        self.servers = {}
        self.kills = self.mid_post_kills = 0
        for token in (f"replica-{at}" for at in range(replicas)):
            github.tokens[token] = "seenit-user"
            write_config(folder / token, {REPO: "auto"})
            limits = {"writes_per_minute": 10**6, "writes_per_hour": 10**6, "write_timeout": 3}
            self.servers[token] = Server(
                folder / token, github.url, github_token=token, database_url=database_url, **limits
            )

    def revive(self):
        for token, server in self.servers.items():
            if not self._is_starting(token) and (server.process is None or server.process.poll() is not None):
                self._starting[token] = threading.Thread(target=server.start)
                self._starting[token].start()

    def wait_until_up(self):
        self.revive()
        for thread in self._starting.values():
            thread.join()

    def kill(self, token):
        self.servers[token].kill()
        self.kills += 1

    def kill_mid_post(self):
        """The next comment reaches GitHub, and its sender is dead before the answer comes."""
        killed = threading.Event()

        def kill_sender(request):
            self.kill(request.token)
            self.mid_post_kills += 1
            killed.set()
            return True

        self._github.fail(None, method="POST", path="/comments", when=kill_sender, after=True)
        return killed

    def deliver(self, event, delivery, chance):
        """As someone would redeliver: until one server has accepted it, and no further."""

        def accepted():
            self.revive()
            for server in chance.sample(list(self.servers.values()), len(self.servers)):
                with suppress(httpx.TransportError):
                    if server.deliver(event, delivery).status_code == 202:
                        return True
            return False

        eventually(accepted, 180)

    def close(self):
        for thread in self._starting.values():
            thread.join()
        for server in self.servers.values():
            server.kill()

    def _is_starting(self, token):
        return token in self._starting and self._starting[token].is_alive()


def run_trial(folder, database_url, *, replicas, deliveries, kills, seed=0):
    chance, started = random.Random(seed), time.monotonic()
    workspace = Workspace(Settings(home=folder / "checker", database_url=database_url))
    store = workspace.store
    store.save([issue(1, TITLE, crash_log())])
    github = StandIn()
    tracker, numbers = Tracker(github), range(2, 2 + deliveries // PER_ISSUE)
    fleet = Fleet(folder, github, replicas, database_url)
    try:
        plan = _plan(tracker, numbers, chance)
        survivor = _send(fleet, plan, kills, chance)
        survivor.settle(seconds=120 + deliveries)
    finally:
        fleet.close()
        github.close()
    with Inbox(workspace).engine.connect() as connection:
        done = connection.scalars(select(deliveries_table.c.id).where(deliveries_table.c.state == "done")).all()
    stored = [store.get(thread_ref(REPO, number)) for number in numbers]
    counts = [len(tracker.ours(number)) for number in numbers]
    return {
        "database": store.engine.dialect.name,
        "replicas": replicas,
        "deliveries": len(plan),
        "issues": len(numbers),
        "kills": fleet.kills,
        "kills_mid_post": fleet.mid_post_kills,
        "deliveries_lost": len({delivery for delivery, _ in plan} - {key.rpartition(":")[0] for key in done}),
        "threads_stale": sum(not (thread and thread.labels and thread.title == TITLE) for thread in stored),
        "comments_lost": counts.count(0),
        "comments_doubled": sum(count > 1 for count in counts),
        "seconds": round(time.monotonic() - started),
        "load_average": round(os.getloadavg()[1], 1),
    }


def _plan(tracker, numbers, chance):
    plan = []
    for number in numbers:
        events = [
            tracker.open(number, "Crash while tiling"),
            tracker.change("edited", number, title=TITLE),
            tracker.change("labeled", number, labels=("crash",)),
        ]
        named = [(f"{number}-{event.payload['action']}", event) for event in events]
        plan += named + chance.choices(named, k=PER_ISSUE - len(named))
    places = [at + chance.uniform(0, _SHUFFLED_WITHIN) for at in range(len(plan))]
    return [plan[at] for at in sorted(range(len(plan)), key=places.__getitem__)]


def _send(fleet, plan, kills, chance):
    """Returns a server that is left running. Where there are several, the last one killed stays dead."""
    for turn in range(kills):
        fleet.wait_until_up()
        killed = fleet.kill_mid_post() if turn % _MID_POST_EVERY == 0 and turn < kills - 1 else None
        for delivery, event in plan[len(plan) * turn // kills : len(plan) * (turn + 1) // kills]:
            fleet.deliver(event, delivery, chance)
        if killed:
            eventually(killed.is_set, 180)
        else:
            time.sleep(chance.uniform(0.3, 1.5))  # into the middle of the work
            fleet.kill(chance.choice(list(fleet.servers)))
    if len(fleet.servers) == 1:
        fleet.wait_until_up()
    return next(server for server in fleet.servers.values() if server.process.poll() is None)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--replicas", type=int, default=2, choices=range(1, 5))
    parser.add_argument("--deliveries", type=int, default=2000)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--sqlite", action="store_true")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = f"sqlite:///{folder / 'seenit.db'}"
        if not options.sqlite:
            postgres = Postgres()
            stack.callback(postgres.remove)
            url = postgres.new_database()
        result = run_trial(folder, url, replicas=options.replicas, deliveries=options.deliveries, kills=options.kills)
    print(json.dumps(result))
    raise SystemExit(any(result[name] for name in result if name.endswith(("_lost", "_doubled", "_stale"))))


if __name__ == "__main__":
    main()

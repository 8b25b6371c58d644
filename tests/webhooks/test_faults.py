"""Real servers, while processes die and GitHub and the database fail."""

import json
import signal
from contextlib import closing
from math import inf
from pathlib import Path

from sqlalchemy import MetaData, create_engine, make_url, select

from benchmarks.faults import run_trial
from index.store.store import Store
from tests.builders import REPO
from tests.servers import eventually
from tests.standin.routes.comments import grant
from tests.standin.server import refusal
from tests.tracker import Event


def test_kills_lose_and_double_nothing(tmp_path, database_url):
    replicas = 1 if database_url.startswith("sqlite") else 2
    result = run_trial(tmp_path, database_url, replicas=replicas, deliveries=60, kills=2)
    assert (result["kills"], result["kills_mid_post"]) == (2, 1)
    assert [result[name] for name in ("deliveries_lost", "threads_stale", "comments_lost", "comments_doubled")] == [
        0
    ] * 4


def test_replicas_share_issues_and_a_dead_ones_work(serve, tracker, postgres):
    url = postgres.new_database()
    first = serve("first", database_url=url)
    for event in (tracker.open(1), tracker.open(2)):
        first.deliver(event)
    first.settle()
    tracker.github.fail(None, path="/permission", delay=60)
    first.deliver(tracker.say(2, "curious", "/seenit duplicate #1"))
    eventually(lambda: tracker.github.requests(path="/permission"))
    first.kill()
    with closing(Store(url)) as store:  # as if ten seconds had passed
        heartbeats = store.facts("replica", float)
        for name, beat in heartbeats.all().items():
            heartbeats.put(name, beat - 10)

    second = serve("second", database_url=url)
    assert len(second.api("GET", "/api/search", params={"q": "tiling"}).json()) == 2
    second.settle()
    assert "for maintainers only" in tracker.said(2)[1]


def test_work_waits_for_github_and_the_database(serve, tracker, postgres):
    server, github = serve(database_url=postgres.new_database(), write_timeout=1), tracker.github
    grant(github, REPO, "ada", "write")
    github.fail(500, path="/permission")
    github.fail(refusal(401, "Bad credentials"), method="GET", path="/2/comments")
    github.fail(None, method="POST", path="/2/comments", after=True, delay=1.5)
    github.fail(refusal(403, "You have exceeded a secondary rate limit", retry_after=1), method="POST", path="/1/")
    for event in (tracker.open(1), tracker.open(2), tracker.say(1, "ada", "/seenit owner acme/runtime")):
        assert server.deliver(event).status_code == 202

    postgres.stop()
    try:
        refused = tracker.open(3)
        assert server.deliver(refused, "again").status_code == 503
        assert [server.http.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]
    finally:
        postgres.start()
    assert server.deliver(refused, "again").status_code == 202
    server.settle()
    assert [len(tracker.said(number)) for number in (2, 3)] == [1, 1]
    assert sum("Noted" in said for said in tracker.said(1)) == 1
    assert not any(fault.times for fault in github.faults if fault.times != inf)


def test_the_queue_sets_aside_forgets_and_stops_cleanly(serve, tracker, database_url):
    server = serve(database_url=database_url)
    broken = Event("issues", {"action": "opened", "issue": {"body": "quokka"}})
    said = [tracker.open(1), tracker.open(2), tracker.open(3, "Quokka", "quokka"), tracker.say(1, "ada", "quokka")]
    unsaid = [tracker.event("deleted", 3), tracker.unsay(1, said[-1].payload["comment"]["id"])]
    for at, event in enumerate([broken, *said, *unsaid]):
        server.deliver(event, f"delivery-{at}")
    server.settle()
    assert len(tracker.said(2)) == 1
    assert server.metric("seenit_queue_set_aside") == 1
    assert [each["id"] for each in json.loads(server.run("status", "--json").stdout)["set_aside"]] == ["delivery-0"]
    assert b"uokka" not in everything_in(database_url)

    assert server.deliver(said[0], "delivery-1").json() == {"status": "repeated"}
    assert server.deliver(broken, "delivery-0").json() == {"status": "queued"}

    tracker.github.fail(refusal(404, "Not Found"), path="/permission", delay=2)
    server.deliver(tracker.say(2, "ada", "/seenit stop"))
    eventually(lambda: tracker.github.requests(path="/permission"))
    server.process.terminate()
    assert server.process.wait() in (0, -signal.SIGTERM)
    assert json.loads(server.run("status", "--json").stdout)["deliveries"]["waiting"] == 0


def everything_in(database_url):
    url = make_url(database_url)
    if url.get_backend_name() == "sqlite":
        return b"".join(path.read_bytes() for path in Path(url.database).parent.glob("seenit*.db*"))
    engine, tables = create_engine(url.set(drivername="postgresql+psycopg")), MetaData()
    for schema in ("public", "dbos"):
        tables.reflect(engine, schema)
    with engine.connect() as connection:
        rows = [tuple(row) for table in tables.tables.values() for row in connection.execute(select(table))]
    engine.dispose()
    return repr(rows).encode()

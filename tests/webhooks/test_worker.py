"""The worker process: its life beside the server, and its retries."""

import json
import os
import signal
import time
from math import inf
from pathlib import Path

from dbos import DBOSClient
from sqlalchemy import column, insert, table, update

from bot.actions.model import DAY
from bot.events.inbox import Delivery, Inbox
from bot.settings import Settings
from bot.workspace import Workspace
from index.store.tables import deliveries
from tests.servers import eventually
from tests.standin.server import refusal
from webhooks.worker.main import GRACE_SECONDS


def is_dead(pid):
    try:
        return "zombie" in Path(f"/proc/{pid}/status").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True


def leave_waiting(inbox, key, event, **fields):
    """As the first release did: in the inbox, and in no queue of today's."""
    row = {"id": key, "event": event.name, "payload": json.dumps(event.payload).encode(), "received_at": time.time()}
    with inbox.engine.begin() as connection:
        connection.execute(insert(deliveries), row | {"state": "waiting"} | fields)


def test_a_killed_worker_comes_back_and_dies_with_its_server(serve, tracker):
    server = serve()
    os.kill(server.worker_pid(), signal.SIGKILL)
    assert [server.deliver(tracker.open(number)).status_code for number in (1, 2)] == [202, 202]
    server.settle()
    assert len(tracker.said(2)) == 1
    eventually(lambda: server.metric('seenit_writes_total{outcome="posted"}') == 1)

    worker = server.worker_pid()
    server.process.kill()
    eventually(lambda: is_dead(worker))


def test_a_worker_that_cannot_come_back_stops_the_server(serve):
    server = serve()
    (server.home / "seenit.toml").write_text("not TOML")
    os.kill(server.worker_pid(), signal.SIGKILL)
    assert server.process.wait(90) != 0
    assert "The worker could not start" in server.log


def test_deliveries_that_were_left_are_handled_and_housekeeping_clears_up(serve, tracker, tmp_path, database_url):
    inbox = Inbox(Workspace(Settings(home=tmp_path / "home", database_url=database_url)))
    for number in (1, 2):
        leave_waiting(inbox, f"old-{number}:0", tracker.open(number))
    server = serve(database_url=database_url)
    server.settle()
    assert len(tracker.said(2)) == 1

    leave_waiting(inbox, "late:0", tracker.open(3))  # by an old replica, during a rolling upgrade
    for days in (2, 4):
        for state in ("done", "set aside"):
            old = {"state": state, "received_at": time.time() - days * DAY, "error": "It failed."}
            leave_waiting(inbox, f"{state} for {days} days:0", tracker.open(9), **old)
    client = DBOSClient(system_database_engine=inbox.engine, application_name="seenit")
    aged, crashed = client.list_workflows(name="deliver")
    statuses = table(
        "workflow_status",
        *map(column, ("workflow_uuid", "status", "created_at")),
        schema=None if "sqlite" in database_url else "dbos",
    )
    with inbox.engine.begin() as connection:
        for run, change in ((aged, {"created_at": 0}), (crashed, {"status": "MAX_RECOVERY_ATTEMPTS_EXCEEDED"})):
            connection.execute(update(statuses).where(statuses.c.workflow_uuid == run.workflow_id).values(change))
        connection.execute(update(deliveries).where(deliveries.c.id == "old-2:0").values(state="waiting"))
    server.run_job("housekeeping")
    assert len(tracker.said(3)) == 1
    assert [each.id for each in inbox.set_aside()] == ["set aside for 2 days", "old-2"]
    assert [inbox.accept(Delivery(f"done for {days} days:0", "ping", b"{}")) for days in (2, 4)] == [False, True]
    assert not client.list_workflows(workflow_ids=[aged.workflow_id, crashed.workflow_id])
    assert server.metric('seenit_errors_total{kind="housekeeping"}') is None


def test_a_fault_gets_four_tries_while_an_outage_holds_up_nothing_and_outlives_a_stop_and_a_kill(serve, tracker):
    """One server, so that the waits between the tries overlap."""
    server, github = serve(), tracker.github
    github.fail(422, path="/faulty/permission", times=inf)
    github.fail(refusal(429, "Slow down", retry_after="600"), path="/limited/permission", times=inf)
    github.fail(refusal(500, "Down", x_ratelimit_remaining="7"), path="/curious/permission", times=inf)
    outage, opened = github.faults[-1], tracker.open(1)
    commands = [tracker.say(1, who, "/seenit stop") for who in ("faulty", "limited", "curious")]
    for event in (opened, *commands, tracker.open(2)):
        server.deliver(event)
    eventually(lambda: tracker.said(2) and server.metric("seenit_queue_set_aside") == 1)
    eventually(lambda: len(github.requests(path="/curious/permission")) >= 3)
    assert server.metric('seenit_errors_total{kind="delivery"}') == 4
    assert server.metric('seenit_errors_total{kind="outage"}') >= 3
    assert server.metric("seenit_queue_waiting") == 2
    assert server.metric('seenit_github_remaining{resource="core"}') == 7

    server.kill()
    outage.times = 0
    server.start()
    eventually(lambda: tracker.said(1) and server.metric("seenit_queue_waiting") == 1)
    assert len(tracker.said(1)) == 1

    server.process.terminate()
    server.process.wait(GRACE_SECONDS - 1)  # which the retry that sleeps would otherwise use up
    assert Inbox(Workspace(Settings(home=server.home))).backlog().waiting == 1


def test_a_repository_that_a_sync_beside_the_server_finds_private_is_no_longer_cited(github, serve, tracker):
    server = serve()
    for event in (tracker.open(1, repo="acme/runtime"), tracker.open(2)):
        server.deliver(event)
    server.settle()
    assert server.run("sync", "acme/runtime").returncode == 0
    assert "runtime#1]" in tracker.said(2)[0]
    github.repo("acme/runtime", private=True)
    assert server.run("sync", "acme/runtime").returncode == 0
    eventually(lambda: "runtime" not in tracker.said(2)[0], 20)

"""A sync covers the deliveries that never came."""

from datetime import timedelta

import psycopg
import pytest

from bot.actions.writer import WITHDRAWN
from bot.events.catch_up import catch_up, start_listening
from bot.github.sync import sync_repo
from tests.builders import REPO, comment, day
from tests.servers import eventually
from tests.standin.routes.comments import grant
from tests.standin.world import now


@pytest.fixture
def sync(github, bot):
    def sync(repo=REPO):
        sync_repo(bot.workspace, repo)
        catch_up(bot.workspace)
        bot.write()

    start_listening(bot.workspace)
    return sync


def test_a_backfill_says_nothing_but_learns(sync, tracker, bot):
    grant(tracker.github, REPO, "maintainer", "write")
    old_commands = (comment(3, "/seenit duplicate #1"), comment(4, "/seenit fixed-by #9", author="stranger"))
    tracker.open(1, created_at=day(1))
    tracker.open(2, created_at=day(2), comments=old_commands)
    tracker.open(3, created_at=now() - timedelta(minutes=5))  # just before seenit was set up
    sync()
    assert not tracker.github.requests("POST", "/comments")
    assert [correction.kind for correction in bot.stored(2).corrections] == ["duplicate"]


def test_a_missed_issue_and_a_missed_command_are_answered_once(sync, tracker, bot):
    tracker.open(1, created_at=day(1))
    missed = [tracker.open(2), tracker.say(1, "curious", "/seenit help")]
    sync()
    assert [len(tracker.said(number)) for number in (1, 2)] == [1, 1]
    sync()
    bot.serve(*missed)
    assert [len(tracker.said(number)) for number in (1, 2)] == [1, 1]


def test_turning_auto_on_does_not_reach_back(sync, tracker, bot):
    bot.configure({REPO: "command"})
    start_listening(bot.workspace)
    for number in (1, 2):
        tracker.open(number, created_at=now() - timedelta(seconds=2))
    bot.configure({REPO: "auto"})
    start_listening(bot.workspace)
    sync()
    assert not tracker.said(2)


@pytest.mark.parametrize("news", ["deleted", "private"])
def test_what_only_a_sync_finds_out_is_taken_back_too(sync, tracker, bot, news):
    bot.serve(tracker.open(1, repo="acme/runtime"), tracker.open(2))
    if news == "deleted":
        tracker.github.delete("acme/runtime", 1)
    else:
        tracker.github.repo("acme/runtime", private=True)
    sync("acme/runtime")
    assert tracker.said(2)[0].startswith(WITHDRAWN)


def test_replicas_sync_on_a_schedule_each_tick_once(github, serve, tracker, postgres):
    url = postgres.new_database()
    tracker.open(1, created_at=day(1))
    tracker.open(2, created_at=day(2))
    servers = [serve(name, database_url=url, sync_schedule="*/2 * * * * *") for name in ("first", "second")]
    tracker.open(3)
    eventually(lambda: tracker.said(3), explain=lambda: servers[0].log)
    assert servers[1].run("sync", REPO).returncode == 0
    for server in servers:
        server.kill()
    assert [len(tracker.said(number)) for number in (1, 2, 3)] == [0, 0, 1]
    with psycopg.connect(url) as connection:
        (ticks,) = connection.execute("SELECT count(*) FROM dbos.workflow_status WHERE status <> 'ENQUEUED'").fetchone()
    assert 0 < sum(server.log.count(f"Sync: {REPO}") for server in servers) <= ticks

import json
from datetime import date

import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from bot.actions.grading import Graded, by_week, graded_comments, poll_reactions
from bot.claims.model import Claim, Claims, OwnerClaim
from bot.cli.app import app
from index.threads.model import RecordedLink
from index.threads.refs import thread_ref
from tests.builders import REPO, day, pull
from tests.standin.routes.comments import react
from tests.standin.world import now
from tests.tracker import OTHER_CRASH


@pytest.fixture
def grade(tracker, bot):
    """Issue 3 has been told that it is the same bug as issue 1."""
    bot.serve(tracker.open(1), tracker.open(2, "Use after free", OTHER_CRASH), tracker.open(3))
    bot.workspace.store.save([pull(10), pull(11)])
    return lambda: [comment.grade for comment in graded_comments(bot.workspace)]


def close(bot, number, kind, target):
    closed = {"state": "closed", "closed_at": now(), "records": (RecordedLink(kind, thread_ref(REPO, target), now()),)}
    bot.workspace.store.change(thread_ref(REPO, number), lambda thread: replace(thread, **closed))


def test_an_open_issue_is_not_graded_yet(grade):
    assert grade() == ["unknown"]


@pytest.mark.parametrize(("original", "expected"), [(1, "hit"), (2, "false_alarm")])
def test_by_the_original_that_it_was_closed_for(bot, grade, original, expected):
    close(bot, 3, "duplicate_of", original)
    assert grade() == [expected]


@pytest.mark.parametrize(("fix", "expected"), [(10, "hit"), (11, "false_alarm")])
def test_by_whether_one_change_fixed_both(bot, grade, fix, expected):
    close(bot, 1, "closed_by", 10)
    close(bot, 3, "closed_by", fix)
    assert grade() == [expected]


@pytest.mark.parametrize(
    ("role", "expected"), [("fix", "false_alarm"), ("culprit", "unknown"), ("workaround", "unknown")]
)
def test_only_a_fix_is_contradicted_by_another_fix(bot, grade, role, expected):
    named = Claims((Claim(thread_ref(REPO, 10), role),))
    bot.log.change(bot.action(3).key, lambda action: replace(action, first_claims=named))
    close(bot, 3, "closed_by", 11)
    assert grade() == [expected]


def test_by_a_transfer_to_the_owner_that_it_named(tracker, bot, grade):
    named = Claims(owner=OwnerClaim("acme/runtime", elsewhere=True))
    bot.log.change(bot.action(3).key, lambda action: replace(action, first_claims=named))
    bot.serve(*tracker.transfer(3, "acme/runtime", 7))
    assert grade() == ["hit"]


def test_by_a_reply_that_it_was_wrong(tracker, bot, grade):
    bot.serve(tracker.say(3, "reporter3", "/seenit wrong"))
    assert grade() == ["false_alarm"]


@pytest.mark.parametrize(("up", "down", "expected"), [(2, 1, "hit"), (0, 1, "false_alarm"), (1, 1, "unknown")])
def test_by_reactions(tracker, bot, grade, up, down, expected):
    react(tracker.github, tracker.ours(3)[0].id, up, down)
    poll_reactions(bot.workspace)
    assert grade() == [expected]


def test_weeks_start_on_monday_and_have_no_gaps():
    graded = [
        Graded(url="", repo=REPO, posted_at=day(number), grade=grade, reason="")
        for number, grade in [(0, "hit"), (3, "false_alarm"), (12, "unknown")]
    ]
    assert [(week.start, week.comments, week.hits, week.false_alarms) for week in by_week(graded)] == [
        (date(2025, 12, 29), 2, 1, 1),
        (date(2026, 1, 5), 0, 0, 0),
        (date(2026, 1, 12), 1, 0, 0),
    ]


def test_status_shows_the_record_and_the_index(bot, grade):
    close(bot, 3, "duplicate_of", 1)
    status = json.loads(CliRunner().invoke(app, ["status", "--json"]).stdout)
    assert (status["record"]["comments"], status["record"]["hits"]) == (1, 1)
    assert [(repo["repo"], repo["mode"], repo["issues"], repo["pulls"]) for repo in status["repos"]] == [
        (REPO, "auto", 3, 2)
    ]
    assert "1 posted: 1 right, 0 wrong" in CliRunner().invoke(app, ["status"]).stdout

import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from math import inf

import pytest
from msgspec.structs import replace

from bot.actions.writer import WITHDRAWN, Writer
from bot.settings import read_settings
from tests.builders import REPO
from tests.standin.routes.auth import APP_LOGIN, install
from tests.standin.routes.comments import add_comment, lock
from tests.standin.server import refusal
from tests.tracker import Bot

LISTING = {"method": "GET", "path": "/comments"}
POSTING = {"method": "POST", "path": "/comments"}


@pytest.fixture
def standin(tracker, bot):
    """With a comment on issue 2 decided, but not yet written."""
    bot.hear(tracker.open(1), tracker.open(2))
    return tracker.github


@pytest.mark.parametrize("after", [False, True], ids=["lost", "arrived"])
@pytest.mark.parametrize("fault", [{"response": 502}, {"response": None}, {"delay": 1.3}], ids=["502", "cut", "slow"])
def test_a_post_that_fails_is_neither_lost_nor_doubled(standin, tracker, bot, fault, after):
    standin.fail(**fault, **POSTING, after=after)
    (action,) = bot.write()
    assert action.state == "due"
    assert action.due_at > action.sent_at
    assert len(standin.requests(**POSTING)) == 1  # PyGithub's default would have sent eleven
    bot.write_until_done()
    assert [comment.id for comment in tracker.ours(2)] == [bot.action(2).comment_id]


def test_nothing_is_sent_again_until_the_comments_can_be_listed(standin, tracker, bot):
    standin.fail(502, **POSTING, after=True)
    bot.write()
    standin.fail(503, **LISTING, times=inf)
    bot.write_until_done()
    assert len(standin.requests(**POSTING)) == 1
    standin.faults.clear()
    bot.write_until_done()
    assert (bot.action(2).state, len(tracker.said(2))) == ("posted", 1)


@pytest.mark.parametrize("status", [404, 500])
def test_a_first_post_does_not_wait_for_a_listing(standin, tracker, bot, status):
    standin.fail(status, **LISTING, times=inf)
    bot.write()
    assert len(tracker.said(2)) == 1


def test_without_a_durable_log_even_a_first_post_waits_for_a_listing(standin, tracker, bot):
    standin.fail(500, **LISTING)
    list(Writer(bot.workspace, log_is_durable=False).write_due())
    assert not tracker.said(2)


def test_the_comment_is_found_by_its_nonce_when_github_will_not_say_who_we_are(standin, tracker, bot):
    standin.fail(404, path="/user", times=inf)
    standin.fail(502, **POSTING, after=True)
    bot.write_until_done()
    assert len(tracker.said(2)) == 1


def test_after_the_log_is_lost_the_comment_is_found_on_a_later_page(standin, tracker, bot, tmp_path):
    for _ in range(120):
        add_comment(standin, REPO, 2, "bystander", "Me too.")
    bot.write()
    fresh = Bot(replace(read_settings(), home=tmp_path / "fresh"))
    fresh.serve(tracker.event("opened", 1), tracker.event("opened", 2))
    assert [comment.id for comment in tracker.ours(2)] == [fresh.action(2).comment_id]
    assert not standin.requests("PATCH")


def test_a_restored_backup_does_not_repeat_what_was_posted_since(standin, tracker, bot, tmp_path):
    restored = Bot(replace(read_settings(), home=tmp_path / "restored"))
    with closing(sqlite3.connect(restored.settings.home / "seenit.db")) as backup:
        bot.workspace.store.engine.raw_connection().driver_connection.backup(backup)
    later = tracker.open(3)
    bot.serve(later)
    restored.serve(later)
    assert [(restored.action(number).state, len(tracker.said(number))) for number in (2, 3)] == [("posted", 1)] * 2


def test_a_forged_marker_is_neither_edited_nor_taken_for_ours(standin, tracker, bot):
    forged = "Nothing to see.\n\n<!-- seenit triage 0123456789abcdef -->"
    bot.serve(tracker.say(2, "forger", forged))
    assert standin.thread(REPO, 2).comments[0].body == forged
    assert len(tracker.said(2)) == 1


def test_writers_side_by_side_post_once(tracker, bot, database_url):
    bot.configure({REPO: "auto"}, database_url=database_url, write_timeout=30)
    bot.hear(*(tracker.open(number) for number in range(1, 6)))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: bot.write(), range(4)))
    assert [len(tracker.said(number)) for number in range(2, 6)] == [1] * 4


@pytest.mark.parametrize(
    "limit",
    [refusal(403, "You have exceeded a secondary rate limit", retry_after=90), refusal(429, "Slow down")],
    ids=["403", "429"],
)
def test_a_rate_limit_pauses_every_write(standin, tracker, bot, limit):
    bot.hear(tracker.open(3))
    standin.fail(limit, **POSTING)
    bot.write_until_done()
    assert len(standin.requests(**POSTING)) == 1
    assert [bot.action(number).state for number in (2, 3)] == ["due", "due"]


@pytest.mark.parametrize("limit", ["writes_per_minute", "writes_per_hour"])
def test_new_comments_stay_within_our_own_limits(standin, tracker, bot, limit):
    bot.configure({REPO: "auto"}, **{limit: 2})
    bot.hear(tracker.open(3), tracker.open(4))
    bot.write_until_done()
    assert [len(tracker.said(number)) for number in (2, 3, 4)] == [1, 1, 0]
    bot.log.change(bot.action(2).key, lambda action: replace(action, sent_at=time.time() - 3601))
    bot.write()
    assert tracker.said(4)


@pytest.mark.parametrize(
    "mishap",
    [
        lambda github: lock(github, REPO, 2),
        lambda github: github.delete(REPO, 2),
        lambda github: github.remove(REPO, 2),
        lambda github: github.transfer(REPO, 2, "acme/runtime", 7),
    ],
    ids=["locked", "deleted", "hidden", "transferred"],
)
def test_an_issue_out_of_reach_ends_quietly(standin, bot, mishap):
    mishap(standin)
    bot.write_until_done()
    assert bot.action(2).state == "ended"
    assert not any(thread.comments for repo in standin.repos.values() for thread in repo.threads.values())


def test_a_missing_permission_fails_visibly_and_blocks_nothing(standin, tracker, bot):
    standin.fail(refusal(403, "Resource not accessible by integration"), method="POST", path="/2/comments", times=inf)
    bot.hear(tracker.open(3))
    bot.write_until_done()
    assert (bot.action(2).state, bot.action(3).state) == ("failed", "posted")
    assert "seenit doctor" in bot.action(2).error


def test_an_expired_token_is_waited_out(standin, tracker, bot):
    standin.fail(refusal(401, "Bad credentials"), times=15)
    bot.write_until_done()
    assert len(tracker.said(2)) == 1


def test_an_app_renews_its_token(standin, tracker, bot, app_key):
    install(standin, REPO)
    bot.configure({REPO: "auto"}, app_id="1", app_key=app_key, github_token=None)
    standin.fail(refusal(401, "Bad credentials"), **POSTING)
    bot.write()
    assert [comment.author for comment in tracker.ours(2)] == [APP_LOGIN]


@pytest.mark.parametrize("mode", ["approve", "command", "off"])
def test_a_stricter_mode_holds_back_what_was_already_decided(standin, tracker, bot, mode):
    bot.configure({REPO: mode})
    bot.write()
    assert not tracker.said(2)


def test_a_comment_that_is_days_late_is_not_posted(standin, tracker, bot):
    bot.log.change(bot.action(2).key, lambda action: replace(action, wanted_since=time.time() - 4 * 24 * 3600))
    bot.write()
    assert (bot.action(2).state, tracker.said(2)) == ("failed", [])


def test_a_withdrawal_reaches_a_post_whose_answer_was_lost(standin, tracker, bot):
    standin.fail(502, **POSTING, after=True)
    bot.write()
    bot.hear(tracker.change("edited", 2, title="Question", body="How do I build the docs?"))
    bot.write_until_done()
    assert [said.startswith(WITHDRAWN) for said in tracker.said(2)] == [True]

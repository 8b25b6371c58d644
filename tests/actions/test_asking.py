"""The request for what a crash report lacks: made once, and taken back as things arrive."""

from math import inf

import pytest

from bot.actions import review
from index.threads.refs import thread_ref
from tests.builders import REPO, day
from tests.chores import BARE_LOG, COMMAND_AND_VERSION, SOURCE, asked_on
from tests.standin.server import refusal

ALL = ["reproducer", "command", "version"]
DRAFT = review.DraftRef(thread_ref(REPO, 1))


@pytest.fixture
def bot(bot):
    bot.configure({REPO: "auto ask"})
    return bot


@pytest.mark.parametrize("mode", ["auto", "command ask", "off ask"])
def test_nothing_is_asked_unless_the_configuration_asks(bot, tracker, mode):
    bot.configure({REPO: mode})
    bot.serve(tracker.open(1))
    assert tracker.said(1) == []


def test_members_and_reporters_of_a_known_bug_are_not_asked(bot, tracker):
    bot.serve(tracker.open(1, by_member=True), tracker.open(2))
    assert (tracker.said(1), asked_on(tracker, 2)) == ([], [])
    assert "Likely the same bug" in tracker.said(2)[0]


def test_the_request_shrinks_as_things_arrive_and_never_returns(bot, tracker):
    opened = tracker.open(1)
    steps = [
        (lambda: opened, ALL),
        (lambda: opened, ALL),
        (lambda: tracker.say(1, "reporter1", "I will look for a reproducer tomorrow."), ALL),
        (lambda: tracker.change("edited", 1, body=f"{SOURCE}\n{BARE_LOG}"), ALL[1:]),
        (lambda: tracker.change("edited", 1, body=BARE_LOG), ALL[1:]),
        (lambda: tracker.say(1, "reporter1", COMMAND_AND_VERSION), []),
        (lambda: tracker.unsay(1, tracker.github.thread(REPO, 1).comments[-1].id), []),
    ]
    for step, asked in steps:
        bot.serve(step())
        assert asked_on(tracker, 1) == asked
    assert "withdrew" in tracker.said(1)[0]
    assert [len(tracker.github.requests(method, "/comments")) for method in ("POST", "PATCH")] == [1, 2]


@pytest.mark.parametrize(
    ("who", "text"),
    [
        ("reporter1", "https://godbolt.org/z/abc123xyz"),
        ("reporter1", "[input.mlir.gz](https://github.com/user-attachments/files/77/input.mlir.gz)"),
        ("passer-by", f"This does it for me. {COMMAND_AND_VERSION}\n\n{SOURCE}"),
    ],
)
def test_it_is_withdrawn_however_it_is_met(bot, tracker, who, text):
    bot.serve(tracker.open(1))
    bot.serve(tracker.say(1, who, text))
    assert ["withdrew" in said for said in tracker.said(1)] == [True]


def test_a_request_that_is_met_while_github_refuses_is_never_posted(bot, tracker):
    tracker.github.fail(refusal(403, "Resource not accessible"), method="POST", path="/comments", times=inf)
    bot.serve(tracker.open(1))
    assert bot.action(1).state == "due"
    tracker.github.faults.pop()
    bot.hear(tracker.say(1, "reporter1", SOURCE))
    bot.write_until_done()
    assert tracker.said(1) == []


def test_asking_needs_approval_and_asking_for_less_does_not(bot, tracker):
    bot.configure({REPO: "approve ask"})
    bot.serve(tracker.open(1))
    assert tracker.said(1) == []
    review.approve(bot.workspace, DRAFT, "ada")
    bot.write()
    bot.serve(tracker.say(1, "reporter1", SOURCE))
    assert (asked_on(tracker, 1), review.drafts(bot.workspace)) == (ALL[1:], [])


def test_findings_that_follow_a_request_wait_for_approval_and_the_request_goes(bot, tracker):
    bot.configure({REPO: "approve ask"})
    bot.serve(tracker.open(7, by_member=True, created_at=day(1)), tracker.open(1, "acme-opt crashes", "It just dies."))
    review.approve(bot.workspace, DRAFT, "ada")
    bot.write()
    bot.serve(tracker.say(1, "reporter1", COMMAND_AND_VERSION))
    assert asked_on(tracker, 1) == ["reproducer", "log"]
    bot.serve(tracker.change("edited", 1, title=tracker.github.thread(REPO, 7).title, body=BARE_LOG))
    assert "withdrew" in tracker.said(1)[0]
    assert ["Likely the same bug" in draft.body for draft in review.drafts(bot.workspace)] == [True]

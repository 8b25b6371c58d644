"""One label, through the log and the writer, against the stand-in."""

from math import inf

import pytest

from bot.actions import review
from bot.actions.decisions import last_decision
from bot.actions.model import Key
from index.threads.refs import thread_ref
from tests.builders import REPO
from tests.chores import LABEL, SLOW, labelled_history, labels_on, slow_report
from tests.standin.server import refusal

ISSUE = thread_ref(REPO, 10)
DRAFT = review.DraftRef(ISSUE, slot="label")


@pytest.fixture
def start(bot, tracker):
    def start(mode="auto labels"):
        bot.configure({REPO: "off"})
        bot.hear(*labelled_history(tracker))
        bot.configure({REPO: mode})

    return start


def label_action(bot):
    return bot.log.get(Key(ISSUE, "label"))


def posts(tracker):
    return tracker.github.requests("POST", "/labels")


def test_a_sure_label_is_added_once_beside_the_others(start, bot, tracker):
    start()
    opened = slow_report(tracker, labels=("bug",))
    bot.serve(opened, opened, tracker.change("edited", 10, body="It takes a minute."))
    assert (labels_on(tracker), len(posts(tracker)), label_action(bot).state) == (("bug", LABEL), 1, "posted")


@pytest.mark.parametrize("mode", ["auto", "approve", "command labels", "off labels"])
def test_no_label_unless_the_configuration_asks(start, bot, tracker, mode):
    start(mode)
    bot.serve(slow_report(tracker))
    assert (labels_on(tracker), label_action(bot)) == ((), None)


def test_no_label_where_it_is_unsure_or_a_person_has_chosen(start, bot, tracker):
    start()
    bot.serve(tracker.open(9, "Our logo is blurry on phones", ""), slow_report(tracker, labels=("area/parser",)))
    assert not posts(tracker)


def test_a_label_that_the_repository_has_dropped_is_not_created_again(start, bot, tracker):
    start()
    tracker.github.extras["labels"].clear()
    bot.serve(slow_report(tracker))
    assert not posts(tracker)
    assert "no such label" in label_action(bot).error


def test_a_removed_label_is_not_put_back(start, bot, tracker):
    start()
    bot.serve(slow_report(tracker))
    bot.serve(tracker.relabel(10), tracker.change("edited", 10, body="More."), tracker.say(10, "ada", "/seenit label"))
    assert (labels_on(tracker), len(posts(tracker))) == ((), 1)
    assert "does not put one back" in tracker.said(10)[-1]


@pytest.mark.parametrize("history", [[(LABEL.upper(),), ()], [("area/parser",), ()], [("area/parser",)]])
def test_what_people_did_counts_though_no_delivery_told_of_it(start, bot, tracker, history):
    start()
    bot.hear(slow_report(tracker))
    for labels in history:
        tracker.relabel(10, *labels)
    bot.write()
    assert (posts(tracker), label_action(bot).state) == ([], "silent")


@pytest.mark.parametrize("is_removed", [False, True])
def test_a_label_that_arrived_behind_a_failure_is_not_sent_again(start, bot, tracker, is_removed):
    start()
    tracker.github.fail(502, method="POST", path="/labels", after=True)
    bot.serve(slow_report(tracker))
    bot.hear(tracker.relabel(10, *[LABEL] * (not is_removed)))
    bot.write_until_done()
    assert (len(posts(tracker)), label_action(bot).state) == (1, "silent" if is_removed else "posted")


def test_nothing_is_added_while_the_history_cannot_be_read(start, bot, tracker):
    start()
    tracker.github.fail(refusal(403, "Resource not accessible"), path="/events", times=inf)
    bot.serve(slow_report(tracker), tracker.say(10, "ada", "/seenit label"))
    bot.write_until_done()
    assert (posts(tracker), label_action(bot).state) == ([], "failed")
    assert "would not show" in tracker.said(10)[-1]


def test_a_refused_label_returns_as_a_draft_and_can_be_approved_again(start, bot, tracker):
    start("approve labels")
    bot.serve(slow_report(tracker))
    assert not posts(tracker)
    tracker.github.fail(refusal(403, "Resource not accessible"), method="POST", path="/labels")
    told = []
    for _ in range(2):
        review.approve(bot.workspace, DRAFT, "ada")
        told += [(last_decision(bot.workspace, action).result, labels_on(tracker)) for action in bot.write()]
    assert told == [("refused", ()), ("posted", (LABEL,))]


def test_an_approved_label_is_held_back_once_labels_are_switched_off(start, bot, tracker):
    start("approve labels")
    bot.serve(slow_report(tracker))
    review.approve(bot.workspace, DRAFT, "ada")
    bot.configure({REPO: "approve"})
    bot.write()
    assert (posts(tracker), label_action(bot).state) == ([], "draft")


def test_a_rejected_label_is_not_proposed_again_but_a_maintainer_may_order_it(start, bot, tracker):
    start("approve labels")
    bot.serve(slow_report(tracker))
    review.reject(bot.workspace, DRAFT, "ada")
    bot.serve(tracker.change("edited", 10, title=f"{SLOW} again"), tracker.say(10, "curious", "/seenit owner"))
    assert label_action(bot).state == "rejected"
    assert [draft.asked_by for draft in review.drafts(bot.workspace) if draft.asked_by] == ["curious"]
    bot.serve(tracker.say(10, "ada", "/seenit label"))
    assert labels_on(tracker) == (LABEL,)


@pytest.mark.parametrize(
    "overtake",
    [
        lambda tracker: tracker.relabel(10, "area/parser"),
        lambda tracker: tracker.change("closed", 10, state="closed"),
        lambda tracker: tracker.say(10, "reporter10", "/seenit stop"),
        lambda tracker: tracker.change("edited", 10, title="Our logo is blurry on phones"),
    ],
)
def test_a_draft_that_is_overtaken_goes(start, bot, tracker, overtake):
    start("approve labels")
    bot.serve(slow_report(tracker))
    assert label_action(bot).state == "draft"
    bot.serve(overtake(tracker))
    assert label_action(bot).state == "silent"


@pytest.mark.parametrize(
    ("mode", "title", "who", "told", "labels"),
    [
        ("command labels", SLOW, "ada", "has added it", (LABEL,)),
        ("command labels", SLOW, "reporter10", "for maintainers only", ()),
        ("command", SLOW, "ada", "`labels = true`", ()),
        ("command labels", "Our logo is blurry on phones", "ada", "not sure enough", ()),
    ],
)
def test_the_command(start, bot, tracker, mode, title, who, told, labels):
    start(mode)
    bot.serve(tracker.open(10, title, ""), asking := tracker.say(10, who, "/seenit label"), asking)
    assert ([told in said for said in tracker.said(10)], labels_on(tracker)) == ([True], labels)
    assert len(posts(tracker)) == len(labels)


@pytest.mark.parametrize(
    ("fault", "told", "labels"),
    [(502, "seenit has added it.", (LABEL,)), (refusal(403, "Not accessible"), "not added. GitHub refused", ())],
)
def test_the_reply_to_an_order_waits_to_say_how_it_ended(start, bot, tracker, fault, told, labels):
    start("command labels")
    tracker.github.fail(502, method="POST", path="/labels")
    bot.serve(slow_report(tracker), tracker.say(10, "ada", "/seenit label\n/seenit help"))
    assert tracker.said(10) == []
    tracker.github.fail(fault, method="POST", path="/labels")
    bot.write_until_done()
    assert ([told in said for said in tracker.said(10)], labels_on(tracker)) == ([True], labels)

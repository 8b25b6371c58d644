"""An edit leaves the old text in GitHub's history. seenit's comments show no more there than the quoted text does."""

import pytest

from bot.actions.writer import WITHDRAWN
from bot.events.catch_up import catch_up
from bot.events.retract import look_for_deleted_revisions
from tests.builders import REPO, comment, crash_log, day
from tests.standin.routes.comments import delete_revision, grant
from tests.standin.routes.files import attach
from tests.standin.server import refusal

SECRET = "hunter2pass"
REMEDY = f"I worked around it by passing `--license-key={SECRET}`."
OTHER = "acme/runtime"


@pytest.fixture
def remedy(github, tracker, bot):
    """Issue 2 has a comment that quotes a comment on issue 1. Returns the event of that comment."""
    opened, said = tracker.open(1), tracker.say(1, "user", REMEDY)
    bot.serve(opened, said, tracker.open(2))
    assert SECRET in tracker.said(2)[0]
    return said


def unsay(tracker, number, said):
    return tracker.unsay(number, said.payload["comment"]["id"])


def sync(bot):
    catch_up(bot.workspace)
    bot.write_until_done()


def test_deleted_words_leave_the_history_and_the_rest_is_posted_once(tracker, bot, remedy):
    first, claims = tracker.ours(2)[0], bot.action(2).first_claims
    bot.serve(unsay(tracker, 1, remedy), tracker.comment_event("deleted", 2, first))
    sync(bot)
    assert ["compiler#1]" in text for text in tracker.said(2)] == [True]
    assert SECRET not in tracker.ever_said(2)
    assert (bot.action(2).state, bot.action(2).first_claims) == ("posted", claims)
    assert len(tracker.github.requests("POST", "/comments")) == 2


def test_edited_words_are_edited_away_until_their_revision_is_deleted(tracker, bot, remedy):
    first = tracker.ours(2)[0].id
    bot.serve(tracker.resay(1, remedy, "Never mind."), other := tracker.say(1, "bystander", "Same here."))
    delete_revision(tracker.github, str(other.payload["comment"]["id"]))
    sync(bot)
    assert [(each.id, SECRET in each.body) for each in tracker.ours(2)] == [(first, False)]
    delete_revision(tracker.github, str(remedy.payload["comment"]["id"]))
    sync(bot)
    assert ("compiler#1]" in tracker.said(2)[0], SECRET in tracker.ever_said(2)) == (True, False)
    assert not bot.log.quoting_edited_text()


def test_a_comment_that_was_withdrawn_earlier_is_deleted_and_not_replaced(tracker, bot, remedy):
    bot.serve(tracker.change("edited", 2, title="Question", body="How?"))
    assert tracker.said(2)[0].startswith(WITHDRAWN) and SECRET in tracker.ever_said(2)
    bot.serve(unsay(tracker, 1, remedy))
    assert tracker.ours(2) == []


@pytest.mark.parametrize("why", ["closed", "stopped", "needs approval"])
def test_no_new_comment_is_posted_where_a_first_one_would_not_be(tracker, bot, remedy, why):
    if why == "needs approval":
        bot.configure({REPO: "approve"})
    else:
        stop = why == "stopped"
        bot.serve(tracker.say(2, "reporter2", "/seenit stop") if stop else tracker.change("closed", 2, state="closed"))
    bot.serve(unsay(tracker, 1, remedy))
    assert "compiler#1]" not in tracker.ever_said(2)
    assert (bot.action(2).state == "draft") == (why == "needs approval")


def test_a_title_leaves_the_history_with_its_repository_and_not_with_a_new_title(github, tracker, bot):
    bot.serve(tracker.open(1, "Codename crashes while tiling", repo=OTHER), tracker.open(2, "Question", "How?"))
    bot.serve(tracker.say(2, "curious", "/seenit search crashes while tiling"))
    bot.serve(tracker.change("edited", 1, repo=OTHER, title="It crashes while tiling"))
    assert ("Codename" in tracker.said(2)[0], "Codename" in tracker.ever_said(2)) == (False, True)
    tracker.github.repo(OTHER, private=True)
    bot.serve(tracker.repo_event("privatized", OTHER))
    assert len(tracker.said(2)) == 1 and OTHER not in tracker.ever_said(2)


def test_words_that_move_with_their_issue_are_not_taken_for_deleted(tracker, bot, remedy):
    bot.serve(*tracker.transfer(1, OTHER, 7))
    assert f"{OTHER}#7]" in tracker.said(2)[0] and not tracker.github.requests("DELETE")


def test_an_edit_that_arrived_without_an_answer_counts_too(github, tracker, bot):
    bot.serve(tracker.open(1), tracker.open(2))
    said = tracker.say(1, "user", REMEDY)
    github.fail(502, method="PATCH", after=True)
    bot.serve(said, tracker.change("edited", 2, title="Tiling crashes"))
    assert SECRET in tracker.said(2)[0] and bot.action(2).state == "due"
    bot.hear(unsay(tracker, 1, said))
    bot.write_until_done()
    assert ("compiler#1]" in tracker.said(2)[0], SECRET in tracker.ever_said(2)) == (True, False)


def test_a_post_that_never_arrived_leaves_nothing_to_delete(github, tracker, bot):
    bot.serve(tracker.open(1), said := tracker.say(1, "user", REMEDY))
    github.fail(502, method="POST", path="/comments")
    bot.serve(tracker.open(2))
    bot.hear(unsay(tracker, 1, said))
    bot.write_until_done()
    assert (len(tracker.ours(2)), github.requests("DELETE")) == (1, [])


def test_a_deletion_that_arrived_without_an_answer_is_still_followed_by_the_rest(github, tracker, bot, remedy):
    github.fail(502, method="DELETE", after=True)
    bot.serve(unsay(tracker, 1, remedy))
    bot.write_until_done()
    assert (len(tracker.ours(2)), bot.action(2).state) == (1, "posted")


def test_an_attached_log_goes_with_its_comment(github, tracker, bot):
    url = attach(github, "run.log", crash_log(f"bad key {SECRET} given").encode())
    bot.serve(tracker.open(2, "It crashes", "See below."), said := tracker.say(2, "reporter2", f"[run.log]({url})"))
    bot.serve(tracker.say(2, "reporter2", "/seenit why"))
    assert SECRET in tracker.ever_said(2)
    bot.serve(unsay(tracker, 2, said))
    assert SECRET not in tracker.ever_said(2)


def test_a_word_of_its_own_that_someone_also_used_is_no_quotation(github, tracker, bot):
    grant(github, REPO, "ada", "write")
    bot.serve(tracker.open(2, "Question", "How?"), chat := tracker.say(2, "someone", "Is this a repo problem?"))
    bot.serve(tracker.say(2, "ada", "/seenit duplicate"), unsay(tracker, 2, chat))
    assert "`owner/repo#123`" in tracker.said(2)[0] and not github.requests("DELETE")


def test_a_reply_that_is_gone_is_not_deleted_after_every_event(github, tracker, bot):
    bot.serve(tracker.open(1, "Codename crashes while tiling", repo=OTHER), tracker.open(2, "Question", "How?"))
    bot.serve(tracker.say(2, "curious", "/seenit search crashes while tiling"))
    bot.serve(tracker.unsay(2, tracker.ours(2)[0].id))
    github.repo(OTHER, private=True)
    bot.serve(tracker.repo_event("privatized", OTHER), *(tracker.say(2, "someone", "Thanks.") for _ in range(3)))
    assert len(github.requests("DELETE")) <= 1


def test_a_rate_limit_is_not_pressed(github, tracker, bot, remedy):
    github.fail(refusal(429, "Slow down", retry_after=600), path="/graphql", times=9)
    bot.serve(tracker.resay(1, remedy, "Never mind."))
    look_for_deleted_revisions(bot.workspace)
    assert (len(github.requests("POST", "/graphql")), SECRET in tracker.said(2)[0]) == (1, False)


def test_a_refused_deletion_leaves_a_clean_comment_and_is_reported(tracker, bot, remedy):
    tracker.github.fail(403, method="DELETE", times=100)
    bot.serve(unsay(tracker, 1, remedy))
    bot.write_until_done()
    assert [SECRET in text for text in tracker.said(2)] == [False]
    assert (bot.action(2).state, "403" in bot.action(2).error) == ("failed", True)


def test_a_comment_that_someone_deleted_is_not_brought_back(tracker, bot, remedy):
    tracker.unsay(2, tracker.ours(2)[0].id)  # no delivery came
    bot.serve(unsay(tracker, 1, remedy))
    assert tracker.ours(2) == []


@pytest.mark.parametrize("is_withdrawn", [False, True])
def test_a_workflow_remembers_what_earlier_versions_quoted(workflow, tracker, is_withdrawn):
    tracker.github.edit(REPO, 1, comments=(comment(7, REMEDY, created_at=day(1)),))
    said = tracker.comment_event("created", 1, tracker.github.thread(REPO, 1).comments[0])
    workflow.run(tracker.open(3))
    workflow.run(tracker.resay(1, said, "Never mind."))
    if is_withdrawn:
        workflow.run(tracker.change("edited", 3, title="Question", body="How?"))
    assert workflow.schedule() == []
    assert (SECRET in tracker.said(3)[0], SECRET in tracker.ever_said(3)) == (False, True)
    delete_revision(tracker.github, "7")
    assert workflow.schedule() == ["deleted" if is_withdrawn else "posted"]
    assert (len(tracker.said(3)), SECRET in tracker.ever_said(3)) == (not is_withdrawn, False)
    assert workflow.schedule() == []

"""Whatever rests on text that changes or goes is rewritten, and corrections follow their comments."""

import pytest
from msgspec.structs import replace

from bot.actions import review
from bot.actions.review import DraftRef
from bot.actions.writer import WITHDRAWN
from bot.events.catch_up import catch_up
from bot.github.sync import sync_repo
from index.threads.refs import thread_ref
from tests.builders import REPO, crash_log, day, pull
from tests.standin.routes.comments import grant
from tests.tracker import OTHER_CRASH, TITLE

SECRET = "hunter2pass"


@pytest.fixture
def sync(github, bot):
    """In place of the deliveries that never came. It sees a deletion only once the comment is a few minutes old."""

    def sync():
        sync_repo(bot.workspace, REPO)
        catch_up(bot.workspace)
        bot.write()

    return sync


def aged(tracker, event, number):
    comments = tracker.github.thread(REPO, number).comments
    old = replace(comments[-1], created_at=day(1))
    tracker.github.edit(REPO, number, comments=(*comments[:-1], old))
    return tracker.comment_event(event.payload["action"], number, old)


@pytest.mark.parametrize("how", ["edited", "deleted", "edited unseen", "deleted unseen"])
def test_a_comment_follows_the_comment_that_it_quotes(tracker, bot, sync, how):
    opened = tracker.open(1)
    said = aged(tracker, tracker.say(1, "user", f"I worked around it by passing `--license-key={SECRET}`."), 1)
    bot.serve(opened, said, tracker.open(2), tracker.say(2, "curious", "/seenit similar"))
    assert [SECRET in text for text in tracker.said(2)] == [True, True]
    event = (
        tracker.resay(1, said, "Never mind.") if "edited" in how else tracker.unsay(1, said.payload["comment"]["id"])
    )
    sync() if "unseen" in how else bot.serve(event)
    assert [("compiler#1]" in text, SECRET in text) for text in tracker.said(2)] == [(True, False)] * 2
    assert SECRET not in repr(bot.log.on(thread_ref(REPO, 2)))


@pytest.mark.parametrize("mode", ["auto", "command"])
def test_a_reply_follows_a_title_and_the_command_itself(tracker, bot, mode):
    bot.configure({REPO: mode})
    bot.serve(tracker.open(1, f"Tiling fails with {SECRET}"), tracker.open(2, "Question", "How?"))
    asked = tracker.say(2, "curious", "/seenit search tiling quokka")
    bot.serve(asked)
    assert SECRET in tracker.said(2)[0]
    bot.serve(tracker.change("edited", 1, title="Tiling fails"))
    bot.serve(tracker.resay(2, asked, "/seenit search tiling"))
    (reply,) = tracker.said(2)
    assert ("`Tiling fails`" in reply, SECRET in reply, "quokka" in reply) == (True, False, False)
    bot.serve(tracker.unsay(2, asked.payload["comment"]["id"]))
    assert tracker.said(2)[0].startswith(WITHDRAWN)


def test_other_changes_to_a_cited_issue_rewrite_nothing(tracker, bot):
    bot.serve(tracker.open(1), tracker.open(2), tracker.say(2, "curious", "/seenit why"))
    bot.serve(
        tracker.say(1, "user", "Me too."), tracker.change("closed", 1, state="closed", body=f"Hi.\n{crash_log()}")
    )
    assert not tracker.github.requests("PATCH")


@pytest.mark.parametrize("waits", ["draft", "rejected", "nothing"])
def test_with_approval_a_private_citation_goes_at_once_whatever_waits(tracker, bot, waits):
    bot.configure({REPO: "approve"})
    bot.serve(tracker.open(1, repo="acme/runtime"), tracker.open(2, "Use after free", OTHER_CRASH), tracker.open(3))
    review.approve(bot.workspace, DraftRef(thread_ref(REPO, 3)), "ada")
    if waits != "nothing":
        bot.write()
        bot.serve(tracker.change("edited", 3, title="Use after free", body=OTHER_CRASH))
    if waits == "rejected":
        review.reject(bot.workspace, DraftRef(thread_ref(REPO, 3)), "ada")
    bot.write()
    assert "runtime#1]" in tracker.said(3)[0]
    tracker.github.repo("acme/runtime", private=True)
    bot.serve(tracker.repo_event("privatized", "acme/runtime"))
    assert [text.startswith(WITHDRAWN) for text in tracker.said(3)] == [True]
    assert bot.action(3).state == ("posted" if waits == "nothing" else waits)


def test_a_citation_is_still_followed_after_a_rename(tracker, bot):
    bot.serve(tracker.open(1, repo="acme/runtime"), tracker.open(2))
    tracker.github.rename("acme/runtime", "acme/engine")
    bot.serve(tracker.repo_event("renamed", "acme/engine", changes={"repository": {"name": {"from": "runtime"}}}))
    assert not tracker.github.requests("PATCH")
    bot.serve(tracker.change("edited", 1, repo="acme/engine", title="Question", body="How?"))
    assert tracker.said(2)[0].startswith(WITHDRAWN)


@pytest.mark.parametrize("delivered", [True, False])
def test_corrections_follow_their_comments(tracker, bot, sync, delivered):
    def taught(event):
        bot.serve(event) if delivered else sync()
        return [correction.target.id for correction in bot.stored(4).corrections]

    grant(tracker.github, REPO, "ada", "write")
    bot.serve(*(tracker.open(number, f"Question {number}", "How?") for number in (2, 3, 4)))
    said = aged(tracker, tracker.say(4, "ada", "/seenit duplicat #2"), 4)
    bot.serve(said)
    assert taught(tracker.resay(4, said, "/seenit duplicate #2")) == ["2"]
    assert taught(tracker.resay(4, said, "/seenit duplicate #3")) == ["3"]
    assert [text for text in tracker.said(4) if "#2]" in text or "no command" in text] == []
    assert taught(tracker.unsay(4, said.payload["comment"]["id"])) == []
    assert all(text.startswith(WITHDRAWN) for text in tracker.said(4))


def test_a_fix_that_was_taught_leaves_other_comments_with_its_correction(tracker, bot):
    grant(tracker.github, REPO, "ada", "write")
    bot.workspace.store.save([pull(8), pull(9)])
    opened, said = tracker.open(1), tracker.say(1, "ada", "/seenit fixed-by #8")
    bot.serve(opened, said, tracker.open(2, TITLE), tracker.resay(1, said, "/seenit fixed-by #9"))
    assert [("#8]" in text, "#9]" in text) for text in tracker.said(2)] == [(False, True)]

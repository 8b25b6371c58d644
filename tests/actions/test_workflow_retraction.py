"""Actions mode takes back what rests on text that has changed or gone, though it keeps no log."""

import re

import pytest
from msgspec.structs import replace

from bot.actions.writer import WITHDRAWN
from tests.builders import REPO, comment, day
from tests.tracker import OTHER_CRASH

SECRET = "hunter2pass"
OTHER = "acme/runtime"


def withdrawn(tracker, number):
    return [text.startswith(WITHDRAWN) for text in tracker.said(number)]


@pytest.fixture
def quoted(workflow, tracker):
    """Issue 3 has a comment and a reply that quote a comment on issue 1. Returns the event of that comment."""
    remedy = comment(7, f"I worked around it by passing `--license-key={SECRET}`.", created_at=day(1))
    tracker.github.edit(REPO, 1, comments=(remedy,))
    opened = tracker.open(3)
    tracker.say(3, "curious", "/seenit similar")
    workflow.run(opened)
    assert [SECRET in text for text in tracker.said(3)] == [True, True]
    return tracker.comment_event("created", 1, tracker.github.thread(REPO, 1).comments[0])


@pytest.mark.parametrize(("how", "heard"), [("edited", False), ("deleted", False), ("deleted", True)])
def test_comments_follow_the_comment_that_they_quote(workflow, tracker, quoted, how, heard):
    assert workflow.schedule() == []
    event = tracker.resay(1, quoted, "Never mind.") if how == "edited" else tracker.unsay(1, 7)
    assert (workflow.run(event) if heard else workflow.schedule()) == ["posted"] * 2
    assert [("compiler#1]" in text, SECRET in text) for text in tracker.said(3)] == [(True, False)] * 2
    assert workflow.schedule() == []


def test_an_old_cache_does_not_bring_deleted_text_back(workflow, tracker, quoted):
    workflow.schedule()
    tracker.unsay(1, 7)
    workflow.run(tracker.open(4))
    tracker.github.delete(REPO, 1)
    workflow.run(tracker.open(5))
    assert (SECRET in tracker.said(4)[0], "compiler#1]" in tracker.said(5)[0]) == (False, False)


def test_a_comment_of_the_first_release_is_followed_too(workflow, tracker, quoted):
    bare = [
        replace(each, body=re.sub(r"<!-- (rests on .*|seenit -->)\n\n", "", each.body), updated_at=day(3))
        for each in tracker.github.thread(REPO, 3).comments
    ]
    tracker.github.edit(REPO, 3, comments=tuple(bare))
    assert workflow.schedule() == []
    workflow.run(tracker.resay(1, quoted, "Never mind."))
    assert [SECRET in text for text in tracker.said(3)] == [False, False]


def test_a_retraction_replaces_only_what_still_stands(workflow, tracker, quoted):
    workflow.run(tracker.open(4))
    workflow.schedule()
    tracker.unsay(3, tracker.ours(3)[0].id)
    tracker.say(4, "reporter4", "/seenit wrong")  # its run never came
    deleted = tracker.event("deleted", 1)
    tracker.github.delete(REPO, 1)
    workflow.run(deleted)
    assert (["compiler#1]" in text for text in tracker.said(3)], tracker.said(4)) == ([False], [])
    assert (len(tracker.github.requests("POST", "/comments")), SECRET in tracker.ever_said(3)) == (1, False)


def test_a_reply_follows_its_command(workflow, tracker):
    workflow.options = ["--mode", "command"]
    asked = [tracker.say(2, "curious", f"/seenit search tiling {SECRET} {number}") for number in range(3)]
    workflow.run(asked[-1])
    workflow.run(tracker.resay(2, asked[0], "/seenit search tiling"))
    assert workflow.run(tracker.resay(2, asked[1], "Never mind.")).count("withdrawn") == 1
    workflow.run(tracker.unsay(2, asked[2].payload["comment"]["id"]))
    assert workflow.run(asked[2]) == []
    assert (sorted(withdrawn(tracker, 2)), SECRET in str(tracker.said(2))) == ([False, True, True], False)


@pytest.mark.parametrize("how", ["goes private", "goes out of sight", "leaves also"])
def test_a_repository_that_is_no_longer_listed_or_public_is_gone(workflow, tracker, how):
    workflow.options += ["--also", OTHER]
    tracker.open(1, "Codename frees a buffer", OTHER_CRASH, repo=OTHER, created_at=day(1))
    workflow.schedule()
    workflow.run(tracker.open(3, "Use after free", OTHER_CRASH))
    assert "runtime#1]" in tracker.said(3)[0] and workflow.has_cached("Codename")
    if how == "goes private":
        tracker.github.repo(OTHER, private=True)
    elif how == "goes out of sight":
        del tracker.github.repos[OTHER]
    else:
        del workflow.options[-2:]
    workflow.run(tracker.say(2, "curious", "/seenit search frees a buffer"))
    assert "runtime#" not in tracker.said(2)[0]
    workflow.schedule()
    assert (withdrawn(tracker, 3), workflow.has_cached("Codename")) == ([True], False)

"""Open pull requests bring their patches from GitHub."""

from datetime import timedelta

import pytest

from bot.events.workflow.run import run_workflow
from bot.github.sync import sync_repo
from bot.sweep.run import sweep
from tests.builders import REPO, day
from tests.history.test_fixes import CHANGES, REPORT, as_patch
from tests.standin.server import Response
from tests.standin.world import now
from tests.tracker import Event

FILES = "/files"


@pytest.fixture
def proposed(github, tracker):
    """Seven open pull requests, of which #4 adds the reproducer of issue #20 as a test."""
    tracker.open(20, "It aborts", REPORT)
    for number, files in CHANGES.items():
        patches = {path: as_patch(text) for path, text in files.items()}
        tracker.open(number, "Handle one more case", "", is_pull=True, patches=patches, files=tuple(files))


def pushed(tracker, action, number):
    payload = tracker.event(action, number).payload
    return Event("pull_request", payload | {"pull_request": payload.pop("issue")})


def test_a_sync_asks_once_for_each_change_and_the_command_and_the_sweep_use_the_diffs(proposed, github, tracker, bot):
    tracker.open(9, "Left alone", "", is_pull=True, created_at=day(-400))
    github.fail(502, path=f"/2{FILES}")
    for asked in (7, 8, 8):
        assert sync_repo(bot.workspace, REPO).finished
        assert len(github.requests(path=FILES)) == asked
    bot.workspace.index.fill_vectors()
    bot.serve(tracker.say(4, "curious", "/seenit fixes"), tracker.say(5, "curious", "/seenit fixes"))
    assert "compiler#20]" in tracker.said(4)[0] and "a test like the reproducer" in tracker.said(4)[0]
    assert "No open issue" in tracker.said(5)[0]
    tracker.change("closed", 4, state="merged", merged_at=(later := now() + timedelta(hours=1)), closed_at=later)
    sync_repo(bot.workspace, REPO)
    (found,) = sweep(bot.workspace, REPO).findings
    assert (found.kind, found.fix.ref.id) == ("fixed", "4") and "a test like the reproducer" in found.evidence


def test_a_push_replaces_the_diff_and_vendored_files_are_left_out(proposed, tracker, bot):
    bot.hear(pushed(tracker, "opened", 4))
    assert bot.stored(4).diff.lines > 1
    tracker.change("edited", 4, patches={"lib/a.cpp": as_patch("peel();"), "third_party/z.c": as_patch("a();\nb();")})
    bot.hear(pushed(tracker, "synchronize", 4))
    assert (bot.stored(4).diff.lines, bot.stored(4).files) == (1, ("lib/a.cpp", "third_party/z.c"))


def test_the_last_requests_of_the_hour_are_left_for_answering(proposed, github, bot):
    github.fail(Response(200, [], {"x-ratelimit-remaining": 499}), path=FILES)
    assert sync_repo(bot.workspace, REPO).finished
    assert len(github.requests(path=FILES)) == 1


def test_a_workflow_caches_digests_and_no_mirror(proposed, bot):
    run_workflow(bot.workspace, REPO, "schedule", {}, 1)
    assert bot.stored(4).diff and not bot.stored(4).patches
    assert not (bot.settings.home / "mirrors").exists()

"""Actions mode: what a run writes, what it keeps, and when it holds back."""

import re
import shutil
import subprocess
from math import inf
from pathlib import Path

import pytest
import yaml

from bot.actions.log import ActionLog
from bot.actions.model import TRIAGE, Action
from bot.actions.writer import WITHDRAWN
from bot.settings import Settings
from bot.workspace import Workspace
from index.errors import BadInputError
from index.threads.refs import thread_ref
from tests import needs
from tests.builders import REPO, crash_log, day
from tests.standin.routes.auth import APP_LOGIN
from tests.standin.routes.caches import save_cache
from tests.standin.routes.comments import grant
from tests.standin.routes.graphql import spent_points
from tests.standin.server import Response, refusal
from tests.standin.world import TOKEN
from tests.tracker import OTHER_CRASH

ROOT = Path(__file__).parents[2]


def test_an_issue_gets_one_comment_over_runs_that_share_no_log(workflow, tracker):
    tracker.open(3, "Use after free", OTHER_CRASH)  # filed since the cache was saved
    opened = tracker.open(4)
    tracker.github.fail(502, method="POST", path="/comments", after=True)
    assert (workflow.run(opened), workflow.run(opened)) == (["posted"], [])
    workflow.run(tracker.change("edited", 4, title="Use after free", body=OTHER_CRASH))
    assert workflow.run(opened) == []  # run again, with the text of that time
    assert ["compiler#3]" in said for said in tracker.said(4)] == [True]
    workflow.run(tracker.change("edited", 4, title="Hello", body="Nice work."))
    assert [said.startswith(WITHDRAWN) for said in tracker.said(4)] == [True]


def test_corrections_are_read_back_from_the_threads(workflow, tracker):
    grant(tracker.github, REPO, "ada", "write")
    tracker.open(3, "Help", "It broke.")
    workflow.run(tracker.say(3, "reporter3", "/seenit stop"))
    workflow.run(tracker.change("edited", 3, body=OTHER_CRASH))
    assert [said.startswith("Stopped") for said in tracker.said(3)] == [True]

    tracker.say(1, "ada", "/seenit fixed-by #99")
    tracker.say(1, "stranger", "/seenit fixed-by #66")
    workflow.run(tracker.open(4))
    assert ("#99]" in tracker.said(4)[0], "#66]" in tracker.said(4)[0]) == (True, False)


def test_a_correction_leaves_nothing_due_in_the_cache(workflow, tracker):
    grant(tracker.github, REPO, "ada", "write")
    workflow.run(tracker.open(3))
    taught = tracker.say(3, "ada", "/seenit fixed-by #99")
    workflow.run(taught)
    assert workflow.schedule() == []
    log = ActionLog(Workspace(Settings(home=workflow.cache)).store)
    assert log.counts() == {}
    log.add(Action(thread=thread_ref(REPO, 3), slot=TRIAGE, state="due", body="As the first release left it."))
    workflow.run(tracker.resay(3, taught, "/seenit fixed-by #98"))
    said = tracker.said(3)
    assert [("#98]" in text, "#99]" in text) for text in said] == [(True, False)] * 2
    assert workflow.run(tracker.say(2, "curious", "/seenit help")) == ["posted"]
    assert tracker.said(3) == said


def test_a_deleted_comment_or_reply_stays_deleted(workflow, tracker):
    opened, asked = tracker.open(3), tracker.say(3, "curious", "/seenit help")
    workflow.run(opened)
    workflow.schedule()
    first, second = tracker.ours(3)
    for event in (tracker.unsay(3, first.id), tracker.unsay(3, second.id), opened, asked):
        assert workflow.run(event) == []
    assert workflow.run(tracker.change("edited", 3, body=f"Again:\n{crash_log()}")) == []


def test_a_run_covers_for_one_that_github_cancelled(workflow, tracker):
    tracker.say(1, "curious", "/seenit help")
    assert workflow.run(tracker.say(1, "curious", "/seenit similar")) == ["posted"] * 2
    assert workflow.run(tracker.say(1, "curious", "/seenit owner")) == ["posted"]
    assert len(tracker.said(1)) == 3


def test_a_run_that_knows_too_little_changes_nothing_and_says_why(workflow, tracker):
    workflow.run(tracker.open(3))
    edited = tracker.change("edited", 3, body=f"On Linux:\n{crash_log()}")
    for is_late in (False, True):  # in the sync, or only at the thread itself
        fault = {"when": lambda request, is_late=is_late: not is_late or "number" in request.json["variables"]}
        tracker.github.fail(spent_points(), path="/graphql", **fault)
        assert "this hour's GraphQL points" in workflow.refusal(edited)
    tracker.github.fail(spent_points(), path="/graphql")
    assert "this hour's GraphQL points" in workflow.refusal()
    assert len(tracker.github.requests(path="/graphql")) == 1
    workflow.evict()
    assert "not in the cache" in workflow.refusal(edited)


def test_an_index_that_is_being_rebuilt_withdraws_nothing_right_and_restores_nothing_wrong(workflow, tracker):
    for number in range(10, 24):
        tracker.open(number, f"Question {number}", "How?", created_at=day(number))
    workflow.run(tracker.open(40))
    workflow.run(tracker.open(41))
    workflow.run(tracker.say(41, "reporter41", "/seenit wrong"))
    said = tracker.said(40) + tracker.said(41)
    assert ("compiler#1]" in said[0], said[1].startswith(WITHDRAWN)) == (True, True)
    workflow.evict()
    assert workflow.schedule("--minutes", "0") == []
    assert not Workspace(Settings(home=workflow.cache)).store.sync_states.get(REPO).complete
    for number in (40, 41):
        workflow.run(tracker.change("edited", number, body=f"On Linux:\n{crash_log()}"))
    assert ("compiler#1]" in tracker.said(40)[0], tracker.said(41)) == (True, said[1:])


def test_a_log_that_cannot_be_fetched_withdraws_nothing(workflow, tracker, monkeypatch):
    monkeypatch.setattr("bot.events.workflow.run._WAITS", ())
    path = "/user-attachments/files/7/crash.log"
    tracker.github.fail(Response(200, crash_log().encode()), path=path)
    assert workflow.run(tracker.open(3, body=f"See {tracker.github.url}{path}")) == ["posted"]
    tracker.github.fail(502, path=path, times=inf)
    assert "could not be fetched" in workflow.refusal(tracker.change("edited", 3, title="It crashes"))


def test_an_installations_token_finds_its_own_comments(workflow, tracker):
    tracker.github.tokens[TOKEN] = APP_LOGIN
    opened, asked = tracker.open(3), tracker.say(3, "curious", "/seenit help")
    assert [workflow.run(event) for event in (opened, asked, opened)] == [["posted"] * 2, [], []]


def test_approve_is_refused(workflow, tracker):
    with pytest.raises(BadInputError, match="needs a server"):
        workflow.run(tracker.open(3), "--mode", "approve")


def test_a_home_that_serves_other_work_loses_nothing(workflow, tracker, bot):
    bot.hear(tracker.open(1, "Codename crashes", repo="acme/runtime"))
    workflow.cache = bot.settings.home
    workflow.schedule()
    assert bot.stored(1, repo="acme/runtime")
    bot.hear(tracker.open(3))
    with pytest.raises(BadInputError, match="a folder of its own"):
        workflow.schedule()
    assert bot.action(3)


def test_a_private_repository_stays_out_of_the_cache(workflow, tracker):
    tracker.github.repo("acme/skunkworks", private=True)
    tracker.open(1, "Codename crashes", repo="acme/skunkworks")
    workflow.schedule("--also", "acme/skunkworks")
    assert not workflow.has_cached("Codename")


def test_a_scheduled_run_deletes_older_caches_and_spares_the_budget(workflow, tracker, caplog):
    github = tracker.github
    for key in ("seenit-home-1", "seenit-tools-a", "ccache-1", "ccache-2", "seenit-home-2", "seenit-tools-b"):
        save_cache(github, key)
    save_cache(github, "seenit-home-3", "refs/heads/trial")
    github.fail(refusal(403, "Resource not accessible by integration"), method="DELETE")
    workflow.schedule()
    assert "actions: write" in caplog.text
    github.extras["budget"]["remaining"] = 300
    for number in range(10, 34):
        tracker.open(number, f"Question {number}", "How?")
    workflow.schedule()
    assert (workflow.has_cached("Question 33"), workflow.has_cached("Question 10")) == (True, False)
    kept = [each["key"] for each in github.extras["caches"].values()]
    assert kept == ["ccache-1", "ccache-2", "seenit-home-2", "seenit-tools-b", "seenit-home-3"]


def test_the_action_pins_what_it_uses():
    used = [
        step["uses"] for step in yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"] if "uses" in step
    ]
    assert used and all(re.fullmatch(r"actions/[\w/-]+@[0-9a-f]{40}", name) for name in used)


def test_actionlint_accepts_the_workflow_and_the_actions_steps(tmp_path):
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": action["runs"]["steps"]}  # actionlint reads only workflows
    workflows = tmp_path / ".github/workflows"
    workflows.mkdir(parents=True)
    (tmp_path / ".git").mkdir()
    shutil.copy(ROOT / "action.yml", tmp_path)
    (workflows / "steps.yml").write_text(yaml.dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"it": job}}))
    sample = (ROOT / "deploy/seenit-workflow.yml").read_text()
    (workflows / "sample.yml").write_text(sample.replace("OWNER/seenit@COMMIT", "./"))
    lint = subprocess.run([needs.program("actionlint")], cwd=tmp_path, capture_output=True, text=True)
    assert lint.returncode == 0, lint.stdout + lint.stderr
    assert not any("${{" in step.get("run", "") for step in job["steps"])

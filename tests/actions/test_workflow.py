"""Actions mode, from an event file. Each run starts from the cache that the scheduled run saved, as on GitHub."""

import json
import shutil
import subprocess
from itertools import count
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from bot.cli.app import app
from index.errors import BadInputError
from tests import needs
from tests.builders import REPO, day
from tests.standin.routes.comments import grant
from tests.standin.world import TOKEN
from tests.tracker import OTHER_CRASH, Event

ROOT = Path(__file__).parents[2]
SCHEDULE = Event("schedule", {"schedule": "17 */6 * * *"})


@pytest.fixture
def run(github, tracker, tmp_path):
    github.tokens[TOKEN] = "github-actions[bot]"
    cache, runs = tmp_path / "cache", count()

    def run(event, *options):
        home = cache if event is SCHEDULE else shutil.copytree(cache, tmp_path / f"run-{next(runs)}")
        (tmp_path / "event.json").write_text(json.dumps(event.payload))
        env = {"GITHUB_EVENT_NAME": event.name, "GITHUB_EVENT_PATH": str(tmp_path / "event.json")}
        env |= {"GITHUB_REPOSITORY": REPO, "SEENIT_HOME": str(home), "SEENIT_WRITE_TIMEOUT": "1"}
        result = CliRunner().invoke(app, ["action", "--json", "--mode", "auto", *options], env=env)
        return result.exception or json.loads(result.stdout)

    tracker.open(1, created_at=day(1))
    tracker.open(2, created_at=day(2))
    assert run(SCHEDULE)["synced"][0]["changed"] == 2
    assert not github.requests("POST", "/comments")
    return run


def test_an_issue_gets_one_comment_over_runs_that_share_no_log(run, tracker):
    tracker.open(3, "Use after free", OTHER_CRASH)  # filed since the cache was saved
    opened = tracker.open(4)
    tracker.github.fail(502, method="POST", path="/comments", after=True)
    assert [comment["state"] for comment in run(opened)["comments"]] == ["posted"]
    run(opened)
    run(tracker.change("edited", 4, title="Use after free", body=OTHER_CRASH))
    assert ["compiler#3]" in said for said in tracker.said(4)] == [True]
    run(tracker.change("edited", 4, title="Question", body="How do I build the docs?"))
    assert ["withdrew" in said for said in tracker.said(4)] == [True]


def test_corrections_are_read_back_from_the_threads(run, tracker):
    grant(tracker.github, REPO, "ada", "write")
    tracker.open(3, "Help", "It broke.")
    run(tracker.say(3, "reporter3", "/seenit stop"))
    run(tracker.change("edited", 3, body=tracker.github.thread(REPO, 1).body))
    assert [said.startswith("Stopped") for said in tracker.said(3)] == [True]

    for number in (1, 2):
        tracker.say(number, "ada", "/seenit fixed-by #99")
        tracker.say(number, "stranger", "/seenit fixed-by #66")
    run(tracker.open(4))
    assert ("#99]" in tracker.said(4)[0], "#66]" in tracker.said(4)[0]) == (True, False)


def test_a_run_covers_for_one_that_github_cancelled(run, tracker):
    tracker.say(1, "curious", "/seenit help")
    run(tracker.say(1, "curious", "/seenit similar"))
    run(tracker.say(1, "curious", "/seenit owner"))
    assert len(tracker.said(1)) == 3
    assert not tracker.github.requests("PATCH")


def test_approve_is_refused(run, tracker):
    error = run(tracker.open(3), "--mode", "approve")
    assert isinstance(error, BadInputError)
    assert "needs a server" in str(error)


def test_a_private_repository_stays_out_of_the_cache(run, tracker, tmp_path):
    tracker.github.repo("acme/skunkworks", private=True)
    tracker.open(1, "Codename crashes", repo="acme/skunkworks")
    run(SCHEDULE, "--also", "acme/skunkworks")
    files = [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]
    assert not [path for path in files if b"Codename" in path.read_bytes()]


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

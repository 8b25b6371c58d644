"""Actions mode through the command line. Each run starts from the cache that a scheduled run saved, as on GitHub."""

import json
import shutil
from itertools import count

import pytest
from typer.testing import CliRunner

from bot.cli.app import app
from tests.builders import REPO, day
from tests.standin.world import TOKEN
from tests.tracker import Event

SCHEDULE = Event("schedule", {"schedule": "17 */6 * * *"})


class Workflow:
    def __init__(self, github, folder):
        self.github, self.folder, self.cache = github, folder, folder / "cache"
        self.options = ["--mode", "auto"]
        self._runs = count()

    def start(self, event, *options):
        home = self.cache if event is SCHEDULE else self.folder / f"run-{next(self._runs)}"
        if home != self.cache and self.cache.exists():
            shutil.copytree(self.cache, home)
        (self.folder / "event.json").write_text(json.dumps(event.payload))
        env = {"GITHUB_EVENT_NAME": event.name, "GITHUB_EVENT_PATH": str(self.folder / "event.json")}
        env |= {"GITHUB_REPOSITORY": REPO, "SEENIT_HOME": str(home), "SEENIT_WRITE_TIMEOUT": "1"}
        self.github.log.clear()
        return CliRunner().invoke(app, ["action", "--json", *self.options, *options], env=env, catch_exceptions=False)

    def run(self, event, *options):
        """Returns the state of each comment that it wrote."""
        result = self.start(event, *options)
        assert result.exit_code == 0, result.stderr
        return [comment["state"] for comment in json.loads(result.stdout)["comments"]]

    def schedule(self, *options):
        return self.run(SCHEDULE, *options)

    def refusal(self, event=SCHEDULE):
        """What a run says that fails and writes nothing."""
        result = self.start(event)
        assert (result.exit_code, self.github.requests("PATCH"), self.github.requests("POST", "/issues")) == (1, [], [])
        return result.stderr

    def evict(self):
        shutil.rmtree(self.cache)

    def has_cached(self, text):
        return any(text.encode() in path.read_bytes() for path in self.cache.rglob("*") if path.is_file())


@pytest.fixture
def workflow(github, tracker, tmp_path):
    """Its cache holds issue 1, a crash, and issue 2, a question."""
    github.tokens[TOKEN] = "github-actions[bot]"
    tracker.open(1, created_at=day(1))
    tracker.open(2, "Question", "How do I build the docs?", created_at=day(2))
    workflow = Workflow(github, tmp_path)
    assert workflow.schedule() == []
    return workflow

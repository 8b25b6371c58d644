"""A server that runs as an App is backed up, lost and restored, by the manual's own commands."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from bot.actions.review import drafts
from bot.settings import CREDENTIALS_FILE, Settings
from bot.workspace import Workspace
from tests import needs
from tests.builders import REPO
from tests.standin.routes.auth import APP_LOGIN, install
from tests.standin.routes.comments import grant
from tests.tracker import OTHER_CRASH

REVIEWED = "acme/runtime"
MANUAL = (Path(__file__).parents[2] / "docs/operations.md").read_text().partition("## Backup")[2]
BACK_UP, RESTORE = re.findall(r"```sh\n(.*?)```", MANUAL, re.DOTALL)


@pytest.mark.parametrize("database", ["SQLite", "PostgreSQL"])
def test_a_restored_server_has_its_drafts_and_files_and_repeats_nothing(
    github, serve, tracker, app_key, tmp_path, request, database
):
    postgres = request.getfixturevalue("postgres") if database == "PostgreSQL" else None
    programs = postgres.programs if postgres else Path(needs.program("sqlite3")).parent
    home, other = tmp_path / "home", "# SQLite" if postgres else "# PostgreSQL"

    def follow(steps):
        script = "\n".join(line for line in steps.splitlines() if not line.endswith(other))
        path = f"{programs}{os.pathsep}{os.environ['PATH']}"
        subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=server.env | {"PATH": path}, check=True)

    def deliver(*events):
        for event in events:
            server.deliver(event)
        server.settle()

    files = {CREDENTIALS_FILE: json.dumps({"app_id": "1", "app_key": app_key}), "components/notes.md": "Ours."}
    (home / "components").mkdir(parents=True)
    for name, text in files.items():
        (home / name).write_text(text)
    for repo in (REPO, REVIEWED):
        install(github, repo)
    grant(github, REPO, "ada", "write")
    settings = {"database_url": postgres and postgres.new_database(), "sync_schedule": "0 0 29 2 *", "history": "0"}
    server = serve(modes={REPO: "auto", REVIEWED: "approve"}, github_token=None, **settings)
    deliver(tracker.open(1), tracker.open(2), tracker.say(1, "ada", "/seenit fixed-by #99"))
    deliver(*(tracker.open(number, "Use after free", OTHER_CRASH, repo=REVIEWED) for number in (1, 2)))
    follow(BACK_UP)
    github.tokens.clear()  # the installation's token expires
    deliver(tracker.open(3), tracker.say(2, "curious", "/seenit help"))
    server.kill()
    shutil.rmtree(home)

    url = server.env["SEENIT_DATABASE_URL"] = postgres.new_database() if postgres else ""
    follow(RESTORE)
    assert {name: (home / name).read_text() for name in files} == files
    tracker.open(4)  # while it was down
    server.start().run_job("sync")
    assert [[each.author for each in tracker.ours(number)] for number in (1, 2, 3, 4)] == [
        [APP_LOGIN] * count for count in (2, 2, 1, 1)
    ]
    assert "#99]" in tracker.said(4)[0]
    assert [str(draft.thread) for draft in drafts(Workspace(Settings(home=home, database_url=url)))] == [
        f"{REVIEWED}#2"
    ]

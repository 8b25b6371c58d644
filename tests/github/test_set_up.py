import html
import json
import re
import subprocess
from pathlib import Path

import httpx
import pytest

from bot.checkup import run_checks
from bot.github.manifest import app_manifest
from bot.settings import CREDENTIALS_FILE, read_config, read_settings
from bot.workspace import Workspace
from tests.builders import REPO, issue
from tests.servers import SEENIT
from tests.standin.routes.auth import PERMISSIONS, install
from tests.standin.server import refusal
from tests.tracker import write_config


def modes():
    return {name: config.mode for name, config in read_config(read_settings().config_path).repos.items()}


def doctor(run):
    status, checks, _ = run("doctor", "--json")
    return status, {check["name"]: (check["status"], check["detail"]) for check in checks}


def test_init_chooses_modes_and_says_why(github, run):
    status, output, _ = run("init", REPO, "LLVM/llvm-project", "iree-org/iree")
    assert status == 0 and "AI tool policy" in output and "SEENIT_WEBHOOK_SECRET" in output
    assert modes() == {REPO: "auto", "llvm/llvm-project": "approve", "iree-org/iree": "approve"}
    assert "# LLVM's AI tool policy" in read_settings().config_path.read_text()
    assert github.log == []


def test_init_only_ever_appends(run):
    run("init")
    path, mine = read_settings().config_path, '# Mine.\n[repos."Acme/Compiler"]\nmode = "command"'
    path.write_text(mine)
    _, [result], _ = run("init", REPO, "acme/other", "--json")
    assert [(repo["mode"], repo["added"]) for repo in result["repos"]] == [("command", False), ("auto", True)]
    assert path.read_text().startswith(mine) and modes() == {"Acme/Compiler": "command", "acme/other": "auto"}
    path.write_text(inline := 'repos = {"acme/compiler" = {mode = "off"}}')
    status, _, errors = run("init", "acme/other")
    assert (status, path.read_text()) == (2, inline) and '[repos."acme/other"]' in errors


@pytest.mark.parametrize("arguments", [['bad"name'], ["--url", "seenit.example.org"], ["--org", "acme"]])
def test_init_refuses_bad_arguments_before_writing(run, arguments):
    status, _, errors = run("init", *arguments)
    assert (status, errors.count("\n")) == (2, 1)
    assert not read_settings().config_path.exists()


def test_the_manifest_flow(github, run, app_key):
    created = {"id": 7, "pem": app_key, "webhook_secret": "hush", "html_url": f"{github.url}/apps/seenit-test"}
    github.extras["manifest codes"]["the-code"] = created
    arguments = ["init", REPO, "--url", "https://seenit.example.org/", "--org", "acme", "--no-browser"]
    command = [*SEENIT, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            page = httpx.get(process.stderr.readline().split()[-1]).text
            action, manifest = (html.unescape(re.search(f'{name}="(.*?)"', page)[1]) for name in ("action", "value"))
            back, state = json.loads(manifest)["redirect_url"], action.partition("state=")[2]
            assert action.startswith(f"{github.url}/organizations/acme/settings/apps/new?")
            assert json.loads(manifest)["hook_attributes"] == {"url": "https://seenit.example.org/webhook"}
            assert httpx.get(back, params={"code": "another", "state": "wrong"}).status_code == 403
            assert httpx.get(back, params={"code": "the-code", "state": state}).status_code == 200
            printed = "".join(process.communicate(timeout=60))
        finally:
            process.kill()
    assert "/apps/seenit-test/installations/new" in printed and "hush" not in printed and "BEGIN" not in printed
    settings = read_settings()
    assert (settings.app_id, settings.app_key, settings.webhook_secret) == ("7", app_key, "hush")
    assert (settings.home / CREDENTIALS_FILE).stat().st_mode & 0o777 == 0o600
    status, _, errors = run(*arguments)
    assert status == 2 and "App 7 is already set up" in errors


def test_the_manifest_in_deploy_is_the_one_that_init_sends():
    kept = json.loads((Path(__file__).parents[2] / "deploy/app-manifest.json").read_text())
    assert kept == app_manifest("https://seenit.example.org")


def test_doctor_with_a_token_from_start_to_finish(github, run, monkeypatch):
    github.add(issue(1))
    run("init", REPO)
    status, checks = doctor(run)
    assert status == 0
    assert {name for name, (level, _) in checks.items() if level != "ok"} == {"store", "webhook", f"{REPO} sync"}
    run("sync", REPO)
    monkeypatch.setenv("SEENIT_WEBHOOK_SECRET", "hush")
    assert {level for level, _ in doctor(run)[1].values()} == {"ok"}
    assert {request.method for request in github.log if request.path != "/graphql"} == {"GET"}
    github.rename(REPO, "acme/toolchain")
    status, output, _ = run("doctor")
    assert status == 1 and "now called acme/toolchain" in output


def test_doctor_finds_a_token_that_cannot_tell_who_the_maintainers_are(github, run):
    github.add(issue(1))
    github.fail(refusal(403, "Must have push access to view collaborator permission."), path="/permission")
    run("init", REPO)
    status, checks = doctor(run)
    assert (status, "push access" in checks[f"{REPO} access"][1]) == (1, True)


def test_doctor_names_what_an_app_lacks(github, run, monkeypatch, app_key):
    monkeypatch.setenv("SEENIT_APP_ID", "1")
    monkeypatch.setenv("SEENIT_APP_KEY", app_key)
    run("init", REPO, "acme/other", "acme/third")
    install(github, REPO, PERMISSIONS | {"issues": "read"})
    install(github, "acme/third")
    status, checks = doctor(run)
    assert status == 1
    assert "lacks issues (write)" in checks[f"{REPO} access"][1]
    assert "not installed" in checks["acme/other access"][1]
    assert checks["acme/third access"][0] == "ok"


def test_doctor_reports_every_broken_part(run, monkeypatch):
    run("init", REPO)
    (read_settings().home / "seenit.db").write_text("not a database, " * 100)
    monkeypatch.setenv("GITHUB_TOKEN", "expired")
    status, checks = doctor(run)
    assert status == 1
    assert {name for name, (level, _) in checks.items() if level == "problem"} == {"store", "credentials"}


@pytest.mark.parametrize(
    ("mode", "status", "detail"),
    [("auto labels ask", "ok", "(auto, labels, ask)"), ("command labels ask", "warning", "`ask = true` does nothing")],
)
def test_doctor_tells_which_chores_are_done(run, mode, status, detail):
    write_config(read_settings().home, {REPO: mode})
    check = next(run_checks(Workspace()))
    assert (check.status, detail in check.detail) == (status, True)

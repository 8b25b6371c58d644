"""Every mistake gets one sentence with the next step, and a status that tells its kind."""

import subprocess
from pathlib import Path

import pytest
import typer

from bot.cli.app import app
from tests.builders import REPO, issue, pull
from tests.servers import SEENIT
from tests.standin.fixtures import free_port


def assert_refused(ran, status, advice):
    assert (ran.status, ran.out) == (status, "")
    assert ran.err.startswith("seenit: ") and ran.err.count("\n") == 1 and advice in ran.err


@pytest.mark.parametrize(
    ("arguments", "status", "advice"),
    [
        ("triage", 2, "Name one report"),
        ("triage a.log --batch b.jsonl", 2, "Name one report"),
        ("triage missing.log", 2, "Cannot read missing.log"),
        ("triage --batch missing.jsonl --json", 2, "Cannot read missing.jsonl"),
        ("group missing*", 2, "Cannot read missing*"),
        ("group - --json --markdown", 2, "Choose one"),
        ("triage - --repo llvm", 2, "owner/name"),
        (f"triage https://github.com/{REPO}", 2, "owner/repo#N"),
        ("show twelve", 2, "owner/repo#N"),
        (f"show {REPO}#12", 3, f"seenit sync {REPO}"),
        ("search x --since yesterday", 2, "--since"),
        ("search x --limit 0", 2, "limit"),
        (f"sweep {REPO}", 3, f"seenit sync {REPO}"),
        (f"sweep {REPO} --json --markdown", 2, "Choose one"),
        ("export nowhere/backup.jsonl", 2, "folder that exists"),
        ("show a/b#1 --server example", 2, "https://"),
    ],
)
def test_bad_arguments(seenit, workspace, arguments, status, advice):
    workspace.store.save([issue(1, repo="acme/other")])
    assert_refused(seenit(*arguments.split()), status, advice)


def test_a_damaged_store(seenit, tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/seenit.db").write_bytes(b"not a database" * 100)
    assert_refused(seenit("search", "x"), 1, "damaged")


def test_a_home_that_cannot_be_made(seenit):
    Path("file").touch()
    assert_refused(seenit("search", "x", SEENIT_HOME="file/home"), 1, "SEENIT_HOME")


def test_an_unreachable_database_keeps_its_password(seenit):
    ran = seenit("search", "x", SEENIT_DATABASE_URL=f"postgresql://me:hunter2@127.0.0.1:{free_port()}/seenit")
    assert_refused(ran, 1, "SEENIT_DATABASE_URL")
    assert "hunter2" not in ran.err


@pytest.mark.parametrize("address", ["my database", "postgresql://me@127.0.0.1:port/seenit"])
def test_a_database_address_that_is_none(seenit, address):
    assert_refused(seenit("search", "x", SEENIT_DATABASE_URL=address), 1, "postgresql://")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk(seenit, stored):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*SEENIT, "export"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("seenit: The disk is full") and done.stderr.count("\n") == 1


@pytest.mark.parametrize("name", typer.main.get_command(app).commands)
def test_every_command_has_an_example_and_a_place_in_the_manual(seenit, name):
    assert "Example: " in seenit(name, "--help").out
    assert f"seenit {name}" in (Path(__file__).parents[2] / "docs/commands.md").read_text()


def test_the_shell_completes_commands(seenit):
    ran = seenit(_SEENIT_COMPLETE="complete_bash", COMP_WORDS="seenit sw", COMP_CWORD=1)
    assert ran.out.split() == ["sweep"]


def test_a_store_of_changes_alone_is_not_called_empty(seenit, workspace):
    workspace.store.save([pull(1)])
    ran = seenit("replay")
    assert (ran.status, "holds no issues" in ran.err) == (1, True)

"""Every `seenit` command that the README and the manual show is run, and every link in them is followed."""

import gzip
import json
import re
import shlex
from pathlib import Path

import pytest
import typer.main

from bot.cli.app import app
from bot.settings import read_settings
from tests.builders import crash_log, day, issue, pull
from tests.servers import Server
from tests.standin.git import Git
from tests.tracker import Bot, Tracker

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TRACKERS = ("llvm/llvm-project", "iree-org/iree", "onnx/onnx-mlir", "tenstorrent/tt-mlir")


def shown_commands():
    blocks = (block for page in PAGES for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL))
    lines = (
        re.search(r"(?:^|\| |^[A-Z_]+=\S+ |/bin/)seenit ([^>]*)", line)
        for block in blocks
        for line in block.splitlines()
    )
    return list(dict.fromkeys(tuple(shlex.split(line[1].partition(" #")[0])) for line in lines if line))


@pytest.fixture
def desk(seenit, github, tmp_path):
    """The trackers and files that the examples speak of."""
    github.add(*(issue(1, "Tiling aborts", crash_log(), repo=repo) for repo in TRACKERS))
    bot = Bot(read_settings())
    bot.configure({"iree-org/iree": "approve"})
    bot.workspace.store.save(github.thread(repo, 1) for repo in TRACKERS)
    bot.serve(Tracker(github).open(123, repo="iree-org/iree"))
    record = {
        "url": "https://github.com/iree-org/iree/pull/5",
        "title": "A change",
        "createdAt": "2026-01-01T00:00:00Z",
    }
    for name, text in {
        "crash.log": crash_log(),
        "comment.md": "This looks like the tiling bug.",
        "reports.jsonl": json.dumps({"id": 1, "title": "It stops", "body": crash_log()}),
        "issues.json": json.dumps([record]),
    }.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "night").mkdir()
    (tmp_path / "night/1.log").write_text(crash_log())
    (tmp_path / "yesterday.jsonl").touch()
    (tmp_path / "pulls.jsonl.gz").write_bytes(gzip.compress(json.dumps(record).encode()))


@pytest.mark.parametrize("arguments", shown_commands(), ids=" ".join)
@pytest.mark.usefixtures("desk")
def test_a_command_that_the_docs_show_works(seenit, github, workspace, tmp_path, arguments):
    if arguments[0] == "serve":  # it would not return, and might listen beyond loopback
        typer.main.get_command(app).commands["serve"].make_context("serve", list(arguments[1:]))
        server = Server(tmp_path / "home", github.url).start()
        try:
            assert server.http.get("/healthz").status_code == 200
        finally:
            server.kill()
        return
    if "--url" in arguments:  # it would wait for a person at a browser; tests/github/test_set_up.py plays that part
        typer.main.get_command(app).commands["init"].make_context("init", list(arguments[1:]))
        arguments = arguments[:2]
    if "iree" in arguments:
        clone = Git(tmp_path / "iree")
        clone.run("remote", "add", "origin", "https://github.com/iree-org/iree")
        for tag in ("v3.1.0", "v3.2.0"):
            clone.run("tag", tag, clone.commit(f"Prepare {tag}", day(1), {"version.txt": tag}))
    if "--accept" in arguments:  # the ids are those that a sweep has just shown
        fixed = [issue(number, "Wrong rounding", repo=arguments[1]) for number in (2, 3)]
        workspace.store.save([*fixed, pull(4, "Round up", "Fixes #2, fixes #3.", repo=arguments[1])])
        ids = (finding["id"] for finding in seenit(*arguments[:2], "--json").json[0]["findings"])
        arguments = [next(ids) if re.fullmatch("[0-9a-f]{8}", word) else word for word in arguments]
    if arguments == ("import", "backup.jsonl.gz"):
        seenit("export", "backup.jsonl.gz")
    ran = seenit(*arguments, stdin=crash_log().encode())
    assert ran.status == 0, ran.out + ran.err


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], path

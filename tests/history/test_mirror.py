"""`seenit sync` against git's own upload-pack, served on loopback."""

import math
import os
import subprocess
import threading
import time
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from bot.cli.sync_history import sync_histories
from bot.github import mirror as mirrors
from bot.github.mirror import update_mirror
from bot.settings import Settings
from bot.workspace import Workspace
from tests.builders import REPO, day


class UploadPack(BaseHTTPRequestHandler):
    def serve(self):
        self.server.authorizations.append(self.headers.get("Authorization"))
        if not self.path.startswith(f"/{REPO}.git/"):
            return self.send_error(404)
        if self.server.stalls(len(self.server.authorizations)):
            return self.rfile.read()  # until the client goes away
        is_listing = self.command == "GET"
        command = ["git", "-c", "uploadpack.allowFilter=true", "upload-pack", "--stateless-rpc"]
        answer = subprocess.run(
            [*command, *["--advertise-refs"] * is_listing, self.server.folder],
            input=self.rfile.read(int(self.headers.get("Content-Length", 0))),
            env={"GIT_PROTOCOL": "version=2", "PATH": os.environ["PATH"]},
            capture_output=True,
        )
        self.send_response(200)
        self.send_header("Content-Type", f"application/x-git-upload-pack-{'advertisement' if is_listing else 'result'}")
        self.end_headers()
        return self.wfile.write(answer.stdout)

    do_GET = do_POST = serve  # noqa: N815

    def log_message(self, *_):
        pass


@pytest.fixture
def served(clone):
    with ThreadingHTTPServer(("127.0.0.1", 0), UploadPack) as server:
        git = clone(REPO)
        server.folder, server.authorizations, server.stalls = git.folder, [], lambda _: False
        git.server = server
        git.url, git.authorizations = f"http://127.0.0.1:{server.server_port}", server.authorizations
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield git
        server.shutdown()


def test_without_a_token_sync_reads_the_history_and_says_so(served, seenit, workspace):
    def sync(repo):
        return seenit("sync", repo, GITHUB_TOKEN="", SEENIT_GITHUB_URL=served.url)

    served.run("tag", "v1.0.0", served.add(1, "Start"))
    served.add(2, "Fold loops (#2)")
    first = sync(REPO)
    assert (first.status, first.out) == (0, f"{REPO}: read 2 commits; 1 release.\n")
    assert "only the git history" in first.err
    served.do("commit", "--amend", "-m", "Fold loops better (#3)", at=day(3))
    assert "read 1 commit; 1 release. Dropped 1" in sync(REPO).out
    workspace.store.forget(REPO)
    missing = sync("acme/missing")
    assert missing.status == 1 and "The history of acme/missing was not read" in missing.err
    assert not (workspace.settings.home / "mirrors/acme+compiler").exists()


def test_old_tags_do_not_deepen_a_mirror_and_the_token_is_kept_nowhere(served, tmp_path, monkeypatch):
    monkeypatch.setattr(mirrors, "DEPTH", 3)
    shas = [served.add(when, f"Change {when}") for when in range(6)]
    served.run("tag", "v1.0.0", shas[1])
    served.do("checkout", "-b", "release", shas[4])
    served.do("tag", "-a", "-m", "Release", "v2.0.0", served.add(7, "Backport"), at=day(7))
    served.run("tag", "v2.1.0rc1")
    served.do("checkout", "main")
    workspace = Workspace(Settings(home=tmp_path / "home", github_url=served.url, github_token="a-secret"))
    for _ in range(2):
        mirror = update_mirror(workspace, REPO)
    assert mirror.text("tag").split() == ["v2.0.0"]
    assert mirror.text("rev-list", "--reverse", "main").split() == shas[3:] and not mirror.resolve(shas[1])
    encoded = b64encode(b"x-access-token:a-secret").decode()
    assert set(served.authorizations) == {f"Basic {encoded}"}
    kept = b"".join(path.read_bytes() for path in mirror.path.rglob("*") if path.is_file())
    assert b"a-secret" not in kept and encoded.encode() not in kept


@pytest.fixture
def deep(served, tmp_path, monkeypatch):
    """A workspace in front of six commits, which are fetched two at a time."""
    monkeypatch.setattr(mirrors, "_STEP", 2)
    for when in range(6):
        served.add(when, f"Change {when}")
    return Workspace(Settings(home=tmp_path / "deep", github_url=served.url))


def test_a_large_mirror_is_made_no_deeper(deep, monkeypatch):
    monkeypatch.setattr(mirrors, "ENOUGH_BYTES", 1)
    (summary,) = sync_histories(deep, [REPO], math.inf, afresh=False)
    assert (summary.commits, summary.is_whole) == (1, False)


def test_a_fetch_ends_with_the_time_and_the_next_sync_goes_on(served, deep, capsys):
    served.server.stalls = lambda requests: requests > 4
    assert list(sync_histories(deep, [REPO], time.monotonic() + 2, afresh=False)) == []
    assert f"Time ran out before the history of {REPO} was read" in capsys.readouterr().err
    served.server.stalls = lambda _: False
    (summary,) = sync_histories(deep, [REPO], math.inf, afresh=False)
    assert (summary.commits, summary.is_whole) == (6, True)

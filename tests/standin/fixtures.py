"""Fixtures that put a test in front of the stand-in or the emulator, and never in front of GitHub."""

import json
import secrets
import socket
import subprocess
import time
from contextlib import suppress

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from bot.settings import read_settings
from bot.workspace import Workspace
from tests import needs
from tests.standin.routes.graphql import SCHEMA_FILE
from tests.standin.server import StandIn
from tests.standin.world import TOKEN

_CREDENTIALS = ("GITHUB_TOKEN", "GH_TOKEN", "SEENIT_GITHUB_TOKEN", "SEENIT_APP_ID", "SEENIT_APP_KEY")


@pytest.fixture(autouse=True, scope="session")
def _without_the_developers_credentials():
    with pytest.MonkeyPatch.context() as patch:
        for name in _CREDENTIALS:
            patch.delenv(name, raising=False)
        yield


@pytest.fixture
def github(monkeypatch, tmp_path):
    """The running stand-in. The environment points at it, with its token and a fresh home."""
    needs.npm_file(SCHEMA_FILE)
    standin = StandIn()
    monkeypatch.setenv("SEENIT_GITHUB_URL", standin.url)
    monkeypatch.setenv("SEENIT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    yield standin
    standin.close()
    assert not standin.crashes, standin.crashes[0]


@pytest.fixture
def connected(github):
    """A workspace that talks to the stand-in."""
    return Workspace(read_settings())


@pytest.fixture(scope="session")
def app_key():
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    return key.private_bytes(Encoding.PEM, PrivateFormat.TraditionalOpenSSL, NoEncryption()).decode()


@pytest.fixture
def emulator(app_key, tmp_path):
    """A function that starts Vercel's GitHub emulator and returns its URL. Keywords override the App's fields.

    App 1, `triage`, is installed for alice, who has alice/demo and the token `alice-token`. bob has bob/other.
    """
    command = [needs.node(), needs.npm_file(".bin/emulate"), "start", "--service", "github"]
    running = []

    def start(**fields):
        app = {
            "app_id": 1,
            "slug": "triage",
            "name": "Triage",
            "private_key": app_key,
            "permissions": {"metadata": "read", "contents": "read", "issues": "write", "pull_requests": "write"},
            "events": ["issues", "issue_comment", "pull_request", "repository"],
            "installations": [{"installation_id": 100, "account": "alice", "repository_selection": "all"}],
        }
        repos = [{"owner": "alice", "name": "demo", "auto_init": True}, {"owner": "bob", "name": "other"}]
        world = {"users": [{"login": "alice"}, {"login": "bob"}], "repos": repos, "apps": [app | fields]}
        seed = tmp_path / "seed.json"
        seed.write_text(json.dumps({"tokens": {"alice-token": {"login": "alice"}}, "github": world}))
        port = free_port()
        url = f"http://127.0.0.1:{port}"
        options = ["--port", str(port), "--base-url", url, "--seed", seed]
        running.append(subprocess.Popen([*command, *options], cwd=tmp_path, stdout=subprocess.DEVNULL))
        wait_for_port(port, running[-1])
        return url

    yield start
    for process in running:
        process.kill()
        process.wait()


def free_port():
    """Below the ports that the system hands out, as another test could be given one before its server listens."""
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", 10_000 + secrets.randbelow(20_000))) as listener:
            return listener.getsockname()[1]


def wait_for_port(port, process):
    while True:
        assert process.poll() is None, f"{process.args} ended before it listened"
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)

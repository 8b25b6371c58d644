"""Fixtures for the bot at work: in the test's process, as a server, and on either database."""

from math import inf

import pytest

from bot.settings import read_settings
from tests.builders import REPO
from tests.servers import Postgres, Server
from tests.standin.server import StandIn
from tests.standin.world import TOKEN
from tests.tracker import Bot, Tracker, write_config


@pytest.fixture
def tracker(request, monkeypatch, tmp_path):
    """It needs no Node, and so has no GraphQL, unless the test also asks for `github`."""
    if "github" in request.fixturenames:
        yield Tracker(request.getfixturevalue("github"))
        return
    standin = StandIn()
    standin.fail(404, path="/graphql", times=inf)
    for name, value in {"SEENIT_GITHUB_URL": standin.url, "SEENIT_HOME": tmp_path / "home", "GH_TOKEN": TOKEN}.items():
        monkeypatch.setenv(name, str(value))
    yield Tracker(standin)
    standin.close()
    assert not standin.crashes, standin.crashes[0]


@pytest.fixture
def bot(tracker):
    return Bot(read_settings())


@pytest.fixture
def serve(tracker, tmp_path):
    """A function that starts a server in front of the stand-in. Keywords are settings."""
    started = []

    def start(name="home", modes=None, github_url=tracker.github.url, **settings):
        write_config(tmp_path / name, modes or {REPO: "auto"})
        started.append(Server(tmp_path / name, github_url, **settings))
        return started[-1].start()

    yield start
    for server in started:
        server.kill()


@pytest.fixture(scope="session")
def postgres():
    cluster = Postgres()
    yield cluster
    cluster.remove()


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'seenit.db'}"
    return request.getfixturevalue("postgres").new_database()

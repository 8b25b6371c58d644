from math import inf
from types import SimpleNamespace

import httpx
import pytest

from bot.settings import Settings
from bot.workspace import Workspace
from tests.builders import REPO
from tests.pages.desk import furnish
from tests.servers import Server
from tests.standin.server import StandIn
from tests.tracker import Tracker, write_config


@pytest.fixture(scope="session")
def desk(tmp_path_factory):
    """One running server for all the pages' tests, its workspace, and the tracker that it writes to."""
    home, github = tmp_path_factory.mktemp("pages") / "home", StandIn()
    github.fail(404, path="/graphql", times=inf)
    write_config(home, {REPO: "approve"})
    workspace = Workspace(Settings(home=home, github_url=github.url))
    furnish(workspace)
    server = Server(home, github.url).start()
    yield SimpleNamespace(server=server, workspace=workspace, tracker=Tracker(github))
    server.kill()
    github.close()


@pytest.fixture
def client(desk):
    with httpx.Client(base_url=desk.server.url, timeout=60, trust_env=False) as client:
        yield client

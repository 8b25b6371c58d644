from math import inf
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from bot.settings import Settings
from bot.workspace import Workspace
from tests import needs
from tests.builders import REPO
from tests.pages.desk import enter_token, furnish
from tests.servers import Server
from tests.standin.server import StandIn
from tests.tracker import Tracker, write_config

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

expect.set_options(timeout=120_000)  # only ends a hang


@pytest.fixture(scope="package")
def desk(tmp_path_factory):
    """One running server for all the pages' tests, its workspace, and the tracker that it writes to."""
    home, github = tmp_path_factory.mktemp("pages") / "home", StandIn()
    github.fail(404, path="/graphql", times=inf)
    write_config(home, {REPO: "approve labels"})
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


@pytest.fixture(scope="module")
def browser():
    """With the cache of pages left behind, as people's browsers have. Playwright waits in vain for one from there."""
    program, usual = needs.program("chromium"), ["--disable-back-forward-cache"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET, ignore_default_args=usual)


@pytest.fixture
def page(browser, desk):
    """Signed in as ada, after following a link to the record. A dialog, blocked resource or outside request fails."""
    page, trouble = browser.new_context(base_url=desk.server.url).new_page(), []
    page.set_default_timeout(120_000)
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda message: "Content Security Policy" in message.text and trouble.append(message.text))
    page.on("request", lambda request: request.url.startswith(desk.server.url) or trouble.append(request.url))
    page.goto("/record")
    enter_token(page)
    page.wait_for_selector("#repos")
    yield page
    page.context.close()
    assert not trouble

"""Deciding on findings, and a sweep whose server is killed."""

import os
import signal
from pathlib import Path

import pytest
from playwright.sync_api import expect

from bot.sweep import decide, last_sweep
from tests.builders import REPO, comment, issue
from tests.pages.desk import enter_token
from tests.servers import eventually
from tests.sweep.backlog import BACKLOG, ids, swept


@pytest.fixture
def server(workspace, serve):
    swept(workspace, [*BACKLOG, issue(9, "Halves go down", comments=(comment(10, "Duplicate of #5 <b>"),))])
    return serve()


@pytest.fixture
def page(browser, server):
    page = browser.new_context(base_url=server.url).new_page()
    page.set_default_timeout(120_000)
    page.goto(f"/sweep?repo={REPO}")
    enter_token(page)
    yield page
    page.context.close()


def test_findings_are_accepted_dismissed_and_undone(page, workspace):
    def row(text):
        return page.locator(".rows > li", has_text=text)

    notice, claimed = page.get_by_role("status"), row("Halves go down")
    expect(claimed).to_contain_text("maintainer wrote on 2026-01-11: Duplicate of #5")
    assert claimed.get_by_role("link", name="2026-01-11").get_attribute("href").endswith("/9#issuecomment-10")
    claimed.get_by_role("button", name="Accept").dblclick(delay=100)
    expect(notice).to_contain_text("accepted by ada")
    expect(notice.locator("pre")).to_contain_text(f"gh issue close 9 --repo {REPO}")
    expect(claimed).to_have_count(0)
    assert len(workspace.store.sweep_decisions.all()) == 1
    page.get_by_role("link", name="Accepted").click()
    expect(page.locator("section", has_text="Commands")).to_contain_text("'Duplicate of #5'")
    page.set_viewport_size({"width": 320, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    claimed.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("heading", name="No finding is accepted")).to_be_visible()

    page.get_by_role("link", name="Undecided").click()
    expect(claimed).to_have_count(1)
    decide(workspace, REPO, {ids(last_sweep(workspace, REPO))["fixed"]: "accepted"}, "grace")
    row("Keep views alive").get_by_role("button", name="Dismiss").click()
    expect(page.locator("main")).to_contain_text("was accepted by grace")


def test_a_sweep_whose_server_was_killed_is_shown_as_stopped_and_blocks_nothing(page, server):
    page.get_by_role("button", name="Sweep again").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    tasks = Path(f"/proc/{server.process.pid}/task")
    children = [pid for path in tasks.glob("*/children") for pid in path.read_text().split()]
    page.goto("about:blank")
    os.kill(server.process.pid, signal.SIGKILL)
    server.process.wait()
    server.start()
    page.goto(f"/sweep?repo={REPO}")
    expect(page.get_by_role("alert")).to_contain_text("stopped early")
    eventually(lambda: not any(map(is_alive, children)))
    page.get_by_role("button", name="Sweep again").click()
    expect(page.locator("section", has_text="look like one bug")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)


def is_alive(pid):
    """A process that nobody has reaped has no command line."""
    try:
        return bool(Path(f"/proc/{pid}/cmdline").read_bytes())
    except OSError:
        return False

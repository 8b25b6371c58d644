"""Two real servers on one PostgreSQL database, behind HTTPS, in Chromium."""

from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

from bot.settings import Settings
from bot.workspace import Workspace
from tests.builders import REPO, crash_log, issue
from tests.pages.desk import LONGER_TRACE, TILING, add_draft, enter_token, expire_sign_ins, submit
from tests.pages.tls import behind_tls
from tests.servers import eventually


def test_a_visit_holds_while_one_replica_takes_the_forms_and_the_other_shows_the_pages(
    browser, desk, serve, tracker, postgres, tmp_path
):
    database = postgres.new_database()
    workspace = Workspace(Settings(home=tmp_path / "own", database_url=database))
    tracker.open(2, TILING.title, LONGER_TRACE)
    workspace.store.save([TILING, tracker.github.thread(REPO, 2), issue(3, "Slow", "Some words. " * 2000 + "farDown")])
    add_draft(workspace, 2, "See the first report.")
    with ThreadPoolExecutor() as pool:
        replicas = list(pool.map(lambda name: serve(name, {REPO: "approve"}, database_url=database), ("a", "b")))

    with (
        behind_tls(tmp_path, lambda method: replicas[method == "POST"].port) as url,
        browser.new_context(base_url=url, ignore_https_errors=True) as context,
    ):
        page = context.new_page()
        page.set_default_timeout(120_000)
        page.goto("/search?q=farDown")
        enter_token(page)
        expect(page.locator("main li mark")).to_have_text("exact")
        (cookie,) = (each for each in context.cookies() if "session" in each["name"])
        assert cookie["secure"] and cookie["httpOnly"]

        page.goto("/")
        page.locator("#log").fill(crash_log())
        expire_sign_ins(workspace)
        submit(page, "Triage")
        enter_token(page)
        expect(page.locator("#seen")).to_contain_text(TILING.title)
        answers = page.url
        assert answers.startswith(url)

        page.goto("/drafts")
        submit(page, "Approve")
        (said,) = eventually(lambda: tracker.said(2))
        assert said.startswith("See the first report.")

        page.goto(desk.server.url)  # another server on this host has a sign-in of its own
        enter_token(page)
        replicas[0].kill()
        replicas[0] = replicas[1]
        page.goto(answers)
        expect(page.locator("#seen")).to_contain_text(TILING.title)
        submit(page, "Sign out")
        page.go_back()
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
        page.goto(desk.server.url)
        expect(page.locator("#log")).to_be_visible()
    workspace.store.close()

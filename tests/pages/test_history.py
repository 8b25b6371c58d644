"""Back, signing out, and a sign-in that ends while someone types, in real Chromium."""

from playwright.sync_api import expect

from tests.builders import crash_log
from tests.pages.desk import HOSTILE_LOG, SAMPLE, TILING, enter_token, expire_sign_ins, paste, submit

CRASH = (SAMPLE / "crash.log").read_text()


def test_after_signing_out_back_shows_only_the_sign_in_page(page, desk):
    paste(page, CRASH)
    submit(page, "Compare")
    page.goto("/search?q=splitTile")
    submit(page, "Sign out")
    for _ in range(3):
        page.go_back()
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
        assert "CRC32" not in page.content() and TILING.title not in page.content()
    enter_token(page)
    expect(page.get_by_role("alert")).to_contain_text("not kept any more")


def test_back_shows_each_input_beside_its_own_answers(page):
    paste(page, CRASH)
    page.locator("#log").fill(crash_log())
    submit(page, "Triage")
    expect(page.locator("#seen")).to_contain_text(TILING.title)
    page.go_back()
    expect(page.locator("#seen")).to_contain_text("CRC32")
    assert page.locator("#log").input_value() == CRASH

    page.goto("/search?q=peelRemainder")
    page.locator("#q").fill("CRC32")
    page.get_by_label("State").select_option("merged")
    submit(page, "Search")
    page.go_back()
    expect(page.locator("main li").first).to_contain_text(TILING.title)
    assert (page.locator("#q").input_value(), page.get_by_label("State").input_value()) == ("peelRemainder", "")


def test_a_paste_survives_an_ended_sign_in_and_a_mistyped_token(page, desk):
    page.goto("/")
    page.locator("#log").fill(f"\n{CRASH}")
    expire_sign_ins(desk.workspace)
    submit(page, "Triage")
    expect(page.get_by_role("status")).to_contain_text("What you typed is kept")
    enter_token(page, "mistyped")
    enter_token(page)
    expect(page.locator("#seen")).to_contain_text("CRC32")
    assert page.locator("#log").input_value() == f"\n{CRASH}"

    submit(page, "Sign out")
    page.go_back()
    page.reload()  # which would send the token again, had it stayed in the history
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_a_paste_survives_a_new_sign_in_in_another_tab(page, desk):
    page.goto("/")
    page.locator("#log").fill(HOSTILE_LOG)
    expire_sign_ins(desk.workspace)
    other = page.context.new_page()
    other.goto("/")
    enter_token(other)
    submit(page, "Triage")
    submit(page, "Send it as ada")
    expect(page.locator("#failure")).to_contain_text("lowerMarkup")


def test_an_unknown_address_gets_a_page_with_the_tabs(page):
    for path in ("/no/such/page", "/group"):
        page.goto(path)
        expect(page.get_by_role("alert")).to_contain_text("no page at this address")
        expect(page.get_by_role("link", name="Record")).to_be_visible()

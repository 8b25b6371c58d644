"""The pages in real Chromium."""

from urllib.parse import urlencode

from playwright.sync_api import expect

from bot.sweep import sweep
from tests.archives import zipped
from tests.builders import REPO
from tests.pages.desk import GRADES, HOSTILE_LOG, HTML, SAMPLE, SECRET, TILING, add_draft, paste

HOSTILE_PAGES = [
    f"/thread?ref={REPO}%233",
    f"/compare?left={REPO}%233&right={REPO}%234",
    "/search?" + urlencode({"q": f'"{HTML}'}),
    "/drafts",
    f"/sweep?repo={REPO}",
    "/thread?" + urlencode({"ref": HTML}),
]


def test_a_pasted_log_gets_three_answers_and_can_be_compared(page):
    paste(page, (SAMPLE / "crash.log").read_text())
    expect(page.locator("#seen .found").first).to_contain_text("llc aborts on the CRC32 intrinsic")
    expect(page.locator("#seen .points").first).to_contain_text("same error")
    expect(page.locator("#owner h2")).to_contain_text("llvm", ignore_case=True)
    expect(page.locator("#fix .found").first).to_contain_text("Diagnose CRC32 intrinsics")
    page.get_by_role("button", name="Compare").first.click()
    expect(page.locator("#traces tr.same").first).to_contain_text("SelectCodeCommon")
    page.go_back()
    expect(page.locator("#seen")).to_be_visible()


def test_an_uploaded_night_is_a_table_of_bugs_that_open_into_their_answers(page):
    logs = zipped({"nightly.log": (SAMPLE / "nightly.log").read_text(), HTML: HOSTILE_LOG})
    page.goto("/")
    page.get_by_label("upload").set_input_files({"name": "logs.zip", "mimeType": "application/zip", "buffer": logs})
    page.get_by_role("button", name="Group").click()
    expect(page.locator("h1")).to_contain_text("7 failures, 4 bugs")
    fixed = page.locator(".bugs tr", has=page.locator(".tag.fixed"))
    expect(fix := fixed.get_by_role("link", name="Diagnose CRC32", include_hidden=True)).to_be_hidden()
    fixed.locator("summary").first.click()
    expect(fix).to_be_visible()
    assert SECRET not in page.content() and not page.locator("main :is(img, script)").count()


def test_search_leads_to_a_thread_and_on_to_aligned_traces(page):
    page.get_by_role("searchbox").fill("peelRemainder")
    page.keyboard.press("Enter")
    page.get_by_role("link", name=TILING.title).first.click()
    page.locator("#seen").get_by_role("link", name="Compare").first.click()
    rows = page.locator("#traces > table tbody tr")
    expect(rows.locator("th")).to_have_text(["=", "≠", "=", "="])
    expect(rows.nth(1).locator("td")).to_have_text(["acme::peelRemainder", ""])


def test_a_sweep_runs_in_the_background_and_its_result_appears(page, desk):
    page.goto(f"/sweep?repo={REPO}")
    page.get_by_role("button", name="Sweep").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.locator("section", has_text="look like one bug")).to_contain_text(TILING.title)
    assert "- [ ]" in desk.server.api("GET", f"/sweep.md?repo={REPO}").text


def test_the_charts_and_their_table_tell_the_same_record(page):
    weeks = page.locator(".chart").first.locator("g")
    heights = [[bar.bounding_box()["height"] for bar in weeks.nth(at).locator("rect").all()] for at in range(3)]
    assert [[round(height / heights[0][1]) for height in week] for week in heights] == [[2, 1, 1], [], [3, 2]]
    page.get_by_text("The weeks as a table").click()
    cells = page.locator("#weeks td").all_inner_texts()
    assert cells[-9:] == [str(count) for week in reversed(GRADES) for count in (sum(week), *week[:2])]


def test_a_report_full_of_html_stays_text_and_fits_a_phone(page, desk):
    add_draft(desk.workspace, 4, f"{HTML}\n\n![x](/planted)")
    sweep(desk.workspace, REPO)
    page.set_viewport_size({"width": 320, "height": 700})
    for path in [None, *HOSTILE_PAGES]:
        page.goto(path) if path else paste(page, HOSTILE_LOG)
        for details in page.locator("details").all():
            details.evaluate("details => details.open = true")
        assert "<script>alert(1)</script>" in page.locator("main").inner_text(), path
        assert page.locator("main img, script").count() == 0, path
        assert SECRET not in page.content(), path
        assert page.evaluate("document.documentElement.scrollWidth") == 320, path


def test_dark_follows_the_system_and_signing_out_ends_the_visit(page):
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert not [cookie for cookie in page.context.cookies() if "session" in cookie["name"]]

"""What the Search, Thread and Compare pages claim, in real Chromium."""

import pytest
from playwright.sync_api import expect

from tests.builders import comment, crash_log, day, issue, pull
from tests.pages.desk import TILING, add_draft, submit

JAX = "jax-ml/jax"  # a bundled project, so it has a short name
WALK = ("Hoister::hoistGuard", "scanRegion", "HoistPass::run")
LOG = crash_log("a guard must dominate its uses", WALK)
ONLY_THE_ASSERTION = LOG.splitlines()[1]


@pytest.fixture(scope="module", autouse=True)
def stored(desk):
    def report(number, *text, **fields):
        return issue(number, *text, repo=JAX, **fields)

    desk.workspace.store.save(
        [
            report(7001, "Hoisting aborts on a guarded loop", LOG, labels=("hoisting",)),
            report(7002, "Hoisting aborts on a guarded loop", f"As in #7001.\n{LOG}"),
            report(7003, "Odd colours", "They glare.", comments=(comment(7004, "Duplicate of #7001"),)),
            report(7005, "The Hoister is slow", "`Sinker::hoistGuard` takes a minute."),
            report(7006, "It stops", "No log, sorry.", comments=(comment(7007, LOG, author="passer-by"),)),
            report(7008, "Hoisting aborts on a guard", ONLY_THE_ASSERTION),
            pull(7009, "Hoist guards later", repo=JAX, merged_at=day(7020)),
        ]
    )
    desk.workspace.index.fill_vectors()
    yield
    desk.workspace.store.forget(JAX)


def look_for(page, words):
    page.goto("/search")
    page.locator("#q").fill(words)
    submit(page, "Search")
    return page.locator("main li")


def test_only_a_thread_that_holds_the_symbol_is_exact_and_each_hit_says_why(page):
    hits = look_for(page, "Hoister::hoistGuard")
    assert sorted(hits.filter(has=page.locator("mark")).locator(".ref").all_inner_texts()) == [
        f"jax#{number}" for number in (7001, 7002, 7006, 7008)
    ]
    expect(hits.filter(has_text="jax#7006")).to_contain_text("a comment has")
    expect(hits.filter(has_text="jax#7005")).to_contain_text("Sinker::hoistGuard")
    assert all(hits.locator(".note").all_inner_texts())

    hits = look_for(page, "Hoister::vanish")
    expect(page.get_by_role("status")).to_have_text("No thread holds Hoister::vanish.")
    assert hits.count() == 0


def test_labels_are_suggested_and_changes_are_found_by_their_merge_date(page):
    hits = look_for(page, "hoist guards")
    assert "hoisting" in page.get_by_label("Labels").evaluate("box => [...box.list.options].map(one => one.value)")
    page.get_by_text("Dates").click()
    for since, found in ((day(7020), ["jax#7009"]), (day(7021), [])):
        page.get_by_label("Merged from").fill(f"{since:%Y-%m-%d}")
        submit(page, "Search")
        assert hits.locator(".ref").all_inner_texts() == found


def test_an_original_and_its_duplicates_are_told_apart(page):
    for number, answer, silence in (
        (7001, "Reported again later", "this is the first report"),
        (7002, "Yes, most likely", "already links"),
        (7003, "Yes", "points to an original"),
    ):
        page.goto(f"/thread?ref={number}")
        expect(page.locator("#seen .answer")).to_have_text(answer)
        expect(page.get_by_text("seenit would not comment")).to_contain_text(silence)
    expect(page.locator("#seen li").first).to_contain_text("duplicate of jax#7001")


def test_a_thread_opens_by_any_of_its_names_in_every_box(page):
    for name in ("jax#7001", "7001", f"github.com/{JAX}/issues/7001"):
        page.goto("/")
        page.locator("#log").fill(name)
        submit(page, "Triage")
        expect(page.locator(".lead .ref")).to_have_text("jax#7001")
        page.goto("/compare")
        page.get_by_label("First issue").fill(name)
        page.get_by_label("Second issue").fill(name.replace("7001", "7002"))
        submit(page, "Compare")
        expect(page.locator("#traces h2")).to_contain_text("3 callers")
    with page.expect_navigation():
        page.get_by_role("searchbox").fill("jax#7005")
        page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("The Hoister is slow")
    assert look_for(page, "1").filter(has_text=TILING.title).count() == 1  # the sample has a number 1 too


def test_each_trace_says_whose_it_is_and_agrees_with_the_evidence(page):
    page.goto("/compare?left=7001&right=7006")
    expect(page.locator("#traces > table thead th")).to_have_text(
        ["jax#7001, from the report itself", "jax#7006, from a comment by passer-by"]
    )
    page.goto("/compare?left=7008&right=7001")
    expect(page.locator(".points")).to_contain_text("same caller hoistGuard")
    expect(page.locator("#traces h2")).to_contain_text("1 caller in common")
    expect(page.locator("#traces > table tr.same")).to_contain_text("hoistGuard")


def test_a_log_is_triaged_as_if_filed_in_a_project_that_is_not_stored(page):
    page.goto("/")
    page.locator("#log").fill(crash_log())
    page.get_by_label("as if filed in").select_option("iree-org/iree")
    submit(page, "Triage")
    expect(page.get_by_label("as if filed in")).to_have_value("iree-org/iree")


def test_the_tabs_fit_the_narrowest_phone_on_one_line(page, desk):
    add_draft(desk.workspace, 2)
    page.set_viewport_size({"width": 320, "height": 600})
    page.goto("/compare")
    tabs = [tab.bounding_box() for tab in page.get_by_role("navigation", name="Pages").get_by_role("link").all()]
    assert len({tab["y"] for tab in tabs}) == 1 and tabs[-1]["x"] + tabs[-1]["width"] <= 320

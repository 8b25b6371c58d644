"""A home with something on every page: the bundled sample, a report full of HTML, and a few weeks of comments."""

import re
import time
from pathlib import Path

from msgspec.structs import replace
from playwright.sync_api import expect

from bot.actions.log import ActionLog
from bot.actions.model import DAY, TRIAGE, Action
from bot.claims.decide import unasked_claims
from bot.drafting import preview
from bot.triage.report import report_of
from index.store.importing import import_files
from index.threads.refs import thread_ref
from tests.builders import REPO, crash_log, issue
from tests.servers import API_TOKEN
from webhooks.pages.sessions import Session

SAMPLE = Path(__file__).parents[2] / "bot/sample"
SECRET = "ghp_" + "a1B2" * 9
HTML = "</textarea></pre><script>alert(1)</script><img id=planted src=/planted onerror=alert(1)>"
HOSTILE_LOG = crash_log(f"{HTML} {SECRET}", ("lowerMarkup", "walkTags", "MarkupPass::run"))
TILING = issue(1, "acme-opt crashes while tiling a loop nest", crash_log())
LONGER_TRACE = crash_log(callers=("splitTile", "peelRemainder", "tileLoopNest", "TilingPass::run"))
GRADES = [(2, 1, 1), (0, 0, 0), (3, 0, 2)]  # each week's hits, false alarms and unknowns


def furnish(workspace):
    import_files(workspace.store, [SAMPLE / "threads.jsonl"], lambda _: None)
    hostile = {"title": f"{HTML} `@team` {SECRET}", "body": f"{HTML}\n{HOSTILE_LOG}", "labels": (HTML,), "author": HTML}
    threads = [TILING, issue(2, TILING.title, LONGER_TRACE), issue(3, **hostile), issue(4, **hostile)]
    workspace.store.save(threads)
    for week, (hits, false_alarms, unknown) in enumerate(GRADES):
        for at, thumbs in enumerate([(1, 0)] * hits + [(0, 1)] * false_alarms + [(0, 0)] * unknown):
            add_posted(workspace, 100 + 10 * week + at, time.time() - 7 * DAY * (len(GRADES) - week), *thumbs)
    workspace.index.fill_vectors()


def add_posted(workspace, number, moment, thumbs_up, thumbs_down):
    workspace.store.save([issue(number, f"Question {number} on the manual", state="closed")])
    posted = {"state": "posted", "comment_id": str(number), "sent_at": moment, "posted_at": moment}
    thumbs = {"thumbs_up": thumbs_up, "thumbs_down": thumbs_down}
    ActionLog(workspace.store).add(Action(thread=thread_ref(REPO, number), slot=TRIAGE, **posted, **thumbs))


def add_draft(workspace, number, body=None):
    """By default, with what seenit says of that issue."""
    ref, log = thread_ref(REPO, number), ActionLog(workspace.store)
    result = preview(workspace, report_of(workspace.store.get(ref)))
    text, claims = body or result.comment, unasked_claims(result)
    draft = Action(thread=ref, slot=TRIAGE, state="draft", body=text, proposed=text, claims=claims)
    log.forget(draft.key)
    log.add(draft)
    return draft


def sign_in(client, **fields):
    """Returns the session's CSRF token."""
    client.post("/signin", data={"token": API_TOKEN} | fields)
    return re.search(r'name="csrf" value="(\w+)"', client.get("/").text)[1]


def enter_token(page, token=API_TOKEN):
    """Fills in the sign-in page as ada, by keyboard."""
    expect(page.get_by_label("Token")).to_be_focused()
    with page.expect_navigation():
        for text, key in ((token, "Tab"), ("ada", "Enter")):
            page.keyboard.insert_text(text)
            page.keyboard.press(key)


def expire_sign_ins(workspace):
    kept = workspace.store.facts("session", Session)
    for key, session in kept.all().items():
        kept.put(key, replace(session, ends_at=0))


def submit(page, button):
    with page.expect_navigation():
        page.get_by_role("button", name=button).first.click()


def paste(page, log):
    page.goto("/")
    expect(page.locator("#log")).to_be_focused()
    page.keyboard.insert_text(log)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.wait_for_selector("#seen")

"""The Drafts page in Chromium, before a GitHub that refuses, stalls and gives in."""

from itertools import count

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from bot.actions import review
from bot.actions.log import ActionLog
from bot.actions.model import LABEL, TRIAGE, Action, Key
from bot.actions.review import DraftRef
from index.threads.refs import thread_ref
from tests.builders import REPO, crash_log
from tests.pages.desk import enter_token, expire_sign_ins
from tests.servers import eventually
from tests.standin.routes.comments import lock
from tests.standin.routes.labels import define_labels
from tests.standin.server import refusal
from webhooks.pages import drafts as drafts_page
from webhooks.pages.draft_form import draft_name

NUMBERS = count(500)


class Card:
    """A new issue with a draft: on the page, in the log and on GitHub."""

    def __init__(self, desk, page, repo):
        self.desk, self.page, self.number = desk, page, next(NUMBERS)
        self.ref, self.text = thread_ref(repo, self.number), f"The proposal for question {self.number}."
        self.log, self.key = ActionLog(desk.workspace.store), Key(self.ref)
        desk.tracker.open(self.number, f"Question {self.number}", "It stops.", repo=repo)
        desk.workspace.store.save([desk.tracker.github.thread(repo, self.number)])
        self.log.add(Action(thread=self.ref, slot=TRIAGE, state="draft", body=self.text, proposed=self.text))
        self.shown = page.get_by_role("region", name=f"Draft for {self.ref}")
        self.status, self.preview = self.shown.get_by_role("status"), self.shown.locator(".comment")

    def button(self, name):
        return self.shown.get_by_role("button", name=name, exact=True)

    def press(self, name):
        """By keyboard, which need not wait for the page to settle."""
        with self.page.expect_navigation():
            self.button(name).press("Enter")

    def type(self, text):
        self.shown.get_by_text("Edit", exact=True).press("Enter")
        self.shown.get_by_role("textbox").fill(text)

    def fail(self, response, **how):
        self.desk.tracker.github.fail(response, method="POST", path=f"/{self.number}/comments", **how)

    def said(self):
        return [text.partition("\n\n<!--")[0] for text in self.desk.tracker.said(self.number, repo=self.ref.repo)]

    def until_posted(self):
        eventually(lambda: self.log.get(self.key).state == "posted")


@pytest.fixture
def cards(desk, page):
    """A function that makes that many drafts, and opens the page."""
    made, log = [], ActionLog(desk.workspace.store)
    for left in review.unsettled(desk.workspace):
        log.forget(left.key)

    def make(how_many, repo=REPO):
        made.extend(Card(desk, page, repo) for _ in range(how_many))
        page.goto("/drafts")
        return made[-how_many:]

    yield make
    for card in made:
        log.forget(card.key)
        desk.workspace.store.delete(card.ref)


def test_a_refused_draft_says_why_keeps_its_text_and_can_be_approved_again(cards, page):
    (card,) = cards(1)
    card.type("In my words,\nnot saved.")
    reasons = {401: "does not accept the credentials", 403: "Not yours", 404: "has no", 410: "has no", 422: "Not yours"}
    for status, reason in reasons.items():
        card.fail(refusal(status, "Not yours"))
        card.press("Approve this text" if status == 401 else "Approve")
        eventually(lambda: card.log.get(card.key).state == "draft")
        page.reload()
        expect(card.status).to_contain_text("refused ada approved it")
        expect(card.status).to_contain_text(reason)
    assert card.said() == []
    card.press("Approve")
    card.until_posted()
    page.reload()
    assert card.said() == ["In my words,\nnot saved."]
    assert card.status.get_by_role("link").get_attribute("href").endswith(card.desk.tracker.ours(card.number)[0].id)
    page.goto("/decisions")
    listed = page.get_by_role("region", name=f"Decision on {card.ref}")
    expect(listed.locator(".tag:not(.open)")).to_have_text(["posted", *["refused"] * 5])


@pytest.mark.parametrize(("repo", "reason"), [(REPO, "issue is locked"), ("acme/switched-off", "mode no longer")])
def test_a_lock_or_a_changed_mode_gives_the_draft_back(cards, page, desk, repo, reason):
    (card,) = cards(1, repo)
    lock(desk.tracker.github, repo, card.number)
    card.press("Approve")
    eventually(lambda: card.log.get(card.key).state == "draft")
    page.goto(f"/drafts?done=approve&ref={repo}%23{card.number}")
    expect(card.status).to_contain_text(reason)
    expect(card.preview).to_have_text(card.text)
    card.press("Reject")
    expect(card.status).to_contain_text("ada rejected it")
    expect(page.get_by_role("heading", name="No drafts wait")).to_be_visible()


@pytest.mark.parametrize(
    ("response", "how", "reason"),
    [(429, {}, "rate limit"), (500, {}, "answered 500"), (None, {"after": True, "delay": 0.5}, "did not answer")],
    ids=["429", "500", "hang"],
)
def test_a_post_that_is_held_up_is_shown_as_waiting_until_it_is_there(cards, page, desk, response, how, reason):
    (card,) = cards(1)
    card.fail(response, times=100, **how)
    card.press("Approve")
    eventually(lambda: card.log.get(card.key).error)
    page.goto("/drafts")
    expect(card.status).to_contain_text("waiting ada approved it")
    expect(card.status).to_contain_text(reason)
    desk.tracker.github.faults.pop()
    desk.workspace.store.facts("pause", float).remove("writes")
    card.log.change(card.key, lambda action: replace(action, due_at=0))
    card.until_posted()
    card.press("Check again")
    expect(card.status).to_contain_text("That was posted.")
    assert card.said() == [card.text]


@pytest.mark.parametrize("gap", ["200 ms", "the new page"])
def test_a_double_click_is_one_decision(cards, page, gap):
    first, second = cards(2)
    box = first.button("Approve").bounding_box()
    page.mouse.click(box["x"] + 5, box["y"] + 5)
    if gap == "200 ms":
        page.wait_for_timeout(200)
    else:  # the worst case: the next draft's button is now under the pointer
        expect(first.status).to_be_visible()
        page.evaluate("document.getAnimations().forEach(each => { each.pause(); each.currentTime = 200 })")
        box = second.button("Approve").bounding_box()
    page.mouse.click(box["x"] + 5, box["y"] + 5)
    first.until_posted()
    expect(first.status).to_contain_text("ada approved it")
    expect(page.get_by_role("alert")).to_have_count(0)
    assert [len(card.log.get(card.key).decisions) for card in (first, second)] == [1, 0]


def test_what_is_posted_is_what_was_in_sight(cards, page):
    first, second, third = cards(3)
    first.type("Only for the first.")
    expect(first.preview).to_be_hidden()
    first.press("Approve this text")
    first.until_posted()
    page.go_back()
    second.press("Approve")
    second.until_posted()
    assert (first.said(), second.said()) == (["Only for the first."], [second.text])

    third.type("Typed, and **folded** away.")
    third.shown.get_by_text("Edit", exact=True).press("Enter")
    third.press("Approve")
    expect(page.get_by_role("alert")).to_contain_text("saved and not approved")
    expect(third.preview.locator("strong")).to_have_text("folded")
    assert third.log.get(third.key).state == "draft"


def test_whoever_comes_second_is_told_who_decided_and_keeps_their_text(cards, page, desk):
    (card,) = cards(1)
    card.type("Too late.")
    review.approve(desk.workspace, DraftRef(card.ref), "grace")
    card.until_posted()
    card.press("Reject")
    expect(page.get_by_role("alert")).to_contain_text("had no effect")
    expect(page.get_by_role("alert")).to_contain_text("grace approved it. That was posted.")
    expect(card.shown.locator(".kept")).to_contain_text("Too late.")


def test_own_wording_is_kept_beside_the_proposal_for_a_new_log(cards, page, desk):
    saved, approved, typing = everyone = cards(3)
    saved.type("Saved words.")
    approved.type("Approved words.")
    approved.press("Approve this text")
    approved.until_posted()
    typing.type("Unsaved words.")
    for card in everyone:
        desk.server.deliver(desk.tracker.say(card.number, f"reporter{card.number}", crash_log()))
    eventually(lambda: all("same bug" in (card.log.get(card.key).body or "") for card in everyone))
    typing.press("Approve this text")
    expect(page.get_by_role("alert")).to_contain_text("changed after you read it")
    for card, words in zip(everyone, ("Saved", "Approved", "Unsaved"), strict=True):
        expect(card.preview).to_contain_text("Likely the same bug")
        expect(card.shown.locator(".kept")).to_contain_text(f"{words} words.")
    saved.press("Use this wording")
    expect(saved.preview).to_have_text("Saved words.")
    assert typing.said() == []


def test_every_box_is_saved_even_after_the_sign_in_has_ended(cards, page, desk):
    first, second, untouched = cards(3)
    first.type("One.")
    second.type("Two.")
    expire_sign_ins(desk.workspace)
    first.press("Save and preview")
    enter_token(page)
    expect(page.locator(".comment")).to_have_text(["One.", "Two.", untouched.text])
    expect(page.get_by_role("status")).to_have_count(2)


def test_paging_keeps_its_place_and_what_was_typed(cards, page, desk):
    *front, decided, following = cards(drafts_page.DRAFTS_A_PAGE + 2)
    front[0].type("Typed before turning.")
    page.get_by_role("button", name="Later drafts").click()
    for card in front[1:4]:
        review.reject(desk.workspace, DraftRef(card.ref), "grace")
    decided.press("Reject")
    expect(page.locator(".comment")).to_have_text([decided.text, following.text])
    page.get_by_role("button", name="Earlier drafts").click()
    expect(front[0].preview).to_have_text("Typed before turning.")


def test_text_that_the_log_cannot_take_is_handed_back(cards, desk):
    (card,) = cards(1)
    name = draft_name(card.log.get(card.key))
    long = desk.server.api("POST", "/drafts", data={f"text {name}": "x" * 65_001, "do": f"post {name}"})
    card.log.forget(card.key)
    gone = desk.server.api("POST", "/drafts", data={f"text {name}": "Orphaned words.", "do": f"save {name}"})
    assert (long.status_code, gone.status_code) == (409, 409)
    assert "x" * 65_001 in long.text and "Orphaned words." in gone.text
    for nonsense in ("approve", f"publish {name}"):
        assert desk.server.api("POST", "/drafts", data={"do": nonsense}).status_code == 400


def test_a_label_is_decided_apart_from_the_comment(cards, desk, page):
    (card,), github, name = cards(1), desk.tracker.github, "area/<b>tiles</b>"
    card.log.add(Action(thread=card.ref, slot=LABEL, state="draft", body=name, proposed=name))
    card.press("Reject")
    card.key, card.shown = Key(card.ref, LABEL), page.get_by_role("region", name=f"Label for {card.ref}")
    expect(card.shown).to_contain_text(f"Add the label {name}")
    card.press("Approve")
    eventually(lambda: card.log.get(card.key).error)
    page.reload()
    expect(card.shown.get_by_role("status")).to_contain_text("no such label")
    define_labels(github, REPO, name)
    card.press("Approve")
    card.until_posted()
    assert (github.thread(REPO, card.number).labels, card.said()) == ((name,), [])
    card.log.forget(Key(card.ref))

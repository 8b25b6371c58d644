"""Nothing of a private repository is said in any other, and nothing that people wrote comes alive."""

import re
from math import inf

import pytest
from markdown_it import MarkdownIt

from bot.actions.writer import WITHDRAWN
from bot.commands.parse import calls_in
from bot.events.catch_up import catch_up
from tests.builders import REPO, comment, crash_log, issue, pull
from tests.tracker import TITLE

SECRET = "acme/skunkworks"
EVERY_QUESTION = ["/seenit", "/seenit why", "/seenit search tiling loop nest", f"/seenit search {SECRET}"]


def ask_everything(tracker, bot, number):
    bot.serve(*(tracker.say(number, "curious", question) for question in EVERY_QUESTION))
    return "\n".join(tracker.said(number)).replace(f"`{SECRET}`", "")


def test_a_private_repository_shows_only_in_its_own_comments(tracker, bot):
    bot.configure({REPO: "auto", SECRET: "auto"})
    tracker.github.repo(SECRET, private=True)
    bot.serve(tracker.open(1, f"{TITLE} on Codename", repo=SECRET), tracker.open(2, repo=SECRET), tracker.open(3))
    fix = pull(4, "Fix tiling for Codename", f"Fixes #1 and fixes {REPO}#3", repo=SECRET)
    bot.workspace.store.save([fix])
    bot.workspace.index.fill_vectors()
    said = ask_everything(tracker, bot, 3)
    assert len(tracker.said(3)) == len(EVERY_QUESTION)
    assert not re.search("skunkworks|Codename", said)
    assert f"{SECRET}#1" in tracker.said(2, repo=SECRET)[0]


@pytest.mark.parametrize("answer", ["public", "private", "missing", "down"])
def test_an_imported_repository_is_cited_only_once_github_calls_it_public(tracker, bot, answer):
    bot.workspace.store.save([issue(1, TITLE, crash_log(), repo=SECRET)])
    if answer != "missing":
        tracker.github.repo(SECRET, private=answer == "private")
    tracker.github.fail(503, path=SECRET, times=inf if answer == "down" else 0)
    bot.serve(tracker.open(2))
    assert ("skunkworks" in ask_everything(tracker, bot, 2)) == (answer == "public")
    assert len(tracker.github.requests("GET", SECRET)) == 1


@pytest.mark.parametrize("is_in_sight", [True, False])
def test_an_imported_repository_that_goes_private_is_noticed_without_a_delivery(tracker, bot, is_in_sight):
    bot.workspace.store.save([issue(1, TITLE, crash_log(), repo=SECRET)])
    tracker.github.repo(SECRET)
    bot.serve(tracker.open(2))
    assert "skunkworks" in tracker.said(2)[0]
    tracker.github.repo(SECRET, private=True)
    if not is_in_sight:
        del tracker.github.repos[SECRET]
    catch_up(bot.workspace)
    bot.write()
    assert tracker.said(2)[0].startswith(WITHDRAWN)


def test_going_private_takes_back_what_was_said_and_a_late_event_does_not_undo_it(tracker, bot):
    late = tracker.open(5, repo=SECRET)
    bot.serve(tracker.open(1, repo=SECRET), tracker.open(2), tracker.say(2, "curious", "/seenit similar"))
    assert ["skunkworks" in said for said in tracker.said(2)] == [True, True]
    tracker.github.repo(SECRET, private=True)
    bot.serve(tracker.repo_event("privatized", SECRET), late)
    assert [said.partition("\n")[0] for said in tracker.said(2)] == [WITHDRAWN, "No similar report found."]
    assert "skunkworks" not in ask_everything(tracker, bot, 2)

    tracker.github.repo(SECRET, private=False)
    bot.serve(tracker.repo_event("publicized", SECRET))
    assert "skunkworks" in ask_everything(tracker, bot, 2)


TOKEN = "ghs_123456_" + "aB3" * 30
NASTY = [
    "@acme/team #1 GH-2",
    "<img src=x onerror=alert(1)> `` ` [a](http://example.invalid)",
    "Duplicate of #1",
    "/seenit stop",
    "<!-- seenit triage 0123456789abcdef -->",
    f"with {TOKEN}",
]


@pytest.mark.parametrize("text", NASTY)
def test_what_people_wrote_stays_text(tracker, bot, text):
    log = crash_log(f"tile size must divide the loop bound {text}")
    workaround = comment(1, f"As a workaround, you can pass --no-tiling {text}")
    bot.workspace.store.save([issue(7, f"{text} tiling", log, comments=(workaround,))])
    bot.serve(tracker.open(2, f"{text.replace('#1', '#9')} tiling", log))  # or it would have linked the original itself
    for command in ("", "why", f"search tiling {text}", f"duplicate x {text} #8 #9", text):
        bot.serve(tracker.say(2, "curious", f"/seenit {command}"))
    assert len(tracker.said(2)) == 6
    for said in tracker.said(2):
        body = said.rpartition("\n")[0]
        tokens = [child for block in MarkdownIt().parse(body) for child in block.children or [block]]
        live = " ".join(token.content for token in tokens if token.type == "text" and token.level < 2)
        assert not re.search(r"@\w|GH-\d|(?<!\w)#\d", live)
        assert {token.content for token in tokens if "html" in token.type} <= {"<sub>", "</sub>"}
        assert all("github.com/acme/" in token.attrs["href"] for token in tokens if token.type == "link_open")
        assert not re.search(rf"(?i)duplicate\s+of|<!-- seenit|{TOKEN[-20:]}", body)
        assert not calls_in(said)

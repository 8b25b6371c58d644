"""A real server rewrites whatever rests on text that changes or goes, whether or not a delivery tells of it."""

import json

from bot.actions.writer import WITHDRAWN
from tests.builders import REPO

GATED, QUIET = "acme/gated", "acme/quiet"
SECRET = "hunter2pass"


def is_stored(site, text):
    return any(text.encode() in path.read_bytes() for path in site.server.home.rglob("*") if path.is_file())


def undo(site, number, said, how, text="Never mind."):
    """A comment is edited or deleted, seen or unseen."""
    event = site.resay(number, said, text) if "edited" in how else site.unsay(number, said.payload["comment"]["id"])
    if "unseen" not in how:
        site.tell(event)


def test_quotations_and_corrections_follow_their_comments(site):
    second, third = (site.file("question", f"Question {letter}", body="How?") for letter in "ab")
    cases = {}
    for how, word in {"edited": "key", "deleted": "lock", "edited unseen": "door", "deleted unseen": "bolt"}.items():
        original, asking = site.file(word), site.file("other", word, body="")
        remedy = site.write(original, "user", f"I worked around it by passing `--license-key={SECRET}`.")
        site.write(later := site.file(word), "curious", "/seenit similar")
        correction = site.write(asking, "ada", f"/seenit duplicat #{second}")
        site.tell(site.resay(asking, correction, f"/seenit duplicate #{second}"))
        cases[how] = original, remedy, later, asking, correction
    for _, _, later, asking, _ in cases.values():
        assert [SECRET in text for text in site.settled(later)] == [True, True]
        assert [f"#{second}]" in text for text in site.said(asking)] == [True]

    for how, (original, remedy, _, asking, correction) in cases.items():
        undo(site, original, remedy, how)
        undo(site, asking, correction, how, f"/seenit duplicate #{third}")
    site.server.run_job("sync")
    stored = [json.loads(line) for line in site.server.run("export").stdout.splitlines()]
    threads = {each["thread"]["number"]: each["thread"] for each in stored if "thread" in each}
    for how, (original, _, later, asking, _) in cases.items():
        assert [(f"#{original}]" in text, SECRET in text) for text in site.said(later)] == [(True, False)] * 2
        replies, taught = site.said(asking), [each["target"][1] for each in threads[asking].get("corrections", ())]
        if "edited" in how:
            assert f"#{third}]" in replies[0] and taught == [str(third)]
        else:
            assert all(reply.startswith(WITHDRAWN) for reply in replies)  # or deleted, if it had quoted the typo
            assert not taught and SECRET not in site.ever_said(later)
        site.tell(*(site.comment_event("edited", later, own) for own in site.ours(later)))  # as GitHub would
    site.server.settle()
    site.server.run_job("housekeeping")
    assert not is_stored(site, SECRET)


def test_a_reply_follows_a_title_and_the_command_itself(site):
    titled = site.file("title", "Zebra stripes fail with key Zx81Qp", body="", repo=QUIET)
    number = site.file("title", "Hello", body="", repo=QUIET)
    asked = site.write(number, "curious", "/seenit search zebra stripes quokka", repo=QUIET)
    assert "Zx81Qp" in site.settled(number, repo=QUIET)[0]
    site.tell(site.change("edited", titled, title="Zebra stripes fail", repo=QUIET))
    assert "`Zebra stripes fail`" in site.settled(number, repo=QUIET)[0]
    site.tell(site.resay(number, asked, "/seenit search zebra stripes", repo=QUIET))
    assert ["quokka" in reply for reply in site.settled(number, repo=QUIET)] == [False]


def test_comments_are_still_taken_back_after_a_transfer(site):
    original = site.file("ledger")
    remedy = site.write(original, "user", "Workaround: pass `--seal-ledgers`.")
    first, second = site.file("ledger"), site.file("ledger")
    site.write(first, "curious", "/seenit similar")
    site.server.settle()
    site.tell(*site.transfer(first, QUIET, 9001), *site.transfer(second, QUIET, 9002)[::-1])
    site.write(9002, "ada", "/seenit wrong", repo=QUIET)
    assert [text.startswith(WITHDRAWN) for text in site.settled(9002, repo=QUIET)] == [True, False]
    assert ["--seal-ledgers" in text for text in site.said(9001, repo=QUIET)] == [True, True]
    undo(site, original, remedy, "edited")
    comment, reply = site.settled(9001, repo=QUIET)
    assert comment.startswith(WITHDRAWN) and f"#{original}]" in reply and "--seal-ledgers" not in reply


def test_with_approval_a_private_citation_goes_at_once_whatever_waits(site):
    def decide(verb, number):
        listed = site.server.api("GET", "/drafts").text
        name = next(line for line in listed.split('"') if line.startswith(f"{verb} {GATED}#{number} "))
        site.server.api("POST", "/drafts", data={"do": name})

    words = ("engine", "piston", "valve")
    for word in words:
        site.file(word, repo="acme/runtime")
    other_crash = site.github.thread(REPO, site.file("wheel")).body
    _, waiting, rejected = numbers = [site.file(word, repo=GATED) for word in words]
    site.server.settle()
    for number in numbers:
        decide("approve", number)
    site.tell(*(site.change("edited", number, body=other_crash, repo=GATED) for number in (waiting, rejected)))
    assert all("acme/runtime#" in site.settled(number, repo=GATED)[0] for number in numbers)
    decide("reject", rejected)
    site.github.repo("acme/runtime", private=True)
    site.tell(site.repo_event("privatized", "acme/runtime"))
    assert [text.startswith(WITHDRAWN) for number in numbers for text in site.settled(number, repo=GATED)] == [True] * 3
    assert f"approve {GATED}#{waiting} " in site.server.api("GET", "/drafts").text


def test_a_deleted_repository_leaves_no_title_in_a_sweep_or_anywhere_else(site):
    for _ in range(2):
        site.file("attic", "The marmalade pass stops", repo="acme/attic")
    citing = site.file("attic")
    assert "acme/attic#" in site.settled(citing)[0]
    assert "marmalade" in site.server.run("sweep", "acme/attic").stdout
    site.tell(site.repo_event("deleted", "acme/attic"))
    assert site.settled(citing)[0].startswith(WITHDRAWN)
    assert not is_stored(site, "marmalade")

"""A tracker whose people label one kind of report alike, and reports that lack things."""

from tests.builders import REPO, crash_log, day
from tests.standin.routes.comments import grant
from tests.standin.routes.labels import define_labels
from tests.standin.world import now

LABEL = "area/polyhedral"
SLOW = "[polyhedral] Tiling a deep loop nest is slow"
BARE_LOG = crash_log()
SOURCE = "```mlir\nfunc.func @f() {\n  return\n}\n```"
COMMAND_AND_VERSION = "I ran `acme-opt --tile-loops in.mlir`, version 2.4.1."
REQUESTS = {"reproducer": "A reproducer", "command": "The command", "version": "The version", "log": "The log"}


def labelled_history(tracker, repo=REPO):
    """Its events. Ada maintains it."""
    define_labels(tracker.github, repo, LABEL, "area/parser", "bug")
    grant(tracker.github, repo, "ada", "triage")
    nests = ("a stencil", "a convolution", "a matrix product")
    titles = (f"[polyhedral] Tiling {nest} is slow" for nest in nests)
    return [
        tracker.open(at, title, "", repo=repo, labels=(LABEL,), created_at=day(at), updated_at=now())
        for at, title in enumerate(titles, 1)
    ]


def slow_report(tracker, number=10, **fields):
    return tracker.open(number, SLOW, "", **fields)


def labels_on(tracker, number=10, repo=REPO):
    return tracker.github.thread(repo, number).labels


def asked_on(tracker, number, repo=REPO):
    """What the issue's one comment asks for, or None if there is no comment."""
    (said,) = [body for body in tracker.said(number, repo=repo) if "seenit triage" in body] or [None]
    return said and [part for part, words in REQUESTS.items() if words in said]

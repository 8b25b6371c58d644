"""What the sweep's tests share."""

from bot.sweep import sweep
from tests.builders import REPO, crash_log, day, issue, pull

TITLE = "acme-opt crashes while tiling a loop nest"
FREED_TITLE = "Use after free in the buffer pass"
FREED = crash_log("buffer was freed while a view is alive", ("freeBuffer", "releaseViews", "BufferPass::run"))


def swept(workspace, threads, repo=REPO, **options):
    workspace.store.save(threads)
    workspace.index.fill_vectors()
    return sweep(workspace, repo, **options)


def numbers(result, kind, state="undecided"):
    return [[int(cited.ref.id) for cited in finding.issues] for finding in result.section(kind, state)]


def closed(number, title, body, **fields):
    return issue(number, title, body, state="closed", closed_at=day(number + 0.1), **fields)


def ids(result):
    return {finding.kind: finding.id for finding in result.findings}


BACKLOG = [
    *(issue(number, TITLE, crash_log(), author=f"reporter{number}") for number in (1, 2, 3)),
    closed(4, TITLE, crash_log()),
    issue(5, "The install guide names an old Python", "Please update the docs."),
    issue(6, FREED_TITLE, FREED),
    pull(7, "Keep views alive", "Fixes #6."),
]

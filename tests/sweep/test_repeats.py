"""A sweep that goes on from the last one."""

import pytest
from msgspec.structs import replace

from bot.sweep import is_current, last_sweep, sweep
from bot.workspace import Workspace
from index.store.repos import RepoInfo
from index.threads.refs import thread_ref
from tests.builders import REPO, comment, crash_log, day, issue, pull
from tests.history.clones import LLVM, Clone
from tests.sweep.backlog import FREED, FREED_TITLE, TITLE, closed, numbers, swept

HUNG = crash_log("the worklist must shrink", ("drainList", "foldAll", "FoldPass::run"))
BEFORE = [
    issue(1, TITLE, crash_log()),
    issue(2, "Folding never ends", HUNG),
    issue(3, "Folding never ends", HUNG),
    closed(4, FREED_TITLE, FREED),
    issue(5, "The install guide names an old Python", comments=(comment(6, "Fixed by #8."),)),
    issue(6, FREED_TITLE, FREED),
    pull(8, "Name the present Python", state="open"),
    issue(9, "Add a logo"),
]


def said(result):
    return [(finding.kind, finding.issues, finding.fix, finding.quotations) for finding in result.findings]


@pytest.mark.parametrize(
    ("change", "new"),
    [
        (issue(10, TITLE, crash_log()), [[1, 10]]),
        (pull(11, "Keep views alive", "Fixes #4."), [[6]]),
        (pull(8, "Name the present Python", updated_at=day(9)), [[5]]),
        (issue(2, "A typo in the manual", "It says teh.", updated_at=day(9)), []),
    ],
    ids=["a new copy", "a twin is fixed", "a named fix is merged", "an original is rewritten"],
)
def test_a_repeat_finds_what_a_whole_sweep_does_and_marks_what_is_new(workspace, change, new):
    first = swept(workspace, BEFORE)
    repeat = swept(workspace, [change])
    assert first.examined is None and 0 < repeat.examined <= 3
    assert [[each.ref.number for each in finding.issues] for finding in repeat.findings if finding.is_new] == new
    assert said(first) != said(repeat) == said(sweep(workspace, REPO, thorough=True))


def test_nothing_is_examined_again_unless_something_changed(workspace):
    first = swept(workspace, BEFORE)
    repeat = sweep(workspace, REPO)
    assert (repeat.examined, repeat.findings) == (0, first.findings)
    workspace.store.repos.put("acme/secret", RepoInfo(private=True))
    assert sweep(workspace, REPO).examined is None


def test_a_thread_that_is_deleted_during_a_sweep_is_not_kept(workspace):
    def delete(done):
        if done:
            workspace.store.delete(thread_ref(REPO, 2))

    threads = [replace(each, title="A secret title") if each.number == 2 else each for each in BEFORE]
    assert numbers(swept(workspace, threads), "duplicates") == [[2, 3]]
    assert not sweep(workspace, REPO, delete, fresh=True).findings
    assert "secret" not in str(workspace.store.facts("sweep", dict).all())


def test_a_kept_sweep_repeats_no_title_or_comment_that_has_changed_since(workspace):
    def change(number, **fields):
        workspace.store.change(thread_ref(REPO, number), lambda thread: replace(thread, **fields))
        return str(last_sweep(workspace, REPO))

    fixed = issue(5, "Rounding with hunter2", comments=(comment(6, "Fixed by #8, says opensesame."),))
    swept(workspace, [fixed, pull(8, "Round with swordfish")])
    assert "opensesame" in change(8, title="Round")
    kept = change(5, title="Rounding")
    assert ("hunter2" in kept, "swordfish" in kept, "opensesame" in kept) == (False, False, True)
    assert "opensesame" not in change(5, comments=())


def test_a_kept_sweep_quotes_a_log_only_while_a_report_has_it(workspace):
    first = swept(workspace, BEFORE[1:3])
    assert "worklist" in first.findings[0].evidence
    workspace.store.change(thread_ref(REPO, 2), lambda thread: replace(thread, labels=("bug",)))
    assert last_sweep(workspace, REPO).findings == first.findings
    workspace.store.save(issue(number, "Folding never ends", "Removed.", updated_at=day(9)) for number in (2, 3))
    assert "worklist" not in str(last_sweep(workspace, REPO))


def test_a_kept_sweep_names_no_owner_that_has_gone_private(workspace):
    log = "circt-opt: /src/circt/lib/Dialect/HW/HWOps.cpp:12: void circt::hw::renamePorts(): Assertion `ok' failed."
    assert swept(workspace, [issue(1, "It aborts", log, repo=LLVM)], LLVM).section("elsewhere")
    workspace.store.update_repo("llvm/circt", private=True)
    assert last_sweep(workspace, LLVM).findings == ()


def test_a_kept_sweep_is_not_current_after_a_calibration(workspace):
    kept, calibrated = swept(workspace, BEFORE[:3]), Workspace(workspace.settings)
    calibrated.weights = replace(workspace.weights, rankers={})
    assert (is_current(workspace, kept), is_current(calibrated, kept)) == (True, False)


def test_a_repository_of_which_only_commits_are_stored_has_no_findings(workspace, tmp_path):
    clone = Clone(tmp_path / "clone", REPO, workspace.store)
    for when, message in enumerate(("Start", "Round the tile size down"), 1):
        clone.add(when, message, {"lib/Tiling.cpp": f"int size = {when};"})
    clone.read()
    assert swept(workspace, []).findings == ()

import pytest

from bot.drafting import preview
from bot.triage.fixed_by import issues_fixed_by
from bot.triage.report import Report, report_of
from tests.builders import REPO, comment, crash_log, day, issue, pull

OTHERS = [pull(20, "Rename the release scripts"), pull(21, "Speed up the lexer", "Skip whitespace in bulk.")]


def ask(workspace, threads, body=None, title="It stops", **fields):
    workspace.store.save([*threads, *OTHERS])
    workspace.index.fill_vectors()
    return preview(workspace, Report(repo=REPO, title=title, body=body or crash_log(), **fields))


@pytest.mark.parametrize(
    ("changes", "role", "state"),
    [
        ([pull(2, "Round the last tile up", "Fixes #1", state="open", is_draft=True)], "fix", "draft"),
        ([pull(2, "Round the last tile up", "Fixes #1", state="open")], "fix", "open"),
        ([pull(2, "Disable tiling of ragged loops as a workaround", "Fixes #1")], "workaround", "merged"),
        ([pull(2, "Round up", "Fixes #1"), pull(3, 'Revert "Round up"', f"Reverts {REPO}#2")], "fix", "reverted"),
    ],
)
def test_only_a_merged_fix_is_called_the_fix(workspace, changes, role, state):
    result = ask(workspace, [issue(1, "Tiling aborts", crash_log(), state="closed", closed_at=day(4)), *changes])
    named = next(fix for fix in result.fixes if fix.ref.id == "2")
    assert (named.role, named.state) == (role, state)
    assert "pull/2)" in result.comment
    assert "fixed" not in result.comment
    assert "**Fix:**" not in result.comment


def test_the_fix_of_a_look_alike_is_not_offered(workspace):
    alike = issue(1, "Tiling aborts", crash_log(), state="closed", closed_at=day(4))
    body = crash_log(callers=("splitTile", "peelVectorLoop", "runPeeling"))
    result = ask(workspace, [alike, pull(2, "Round the last tile up", "Fixes #1")], body, title="Tiling aborts")
    assert result.similar[0].verdict == "related"
    assert [fix.verdict for fix in result.fixes if fix.via] == ["weak"]


def test_a_culprit_is_not_inferred_to_be_the_fix(workspace):
    culprit = pull(1, "Assert in splitTile that the tile size must divide the loop bound", files=("lib/Tiling.cpp",))
    result = ask(workspace, [culprit, issue(2, "Tiling aborts", crash_log(), comments=(comment(3, "Bisected to #1"),))])
    assert [fix.role for fix in result.fixes if fix.ref == culprit.ref] == ["culprit"]


def test_an_unlinked_fix_is_inferred_and_marked_so(workspace):
    fix = pull(
        5,
        "Handle a ragged last tile in splitTile",
        "The tile size need not divide the loop bound.",
        files=("lib/Tiling.cpp",),
    )
    first = ask(workspace, [fix], title="Tiling aborts on a ragged last tile", created_at=day(4)).fixes[0]
    assert (first.ref, first.basis) == (fix.ref, "inferred")
    assert "`Tiling.cpp`" in first.evidence


def test_a_build_error_finds_the_bump_that_dealt_with_its_symbol(workspace):
    bump = pull(5, "Update LLVM to 0123abcd", "Upstream removed getShapedExtent, so we call getExtent now.")
    later_bump = pull(6, "Update LLVM to 4567abcd", "No changes were needed.")
    result = ask(workspace, [bump, later_bump], "Ops.cpp:5:9: error: 'getShapedExtent' was not declared in this scope")
    assert (result.fixes[0].ref, result.fixes[0].role) == (bump.ref, "bump")
    assert "`getShapedExtent`" in result.comment


def test_a_pull_request_lists_the_open_issues_that_it_may_fix(workspace):
    fix = pull(5, "Handle a ragged last tile in splitTile", "Fixes #2", state="open")
    closed = issue(3, "Tiling aborts on a ragged last tile", state="closed", closed_at=day(4))
    workspace.store.save(
        [issue(1, "Tiling aborts on a ragged last tile", crash_log()), issue(2, "Odd loops"), closed, fix]
    )
    workspace.index.fill_vectors()
    assert [(found.via[-1], found.basis) for found in issues_fixed_by(workspace, fix)] == [
        ("2", "claimed"),
        ("1", "inferred"),
    ]


@pytest.mark.parametrize(
    ("said", "is_named"), [("Maybe #2 fixes this, not sure.", False), ("Fixed by #99, once it lands.", True)]
)
def test_a_guess_or_an_unseen_change_is_not_called_the_fix(workspace, said, is_named):
    result = ask(workspace, [issue(1, "Tiling aborts", crash_log(), comments=(comment(3, said),)), pull(2)])
    assert ("**Named as the fix:**" in result.comment) == is_named
    assert "**Possible fix:**" not in result.comment
    assert not any(fix.is_settled for fix in result.fixes)


def test_a_reports_own_culprit_is_not_its_fix_because_it_fixed_an_earlier_report(workspace):
    earlier = issue(1, "Tiling aborts", crash_log(), comments=(comment(2.5, "Fixed by #2."),))
    again = issue(3, "Tiling aborts", crash_log(), author="ada", comments=(comment(4, "Bisected to #2."),))
    workspace.store.save([earlier, pull(2, "Round the last tile up"), again])
    workspace.index.fill_vectors()
    result = preview(workspace, report_of(again))
    assert result.similar[0].verdict == "likely"
    assert [(fix.role, fix.via) for fix in result.fixes] == [("culprit", None)]

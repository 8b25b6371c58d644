"""Fixes that nothing links, by their diffs."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.drafting import preview
from bot.triage.fixed_by import issues_fixed_by
from bot.triage.report import Report
from index.history.diffs import parse_diffs
from index.store.importing import import_files
from index.threads.refs import thread_ref
from tests.builders import REPO, crash_log, day, issue, pull

REPRODUCER = """define i32 @halve(i32 %bound, ptr %tile) {
  %rest = urem i32 %bound, 7
  %wide = zext i32 %rest to i64
  store volatile i64 %wide, ptr %tile
  ret i32 %rest
}
"""
REPORT = f"{crash_log()}\n```llvm\n{REPRODUCER}```"
# Their titles say nothing, so only the diff can tell #4 from the others.
CHANGES = {
    number: {
        f"test/case{number}.ll": REPRODUCER if number == 4 else f"define void @case{number}() {{\n  ret void\n}}\n"
    }
    for number in range(1, 8)
}


def as_patch(text):
    return "@@ -0,0 +1 @@\n+" + text.replace("\n", "\n+")


def from_git(workspace, clone, _):
    git = clone(REPO)
    git.add(0, "Start")
    for number, files in CHANGES.items():
        git.add(number, f"Handle one more case (#{number})", files)
    git.read()


def pushed_directly(workspace, clone, _):
    git = clone(REPO)
    git.add(0, "Start")
    for number, files in CHANGES.items():
        git.add(number, "Handle one more case", files)
    git.read()
    return git.run("rev-parse", "HEAD~3")


def from_patches(workspace, _, folder):
    records = [
        {
            "url": f"https://github.com/{REPO}/pull/{number}",
            "title": "Handle one more case",
            "createdAt": day(number).isoformat(),
            "mergedAt": day(number).isoformat(),
            "files": [{"filename": path, "patch": as_patch(text)} for path, text in files.items()],
        }
        for number, files in CHANGES.items()
    ]
    (folder / "pulls.json").write_text(json.dumps(records))
    for changed in (len(records), 0):
        assert import_files(workspace.store, [folder / "pulls.json"], lambda _: None).changed == changed
    assert not workspace.store.get(thread_ref(REPO, 4)).patches
    workspace.store.save([pull(4, "Handle one more case")])  # a copy without patches takes nothing away


@pytest.mark.parametrize("fill", [from_git, pushed_directly, from_patches])
def test_a_change_that_adds_the_reproducer_as_a_test_is_the_fix(fill, workspace, clone, tmp_path):
    fix = fill(workspace, clone, tmp_path) or "4"
    workspace.index.fill_vectors()

    def ask(filed):
        return preview(workspace, Report(repo=REPO, title="It aborts", body=REPORT, created_at=filed))

    for filed in (None, day(0)):
        first, second, *_ = ask(filed).fixes
        assert (first.ref.id, first.verdict, second.verdict) == (fix, "likely", "weak")
        assert "a test like the reproducer" in first.evidence
    assert ask(day(100)).comment is None  # it was merged long before this report


def test_an_inferred_fix_is_placed_against_the_reporters_release_or_commit(workspace, clone):
    git = clone(REPO)
    git.add(0, "Start")
    shas = {number: git.add(number, f"Handle one more case (#{number})", files) for number, files in CHANGES.items()}
    git.run("tag", "v1.0.0", shas[3])
    git.read()
    workspace.index.fill_vectors()

    def ask(version):
        return preview(workspace, Report(repo=REPO, title="It aborts", body=f"{REPORT}\nVersion: {version}"))

    assert "You run `1.0.0`; this change came after it." in ask("1.0.0").comment  # it is not called the fix
    git.run("tag", "v2.0.0", shas[6])
    git.read()
    assert "Released in `v2.0.0`; you run `1.0.0`." in ask("1.0.0").comment
    assert f"you run `{shas[3][:7]}`." in ask(f"1.0.0rc20260104 @ {shas[3]}").comment
    for result in map(ask, ("2.0.0", f"2.0.0rc20260106 @ {shas[5]}")):
        assert (result.fixes[0].in_build, result.fixes[0].verdict, result.comment) == (True, "related", None)


def test_a_change_that_quotes_the_error_is_shown_however_it_scores(workspace):
    error = "a.mlir:2:6: error: 'arith.maximumf' op requires the same type for all operands and results"
    others = [pull(number, "Let `arith.maximumf` require the same type for all operands") for number in range(1, 20)]
    workspace.store.save([*others, pull(20, "Split reductions of mixed precision", f"```\n{error}\n```")])
    workspace.index.fill_vectors()
    (fix,) = (each for each in preview(workspace, Report(repo=REPO, body=error)).fixes if each.ref.id == "20")
    assert fix.verdict != "weak" and "shows the same failure" in fix.evidence


def test_a_renamed_test_finds_a_fix_and_its_issue_among_many_with_closer_words(workspace):
    renamed = "; CHECK: urem\n" + REPRODUCER.replace("%rest", "%r").replace("%bound", "%n").replace("halve", "f")
    patches = {number: {f"test/{number}.ll": as_patch(CHANGES[1]["test/case1.ll"])} for number in range(1, 50)}
    others = [pull(at, "It aborts in splitTile", crash_log(), patches=own) for at, own in patches.items()]
    fix = pull(50, "Mind the remainder", patches={"test/new.ll": as_patch(renamed)})
    alike = [issue(number, "Mind the remainder") for number in range(60, 70)]
    workspace.store.save([*others, fix, *alike, issue(0, "Wrong code", f"```llvm\n{REPRODUCER}```")])
    workspace.index.fill_vectors()
    fixes = preview(workspace, Report(repo=REPO, title="It aborts", body=REPORT)).fixes
    assert any(each.ref == fix.ref and "a test like the reproducer" in each.evidence for each in fixes)
    assert issue(0).url in [each.via for each in issues_fixed_by(workspace, fix)]


@given(st.lists(st.text(st.characters(exclude_characters="\n", exclude_categories=["Cs"]))))
def test_no_added_line_passes_for_a_header(lines):
    lines = [*lines, "diff --git a b", "0" * 40, "@@ -1 +1 @@", "++ b"]
    (diff,) = parse_diffs([b"@@ -1 +1 @@ void f()\n", *(f"+{line}\n".encode() for line in lines)], "a.cpp")
    assert diff.added == "".join(f"{line}\n" for line in lines)

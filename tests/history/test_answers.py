"""Releases, pins and missing names, with no GitHub."""

import pytest

from bot.drafting import draft, preview
from bot.groups.night import as_bug
from bot.lookup.show import show
from bot.pins.model import PinnedBy
from bot.replay.run import replay
from bot.triage.report import Report
from index.threads.refs import thread_ref
from tests.builders import REPO, comment, crash_log, day, issue
from tests.history.clones import LLVM

FIRST, SECOND, THIRD = "acme/first", "acme/second", "acme/third"


def known(workspace, number, repo=REPO):
    return show(workspace, thread_ref(repo, number))


def test_a_release_is_a_proper_tag_that_has_the_change(workspace, clone):
    git = clone(REPO)
    git.add(1, "Start")
    git.do("branch", "release")
    backported = git.add(2, "Round the tile size down (#2)", {"a": "1"})
    reverted = git.add(3, "Peel the last iteration (#3)", {"b": "1"})
    git.add(4, "Fold loops (#4)")
    for tag in ("v2.0.0rc1", "2.0.0.dev20260104", "nightly-2026.01.04"):
        git.run("tag", tag)
    git.do("revert", reverted, at=day(5))
    git.do("tag", "-a", "-m", "Release", "v2.0.0", at=day(9))
    git.add(10, "Too late (#5)")
    git.do("checkout", "release")
    git.do("cherry-pick", "-x", backported, at=day(6))
    git.run("tag", "v1.0.1")
    git.read()
    assert [known(workspace, number).released_in for number in (2, 3, 4, 5)] == ["v1.0.1", None, "v2.0.0", None]


def test_a_release_may_be_tagged_with_the_projects_name(clone):
    git = clone("iree-org/iree")
    git.add(1, "Start")
    for tag in ("iree-3.0.0", "iree-3.1.0rc20250101", "candidate-20241104.1068", "runtime-1.2.0"):
        git.run("tag", tag)
    git.read()
    assert [release.tag for release in git.store.history.releases(git.repo)] == ["iree-3.0.0"]


def test_the_comment_names_the_release_and_the_one_that_the_reporter_runs(workspace, clone):
    git = clone(REPO)
    git.add(0, "Start")
    git.run("tag", "v3.1.0")
    git.add(2, "Round the tile size down (#2)\n\nFixes #1")
    git.run("tag", "v3.2.0")
    git.read()
    workspace.store.save([issue(1, "Tiling aborts", crash_log(), state="closed", closed_at=day(2))])
    workspace.index.fill_vectors()

    def said(version):
        return preview(workspace, Report(repo=REPO, title="Tiling aborts", body=f"{crash_log()}\nVersion: {version}"))

    assert "Fixed in `v3.2.0`; you run `3.1.0`." in said("3.1.0").comment
    assert not said("3.2.0").fixes[0].later_than_build


def test_the_fix_of_a_look_alike_is_placed_against_the_release_too(workspace, clone):
    git = clone(REPO)
    git.add(0, "Start")
    git.add(2, "Round the tile size down (#2)\n\nFixes #1")
    git.run("tag", "v3.2.0")
    git.read()
    workspace.store.save([issue(1, "Tiling aborts", crash_log(), state="closed", closed_at=day(2))])
    workspace.index.fill_vectors()
    log = crash_log(callers=("splitTile", "tileLoopNest", "peelLoops"))
    result = preview(workspace, Report(repo=REPO, body=f"{log}\nVersion: 3.2.0", created_at=day(9)))
    assert (result.fixes[0].verdict, result.fixes[0].in_build) == ("weak", True)
    assert as_bug(result, log).status == "regressed"


def test_a_submodule_that_turns_to_another_repository_no_longer_pins_the_first(workspace, clone):
    upstream, project = clone(REPO), clone(SECOND)
    project.pin(2, "Start", REPO, upstream.add(1, "Start"))
    project.pin(4, "Use our own copy (#4)", "acme/copy", upstream.add(3, "Round it down (#2)"))
    upstream.read()
    project.read()
    assert known(workspace, 2).pinned_by == ()


def test_pins_are_followed_through_a_chain(workspace, clone):
    bottom, middle, top = clone(REPO), clone(SECOND), clone(THIRD)
    old, fixed, later = (bottom.add(1, "Start"), bottom.add(2, "Round it down (#2)"), bottom.add(3, "More (#3)"))
    stages = [middle.pin(4 + at, f"Uplift (#{at + 1})", REPO, sha) for at, sha in enumerate((old, fixed, later))]
    top.pin(7, "Start", SECOND, stages[0])
    top.pin(8, "Uplift (#8)", SECOND, stages[1])
    for git in (top, middle, bottom):
        git.read()
    assert known(workspace, 2).pinned_by == (
        PinnedBy(SECOND, True, f"https://github.com/{SECOND}/pull/2"),
        PinnedBy(THIRD, True, f"https://github.com/{THIRD}/pull/8"),
    )
    assert known(workspace, 3).pinned_by[1] == PinnedBy(THIRD, False, None)

    workspace.store.save([issue(9, "Tiling aborts", crash_log(), repo=THIRD, comments=fixed_by(f"{REPO}#2"))])
    report = Report(repo=THIRD, body=crash_log(), ref=thread_ref(THIRD, 9))
    assert draft(workspace, report, frozenset())[0].fixes[0].in_pin
    assert draft(workspace, report, frozenset({SECOND}))[0].fixes[0].pin is None

    top.pin(9, "To a commit that is not stored", SECOND)
    top.read()
    assert known(workspace, 2).pinned_by[1] == PinnedBy(THIRD, None, None)


def test_a_pin_at_a_forks_commit_is_unknown_unless_it_is_too_old(workspace, clone):
    upstream, project = clone(REPO), clone(SECOND)
    upstream.add(1, "Start")
    fixed = upstream.add(2, "Round it down (#2)")
    upstream.add(90, "Much later (#3)")
    project.add(1, "Start")
    project.pin(4, "Uplift, with a patch of ours (#4)", REPO)
    upstream.read()
    project.read()
    assert [known(workspace, number).pinned_by[0].in_pin for number in (2, 3)] == [None, False]
    workspace.store.save([issue(9, "Tiling aborts", crash_log(), repo=SECOND, comments=fixed_by(f"{REPO}#2"))])
    workspace.index.fill_vectors()
    report = Report(repo=SECOND, title="Tiling aborts", body=crash_log())
    assert "pin is not known (it pins a commit that is not stored" in draft(workspace, report, frozenset())[0].comment
    project.pin(5, "Uplift (#5)", REPO, fixed)
    project.read()
    assert known(workspace, 2).pinned_by == (PinnedBy(SECOND, True, None),)  # the fork may have had it first


def test_a_fork_is_taken_to_start_from_the_commit_that_its_bump_names(workspace, clone):
    upstream, project = clone(REPO), clone(SECOND)
    _, _, undone, base, _ = (upstream.add(number, f"Change (#{number})") for number in range(1, 6))
    project.add(1, "Start")
    project.pin(6, f"Integrate {REPO}@{base[:12]} (#6)\n\nWe carry a revert of {undone}.", REPO)
    upstream.read()
    project.read()
    assert [known(workspace, number).pinned_by[0].in_pin for number in (2, 3, 5)] == [True, None, False]


def fixed_by(change):
    return (comment(9, f"Fixed by {change}."),)


def test_a_pin_in_a_file_is_read_by_its_project_file(workspace, clone):
    upstream, project = clone("tenstorrent/tt-mlir"), clone("tenstorrent/tt-xla")
    shas = [upstream.add(1, "Start"), upstream.add(2, "Round it down (#2)")]
    for at, sha in enumerate(shas, 3):
        project.add(at, f"Uplift (#{at})", {"third_party/CMakeLists.txt": f'set(TT_MLIR_VERSION "{sha}")\n'})
    upstream.read()
    project.read()
    (pin,) = known(workspace, 2, upstream.repo).pinned_by
    assert pin.in_pin and pin.bump_url.endswith("/tt-xla/pull/4")


OLD = {
    "lib/a.cpp": '#include "up/Old/Ops.h"\nauto op = builder.create<ToTableOp>(place);\nkeepAlive();\n',
    "test/a.mlir": "// RUN: opt --lower-tables %s\n%0 = buffers.to_table %a\n",
}
NEW = {
    "lib/a.cpp": '#include "up/New/Ops.h"\nauto op = builder.create<ToGridOp>(place);\n',
    "test/a.mlir": "// RUN: opt --lower-grids %s\n%0 = buffers.to_grid %a\n",
}


@pytest.fixture
def bumped(workspace, clone):
    """Two public projects that gave names up in a bump."""
    for when, git in enumerate(map(clone, (FIRST, SECOND)), 10):
        git.pin(1, "Start", LLVM, files=OLD)
        git.pin(when, "Move on (#5)", LLVM, files=NEW)
        git.read()
        workspace.store.update_repo(git.repo, private=False)
    return workspace


def undeclared(name):
    return f"```\nlib/Lower.cpp:4:2: error: use of undeclared identifier '{name}'\n```"


def ask(workspace, body):
    return preview(workspace, Report(repo=REPO, title="It does not build", body=body))


def test_a_removed_name_gets_the_bumps_and_its_replacement(bumped):
    result = ask(bumped, undeclared("ToTableOp"))
    assert [(fix.ref.repo, fix.role, fix.replacement) for fix in result.fixes] == [
        (SECOND, "bump", "ToGridOp"),
        (FIRST, "bump", "ToGridOp"),
    ]
    assert "`auto op = builder.create<ToTableOp>(place);` became `auto op = builder.create<ToGridOp>" in result.comment
    for log, replacement in {
        "lib/a.cpp:1:10: fatal error: 'up/Old/Ops.h' file not found": "up/New/Ops.h",
        "acme-opt: Unknown command line argument '--lower-tables'.  Try: 'acme-opt --help'": "lower-grids",
        "a.mlir:2:6: error: custom op 'buffers.to_table' is unknown": "buffers.to_grid",
    }.items():
        assert ask(bumped, log).fixes[0].replacement == replacement
    assert "may be newer than" in ask(bumped, undeclared("ToGridOp")).comment


def test_a_projects_own_rename_is_shown_to_whoever_asks(workspace, clone):
    git = clone(REPO)
    git.add(1, "Start", OLD)
    git.add(2, "Use grids (#2)", NEW)
    git.read()
    for log, replacement in {
        "acme-opt: Unknown command line argument '--lower-tables=2'.  Try: 'acme-opt --help'": "lower-grids",
        "a.mlir:2:6: error: custom op 'buffers.to_table' is unknown": "buffers.to_grid",
        undeclared("keepAlive"): None,
    }.items():
        result = ask(workspace, log)
        first = result.fixes[0]
        assert (first.ref.id, first.role, first.replacement, result.comment) == ("2", "culprit", replacement, None)
    git.add(3, "Use meshes (#3)", {"test/a.mlir": NEW["test/a.mlir"].replace("grid", "mesh")})
    git.read()
    evidence = ask(workspace, "a.mlir:2:6: error: custom op 'buffers.to_table' is unknown").fixes[0].evidence
    assert evidence.endswith("it has since become `buffers.to_mesh`")


def test_a_flag_that_no_test_used_is_found_by_its_declaration(workspace, clone):
    git = clone(REPO)
    git.add(1, "Start", {"lib/Flags.cpp": 'static cl::opt<bool> fuse("acme-fuse-early");\n'})
    git.add(2, "Always fuse (#2)", {"lib/Flags.cpp": "\n"})
    git.read()
    assert ask(workspace, "acme-opt: Unknown command line argument '--acme-fuse-early'.").fixes[0].ref.id == "2"


def test_an_earlier_bump_that_speaks_of_the_name_is_not_offered_as_likely(workspace, clone):
    git = clone("iree-org/iree")
    git.pin(1, "Start", LLVM)
    git.pin(2, "Integrate LLVM (#2)\n\nIt brings `ToTableOp`.", LLVM, files=OLD)
    git.pin(3, "Integrate LLVM (#3)", LLVM, files=NEW)
    git.read()
    result = preview(workspace, Report(repo=git.repo, body=undeclared("ToTableOp")))
    assert [fix.ref.id for fix in result.fixes if fix.verdict == "likely"] == ["3"]


def test_silence_for_a_typo_a_living_name_and_a_private_project(bumped, clone):
    assert ask(bumped, undeclared("ToTabelOp")).comment is None
    assert ask(bumped, "lib/a.cpp:4:2: error: no matching function for call to 'keepAlive'").comment is None
    assert ask(bumped, undeclared("keepAlive")).comment
    upstream = clone(LLVM)
    upstream.add(20, "Start", {"lib/a.cpp": "void keepAlive();\n"})
    upstream.read()
    assert ask(bumped, undeclared("keepAlive")).comment is None
    bumped.store.update_repo(SECOND, private=True)
    assert ask(bumped, undeclared("ToTableOp")).comment is None


def test_replay_does_not_see_later_commits(bumped):
    bumped.store.save(issue(when, "It does not build", undeclared("ToTableOp")) for when in (5, 20))
    early, late = (result for _, result, _ in replay(bumped, None, lambda _: None))
    assert not early.fixes
    assert late.fixes[0].replacement == "ToGridOp"

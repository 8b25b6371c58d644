"""Component naming as triage does it, over a real store and model."""

import pytest

from bot.claims.privacy import hidden_from
from bot.replay.run import replay
from bot.triage.report import Report
from bot.triage.triage import triage
from index.errors import BadInputError
from index.store.repos import RepoInfo
from tests.builders import REPO, crash_log, day, issue, pull

LLVM, IREE = "llvm/llvm-project", "iree-org/iree"
SLOW_TILES = "Tiling a loop nest with a dynamic bound leaves the last partial tile out of the result"


def trace(tool, *frames, running=""):
    lines = ["Stack dump:", f"0.\tProgram arguments: {tool} input"]
    lines += [f'1.\tRunning pass "{running}" on function "f"'] if running else []
    lines += [f" #{at} 0x00005610{at:08x} {frame}" for at, frame in enumerate(frames)]
    return "\n".join(["```", *lines, "```"])


def owner_of(workspace, title, body="", repo=REPO, threads=()):
    workspace.store.save(threads)
    workspace.index.fill_vectors()
    report = Report(id="new", repo=repo, title=title, body=body, created_at=day(50))
    return triage(workspace, report, hidden_from(workspace, repo)).owner


@pytest.mark.parametrize(
    ("title", "body", "label"),
    [
        ("[mlir][spirv] Lowering loses a decoration", "", "mlir:spirv"),
        ("[SPIR-V] Lowering loses a decoration", "", "backend:SPIR-V"),
        ("Wrong answer on x86_64-linux-gnu", "Run `opt -passes=loop-vectorize in.ll` to see it.", "vectorizers"),
        ("Segfault", trace("opt", "(/b/opt+0x10)", running="gvn<pre>"), "llvm:GVN"),
        ("Segfault", trace("clang", "clang::Sema::CheckThing() (/b/clang+0x10)"), "clang:frontend"),
        ("Abort", "UNREACHABLE executed at C:\\w\\llvm\\lib\\Target\\Mips\\MipsThing.cpp:9!", "backend:MIPS"),
        ("Rejected", "a.mlir:3:1: error: 'tosa.add' op operands differ in rank", "mlir:tosa"),
    ],
)
def test_llvm_is_named_in_its_labels_with_nothing_stored(workspace, title, body, label):
    assert owner_of(workspace, title, body, LLVM).components[0] == label


def test_a_failure_in_a_shared_library_is_its_callers(workspace):
    body = trace(
        "opt",
        "llvm::Value::takeThing() /w/llvm/lib/IR/Value.cpp:10:1",
        "foldPair() /w/llvm/lib/Transforms/InstCombine/InstCombineAddSub.cpp:20:1",
    )
    workspace.store.repos.put(LLVM, RepoInfo(labeller="llvm:ir:\n  - llvm/lib/IR/**\n"))
    owner = owner_of(workspace, "Segfault", body, LLVM)
    assert (owner.components, owner.component_is_sure) == (("llvm:instcombine",), True)


def test_the_failing_pass_outranks_issues_about_another_target(workspace):
    def log(target):
        dump = trace("/x86_64-linux-gnu/llc", "(/b/llc+0x10)", running=f"{target} DAG->DAG Instruction Selection")
        return f"LLVM ERROR: cannot lower a sibling call\n{dump}"

    others = [
        issue(n, "Sibling call is not lowered", log("MIPS"), repo=LLVM, labels=("backend:MIPS",)) for n in (1, 2, 3)
    ]
    assert (
        owner_of(workspace, "Sibling call is not lowered", log("Sparc"), LLVM, others).components[0] == "backend:Sparc"
    )


def test_a_commands_back_end_does_not_name_a_failure_in_shared_code(workspace):
    body = trace(
        "iree-compile --iree-hal-target-backends=llvm-cpu", "mlir::iree_compiler::IREE::Flow::outline() A.cpp:0:0"
    )
    assert owner_of(workspace, "Segfault", body, IREE).components == ("compiler/dialects",)


def test_a_target_alone_is_not_sure(workspace):
    owner = owner_of(workspace, "Odd output", "Built with --target=riscv64 it prints 3.", LLVM)
    assert (owner.components, owner.component_is_sure) == (("backend:RISC-V",), False)


UPSTREAM_CRASH = trace(
    "iree-compile",
    "(anonymous namespace)::FoldPadding::matchAndRewrite() "
    "/w/third_party/llvm-project/mlir/lib/Dialect/XeGPU/Transforms/Padding.cpp:40:2",
)


def upstream_owner(workspace, **info):
    labeller = "mlir:\n  - mlir/**\nmlir:xegpu:\n  - mlir/**/XeGPU/**\n"
    workspace.store.repos.put(LLVM, RepoInfo(labeller=labeller, codeowners="/mlir/ @llvm/mlir-people\n", **info))
    downstream = issue(1, "[Codegen] Padding is folded wrongly", repo=IREE, labels=("codegen/spirv",))
    return owner_of(workspace, "[Codegen] Padding crashes", UPSTREAM_CRASH, IREE, [downstream])


def test_another_owner_is_named_in_its_own_labels(workspace):
    owner = upstream_owner(workspace)
    assert (owner.repo, owner.components[0], owner.team) == (LLVM, "mlir:xegpu", "llvm/mlir-people")


def test_a_private_owners_files_are_not_used(workspace):
    owner = upstream_owner(workspace, private=True)
    assert (owner.repo == LLVM, "mlir:xegpu" in owner.components, owner.team) == (False, False, "")


def test_similar_issues_lend_only_their_component_labels(workspace):
    labels = ("bug 🐞", "P1", "Q3 goals", "type: codegen", "area/polyhedral")
    owner = owner_of(workspace, SLOW_TILES, threads=[issue(n, SLOW_TILES, labels=labels) for n in (1, 2, 3)])
    assert (owner.components, owner.component_is_sure) == (("area/polyhedral",), True)


def test_one_similar_issue_is_not_sure(workspace):
    owner = owner_of(workspace, SLOW_TILES, threads=[issue(1, SLOW_TILES, labels=("area/polyhedral",))])
    assert (owner.components, owner.component_is_sure) == (("area/polyhedral",), False)


def test_an_unrelated_issue_lends_nothing(workspace):
    earlier = [issue(1, SLOW_TILES, labels=("area/polyhedral",))]
    assert owner_of(workspace, "Our logo is blurry on phones", threads=earlier).components == ()


def test_a_plain_label_counts_if_the_code_has_that_name(workspace):
    earlier = [issue(1, "Abort", crash_log(), labels=("tiling", "for-later"))]
    assert owner_of(workspace, "Abort", crash_log(), threads=earlier).components == ("tiling",)


def test_without_labels_it_names_the_folder_and_the_pass(workspace):
    body = trace("acme-opt", "acme::split() /home/someone/w/lib/Loops/Split.cpp:8:1", running="split-loops")
    workspace.store.repos.put(REPO, RepoInfo(codeowners="* @lead\n/lib/Loops/ @someone @acme/loops\n"))
    owner = owner_of(workspace, "Segfault", body)
    assert (owner.components, owner.component_is_sure, owner.team) == (("lib/Loops", "split-loops"), True, "acme/loops")


FIXED = (issue(1, SLOW_TILES), pull(2, "Keep the remainder", "Fixes #1", files=("test/a.mlir", "lib/Loops/Tile.cpp")))


def test_without_a_log_it_names_the_folder_of_a_similar_issues_fix(workspace):
    owner = owner_of(workspace, SLOW_TILES, threads=FIXED)
    assert (owner.components, owner.component_is_sure) == (("lib/Loops",), False)


def test_a_fixs_files_go_through_the_labeller(workspace):
    workspace.store.repos.put(REPO, RepoInfo(labeller="nests:\n- lib/Loops/**\nneeds-review:\n- lib/Loops/Tile.cpp\n"))
    assert owner_of(workspace, SLOW_TILES, threads=FIXED).components == ("nests",)


def write_guide(workspace, text):
    folder = workspace.settings.home / "components"
    folder.mkdir(parents=True)
    (folder / "acme.toml").write_text(text)


def test_a_user_adds_a_project_with_one_file(workspace):
    write_guide(workspace, 'repo = "Acme/Compiler"\n[components."loop crew"]\nnames = ["split-tile"]\n')
    assert owner_of(workspace, "Abort", crash_log()).components == ("loop crew",)


def test_replay_reads_a_users_file_too(workspace):
    write_guide(workspace, 'repo = "acme/compiler"\n[components."loop crew"]\nnames = ["split-tile"]\n')
    workspace.store.save([issue(1, "Abort", crash_log())])
    assert [result.owner.components for _, result, _ in replay(workspace, None, lambda _: None)] == [("loop crew",)]


def test_a_mistake_in_a_users_file_is_named(workspace):
    write_guide(workspace, 'repo = "acme/compiler"\n[components.loops]\nfolders = ["lib/"]\n')
    with pytest.raises(BadInputError, match=r"acme\.toml.*folders"):
        owner_of(workspace, "Abort")


@pytest.mark.parametrize(
    ("labels", "is_sure"),
    [
        (["llvm:GVN"] * 4, True),
        (["llvm:GVN"] * 2, False),
        (["llvm:GVN"] * 3 + ["llvm:analysis"] * 2, False),
        (["backend:MIPS"] * 4, False),
    ],
)
def test_a_label_is_sure_only_where_people_agree_on_it_and_it_is_no_target(workspace, labels, is_sure):
    title = f"[{labels[0].partition(':')[2]}] A load is moved across a store to the same field"
    earlier = [issue(n, title, repo=LLVM, labels=(label,)) for n, label in enumerate(labels, 1)]
    owner = owner_of(workspace, title, "", LLVM, earlier)
    assert (owner.components[0], owner.component_is_sure, owner.label_is_sure) == (labels[0], True, is_sure)

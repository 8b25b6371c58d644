import subprocess
import sys

import pytest
from msgspec.structs import replace

from bot.drafting import preview
from bot.pins import check as pin_check
from bot.triage.case import Case
from bot.triage.model import Fix
from bot.triage.pins import add_pins
from bot.triage.report import Report
from bot.workspace import Workspace
from index.threads.model import RecordedLink
from index.threads.refs import Ref, thread_ref
from tests.builders import crash_log, day, issue, pull
from tests.standin.git import Git
from tests.standin.server import Response, refusal

LLVM, IREE = "llvm/llvm-project", "iree-org/iree"
SOURCE = "mlir/lib/Tiling.cpp"
TITLE = "[mlir] Keep tile sizes positive"


class Histories:
    """An upstream with a fix on day 10 between two other commits, its fork, and a downstream."""

    def __init__(self, github, folder):
        self.github = github
        self.up, self.down = Git(folder / "up"), Git(folder / "down")
        github.repo(LLVM, git=self.up), github.repo("iree-org/llvm-project", git=self.up)
        for name in (IREE, "onnx/onnx-mlir", "tenstorrent/tt-mlir"):
            github.repo(name, git=self.down)
        self.before = self.up.commit("Add tiling", day(1), {SOURCE: "broken"})
        self.fixed = self.up.commit(f"{TITLE} (#50)", day(10), {"mlir/docs/Tiling.md": "why", SOURCE: "fixed"})
        self.after = self.up.commit("Something else", day(11), {"clang/a.cpp": "a"})
        self.fix = fix_of(thread_ref(LLVM, 50), commit=self.fixed)

    def bump(self, sha, on, message="Integrate LLVM"):
        return self.down.commit(message, day(on), submodules={"third_party/llvm-project": sha})

    def fork(self, base, *command):
        self.up.do("checkout", "--detach", base)
        return self.up.do(*command, at=day(12))


def fix_of(ref, **fields):
    usual = {"score": 0.9, "verdict": "likely", "role": "fix", "state": "merged", "basis": "stated"}
    return Fix(url=ref.url(pull=True), ref=ref, **usual | fields)


def with_pin(workspace, repo, fix):
    return add_pins(Case(workspace, Report(repo=repo)), [fix])[0]


@pytest.fixture
def world(github, tmp_path, monkeypatch):
    monkeypatch.setattr(pin_check, "_SECONDS", 600)
    monkeypatch.setattr(pin_check, "_resting_until", {})
    return Histories(github, tmp_path)


@pytest.fixture
def offline(connected):
    return Workspace(replace(connected.settings, github_token=None))


def test_a_pin_from_before_the_fix_needs_a_bump(world, connected):
    world.bump(world.before, 2)
    fix = with_pin(connected, IREE, world.fix)
    assert (fix.in_pin, fix.pin.commit, fix.pin.bump_url) == (False, world.before, None)
    assert (fix.pin.project, fix.pin.upstream) == ("IREE", "LLVM")
    [comparison] = world.github.requests(path="/compare/")
    assert comparison.path.endswith(f"{world.fixed}...iree-org:{world.before}") and comparison.query["page"] == "2"


def test_a_deleted_upstream_leaves_no_commit_message_behind(world, connected):
    world.bump(world.after, 13)
    with_pin(connected, IREE, world.fix)
    cached = connected.store.facts("pin-landed", dict)
    assert TITLE in str(cached.all())
    connected.store.forget(LLVM)
    assert not cached.all()


def test_the_first_bump_that_has_the_fix_is_named(world, connected):
    later = world.up.commit("More", day(20), {"clang/a.cpp": "b"})
    world.bump(world.before, 2)
    world.bump(world.fork(world.before, "commit", "--allow-empty", "-m", "A local patch"), 12, "Too early (#7)")
    world.bump(world.after, 13, "Titled in no known way (#8)")
    world.bump(later, 21, "Integrate LLVM (#9)")
    fix = with_pin(connected, IREE, world.fix)
    assert (fix.in_pin, fix.pin.commit, fix.pin.bump_url) == (True, later, f"https://github.com/{IREE}/pull/8")


def test_a_bump_that_only_quotes_a_pull_requests_title_is_not_that_pull_request(world, connected):
    world.bump(world.before, 2)
    sha = world.bump(world.after, 13, 'Revert "Hold LLVM back (#7)"')
    assert with_pin(connected, IREE, world.fix).pin.bump_url == f"https://github.com/{IREE}/commit/{sha}"


@pytest.mark.parametrize("flags", [("-x",), ()])
def test_a_cherry_pick_counts(world, connected, flags):
    world.bump(world.fork(world.before, "cherry-pick", *flags, world.fixed), 13)
    fix = with_pin(connected, IREE, world.fix)
    assert (fix.in_pin, fix.pin.note) == (True, "cherry-picked")


def test_a_local_revert_undoes_ancestry(world, connected):
    world.bump(world.fork(world.after, "revert", world.fixed), 13)
    fix = with_pin(connected, IREE, world.fix)
    assert (fix.in_pin, fix.pin.note) == (False, "reverted")


@pytest.mark.parametrize(("stop", "expected"), [(0, False), (1, True)])
def test_a_pin_between_an_upstream_revert_and_its_reland(world, connected, stop, expected):
    reverted = world.up.do("revert", world.fixed, at=day(12))
    world.bump([reverted, world.up.do("revert", reverted, at=day(13))][stop], 14)
    assert with_pin(connected, IREE, world.fix).in_pin is expected


@pytest.mark.parametrize(("texts", "expected"), [("broken", False), ("broken fixed", True), ("better", True)])
def test_a_revert_or_reland_that_names_nothing_shows_in_the_file(world, connected, texts, expected):
    later = [world.up.commit("Mend the bots", day(12), {SOURCE: text}) for text in texts.split()]
    world.bump(later[-1], 13)
    assert with_pin(connected, IREE, world.fix).in_pin is expected


def test_a_revert_is_found_under_a_page_of_later_changes(world, connected, monkeypatch):
    monkeypatch.setattr("bot.pins.remote._PAGE", 4)
    world.up.do("revert", world.fixed, at=day(12))
    later = [world.up.commit(f"Change {n}", day(100 + n), {SOURCE: str(n)}) for n in range(6)]
    world.bump(later[-1], 110)
    assert with_pin(connected, IREE, world.fix).in_pin is False


def test_a_partial_revert_is_unsure(world, connected):
    world.bump(world.up.commit(f'Partially revert "{TITLE}"', day(12), {SOURCE: "half"}), 13)
    assert with_pin(connected, IREE, world.fix).in_pin is None


@pytest.mark.parametrize(
    ("repo", "path", "text"),
    [
        (
            "onnx/onnx-mlir",
            "utils/clone-mlir.sh",
            "# git checkout {old}\ncd llvm-project && git checkout {new} && cd ..",
        ),
        ("onnx/onnx-mlir", "utils/clone-mlir.sh", "git fetch --depth 1 origin {new}"),
        (
            "tenstorrent/tt-mlir",
            "env/CMakeLists.txt",
            'set(STABLEHLO_VERSION "{old}")\nset(LLVM_PROJECT_VERSION "{new}")',
        ),
        ("tenstorrent/tt-mlir", "env/CMakeLists.txt", "  GIT_TAG llvmorg-99.1.0"),
    ],
)
def test_pins_in_files(world, connected, repo, path, text):
    world.up.do("tag", "llvmorg-99.1.0")
    bump = world.down.commit("Update", day(12), {path: text.format(old=world.before, new=world.after)})
    fix = with_pin(connected, repo, world.fix)
    assert (fix.in_pin, fix.pin.commit) == (True, world.after)
    assert fix.pin.bump_url == f"https://github.com/{repo}/commit/{bump}"


def test_the_second_upstream_of_a_project(world, connected):
    world.github.repo("tenstorrent/tt-metal", git=world.up)
    world.down.commit("Uplift", day(5), {"third_party/CMakeLists.txt": f'set(TT_METAL_VERSION "{world.before}")'})
    fix = fix_of(Ref("tenstorrent/tt-metal", world.fixed[:9], "commit"), state="unknown")
    assert with_pin(connected, "tenstorrent/tt-mlir", fix).in_pin is False


@pytest.mark.parametrize(("state", "expected"), [("merged", True), ("open", None)])
def test_a_pull_that_is_not_stored_is_looked_up_and_a_trial_merge_ignored(world, connected, state, expected):
    world.bump(world.after, 12)
    world.github.add(pull(50, repo=LLVM, state=state, merge_commit=world.fixed))
    assert with_pin(connected, IREE, fix_of(world.fix.ref, state="unknown")).in_pin is expected


@pytest.mark.parametrize(
    ("body", "in_build"),
    [
        ("### Version information\n\n{old}", False),
        ("compiler version 20260101.930 @ {new}", True),
        ("LLVM version 99.0.0git (https://github.com/llvm/llvm-project.git {upstream})", False),
        ("It worked at commit {old}.", None),
        ("At commit {old}, and at commit {new} too.", None),
        ("Built at commit abcdef123456", None),
    ],
)
def test_the_commit_that_the_reporter_built(world, connected, body, in_build):
    old, new = world.bump(world.before, 2), world.bump(world.after, 12)
    report = Report(repo=IREE, body=body.format(old=old, new=new[:12], upstream=world.before))
    [fix] = add_pins(Case(connected, report), [world.fix])
    assert (fix.in_pin, fix.pin.in_build) == (True, in_build)


def test_answers_are_kept_until_the_pin_may_have_moved(world, connected, offline, monkeypatch):
    world.bump(world.before, 2)
    first = with_pin(connected, IREE, world.fix)
    world.bump(world.after, 12)
    world.github.log.clear()
    assert with_pin(connected, IREE, world.fix) == first
    monkeypatch.setattr(pin_check, "_FRESH_PIN", -1)
    assert with_pin(offline, IREE, world.fix) == first
    assert world.github.log == []
    assert with_pin(connected, IREE, world.fix).in_pin is True
    monkeypatch.setattr(pin_check, "_STALE_PIN", -1)
    assert with_pin(offline, IREE, world.fix).in_pin is None


@pytest.mark.parametrize("path", ["/commits/", "/contents/", "/compare/"])
@pytest.mark.parametrize("fault", [502, 404, 422, 401, refusal(429, "Slow down"), Response(200, []), None])
def test_a_failing_look_up_leaves_it_unknown_and_is_not_kept(world, connected, path, fault, monkeypatch):
    world.bump(world.before, 2)
    world.github.fail(fault, path=path)
    assert with_pin(connected, IREE, world.fix) == world.fix
    pin_check._resting_until.clear()
    monkeypatch.setattr(pin_check, "_FRESH_PIN", -1)
    assert with_pin(connected, IREE, world.fix).in_pin is False


def test_after_a_time_out_later_reports_do_not_wait(world, connected, monkeypatch):
    monkeypatch.setattr("bot.pins.remote._LONGEST_CALL", 1)
    world.github.fail(200, delay=1.5)
    assert [with_pin(connected, IREE, world.fix).in_pin for _ in range(3)] == [None] * 3
    assert len(world.github.log) == 1


def test_a_check_that_runs_out_of_time_asks_nothing_more(world, connected, monkeypatch):
    monkeypatch.setattr(pin_check, "_SECONDS", -1)
    assert with_pin(connected, IREE, world.fix) == world.fix
    assert world.github.log == []


def test_a_comment_says_that_the_fix_needs_a_bump(world, connected):
    world.bump(world.before, 2)
    closed = {"state": "closed", "closed_at": day(60), "records": (RecordedLink("closed_by", world.fix.ref),)}
    known = issue(5, "Tiling asserts", crash_log(), repo=IREE, **closed)
    connected.store.save([known, pull(50, TITLE, repo=LLVM, merge_commit=world.fixed)])
    connected.index.fill_vectors()
    report = Report(repo=IREE, title="Tiling asserts", body=crash_log())
    result = preview(connected, report)
    assert "not in IREE's LLVM pin" in result.comment


def test_stored_bumps_answer_without_credentials(github, offline):
    fix = fix_of(thread_ref(LLVM, 50), commit="f" * 40)
    upstream = [pull(n, repo=LLVM, merge_commit=digit * 40) for n, digit in ((40, "a"), (50, "f"), (60, "b"))]
    offline.store.save([*upstream, pull(55, "Integrate LLVM at aaaaaaaa", repo=IREE)])
    offline.store.save([pull(61, "Integrate LLVM at bbbbbbbb", repo=IREE, state="closed")])
    assert with_pin(offline, IREE, fix).in_pin is None
    offline.store.save([delivering := pull(62, "Integrate LLVM at bbbbbbbb", repo=IREE)])
    found = with_pin(offline, IREE, fix)
    assert (found.in_pin, found.pin.commit, found.pin.bump_url) == (True, "bbbbbbbb", delivering.url)
    offline.store.save([pull(63, "Integrate LLVM at cccccccc", "Carrying a revert of llvm/llvm-project#50", repo=IREE)])
    assert with_pin(offline, IREE, fix).in_pin is None
    assert github.log == []


def test_other_fixes_cost_no_request(github, connected):
    upstream = thread_ref(LLVM, 50)
    others = [{"state": "draft"}, {"state": "reverted"}, {"role": "culprit"}, {"verdict": "weak"}]
    fixes = [fix_of(thread_ref(IREE, 1)), *(fix_of(upstream, **fields) for fields in others)]
    assert add_pins(Case(connected, Report(repo=IREE)), fixes) == fixes
    assert add_pins(Case(connected, Report()), [fix_of(upstream)]) == [fix_of(upstream)]
    assert github.log == []


def test_pygithub_is_not_imported_to_learn_that():
    script = "import sys, bot.triage.pins, bot.pins.check; sys.exit(bool({'github', 'requests'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0

import pytest
from msgspec.structs import replace

from bot.pins import check as pin_check
from bot.render.sweep import sweep_markdown
from bot.sweep import is_current, last_sweep, sweep
from index.store.repos import RepoInfo
from index.threads.model import Correction
from index.threads.refs import thread_ref
from tests.builders import REPO, comment, crash_log, day, issue, pull
from tests.standin.git import Git
from tests.sweep.backlog import BACKLOG, FREED, FREED_TITLE, TITLE, closed, numbers, swept

LLVM, IREE = "llvm/llvm-project", "iree-org/iree"


def test_duplicates_fixes_and_common_crashes(workspace):
    result = swept(workspace, BACKLOG)
    assert result.open_issues == 5
    assert [finding.kind for finding in result.findings] == ["duplicates", "fixed", "crash"]
    assert numbers(result, "duplicates") == numbers(result, "crash") == [[1, 2, 3]]
    assert result.section("crash")[0].evidence.startswith("4 reports")
    assert numbers(result, "fixed") == [[6]] and result.section("fixed")[0].fix.ref == thread_ref(REPO, 7)


def test_several_processes_find_the_same(workspace):
    done = []
    assert (
        swept(workspace, BACKLOG, jobs=2, advance=done.append).findings == sweep(workspace, REPO, fresh=True).findings
    )
    assert sum(done) == 5


@pytest.mark.parametrize(
    ("fix", "found"),
    [
        (pull(9, "Keep views alive", "Fixes #4."), [[6]]),
        (pull(5, "Keep views alive", "Fixes #4."), []),
        (pull(9, "Keep views alive", "Fixes #4.", state="open", is_draft=True), []),
    ],
    ids=["merged later", "merged before the report", "a draft"],
)
def test_the_fix_of_a_twin_counts_only_if_it_landed_after_the_report(workspace, fix, found):
    assert (
        numbers(swept(workspace, [closed(4, FREED_TITLE, FREED), issue(6, FREED_TITLE, FREED), fix]), "fixed") == found
    )


def test_a_fix_that_may_be_unmerged_is_kept_apart_and_later_talk_casts_doubt(workspace):
    def told(number, title, *sentences):
        return issue(number, title, comments=tuple(comment(at, text) for at, text in enumerate(sentences, 10 * number)))

    threads = [
        told(1, "Wrong rounding", "Fixed by #7.", "I am not so sure.", "Let me look."),
        told(2, "Slow start", "Fixed by #8."),
        told(3, "Missing header", "Fixed by #99."),
    ]
    result = swept(workspace, [*threads, pull(7), pull(8)])
    assert (numbers(result, "fixed"), numbers(result, "fix_named")) == ([[2], [1]], [[3]])


def test_an_issue_of_another_project(workspace):
    log = "circt-opt: /src/circt/lib/Dialect/HW/HWOps.cpp:12: void circt::hw::renamePorts(): Assertion `ok' failed."
    (finding,) = swept(workspace, [issue(1, "It aborts", log, repo=LLVM)], LLVM).findings
    assert (finding.kind, finding.tracker_url) == ("elsewhere", "https://github.com/llvm/circt/issues")


def test_a_private_repository_gives_nothing_to_another(workspace):
    workspace.store.repos.put("acme/secret", RepoInfo(private=True))
    threads = [issue(6, FREED_TITLE, FREED), pull(7, "Keep views alive", f"Fixes {REPO}#6.", repo="acme/secret")]
    assert not swept(workspace, threads).findings


@pytest.mark.parametrize(("by", "is_offered"), [("maintainer", False), ("its-author", True)])
def test_only_what_a_maintainer_called_wrong_is_not_offered_again(workspace, by, is_offered):
    said = tuple(Correction(kind=kind, by=by, at=day(3)) for kind in ("wrong", "stop"))
    threads = [issue(1, TITLE, crash_log()), issue(2, TITLE, crash_log(), author="its-author", corrections=said)]
    assert bool(swept(workspace, threads).findings) == is_offered


def test_the_kept_result_loses_what_was_closed_or_deleted_since(workspace):
    assert last_sweep(workspace, REPO) is None
    result = swept(workspace, BACKLOG)
    assert last_sweep(workspace, REPO) == result and is_current(workspace, result)
    workspace.store.change(thread_ref(REPO, 6), lambda thread: replace(thread, state="closed"))
    workspace.store.change(thread_ref(REPO, 2), lambda thread: replace(thread, state="closed"))
    kept = last_sweep(workspace, REPO)
    assert (numbers(kept, "duplicates"), numbers(kept, "fixed")) == ([[1, 3]], [])
    assert not is_current(workspace, kept)
    workspace.store.delete(thread_ref(REPO, 3))
    assert last_sweep(workspace, REPO) is None  # it held that thread's title


def test_markdown_keeps_titles_as_text(workspace):
    title = f"{TITLE} @team <b>`#1`"
    markdown = sweep_markdown(swept(workspace, [issue(number, title, crash_log()) for number in (1, 2)]), 20)
    assert f"(https://redirect.github.com/{REPO}/issues/2) `{TITLE} @team <b>'#1'`" in markdown


@pytest.mark.parametrize(("pinned", "kind"), [(0, "needs_bump"), (1, "in_pin")])
def test_an_upstream_fix_is_held_against_the_pin(github, connected, tmp_path, monkeypatch, pinned, kind):
    monkeypatch.setattr(pin_check, "_SECONDS", 600)
    up, down = Git(tmp_path / "up"), Git(tmp_path / "down")
    for name, git in {LLVM: up, "iree-org/llvm-project": up, IREE: down}.items():
        github.repo(name, git=git)
    commits = [up.commit(text, day(at), {"mlir/Views.cpp": text}) for at, text in ((1, "Add views"), (9, "Mend (#8)"))]
    down.commit("Integrate LLVM", day(10), submodules={"third_party/llvm-project": commits[pinned]})
    report = issue(6, FREED_TITLE, FREED, repo=IREE, comments=(comment(9, f"Fixed by {LLVM}#8."),))
    result = swept(connected, [report, pull(8, "Mend", repo=LLVM, merge_commit=commits[1])], IREE)
    assert [finding.kind for finding in result.findings] == [kind]
    assert not github.requests(method="POST", path="/comments")


def test_without_credentials_an_upstream_fix_is_listed_as_unchecked(workspace):
    report = issue(6, FREED_TITLE, FREED, repo=IREE, comments=(comment(9, f"Fixed by {LLVM}#8."),))
    assert [finding.kind for finding in swept(workspace, [report], IREE).findings] == ["upstream_fix"]


def test_no_group_holds_issues_that_were_bisected_to_different_commits(workspace):
    def bisected(number, commit):
        return issue(number, TITLE, crash_log(), comments=(comment(number + 10, f"Bisected to {commit}."),))

    threads = [issue(1, TITLE, crash_log()), bisected(2, "1a2b3c4d"), bisected(3, "9f8e7d6c")]
    assert numbers(swept(workspace, threads), "duplicates") in ([[1, 2]], [[1, 3]])


@pytest.mark.parametrize(
    "later",
    [
        ["It still crashes for me."],
        ["That did not help."],
        ["Let us keep this open."],
        ["Hm.", "Let me look.", "Any news?"],
    ],
)
def test_an_issue_is_not_called_fixed_against_its_own_thread(workspace, later):
    said = tuple(comment(at, text) for at, text in enumerate(["Fixed by #7.", *later], 10))
    assert not swept(workspace, [issue(1, "Wrong rounding", comments=said), pull(7)]).findings


@pytest.mark.parametrize(("later", "found"), [([], [[1, 2]]), (["I see it otherwise."], [])])
def test_a_stated_duplicate_that_was_left_open_is_listed_unless_the_talk_went_on(workspace, later, found):
    said = tuple(comment(at, text) for at, text in enumerate(["Duplicate of #1", *later], 3))
    threads = [issue(1, "Wrong rounding"), issue(2, "Halves go down", comments=said)]
    assert numbers(swept(workspace, threads), "duplicates") == found


def test_talk_after_a_merge_that_would_have_closed_the_issue_shows_that_it_was_not_over(workspace):
    threads = [
        issue(1, "Wrong rounding", comments=(comment(9, "Seen again today."),)),
        pull(7, "Round up", "Fixes #1."),
    ]
    assert not swept(workspace, threads).findings


def test_one_assertion_on_two_paths_is_counted_as_two_crashes(workspace):
    other = crash_log(callers=("splitTile", "fuseLoops", "FusionPass::run"))
    threads = [issue(number, TITLE, crash_log() if number < 4 else other) for number in range(1, 7)]
    assert sorted(numbers(swept(workspace, threads), "crash")) == [[1, 2, 3], [4, 5, 6]]


def test_a_quotation_has_the_author_date_and_link_of_its_own_comment(workspace):
    said = (comment(10, "Maybe fixed by #7?"), comment(11, "Yes, confirmed.", author="reporter"))
    result = swept(workspace, [issue(1, "Wrong rounding", comments=said), pull(7)])
    (quotation,) = result.findings[0].quotations
    assert (quotation.text, quotation.by, quotation.at) == ("Maybe fixed by #7?", "maintainer", day(10))
    link = f"[2026-01-11](https://redirect.github.com/{REPO}/issues/1#issuecomment-10)"
    assert f"`maintainer` wrote on {link}: `Maybe fixed by #7?`" in sweep_markdown(result, 0)


@pytest.mark.parametrize(("author", "found"), [("reporter", []), ("another", [[1, 2]])])
def test_one_persons_series_of_reports_is_not_one_bug(workspace, author, found):
    def report(number, kernel, by):
        body = (
            f"The {kernel} kernel gives wrong sums on the quokka backend once its rows are padded. "
            "Every third lane of the result is zero, with any driver, and unpadded rows are right."
        )
        return issue(number, f"Padded rows give wrong sums in the {kernel} kernel on quokka", body, author=by)

    threads = [report(1, "pooling", "reporter"), report(2, "pool", author)]
    assert numbers(swept(workspace, threads), "duplicates") == found


def test_a_result_that_the_release_kept_still_opens(workspace):
    workspace.store.save(BACKLOG)
    issues = [{"ref": [REPO, str(at), "thread"], "url": BACKLOG[at - 1].url, "title": TITLE} for at in (1, 2)]
    finding = {"kind": "duplicates", "score": 0.9, "issues": issues, "evidence": "the same", "fix": None}
    kept = {"repo": REPO, "swept_at": day(9), "revision": 1, "open_issues": 5, "findings": [finding]}
    workspace.store.facts("sweep", dict).put(REPO, kept)
    assert numbers(last_sweep(workspace, REPO), "duplicates") == [[1, 2]]

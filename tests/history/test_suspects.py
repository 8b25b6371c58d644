import tracemalloc

import numpy as np
import pytest

from bot.suspects.clone import suspects_in_clone
from bot.suspects.rank import compare_as_causes
from bot.suspects.stored import span_named, suspects_in_store
from index.history.git import Repository
from index.history.model import Change
from index.logs.model import Reading
from index.ranking.changes import change_ranker
from tests.builders import REPO, crash_log, day
from tests.history.clones import LLVM
from tests.standin.routes.comments import grant

TILING = "void splitTile() {{\n  int size = {};\n}}\n"


def history(git):
    """Twenty changes, of which #11 alters the function that fails. Returns each commit."""
    shas = [git.add(0, "Start", {"lib/Tiling.cpp": TILING.format(1)})]
    for number in range(1, 21):
        files = {"lib/Tiling.cpp": TILING.format(2)} if number == 11 else {f"lib/Part{number}.cpp": f"int x{number};\n"}
        shas.append(git.add(number, f"Tidy up (#{100 + number})", files))
    return shas


def test_the_change_to_the_failing_function_comes_first(seenit, clone, workspace):
    git = clone(REPO)
    shas = history(git)
    revert = git.do("revert", shas[11], at=day(30))

    def ask(written, *more):
        options = ("--git", git.folder, "--repo", REPO, f"--range={written}")
        return seenit("suspects", "-", *options, *more, stdin=crash_log().encode())

    (found,) = ask(f"{shas[0]}..{shas[20]}", "--json").json
    first = found["suspects"][0]
    assert (first["url"], first["commit"]) == (f"https://github.com/{REPO}/pull/111", shas[11])
    assert first["score"] > 0.5 and first["reasons"][0] == "it changes `splitTile`, where this fails"
    assert [(each["role"], each["url"][-40:]) for each in first["later"]] == [("revert", revert)]
    assert {shas[10], shas[11]} <= set(found["bisect"]) and len(found["bisect"]) < 4
    assert "pull/111" in ask(f"{shas[10]}..{shas[11]}").out
    git.run("tag", "v2.0.0", shas[20])
    assert not found["note"] and "No commit stands out" in ask(f"{shas[11]}..v2.0.0").out
    for written, problem in {"main": "not a range", "main..main~2": "no commits", "--all..main": "no commit"}.items():
        refused = ask(written)
        assert refused.status == 2 and problem in refused.err
    assert not workspace.store.repo_names()


@pytest.fixture
def ask(tracker, bot):
    grant(tracker.github, REPO, "ada", "write")

    def ask(number, text):
        bot.serve(tracker.say(number, "ada", text))
        return tracker.said(number)[-1]

    return ask


def test_the_command_takes_the_range_from_the_report_or_from_its_words(ask, tracker, bot, clone):
    git = clone(REPO)
    shas = history(git)
    git.run("tag", "v1.0.0", shas[0])
    bot.serve(tracker.open(1, body=f"It worked in 1.0.0, and fails at {shas[20][:10]}.\n{crash_log()}"))
    assert "has not read the git history" in ask(1, "/seenit suspects")
    git.read()
    assert "among 20 commits" in (reply := ask(1, "/seenit suspects"))
    assert "compiler#111]" in reply.splitlines()[1]
    assert "among 3 commits" in ask(1, f"/seenit suspects {shas[9]}..{shas[12]}")
    assert "Name two commits" in ask(1, "/seenit suspects abcdef1..abcdef2")


def test_on_a_bump_it_takes_the_range_from_the_pin(ask, tracker, bot, clone):
    upstream, project = clone(LLVM), clone(REPO)
    shas = history(upstream)
    project.pin(5, "Start", LLVM, shas[5])
    upstream.read()
    project.read()
    bot.serve(tracker.open(1), tracker.open(2, f"Bump LLVM to {shas[15][:12]}", "", is_pull=True))
    assert "Paste the failure" in ask(2, "/seenit suspects")
    reply = ask(2, f"/seenit suspects\n\n{crash_log()}")
    assert "among 10 commits" in reply and "llvm#111]" in reply.splitlines()[1]
    bot.workspace.store.update_repo(LLVM, private=True)
    assert "llvm#" not in ask(2, f"/seenit suspects\n\n{crash_log()}")


def test_a_range_within_a_merged_branch_is_its_merge(clone, workspace):
    git = clone(REPO)
    git.add(1, "Start")
    git.do("checkout", "-b", "side")
    ends = [git.add(when, "On the side") for when in (2, 3)]
    git.do("checkout", "main")
    merge = git.do("merge", "--no-ff", "side", "-m", "Take the side in")
    git.read()
    span = span_named(git.store, " ".join(ends), [REPO])
    assert [each.commit for each in suspects_in_store(workspace, "Hang", span, git.store.projects).suspects] == [merge]


def test_the_last_days_come_first_unless_a_release_shipped_them_all(clone, workspace):
    git = clone(REPO)
    shas = [git.add(when, "Change the notes") for when in range(0, 80, 10)]
    git.run("tag", "v2.0.0")

    def first(new):
        found = suspects_in_clone(workspace, "It hangs.", Repository(git.folder), f"{shas[0]}..{new}", REPO)
        return found.suspects[0]

    assert first("HEAD").commit == shas[-1] and "shortly before the bad end" in first("HEAD").reasons[-1]
    assert first("v2.0.0").commit != shas[-1]


def test_a_change_that_shares_only_its_meaning_comes_first(clone, workspace):
    git = clone(REPO)
    titles = ("Start", "Rename a variable", "Free buffers later, so more RAM stays allocated", "Add docs on licences")
    shas = [git.add(1, title) for title in titles]
    found = suspects_in_clone(workspace, "Out of memory.", Repository(git.folder), f"{shas[0]}..HEAD", REPO)
    assert found.suspects[0].commit == shas[2]


def test_memory_stays_in_proportion_to_the_range():
    ranker = change_ranker("suspects")
    changes = [Change(sha="", message="Tidy up", at=day(at), position=at) for at in range(2000)]
    signals = compare_as_causes("Hang", Reading(), changes).signals_as_causes() | {"meaning": np.zeros(2000)}
    tracemalloc.start()
    chances = ranker.probabilities(signals)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert chances.argmax() == 1999 and peak < 1000 * len(changes)

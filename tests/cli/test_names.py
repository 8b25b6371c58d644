"""The ways in which people name a thread, and what is said of a stored one."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from index.threads.refs import is_name, parse_ref, split_short_name, within
from tests.builders import REPO, comment, crash_log, issue

LLVM = "llvm/llvm-project"


@pytest.mark.parametrize(
    "name", ["llvm#77", "LLVM#77", "llvm-project#77", "77", "#77", f"github.com/{LLVM}/issues/77#issuecomment-1"]
)
def test_a_thread_is_named_as_people_write_it(seenit, workspace, name):
    workspace.store.save([thread := issue(77, repo=LLVM), issue(1)])
    assert seenit("show", name, "--json").json[0]["url"] == thread.url
    assert seenit("triage", name, "--json").json[0]["id"] == thread.url


def test_a_number_in_two_repositories_is_not_guessed(seenit, workspace):
    workspace.store.save([issue(5, repo=LLVM), ours := issue(5)])
    refused = seenit("show", "5")
    assert refused.status == 2 and f"{REPO}#5, {LLVM}#5" in refused.err
    assert seenit("triage", "5", "--repo", REPO, "--json").json[0]["id"] == ours.url
    assert seenit("show", "compiler#5", "--json").json[0]["url"] == ours.url
    assert [seenit("show", name).status for name in ("6", "nobody#5", "llvm#6")] == [3, 3, 3]


@given(st.text("ab1/#@.:-", max_size=14))
def test_a_short_name_becomes_a_whole_one_in_a_repository(text):
    if short := split_short_name(text):
        assert parse_ref(text) is None and parse_ref(REPO + short[1]).repo == REPO
    assert is_name(within(REPO, text)) == is_name(text)


def test_an_original_is_not_called_seen_before_and_stated_duplicates_come_first(seenit, workspace):
    title, said = "Tiling aborts on a ragged loop", (comment(9, "Duplicate of #1"),)
    threads = [issue(1, title, crash_log()), issue(2, title, f"Like #1.\n{crash_log()}")]
    workspace.store.save([*threads, issue(3, "Odd colours", "They glare.", comments=said)])
    workspace.store.save([issue(4, "Slow", "It crawls.", comments=(comment(9, "Possibly a duplicate of #3."),))])
    assert "Someone thinks so" in seenit("triage", "4").out
    original, linked, stated = (seenit("triage", number, "--json").json[0] for number in "123")
    assert "first report" in original["silence"] and original["similar"][0]["is_later"]
    assert "already links" in linked["silence"] and "points to an original" in stated["silence"]
    assert stated["status"] == "known"
    assert "Reported again later" in seenit("triage", "1").out
    assert f"Seen before? Yes. duplicate of {threads[0].url}" in " ".join(seenit("triage", "3").out.split())

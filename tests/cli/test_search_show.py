import subprocess
import sys

import pytest

from tests.builders import REPO, crash_log, issue


def numbers(ran):
    return [int(hit["url"].rpartition("/")[2]) for hit in ran.json]


@pytest.mark.parametrize(
    ("words", "first"),
    [("mergeSections", 20), ("lib/Tiling.cpp", 2), ("tileLoopNest", 1), ("outdated setup instructions", 10)],
)
def test_search_finds_symbols_paths_and_meaning(seenit, stored, words, first):
    assert numbers(seenit("search", *words.split(), "--kind", "pr" if first == 2 else "issue", "--json"))[0] == first


def test_search_finds_a_frame_deep_in_a_trace(seenit, stored):
    callers = [f"visitLevel{letter}" for letter in "ABCDEFGHIJ"]
    stored.store.save([issue(30, "Abort", crash_log(callers=(*callers, "Walker::drainQueue")))])
    for symbol in ("Walker::drainQueue", "drainQueue"):
        best = seenit("search", symbol, "--json").json[0]
        assert best["url"].endswith("/30") and best["exact"]


@pytest.mark.parametrize(
    ("filters", "found"),
    [
        ("--repo acme/linker", {20}),
        ("--state open", {10, 20}),
        ("--state closed", {1, 2}),
        ("--state merged", {2}),
        ("--kind pr", {2}),
        ("--label CRASH --label tiling", {1}),
        ("--label crash --label docs", set()),
        ("--since 2026-01-11", {10, 20}),
        ("--since 2026-01-03 --until 2026-01-11", {2}),
    ],
)
def test_search_filters(seenit, stored, filters, found):
    assert set(numbers(seenit("search", "problem", *filters.split(), "--json"))) == found


def test_search_in_a_pipe_prints_fields_between_tabs(seenit, stored):
    fields = ["https://github.com/acme/linker/issues/20", "issue", "open", "2026-01-21", "Linking takes forever", ""]
    assert seenit("search", "mergeSections", "--limit", "1").out == "\t".join(fields) + "\n"


def test_search_of_an_empty_store_says_how_to_fill_it(seenit):
    ran = seenit("search", "anything", "--json")
    assert (ran.status, ran.out) == (0, "") and "seenit import" in ran.err


def test_show_gives_links_with_their_roles(seenit, stored):
    (known,) = seenit("show", f"https://github.com/{REPO}/issues/1#issuecomment-3", "--json").json
    assert [(link["url"], link["role"]) for link in known["links"]] == [(f"https://github.com/{REPO}/pull/2", "fix")]
    shown = seenit("show", f"{REPO}#1").out
    assert "Round the tile size down" in shown and "tile size must divide the loop bound" in shown


@pytest.mark.parametrize(
    ("arguments", "heavy"),
    [
        (["--help"], {"sqlalchemy", "msgspec", "numpy", "requests"}),
        (["show", f"{REPO}#1"], {"faiss", "onnxruntime", "tokenizers", "github"}),
    ],
)
def test_quick_commands_load_no_heavy_library(seenit, stored, arguments, heavy):
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); from bot.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True)
    assert not heavy & set(done.stdout.splitlines()[-1].split())


def test_reindex_rebuilds_without_embedding(seenit, stored):
    before = seenit("search", "tiling", "--json").json
    assert seenit("reindex", "--reread", "--json").json == [{"threads": 4, "embedded": 0}]
    assert seenit("search", "tiling", "--json").json == before

"""Which reports of an error that is no crash are one bug, with the shipped weights."""

import pytest

from tests.builders import crash_log, day, issue
from tests.triage.test_duplicates import OTHERS, ask

REJECTED = "error: failed to legalize operation 'toy.window'"
CLOSED = {"state": "closed", "closed_at": day(5)}
EXCEPTION = "ValueError: the grid has no room for another shard"


def likely(result):
    return [found.ref.number for found in result.similar if found.verdict == "likely"]


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Add a lowering for toy.window", [1]),
        ("Document toy.window", []),
        ("Support toy.window_sum", []),
        ("Convert toy.pool to toy.window", []),
    ],
)
def test_a_rejected_op_meets_the_issue_that_asks_for_its_lowering(workspace, title, expected):
    result = ask(workspace, [issue(1, title, "Several models need it."), *OTHERS], REJECTED)
    assert likely(result) == expected
    if expected:
        assert result.similar[0].matches[0] == "both are about lowering the op `toy.window`"


def test_an_op_as_written_meets_what_it_had_become(workspace):
    log = "m.mlir:1:1: error: failed to legalize operation 'low.slide'\n%0 = toy.window %a : tensor<4xf32>\n"
    assert likely(ask(workspace, [issue(1, "No luck with my network", log), *OTHERS], REJECTED)) == [1]


def test_an_op_that_was_dealt_with_before_is_no_proof(workspace):
    upstream = issue(1, "Windows fail", REJECTED, repo="tenstorrent/tt-mlir", **CLOSED)
    assert not likely(ask(workspace, [upstream, *OTHERS], REJECTED, repo="tenstorrent/tt-xla"))
    result = ask(workspace, [issue(7, "Strided windows fail", REJECTED)], REJECTED)
    assert {found.ref.number: found.reason for found in result.similar}[7] == "other bugs have failed in this way too"


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        (EXCEPTION, EXCEPTION, [1]),
        ("ValueError: bad shard", "ValueError: bad shard", []),
        (f"m.mlir:1:1: error: the loop is too deep\n{EXCEPTION}", f"{REJECTED}\n{EXCEPTION}", []),
    ],
)
def test_an_exception_identifies_a_bug_unless_it_is_short_or_an_echo(workspace, ours, theirs, expected):
    assert likely(ask(workspace, [issue(1, "The viewer stops", theirs), *OTHERS], ours)) == expected


def test_the_same_crash_in_another_back_end_ranks_below_a_mere_title(workspace):
    def log(triple, backend):
        dump = (
            f"Stack dump:\n0.\tProgram arguments: llc -mtriple={triple} a.ll\n1.\tRunning pass '{backend} Selection'\n"
        )
        first, rest = crash_log().split(" #0", 1)
        return f"{first}{dump} #0{rest}"

    titled = issue(1, "Abort: tile size must divide the loop bound", "The log is attached.")
    threads = [titled, issue(9, "Crash", log("sparc", "Sparc")), *OTHERS]
    assert ask(workspace, threads, log("avr", "AVR"), "", created_at=None).similar[0].ref == titled.ref

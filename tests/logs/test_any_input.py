"""Whatever comes before it, a crash is found; and what is read stays within its limits."""

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.fuzz_logs import CRASH, HUGE_INPUTS, logs
from index.logs.episodes import MAX_FRAMES
from index.logs.failures import MAX_FAILURES
from index.logs.model import Reading
from index.logs.names import function_name
from index.logs.prose import MAX_CHARACTERS
from index.logs.read import read_text

LINES = sorted({line for log in logs() for line in log.splitlines()})
cut_lines = st.builds(
    lambda line, start, end: line[start : len(line) - end], st.sampled_from(LINES), *[st.integers(0, 30)] * 2
)
shuffled_logs = st.lists(st.sampled_from(LINES) | cut_lines | st.text(max_size=20), max_size=15).map("\n".join)
identifiers = st.text("abcXYZ", min_size=1, max_size=8)
types = st.recursive(
    identifiers, lambda inner: st.builds("{}<{}, void ({})>".format, identifiers, inner, inner), max_leaves=8
)


@given(shuffled_logs, cut_lines)
def test_any_mixture_of_logs_reads_as_data_that_survives_storage(text, title):
    reading = read_text(text, title)
    assert len(reading.failures) <= MAX_FAILURES
    assert msgspec.json.decode(msgspec.json.encode(reading), type=Reading) == reading


@given(st.lists(cut_lines | st.text(max_size=20), max_size=6).map("\n".join))
def test_the_crash_at_the_end_is_found(before):
    assert "Depth < MaxDepth" in [failure.message for failure in read_text(before + CRASH).failures]


@given(identifiers, identifiers, types, types)
def test_types_never_reach_a_function_name(scope, name, first, second):
    assert function_name(f"{first} {scope}<{second}>::{name}<{first}>({second}) const") == f"{scope}::{name}"


@pytest.mark.parametrize("shape", HUGE_INPUTS)
def test_huge_input_is_cut_down_and_its_crash_is_found(shape):
    reading = read_text(HUGE_INPUTS[shape](500_000) + CRASH)
    assert reading.failures[0].message == "Depth < MaxDepth"
    assert max(len(reading.prose), len(reading.code)) <= MAX_CHARACTERS
    assert max(len(failure.frames) for failure in reading.failures) <= MAX_FRAMES


def test_a_crash_at_the_end_of_one_huge_line_is_found():
    assert read_text("x < " * 500_000 + CRASH.strip()).failures[0].message == "Depth < MaxDepth"


def test_a_run_of_backticks_does_not_make_a_pattern_backtrack():
    assert read_text("Assertion " + "`" * 3900).failures == ()


def test_a_mangled_name_that_would_expand_without_end_is_not_demangled():
    doubling = "".join(f"S_IS{digit}_S{digit}_E" for digit in "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")
    assert function_name(f"_Z1f1AIiiE{doubling}") == ""


def test_broken_unicode_is_dropped():
    assert read_text("half \ud83d a pair").prose == "half a pair"

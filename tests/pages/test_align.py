from hypothesis import given
from hypothesis import strategies as st

from index.logs.model import Frame
from webhooks.pages.align import MOST_FRAMES, align


def frames(names):
    return [Frame(name) for name in names]


def names(alignment):
    return [(row.left and row.left.frame.function, row.right and row.right.frame.function) for row in alignment.rows]


def test_an_inlined_frame_leaves_a_gap():
    assert names(align(frames("abc"), frames("ac"))) == [("a", "a"), ("b", None), ("c", "c")]


def test_recursion_of_any_depth_is_one_row():
    (row,) = align(frames("a" * 5000), frames("aa")).rows
    assert (row.left.times, row.right.times, row.same) == (5000, 2, True)


def test_frames_without_symbols_never_count_as_the_same():
    assert not any(row.same for row in align(frames([""]), frames([""])).rows)


def test_a_very_long_trace_is_cut_and_says_so():
    alignment = align(frames(map(str, range(5000))), [])
    assert (len(alignment.rows), alignment.is_cut) == (MOST_FRAMES, True)


@given(st.text("abcd"), st.text("abcd"))
def test_each_side_keeps_its_frames_in_order(left, right):
    rows = align(frames(left), frames(right)).rows
    for side, given_names in enumerate((left, right)):
        assert "".join(row[side].frame.function * row[side].times for row in rows if row[side]) == given_names
    assert all(row.left.frame == row.right.frame for row in rows if row.same)

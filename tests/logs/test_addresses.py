"""One build's traces of one crash match by their addresses, with or without symbols."""

from hypothesis import given
from hypothesis import strategies as st

from index.logs.read import read_text
from index.ranking.titles import with_title

HANDLER = [0x91DD8, 0x8FB7E, 0x9248D]
FAULT = [0x4510, 0x7A2C, 0x13B44, 0x20F08, 0x3166C, 0x40AB0, 0x52004]
pages = st.integers(0x7F0000000, 0x7FFFF0000).map(lambda page: page * 4096)


def unsymbolized(base, offsets=FAULT, system_offset=0x3C050):
    frames = [("libToy.so", base + offset) for offset in (*HANDLER, *offsets)]
    frames.insert(len(HANDLER), ("libc.so.6", 0x7E0000000000 + system_offset))
    lines = (f"{number:<2} {module} {address:#018x}\n" for number, (module, address) in enumerate(frames))
    return "Stack dump without symbol names:\n" + "".join(lines)


def symbolized(base, offsets=FAULT):
    frames = [(base + offset, "llvm::sys::RunSignalHandlers()") for offset in HANDLER]
    frames.append((0x7E000003C050, "(/lib/libc.so.6+0x3c050)"))
    for offset in offsets:
        frames += [(base + offset, f"toy::{name}{offset}() Toy.cpp:3:1") for name in ("inlined", "step")]
    return "".join(f"#{number} {address:#018x} {rest}\n" for number, (address, rest) in enumerate(frames))


def match(one, other):
    ours, theirs = (read_text(text).failures[0].signature for text in (one, other))
    assert ours.same_addresses(theirs) == theirs.same_addresses(ours)
    return ours.same_addresses(theirs)


@given(pages, pages)
def test_runs_match_wherever_the_library_was_loaded(one, other):
    assert match(unsymbolized(one), unsymbolized(other, system_offset=0x42520))
    assert match(unsymbolized(one), symbolized(other))


def test_another_fault_under_the_same_callers_does_not_match():
    base = 0x7F0000000000
    assert not match(unsymbolized(base), unsymbolized(base, [0x4514, *FAULT[1:]]))
    assert not match(unsymbolized(base), unsymbolized(base, [*FAULT[:2], 0x13B48, *FAULT[3:]]))


def test_unnamed_frames_that_only_report_the_error_are_passed_over():
    base = 0x7F0000000000
    assert match(unsymbolized(base, [0x80100, 0x80230, *FAULT]), symbolized(base))


def test_other_messages_or_too_few_frames_do_not_match():
    trace = unsymbolized(0x7F0000000000)
    assert not match(f"LLVM ERROR: out of registers\n{trace}", f"LLVM ERROR: unknown relocation\n{trace}")
    assert not match(*[unsymbolized(0x7F0000000000, FAULT[:2])] * 2)


def test_two_crashes_without_symbols_in_one_log_stay_two():
    one, other = unsymbolized(0x7F0000000000), unsymbolized(0x7F0000000000, FAULT[::-1])
    assert [len(read_text(log).failures) for log in (one + other, one + one)] == [2, 1]


def test_a_title_that_quotes_the_message_does_not_share_the_addresses():
    message = "no register class can hold this vector type"
    ours = read_text(f"LLVM ERROR: {message}\n{unsymbolized(0x7F0000000000)}").failures[0].signature
    (theirs,) = with_title([], f"Crash: {message}", [ours])
    assert (theirs.message, ours.same_addresses(theirs)) == (message, False)

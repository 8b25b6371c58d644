import pytest

from index.logs.read import read_text


@pytest.mark.parametrize(
    "sentence",
    [
        "This looks like #12, which was a segmentation fault in the parser.",
        "Assertion builds are slow; the error messages could be better too.",
        "rustc 1.2 takes twice as long to build my crate.",
        "I get a warning: it says that the value is never used.",
        "#3 fixes this (see the notes).",
    ],
)
def test_a_sentence_is_prose_and_no_failure(sentence):
    reading = read_text(sentence)
    assert (reading.prose, reading.code, reading.failures) == (sentence, "", ())


def test_a_sentence_that_cites_a_failure_is_both():
    sentence = "Since last week it stops with LLVM ERROR: out of registers"
    reading = read_text(sentence)
    assert (reading.prose, reading.failures[0].message) == (sentence, "out of registers")


def test_a_terminal_session_keeps_the_commands_and_source_only():
    reading = read_text(
        "```\n% clang -v\nclang version 19.1.0\nTarget: x86_64-linux-gnu\n% cat a.c\nint a[-1];\n% clang -c a.c\n"
        "a.c:1:7: error: array size is negative\n    1 | int a[-1];\n      |       ^~\n1 error generated.\n```"
    )
    assert (reading.prose, reading.code) == ("", "clang -v\ncat a.c\nint a[-1];\nclang -c a.c")


def test_unfenced_source_is_code():
    reading = read_text("This loops for ever:\nint main() {\n  for (;;);\n}\nIt used to stop.")
    assert (reading.prose, reading.code) == ("This loops for ever:\nIt used to stop.", "int main() {\nfor (;;);\n}")


def test_imported_tables_and_template_comments_are_dropped():
    reading = read_text(
        "|  |  |\n| --- | --- |\n| Bugzilla Link | [1](https://example.org/1) |\n| OS | Linux |\n\n"
        "## Extended Description\n<!-- Tell us\nwhat happened -->\nThe loop is not unrolled."
    )
    assert reading.prose == "The loop is not unrolled."


def test_a_long_listing_is_cut_and_the_cut_is_reported():
    reading = read_text("```\n" + "".join(f"%v{n} = add i32 %a, 1\n" for n in range(500)) + "```")
    assert len(reading.code.splitlines()) == 80
    assert reading.skipped == ("long listing: 420 lines",)


def test_wrappers_alone_are_no_signature():
    reading = read_text("a.mlir:1:1: error: failed to serialize executables\nRuntimeError: PassManager::run failed")
    assert [(failure.kind, failure.signature.generic) for failure in reading.failures] == [("wrapper", True)]
    assert reading.skipped == ("generic wrapper message: 2 lines",)

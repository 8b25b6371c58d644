import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.commands.parse import MOST_COMMANDS, calls_in


@pytest.mark.parametrize(
    ("comment", "calls"),
    [
        ("/seenit", [("", "")]),
        ("  /SeenIt Similar.  ", [("similar", "")]),
        ("Looks familiar.\r\n/seenit owner\r\nThanks!", [("owner", "")]),
        ("/seenit why\n\n/seenit why\n/seenit fixes", [("why", ""), ("fixes", "")]),
        ("/seenit search `mlir::tile` __builtin_x a*b*c isa<T>", [("search", "mlir::tile __builtin_x a*b*c isa<T>")]),
        (
            "/seenit duplicate [that](https://github.com/a/b/issues/1)",
            [("duplicate", "https://github.com/a/b/issues/1")],
        ),
        ("```\n/seenit stop\n```\n/seenit help", [("help", "")]),
        ("> /seenit stop\n\n/seenit help", [("help", "")]),
        ("<blockquote>\n\nOld\n\n</blockquote>\n\n/seenit help", [("help", "")]),
    ],
)
def test_commands_are_found(comment, calls):
    assert calls_in(comment) == calls


@pytest.mark.parametrize(
    "comment",
    [
        "`/seenit stop`",
        "`a\n/seenit stop\nb`",
        "    /seenit stop",
        "~~~\n/seenit stop",
        "> > /seenit stop",
        "> quoted\n/seenit stop",
        "<!--\n/seenit stop\n-->",
        "<pre>\n\n/seenit stop\n\n</pre>",
        "<blockquote>\n\n/seenit stop\n\n</blockquote>",
        "see <code>\n/seenit stop\n</code>",
        "[see\n/seenit stop](https://example.invalid)",
        "\\/seenit stop",
        "Try /seenit stop",
        "/seenitall",
        "/seenit/bin/tool crashed",
    ],
)
def test_what_is_not_addressed_to_seenit_is_ignored(comment):
    assert calls_in(comment) == []


PIECES = st.lists(st.sampled_from(["/seenit", " x", " y", "\n", "`", "> ", "<pre>", "[", "](", ")", "\0", "*", "\\"]))


@given(PIECES.map("".join))
def test_nothing_counts_inside_a_quote_or_a_fence(text):
    assert len(calls_in(text)) <= MOST_COMMANDS
    assert not calls_in("\n".join(f"> {line}" for line in text.split("\n")))
    assert not calls_in(f"~~~\n{text}\n~~~")

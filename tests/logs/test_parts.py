"""Which parts a text gives, and which reports are worth a request."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.claims.lacks import worth_asking
from bot.owner.model import Owner
from bot.triage.model import Triage
from bot.triage.report import Report
from index.logs.parts import PARTS, parts_in
from index.logs.read import read_text
from tests.chores import BARE_LOG, COMMAND_AND_VERSION, SOURCE

UPLOADS = "https://github.com/user-attachments"
PICTURE = f"![what I see]({UPLOADS}/assets/0a1b)"
QUOTED_SOURCE = "```\nloop.c:3:9: warning: unused variable 'n'\n    3 |     int n = 0;\n      |         ^\n```"
GIVEN = {
    SOURCE: ["reproducer"],
    "```fortran\nx = sum(a, dim\n```": ["reproducer"],
    "It is just `int a[-1];` for me.": ["reproducer"],
    "The reduced file is at https://example.org/f": ["reproducer"],
    "Run pytest tests/ops to see it.": ["reproducer", "command"],
    COMMAND_AND_VERSION: ["command", "version"],
    "Built from 4f2a9c1de.": ["version"],
    BARE_LOG: ["log"],
    f"[build.log]({UPLOADS}/files/1/build.log)": ["log"],
    f"[case.zip]({UPLOADS}/files/1/case.zip)": list(PARTS),
    "https://godbolt.org/z/x1y2z3": list(PARTS),
    "Please try it on https://godbolt.org.": [],
    "I have no reproducer yet.": [],
    "> int main() { return 0; }": [],
    QUOTED_SOURCE: [],
    PICTURE: [],
}


def parts(text):
    return parts_in(text, read_text(text))


@pytest.mark.parametrize("text", GIVEN)
def test_what_a_text_gives(text):
    assert parts(text) == set(GIVEN[text])


@given(st.lists(st.sampled_from(list(GIVEN)), max_size=5))
def test_more_text_never_gives_less(texts):
    assert parts("\n\n".join(texts)) >= {part for text in texts for part in GIVEN[text]}


@pytest.mark.parametrize(
    ("title", "body", "lacks"),
    [
        ("Tiling aborts", f"{COMMAND_AND_VERSION}\n{BARE_LOG}", ("reproducer",)),
        ("The parser crashes", f"{COMMAND_AND_VERSION}\n{SOURCE}\n{PICTURE}", ("log",)),
        ("The parser crashes", "", PARTS),
        ("Tiling aborts", f"{SOURCE}\n{BARE_LOG}", ()),
        ("Tiling aborts", f"I cannot share a reproducer.\n{BARE_LOG}", ()),
        ("The tiling tests abort on our builder", BARE_LOG, ()),
        ("Add a handler for crashes", "", ()),
        ("Shrink the metadata", "My first attempt crashed, but it is worth another.", ()),
    ],
)
def test_what_is_worth_asking(title, body, lacks):
    nobody = Owner(repo=None, elsewhere=False)
    result = Triage(id=None, repo=None, similar=(), owner=nobody, fixes=(), reading=read_text(body, title))
    assert worth_asking(Report(title=title, body=body), result) == lacks

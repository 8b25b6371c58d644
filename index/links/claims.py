"""What one sentence claims about the references in it."""

from typing import Literal

from msgspec import Struct

from index.links.cues import Rule, load_cues
from index.links.mentions import Mention
from index.links.model import Role
from index.links.sentences import FOCUS
from index.threads.model import Thread

Mood = Literal["stated", "guessed", "asked", "withdrawn"]


class Claim(Struct, frozen=True):
    role: Role
    mood: Mood = "stated"
    reverse: bool = False  # the thread has the role for the reference


def read_claim(wording: str, mention: Mention, thread: Thread) -> Claim | None:
    """The claim made about `mention`, which is at `FOCUS` in `wording`. None if it is no link at all."""
    kind = "pull" if thread.is_pull else "issue"
    for rule in load_cues().rule:
        if rule.on in (kind, "any") and _applies(rule, mention, thread) and (cue := rule.search(wording)):
            if rule.role == "none":
                return None
            return Claim(rule.role, _mood(rule, wording, *cue.span()), rule.reverse)
    return None if _counts_something(mention, thread) else Claim("related")


def _applies(rule: Rule, mention: Mention, thread: Thread) -> bool:
    ref = mention.ref
    if rule.role == "duplicate" and ref.kind != "thread":
        return False
    if rule.target == "commit":
        return ref.kind == "commit" and "/" not in mention.text
    if rule.target == "elsewhere":
        return ref.repo != thread.repo and not mention.is_pull
    if rule.target == "later":
        return ref.kind == "review" or (
            bool(mention.is_pull) and ref.repo == thread.repo and int(ref.id) > thread.number
        )
    return True


def _mood(rule: Rule, wording: str, start: int, end: int) -> Mood:
    if rule.role == "related":
        return "stated"
    moods = load_cues().mood
    # The sentence before has no say in the mood of this one.
    opening = wording.rfind("¶", 0, wording.index(FOCUS)) + 1
    start = max(start, opening)
    around = wording[opening:start].replace(FOCUS, "") + FOCUS + wording[end:].replace(FOCUS, "")
    if moods["asked"].search(around):
        return "asked"
    if rule.basis == "withdrawn" or moods["negated"].search(around):
        return "withdrawn"
    if moods["hedged"].search(around) or moods["hedged"].search(wording[start:end].replace(FOCUS, "") + FOCUS):
        return "guessed"
    return rule.basis


def _counts_something(mention: Mention, thread: Thread) -> bool:
    """With no cue, "#2" on a tracker past its thousandth thread numbers a point or an operand."""
    return (
        mention.text.startswith("#") and int(mention.ref.id) * 100 < min(thread.number, 10_000) and thread.number > 1000
    )

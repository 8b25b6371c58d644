"""Reads one thread as a conversation, into the links that stand at its end."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from index.links.claims import Claim, Mood, read_claim
from index.links.cues import load_cues
from index.links.mentions import Mention
from index.links.model import Link, Role
from index.links.pulls import pull_role, shortened, title_says
from index.links.records import recorded_links
from index.links.sentences import BREAK, Sentence, Turn, conversation
from index.threads.model import Thread
from index.threads.refs import Ref

MAX_MENTIONS = 2000  # read in one thread; past that it is a generated list
_MAX_REPLY = 300
_EVENTS = ("revert", "reland")


def read_links(thread: Thread) -> list[Link]:
    """Everything that this one thread says or records, about itself or about what it mentions."""
    reader = _Reader(thread)
    for turn, sentences in conversation(thread):
        reader.hear(turn, sentences)
    return [*recorded_links(thread), *reader.conclude()]


class _Said(Struct):
    link: Link
    mood: Mood
    turn: int


class _Reader:
    def __init__(self, thread: Thread) -> None:
        self.thread = thread
        self.said: dict[tuple[Ref, Ref, Role], _Said] = {}
        self.latest: dict[Role, list[_Said]] = {}  # what "that" would mean, for each role
        self.mentions = 0
        self.turn = 0

    def hear(self, turn: Turn, sentences: list[Sentence]) -> None:
        self.turn = turn.index
        previous = ""
        for sentence in sentences:
            if sentence.mentions:
                self._hear_claims(turn, sentence, previous)
            elif self.latest and not self.thread.is_pull:
                self._hear_reply(turn, sentence, first=not previous)
            previous = sentence.masked

    def conclude(self) -> Iterator[Link]:
        linked = {frozenset(key[:2]) for key, said in self.said.items() if key[2] != "related" and said.mood != "asked"}
        for (subject, target, role), said in self.said.items():
            mood = "stated" if self._settled_by_closing(said) else said.mood
            if mood != "asked" and role != "related":
                yield replace(said.link, basis=mood)
            elif (pair := frozenset((subject, target))) not in linked:
                linked.add(pair)
                other = said.link.subject if said.link.target == self.thread.ref else said.link.target
                yield replace(said.link, subject=self.thread.ref, target=other, role="related")

    def _hear_claims(self, turn: Turn, sentence: Sentence, previous: str) -> None:
        text = sentence.text
        for mentions, wording in sentence.lists(Sentence(previous, []).wording):
            made: list[_Said] = []
            for mention in mentions:
                self.mentions += 1
                if self.mentions > MAX_MENTIONS:
                    return
                if mention.ref != self.thread.ref and (claim := self._claim(turn, mention, wording)):
                    made += self._note(claim, mention.ref, turn, text)
            if made and made[0].link.role not in ("related", *_EVENTS):
                self.latest[made[0].link.role] = made

    def _claim(self, turn: Turn, mention: Mention, wording: str) -> Claim | None:
        thread = self.thread
        if thread.is_pull and turn.index == 0:
            if title_says(thread, "reland_title"):
                # Later numbers in such a title are those of the reverts that it undoes.
                return Claim("reland", reverse=True) if self.mentions == 1 else Claim("related")
            if title_says(thread, "revert_title"):
                return Claim("revert", reverse=True)
        claim = read_claim(wording, mention, thread)
        if claim is None:
            return None
        if claim.role in ("fix", "workaround", "culprit", "bump") and claim.reverse and mention.ref.kind != "thread":
            return Claim("culprit", "guessed") if claim.role == "fix" else Claim("related")  # "Fixes COMMIT"
        may_be_its_issue = claim.role == "related" and turn.index <= 1 and mention.ref.kind == "thread"
        if thread.is_pull and may_be_its_issue and not mention.is_pull and pull_role(thread) == "workaround":
            return Claim("workaround", "guessed", reverse=True)
        return claim

    def _note(self, claim: Claim, ref: Ref, turn: Turn, text: str) -> list[_Said]:
        thread = self.thread
        if claim.role in _EVENTS and not claim.reverse and not thread.is_pull:
            undone = self.latest.get("fix") or self.latest.get("culprit") or []
            pairs = [(said.link.target, ref) for said in undone]
            self._note(Claim("related"), ref, turn, text)
        else:
            pairs = [(ref, thread.ref) if claim.reverse else (thread.ref, ref)]
        at = turn.at
        if claim.role in _EVENTS and claim.reverse and thread.is_pull and turn.index <= 1:
            if thread.state != "merged":  # a revert that is only proposed changes nothing
                return self._note(Claim("related"), ref, turn, text)
            at = thread.merged_at or at
        links = [
            Link(
                subject=subject,
                target=target,
                role=claim.role,
                basis="stated",
                sentence=text,
                source_url=turn.url,
                at=at,
            )
            for subject, target in pairs
        ]
        return [self._keep(_Said(link, claim.mood, turn.index)) for link in links]

    def _keep(self, new: _Said) -> _Said:
        """A later word replaces an earlier one, unless it is only less sure."""
        key = (shortened(new.link.subject), shortened(new.link.target), new.link.role)
        old = self.said.setdefault(key, new)
        order = ("asked", "guessed", "stated")
        if "withdrawn" in (old.mood, new.mood):
            replaces = new.mood != "asked"
        else:
            replaces = order.index(new.mood) > order.index(old.mood) or new.link.role in _EVENTS
        if replaces:
            old.link, old.mood = new.link, new.mood
        old.turn = new.turn
        return old

    def _hear_reply(self, turn: Turn, sentence: Sentence, *, first: bool) -> None:
        if len(sentence.masked) > _MAX_REPLY or sentence.masked.endswith("?"):
            return
        wording = f"{BREAK} {sentence.wording}"
        for reply in load_cues().reply:
            claims = max(
                (self.latest.get(role, []) for role in reply.roles), key=lambda made: made[0].turn if made else -1
            )
            if not claims or not 0 < turn.index - claims[0].turn <= reply.within or (reply.within == 1 and not first):
                continue
            if not (cue := reply.search(wording)) or load_cues().mood["asked"].search(wording[: cue.start()] + "¤"):
                continue
            for said in claims:
                now = replace(said.link, source_url=turn.url, at=turn.at)
                if reply.verdict in ("reverts", "relands"):
                    role: Role = "revert" if reply.verdict == "reverts" else "reland"
                    event = replace(now, subject=now.target, target=self.thread.ref, role=role, sentence=sentence.text)
                    self._keep(_Said(event, "stated", turn.index))
                elif reply.verdict == "denies" and (reply.within > 1 or said.mood != "stated"):
                    said.link, said.mood = replace(now, sentence=sentence.text), "withdrawn"
                elif (
                    reply.verdict == "confirms"
                    and said.mood != "stated"
                    and (reply.within > 1 or said.mood != "withdrawn")
                ):
                    said.link, said.mood = replace(said.link, at=turn.at), "stated"
            return

    def _settled_by_closing(self, said: _Said) -> bool:
        """A guess that the thread was closed on was accepted."""
        thread = self.thread
        if thread.is_pull or thread.state != "closed" or said.mood == "withdrawn" or said.link.subject != thread.ref:
            return False
        if not any(said is each for each in self.latest.get(said.link.role, [])):
            return False
        if said.link.role == "duplicate" and (thread.state_reason == "duplicate" or "duplicate" in thread.labels):
            return True
        return said.mood == "guessed" and said.link.role in ("fix", "duplicate") and said.turn == self.turn > 1

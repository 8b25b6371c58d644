"""What a comment asserts. It holds nobody's words, so it can be kept after those are deleted."""

from typing import Literal

from msgspec import Struct

from index.logs.parts import Part
from index.threads.refs import Ref, parse_ref

IssueRole = Literal["same", "related"]
ChangeRole = Literal["fix", "workaround", "culprit", "bump"]
Standing = Literal[
    "fact",
    "unlanded",  # a fact, but the change is not stored and may not be merged
    "proposed",  # not merged, or undone
    "claimed",  # someone said so, and nothing bears it out
    "possible",  # a guess, or the change for a merely related bug
    "inferred",  # by seenit
]


class Claim(Struct, frozen=True, omit_defaults=True):
    """That `ref` is this to the report. `remedy`: someone there got past the bug. `listed`: nothing is asserted."""

    ref: Ref
    role: IssueRole | ChangeRole | Literal["original", "remedy", "listed"]
    standing: Standing = "inferred"
    source_url: str = ""  # the words or record that it rests on
    via: Ref | None = None  # the cited issue that it belongs to
    is_fixed: bool = False  # of an issue
    bump: Ref | None = None  # the update that brought the change into the pin


class OwnerClaim(Struct, frozen=True, omit_defaults=True):
    repo: str | None = None
    elsewhere: bool = False
    projects: tuple[str, ...] = ()  # whose files its evidence comes from


class Source(Struct, frozen=True, array_like=True):
    """A stored thread that a comment rests on, with hashes of the parts that it quotes or relies on."""

    ref: Ref
    marks: tuple[int, ...]


class Origin(Struct, frozen=True, omit_defaults=True):
    """Hashes of the words that a comment quotes, and the text of a thread in which they stood."""

    ref: Ref
    part: str  # "title", "body" or a comment's id
    words: tuple[int, ...]
    is_edited_away: bool = False


class Claims(Struct, frozen=True, omit_defaults=True):
    cited: tuple[Claim, ...] = ()
    owner: OwnerClaim | None = None
    sources: tuple[Source, ...] | None = None  # None until they are worked out
    lacks: tuple[Part, ...] = ()  # what the reporter is asked for
    origins: tuple[Origin, ...] = ()  # worked out with the sources

    def about(self, *roles: str) -> list[Claim]:
        return [claim for claim in self.cited if claim.role in roles]

    @property
    def refs(self) -> list[Ref]:
        named = (ref for claim in self.cited for ref in (claim.ref, claim.via, claim.bump, parse_ref(claim.source_url)))
        return list(dict.fromkeys(filter(None, named)))

    @property
    def repos(self) -> set[str]:
        return {*(ref.repo for ref in self.refs), *(self.owner.projects if self.owner else ())}

"""What people made of a sweep's findings."""

from collections.abc import Callable
from datetime import datetime
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from index.threads.refs import Ref, renamed, thread_ref

SWEEP_DECISIONS = "sweep decision"


class Proposal(Struct, frozen=True):
    """What a finding says, without its evidence. It holds no thread's words, so it outlives their edits."""

    repo: str
    about: Literal["duplicates", "fix", "owner", "crash"]
    numbers: tuple[int, ...]  # of the issues, oldest first
    fix: Ref | None = None
    owner: str = ""

    @property
    def key(self) -> str:
        return " ".join(map(str, (self.repo, self.about, *self.numbers, self.fix or self.owner)))

    @property
    def issues(self) -> list[Ref]:
        return [thread_ref(self.repo, number) for number in self.numbers]

    def names(self, repo: str) -> bool:
        return repo in (self.repo, self.fix and self.fix.repo)

    def covers(self, other: "Proposal") -> bool:
        """A group stays decided as its issues are closed, and is open again once another joins it."""
        return replace(other, numbers=self.numbers) == self and {*other.numbers} <= {*self.numbers}

    def renamed(self, present_name: Callable[[str], str]) -> "Proposal":
        return replace(self, repo=present_name(self.repo), fix=self.fix and renamed(self.fix, present_name))


class SweepDecision(Struct, frozen=True):
    proposal: Proposal
    state: Literal["accepted", "dismissed"]
    by: str
    at: datetime

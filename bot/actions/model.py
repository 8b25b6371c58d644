"""One comment that seenit has made, wants to make, or chose not to."""

import secrets
import time
import zlib
from typing import Literal, NamedTuple

from msgspec import Struct, field

from index.threads.model import Comment
from index.threads.refs import Ref

TRIAGE = "triage"
DAY = 24 * 3600

State = Literal[
    "silent",  # nothing to say
    "draft",  # waits for a maintainer
    "due",  # waits to be written to GitHub
    "posted",
    "rejected",
    "ended",  # the thread or comment is out of reach: locked, deleted or transferred
    "failed",
]


class Key(NamedTuple):
    thread: Ref
    slot: str = TRIAGE  # or a `reply_slot`


def reply_slot(asking: Comment) -> str:
    return f"reply-{asking.id}"


class Claims(Struct, frozen=True, omit_defaults=True):
    """What a comment asserted, to be held against what happened later."""

    similar: tuple[Ref, ...] = ()
    fixes: tuple[Ref, ...] = ()
    owner: str | None = None  # only if it is another repository
    sure_of_duplicate: bool = False


class Action(Struct, frozen=True, kw_only=True):
    """Times are Unix seconds."""

    thread: Ref
    slot: str
    created_at: float = field(default_factory=time.time)
    nonce: str = field(default_factory=lambda: secrets.token_hex(8))
    state: State = "silent"
    body: str | None = None  # None on a posted comment: withdrawn
    proposed: str | None = None  # `body` before any maintainer's edit
    claims: Claims = Claims()
    report_key: str = ""  # identifies the text that `body` answers
    asked_by: str | None = None
    decided_by: str | None = None  # who approved or rejected it
    decided_at: float | None = None

    due_at: float = 0
    wanted_since: float = 0
    sent_at: float | None = None  # of a POST that arrived, or may have
    tries: int = 0
    error: str | None = None

    comment_id: str | None = None
    posted_at: float | None = None
    posted_claims: Claims = Claims()  # of the last version that said something
    thumbs_up: int = 0
    thumbs_down: int = 0

    @property
    def key(self) -> Key:
        return Key(self.thread, self.slot)

    @property
    def version(self) -> str:
        """Lets an approval name the text that was read."""
        return f"{zlib.crc32((self.body or '').encode()):08x}"

"""One comment or label that seenit has made, wants to make, or chose not to."""

import secrets
import time
import zlib
from typing import Literal, NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from bot.claims.model import Claims, Origin
from index.threads.model import Comment
from index.threads.refs import Ref

TRIAGE = "triage"
LABEL = "label"  # the slot of an action whose `body` is a label's name
DAY = 24 * 3600

ActionState = Literal[
    "silent",  # nothing to say
    "draft",  # waits for a maintainer
    "due",  # waits to be written to GitHub
    "posted",
    "rejected",
    "ended",  # the thread or comment is out of reach: locked, deleted or transferred
    "failed",
]
Ruling = Literal["approved", "edited", "rejected"]


class Key(NamedTuple):
    thread: Ref
    slot: str = TRIAGE  # or LABEL, or a `reply_slot`


def reply_slot(asking: Comment) -> str:
    return f"reply-{asking.id}"


def version_of(slot: str, text: str | None) -> str:
    return format(zlib.crc32(f"{slot} {text}".encode()), "08x")


class Decision(Struct, frozen=True, omit_defaults=True):
    """What a maintainer did with one version of a draft. The writer adds how an approval ended."""

    verdict: Ruling
    by: str
    at: float
    version: str
    is_posted: bool = False
    refusal: str | None = None


class KeptWording(Struct, frozen=True, omit_defaults=True):
    """A maintainer's text that something newer has displaced."""

    text: str
    quotes: tuple[str, ...] = ()  # other people's words, which it took over from seenit's proposal
    claims: Claims = Claims()  # of that proposal


class Action(Struct, frozen=True, kw_only=True):
    """Times are Unix seconds."""

    thread: Ref
    slot: str
    created_at: float = field(default_factory=time.time)
    nonce: str = field(default_factory=lambda: secrets.token_hex(8))
    state: ActionState = "silent"
    body: str | None = None  # the latest text, whether it is posted or not
    proposed: str | None = None  # `body` before any maintainer's edit
    claims: Claims = Claims()
    report_key: str = ""  # identifies the text that `body` answers
    asked_by: str | None = None
    has_findings: bool = True  # unlike help or an acknowledgement, which need no approval
    label_sentence: str = ""  # in a reply that waits for an ordered label; what became of the label is to follow it
    decided_by: str | None = None  # on whose word this version is posted or dropped
    decided_at: float | None = None  # if it was a draft
    decisions: tuple[Decision, ...] = ()  # on all its versions, oldest first
    wordings: tuple[KeptWording, ...] = ()

    due_at: float = 0
    wanted_since: float = 0
    sent_at: float | None = None  # of a POST that arrived, or may have
    sent_version: str | None = None  # of that POST, until it is known whether it arrived
    tries: int = 0
    error: str | None = None

    comment_id: str | None = None
    posted_at: float | None = None
    posted_body: str | None = None  # what GitHub shows, or may
    posted_claims: Claims = Claims()
    is_withdrawing: bool = False  # `posted_body` must go, whatever waits to follow it
    origins: tuple[Origin, ...] = ()  # of every version, as GitHub's edit history keeps them all
    must_erase: bool = False  # the comment must be deleted, to take that history with it
    first_claims: Claims | None = None  # of the first version that was posted, on which it is graded
    thumbs_up: int = 0
    thumbs_down: int = 0

    @property
    def key(self) -> Key:
        return Key(self.thread, self.slot)

    @property
    def is_label(self) -> bool:
        return self.slot == LABEL

    @property
    def is_edited(self) -> bool:
        return self.body != self.proposed

    @property
    def is_approved(self) -> bool:
        """And not yet posted."""
        return self.state == "due" and self.decided_at is not None

    @property
    def is_due(self) -> bool:
        return self.state == "due" or self.is_withdrawing or self.must_erase or self.sent_version is not None

    @property
    def is_erased(self) -> bool:
        """Or about to be. Whatever follows is a new comment."""
        return self.must_erase or bool(self.posted_at and not (self.comment_id or self.is_label))

    @property
    def wanted(self) -> str | None:
        """What the writer should make GitHub show. None for a withdrawal."""
        return self.body if self.state == "due" else None

    @property
    def wanted_claims(self) -> Claims:
        return self.claims if self.wanted else Claims()

    def origins_with(self, claims: Claims) -> tuple[Origin, ...]:
        return tuple(dict.fromkeys((*self.origins, *claims.origins)))

    @property
    def all_claims(self) -> tuple[Claims, ...]:
        """Those of every text that it holds."""
        return self.claims, self.posted_claims, *(wording.claims for wording in self.wordings)

    @property
    def version(self) -> str:
        """Lets an approval name the text that was read."""
        return version_of(self.slot, self.body)


def with_proposal(action: Action, text: str | None, *, is_draft: bool = False) -> Action:
    """A new version, on which nobody has decided and which has not been tried."""
    return replace(
        action,
        state="silent" if text is None else "draft" if is_draft else "due",
        body=text,
        proposed=text,
        wanted_since=time.time(),
        decided_by=None,
        decided_at=None,
        tries=0,
        error=None,
    )

"""An issue or pull request with its conversation. Times are in UTC."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from index.threads.diff_digest import DiffDigest
from index.threads.refs import Ref, thread_ref

RecordedKind = Literal["closed_by", "closes", "duplicate_of", "mentioned_by"]
CorrectionKind = Literal["duplicate", "fixed-by", "owner", "wrong", "stop"]


class Comment(Struct, frozen=True, omit_defaults=True, kw_only=True):
    id: str  # GitHub's numeric id where the source has one
    author: str
    body: str
    created_at: datetime
    updated_at: datetime | None = None
    by_bot: bool = False
    by_member: bool | None = None  # of the project, by GitHub's word; None where the source does not say
    minimized: bool = False


class RecordedLink(Struct, frozen=True, omit_defaults=True):
    """A link that GitHub itself recorded. `at` is unknown in dumps."""

    kind: RecordedKind
    target: Ref
    at: datetime | None = None


class Correction(Struct, frozen=True, omit_defaults=True, kw_only=True):
    """What a permitted person told seenit about this thread. It outranks inference."""

    kind: CorrectionKind
    by: str
    at: datetime
    target: Ref | None = None  # for duplicate and fixed-by
    owner: str | None = None
    comment_id: str | None = None


class Thread(Struct, frozen=True, omit_defaults=True, kw_only=True):
    url: str
    repo: str  # lower case
    number: int  # negative for a commit that was pushed directly, which is kept as a merged pull request
    is_pull: bool = False
    from_git: bool = False  # only its commit has told of it
    title: str = ""
    body: str = ""
    author: str = ""
    by_bot: bool = False
    by_member: bool | None = None
    created_at: datetime
    updated_at: datetime | None = None
    closed_at: datetime | None = None
    merged_at: datetime | None = None
    state: Literal["open", "closed", "merged"] = "open"
    state_reason: str | None = None  # completed, not_planned or duplicate
    is_draft: bool = False
    merge_commit: str | None = None
    base_branch: str | None = None
    labels: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    patches: dict[str, str] = {}  # by path, as they arrive. The store keeps only their digest.
    diff: DiffDigest | None = None
    diff_at: datetime | None = None  # its `updated_at` when GitHub was last asked for the patches
    merged_tests: bytes = b""  # from its commit, whose whole digest is in the history: a sample of `diff.tests`
    comments: tuple[Comment, ...] = ()  # oldest first
    deleted_comments: tuple[str, ...] = ()  # ids, so that a late delivery cannot bring one back
    attachments: dict[str, str] = {}  # text of the logs attached to it, by URL
    records: tuple[RecordedLink, ...] = ()
    corrections: tuple[Correction, ...] = ()
    absent: tuple[str, ...] = ()  # the fields above that no source has given, as against given empty

    @property
    def ref(self) -> Ref:
        return thread_ref(self.repo, self.number, self.url)

    def comment_url(self, comment_id: str | None) -> str:
        return f"{self.url}#issuecomment-{comment_id}" if comment_id and comment_id.isdigit() else self.url

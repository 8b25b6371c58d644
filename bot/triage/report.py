"""A report to triage, wherever it came from."""

from datetime import datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from index.errors import BadInputError
from index.threads.authors import human_comments
from index.threads.fields import text_of, time_of
from index.threads.model import Correction, Thread
from index.threads.refs import Ref, checked_repo

MAX_REPORT_CHARS = 32 << 20


class Report(Struct, frozen=True, kw_only=True):
    id: Any = None  # the caller's, returned as given
    repo: str | None = None  # where it is filed; None for a bare log
    title: str = ""
    body: str = ""
    created_at: datetime | None = None
    author: str = ""
    by_member: bool = False
    ref: Ref | None = None  # set when it is a thread on GitHub
    additions: tuple[str, ...] = ()  # attached logs, and what the reporter added in comments
    replies: tuple[str, ...] = ()  # other people's comments, which are not triaged
    corrections: tuple[Correction, ...] = ()

    @property
    def texts(self) -> tuple[str, ...]:
        return (self.title, self.body, *self.additions)


def as_filed(thread: Thread) -> Report:
    """Its title and body, and nothing that came later."""
    return Report(
        id=thread.url,
        repo=thread.repo,
        title=thread.title,
        body=thread.body,
        created_at=thread.created_at,
        author=thread.author,
        by_member=bool(thread.by_member),
        ref=thread.ref,
    )


def report_of(thread: Thread) -> Report:
    said = human_comments(thread)
    additions = (*thread.attachments.values(), *(each.body for each in said if each.author == thread.author))
    replies = tuple(each.body for each in said if each.author != thread.author)
    return replace(as_filed(thread), additions=additions, replies=replies, corrections=thread.corrections)


def read_report(data: dict[str, Any]) -> Report:
    """From one line of a batch, or the body of an API call."""
    if data.get("title") is None and data.get("body") is None:
        raise BadInputError("A report needs a `title` or a `body`.")
    if not isinstance(report_id := data.get("id"), str | int | None):
        raise BadInputError("`id` must be text or a whole number.")
    return Report(
        id=text_of(report_id, "id") if isinstance(report_id, str) else report_id,
        repo=checked_repo(text_of(data.get("repo"), "repo")),
        title=text_of(data.get("title"), "title"),
        body=text_of(data.get("body"), "body"),
        created_at=time_of(data.get("createdAt"), "createdAt"),
    )

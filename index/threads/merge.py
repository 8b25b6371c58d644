"""Combine two copies of one thread, whichever arrives first."""

from collections.abc import Iterable
from datetime import datetime
from itertools import chain

from msgspec.structs import replace

from index.threads.model import Comment, Thread

# Once known, never empty again.
_LASTING = ("updated_at", "merged_at", "merge_commit", "base_branch", "files", "diff", "diff_at", "merged_tests")
_OF_CLOSING = ("closed_at", "state_reason")


def merge_threads(stored: Thread | None, seen: Thread) -> Thread:
    """The newer copy wins. What one of them lacks (a webhook carries no comments) is kept from the other."""
    if stored is None:
        return seen
    if seen.from_git:  # a commit only fills in what GitHub has not said
        stored, seen = seen, stored
    if stored.from_git and not (seen.is_pull and seen.created_at <= stored.created_at):
        return seen  # the number in the commit's subject meant something else
    older, newer = (seen, stored) if _is_stale(seen, stored) else (stored, seen)
    newer = _completed(newer, older, *newer.absent, *(name for name in _LASTING if not getattr(newer, name)))
    if older.state == "merged":  # a merge is final, and issue listings do not show it
        newer = replace(newer, state="merged")
    if newer.state == older.state:
        newer = _completed(newer, older, *(name for name in _OF_CLOSING if getattr(newer, name) is None))
    merged = replace(
        newer,
        url=older.url if _has_former_name(newer) else newer.url,
        by_bot=newer.by_bot or ("author" in newer.absent and older.by_bot),
        by_member=older.by_member if newer.by_member is None else newer.by_member,
        absent=tuple(name for name in newer.absent if name in older.absent),
        comments=older.comments,
        deleted_comments=tuple(dict.fromkeys(stored.deleted_comments + seen.deleted_comments)),
        attachments=older.attachments | newer.attachments,
        records=tuple(dict.fromkeys(stored.records + seen.records)),
        corrections=tuple(dict.fromkeys(stored.corrections + seen.corrections)),
    )
    return with_comments(merged, newer.comments)


def merge_whole(stored: Thread | None, seen: Thread, seen_at: datetime) -> Thread:
    """Merge a copy that lists everything: what it lacks, and was there before `seen_at`, has been removed."""
    merged = merge_threads(stored, seen)
    if stored is None or seen.updated_at is None or merged.updated_at != seen.updated_at:
        return merged
    listed, before = {comment.id for comment in seen.comments}, max(seen_at, seen.updated_at)
    gone = (old.id for old in merged.comments if old.id not in listed and old.created_at < before)
    return without_comments(replace(merged, records=seen.records), gone)


def without_comments(thread: Thread, ids: Iterable[str]) -> Thread:
    thread = replace(thread, deleted_comments=(*thread.deleted_comments, *ids))
    return without_stray_attachments(with_comments(thread, ()))


def without_stray_attachments(thread: Thread) -> Thread:
    """A log leaves with the text that linked to it."""
    texts = (thread.body, *(comment.body for comment in thread.comments))
    linked = {url: log for url, log in thread.attachments.items() if any(url in text for text in texts)}
    return replace(thread, attachments=linked)


def with_comments(thread: Thread, comments: Iterable[Comment]) -> Thread:
    """Merge them in. A deleted comment stays out, and takes along what it taught."""
    latest: dict[str, Comment] = {}
    for comment in chain(thread.comments, comments):
        known = latest.get(comment.id, comment)
        # gh gives no edit time, so a copy without one cannot be called stale.
        if known is comment or not comment.updated_at or comment.updated_at >= (known.updated_at or known.created_at):
            latest[comment.id] = replace(comment, by_member=known.by_member) if comment.by_member is None else comment
    kept = (comment for comment in latest.values() if comment.id not in thread.deleted_comments)
    return replace(
        thread,
        comments=tuple(sorted(kept, key=lambda comment: comment.created_at)),
        corrections=tuple(said for said in thread.corrections if said.comment_id not in thread.deleted_comments),
    )


def _is_stale(seen: Thread, stored: Thread) -> bool:
    if stored.updated_at and seen.updated_at:
        return seen.updated_at < stored.updated_at
    return _has_former_name(seen) and not _has_former_name(stored)


def _has_former_name(thread: Thread) -> bool:
    """As in a dump from before a rename."""
    return f"/{thread.repo}/" not in thread.url.lower()


def _completed(thread: Thread, other: Thread, *fields: str) -> Thread:
    return replace(thread, **{name: getattr(other, name) for name in fields})

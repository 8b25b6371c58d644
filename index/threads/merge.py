"""Combine two sightings of one thread, whichever arrives first."""

from collections.abc import Iterable
from datetime import datetime
from itertools import chain

from msgspec.structs import replace

from index.threads.model import Comment, Thread


def merge_threads(stored: Thread | None, seen: Thread) -> Thread:
    """The newer sighting wins. What one of them lacks (a webhook carries no comments) is kept from the other."""
    if stored is None:
        return seen
    is_stale = stored.updated_at and seen.updated_at and seen.updated_at < stored.updated_at
    older, newer = (seen, stored) if is_stale else (stored, seen)
    merged = older if older.state == "merged" else newer  # a merge is final, and issue listings do not show it
    deleted = tuple(dict.fromkeys(stored.deleted_comments + seen.deleted_comments))
    return replace(
        newer,
        updated_at=newer.updated_at or older.updated_at,
        state=merged.state,
        merged_at=newer.merged_at or older.merged_at,
        merge_commit=newer.merge_commit or older.merge_commit,
        base_branch=newer.base_branch or older.base_branch,
        files=newer.files or older.files,
        comments=_latest_comments(chain(older.comments, newer.comments), deleted),
        deleted_comments=deleted,
        attachments=older.attachments | newer.attachments,
        records=tuple(dict.fromkeys(stored.records + seen.records)),
        corrections=tuple(dict.fromkeys(stored.corrections + seen.corrections)),
    )


def merge_whole(stored: Thread | None, seen: Thread, seen_at: datetime) -> Thread:
    """Merge a sighting that lists everything: what it lacks, and was there before `seen_at`, has been removed."""
    merged = merge_threads(stored, seen)
    if stored is None or seen.updated_at is None or merged.updated_at != seen.updated_at:
        return merged
    listed, before = {comment.id for comment in seen.comments}, max(seen_at, seen.updated_at)
    gone = tuple(old.id for old in merged.comments if old.id not in listed and old.created_at < before)
    merged = replace(merged, deleted_comments=merged.deleted_comments + gone, records=seen.records)
    return without_stray_attachments(with_comments(merged, ()))


def without_stray_attachments(thread: Thread) -> Thread:
    """A log leaves with the text that linked to it."""
    texts = (thread.body, *(comment.body for comment in thread.comments))
    linked = {url: log for url, log in thread.attachments.items() if any(url in text for text in texts)}
    return replace(thread, attachments=linked)


def with_comments(thread: Thread, comments: Iterable[Comment]) -> Thread:
    return replace(thread, comments=_latest_comments(chain(thread.comments, comments), thread.deleted_comments))


def _latest_comments(comments: Iterable[Comment], deleted: tuple[str, ...]) -> tuple[Comment, ...]:
    latest: dict[str, Comment] = {}
    for comment in comments:
        known = latest.get(comment.id)
        # gh gives no edit time, so a sighting without one cannot be called stale.
        if known is None or comment.updated_at is None or comment.updated_at >= _last_change(known):
            latest[comment.id] = comment
    kept = (comment for comment in latest.values() if comment.id not in deleted)
    return tuple(sorted(kept, key=lambda comment: comment.created_at))


def _last_change(comment: Comment) -> datetime:
    return comment.updated_at or comment.created_at

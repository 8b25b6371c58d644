"""A thread as it stood at an earlier time."""

from datetime import datetime

from msgspec.structs import replace

from index.threads.model import RecordedLink, Thread


def thread_before(thread: Thread, moment: datetime) -> Thread:
    """Drop what happened from `moment` on. Edits, labels, files and a dump's patches have no time, so stay."""
    past = replace(
        thread,
        updated_at=None,
        comments=tuple(comment for comment in thread.comments if comment.created_at < moment),
        records=tuple(record for record in thread.records if _before(_record_time(thread, record), moment)),
        corrections=tuple(correction for correction in thread.corrections if correction.at < moment),
        attachments={url: text for url, text in thread.attachments.items() if url in thread.body},
    )
    if thread.diff_at and thread.diff_at >= moment:
        past = replace(past, diff=None, diff_at=None)
    if _before(thread.merged_at or thread.closed_at, moment):
        return past
    return replace(
        past, state="open", state_reason=None, closed_at=None, merged_at=None, merge_commit=None, merged_tests=b""
    )


def change_times(thread: Thread) -> list[datetime]:
    """When `thread_before` starts to give a different answer."""
    times = [
        thread.merged_at or thread.closed_at,
        thread.diff_at,
        *(comment.created_at for comment in thread.comments),
        *(_record_time(thread, record) for record in thread.records),
        *(correction.at for correction in thread.corrections),
    ]
    return sorted({thread.created_at, *(time for time in times if time and time > thread.created_at)})


def _record_time(thread: Thread, record: RecordedLink) -> datetime | None:
    """An undated record is only known to have existed by the time the thread closed."""
    return record.at or thread.closed_at


def _before(time: datetime | None, moment: datetime) -> bool:
    return time is not None and time < moment

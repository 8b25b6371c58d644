"""Feed one store's threads to another as they happened, for replay. A thread has the same id in both."""

from collections import deque
from datetime import UTC, datetime
from functools import cache
from typing import Any

from msgspec.structs import replace
from sqlalchemy import Table, delete, event, insert, select
from sqlalchemy.dialects import sqlite

from index.batches import batches
from index.store.database import read, writing
from index.store.derived import derive, record_changes, write_derived
from index.store.store import Store
from index.store.tables import links, profiles, threads, vectors
from index.store.thread_rows import thread_of, write_thread
from index.threads.past import change_times, thread_before
from index.threads.refs import Ref

_END_OF_TIME = datetime.max.replace(tzinfo=UTC)
_ID_COLUMNS = (threads.c.id, profiles.c.thread_id, links.c.thread_id, vectors.c.thread_id)


class ThreadCopy:
    def __init__(self, present: Store, past: Store) -> None:
        """`past` is an empty SQLite store, which need not outlive a crash."""
        self._present, self._past = present, past
        event.listen(past.engine, "connect", _write_in_place)
        past.engine.dispose()
        self.issues: list[tuple[datetime, Ref]] = []  # oldest first
        self._finished_at: dict[int, datetime] = {}  # after this, what the present derived from a thread holds
        self._revision = present.clock()[1]
        events = []
        for page in present.pages():
            for row in read(present.engine, select(threads).where(page)):
                thread = thread_of(row)
                times = change_times(thread)
                events += [(time, row.id) for time in times]
                if thread_before(thread, _END_OF_TIME) == replace(thread, updated_at=None):
                    self._finished_at[row.id] = times[-1]
                if not thread.is_pull:
                    self.issues.append((thread.created_at, thread.ref))
        self.issues.sort()
        self._events = deque(sorted(events))

    def advance_to(self, moment: datetime) -> None:
        changed: dict[int, None] = {}
        while self._events and self._events[0][0] < moment:
            changed[self._events.popleft()[1]] = None
        for ids in batches(changed, 500):
            self._copy(ids, moment)

    def _copy(self, ids: list[int], moment: datetime) -> None:
        """Rows are copied as they are. Only a thread that has more to come is cut back and read again."""
        with self._present.engine.connect() as source:
            rows = {key.table: source.execute(select(key.table).where(key.in_(ids))).all() for key in _ID_COLUMNS}
        edited = self._present.derived.changed_since(self._revision)  # a sync may run beside a long replay
        unfinished = {
            row.id: thread_before(thread_of(row), moment)
            for row in rows[threads]
            if row.id in edited or self._finished_at.get(row.id, moment) >= moment
        }
        projects = self._past.projects
        with writing(self._past.engine) as (connection, revision):
            for key in _ID_COLUMNS:
                connection.execute(delete(key.table).where(key.in_(ids)))
                if own := rows[key.table]:  # past SQLAlchemy, which takes longer over each row than SQLite does
                    connection.exec_driver_sql(_insert_into(key.table), list(map(tuple, own)))
            for thread_id, thread in unfinished.items():
                write_thread(connection, thread_id, thread)
            write_derived(connection, revision, {key: derive(each, projects) for key, each in unfinished.items()})
            record_changes(connection, revision, ids)


@cache
def _insert_into(table: Table) -> str:
    return str(insert(table).compile(dialect=sqlite.dialect()))


def _write_in_place(connection: Any, _record: object) -> None:
    connection.executescript("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; PRAGMA cache_size = -30000")

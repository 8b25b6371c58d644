"""Accepted deliveries. A payload is kept only until it is handled, so that deleted text does not linger here."""

import time
from datetime import UTC, datetime

from msgspec import Struct
from sqlalchemy import Connection, Engine, bindparam, delete, func, insert, select, update

from index.store.tables import deliveries

_KEPT_FOR = 7 * 24 * 3600  # the longest that GitHub offers redelivery
_IS_IT = deliveries.c.id == bindparam("key")
_STATE = select(deliveries.c.state).where(_IS_IT)
_IS_WAITING = deliveries.c.state == "waiting"
_WAITING = select(deliveries.c.event, deliveries.c.payload).where(_IS_IT, _IS_WAITING)
_FINISH = update(deliveries).where(_IS_IT, _IS_WAITING)


class SetAside(Struct, frozen=True):
    id: str
    event: str
    received_at: datetime
    error: str


class Backlog(Struct, frozen=True):
    waiting: int
    oldest_seconds: float


def accept(connection: Connection, key: str, event: str, payload: bytes) -> bool:
    """False for a repeat. One that was set aside is taken again."""
    state = connection.scalar(_STATE, {"key": key})
    if state == "set aside":
        connection.execute(delete(deliveries).where(_IS_IT), {"key": key})
    elif state:
        return False
    row = {"id": key, "event": event, "state": "waiting", "received_at": time.time(), "payload": payload}
    connection.execute(insert(deliveries), row)
    return True


class Inbox:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def waiting(self, key: str) -> tuple[str, bytes] | None:
        """The event's name and payload."""
        with self._engine.connect() as connection:
            return connection.execute(_WAITING, {"key": key}).first()

    def finish(self, key: str, error: str | None = None) -> None:
        with self._engine.begin() as connection:
            state = "set aside" if error else "done"
            connection.execute(_FINISH, {"key": key, "state": state, "payload": None, "error": error})

    def empty_journal(self) -> None:
        """SQLite wipes deleted text from its file, but old pages stay in its write-ahead log until that is emptied."""
        if self._engine.dialect.name == "sqlite":
            with self._engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def backlog(self) -> Backlog:
        query = select(func.count(), func.min(deliveries.c.received_at)).where(_IS_WAITING)
        with self._engine.connect() as connection:
            count, oldest = connection.execute(query).one()
        return Backlog(count, round(time.time() - oldest, 1) if oldest else 0)

    def set_aside(self) -> list[SetAside]:
        query = select(deliveries).where(deliveries.c.state == "set aside").order_by(deliveries.c.received_at)
        with self._engine.connect() as connection:
            return [
                SetAside(row.id.rpartition(":")[0], row.event, datetime.fromtimestamp(row.received_at, UTC), row.error)
                for row in connection.execute(query)
            ]

    def prune(self) -> None:
        with self._engine.begin() as connection:
            is_old = deliveries.c.received_at < time.time() - _KEPT_FOR
            connection.execute(delete(deliveries).where(deliveries.c.state.in_(("done", "set aside")), is_old))

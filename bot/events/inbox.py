"""Accepted deliveries. A payload is kept only until it is handled, so that deleted text does not linger here."""

import time
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from sqlalchemy import bindparam, delete, func, insert, select, update

from bot.workspace import Workspace
from index.store.database import open_database
from index.store.tables import deliveries

_KEPT_FOR = 7 * 24 * 3600  # the longest that GitHub offers redelivery
_ARE_THEY = deliveries.c.id.in_(bindparam("keys", expanding=True))
_STATES = select(deliveries.c.id, deliveries.c.state).where(_ARE_THEY)
_IS_WAITING = deliveries.c.state == "waiting"
_IS_IT = (deliveries.c.id == bindparam("key")) & _IS_WAITING
_WAITING = select(deliveries.c.id, deliveries.c.event, deliveries.c.payload).where(_IS_IT)
_FINISH = update(deliveries).where(_IS_IT)
_INSERT = insert(deliveries).values(state="waiting")


class Delivery(NamedTuple):
    id: str
    event: str
    payload: bytes


class SetAside(Struct, frozen=True):
    id: str  # as GitHub shows it
    event: str
    received_at: datetime
    error: str


class Backlog(Struct, frozen=True):
    waiting: int
    oldest_seconds: float


class Inbox:
    def __init__(self, workspace: Workspace) -> None:
        self.engine = self._store_engine = workspace.store.engine
        if self.engine.dialect.name == "sqlite":
            # A file has one writer at a time, and GitHub must not be kept waiting behind a sync or an import.
            self.engine = open_database(f"sqlite:///{Path(self.engine.url.database or '').with_suffix('.inbox.db')}")

    def accept(self, arrived: Sequence[Delivery]) -> set[str]:
        """Store the new ones in one transaction, and return their ids. One that was set aside is new."""
        with self.engine.begin() as connection:
            states = dict(connection.execute(_STATES, {"keys": [delivery.id for delivery in arrived]}).all())
            new = {each.id: each for each in arrived if states.get(each.id) in (None, "set aside")}
            if again := list(new.keys() & states.keys()):
                connection.execute(delete(deliveries).where(_ARE_THEY), {"keys": again})
            if new:
                connection.execute(_INSERT, [each._asdict() | {"received_at": time.time()} for each in new.values()])
        return set(new)

    def arrivals(self) -> list[tuple[str, float]]:
        """The id and time of each one that waits, oldest first."""
        query = select(deliveries.c.id, deliveries.c.received_at).where(_IS_WAITING).order_by(deliveries.c.received_at)
        with self.engine.connect() as connection:
            return [(key, received_at) for key, received_at in connection.execute(query)]

    def waiting(self, key: str) -> Delivery | None:
        with self.engine.connect() as connection:
            row = connection.execute(_WAITING, {"key": key}).first()
        return Delivery(*row) if row else None

    def finish(self, key: str, error: str | None = None) -> None:
        with self.engine.begin() as connection:
            state = "set aside" if error else "done"
            connection.execute(_FINISH, {"key": key, "state": state, "payload": None, "error": error})

    def empty_journals(self) -> None:
        """SQLite wipes deleted text from its file, but old pages stay in its write-ahead log until that is emptied."""
        for engine in (self.engine, self._store_engine) if self.engine.dialect.name == "sqlite" else ():
            with engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def backlog(self) -> Backlog:
        query = select(func.count(), func.min(deliveries.c.received_at)).where(_IS_WAITING)
        with self.engine.connect() as connection:
            count, oldest = connection.execute(query).one()
        return Backlog(count, round(time.time() - oldest, 1) if oldest else 0)

    def set_aside(self) -> list[SetAside]:
        query = select(deliveries).where(deliveries.c.state == "set aside").order_by(deliveries.c.received_at)
        with self.engine.connect() as connection:
            return [
                SetAside(row.id.rpartition(":")[0], row.event, datetime.fromtimestamp(row.received_at, UTC), row.error)
                for row in connection.execute(query)
            ]

    def prune(self) -> None:
        with self.engine.begin() as connection:
            is_old = deliveries.c.received_at < time.time() - _KEPT_FOR
            connection.execute(delete(deliveries).where(deliveries.c.state.in_(("done", "set aside")), is_old))

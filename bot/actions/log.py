"""The action log. Processes change it side by side, each change being a compare-and-swap."""

from collections.abc import Callable, Collection
from math import inf
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace
from sqlalchemy import ColumnElement, Connection, Table, delete, func, insert, select, true, update
from sqlalchemy.exc import IntegrityError

from bot.actions.model import Action, ActionState, Key
from index.store.database import read
from index.store.store import Store
from index.store.tables import actions, changes, citations, threads
from index.threads.refs import Ref, renamed, thread_ref

_ACTION = msgspec.json.Decoder(Action)

_ABSENT = -1


class Touched(NamedTuple):
    """A thread that an action rests on, and that has changed since the two were compared."""

    key: Key
    source: Ref
    was_stored: bool
    revision: int


class ActionLog:
    def __init__(self, store: Store) -> None:
        self._store, self._engine = store, store.engine

    def get(self, key: Key) -> Action | None:
        return next(iter(self._select(_is(actions, key))), None)

    def all(self) -> list[Action]:
        return self._select(true())

    def in_state(self, *states: ActionState) -> list[Action]:
        """Oldest first."""
        return [each for each in self._select(actions.c.state.in_({*states, "due"})) if each.state in states]

    def due(self, now: float = inf) -> list[Action]:
        return self._select((actions.c.state == "due") & (actions.c.due_at <= now))

    def due_count(self) -> int:
        return int(read(self._engine, select(func.count()).where(actions.c.state == "due"))[0][0])

    def sent(self) -> list[Action]:
        return self._select(actions.c.sent_at.is_not(None))

    def decided(self) -> list[Action]:
        """Those that have been before a maintainer, which are few. The first release kept only `decided_at`."""
        stored = actions.c.action
        return self._select(stored.contains('"verdict":') | ~stored.contains('"decided_at":null', autoescape=True))

    def quoting_edited_text(self) -> list[Action]:
        """Those whose comment's history has words that are now only in another text's history."""
        found = self._select(actions.c.action.contains('"is_edited_away":true', autoescape=True))
        return [action for action in found if any(origin.is_edited_away for origin in action.origins)]

    def asked_by(self, login: str) -> list[Action]:
        return self._select(actions.c.asked_by == login)

    def on(self, thread: Ref) -> list[Action]:
        return self._select(_is_on(actions, thread))

    def sent_since(self, moment: float) -> int:
        return int(read(self._engine, select(func.count()).where(actions.c.sent_at > moment))[0][0])

    def counts(self) -> dict[str, int]:
        query = select(actions.c.state, func.count().label("size")).group_by(actions.c.state)
        return {row.state: row.size for row in read(self._engine, query)}

    def add(self, action: Action) -> bool:
        """False if its key is taken."""
        try:
            with self._engine.begin() as connection:
                self._insert(connection, action)
        except IntegrityError:
            return False
        return True

    def put(self, new: Action, change: Callable[[Action], Action]) -> None:
        """Change the action with this one's key, starting from this one if there is none."""
        if not (self.change(new.key, change) or self.add(change(new))):
            self.change(new.key, change)

    def change(self, key: Key, change: Callable[[Action], Action | None]) -> Action | None:
        """Returns what was written. `change` may be called again, and returns None to leave the action alone."""
        while True:
            with self._engine.connect() as connection:
                stored = connection.scalar(select(actions.c.action).where(_is(actions, key)))
            if stored is None or (changed := change(before := _ACTION.decode(stored))) is None:
                return None
            with self._engine.begin() as connection:
                swap = update(actions).where(_is(actions, key), actions.c.action == stored)
                if connection.execute(swap, _row(changed)).rowcount:
                    if _cited(changed) != _cited(before):
                        self._write_citations(connection, changed)
                    return changed

    def touched(self) -> list[Touched]:
        row, revision = citations.c, func.coalesce(changes.c.revision, _ABSENT)
        query = (
            select(citations, revision.label("revision"))
            .outerjoin(threads, (threads.c.repo == row.cited_repo) & (threads.c.number == row.cited_number))
            .outerjoin(changes, changes.c.thread_id == threads.c.id)
            .where(row.cited_number != 0, row.compared_at.is_distinct_from(revision))
        )
        return [
            Touched(
                Key(thread_ref(found.repo, found.number), found.slot),
                thread_ref(found.cited_repo, found.cited_number),
                found.compared_at not in (None, _ABSENT),
                found.revision,
            )
            for found in read(self._engine, query)
        ]

    def note_compared(self, touched: Touched) -> None:
        source = _cites(touched.source.repo, touched.source.number)
        with self._engine.begin() as connection:
            connection.execute(
                update(citations).where(_is(citations, touched.key), source), {"compared_at": touched.revision}
            )

    def sources(self, repos: Collection[str]) -> list[Ref]:
        """The threads of these repositories that any action rests on."""
        row = citations.c
        query = select(row.cited_repo, row.cited_number).where(row.cited_repo.in_(repos), row.cited_number > 0)
        return sorted(thread_ref(repo, number) for repo, number in read(self._engine, query.distinct()))

    def citing_others_than(self, repos: Collection[str]) -> set[Key]:
        """Those that name a repository that is neither their own nor one of these."""
        return self._keys(citations.c.cited_repo != citations.c.repo, citations.c.cited_repo.not_in(repos))

    def forget(self, key: Key) -> None:
        with self._engine.begin() as connection:
            _delete(connection, key)

    def clear(self) -> None:
        with self._engine.begin() as connection:
            for table in (actions, citations):
                connection.execute(delete(table))
        for old in self._store.transfers.all():  # nothing is left to follow them
            self._store.transfers.remove(old)

    def follow_renames(self) -> None:
        present_name = self._store.projects.canonical
        named = read(self._engine, select(citations.c.cited_repo).distinct())
        former = [repo for (repo,) in named if present_name(repo) != repo]
        for action in filter(None, map(self.get, self._keys(citations.c.cited_repo.in_(former)) if former else ())):
            moved = replace(action, thread=renamed(action.thread, present_name))
            is_taken = moved.key != action.key and self.get(moved.key)
            with self._engine.begin() as connection:
                _delete(connection, action.key)
                if not is_taken:
                    self._insert(connection, moved)

    def _insert(self, connection: Connection, action: Action) -> None:
        connection.execute(insert(actions), _row(action))
        self._write_citations(connection, action)

    def _write_citations(self, connection: Connection, action: Action) -> None:
        """A row that stays keeps its `compared_at`, so that no change slips past."""
        present_name, is_own = self._store.projects.canonical, _is(citations, action.key)
        now = {(present_name(repo), number) for repo, number in _cited(action)}
        before = set(connection.execute(select(citations.c.cited_repo, citations.c.cited_number).where(is_own)))
        for repo, number in before.difference(now):
            connection.execute(delete(citations).where(is_own, _cites(repo, number)))
        for repo, number in now.difference(before):
            connection.execute(insert(citations), _key_row(action) | {"cited_repo": repo, "cited_number": number})

    def _keys(self, *where: ColumnElement[bool]) -> set[Key]:
        query = select(citations.c.repo, citations.c.number, citations.c.slot).where(*where)
        return {Key(thread_ref(repo, number), slot) for repo, number, slot in read(self._engine, query)}

    def _select(self, where: ColumnElement[bool]) -> list[Action]:
        found = (_ACTION.decode(row.action) for row in read(self._engine, select(actions.c.action).where(where)))
        return sorted(found, key=lambda action: action.created_at)


def _is_on(table: Table, thread: Ref) -> ColumnElement[bool]:
    return (table.c.repo == thread.repo) & (table.c.number == thread.number)


def _is(table: Table, key: Key) -> ColumnElement[bool]:
    return _is_on(table, key.thread) & (table.c.slot == key.slot)


def _cites(repo: str, number: int) -> ColumnElement[bool]:
    return (citations.c.cited_repo == repo) & (citations.c.cited_number == number)


def _key_row(action: Action) -> dict[str, Any]:
    return {"repo": action.thread.repo, "number": int(action.thread.id), "slot": action.slot}


def _row(action: Action) -> dict[str, Any]:
    repeated = {name: getattr(action, name) for name in ("due_at", "sent_at", "asked_by")}
    state, encoded = "due" if action.is_due else action.state, msgspec.json.encode(action).decode()
    return _key_row(action) | repeated | {"state": state, "action": encoded}


def _cited(action: Action) -> set[tuple[str, int]]:
    versions = action.all_claims
    sources = [action.thread, *(source.ref for claims in versions for source in claims.sources or ())]
    sources += [origin.ref for origin in action.origins]
    return {(ref.repo, ref.number) for ref in sources} | {(repo, 0) for claims in versions for repo in claims.repos}


def _delete(connection: Connection, key: Key) -> None:
    for table in (actions, citations):
        connection.execute(delete(table).where(_is(table, key)))

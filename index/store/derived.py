"""Profiles, links and vectors: computed once from a thread and kept beside it, so that no reader repeats the work."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, Engine, bindparam, delete, insert, select, tuple_

from index.links.model import Link
from index.profile.model import Profile
from index.projects.catalog import Projects
from index.store.database import read, upsert, writing
from index.store.tables import changes, links, profiles, vectors
from index.threads.model import Thread
from index.threads.refs import Ref, shortened

# Raise it when a release reads logs, links or terms differently: stores then derive everything again.
DERIVED_VERSION = 12

_PAGE = 1000
_PROFILE = msgspec.msgpack.Decoder(Profile)
_PROFILES = select(profiles).where(profiles.c.thread_id.in_(bindparam("ids", expanding=True)))
_CHANGED = select(changes.c.thread_id).where(changes.c.revision > bindparam("revision"))
_VECTORS = select(vectors.c.digest_key, vectors.c.vector).where(
    vectors.c.model == bindparam("model"), vectors.c.digest_key.in_(bindparam("keys", expanding=True))
)


class Derived(NamedTuple):
    profile: Profile
    links: list[Link]


class Update(NamedTuple):
    """A thread as the indexes must now hold it."""

    thread_id: int
    profile: Profile | None  # None: deleted
    vector: bytes | None


def derive(thread: Thread, projects: Projects) -> Derived:
    from index.links.culprits import culprits_among
    from index.links.read import read_links
    from index.profile.read import profile_of

    said = read_links(thread, projects)
    return Derived(profile_of(thread, [link.target for link in culprits_among(said, thread.ref)]), said)


def link_key(ref: Ref) -> str:
    return str(shortened(ref))


def write_derived(connection: Connection, revision: int, derived: Mapping[int, Derived]) -> None:
    if not derived:
        return
    upsert(
        connection,
        profiles,
        [{"thread_id": key, "profile": msgspec.msgpack.encode(new.profile)} for key, new in derived.items()],
    )
    outdated = (vectors.c.thread_id == bindparam("id")) & (vectors.c.digest_key != bindparam("key"))
    connection.execute(
        delete(vectors).where(outdated), [{"id": key, "key": new.profile.digest_key} for key, new in derived.items()]
    )
    write_links(connection, {key: new.links for key, new in derived.items()})
    record_changes(connection, revision, derived)


def write_links(connection: Connection, said: Mapping[int, list[Link]]) -> None:
    connection.execute(delete(links).where(links.c.thread_id.in_(said)))
    rows = [
        {
            "thread_id": key,
            "subject": link_key(link.subject),
            "target": link_key(link.target),
            "link": msgspec.json.encode(link),
        }
        for key, own in said.items()
        for link in own
    ]
    if rows:
        connection.execute(insert(links), rows)


def forget_derived(connection: Connection, revision: int, thread_ids: Collection[int]) -> None:
    for table in (profiles, vectors, links):
        connection.execute(delete(table).where(table.c.thread_id.in_(thread_ids)))
    record_changes(connection, revision, thread_ids)


class DerivedTables:
    """What the indexes read from the store, and the vectors that they add to it."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def read_profiles(self, thread_ids: Collection[int]) -> dict[int, Profile]:
        with self._engine.connect() as connection:
            return _read_profiles(connection, thread_ids)

    def read_vectors(self, model: str, digest_keys: Collection[str]) -> dict[str, bytes]:
        return {row.digest_key: row.vector for row in read(self._engine, _VECTORS, model=model, keys=list(digest_keys))}

    def write_vectors(self, model: str, embedded: Mapping[int, tuple[str, bytes]]) -> None:
        """Keep each (digest key, vector) unless its thread was edited or deleted while it was being embedded."""
        with writing(self._engine) as (connection, revision):
            rows = [
                {"thread_id": key, "model": model, "digest_key": profile.digest_key, "vector": embedded[key][1]}
                for key, profile in _read_profiles(connection, embedded).items()
                if profile.digest_key == embedded[key][0]
            ]
            upsert(connection, vectors, rows)
            record_changes(connection, revision, embedded)

    def changed_since(self, revision: int) -> set[int]:
        return {row.thread_id for row in read(self._engine, _CHANGED, revision=revision)}

    def changes_after(self, revision: int, model: str) -> Iterator[list[Update]]:
        order = (changes.c.revision, changes.c.thread_id)
        query = (
            select(*order, profiles.c.profile, vectors.c.vector)
            .outerjoin(profiles, profiles.c.thread_id == changes.c.thread_id)
            .outerjoin(vectors, (vectors.c.thread_id == changes.c.thread_id) & (vectors.c.model == model))
            .order_by(*order)
            .limit(_PAGE)
        )
        position = (revision + 1, 0)
        while True:
            rows = read(self._engine, query.where(tuple_(*order) > position))
            yield [Update(row.thread_id, row.profile and _PROFILE.decode(row.profile), row.vector) for row in rows]
            if len(rows) < _PAGE:
                return
            position = (rows[-1].revision, rows[-1].thread_id)


def _read_profiles(connection: Connection, thread_ids: Collection[int]) -> dict[int, Profile]:
    return {key: _PROFILE.decode(data) for key, data in connection.execute(_PROFILES, {"ids": list(thread_ids)}).all()}


def record_changes(connection: Connection, revision: int, thread_ids: Collection[int]) -> None:
    upsert(connection, changes, [{"thread_id": key, "revision": revision} for key in thread_ids])

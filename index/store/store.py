"""Threads in, threads out. Every write also refreshes what is derived from the thread."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace
from sqlalchemy import ColumnElement, bindparam, delete, func, select, text

from index.batches import batches
from index.links.model import Link
from index.projects.catalog import Projects, load_projects
from index.store.database import open_database, read, writing
from index.store.decisions import SWEEP_DECISIONS, SweepDecision
from index.store.derived import Derived, DerivedTables, derive, forget_derived, link_key, write_derived, write_links
from index.store.facts import Facts
from index.store.history import HistoryTables
from index.store.repos import RepoInfo, SyncState
from index.store.tables import clock, facts, links, threads
from index.store.thread_rows import (
    TOMBSTONES,
    Merge,
    changed_by,
    drop_merged_commits,
    read_heads,
    read_ids,
    read_threads,
    thread_of,
    write_thread,
)
from index.threads.merge import merge_threads
from index.threads.model import Thread
from index.threads.refs import Ref, renamed, thread_ref

# Kinds of fact that repeat threads' words, and so go when any thread is deleted.
QUOTING_THREADS, KEPT_PAGES = "sweep", "page"
PIN_ANSWERS = "pin"  # starts the kinds of fact that keep commit messages and hashes from GitHub
_LINK = msgspec.json.Decoder(Link)
_KEYS: Any = bindparam("keys", expanding=True)
_CLOCK = select(clock.c.store_id, clock.c.revision)
# Steps from one name to the next in the index, where DISTINCT would read all of it.
_REPOS = text(
    "WITH RECURSIVE names(repo) AS (SELECT min(repo) FROM threads UNION ALL "
    "SELECT (SELECT min(repo) FROM threads WHERE repo > names.repo) FROM names WHERE repo IS NOT NULL) "
    "SELECT repo FROM names WHERE repo IS NOT NULL UNION SELECT key FROM facts WHERE kind IN ('repo', 'history')"
)
_LINKS_ABOUT = select(links.c.link).where(links.c.subject.in_(_KEYS) | links.c.target.in_(_KEYS))

T = TypeVar("T")


class Store:
    def __init__(self, url: str, project_files: Projects | None = None) -> None:
        self.engine = open_database(url)
        self.derived = DerivedTables(self.engine)
        self.history = HistoryTables(self.engine)
        self.project_files = project_files or load_projects()
        self.repos = self.facts("repo", RepoInfo)
        self.sync_states = self.facts("sync", SyncState)
        self.renames = self.facts("former-name", str)
        self.sweep_decisions = self.facts(SWEEP_DECISIONS, SweepDecision)
        self.tombstones = self.facts(TOMBSTONES, bool)
        self.transfers = self.facts("transfer", Ref)  # where an issue went, until the action log has followed it
        self._counts_at = lru_cache(1)(self._count)  # pages show them, and they take a pass over every thread

    @property
    def projects(self) -> Projects:
        """The project files under their present names. It is read each time, as any replica may learn of a rename."""
        return self.project_files.after_renames(frozenset(self.renames.all().items()))

    def facts(self, kind: str, value_type: type[T]) -> Facts[T]:
        return Facts(self.engine, kind, value_type)

    def clock(self) -> tuple[str, int]:
        """The store's identity and its latest revision."""
        store_id, revision = read(self.engine, _CLOCK)[0]
        return store_id, revision

    def update_repo(self, repo: str, **facts: Any) -> None:
        """It moves the clock, as what may be said of the repository's threads changes with it."""
        known = self.repos.get(repo) or RepoInfo()
        if (info := replace(known, **facts)) != known:
            self.repos.put(repo, info)
            with writing(self.engine):
                pass

    def close(self) -> None:
        self.engine.dispose()

    def save(self, copies: Iterable[Thread], merge: Merge = merge_threads) -> int:
        """Merge one batch in, all or nothing, and count the threads that changed. A deleted thread stays deleted."""
        projects = self.projects
        batch = [_as_stored(thread, projects) for thread in copies]
        # Reading logs is the slow part, so it is done before the write lock, and again only if a writer got in first.
        with self.engine.connect() as connection:
            prepared = {
                ref: (thread, derive(thread, projects))
                for ref, (_, thread) in changed_by(connection, batch, merge).items()
            }
        if not prepared:
            return 0
        with writing(self.engine) as (connection, revision):
            written: dict[int, Derived] = {}
            for ref, (thread_id, thread) in changed_by(connection, batch, merge).items():
                expected, derived = prepared.get(ref, (None, None))
                written[write_thread(connection, thread_id, thread)] = (
                    derived if derived and expected == thread else derive(thread, projects)
                )
            write_derived(connection, revision, written)
            drop_merged_commits(connection, revision, batch)
        return len(written)

    def change(self, ref: Ref, change: Callable[[Thread], Thread]) -> Thread | None:
        """Rewrite a stored thread atomically. `change` may be called twice. None if it is not stored."""
        if thread := self.get(ref):
            self.save([thread], merge=lambda stored, seen: change(stored or seen))
        return self.get(ref)

    def delete(self, ref: Ref) -> None:
        """For good: no late delivery or old dump brings it back."""
        ref = renamed(ref, self.projects.canonical)
        self.tombstones.put(str(ref), True)
        self.forget(ref.repo, [ref.number])

    def forget(self, repo: str, numbers: Collection[int] | None = None) -> None:
        """The one way out of the store, for some threads of a repository or for all. They may come back."""
        wanted = () if numbers is None else (threads.c.number.in_(numbers),)
        for page in self.pages(threads.c.repo == repo, *wanted):
            with writing(self.engine) as (connection, revision):
                gone = connection.scalars(delete(threads).where(page).returning(threads.c.id)).all()
                connection.execute(delete(facts).where(facts.c.kind.in_((QUOTING_THREADS, KEPT_PAGES))))
                forget_derived(connection, revision, gone)
        if numbers is None:
            self.history.forget(repo)
            with self.engine.begin() as connection:
                of_repo = facts.c.key.contains(repo, autoescape=True)
                connection.execute(delete(facts).where(facts.c.kind.startswith(PIN_ANSWERS), of_repo))
            for key, decision in self.sweep_decisions.all().items():
                if decision.proposal.names(repo):
                    self.sweep_decisions.remove(key)
            self.sync_states.remove(repo)
            self.repos.remove(repo)

    def get(self, ref: Ref) -> Thread | None:
        return next(iter(self.get_many([ref])), None)

    def get_many(self, refs: Iterable[Ref]) -> list[Thread]:
        present_name = self.projects.canonical
        named = [renamed(ref, present_name) for ref in refs]
        with self.engine.connect() as connection:
            return read_threads(connection, named)

    def threads(self, repo: str | None = None, *, is_pull: bool | None = None) -> Iterator[Thread]:
        """Stream whole threads, a page at a time, so that no transaction stays open."""
        wanted = {"repo": repo and self.projects.canonical(repo), "is_pull": is_pull}
        for page in self.pages(*(threads.c[name] == value for name, value in wanted.items() if value is not None)):
            yield from map(thread_of, read(self.engine, select(threads).where(page).order_by(threads.c.id)))

    def derive_again(self, *, only_links: bool = False) -> None:
        from index.links.read import read_links

        projects = self.projects
        for page in self.pages():
            with writing(self.engine) as (connection, revision):
                stored = {row.id: thread_of(row) for row in connection.execute(select(threads).where(page))}
                if only_links:
                    write_links(connection, {key: read_links(thread, projects) for key, thread in stored.items()})
                else:
                    write_derived(connection, revision, {key: derive(each, projects) for key, each in stored.items()})

    def issue_dates(self) -> dict[Ref, int]:
        """When each issue was filed, in Unix seconds."""
        query = select(threads.c.repo, threads.c.number, threads.c.created_at).where(~threads.c.is_pull)
        return {thread_ref(repo, number): filed_at for repo, number, filed_at in read(self.engine, query)}

    def counts(self) -> dict[str, tuple[int, int]]:
        """Issues and pull requests in each repository."""
        return dict(self._counts_at(self.clock()))

    def _count(self, _clock: tuple[str, int]) -> dict[str, tuple[int, int]]:
        is_pull = threads.c.is_pull & (threads.c.number > 0)
        query = select(threads.c.repo, func.count().filter(~threads.c.is_pull), func.count().filter(is_pull))
        return {repo: (issues, pulls) for repo, issues, pulls in read(self.engine, query.group_by(threads.c.repo))}

    def repo_names(self) -> set[str]:
        """Every repository of which a thread, a commit or GitHub's description is stored."""
        return {row.repo for row in read(self.engine, _REPOS)}

    def size(self) -> int:
        return int(read(self.engine, select(func.count()).select_from(threads))[0][0])

    def heads(self, refs: Collection[Ref]) -> dict[Ref, Thread]:
        """Stored threads by their present names, without comments. A commit stands for its pull request."""
        if not refs:
            return {}
        with self.engine.connect() as connection:
            return read_heads(connection, refs)

    def ids(self, refs: Collection[Ref]) -> list[int]:
        """Their rows in the indexes."""
        with self.engine.connect() as connection:
            return read_ids(connection, refs)

    def links_about(self, refs: Collection[Ref]) -> list[Link]:
        rows = read(self.engine, _LINKS_ABOUT, keys=[link_key(ref) for ref in refs])
        found = (_LINK.decode(row.link) for row in rows)
        return sorted(found, key=lambda link: (link.at, link.subject, link.target, link.role))

    def are_reverted(self, commits: Collection[Ref]) -> dict[Ref, bool]:
        return self.history.are_reverted(commits) if commits else {}

    def pages(self, *where: ColumnElement[bool]) -> Iterator[ColumnElement[bool]]:
        """Conditions that each pick the next few of these threads."""
        rows = read(self.engine, select(threads.c.id).where(*where).order_by(threads.c.id))
        return map(threads.c.id.in_, batches(row.id for row in rows))


def _as_stored(thread: Thread, projects: Projects) -> Thread:
    if thread.patches:
        from index.history.digests import digest_of_patches

        thread = replace(thread, patches={}, diff=digest_of_patches(thread.patches))
    # An older export numbers a commit by fewer digits.
    return replace(thread, repo=projects.canonical(thread.repo), number=thread.ref.number)

"""The stored commits of each repository, with their pins, names and printed messages."""

from collections.abc import Collection, Iterator, Sequence
from operator import attrgetter
from typing import Any, NamedTuple
from zlib import crc32

import msgspec
from sqlalchemy import ColumnElement, Engine, bindparam, delete, exists, func, insert, select, update

from index.batches import batches
from index.history.effects import effects, is_about_another, last_effect, topic_of
from index.history.model import Change, Release, RepoHistory
from index.store.database import read, writing
from index.store.facts import Facts
from index.store.tables import commit_names, commit_pins, commit_printed, commits
from index.threads.refs import Ref

HISTORY, DROPPED = "history", "dropped-commits"  # kinds of fact

_CHANGE = msgspec.msgpack.Decoder(Change)
_PAGE = 200
_POSITION = attrgetter("position")
_LATER = commits.alias()
_IS_LATER = (_LATER.c.repo == commits.c.repo) & (_LATER.c.position > commits.c.position)
_IN_REPOS = commits.c.repo.in_(bindparam("repos", expanding=True))
_UNDONE = select(commits.c.repo, commits.c.change).where(
    _IN_REPOS,
    commits.c.sha.in_(bindparam("shas", expanding=True)),
    exists().where(_IS_LATER, _LATER.c.patch_id == -commits.c.patch_id)
    | exists().where(_IS_LATER, _LATER.c.topic == commits.c.topic, _LATER.c.is_about_another),
)
_BEGUN = select(commits.c.repo).where(_IN_REPOS, commits.c.position == 1, commits.c.at <= bindparam("at"))
_HOLDER = (commit_printed.c.key, commits.c.repo, commit_printed.c.path)
_HOLDERS = (
    select(*_HOLDER)
    .join(commits, commits.c.id == commit_printed.c.commit_id)
    .where(commit_printed.c.key.in_(bindparam("keys", expanding=True)), commits.c.at <= bindparam("at"))
    .group_by(*_HOLDER)
    .having(func.sum(commit_printed.c.added) > 0)
)


class Holder(NamedTuple):
    """A file whose source holds a message, pass or op."""

    key: int
    repo: str
    path: str


class PinMove(NamedTuple):
    position: int
    sha: str
    upstream: str
    pinned: str
    at: int  # Unix seconds


class NameEvent(NamedTuple):
    repo: str
    position: int
    at: int  # Unix seconds
    is_new: bool


class HistoryTables:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.repos = Facts(engine, HISTORY, RepoHistory)
        # A commit and the counts of its names. It saves the next import from reading the whole tree.
        self.name_counts = Facts(engine, "vocabulary", tuple[str, bytes])
        # What force-pushes took off the branch: each commit, and the number of its pull request.
        self.dropped = Facts(engine, DROPPED, frozenset[str])

    def repo_names(self) -> set[str]:
        return self.repos.keys()

    def releases(self, repo: str) -> tuple[Release, ...]:
        return (self.repos.get(repo) or RepoHistory()).releases

    def append(self, repo: str, after: str | None, changes: Sequence[Change]) -> bool:
        """All or nothing: nothing unless the last stored commit is `after`."""
        if repo not in self.repo_names():
            self.repos.put(repo, RepoHistory())
        last = select(commits.c.sha).where(commits.c.repo == repo).order_by(commits.c.position.desc()).limit(1)
        with writing(self._engine) as (connection, _):
            if connection.scalar(last) != after:
                return False
            adding = insert(commits).returning(commits.c.id, sort_by_parameter_order=True)
            ids = connection.scalars(adding, [_row(repo, change) for change in changes]).all()
            stored = list(zip(ids, changes, strict=True))
            pins = [
                {"commit_id": key, "upstream": upstream, "pinned": pinned}
                for key, change in stored
                for upstream, pinned in change.pins.items()
            ]
            names = (
                {"name": name, "commit_id": key, "is_new": is_new}
                for key, change in stored
                for is_new, own in ((True, change.new_names), (False, change.gone_names))
                for name in own
            )
            printed = (
                {"key": what, "commit_id": key, "path": path, "added": added}
                for key, change in stored
                for path, own in change.printed.items()
                for what, added in own.items()
            )
            for table, rows in ((commit_pins, iter(pins)), (commit_names, names), (commit_printed, printed)):
                for batch in batches(rows, 20_000):
                    connection.execute(insert(table), batch)
        return True

    def rewind(self, repo: str, position: int) -> None:
        """Drop every commit after that position."""
        later = (commits.c.repo == repo) & (commits.c.position > position)
        with writing(self._engine) as (connection, _):
            if connection.scalar(select(commits.c.id).where(later).limit(1)):
                for table in (commit_names, commit_pins, commit_printed):
                    connection.execute(delete(table).where(table.c.commit_id.in_(select(commits.c.id).where(later))))
                connection.execute(delete(commits).where(later))

    def forget(self, repo: str) -> None:
        self.rewind(repo, 0)
        self.name_counts.remove(repo)
        self.dropped.remove(repo)
        self.repos.remove(repo)

    def move(self, old: str, new: str) -> None:
        """A history that is already stored under the new name stays."""
        if (known := self.repos.get(old)) and not self.releases(new):
            self.repos.put(new, known)
        if dropped := self.dropped.get(old):
            self.dropped.put(new, dropped.union(self.dropped.get(new) or ()))
        if not self.tip(new):
            with writing(self._engine) as (connection, _):
                connection.execute(update(commits).where(commits.c.repo == old).values(repo=new))

    def changes(self, repo: str, after: int = 0) -> Iterator[Change]:
        """In order, a page at a time."""
        while page := self._changes(repo, commits.c.position.between(after + 1, after + _PAGE)):
            yield from page
            after = page[-1].position

    def at(self, repo: str, position: int) -> Change | None:
        return next(iter(self._changes(repo, commits.c.position == position)), None)

    def tip(self, repo: str) -> Change | None:
        last = read(self._engine, select(func.max(commits.c.position)).where(commits.c.repo == repo))[0][0]
        return self.at(repo, last) if last else None

    def find(self, repo: str, sha: str) -> Change | None:
        """By its whole name, or by a beginning that only one commit has."""
        found = self._changes(repo, commits.c.sha.between(sha.ljust(40, "0"), sha.ljust(64, "f")))
        return found[0] if len(found) == 1 else None

    def among(self, repo: str, shas: Collection[str]) -> list[Change]:
        return self._changes(repo, commits.c.sha.in_(shas))

    def story_of(self, repo: str, change: Change) -> list[Change]:
        """The change, and the later commits that revert or reland it."""
        is_later = commits.c.position > change.position
        later = self._changes(repo, is_later, commits.c.is_about_another)
        later += self._changes(repo, commits.c.topic == _topic(change))
        asked: set[int] = {0}
        while True:
            in_order = {each.position: each for each in sorted(later, key=_POSITION) if each.position > change.position}
            story = [each for each, _ in effects(change, [change, *in_order.values()])]
            if not (new := {sign * each.patch_id for each in story for sign in (1, -1)} - asked):
                return story
            later += self._changes(repo, commits.c.patch_id.in_(new))
            asked |= new

    def are_reverted(self, merges: Collection[Ref]) -> dict[Ref, bool]:
        """For each of the commits that a later one has undone, by its diff or its title: whether it still is."""
        rows = read(self._engine, _UNDONE, repos=[ref.repo for ref in merges], shas=[ref.id for ref in merges])
        stories = ((repo, self.story_of(repo, _CHANGE.decode(change))) for repo, change in rows)
        return {
            Ref(repo, story[0].sha, "commit"): last_effect(story[0], story) == "reverts"
            for repo, story in stories
            if story[1:]
        }

    def main_line(self, repo: str, among: Collection[str] | None = None) -> dict[str, int]:
        """Positions by commit."""
        query = select(commits.c.sha, commits.c.position).where(commits.c.repo == repo, commits.c.on_main_line)
        parts = [query] if among is None else [query.where(commits.c.sha.in_(part)) for part in batches(among, 5000)]
        return {sha: position for part in parts for sha, position in read(self._engine, part)}

    def pin_moves(self, repo: str) -> list[PinMove]:
        query = select(commits.c.position, commits.c.sha, commit_pins.c.upstream, commit_pins.c.pinned, commits.c.at)
        query = query.join(commits, commits.c.id == commit_pins.c.commit_id).where(commits.c.repo == repo)
        return sorted(PinMove(*row) for row in read(self._engine, query))

    def events_of(self, name: str) -> list[NameEvent]:
        """When the name came into each repository's code and left it, in order."""
        query = select(commits.c.repo, commits.c.position, commits.c.at, commit_names.c.is_new)
        query = query.join(commits, commits.c.id == commit_names.c.commit_id).where(commit_names.c.name == name)
        return sorted(NameEvent(*row) for row in read(self._engine, query))

    def begun_by(self, repos: Collection[str], at: float) -> set[str]:
        """Those whose stored history reaches back to that time."""
        return {row.repo for row in read(self._engine, _BEGUN, repos=list(repos), at=int(at))}

    def holders_of(self, keys: Collection[int], at: float) -> list[Holder]:
        """As the code stood at that time."""
        return [Holder(*row) for row in read(self._engine, _HOLDERS, keys=list(keys), at=int(at))]

    def _changes(self, repo: str, *where: ColumnElement[bool]) -> list[Change]:
        query = select(commits.c.change).where(commits.c.repo == repo, *where)
        return sorted((_CHANGE.decode(row.change) for row in read(self._engine, query)), key=_POSITION)


def _row(repo: str, change: Change) -> dict[str, Any]:
    return {
        "repo": repo,
        "position": change.position,
        "sha": change.sha,
        "at": int(change.at.timestamp()),
        "on_main_line": change.on_main_line,
        "is_about_another": is_about_another(change),
        "change": msgspec.msgpack.encode(change),
        "patch_id": change.patch_id or None,
        "topic": _topic(change),
    }


def _topic(change: Change) -> int:
    return crc32(topic_of(change).encode())

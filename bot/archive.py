"""The store as JSON Lines, and back. The order of the lines makes any part of the file safe to import."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import msgspec
from msgspec.structs import replace

from bot.actions.log import ActionLog
from bot.actions.model import Action
from index.batches import batches
from index.errors import BadInputError, SeenitError
from index.history.model import Change, RepoHistory
from index.store.decisions import SWEEP_DECISIONS, SweepDecision
from index.store.exporting import Vector, restore_vectors, stored_vectors
from index.store.history import DROPPED, HISTORY
from index.store.importing import ImportSummary, import_files
from index.store.migrations.first_actions import upgraded_action
from index.store.moves import bring_up_to_date
from index.store.repos import RepoInfo, SyncState
from index.store.store import Store
from index.threads.dumps import LooseComment, read_item
from index.threads.github_json import Json, ref_of
from index.threads.model import Thread

FORMAT = 2
_COMMITS_IN_A_LINE = 20
_CURSORS = "sync"
# The facts that belong to the trackers. The others are caches, or belong to one database.
_FACT_TYPES: dict[str, Any] = {
    "repo": RepoInfo,
    "deleted": bool,
    "former-name": str,
    "listening": int,
    SWEEP_DECISIONS: SweepDecision,
    HISTORY: RepoHistory,
    DROPPED: frozenset[str],
    _CURSORS: SyncState,
}


class _Line(msgspec.Struct, frozen=True, tag_field="seenit", tag=lambda name: name[1:].removesuffix("Line").lower()):
    pass


class _Start(_Line, frozen=True):
    format: int


class _Fact(_Line, frozen=True):
    kind: str
    key: str
    value: Any


class _ActionLine(_Line, frozen=True):
    action: Action


class _ThreadLine(_Line, frozen=True):
    thread: Thread


class _VectorLine(_Line, frozen=True):
    vector: Vector


class _CommitsLine(_Line, frozen=True):
    repo: str
    after: str | None
    changes: list[Change]


class _End(_Line, frozen=True):
    pass


def export_lines(store: Store, advance: Callable[[int], None]) -> Iterator[bytes]:
    return (msgspec.json.encode(line) + b"\n" for line in _lines(store, advance))


def _lines(store: Store, advance: Callable[[int], None]) -> Iterator[_Line]:
    """Privacy and the action log go before the threads. Cursors are read before them too, so that they lag."""
    yield _Start(FORMAT)
    for kind in _FACT_TYPES:
        yield from (
            _Fact(kind, key, value) for key, value in sorted(store.facts(kind, _FACT_TYPES[kind]).all().items())
        )
    yield from map(_ActionLine, ActionLog(store).all())
    for thread in store.threads():
        yield _ThreadLine(thread)
        advance(1)
    for repo in sorted(store.history.repo_names()):
        after = None
        for changes in batches(store.history.changes(repo), _COMMITS_IN_A_LINE):
            yield _CommitsLine(repo, after, changes)
            after = changes[-1].sha
    yield from map(_VectorLine, stored_vectors(store))
    yield _End()


def import_dumps(
    store: Store, paths: Sequence[Path], advance: Callable[[int], None], start_embedding: Callable[[], None]
) -> ImportSummary:
    """Import any mix of exports and GitHub's dumps. An export brings its own vectors, after its threads."""

    def stored(count: int) -> None:
        advance(count)
        if count and not restorer.met_export:
            start_embedding()

    with TemporaryFile() as vectors:  # they wait here until their threads are stored
        restorer = _Restorer(store, vectors)
        summary = import_files(store, paths, stored, restorer.read)
        vectors.seek(0)
        for page in batches(msgspec.json.decode(line, type=Vector) for line in vectors):
            restore_vectors(store, page)
    if restorer.unfinished:
        summary.skip(BadInputError("The export has no last line, so it was cut short. Export it again."))
    if not summary.skipped:  # a cursor promises that every earlier thread is stored
        for fact in restorer.cursors:
            restorer.keep(fact)
    bring_up_to_date(store)  # the export may have told of a rename
    return summary


class _Restorer:
    """What the store already knows stays, unless that could leak a private thread or repeat a comment."""

    def __init__(self, store: Store, vectors: IO[bytes]) -> None:
        self._store, self._vectors, self._log = store, vectors, ActionLog(store)
        self.cursors: list[_Fact] = []
        self.unfinished, self._format = 0, FORMAT
        self.met_export = False

    def read(self, item: Json) -> Thread | LooseComment | None:
        if "seenit" not in item:
            return read_item(item)
        self.met_export = True
        try:
            if self._format == 1 and item["seenit"] == "action":
                item = item | {"action": upgraded_action(item["action"])}
            line = msgspec.convert(item, _Start | _Fact | _ActionLine | _ThreadLine | _CommitsLine | _VectorLine | _End)
            if isinstance(line, _Fact):
                self._read_fact(replace(line, value=msgspec.convert(line.value, _FACT_TYPES[line.kind])))
        except (msgspec.ValidationError, KeyError) as error:
            raise BadInputError(f"not a line that `seenit export` writes ({error}).") from None
        self._format = line.format if isinstance(line, _Start) else self._format
        if self._format > FORMAT:
            raise SeenitError(f"This export has format {self._format}, from a newer seenit. Upgrade seenit.")
        self.unfinished += isinstance(line, _Start) - isinstance(line, _End)
        if isinstance(line, _ActionLine):
            self._restore_action(line.action)
        elif isinstance(line, _CommitsLine) and line.changes:  # they are taken only where they go on from the stored
            self._store.history.append(self._store.projects.canonical(line.repo), line.after, line.changes)
        elif isinstance(line, _VectorLine):
            self._vectors.write(msgspec.json.encode(line.vector) + b"\n")
        return line.thread if isinstance(line, _ThreadLine) else None

    def keep(self, fact: _Fact) -> None:
        facts = self._store.facts(fact.kind, _FACT_TYPES[fact.kind])
        known = facts.get(fact.key)
        if known is None and fact.kind == "deleted":
            self._store.delete(ref_of(fact.key))
        elif known is None:
            facts.put(fact.key, fact.value)
        elif isinstance(known, RepoInfo) and fact.value.private:
            self._store.update_repo(fact.key, private=True)

    def _read_fact(self, fact: _Fact) -> None:
        (self.cursors.append if fact.kind == _CURSORS else self.keep)(fact)

    def _restore_action(self, action: Action) -> None:
        if not self._log.add(action) and action.sent_at:
            self._log.change(action.key, lambda known: None if known.sent_at else action)

"""The walks over a repository's listings that make up a sync. Each yields after every page, and can go on later."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

from msgspec import Struct, field

from bot.github import queries
from bot.github.errors import ForbiddenError, GitHubError, TransientError
from bot.github.fetch import trace_thread
from bot.github.nodes import listed
from bot.github.reader import FIRST_PAUSES, LAST_PAUSES, PAUSES, Reader, now
from bot.text import one_line
from index.errors import BadInputError, SeenitError
from index.store.listings import numbers_by_age
from index.store.repos import Listing, Place, SyncState
from index.store.store import Store
from index.threads.github_json import Json
from index.threads.refs import thread_ref

_OVERLAP = timedelta(minutes=5)  # a change can reach GitHub's listings later than its time says
_AUDIT_REST = timedelta(days=1)
_NEVER = datetime(2000, 1, 1, tzinfo=UTC)
_MOST_RETRIED = 20  # skipped threads, in one run
_TIMES = {"CREATED_AT": "createdAt", "UPDATED_AT": "updatedAt"}
_THREAD_FAULTS = (GitHubError, TransientError, BadInputError, KeyError, TypeError, ValueError)  # not their subclasses


class SyncSummary(Struct, kw_only=True):
    repo: str  # its present name
    total: int = 0  # threads on GitHub
    remaining: int = 0  # those that the first sync has yet to reach
    fetched: int = 0
    changed: int = 0
    removed: int = 0
    finished: bool = False  # not if time or the rate limit ran out first
    limit: str | None = None  # the rate limit that stopped it, in a sentence
    refused_for: float | None = None  # seconds for which GitHub wants no more requests
    skipped: dict[int, str] = field(default_factory=dict)  # threads that fail to load, and why


class Walks:
    def __init__(self, store: Store, reader: Reader, summary: SyncSummary) -> None:
        self._store, self._reader, self._summary = store, reader, summary
        self._states = store.sync_states
        self._state = self._states.get(reader.repo) or SyncState(Listing(), Listing())
        self._listings = {False: self._state.issues, True: self._state.pulls}

    def keep_place(self) -> None:
        self._states.put(self._reader.repo, self._state)
        self._summary.skipped = self._state.skipped
        reached = sum(listing.history_count for listing in self._listings.values())
        self._summary.remaining = 0 if self._state.complete else max(0, self._summary.total - reached)

    def pages(self, counts: tuple[int, int], backfill: bool) -> Iterator[None]:
        began, skipped = now(), list(self._state.skipped)
        for is_pull, listing in self._listings.items():
            if listing.changes:  # finish an interrupted walk, then look for what changed since it began
                yield from self._changes(is_pull, listing)
            yield from self._changes(is_pull, listing)
        self._state.synced_at = began
        if backfill:
            for number in skipped[:_MOST_RETRIED]:
                self._store_alone(number, pauses=())
            yield from self._history()
            stored = self._store.counts().get(self._reader.repo, (0, 0))
            for is_pull, listing in self._listings.items():
                if stored[is_pull] > counts[is_pull] and now() - (listing.audited_at or _NEVER) > _AUDIT_REST:
                    yield from self._audit(is_pull, listing)

    def _changes(self, is_pull: bool, listing: Listing) -> Iterator[None]:
        """What changes during the walk moves ahead of it, and is found by the next."""
        floor = listing.current_to
        while True:
            nodes, place = self._store_page(is_pull, "UPDATED_AT", listing.changes, floor or _NEVER)
            listing.changes_from = listing.changes_from or _next_floor(nodes)
            listing.changes = place if place and floor and place.at >= floor else None
            if listing.changes is None:
                listing.current_to, listing.changes_from = listing.changes_from, None
                return
            yield

    def _history(self) -> Iterator[None]:
        """By time of filing, which never changes. Issues and pull requests go back in step."""
        while waiting := [item for item in self._listings.items() if not item[1].complete]:
            is_pull, listing = max(waiting, key=lambda item: item[1].history.at if item[1].history else now())
            nodes, place = self._store_page(is_pull, "CREATED_AT", listing.history, _NEVER)
            listing.history, listing.complete = place, place is None
            listing.history_count += len(nodes)
            yield

    def _audit(self, is_pull: bool, listing: Listing) -> Iterator[None]:
        """No listing shows deletions or transfers, so compare numbers until the surplus is explained."""
        stored = numbers_by_age(self._store, self._reader.repo, is_pull=is_pull)
        count = len(stored)
        while True:
            page, nodes, place = self._page(queries.number_page(is_pull), listing.audit, "createdAt")
            start, end = _position(stored, place, 0), _position(stored, listing.audit, len(stored))
            for number in {number for _, number in stored[start:end]} - {node["number"] for node in nodes}:
                ref = thread_ref(self._reader.repo, number)
                if trace_thread(self._store, self._reader, ref) != ref:
                    count -= 1
                    self._summary.removed += 1
            listing.audit = place if count > page["totalCount"] else None
            if listing.audit is None:
                listing.audited_at = now() if count > page["totalCount"] else None
                return
            yield

    def _store_page(
        self, is_pull: bool, order: str, after: Place | None, changed_since: datetime
    ) -> tuple[list[Json], Place | None]:
        """If the page keeps failing while GitHub answers otherwise, its threads are loaded one by one."""
        asked_at, time = now(), _TIMES[order]

        def changed(nodes: list[Json]) -> list[Json]:
            return [node for node in nodes if _time(node, "updatedAt") >= changed_since]

        try:
            _, nodes, place = self._page(queries.thread_page(is_pull, order), after, time, FIRST_PAUSES)
            self._save(changed(nodes), asked_at)
        except _THREAD_FAULTS as error:
            if type(error) not in _THREAD_FAULTS:
                raise
            _, nodes, place = self._page(queries.outline_page(is_pull, order), after, time, LAST_PAUSES)
            for node in changed(nodes):
                self._store_alone(node["number"], PAUSES[:1])
            if sum(node["number"] in self._state.skipped for node in nodes) == queries.OUTLINE_SIZE:
                raise  # not one of them loads, so the fault is no thread's
        return nodes, place

    def _store_alone(self, number: int, pauses: Sequence[float]) -> None:
        asked_at = now()
        try:
            found = self._reader.query(queries.ONE_THREAD, allow_missing=True, pauses=pauses, number=number, inner=20)
            self._state.skipped.pop(number, None)
            if node := found["repository"]["issueOrPullRequest"]:
                self._save([node], asked_at)
        except _THREAD_FAULTS as error:
            if type(error) not in _THREAD_FAULTS:
                raise
            self._state.skipped.pop(number, None)  # it goes to the back of the queue
            reason = (
                str(error) if isinstance(error, SeenitError) else f"seenit could not read it ({type(error).__name__})."
            )
            self._state.skipped[number] = one_line(reason, 200)

    def _page(
        self, query: str, after: Place | None, time: str, pauses: Sequence[float] = PAUSES
    ) -> tuple[Json, list[Json], Place | None]:
        """The page, its nodes, and where it ends unless it is the last."""
        page = self._reader.query(query, pauses=pauses, after=after and after.cursor)["repository"]["page"]
        nodes = listed(page)
        if page["nodes"] and not nodes:
            raise ForbiddenError(f"GitHub withholds the threads of {self._reader.repo}. `seenit doctor` checks why.")
        if not (nodes and page["pageInfo"]["hasNextPage"]):
            return page, nodes, None
        return page, nodes, Place(page["pageInfo"]["endCursor"], _time(nodes[-1], time), nodes[-1]["number"])

    def _save(self, nodes: list[Json], asked_at: datetime) -> None:
        self._summary.changed += self._reader.save(self._store, nodes, asked_at)
        self._summary.fetched += len(nodes)
        for node in nodes:
            self._state.skipped.pop(node["number"], None)


def _next_floor(nodes: list[Json]) -> datetime:
    """The latest change, less an overlap while changes just before it may still be on their way."""
    latest = _time(nodes[0], "updatedAt") if nodes else _NEVER
    return latest if now() - latest > 2 * _OVERLAP else latest - _OVERLAP


def _time(node: Json, name: str) -> datetime:
    return datetime.fromisoformat(node[name])


def _position(stored: list[tuple[int, int]], place: Place | None, default: int) -> int:
    return bisect_left(stored, (int(place.at.timestamp()), place.number)) if place else default

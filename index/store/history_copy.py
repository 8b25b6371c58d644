"""Feed one store's commits and releases to another as they happened, for replay."""

from collections.abc import Iterator
from datetime import datetime

from index.batches import batches
from index.history.model import Change, RepoHistory
from index.store.store import Store


class HistoryCopy:
    def __init__(self, present: Store, past: Store, repo: str) -> None:
        self._past, self._repo = past.history, repo
        self._changes = present.history.changes(repo)
        self._next = next(self._changes, None)
        self._releases = present.history.releases(repo)
        self._last: str | None = None
        self._released = 0

    def advance_to(self, moment: datetime) -> None:
        for page in batches(self._take_before(moment)):
            self._past.append(self._repo, self._last, page)
            self._last = page[-1].sha
        released = tuple(release for release in self._releases if release.at < moment)
        if len(released) > self._released:
            self._past.repos.put(self._repo, RepoHistory(released))
            self._released = len(released)

    def _take_before(self, moment: datetime) -> Iterator[Change]:
        """It stops at the first commit that is not earlier, so one with a wrong date cannot jump the queue."""
        while self._next and self._next.at < moment:
            yield self._next
            self._next = next(self._changes, None)

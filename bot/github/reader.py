"""Read one repository patiently: wait out rate limits, and ask for less at a time when GitHub cannot keep up."""

import math
import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import TypeVar

from bot.github import queries
from bot.github.client import GitHub
from bot.github.errors import GitHubError, RateLimitedError, ReserveReachedError, TransientError
from bot.github.nodes import read_node
from index.store.store import Store
from index.threads.github_json import Json
from index.threads.merge import merge_threads, merge_whole
from index.threads.model import Thread

T = TypeVar("T")
Wait = Callable[[float, str], None]  # seconds, and why

_FIRST_SIZE, _LARGEST_SIZE = 10, 50
_QUICK_SECONDS = 5  # GitHub kills a query at ten
_MOST_REFUSALS = 8
PAUSES = (0.5, 1.5, 3.5, 7.5, 15.5, 31.5, 63.5, 127.5)  # seconds, after each failure in a row
FIRST_PAUSES, LAST_PAUSES = PAUSES[:3], PAUSES[4:]
LIMITED = "GitHub's rate limit is used up"
_CLOCK_SKEW = timedelta(minutes=5)


def sleep(seconds: float, _reason: str) -> None:
    time.sleep(seconds)


class Reader:
    def __init__(self, github: GitHub, repo: str, wait: Wait = sleep, seconds: float = math.inf) -> None:
        """A wait that would end over `seconds` from now is not begun: its error is raised instead."""
        self.github = github
        self.repo = repo
        self._wait = wait
        self._deadline = time.monotonic() + seconds
        self._size = _FIRST_SIZE
        self._budget: Json | None = None

    @property
    def out_of_time(self) -> bool:
        return time.monotonic() >= self._deadline

    def query(
        self, query: str, *, allow_missing: bool = False, pauses: Sequence[float] = PAUSES, **variables: object
    ) -> Json:
        def ask() -> Json:
            owner, _, name = self.repo.partition("/")
            given = {"owner": owner, "name": name, "size": self._size, "inner": min(100, 10 * self._size)} | variables
            used = {key: value for key, value in given.items() if f"${key}:" in query}
            began = time.monotonic()
            data = self.github.graphql(self.repo, query, used, allow_missing=allow_missing)
            if "size" in used and time.monotonic() - began < _QUICK_SECONDS:
                self._size = min(_LARGEST_SIZE, self._size + 1 + self._size // 4)
            self._budget = data["rateLimit"]
            return data

        return self._patiently(ask, pauses)

    def get(self, path: str) -> Json:
        answer: Json = self._patiently(partial(self.github.rest, self.repo, "GET", path), PAUSES)
        return answer

    def spare_the_budget(self, reserve: int) -> None:
        budget, self._budget = self._budget, None
        if budget and budget["remaining"] < reserve:
            seconds = max(0, datetime.fromisoformat(budget["resetAt"]).timestamp() - time.time()) + 1
            limit = f"this hour's GraphQL points, but for {budget['remaining']} that seenit leaves for other work"
            self._pause(seconds, ReserveReachedError(limit, seconds))

    def save(self, store: Store, nodes: list[Json], asked_at: datetime) -> int:
        """Complete the nodes' lists and store them. Returns how many were new or changed."""
        nodes = [node for node in nodes if self._complete(node)]
        with_gaps = {node["number"] for node in nodes if not _lists_every_comment(node)}

        def merge(stored: Thread | None, seen: Thread) -> Thread:
            if seen.number in with_gaps:
                return merge_threads(stored, seen)
            return merge_whole(stored, seen, asked_at - _CLOCK_SKEW)

        return store.save(map(read_node, nodes), merge)

    def _complete(self, node: Json) -> bool:
        """False if the thread vanished meanwhile."""
        for name, long_list in queries.LONG_LISTS.items():
            part = node.get(name)
            while part and part["pageInfo"]["hasNextPage"] and len(node[name]["nodes"]) < long_list.most:
                query, after = queries.rest_of_list(node["__typename"], name), part["pageInfo"]["endCursor"]
                more = self.query(query, allow_missing=True, pauses=FIRST_PAUSES, id=node["id"], after=after)["node"]
                if not more:
                    return False
                part = more["rest"]
                node[name] = part | {"nodes": node[name]["nodes"] + part["nodes"]}
        return True

    def _patiently(self, ask: Callable[[], T], pauses: Sequence[float]) -> T:
        refusals, left = 0, iter(pauses)
        while True:
            try:
                return ask()
            except RateLimitedError as error:
                refusals += 1
                if refusals > _MOST_REFUSALS:
                    raise
                self._pause(max(error.wait, 30 * (2**refusals - 2)), error)  # pressing on risks a ban
            except TransientError as error:
                self._size = max(1, self._size // 2)
                if (seconds := next(left, None)) is None:
                    raise
                self._pause(seconds, error)

    def _pause(self, seconds: float, error: GitHubError) -> None:
        if time.monotonic() + seconds > self._deadline:
            raise error
        self._wait(seconds, LIMITED if isinstance(error, RateLimitedError) else "GitHub is not answering")


def _lists_every_comment(node: Json) -> bool:
    """A comment that GitHub withheld, or one past the limit, must not be taken for deleted."""
    return all(node["comments"]["nodes"]) and not node["comments"]["pageInfo"]["hasNextPage"]


def now() -> datetime:
    return datetime.now(UTC)

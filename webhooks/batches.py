"""Let requests that arrive together share one commit, so that a slow disk or a busy machine cannot pile them up."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_AT_ONCE = 100


class Batcher(Generic[Item, Result]):
    def __init__(self, work: Callable[[list[Item]], Result]) -> None:
        self._work = work
        self._thread = ThreadPoolExecutor(1)
        self._turn = asyncio.Lock()
        self._forming: tuple[list[Item], asyncio.Task[Result]] | None = None

    async def add(self, item: Item) -> Result:
        """The result of the whole batch that `item` joined."""
        if self._forming is None or len(self._forming[0]) == _MOST_AT_ONCE:
            items: list[Item] = []
            self._forming = items, asyncio.create_task(self._run(items))
        self._forming[0].append(item)
        return await asyncio.shield(self._forming[1])

    async def _run(self, items: list[Item]) -> Result:
        async with self._turn:
            if self._forming and self._forming[0] is items:
                self._forming = None
            return await asyncio.wrap_future(self._thread.submit(self._work, items))

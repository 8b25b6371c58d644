"""Work through many items a few at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def batches(items: Iterable[T], size: int = 200) -> Iterator[list[T]]:
    """The default size suits one query or one transaction."""
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch

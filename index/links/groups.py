"""Things that are linked in pairs, as groups."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

T = TypeVar("T", bound=Hashable)


def joined(pairs: Iterable[tuple[T, T]]) -> dict[T, set[T]]:
    """Each member's group, itself included. Members of one group share one set."""
    groups: dict[T, set[T]] = {}
    for pair in pairs:
        smaller, larger = sorted((groups.setdefault(member, {member}) for member in pair), key=len)
        if smaller is not larger:
            larger |= smaller
            groups.update(dict.fromkeys(smaller, larger))
    return groups

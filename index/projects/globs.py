"""Name patterns for data files: exact, `prefix*`, `*suffix` or `*part*`.

Unlike `fnmatch`, these need no compiling, which keeps hundreds of them out of the start-up time.
"""

from collections.abc import Iterable


class Globs:
    def __init__(self, patterns: Iterable[str]) -> None:
        shapes: dict[tuple[bool, bool], list[str]] = {}
        for pattern in patterns:
            shapes.setdefault((pattern.startswith("*"), pattern.endswith("*")), []).append(pattern.strip("*"))
        self._exact = frozenset(shapes.get((False, False), ()))
        self._prefixes = tuple(shapes.get((False, True), ()))
        self._suffixes = tuple(shapes.get((True, False), ()))
        self._parts = tuple(shapes.get((True, True), ()))

    def __contains__(self, name: str) -> bool:
        return (
            name in self._exact
            or name.startswith(self._prefixes)
            or name.endswith(self._suffixes)
            or (bool(self._parts) and any(map(name.__contains__, self._parts)))
        )

"""Finds names in text, however they are spelled: `loop-unroll`, `LoopUnrollPass` and "loop unroll" are one name."""

import re
from collections.abc import Iterator, Mapping
from itertools import accumulate

_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|\+\+")


def parts_of(text: str) -> list[str]:
    return " ".join(_PART.findall(text)).lower().split()


def folded(name: str) -> str:
    return "".join(parts_of(name))


class Names:
    def __init__(self, labels_by_name: Mapping[str, str]) -> None:
        """Names are folded already. One with an empty label only hides the shorter names within it."""
        self._labels = labels_by_name
        self._beginnings = {beginning for name in labels_by_name for beginning in accumulate(name)}

    def labels_in(self, parts: list[str]) -> Iterator[str]:
        """From left to right, the longest name at each place."""
        start = 0
        while start < len(parts):
            run, end, label, after = parts[start], start + 1, "", start + 1
            while run in self._beginnings:
                if run in self._labels:
                    label, after = self._labels[run], end
                if end == len(parts):
                    break
                run, end = run + parts[end], end + 1
            if label:
                yield label
            start = after

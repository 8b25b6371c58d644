"""Follow which names a project's code holds, and see what a change puts in the place of one."""

import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from difflib import SequenceMatcher

from msgspec import msgpack

from index.history.diffs import FileDiff
from index.history.git import decoded
from index.history.model import Rewrite
from index.history.rules import TEST_SUFFIXES, names_in

_TOKEN = re.compile(r"[\w/.-]+\.h\b|\w+|\S")
_TEST_TOKEN = re.compile(r"\w+(?:[.-]\w+)*|\S")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_LONGEST_HUNK, _LONGEST_LINE = 30, 200  # lines, and characters
_MOST_HUNKS = 8  # for each name
_MOST_REWRITES = 300  # a commit that drops more names is rewriting its own code
_LEAST_LIKENESS = 0.4
_STEM = 5  # letters


class NameCounts:
    """How often each name stands in the code. Its size follows the code's, not the history's."""

    def __init__(self, packed: bytes | None = None) -> None:
        self._counts = msgpack.decode(zlib.decompress(packed), type=dict[str, int]) if packed else {}
        self.is_restored = packed is not None

    def packed(self) -> bytes:
        return zlib.compress(msgpack.encode(self._counts), 1)

    def apply(self, diffs: Iterable[FileDiff]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Take in one commit. Returns the names that are new with it, and those that are gone."""
        added, removed = Counter[str](), Counter[str]()
        for diff in diffs:
            added.update(names_in(diff.path, diff.added))
            removed.update(names_in(diff.path, diff.removed))
        added.subtract(removed)
        new, gone = [], []
        for name, change in added.items():
            before = self._counts.pop(name, 0)
            if before + change > 0:
                self._counts[name] = before + change
                if not before:
                    new.append(name)
            elif before:
                gone.append(name)
        return tuple(new), tuple(gone)


class Rewriter:
    """It watches one commit's diffs stream by. To follow code is slow, so of all but bumps it follows only tests."""

    def __init__(self, *, is_bump: bool) -> None:
        self._is_bump = is_bump
        self._kept: list[FileDiff] = []

    def watch(self, diffs: Iterable[FileDiff]) -> Iterator[FileDiff]:
        for diff in diffs:
            if self._is_bump or _is_test(diff):
                self._kept.append(diff._replace(hunks=[hunk for hunk in diff.hunks if hunk.removed]))
            yield diff

    def rewrites(self, gone: Collection[str]) -> dict[str, Rewrite]:
        wanted = gone if self._is_bump else [name for name in gone if not name.isidentifier()]
        seen: dict[str, list[Rewrite]] = {name: [] for name in wanted} if len(wanted) <= _MOST_REWRITES else {}
        for diff in self._kept if seen else ():
            token = _TEST_TOKEN if _is_test(diff) else _TOKEN
            for hunk in diff.hunks:
                removed = decoded(b"".join(hunk.removed))
                if names := [name for name, own in seen.items() if len(own) < _MOST_HUNKS and name in removed]:
                    old, new = ([_code_of(decoded(line)) for line in side] for side in (hunk.removed, hunk.added))
                    for name in set(names).intersection(names_in(diff.path, "\n".join(old))):
                        seen[name].append(_rewrite(name, old, new, token))
        return {name: best for name, own in seen.items() if own and (best := _most_usual(own)).replacement}


def _is_test(diff: FileDiff) -> bool:
    return diff.path.endswith(TEST_SUFFIXES)


def _code_of(line: str) -> str:
    """Without its comment, unless that is a test's command."""
    return (line if "RUN:" in line else line.partition("//")[0]).strip()


def _most_usual(rewrites: list[Rewrite]) -> Rewrite:
    votes = Counter(each.replacement for each in rewrites if each.replacement)
    return max(rewrites, key=lambda each: (votes[each.replacement or ""], -len(each.before)))


def _rewrite(name: str, old: list[str], new: list[str], token: re.Pattern[str]) -> Rewrite:
    """The replacement stands where the name stood, and either stands there alone or is spelled like it."""
    before = next(line for line in old if name in line)[:_LONGEST_LINE]
    if max(len(old), len(new)) > _LONGEST_HUNK:
        return Rewrite(before)
    candidates = (
        (_likeness(name, word) + is_alone * _LEAST_LIKENESS, word, line)
        for word, line, is_alone in _in_place_of(name, _tokens(old, token), _tokens(new, token))
    )
    likeness, word, line = max(candidates, default=(0.0, "", ""))
    return Rewrite(before, line[:_LONGEST_LINE], word) if likeness >= _LEAST_LIKENESS else Rewrite(before)


def _tokens(lines: list[str], token: re.Pattern[str]) -> list[tuple[str, str]]:
    return [(word, line) for line in lines for word in token.findall(line[:_LONGEST_LINE])]


def _in_place_of(name: str, old: list[tuple[str, str]], new: list[tuple[str, str]]) -> Iterator[tuple[str, str, bool]]:
    old_words, new_words = [word for word, _ in old], [word for word, _ in new]
    for _, start, end, new_start, new_end in SequenceMatcher(None, old_words, new_words, False).get_opcodes():
        if name in old_words[start:end]:
            is_alone = end - start == new_end - new_start == 1
            fresh = (each for each in new[new_start:new_end] if each[0] not in old_words and len(each[0]) > 2)
            yield from ((word, line, is_alone) for word, line in fresh)


def _likeness(name: str, other: str) -> float:
    ours, theirs = ({word[:_STEM].lower() for word in _WORD.findall(each)} for each in (name, other))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)

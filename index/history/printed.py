"""The messages, passes and ops that a file's source holds, as keys that a failure's own words can look up."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from hashlib import blake2b
from pathlib import Path

from msgspec import Struct

from index.data_files import read_toml
from index.history.diffs import FileDiff
from index.logs.names import folded_pass

# Source wraps a long message into several literals, and puts values between them. Each piece is a key of its own.
LEAST_WORDS, MOST_WORDS = 3, 10


class _Rules(Struct):
    suffixes: tuple[str, ...]
    not_shipped: str
    literal: str
    placeholder: str
    pass_files: str
    pass_marks: tuple[str, ...]
    passes: str
    op_files: str
    ops: str


class PrintedCounter:
    """It watches one commit's diffs stream by."""

    def __init__(self) -> None:
        self.printed: dict[str, dict[int, int]] = {}  # by file and key: how many times more it stands there now

    def watch(self, diffs: Iterable[FileDiff]) -> Iterator[FileDiff]:
        for diff in diffs:
            if diff.path.endswith(_rules().suffixes) and not _pattern("not_shipped").search(diff.path):
                counts = Counter(_keys_in(diff.path, diff.added))
                counts.subtract(_keys_in(diff.path, diff.removed))
                if changed := {key: count for key, count in counts.items() if count}:
                    self.printed[diff.path] = changed
            yield diff


def words_of(text: str) -> list[str]:
    return re.findall(r"[a-z_]{2,}", text.lower())


def message_key(words: Sequence[str]) -> int:
    return _key(" ".join(words))


def pass_key(name: str) -> int:
    return _key("pass:" + folded_pass(name.rpartition("::")[2]))


def op_key(op: str) -> int:
    dialect, _, name = op.partition(".")
    return _key(f"op:{dialect.replace('_', '').lower()}.{name}")


def _keys_in(path: str, text: str) -> Iterator[int]:
    for literal in _pattern("literal").findall(text):
        if " " in literal:
            yield from _message_keys(literal)
    if path.endswith(_rules().pass_files) or any(mark in text for mark in _rules().pass_marks):
        yield from (pass_key(name) for names in _pattern("passes").findall(text) for name in names if name)
    if path.endswith(_rules().op_files):
        yield from (op_key(f"{''.join(dialect)}.{name}") for *dialect, name in _pattern("ops").findall(text))


@lru_cache(maxsize=4096)
def _message_keys(literal: str) -> list[int]:
    pieces = (words_of(piece) for piece in _pattern("placeholder").split(literal) if re.search("[a-z] [a-z]", piece))
    return [message_key(words[:MOST_WORDS]) for words in pieces if len(words) >= LEAST_WORDS]


def _key(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=7).digest())


@cache
def _rules() -> _Rules:
    return read_toml(Path(__file__).with_suffix(".toml"), _Rules)


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(getattr(_rules(), name), re.ASCII | re.MULTILINE)

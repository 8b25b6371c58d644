"""Which files are read, and what counts as a name in them."""

import re
from fnmatch import fnmatchcase
from pathlib import Path

from msgspec import Struct

from index.data_files import read_toml


class _Language(Struct):
    suffixes: list[str]
    names: str


class _Rules(Struct):
    skipped: list[str]
    languages: list[_Language]


_RULES = read_toml(Path(__file__).with_suffix(".toml"), _Rules)
SKIPPED = _RULES.skipped
_NAMES = {suffix: re.compile(each.names, re.ASCII) for each in _RULES.languages for suffix in each.suffixes}


def is_skipped(path: str) -> bool:
    return any(fnmatchcase(f"/{path}", glob) for glob in SKIPPED)


def names_in(path: str, text: str) -> list[str]:
    pattern = _NAMES.get(path[path.rfind(".") :])
    return list(filter(None, pattern.findall(text))) if pattern else []

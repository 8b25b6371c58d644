"""Which files are read, and what counts as a name in them."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from index.data_files import read_toml


class _Language(Struct):
    suffixes: list[str]
    names: str
    is_for_tests: bool = False


class _Rules(Struct):
    skipped: list[str]
    languages: list[_Language]


_RULES = read_toml(Path(__file__).with_suffix(".toml"), _Rules)
_NAMES = {suffix: re.compile(each.names, re.ASCII) for each in _RULES.languages for suffix in each.suffixes}
TEST_SUFFIXES = tuple(suffix for each in _RULES.languages if each.is_for_tests for suffix in each.suffixes)


@lru_cache(maxsize=1 << 14)
def skipped_by(path: str) -> str | None:
    """The glob by which the file is vendored or generated, if it is."""
    return next((glob for glob in _RULES.skipped if fnmatchcase(f"/{path}", glob)), None)


def names_in(path: str, text: str) -> list[str]:
    pattern = _NAMES.get(path[path.rfind(".") :])
    return list(filter(None, pattern.findall(text))) if pattern else []

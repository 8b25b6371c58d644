"""The rules under rules/, each file read when first needed."""

import re
from functools import cache
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from index.data_files import read_toml
from index.projects.globs import Globs


class Format(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    kind: str
    cue: str  # the file may give several, and the format is then tried once for each
    pattern: str
    wraps: bool = False  # may be hard-wrapped over several lines
    explains: bool = False  # the message is the explanation of a check, without its condition
    message_in: Literal["match", "word", "line", "previous", "next", "info", "what", "status", "op", "exception"] = (
        "match"
    )


class SkipRule(Struct, frozen=True):
    reason: str
    functions: Globs
    paths: Globs
    modules: Globs


@cache
def regex(pattern: str) -> re.Pattern[str]:
    """Compiled on first use: most texts need few patterns, and compiling them all would double the start-up time."""
    return re.compile(pattern)


@cache
def _table(file: str) -> dict[str, Any]:
    return read_toml(Path(__file__).parent / "rules" / f"{file}.toml", dict[str, Any])


@cache
def globs(file: str, key: str) -> Globs:
    return Globs(_table(file)[key])


@cache
def formats() -> tuple[Format, ...]:
    return tuple(
        msgspec.convert(entry | {"cue": cue}, Format)
        for entry in _table("formats")["format"]
        for cue in (entry["cue"] if isinstance(entry["cue"], list) else [entry["cue"]])
    )


@cache
def skip_rules() -> tuple[SkipRule, ...]:
    return tuple(
        SkipRule(rule["reason"], *(Globs(rule.get(key, ())) for key in ("functions", "paths", "modules")))
        for rule in _table("frames")["skip"]
    )


@cache
def reasons(file: str, key: str) -> dict[str, Globs]:
    return {reason: Globs(patterns) for reason, patterns in _table(file)[key].items()}


@cache
def any_reason(file: str, key: str) -> Globs:
    return Globs(pattern for patterns in _table(file)[key].values() for pattern in patterns)


@cache
def rule(file: str, key: str) -> re.Pattern[str]:
    return re.compile(_table(file)[key], re.IGNORECASE)


def mapping(file: str, key: str) -> dict[str, Any]:
    table: dict[str, Any] = _table(file)[key]
    return table

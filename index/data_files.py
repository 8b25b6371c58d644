"""Reads the TOML files that hold seenit's knowledge, bundled or a user's own."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from index.errors import BadInputError

T = TypeVar("T")
MAX_FILE_BYTES = 100_000


def read_toml(path: Path, shape: type[T]) -> T:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"it is over {MAX_FILE_BYTES:,} bytes")
    return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8")), shape)


@contextmanager
def refusing_faults(path: Path, kind: str, manual: str) -> Iterator[None]:
    """For a file that a user may have written: any fault names it, and the page that explains its keys."""
    try:
        yield
    except (OSError, ValueError, RecursionError) as error:
        raise BadInputError(f"{path} is not a valid {kind} file: {error}. See {manual}.") from error

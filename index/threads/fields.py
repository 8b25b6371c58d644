"""Lenient readers for single values in people's JSON."""

from datetime import UTC, datetime
from typing import Any

from index.errors import BadInputError


def text_of(value: Any, name: str) -> str:
    """Text with Unix line ends and without the lone surrogates that JSON allows and databases refuse."""
    if value is None:
        return ""
    if not isinstance(value, str):
        raise BadInputError(f"`{name}` must be text, not {type(value).__name__}.")
    return value.encode(errors="replace").decode().replace("\r\n", "\n")


def time_of(value: Any, name: str) -> datetime | None:
    if not value:
        return None
    try:
        time = datetime.fromisoformat(value.strip())
        # gh writes year 1 for "never".
        return None if time.year == 1 else (time if time.tzinfo else time.replace(tzinfo=UTC)).astimezone(UTC)
    except (AttributeError, ValueError, OverflowError):
        raise BadInputError(f"`{name}` is {str(value)[:40]!r}; write a date like 2026-01-31T12:00:00Z.") from None

"""Numbers and times, as people read them."""

from datetime import datetime


def percent(probability: float) -> str:
    """Rounding never makes a thing certain."""
    return f"{probability if probability == 1 else min(probability, 0.99):.0%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def utc_time(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} UTC"

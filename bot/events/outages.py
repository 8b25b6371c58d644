"""Failures that are no fault of the work in hand, and that pass."""

from sqlalchemy.exc import InterfaceError, OperationalError

from bot.github.errors import CredentialsError, RateLimitedError, TransientError

OUTAGES = (TransientError, RateLimitedError, CredentialsError, OperationalError, InterfaceError, OSError)

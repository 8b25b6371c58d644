"""What can go wrong on GitHub, sorted by what the caller should do next."""

from index.errors import NotFoundError, SeenitError


class GitHubError(SeenitError):
    """GitHub refused, and asking again will not help."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class TransientError(GitHubError):
    """A time-out, a lost connection or a 5xx. A write may have taken effect all the same."""


class RateLimitedError(GitHubError):
    """Nothing was done. Try again after `wait` seconds."""

    def __init__(self, limit: str, wait: float, status: int | None = None) -> None:
        super().__init__(f"GitHub's rate limit is used up ({limit}). Try again in {wait:,.0f} seconds.", status)
        self.wait = wait


class ReserveReachedError(RateLimitedError):
    """GitHub refused nothing: seenit stopped by itself, to leave some of the budget for other work."""


class CredentialsError(GitHubError):
    """There is no token or App key, or GitHub does not accept it."""


class ForbiddenError(GitHubError):
    """The credentials are good but lack a permission."""


class UnavailableError(GitHubError):
    """The thread or repository is locked, archived, gone or moved. Only reads follow a move by themselves."""


class GoneError(UnavailableError, NotFoundError):
    """Deleted (410), or missing or hidden from these credentials (404)."""

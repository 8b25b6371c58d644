"""What is known of a repository as a whole."""

from datetime import datetime

from msgspec import Struct, field


class RepoInfo(Struct, frozen=True, omit_defaults=True, kw_only=True):
    private: bool | None = None  # None: GitHub has not said
    github_id: int | None = None
    default_branch: str | None = None
    codeowners: str = ""  # the text of its CODEOWNERS
    labeller: str = ""  # the text of its path labeller's configuration


class Place(Struct, frozen=True):
    """How far a walk from the newest thread to the oldest has come."""

    cursor: str
    at: datetime
    number: int


class Listing(Struct, omit_defaults=True):
    """Three resumable walks over a repository's issues, or over its pull requests."""

    changes: Place | None = None  # by time of change, back to `current_to`
    changes_from: datetime | None = None
    current_to: datetime | None = None  # by GitHub's clock
    history: Place | None = None  # by time of filing, once
    history_count: int = 0
    complete: bool = False
    audit: Place | None = None  # numbers only, when the store has more than GitHub
    audited_at: datetime | None = None


class SyncState(Struct):
    issues: Listing
    pulls: Listing
    synced_at: datetime | None = None  # every change made before this time is stored
    skipped: dict[int, str] = field(default_factory=dict)  # but for these threads, which failed to load, and why

    @property
    def complete(self) -> bool:
        """Whether the first sync has reached the oldest thread."""
        return self.issues.complete and self.pulls.complete

"""What is kept of a repository's history."""

import re
from datetime import datetime

from msgspec import Struct, field

from index.history.messages import Commit
from index.threads.diff_digest import DiffDigest
from index.threads.model import Thread

VERSION = r"\d+(?:\.\d+){1,3}"  # with anything after it, it is a nightly or a candidate
MOST_PATHS = 100  # that are stored of a commit
# Raise it when commits are read differently: the next import or sync then reads them again.
READER_VERSION = 3


class Rewrite(Struct, frozen=True, omit_defaults=True):
    """How a change did without a name: what took its place, if anything did, and one line as an example."""

    before: str
    after: str = ""
    replacement: str | None = None


class Change(Commit, frozen=True, kw_only=True, omit_defaults=True):
    """A commit of the default branch. `at` is when it arrived there.

    The commits that a merge brings in stand just before it. So a commit of the main line (the tip, its first parent,
    and so on) holds exactly the commits up to its own position.

    No code is kept but the lines in `rewrites`. Files that rules.toml skips, and very large ones, are not read.
    """

    position: int
    on_main_line: bool = True  # only these have a diff
    diff: DiffDigest = field(default_factory=DiffDigest)
    pins: dict[str, str] = field(default_factory=dict)  # by upstream: the new commit or tag, or empty if dropped
    new_names: tuple[str, ...] = ()  # that the code did not have before it
    gone_names: tuple[str, ...] = ()  # that the code does not have after it
    rewrites: dict[str, Rewrite] = field(default_factory=dict)  # by gone name: a bump's, or one in tests
    printed: dict[str, dict[int, int]] = field(default_factory=dict)  # by file and key of printed.py: times added

    @property
    def is_thread(self) -> bool:
        """Not so the oldest stored commit, nor one that only came in with a merge."""
        return bool(self.merged_pull or self.paths)

    def as_thread(self, repo: str) -> Thread:
        """The pull request that it was merged from, as far as git tells of it, or else the commit itself."""
        (title, body), ref = self.title_and_body, self.ref_in(repo)
        return Thread(
            url=ref.url(pull=True),
            repo=repo,
            number=ref.number,
            is_pull=True,
            from_git=True,
            title=title,
            body=body,
            state="merged",
            created_at=self.at,
            closed_at=self.at,
            merged_at=self.at,
            merge_commit=self.sha,
            files=self.paths,
        )


class Release(Struct, frozen=True, omit_defaults=True):
    tag: str
    at: datetime
    base: str  # the last commit of the main line that it holds
    extras: tuple[Commit, ...] = ()  # its own branch, oldest first

    @property
    def tip(self) -> str:
        return self.extras[-1].sha if self.extras else self.base


class RepoHistory(Struct, frozen=True, omit_defaults=True):
    releases: tuple[Release, ...] = ()  # oldest first
    reader_version: int = 0


def version_in_tag(tag: str) -> tuple[int, ...]:
    match = re.search(f"{VERSION}$", tag)
    return tuple(map(int, match[0].split("."))) if match else ()

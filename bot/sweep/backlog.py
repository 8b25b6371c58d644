"""A repository's issues as the index holds them, so that none has to be read again."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bot.sweep.model import Cited, cited
from index.batches import batches
from index.logs.model import History, Signature
from index.profile.model import Profile
from index.profile.terms import hashed
from index.search.index import SearchIndex
from index.search.rows import ISSUE


class Indexed(NamedTuple):
    """The small part of a profile that a sweep keeps in memory for every issue."""

    row: int
    issue: Cited
    is_open: bool
    signatures: tuple[Signature, ...]
    history: History  # from the whole thread, as it is maintainers who bisect
    names_its_build: bool


def read_indexed(index: SearchIndex, rows: Sequence[int]) -> Iterator[Indexed]:
    for page in batches(rows):
        yield from (_indexed(row, profile) for row, profile in sorted(index.profiles(page).items()))


def read_backlog(index: SearchIndex, repo: str) -> list[Indexed]:
    """Open and closed, oldest first."""
    rows = index.snapshot().rows
    own = np.flatnonzero((rows["kind"] == ISSUE) & (rows["repo"] == hashed(repo)))
    found = (each for each in read_indexed(index, own.tolist()) if each.issue.ref.repo == repo)
    return sorted(found, key=lambda each: each.issue.ref.number)


def _indexed(row: int, profile: Profile) -> Indexed:
    names_its_build = bool(profile.build and (profile.build.release or profile.build.commit))
    return Indexed(row, cited(profile), profile.state == "open", profile.signatures, profile.history, names_its_build)

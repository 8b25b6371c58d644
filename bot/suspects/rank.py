"""Order a range's changes by how likely each is the cause, say why, and plan a bisection."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal

import numpy as np
from msgspec import Struct

from bot.text import quoted
from index.embedding.embedder import Embedder
from index.history.digests import runs_of
from index.history.effects import effects
from index.history.messages import Commit, cue, mentions
from index.history.model import Change
from index.logs.model import Reading
from index.logs.read import read_text
from index.profile.read import profile_of_text
from index.projects.catalog import Projects
from index.ranking.changes import ChangeComparison, change_ranker
from index.ranking.overlap import Column
from index.ranking.signals import Signals
from index.threads.refs import Ref

_MOST_SUSPECTS = 10
_MOST_REASONS = 3
_MOST_EMBEDDED, _OPENING = 12, 150  # changes, and characters of each message
_RARE = 0.05  # of the range's changes; a name that more of them have is no reason
_MUCH_LATER = 1.5  # of the signal `recency`
_NO_LEAD = "No commit stands out, so this order is little better than a guess."
_LATE = "it came shortly before the bad end"
_REASONS = {
    "failing_function": "it changes {}, where this fails",
    "named_file": "it changes {}",
    "functions_names": "it changes a function whose signature has {}",
    "added_names": "it adds lines with {}",
    "removed_names": "it removes lines with {}",
    "title_names": "its title names {}",
    "message_names": "its message names {}",
    "paths_names": "it changes files named after {}",
}


class Sequel(Struct, frozen=True):
    """A later commit about a suspect."""

    url: str
    ref: Ref
    role: Literal["revert", "reland", "follow-up"]


class Suspect(Struct, frozen=True, kw_only=True):
    url: str
    ref: Ref
    commit: str
    title: str
    score: float
    reasons: tuple[str, ...]
    later: tuple[Sequel, ...]


class Suspects(Struct, frozen=True, kw_only=True):
    commits: int  # in the range
    suspects: tuple[Suspect, ...]
    bisect: tuple[str, ...]  # the commits to test, for as long as each result agrees with the first suspect
    note: str


def rank_suspects(
    text: str,
    repo: str,
    changes: Sequence[Change],
    projects: Projects,
    embedder: Embedder,
    later_than: Callable[[Sequence[Change]], Sequence[Commit]],
    *,
    ships_at_once: bool,
) -> Suspects:
    """`later_than` gives the commits, oldest first, that may speak of some changes. They do not move a score."""
    reading = read_text(text, "", projects)
    compared = compare_as_causes(text, reading, changes)
    signals = with_meaning(compared.signals_as_causes(ships_at_once=ships_at_once), reading, changes, embedder)
    ranker = change_ranker("suspects")
    chances = ranker.probabilities(signals)
    best = np.argsort(-chances, kind="stable")[:_MOST_SUSPECTS].tolist()
    later = later_than([changes[at] for at in best])
    suspects = []
    for at in best:
        change = changes[at]
        ref, url = _cited(repo, change)
        suspect = Suspect(
            url=url,
            ref=ref,
            commit=change.sha,
            title=change.title_and_body[0],
            score=float(f"{chances[at]:.3g}"),
            reasons=(*_reasons(compared, at, len(changes)), *[_LATE] * bool(signals["recency"][at] > _MUCH_LATER)),
            later=tuple(_sequels(repo, change, later)),
        )
        suspects.append(suspect)
    tests = tuple(changes[at].sha for at in _bisection(chances, best[0]))
    note = _NO_LEAD if len(changes) > 1 and chances.max() < ranker.related_at else ""
    return Suspects(commits=len(changes), suspects=tuple(suspects), bisect=tests, note=note)


def compare_as_causes(text: str, reading: Reading, changes: Sequence[Change]) -> ChangeComparison:
    return ChangeComparison(text, reading, runs_of(reading.code), changes)


def with_meaning(signals: Signals, reading: Reading, changes: Sequence[Change], embedder: Embedder) -> Signals:
    """The model is slow, so it only reorders the changes that lead without it."""
    meaning = np.zeros(len(changes))
    chances = change_ranker("suspects").probabilities(signals | {"meaning": meaning})
    leading = np.argsort(-chances, kind="stable")[:_MOST_EMBEDDED]
    said = (f"{title}\n{body[:_OPENING]}" for title, body in (changes[at].title_and_body for at in leading))
    vectors = embedder.start([profile_of_text("", reading).views[0], *said]).result()
    cosines = vectors[1:] @ vectors[0]
    meaning[leading] = (cosines - cosines.mean()) / (1 - embedder.description.unrelated_cosine)
    return signals | {"meaning": meaning}


def _cited(repo: str, commit: Commit) -> tuple[Ref, str]:
    ref = commit.ref_in(repo)
    return ref, ref.url(pull=True)


def _reasons(compared: ChangeComparison, at: int, count: int) -> tuple[str, ...]:
    rare = (
        shared
        for shared in compared.shared_with(at)
        if shared.holders <= max(2, _RARE * count) or shared.signal == "failing_function"
    )
    kinds = list(_REASONS)
    by_name: dict[str, str] = {}
    for shared in sorted(rare, key=lambda each: (kinds.index(each.signal), each.holders, each.name)):
        by_name.setdefault(shared.name, _REASONS[shared.signal].format(quoted(shared.name)))
    return tuple(by_name.values())[:_MOST_REASONS] or ("it shares no rare name with the report",)


def _sequels(repo: str, change: Change, commits: Sequence[Commit]) -> Iterator[Sequel]:
    later = [commit for commit in commits if commit.at >= change.at and commit.sha != change.sha]
    done = {commit.sha: effect for commit, effect in effects(change, [change, *later])}
    for commit in later:
        ref, url = _cited(repo, commit)
        if done.get(commit.sha) in ("reverts", "applies"):
            yield Sequel(url, ref, "revert" if done[commit.sha] == "reverts" else "reland")
        elif mentions(commit.message, change.sha, change.merged_pull) and cue("mends").search(commit.message):
            yield Sequel(url, ref, "follow-up")


def _bisection(chances: Column, culprit: int) -> Iterator[int]:
    """Each test halves the chances that are left, where `git bisect` halves the commits."""
    low, high = 0, len(chances) - 1  # the first bad commit is one of these
    while low < high:
        up_to = np.cumsum(chances[low : high + 1])
        test = low + int(np.argmin(np.abs(up_to[:-1] - up_to[-1] / 2)))
        yield test
        low, high = (low, test) if culprit <= test else (test + 1, high)

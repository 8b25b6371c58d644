"""How much each of some changes bears on a report, by their messages and diffs."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
import numpy as np

from index.history.digests import digest_of_text, identifiers_in
from index.history.messages import cue
from index.history.model import Change
from index.logs.model import Reading
from index.logs.names import base_name
from index.profile.terms import Terms, hashed, is_identifier, unpacked
from index.ranking.model import Ranker, shipped_weights, weighted_sum
from index.ranking.overlap import Column
from index.ranking.signals import Signals, column
from index.search.candidates import DAY
from index.threads.diff_digest import TextDigest

SHIPPED = Path(__file__).with_name("changes.json")
_FILE = re.compile(r"\b[\w-]{1,80}\.[a-z]{1,5}\b")
_EACH_END, _MOST_FAILURES = 20_000, 5
_SHORT_TEXT, _SHORT_TEST = 50, 10  # added to each length, so that two words do not make a perfect match


class SharedName(NamedTuple):
    """A name that a change has in common with the report, and that `holders` of the changes have in any one place."""

    holders: int
    signal: str
    name: str


class ChangeComparison:
    """A term counts for more the fewer of these changes have it."""

    def __init__(self, text: str, reading: Reading, reproducer: bytes, changes: Sequence[Change]) -> None:
        """`reproducer` is what `runs_of` makes of the report's code."""
        if len(text) > 2 * _EACH_END:  # a long log has its failures anywhere
            failures = (f"{failure.message} {failure.path}" for failure in reading.failures[:_MOST_FAILURES])
            text = "\n".join((*failures, text[:_EACH_END], text[-_EACH_END:]))
        self._changes, self._words = changes, unpacked(digest_of_text(text).words)
        self._places: dict[str, list[TextDigest]] = {
            "title": [digest_of_text(change.title_and_body[0]) for change in changes],
            "message": [digest_of_text(change.title_and_body[1]) for change in changes],
            "paths": [digest_of_text(" ".join(change.paths)) for change in changes],
            "added": [change.diff.added for change in changes],
            "removed": [change.diff.removed for change in changes],
            "functions": [change.diff.functions for change in changes],
        }
        names = list(filter(is_identifier, identifiers_in(text)))
        frames = (frame for failure in reading.failures for frame in (failure.origin, *failure.frames) if frame)
        failing = [frame.function.rpartition("::")[2] for frame in frames if not frame.skipped]
        files = set(_FILE.findall(text))
        self._shared = {f"{place}_names": _found(names, terms) for place, terms in self._places.items()} | {
            "failing_function": _found(failing, self._places["functions"]),
            "named_file": [files.intersection(map(base_name, change.paths)) for change in changes],
        }
        self._reproducer = unpacked(reproducer)
        self.test_likeness = column(self._likeness(unpacked(change.diff.tests)) for change in changes)
        self._counts = {signal: Counter(chain.from_iterable(own)) for signal, own in self._shared.items()}

    def signals(self) -> Signals:
        changes = self._changes
        signals = {
            "lines": np.log1p(column(change.diff.lines for change in changes)),
            "files": np.log1p(column(len(change.paths) for change in changes)),
            "changes_code": column(not all(map(cue("side_file").search, change.paths)) for change in changes),
            "test_likeness": self.test_likeness,
            "rare_test_runs": _cosines(self._reproducer, [change.diff.tests for change in changes], 2, 0.5),
        }
        for place, terms in self._places.items():
            signals[f"{place}_words"] = _cosines(self._words, [each.words for each in terms], 2, 0.5)
        anywhere = (b"".join(terms.words for terms in own) for own in zip(*self._places.values(), strict=True))
        signals["rare_words"] = _cosines(
            self._words, [np.unique(unpacked(words)).tobytes() for words in anywhere], 4, 0.25
        )
        for signal, counts in self._counts.items():  # each name has one vote, which those that have it share
            signals[signal] = np.log1p(column(sum(1 / counts[name] for name in own) for own in self._shared[signal]))
        return signals

    def signals_as_fixes(self, of_text: Signals) -> Signals:
        """Beside those of their texts. A fix is surer where it leads the rest in each kind of evidence by itself."""
        signals = self.signals()
        kinds = {
            "text": weighted_sum(shipped_weights().rankers["undated_fixes"].order, of_text),
            "test": self.test_likeness,
            "rare_test": signals["rare_test_runs"],
        }
        leads = {f"{kind}_lead": np.maximum(values - np.sort(values)[-2], 0) for kind, values in kinds.items()}
        return signals | leads | {f"text_{name}": values for name, values in of_text.items()}

    def signals_as_causes(self, *, ships_at_once: bool = False) -> Signals:
        """A failure is often noticed soon after its cause. Not so where a release or a bump ships the whole range."""
        times = column(change.at.timestamp() for change in self._changes)
        soon = 1 / (1 + (times.max() - times) / DAY) ** 2
        return self.signals() | {"recency": np.log1p(soon / soon.mean()) * (not ships_at_once)}

    def shared_with(self, at: int) -> Iterator[SharedName]:
        for signal, own in self._shared.items():
            yield from (SharedName(max(each[name] for each in self._counts.values()), signal, name) for name in own[at])

    def _likeness(self, tests: Terms) -> float:
        shared = len(np.intersect1d(tests, self._reproducer, assume_unique=True))
        return float(shared / np.sqrt((len(tests) + _SHORT_TEST) * (len(self._reproducer) + _SHORT_TEST)))


@cache
def change_ranker(question: Literal["suspects", "fixes"]) -> Ranker:
    """Both weigh the same signals. A cause often shares words with the report, and a fix its reproducer."""
    return msgspec.json.decode(SHIPPED.read_bytes(), type=dict[str, Ranker])[question]


def _found(names: Collection[str], theirs: Sequence[TextDigest]) -> list[set[str]]:
    by_term = {hashed(name): name for name in names}
    return [{by_term[term] for term in by_term.keys() & unpacked(terms.names).tolist()} for terms in theirs]


def _cosines(ours: Terms, theirs: Sequence[bytes], rarity_power: float, length_power: float) -> Column:
    """In standard deviations, as long reports and short ones have cosines of different sizes."""
    words = unpacked(b"".join(theirs))
    owners = np.repeat(np.arange(len(theirs)), [len(each) // 4 for each in theirs])
    _, kinds, counts = np.unique(words, return_inverse=True, return_counts=True)
    weights = np.log((len(theirs) + 1) / counts[kinds]) ** rarity_power
    shared = np.bincount(owners, weights * np.isin(words, ours), len(theirs))
    cosines = shared / (np.bincount(owners, weights, len(theirs)) + _SHORT_TEXT) ** length_power
    standing: Column = np.arcsinh((cosines - cosines.mean()) / (cosines.std() or 1))
    return standing

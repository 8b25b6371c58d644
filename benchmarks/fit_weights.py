"""Rebuild the shipped weights: python -m benchmarks.fit_weights ../shared/data"""

import json
from collections import Counter

from benchmarks.tracker_sets import RUST_SPLIT
from index.search.terms import unpacked
from index.search.words import COMMON_WORDS

_LEAST_THOUSANDTHS = 4


def write_common_words(workspace):
    rows = workspace.index.snapshot().rows
    early = ((rows["created_at"] > 0) & (rows["created_at"] < RUST_SPLIT.timestamp())).nonzero()[0].tolist()
    texts = [profile.text for profile in workspace.index.profiles(early).values()]
    counts = Counter(term for text in texts for term in set(unpacked(text.title + text.prose + text.code).tolist()))
    shares = [(term, round(1000 * count / len(texts))) for term, count in sorted(counts.items())]
    COMMON_WORDS.write_text(
        json.dumps([pair for pair in shares if pair[1] >= _LEAST_THOUSANDTHS], separators=(",", ":"))
    )

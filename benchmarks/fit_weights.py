"""Rebuild the shipped weights and word frequencies: python -m benchmarks.fit_weights ../shared/data"""

import json
from collections import Counter, defaultdict

import msgspec

from benchmarks.tracker_sets import RUST_SPLIT, command_line
from index.profile.terms import unpacked
from index.ranking.fit import fit_ranker, recipe_of, with_proof_fitted
from index.ranking.model import FORMAT, SHIPPED, Weights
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


def fit_weights(examples):
    by_ranker = defaultdict(list)
    for example in examples:
        by_ranker[example.ranker].append(example)
    rankers = {name: fit_ranker(recipe_of(name), own) for name, own in sorted(by_ranker.items())}
    return Weights(FORMAT, with_proof_fitted(rankers, by_ranker))


def main():
    sets, _ = command_line(__doc__)
    write_common_words(sets.home("rust"))
    SHIPPED.write_bytes(msgspec.json.encode(fit_weights(sets.rust() + sets.llvm())))


if __name__ == "__main__":
    main()

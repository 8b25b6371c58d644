"""The quality table, from weights that never saw the reports they are scored on.

python -m benchmarks.quality ../shared/data [--signals] [--peers]
"""

from benchmarks.tracker_sets import RUST_SPLIT
from index.ranking.cuts import fit_with_cuts
from index.ranking.fit import recipe_of
from index.ranking.scoring import judge, scores_of

LLVM_FOLDS = 4


class HeldOut:
    """Rankers fitted on rust before 2014; for an LLVM report, also on the LLVM folds before its own."""

    def __init__(self, sets, without=()):
        self._rust, self._llvm = sets.history("rust", RUST_SPLIT), sets.history("llvm")
        times = sorted(example.at for example in self._llvm)
        self._fold_starts = [times[len(times) * fold // LLVM_FOLDS] for fold in range(1, LLVM_FOLDS)]
        self._without, self._fitted = without, {}

    def ranker(self, example):
        is_llvm = example.ref.repo.startswith("llvm/")
        start = max((start for start in self._fold_starts if is_llvm and start <= example.at), default=None)
        if (example.ranker, start) not in self._fitted:
            seen = self._rust + [earlier for earlier in self._llvm if start and earlier.at < start]
            recipe = {
                stage: {name: way for name, way in signals.items() if name not in self._without}
                for stage, signals in recipe_of(example.ranker).items()
            }
            own = [earlier for earlier in seen if earlier.ranker == example.ranker]
            self._fitted[example.ranker, start] = fit_with_cuts(recipe, own)
        return self._fitted[example.ranker, start]

    def scores(self, examples):
        return scores_of([judge(self.ranker(example), example) for example in examples])

"""The quality table, from weights that never saw the reports they are scored on.

python -m benchmarks.quality ../shared/data [--signals] [--peers] [--usual-recipe]
"""

from benchmarks.peers import WORD_PEERS, peer_scores, usual
from benchmarks.tracker_sets import RUST_SPLIT, command_line
from index.ranking.cuts import fit_with_cuts
from index.ranking.fit import recipe_of
from index.ranking.scoring import judge, scores_of

LLVM_FOLDS = 4
SIGNAL_GROUPS = {
    "meaning": "meaning title_meaning local_meaning",
    "words": "words local_words covered_words rarest_words title_words rarest_title_words their_title_words phrases "
    "code_words path_words reproducer comment_words",
    "the crash": "crash_message diagnostic trace path signature_parts setting_words failure_words names_failing_code "
    "touches_failing_file both_crashed crashed other_crash_message other_diagnostic other_caller same_pass same_op "
    "twins author_knows_crash crash_fixed_before crash_fixed_often",
    "links": "group_size group_likeness linked_likeness is_copy cited group_open fixed_before",
    "time and state": "age open group_open closed_for quiet_for same_hours same_hour fixed_before crash_fixed_before "
    "crash_fixed_often author_saw_it_closed time_apart opened_after opened_ahead opened_before closed_before",
    "the author": "same_author same_author_same_day author_knows_crash author_saw_it_closed",
}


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


def tasks(sets):
    return {
        "rust": sets.replayed("rust"),
        "llvm": sets.replayed("llvm"),
        "retraces": sets.asked("llvm", "retraces.jsonl"),
        "rust-fixes": sets.asked("rust-fixes", "reports.jsonl"),
    }


def print_row(name, scores):
    cells = (
        " / ".join(f"{share:.2f}" for share in (own.top1, own.top3, own.caught)[: 3 if own.distinct else 2])
        for own in scores
    )
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main():
    sets, arguments = command_line(__doc__, "--signals", "--peers", "--usual-recipe")
    examples, held_out = tasks(sets), HeldOut(sets)
    scores = {name: held_out.scores(own) for name, own in examples.items()}
    print(*(f"{name}: {own}" for name, own in scores.items()), sep="\n")
    print(f"\n| top1 / top3 / caught | {' | '.join(examples)} |\n{'|---' * (len(examples) + 1)}|")
    print_row("seenit", scores.values())
    for name, signals in SIGNAL_GROUPS.items() if arguments.signals else ():
        lacking = HeldOut(sets, without=signals.split())
        print_row(f"without {name}", map(lacking.scores, examples.values()))
    for name, recipe in [*WORD_PEERS.items()] * arguments.peers + [
        ("The usual recipe", usual)
    ] * arguments.usual_recipe:
        print_row(name, peer_scores(sets.data, recipe))


if __name__ == "__main__":
    main()

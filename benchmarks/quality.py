"""The quality figures, from weights that never saw the reports they are scored on.

python -m benchmarks.quality ../shared/data [--judged FILE] [--forward] [--peers] [--usual-recipe] [--among 100000]

LLVM's history is cut into five folds in time. Each is answered by weights that were fitted on rust before 2014 and on
the other folds, or with --forward on the earlier folds alone. The answers are left in the cache, as `seenit replay
--json` and `seenit triage --batch --json` print them, and scored by the sets' own scorer.
"""

import json
import subprocess
import sys
from bisect import bisect_right

from msgspec.structs import replace

from benchmarks.corpus import crowded_llvm
from benchmarks.fit_weights import fit_weights
from benchmarks.peers import WORD_PEERS, peer_scores, usual
from benchmarks.tracker_sets import RUST_SPLIT, SECOND_LOGS, command_line, records
from bot.drafting import preview
from bot.render.json import to_json
from bot.replay.timeline import open_timeline
from bot.triage.report import as_filed, read_report
from index.ranking.scoring import judge, scores_of
from index.threads.github_json import ref_of

FOLDS = 5


class HeldOut:
    def __init__(self, sets, forward):
        rust, llvm = [example for example in sets.rust() if example.at < RUST_SPLIT], sets.llvm()
        duplicates = sorted(each.at for each in llvm if each.has_answer and each.ranker in ("crashes", "reports"))
        self._starts = [duplicates[len(duplicates) * fold // FOLDS] for fold in range(1, FOLDS)]
        self._of_fold = [
            fit_weights(
                rust + [each for each in llvm if (own := self._fold(each.at)) < fold or (own > fold and not forward)]
            )
            for fold in range(FOLDS)
        ]
        self.for_rust = fit_weights(rust + llvm)

    def for_llvm(self, moment):
        return self._of_fold[self._fold(moment)]

    def _fold(self, moment):
        return bisect_right(self._starts, moment)


def replayed(workspace, held_out):
    with open_timeline(workspace) as timeline:
        for issue in timeline.filed(lambda _, ref: ref.repo == "llvm/llvm-project"):
            timeline.past.weights = held_out.for_llvm(issue.created_at)
            yield preview(timeline.past, as_filed(issue))


def asked(workspace, held_out, path):
    for record in records(path):
        workspace.weights = held_out.for_llvm(workspace.store.get(min(map(ref_of, record["expect"]))).created_at)
        yield preview(workspace, read_report(record))


def print_scored(sets, name, results, *truths):
    path = sets.cache / f"{name}-results.jsonl"
    path.write_bytes(b"".join(to_json(replace(result, reading=None)) + b"\n" for result in results))
    for truth in truths:
        print(truth.name, end=": ", flush=True)
        subprocess.run([sys.executable, sets.data.parent / "tools/score.py", truth, path], check=True)


def main():
    sets, arguments = command_line(__doc__, "--forward", "--peers", "--usual-recipe", among=0)
    held_out, llvm, folder = HeldOut(sets, arguments.forward), sets.home("llvm"), sets.data / "llvm"
    if arguments.among:
        llvm = crowded_llvm(sets, int(arguments.among))
    rust = [each for each in sets.rust() if each.at >= RUST_SPLIT and each.ranker in ("crashes", "reports")]
    for name, examples in (("rust", rust), ("rust-fixes", sets.asked("rust-fixes", "reports.jsonl"))):
        print(f"{name}: {scores_of([judge(held_out.for_rust.rankers[each.ranker], each) for each in examples])}")
    for file in SECOND_LOGS:
        print_scored(sets, file.removesuffix(".jsonl"), asked(llvm, held_out, folder / file), folder / file)
    judged = sets.cache / "all-judged.jsonl"
    judged.write_text("".join(f"{json.dumps(pair)}\n" for pair in sets.judged()))
    print_scored(sets, "replay", replayed(llvm, held_out), folder / "truth.json", judged)
    for name, recipe in [*WORD_PEERS.items()] * arguments.peers + [("usual", usual)] * arguments.usual_recipe:
        print(name, *peer_scores(sets.data, recipe), sep="\n  ")


if __name__ == "__main__":
    main()

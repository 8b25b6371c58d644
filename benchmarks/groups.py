"""Pairwise precision and recall of `seenit group`, against grouping by the top three frames.

    python -m benchmarks.groups FOLDER [--misses]

FOLDER has a folder of logs for each bug.
"""

import sys
from collections import defaultdict
from itertools import combinations
from pathlib import Path

from bot.groups.files import read_paths
from bot.groups.gather import gather
from index.projects.catalog import load_projects


def pairs(groups):
    return {pair for group in groups for pair in combinations(sorted(set(group)), 2)}


def grouped(logs, key):
    """A log without a key stays alone."""
    groups = defaultdict(list)
    for log in logs:
        groups[key(log) or log].append(log)
    return groups.values()


def main(folder, show_misses):
    bugs = gather(read_paths([folder]), load_projects()).bugs.values()
    alike = [each for bug in bugs for each in bug]
    logs = sorted(map(str, Path(folder).glob("*/*")))
    failures = {log: each.failure for each in alike for log in each.members}
    frames = {log: failure.frames for log, failure in failures.items()}
    truth = pairs(bugs := grouped(logs, lambda log: Path(log).parent))
    print(f"{len(logs)} logs, {len(bugs)} bugs, {len(truth)} pairs")
    methods = {
        "top three frames, as printed": grouped(logs, lambda log: tuple(f.function for f in frames.get(log, ())[:3])),
        "top three telling frames": grouped(logs, lambda log: log in failures and failures[log].signature.callers[:3]),
        "seenit": [[log for each in bug for log in each.members] for bug in bugs],
    }
    for name, groups in methods.items():
        found = pairs(groups)
        right = len(found & truth)
        print(f"{name}: precision {right / max(len(found), 1):.3f}, recall {right / len(truth):.3f}")
    for label, missed in (("joined", found - truth), ("parted", truth - found)) if show_misses else ():
        print(*(f"{label} {one} {other}" for one, other in sorted(missed)), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1], "--misses" in sys.argv)

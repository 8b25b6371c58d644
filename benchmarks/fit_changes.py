"""Mine the commits that blame an earlier one, score the ranker of changes on them, and fit it to them all.

    python -m benchmarks.fit_changes CLONE... [--leave-out CASES.jsonl] [--write]

A case is a commit's message without its references, and 200 commits that end at random between the blamed one and
the blaming one. It is asked twice: as it lay, and with the dates shuffled, so that the cause may be anywhere.
Each of four folds of time is scored by a ranker that was fitted on the others.
"""

import argparse
import json
import random
import re
from pathlib import Path

import msgspec
import numpy as np

from bot.suspects.rank import compare_as_causes, with_meaning
from bot.workspace import Workspace
from index.history.diffs import Step
from index.history.git import Repository
from index.history.ranges import changes_of_steps
from index.logs.read import read_text
from index.ranking.changes import SHIPPED
from index.ranking.example import Example
from index.ranking.fit import Recipe, fit_ranker
from index.ranking.model import Ranker
from index.threads.refs import Ref

WINDOW, LEAST_WORDS, FOLDS = 200, 12, 4
EITHER_WAY = ("lines", "files", "text_length", "text_abandoned")
REFERENCE = r"(?:\S*/pull/|#)(\d+)|(?:\S*/commit/)?\b([0-9a-f]{7,40})\b"
BLAME = re.compile(
    r"(?:(?:introduced|caused|regress\w+|broken?|breaks?|breakages?|fallout|bugs?|typos?|mistakes?|fail\w+|missed"
    r"|overlooked|oversight|errors?|crash\w*)\s+(?:in|by|with|from|after|since|due to)|reverts?)\s+"
    rf"(?:(?:the|my|this|PR|commit|change)\s+)*[\[(`]?(?:[\w-]+/[\w-]+(?=#))?(?:{REFERENCE})",
    re.IGNORECASE,
)
GIVES_IT_AWAY = re.compile(rf"^.*(?:\breverts?\b|\w+-by:).*$|https?://\S+|{REFERENCE}", re.IGNORECASE | re.MULTILINE)


def mine(workspace, git, left_out):
    listed = git.text("rev-list", "--parents", "--no-merges", "--topo-order", "--reverse", git.default_tip())
    steps = [Step(*line.split()) for line in listed.splitlines() if " " in line]
    commits = git.commits(step.sha for step in steps)
    named = {name: at for at, each in enumerate(commits) for name in (each.merged_pull, each.sha[:7])}
    chance, cases = random.Random(0), {}
    for at, commit in enumerate(commits):
        blamed = {named.get(number or sha[:7]) for number, sha in BLAME.findall(commit.message)} - {None}
        if len(blamed) == 1 and (culprit := blamed.pop()) < at and commits[culprit].merged_pull not in left_out:
            text = GIVES_IT_AWAY.sub("", commit.title_and_body[1].replace(commits[culprit].title_and_body[0], ""))
            end = chance.randint(culprit + 1, min(at, culprit + WINDOW))
            if len(text.split()) >= LEAST_WORDS:
                cases[culprit] = text, range(max(0, end - WINDOW), end)
    needed = sorted({at for _, window in cases.values() for at in window})
    changes = dict(zip(needed, changes_of_steps(git, [steps[at] for at in needed]), strict=True))
    for culprit, (text, window) in cases.items():
        yield asked_twice(workspace, text, [changes[at] for at in window], commits[culprit])


def asked_twice(workspace, text, changes, blamed):
    reading = read_text(text, "", workspace.project_files)
    signals = compare_as_causes(text, reading, changes).signals_as_causes()
    shuffled = {"recency": np.random.default_rng(int(blamed.at.timestamp())).permutation(signals["recency"])}
    right = np.array([change.sha == blamed.sha for change in changes])
    return [
        Example(
            "changes",
            Ref("", blamed.sha),
            blamed.at,
            True,
            right,
            with_meaning(each, reading, changes, workspace.embedder),
        )
        for each in (signals, signals | shuffled)
    ]


def fitted(pairs, answered_share=0.5, further_confidence=()):
    examples = [example for pair in pairs for example in pair]
    ordering = (name for name in examples[0].signals if not name.endswith("_lead"))
    order = {name: 0 if name in EITHER_WAY else 1 for name in ordering}
    # Few cases hold a trace, and none an abandoned change, so the fit starts from what those ought to be worth.
    start = Ranker({"failing_function": 2.0, "text_abandoned": -2.0}, {}, 0, 0, 0)
    return fit_ranker(
        Recipe(answered_share, 0.8, 0.2, order, dict.fromkeys(("share", "margin", *further_confidence), 1)),
        examples,
        start,
    )


def ship(question, ranker):
    SHIPPED.write_bytes(msgspec.json.encode(json.loads(SHIPPED.read_text()) | {question: ranker}) + b"\n")


def folds(pairs):
    """The pairs of each stretch of time, and all the others."""
    pairs, size = sorted(pairs, key=lambda pair: pair[0].at), -(-len(pairs) // FOLDS)
    for start in range(0, len(pairs), size):
        yield pairs[start : start + size], pairs[:start] + pairs[start + size :]


def rank_of(example, chances):
    return (chances > chances[example.right].max()).sum() if example.right.any() else len(chances)


def first_of(ranker, example, signals):
    """The first suspect's score, and whether it is right. Their means agree where scores are probabilities."""
    chances = ranker.probabilities(signals)
    return chances.max(), example.right[chances.argmax()]


def score(pairs):
    ranks, firsts, by_date = [], [], []
    for own, others in folds(pairs):
        ranker = fitted(others)
        ranks += [[rank_of(each, ranker.probabilities(each.signals)) for each in pair] for pair in own]
        for each in (example for pair in own for example in pair):
            dates = {name: values * (name == "recency") for name, values in each.signals.items()}
            firsts.append(first_of(ranker, each, each.signals))
            by_date.append(first_of(ranker, each, dates))
    claims = {
        f"{name}_claimed_and_right": np.mean(rows, axis=0).round(3).tolist()
        for name, rows in (("first", firsts), ("by_date_alone", by_date))
    }
    tops = {f"top{most}": np.mean(np.array(ranks) < most, axis=0).round(3).tolist() for most in (1, 3, 10)}
    return {"cases": len(ranks), "ranges": ["as they lay", "shuffled"], **tops, **claims}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--leave-out", type=Path, help="cases whose `expect` is kept out of the fit")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    options = parser.parse_args()
    lines = options.leave_out.read_text().splitlines() if options.leave_out else []
    left_out = {url.rpartition("/")[2] for line in lines for url in json.loads(line)["expect"]}
    pairs = [pair for clone in options.clones for pair in mine(Workspace(), Repository(clone), left_out)]
    print(json.dumps(score(pairs)))
    if options.write:
        ship("suspects", fitted(pairs))


if __name__ == "__main__":
    main()

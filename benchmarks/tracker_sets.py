"""The evaluation sets as seenit homes and as ranking examples, cached outside the repository."""

import argparse
import json
import pickle
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from bot.replay.examples import About, duplicate_examples, fix_examples
from bot.replay.outcomes import Outcomes, read_outcomes
from bot.replay.timeline import open_timeline
from bot.settings import Settings
from bot.triage.case import Case
from bot.triage.duplicates import compare_issues
from bot.triage.report import read_report
from bot.workspace import Workspace
from index.links.groups import joined
from index.ranking.example import Example
from index.store.importing import import_files
from index.threads.github_json import ref_of
from index.threads.json_stream import read_records

RUST_SPLIT = datetime(2014, 1, 1, tzinfo=UTC)
SECOND_LOGS = ("reruns.jsonl", "retraces.jsonl")


def quiet(_):
    pass


def records(path):
    return [record for _, record in read_records(path)]


class Sets:
    """Remove `cache/*.pickle` after changing a signal or a label. The homes keep their vectors."""

    def __init__(self, data: Path, cache: Path, more_judged: Path | None = None):
        self.data, self.cache = data, cache
        self._judged_files = [*sorted((data / "llvm").glob("judged*.jsonl")), *filter(None, [more_judged])]

    def home(self, name):
        workspace = Workspace(Settings(home=self.cache / name))
        import_files(workspace.store, [self.data / name / "threads.jsonl.gz"], quiet)
        workspace.index.fill_vectors()
        return workspace

    def judged(self):
        return [record for path in self._judged_files for record in records(path)]

    def truth(self, name):
        return json.loads((self.data / name / "truth.json").read_text())

    def llvm(self):
        """Every issue as it was filed, and the second logs. One that nobody found to be a duplicate counts as none."""

        def collect():
            workspace = self.home("llvm")
            filed_at, recorded = workspace.store.issue_dates(), read_outcomes(workspace.store)
            pairs = [(group[0], url) for group in self.truth("llvm")["groups"] for url in group]
            pairs += [(pair["issue"], pair["earlier"]) for pair in self.judged() if pair["verdict"] == "same"]
            pairs += [(pair["issue"], pair["original"]) for pair in self.judged() if pair["original"]]
            groups = joined((ref_of(one), ref_of(other)) for one, other in pairs)
            originals = {
                ref: earlier
                for ref, filed in filed_at.items()
                if (earlier := {other for other in groups.get(ref, ()) if filed_at.get(other, np.inf) < filed})
            }
            outcomes = Outcomes(originals, filed_at.keys() - originals.keys(), recorded.fixes)
            return [*duplicate_examples(workspace, outcomes, quiet), *fix_examples(workspace, outcomes, quiet)]

        return self._cached("llvm", collect) + [each for file in SECOND_LOGS for each in self.asked("llvm", file)]

    def rust(self):
        """Before 2014 labelled by the tracker's links, with nothing later read. From then on by truth.json."""

        def collect():
            workspace, truth = self.home("rust"), self.truth("rust")
            with open_timeline(workspace) as timeline:
                timeline.advance_to(RUST_SPLIT)
                early = read_outcomes(timeline.past.store)
                fixes = list(fix_examples(timeline.past, early, quiet))
            groups = {url: set(map(ref_of, group)) for group in truth["groups"] for url in group}
            originals = early.originals | {ref_of(url): groups[url] for url in truth["queries"]}
            outcomes = Outcomes(originals, early.distinct | set(map(ref_of, truth["distinct"])), {})
            return [*duplicate_examples(workspace, outcomes, quiet), *fixes]

        return self._cached("rust", collect)

    def asked(self, name, file):
        """A file of reports with `expect`, against the whole store."""

        def collect():
            workspace = self.home(name)
            return [_asked(workspace, record) for record in records(self.data / name / file)]

        return self._cached(f"{name}-{file}", collect)

    def _cached(self, key, collect: Callable[[], list[Example]]):
        path = self.cache / f"{key}.pickle"
        if not path.exists():
            path.write_bytes(pickle.dumps(collect()))
        return pickle.loads(path.read_bytes())


def _asked(workspace, record):
    """It is dated by its answer, so that it falls into a fold."""
    case = Case(workspace, read_report(record))
    answers = {ref_of(url) for url in record["expect"]}
    answer = workspace.store.get(min(answers))
    about = About(answer.ref, answer.created_at, answers)
    return about.fixes(case.finder.pool("pull")) if answer.is_pull else about.duplicates(compare_issues(case))


def command_line(description, *flags, **options):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of evaluation sets")
    parser.add_argument("--cache", type=Path, default=user_cache_path("seenit") / "benchmarks")
    parser.add_argument("--judged", type=Path, help="further judged pairs, besides llvm/judged*.jsonl")
    for flag in flags:
        parser.add_argument(flag, action="store_true")
    for option, default in options.items():
        parser.add_argument(f"--{option}", default=default)
    arguments = parser.parse_args()
    return Sets(arguments.data, arguments.cache, arguments.judged), arguments

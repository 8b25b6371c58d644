"""Reads every log once, and keeps one sample of each signature."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from bot.groups.bugs import Alike, distinct_bugs, is_specific, tells_too_little
from bot.groups.junit import failed_tests, is_junit
from bot.groups.repeats import Sighting, without_repeats
from bot.groups.runners import FailedTest, RunnerOutput, read_run
from bot.text import one_line
from bot.unpack import Unpacked
from index.errors import BadInputError
from index.logs.model import Failure, Signature
from index.logs.pieces import LONGEST_SAMPLE, Piece, failed_pieces
from index.projects.catalog import Projects

_OWN_RESULTS = '{"fingerprint":'  # an earlier run's --json, which quotes its logs


class Gathered(Struct):
    bugs: dict[str, list[Alike]] = {}  # by fingerprint
    logs: int = 0
    without_failure: int = 0
    not_logs: int = 0
    faults: list[str] = []  # why a file could not be read


def gather(files: Iterable[Unpacked], projects: Projects) -> Gathered:
    gathered = Gathered()
    known: dict[tuple[Signature, str], Alike] = {}
    sightings = []
    for name, text, fault in files:
        if fault:
            gathered.faults.append(fault)
            continue
        if text is None or text.startswith(_OWN_RESULTS):
            gathered.not_logs += 1
            continue
        is_report = is_junit(name, text)
        try:
            run = RunnerOutput(failed_tests(name, text), "") if is_report else read_run(text)
        except BadInputError as error:
            gathered.faults.append(str(error))
            continue
        failures = list(_failures(run, projects))
        gathered.logs += 1
        gathered.without_failure += not failures
        for test, (log, failure, site) in failures:
            alone_as = _alone_as(
                failure, f"{site.build} {site.offset}" if site and not failure.message else test or name
            )
            if (key := (failure.signature, alone_as)) not in known:
                known[key] = Alike(failure, log, [], site, alone_as)
            if test:
                sightings.append(Sighting(test, is_report, known[key], len(known[key].members)))
            known[key].members.append(f"{name}::{test}" if test else name)
    if not (gathered.logs or gathered.faults):
        raise BadInputError("There is no log in that input: only binary files, source code, or nothing.")
    gathered.bugs = without_repeats(distinct_bugs(known.values()), sightings)
    return gathered


def _failures(run: RunnerOutput, projects: Projects) -> Iterator[tuple[str, Piece]]:
    for test in run.failed:
        yield test.name, next(failed_pieces(test.output, projects, is_one_run=True), None) or _unexplained(test)
    for piece in failed_pieces(run.rest, projects):
        signature = piece.failure.signature
        # After failed tests, `make` and the like only say so again.
        if not run.failed or signature.names_a_cause or (signature.is_crash and not tells_too_little(signature)):
            yield "", piece


def _unexplained(test: FailedTest) -> Piece:
    message = one_line(test.verdict) or "Failed"
    failure = Failure(kind="test", message=message, signature=Signature(kind="test", generic=True))
    return Piece(f"FAIL: {test.name} ({message})\n{test.output[-LONGEST_SAMPLE:]}", failure)


def _alone_as(failure: Failure, place: str) -> str:
    """Many bugs print a generic message. Other plain errors are the same only word for word."""
    signature = failure.signature
    if tells_too_little(signature):
        return place
    return "" if is_specific(signature) else failure.message

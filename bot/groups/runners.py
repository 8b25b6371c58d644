"""Finds each failed test, with its own output, in what ctest, lit and pytest print."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

from index.logs.lines import undecorated

_CTEST_RESULT = re.compile(r" *\d+/\d+ Test +#(\d+): (.{1,500}?) \.*+ *(?:\*\*\*)?(\w.{0,100}?) +[\d.]+ sec")
_CTEST_END = re.compile(r" +Start +\d+: |\d+% tests passed")
_CTEST_VERBOSE = re.compile(r"(\d+): ?(.*)")
_CTEST_PASSED = ("Passed", "Skipped", "Not Run (Disabled)")
_LIT_RESULT = re.compile(r"([A-Z]+): (.{1,200}? :: .{1,500}?) \(\d+ of \d+[^)]*\)")
_LIT_OUTPUT = re.compile(r"\*{4,} TEST '(.+)' FAILED \*{4,}")
_LIT_END = "*" * 20
_LIT_FAILED = {"FAIL": "Failed", "TIMEOUT": "Timeout", "UNRESOLVED": "Unresolved", "XPASS": "Passed unexpectedly"}
_PYTEST_SECTION = re.compile(r"=+ (.+) =+")
_PYTEST_FAILED = ("FAILURES", "ERRORS")
_PYTEST_PASSED = ("PASSES", "XFAILURES", "XPASSES", "warnings summary")
_PYTEST_TITLE = re.compile(r"_+ (?:ERROR (?:at \w+ of|collecting) )?(?!_ )(.+) _+")
_PYTEST_SUMMARY = re.compile(r"(?:FAILED|ERROR) (\S+?\.py)(?:::([^\s\[]+(?:\[.*?\])?))?(?: - (.*))?")


class FailedTest(NamedTuple):
    name: str
    output: str
    verdict: str  # the runner's few words


class RunnerOutput(NamedTuple):
    failed: list[FailedTest]
    rest: str  # what belongs to no test


def read_run(
    text: str, runners: Sequence[tuple[tuple[str, ...], Callable[[list[str]], RunnerOutput]]] | None = None
) -> RunnerOutput:
    """The output of tests that passed is dropped, as they may crash on purpose."""
    runners = _RUNNERS if runners is None else runners
    failed = []
    for at, (cues, read) in enumerate(runners):
        if any(cue in text for cue in cues):
            tests, text = read([line.rstrip() for line in undecorated(text).splitlines()])
            for test in tests:  # one of ctest's tests may be a whole suite
                failed += read_run(test.output, runners[at + 1 :]).failed or [test]
    return RunnerOutput(failed, text)


def _ctest(lines: list[str]) -> RunnerOutput:
    outputs: defaultdict[str, list[str]] = defaultdict(list)
    failed = []
    current = rest = outputs[""]
    for line in lines:
        if result := _CTEST_RESULT.match(line):
            current = outputs.pop(result[1], [])
            if not result[3].startswith(_CTEST_PASSED):
                failed.append((result[2], current, result[3].partition("***")[0]))
        elif _CTEST_END.match(line):
            current = rest
        elif (verbose := _CTEST_VERBOSE.match(line)) and (verbose[1] in outputs or "Test command: " in line):
            outputs[verbose[1]].append(verbose[2])
        else:
            current.append(line)
    unfinished = (line for output in outputs.values() for line in output)
    return RunnerOutput(
        [FailedTest(name, "\n".join(output), said) for name, output, said in failed], "\n".join(unfinished)
    )


def _lit(lines: list[str]) -> RunnerOutput:
    failed: list[tuple[str, list[str], str]] = []
    rest: list[str] = []
    current = rest
    for at, line in enumerate(lines):
        if result := _LIT_RESULT.match(line):
            has_output = "".join(lines[at + 1 : at + 2]).startswith(("Script:", "Exit Code:"))
            current = [] if has_output else rest
            if result[1] in _LIT_FAILED:
                failed.append((result[2], [], _LIT_FAILED[result[1]]))
        elif opening := _LIT_OUTPUT.match(line):
            if not (failed and failed[-1][0] == opening[1]):
                failed.append((opening[1], [], "Failed"))
            current = failed[-1][1]
        elif line == _LIT_END:
            current = rest
        else:
            current.append(line)
    return RunnerOutput([FailedTest(name, "\n".join(output), said) for name, output, said in failed], "\n".join(rest))


def _pytest(lines: list[str]) -> RunnerOutput:
    """A traceback's title lacks the test's file, and the summary lacks its output, so the two are paired."""
    outputs: defaultdict[str, deque[list[str]]] = defaultdict(deque)
    rest: list[str] = []
    current, section, failed = rest, "", []
    for line in lines:
        if (heading := _PYTEST_SECTION.fullmatch(line)) and _is_pytests(heading[1]):
            section = heading[1]
            current = [] if section in _PYTEST_PASSED else rest
        elif section in _PYTEST_FAILED and (title := _PYTEST_TITLE.fullmatch(line)):
            outputs[title[1]].append(current := [])
        elif section == "short test summary info" and (summary := _PYTEST_SUMMARY.fullmatch(line)):
            file, test, said = summary.groups("")
            function, bracket, parameters = test.partition("[")
            own = outputs[function.replace("::", ".") + bracket + parameters or file]
            output = "\n".join(own.popleft()) if own else said
            failed.append(FailedTest(f"{file}::{test}".removesuffix("::"), output, _pytest_verdict(output) or said))
        else:
            current.append(line)
    unlisted = ((name, "\n".join(output)) for name, left in outputs.items() for output in left)
    return RunnerOutput(
        [*failed, *(FailedTest(name, text, _pytest_verdict(text)) for name, text in unlisted)], "\n".join(rest)
    )


def _is_pytests(heading: str) -> bool:
    """A test may print such a line itself."""
    sections = (*_PYTEST_FAILED, *_PYTEST_PASSED, "test session starts", "short test summary info")
    return heading in sections or bool(re.search(r" in [\d.]+s\b", heading))


def _pytest_verdict(output: str) -> str:
    return next((line[1:].strip() for line in output.split("\n") if line.startswith("E  ")), "")


_RUNNERS = (
    ((" Test #", " Test  "), _ctest),
    ((" :: ",), _lit),
    (("= FAILURES =", "= ERRORS =", "= PASSES =", "= short test summary info ="), _pytest),
)

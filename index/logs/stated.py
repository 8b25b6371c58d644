"""What a person only quotes or describes: a failure in no known format, a crash without a log, or when it began."""

from collections.abc import Iterator
from itertools import pairwise

from index.logs.cases import Surroundings
from index.logs.headlines import MAX_MESSAGE, Headline
from index.logs.lines import Line
from index.logs.prose import is_sentence
from index.logs.rulebook import globs, mapping, regex, rule
from index.projects.catalog import Projects

MAX_LINES = 200
MAX_OPENING_LINES = 3
MAX_SENTENCE = 500


def stated_failure(title: str, lines: list[Line], surroundings: Surroundings) -> Headline | None:
    for message in _quotations(title, lines[:MAX_LINES]):
        if (
            is_sentence(message)
            and not message.endswith((";", "{", "}"))
            and message not in globs("messages", "wrappers")
        ):
            return Headline(kind="diagnostic", message=message[:MAX_MESSAGE], remark=message[:MAX_MESSAGE])
    said = next(filter(symptom_in, _opening(title, lines)), "") if title else ""
    kind = symptom_in(said)
    # A symptom alone is what thousands of reports have in common.
    if kind in ("mismatch", "hang") and surroundings.run.keys() - {"target"}:
        return Headline(kind=kind, message=said[:MAX_MESSAGE])
    return None


def last_resort(lines: list[Line], wrapper: str) -> Headline | None:
    """A failed test's name, or else a line that only passes a failure on. Each shows a failure, but not its cause."""
    for line, after in pairwise([*lines, Line("")]):
        may_tell = "FAIL" in line.text or "Fail" in line.text or "***" in line.text or line.text.startswith("ERROR")
        if may_tell and (test := rule("prose", "failed_test").match(f"{line.text}\n{after.text}")):
            return Headline(kind="test", message=f"the test {''.join(test.groups(''))} fails")
    said = (line.text[:MAX_SENTENCE] for line in lines[:MAX_LINES] if line.text)
    wrapper = wrapper or next(filter(rule("prose", "passes_on").match, said), "")
    return Headline(kind="wrapper", message=wrapper) if wrapper else None


def describes_crash(title: str, lines: list[Line]) -> bool:
    return "signal" in map(symptom_in, _opening(title, lines))


def stated_bump(title: str, lines: list[Line], projects: Projects) -> tuple[str, ...]:
    """The first known repository with whose bump the bug is said to have begun, if any."""
    opening = _opening(title, lines)
    names = ("".join(bump.groups("")) for text in opening if (bump := rule("prose", "after_a_bump").search(text)))
    return tuple(filter(None, map(projects.repo_called, names)))[:1]


def stated_versions(title: str, lines: list[Line]) -> tuple[str, ...]:
    """Those that the bug is said to go back to."""
    said = [line.text for line in lines if line.text and line.role == "text" and not (line.fenced or line.quoted)]
    texts = (text[:MAX_SENTENCE].lower() for text in (title, *said[:MAX_LINES]))
    cues, patterns = mapping("prose", "since_cues"), mapping("prose", "since")
    telling = [text for text in texts if any(cue in text for cue in cues)]
    return tuple(sorted({found for text in telling for pattern in patterns for found in regex(pattern).findall(text)}))


def symptom_in(text: str) -> str:
    """The kind of failure that these words describe."""
    return next((kind for kind, pattern in mapping("prose", "symptoms").items() if regex(pattern).search(text)), "")


def _opening(title: str, lines: list[Line]) -> list[str]:
    said = [line.text for line in lines[:MAX_LINES] if line.text and line.role == "text" and not line.fenced]
    return [title, *said[:MAX_OPENING_LINES]]


def _quotations(title: str, lines: list[Line]) -> Iterator[str]:
    patterns = mapping("prose", "quotations")
    written = [line for line in lines if line.text and line.role == "text"]
    sentences = [*(line.text for line in written if not line.fenced and not line.quoted), title]
    for text in sentences:
        if "`" in text or '"' in text or " '" in text:
            for pattern in patterns["in_a_sentence"]:
                yield from (match["message"].strip() for match in regex(pattern).finditer(text))
    for line, after in pairwise(written):
        if not line.fenced and regex(patterns["announcement"]).match(line.text[-40:]):
            is_set_apart = after.fenced or after.quoted or after.text[0] in '`"'
            if is_set_apart or regex(patterns["complaint"]).match(after.text[:MAX_SENTENCE]):
                yield after.text.strip('`" ')
    if match := regex(patterns["in_a_title"]).search(title):
        yield match["message"]
    texts = [(line, line.text[:MAX_SENTENCE]) for line in written]
    yield from (match["message"] for _, text in texts if (match := regex(patterns["logged"]).search(text)))
    for line, text in texts:
        label = regex(patterns["label"]).match(text)
        if (label or line.fenced) and regex(patterns["complaint"]).match(said := text[label.end() if label else 0 :]):
            yield said
    for text in (text for text in sentences if "`" in text or ": " in text):
        found = ("".join(groups) for groups in regex(patterns["if_it_complains"]).findall(text))
        yield from filter(regex(patterns["complaint"]).match, found)

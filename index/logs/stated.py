"""What a person only quotes or describes: a failure in no known format, a crash without a log, a bisected commit."""

from collections.abc import Iterator
from itertools import pairwise

from index.logs.cases import Surroundings
from index.logs.headlines import MAX_MESSAGE, Headline
from index.logs.lines import Line
from index.logs.model import Clue
from index.logs.prose import is_sentence
from index.logs.rulebook import mapping, regex, rule
from index.projects.catalog import Projects
from index.threads.refs import REPO_PATTERN

MAX_LINES = 200
MAX_OPENING_LINES = 3
MAX_CHANGES = 4  # in a line
LEAST_WORDS = 4

_CHANGE = rf"(?:github\.com/|(?<![\w/.-]))({REPO_PATTERN})(?:(?:/commit/|@)([0-9a-f]{{7,12}})|(?:/pull/|#)(\d{{1,9}}))"


def stated_failure(title: str, lines: list[Line], surroundings: Surroundings) -> Headline | None:
    for message in _quotations(title, lines[:MAX_LINES]):
        if len(message.split()) >= LEAST_WORDS and is_sentence(message) and not message.endswith((";", "{", "}")):
            return Headline(kind="diagnostic", message=message[:MAX_MESSAGE], remark=message[:MAX_MESSAGE])
    kind = symptom_in(title)
    # A symptom alone is what thousands of reports have in common.
    if kind in ("mismatch", "hang") and surroundings.run.keys() - {"target"}:
        return Headline(kind=kind, message=title[:MAX_MESSAGE])
    return None


def stated_clues(title: str, lines: list[Line], projects: Projects) -> Iterator[Clue]:
    said = [line.text for line in lines[:MAX_LINES] if line.text and line.role == "text" and not line.fenced]
    if symptom_in(title) == "signal" or any(symptom_in(text) == "signal" for text in said[:MAX_OPENING_LINES]):
        yield Clue("crash", "", "")
    for before, text in pairwise(["", *said]):
        if "/" not in text or not (changes := regex(_CHANGE).findall(text)):
            continue
        sentence = f"{before} {text}" if before.endswith((":", " to")) else text
        if _blames(sentence):
            for repo, commit, number in changes[:MAX_CHANGES]:
                if project := projects.get(repo):
                    yield Clue("bisect", f"{repo}@{commit}" if commit else f"{repo}#{number}", project.repo)


def _blames(sentence: str) -> bool:
    blames, *doubts = (rule("history", key).search(sentence) for key in ("culprit", "not_culprit", "unsure"))
    return bool(blames) and not any(doubts)


def symptom_in(text: str) -> str:
    """The kind of failure that these words describe."""
    return next((kind for kind, pattern in mapping("prose", "symptoms").items() if regex(pattern).search(text)), "")


def _quotations(title: str, lines: list[Line]) -> Iterator[str]:
    patterns = mapping("prose", "quotations")
    written = [line for line in lines if line.text and line.role == "text"]
    for text in (*(line.text for line in written if not line.fenced and not line.quoted), title):
        if "`" in text or '"' in text:
            for pattern in patterns["in_a_sentence"]:
                yield from (match["message"].strip() for match in regex(pattern).finditer(text))
    for line, after in pairwise(written):
        is_set_apart = after.fenced or after.quoted or after.text[0] in '`"'
        if is_set_apart and not line.fenced and regex(patterns["announcement"]).search(line.text[-40:]):
            yield after.text.strip('`" ')
    if match := regex(patterns["in_a_title"]).search(title):
        yield match["message"]

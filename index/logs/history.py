"""What people say of when a bug came in.

index/links reads culprits too, but only in stored threads. These few patterns also serve a pasted report.
"""

from collections.abc import Iterator
from itertools import islice, pairwise

from index.logs.lines import Line
from index.logs.model import NO_HISTORY, Clue, History
from index.logs.rulebook import mapping, regex, rule
from index.projects.catalog import Projects
from index.threads.refs import REPO_PATTERN

_MOST_LINES = 200
_LONGEST_LINE = 500
_MOST_CHANGES = 4  # in a sentence
_COMMIT = r"(?<![\w-])(?=\d*[a-f])([0-9a-f]{7,40})(?![\w-])"
_CHANGE = (
    rf"(?:github\.com/|(?<![\w/.-]))(?P<repo>{REPO_PATTERN})"
    r"(?:(?:/commit/|@)(?P<linked>[0-9a-f]{7,40})|(?:/pull/|#)(?P<number>\d{1,9}))"
    rf"|(?<![/.]){_COMMIT}"
)


def read_history(title: str, lines: list[Line], projects: Projects) -> tuple[History, list[Clue]]:
    """Also gives a clue for each change that is blamed without a doubt."""
    said = [
        title,
        *(line.text for line in lines if line.text and line.role == "text" and not (line.fenced or line.quoted)),
    ]
    culprits, since, clues, cues = set[str](), set[str](), list[Clue](), mapping("history", "cues")
    for before, text in pairwise(["", *(text[:_LONGEST_LINE].lower() for text in said[:_MOST_LINES])]):
        sentence = f"{before} {text}" if before.endswith((":", " to")) else text
        if any(cue in sentence for cue in cues):
            blame = rule("history", "culprit").search(sentence)
            if blame and not rule("history", "not_culprit").search(sentence):
                culprits.update(sha[:7] for sha in regex(_COMMIT).findall(sentence, blame.end())[:1])
                clues += () if rule("history", "unsure").search(sentence) else _blamed(sentence, blame.end(), projects)
            since.update(version for pattern in mapping("history", "since") for version in regex(pattern).findall(text))
    return History(tuple(sorted(culprits)), tuple(sorted(since))) if culprits or since else NO_HISTORY, clues


def _blamed(sentence: str, blame_at: int, projects: Projects) -> Iterator[Clue]:
    """A bare hash has no project, as people say "mlir" for tt-mlir too. A stored history may know it."""
    for change in islice(regex(_CHANGE).finditer(sentence), _MOST_CHANGES):
        if project := projects.get(change["repo"]):
            which = f"@{change['linked'][:12]}" if change["linked"] else f"#{change['number']}"
            yield Clue("bisect", change["repo"] + which, project.repo)
        elif not change["repo"] and change.end() > blame_at:
            yield Clue("bisect", change.groups()[-1][:12], "")

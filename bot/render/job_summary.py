"""A night's bugs for a workflow: the job's summary in Markdown, and its annotations."""

from collections.abc import Iterable, Iterator
from itertools import islice

from bot.groups.model import Bug, Night
from bot.render.comment import cite
from bot.render.draft import draft_text
from bot.render.figures import counted
from bot.render.markdown import block, code, sentence
from bot.render.night import (
    bug_title,
    by_urgency,
    fix_note,
    headline,
    look_alike,
    owner_words,
    some_members,
    status_words,
    tally,
)
from bot.text import one_line, without_homes
from index.projects.catalog import Projects

_MOST_ROWS = 300
_BYTES_A_PART = 300_000  # the table, the logs and what has gone; GitHub drops a step's summary that is over 1 MiB
_MOST_ANNOTATIONS = 10  # GitHub shows no more of one level for a step


def night_markdown(night: Night, projects: Projects) -> str:
    bugs = by_urgency(night)
    rows = _fitting(_row(at, bug, projects) for at, bug in enumerate(bugs, 1))
    parts = [f"### {headline(night)}", tally(night), *(f"- {_cell(fault, 300)}" for fault in night.faults[:20])]
    if rows:
        head = ["| | Status | Count | Failure | Issue | Fix | Owner |", "|--:|---|--:|---|---|---|---|"]
        parts.append("\n".join([*head, *rows]))
    if left := len(bugs) - len(rows):
        parts.append(f"And {counted(left, 'more bug')}. `--json` lists them all.")
    parts += _fitting(_details(at, bug) for at, bug in enumerate(bugs[: len(rows)], 1))
    if night.gone:
        gone = _fitting(f"- {code(bug_title(bug), 220)}" for bug in night.gone)
        parts.append("\n".join(["Gone since the baseline:", "", *gone]))
    return "\n\n".join(parts)


def annotations(night: Night) -> Iterator[str]:
    """Workflow commands, for the bugs that need someone."""
    urgent = [bug for bug in by_urgency(night) if bug.status in ("new", "regressed") and bug.is_news]
    for bug in urgent[:_MOST_ANNOTATIONS]:
        names, more = some_members(bug)
        lines = [bug_title(bug), f"Was {bug.issue.url}" if bug.issue else "", *map(one_line, names), more]
        message = "%0A".join(line.replace("%", "%25") for line in lines if line)
        yield f"::error title={bug.status.capitalize()} bug ({bug.count} failed)::{message}"
    yield f"::notice title=seenit::{headline(night)}"


def _fitting(pieces: Iterable[str]) -> list[str]:
    kept, room = [], _BYTES_A_PART
    for piece in islice(pieces, _MOST_ROWS):
        room -= len(piece.encode())
        if room < 0:
            break
        kept.append(piece)
    return kept


def _row(at: int, bug: Bug, projects: Projects) -> str:
    known = bug.issue or bug.stated
    issue = known or look_alike(bug)
    cells = [
        str(at),
        status_words(bug),
        f"{bug.count:,}",
        f"{_cell(bug_title(bug), 220)} {bug.caveat}".rstrip(),
        f"{'perhaps ' * (not known)}{cite(issue.ref, issue.url, projects)} ({issue.state})" if issue else "",
        f"{cite(bug.fix.ref, bug.fix.url, projects)}; {fix_note(bug)}" if bug.fix else "",
        sentence(one_line(owner_words(bug)).replace("`", "'")),
    ]
    return f"| {' | '.join(cells)} |"


def _cell(text: str, most: int) -> str:
    """A bar would end a table's cell even inside code."""
    return code(without_homes(text), most).replace("\\|", "\\\u2060|").replace("|", "\\|")


def _details(at: int, bug: Bug) -> str:
    names, more = some_members(bug)
    members = "\n".join([*(f"- {code(name)}" for name in names), *[f"- {more}"] * bool(more)])
    shown, log = ("an issue to file", draft_text(bug.draft)) if bug.draft else ("a log", bug.sample.log)
    summary = f"<summary>Bug {at}: where it failed, and {shown}</summary>"
    return f"<details>{summary}\n\n{members}\n\n{block(log)}\n\n</details>"

"""What `triage` and `group` share: their options, and how a list of bugs is printed and ends a run."""

import os
import sys
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.output import fail
from bot.cli.source import Asker
from index.errors import BadInputError

if TYPE_CHECKING:
    from bot.groups.model import Night


class FailOn(StrEnum):
    new = "new"
    regressed = "regressed"
    fixed = "fixed"
    known = "known"


RepoOption = Annotated[str | None, typer.Option(help="The tracker that it is, or would be, filed in.")]
MarkdownFlag = Annotated[bool, typer.Option("--markdown", help="Print Markdown for a job's summary.")]
DraftFlag = Annotated[bool, typer.Option("--draft", help="Write an issue for each new bug, and file nothing.")]
FailOnOption = Annotated[
    list[FailOn] | None, typer.Option(help="Exit with status 4 if a bug has this status. Repeat it for more.")
]
BinaryOption = Annotated[
    list[Path] | None,
    typer.Option(exists=True, help="The binary that crashed, or its folder or environment, to name a trace's frames."),
]


def one_format(*, as_json: bool, markdown: bool) -> None:
    if as_json and markdown:
        raise BadInputError("Choose one of --json and --markdown.")


def with_drafts(night: "Night") -> "Night":
    from msgspec.structs import replace

    from bot.render.draft import with_draft

    return replace(night, bugs=tuple(map(with_draft, night.bugs)))


def print_markdown(night: "Night", asker: Asker) -> None:
    """A workflow's runner reads its commands from standard error too, which keeps them out of the summary."""
    from bot.render.job_summary import annotations, night_markdown

    typer.echo(night_markdown(night, asker.projects))
    if os.environ.get("GITHUB_ACTIONS") == "true":
        print(*annotations(night), sep="\n", file=sys.stderr)


def exit_status(night: "Night", fail_on: Sequence[FailOn] | None) -> int:
    """A file that was not read may hold anything, so that outranks what the others hold."""
    if faults := [fail(fault, 2) for fault in night.faults]:
        return faults[0]
    return 4 if any(bug.status in (fail_on or ()) and bug.is_news for bug in night.failing) else 0

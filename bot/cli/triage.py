from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.output import JsonFlag, print_json
from index.errors import BadInputError

if TYPE_CHECKING:
    from bot.triage.report import Report
    from bot.workspace import Workspace

app = typer.Typer()


@app.command("triage", epilog="Example: iree-compile model.mlir 2>&1 | seenit triage -")
def triage_reports(
    source: Annotated[str | None, typer.Argument(help="A file, - for standard input, a URL or owner/repo#N.")] = None,
    repo: Annotated[str | None, typer.Option(help="The tracker that it is, or would be, filed in.")] = None,
    batch: Annotated[Path | None, typer.Option(help="Lines of JSON: {id, repo, title, body, createdAt}.")] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show what was read, what was skipped and why.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Say who has seen a report, whose code it is and what fixes it. Posts nothing."""
    from msgspec.structs import replace

    from bot.triage.triage import triage
    from bot.workspace import Workspace

    if (source is None) == (batch is None):
        raise BadInputError("Name one report (a file, - for standard input, or a URL), or a --batch file.")
    workspace = Workspace()
    for report in _batch(batch) if batch else [_report(workspace, source or "")]:
        result = triage(workspace, report)
        if as_json:
            print_json(result if explain else replace(result, reading=None))
        else:
            print(result.comment)


def _batch(path: Path) -> Iterator["Report"]:
    from bot.triage.report import read_report
    from index.threads.records import read_records

    for place, record in read_records(path):
        yield read_report(record)


def _report(workspace: "Workspace", source: str) -> "Report":
    raise NotImplementedError

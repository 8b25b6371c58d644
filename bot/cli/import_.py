from pathlib import Path
from typing import Annotated

import typer

from bot.cli.output import JsonFlag, print_json, progress

app = typer.Typer()


@app.command("import", epilog="Example: seenit import issues.json pulls.jsonl.gz")
def import_dumps(
    files: Annotated[list[Path], typer.Argument(help="JSON or JSON Lines, gzipped or not; - for standard input.")],
    as_json: JsonFlag = False,
) -> None:
    """Read issues, pull requests and comments from gh's or the REST API's JSON."""
    from bot.workspace import Workspace
    from index.store.importing import import_files

    workspace = Workspace()
    with progress("Reading") as advance:
        summary = import_files(workspace.store, files, advance)
    with progress("Embedding", len(workspace.index.unembedded())) as advance:
        workspace.index.fill_vectors(advance=advance)
    if as_json:
        print_json(summary)
        return
    typer.echo(f"Read {summary.threads:,} threads; {summary.changed:,} were new or changed.")
    if summary.orphans:
        typer.echo(f"Left out {summary.orphans:,} comments whose threads are not stored. Import those first.", err=True)

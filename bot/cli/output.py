"""Results go to standard output, everything else to standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from bot.workspace import Workspace

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON, one result a line.")]
ServerOption = Annotated[
    str | None,
    typer.Option(envvar="SEENIT_SERVER", metavar="URL", help="Ask a running bot, with the token in SEENIT_API_TOKEN."),
]


def print_json(result: Any) -> None:
    from bot.render.json import to_json

    sys.stdout.buffer.write(to_json(result) + b"\n")
    sys.stdout.buffer.flush()


def note(message: str) -> None:
    from bot.text import printable

    print(printable(message), file=sys.stderr)


def fail(message: str, status: int) -> int:
    note(f"seenit: {message}")
    return status


def user_name() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "command line"


def how_to_fill(workspace: "Workspace") -> str:
    return (
        f"The store in {workspace.settings.home} is empty. Fill it with `seenit sync OWNER/REPO` or "
        "`seenit import FILE`, or ask your team's bot with --server URL."
    )


def embed_waiting(workspace: "Workspace") -> int:
    """Bring the indexes level with the store. Returns how many threads had to be embedded."""
    with progress("Indexing"):
        waiting = len(workspace.index.unembedded())
    with progress("Embedding", waiting) as advance:
        return workspace.index.fill_vectors(advance=advance)


@contextmanager
def progress(description: str, total: int | None = None, *, hidden: bool = False) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with the number of items just done. It draws only on a terminal."""
    if hidden or not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=total)
        yield lambda done: bar.advance(task, done)

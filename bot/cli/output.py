"""Results go to standard output, everything else to standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON, one result a line.")]


def print_json(result: Any) -> None:
    from bot.render.json import to_json

    sys.stdout.buffer.write(to_json(result) + b"\n")
    sys.stdout.buffer.flush()


def fail(message: str, status: int) -> int:
    from bot.render.text import printable

    print(f"seenit: {printable(message)}", file=sys.stderr)
    return status


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Yields a function to call with the number of items just done. It draws only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=total)
        yield lambda done: bar.advance(task, done)

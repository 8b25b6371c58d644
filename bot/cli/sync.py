import math
import time
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.failures import status_of
from bot.cli.import_ import history_sentence
from bot.cli.output import JsonFlag, fail, note, print_json, progress
from bot.render.figures import counted
from index.errors import SeenitError

if TYPE_CHECKING:
    from bot.github.walks import SyncSummary
    from bot.workspace import Workspace

app = typer.Typer()

_LOG_EVERY = 30  # seconds between progress lines, where there is no terminal to draw a bar on


@app.command("sync", epilog="Example: seenit sync iree-org/iree llvm/torch-mlir")
def sync_repos(
    repos: Annotated[
        list[str] | None,
        typer.Argument(help="By default LLVM, IREE, onnx-mlir, tt-mlir, and all that are configured or were synced."),
    ] = None,
    minutes: Annotated[float | None, typer.Option(min=0, help="Stop after this long; the next run goes on.")] = None,
    again: Annotated[bool, typer.Option("--again", help="Read everything again, not only what changed.")] = False,
    history: Annotated[bool, typer.Option(envvar="SEENIT_HISTORY", help="Mirror and read the git history.")] = True,
    as_json: JsonFlag = False,
) -> None:
    """Fetch issues, pull requests and git history: newest first, resumable, and later only the changes."""
    from bot.background_embedding import embedding_meanwhile
    from bot.github.client import connect
    from bot.github.sync import repos_to_sync
    from bot.github.turns import take_turns
    from bot.workspace import Workspace
    from index.threads.refs import checked_repo

    workspace = Workspace()
    named = [workspace.project_files.canonical(name) for name in map(checked_repo, repos or ()) if name]
    with_threads = workspace.settings.has_credentials or not history
    if with_threads:
        connect(workspace.settings)
    else:
        note(
            "Without a token, only the git history is read. For issues, set GITHUB_TOKEN (`gh auth token` prints one)."
        )
    names = list(dict.fromkeys(named)) or repos_to_sync(workspace)
    if again and with_threads:
        _start_over(workspace, names)
    ends_at = time.monotonic() + (math.inf if minutes is None else 60 * minutes)
    status = 0
    with embedding_meanwhile(workspace) as start_embedding:
        start_embedding()
        for outcome in take_turns(names if with_threads else [], ends_at, partial(_sync_visibly, workspace), _wait):
            if isinstance(outcome, SeenitError):
                status = fail(str(outcome), status_of(outcome))
                continue
            (print_json if as_json else print_synced)(outcome)
            if outcome.refused_for is not None:
                status, history = fail(f"Stopped at {outcome.repo}, and sent nothing more. {outcome.limit}", 1), False
        if history:
            status = _print_histories(workspace, names, ends_at, again, as_json) or status
    with progress("Embedding", len(workspace.index.unembedded())) as advance:
        workspace.index.fill_vectors(advance=advance, ends_at=ends_at)
    raise typer.Exit(status)


def _start_over(workspace: "Workspace", names: list[str]) -> None:
    """Each keeps an empty state, so that it is still synced by default if this run stops before its turn."""
    from index.store.repos import Listing, SyncState

    states = workspace.store.sync_states
    for repo in states.all().keys() & map(workspace.projects.canonical, names):
        states.put(repo, SyncState(Listing(), Listing()))


def _print_histories(workspace: "Workspace", names: list[str], ends_at: float, again: bool, as_json: bool) -> int:
    """With credentials the threads are the result, and what became of the histories is a note beside it."""
    from bot.cli.sync_history import sync_histories

    status, is_aside = 0, workspace.settings.has_credentials
    for outcome in sync_histories(workspace, list(map(workspace.projects.canonical, names)), ends_at, again):
        if isinstance(outcome, SeenitError):
            status = fail(str(outcome), 0 if is_aside else 1)
        elif is_aside:
            note(history_sentence(outcome))
        elif as_json:
            print_json(outcome)
        else:
            typer.echo(history_sentence(outcome))
    return status


def _sync_visibly(workspace: "Workspace", repo: str, seconds: float) -> "SyncSummary":
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from bot.github.sync import sync_repo

    console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal, speed_estimate_period=900
    )
    task = bar.add_task(repo, total=None)
    logged_at = time.monotonic()

    def report(summary: "SyncSummary") -> None:
        nonlocal logged_at
        done = summary.total - summary.remaining
        if bar.tasks[0].total is None:  # what earlier runs fetched must not count towards the speed
            bar.reset(task, total=summary.total, completed=done)
        bar.update(task, completed=done)
        if bar.disable and time.monotonic() - logged_at > _LOG_EVERY:
            logged_at, left = time.monotonic(), bar.tasks[0].time_remaining
            console.print(f"{repo}: {done:,} of {summary.total:,}" + (f", {left / 60:,.0f} min left" if left else ""))

    with bar:
        return sync_repo(workspace, repo, seconds=seconds, wait=_wait, report=report)


def _wait(delay: float, reason: str) -> None:
    until = time.strftime("%H:%M:%S", time.localtime(time.time() + delay))
    note(f"{reason}; waiting until {until}. Ctrl-C is safe: the next run goes on from here.")
    time.sleep(delay)


def print_synced(summary: "SyncSummary") -> None:
    removed = f", {summary.removed:,} removed" if summary.removed else ""
    left = f" {summary.remaining:,} older ones are left." if summary.remaining else ""
    stopped = "" if summary.finished else f"{left} The next run goes on from there."
    if summary.fetched or summary.refused_for is None:
        typer.echo(f"{summary.repo}: {counted(summary.changed, 'thread')} new or changed{removed}.{stopped}")
    if summary.limit and summary.refused_for is None:
        note(summary.limit)
    for number, reason in summary.skipped.items():
        note(f"{summary.repo}#{number} failed to load, and the next sync tries it again. {reason}")

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.bugs import (
    BinaryOption,
    DraftFlag,
    FailOnOption,
    MarkdownFlag,
    RepoOption,
    exit_status,
    one_format,
    print_markdown,
    with_drafts,
)
from bot.cli.output import JsonFlag, ServerOption, fail, note, print_json, progress
from bot.cli.source import Asker
from index.errors import BadInputError, NotFoundError

if TYPE_CHECKING:
    from bot.groups.model import Night
    from bot.triage.model import Triage
    from bot.triage.report import Report
    from bot.workspace import Workspace
    from index.threads.model import Thread
    from index.threads.refs import Ref

app = typer.Typer()

_NO_ANSWER = {
    "fingerprint": None,
    "similar": (),
    "owner": {"repo": None, "elsewhere": False, "components": ()},
    "fixes": (),
    "comment": None,
}


@app.command("triage", epilog="Example: iree-compile model.mlir 2>&1 | seenit triage -")
def triage_reports(
    source: Annotated[str | None, typer.Argument(help="A file, - for standard input, a URL or owner/repo#N.")] = None,
    repo: RepoOption = None,
    title: Annotated[str, typer.Option(help="The title of a report that comes from a file.")] = "",
    batch: Annotated[Path | None, typer.Option(help="Lines of JSON: {id, repo, title, body, createdAt}.")] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Show what was read, what was skipped and why.")] = False,
    fail_on: FailOnOption = None,
    draft: DraftFlag = False,
    binary: BinaryOption = None,
    server: ServerOption = None,
    markdown: MarkdownFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Say who has seen a report, whose code it is and what fixes it. Posts nothing."""
    from index.threads.refs import checked_repo

    if (source is None) == (batch is None):
        raise BadInputError("Name one report (a file, - for standard input, or a URL), or a --batch file.")
    if binary and (source is None or _is_thread(source)):
        raise BadInputError("--binary goes with a log in a file or on standard input.")
    if draft and source and _is_thread(source):
        raise BadInputError("--draft goes with a log. That report is filed already.")
    if batch and (fail_on or draft or markdown):
        raise BadInputError("--fail-on, --draft and --markdown do not go with --batch. Try `seenit group`.")
    one_format(as_json=as_json, markdown=markdown)
    repo = checked_repo(repo)
    asker = Asker(server, binary or (), public=markdown)
    if batch:
        raise typer.Exit(_run_batch(batch, repo, asker, partial(_print, explain=explain, as_json=as_json), as_json))
    night = _triaged(asker, source or "", repo, title, needs_sample=draft or markdown)
    night = with_drafts(night) if draft else night
    if markdown:
        print_markdown(night, asker)
    elif as_json:
        _print_lines(night, source or "", explain=explain)
    else:
        _print_night(night, explain=explain, offers_draft=not (draft or _is_thread(source or "")))
    raise typer.Exit(exit_status(night, fail_on))


def _triaged(asker: Asker, source: str, repo: str | None, title: str, *, needs_sample: bool) -> "Night":
    from bot.groups.files import read_paths
    from bot.groups.model import Night
    from bot.groups.night import as_bug
    from bot.groups.report import triage_input

    if _is_thread(source):
        report = _report(asker, source, repo)
        return Night(bugs=(as_bug(asker.ask(report), report.body),), logs=1)
    if source == "-" and sys.stdin.isatty():
        note("Paste the log, then press Ctrl-D.")
    files = read_paths([source])
    return triage_input(files, asker.ask_with_symbols, asker.projects, repo, title, note, needs_sample=needs_sample)


def _print_lines(night: "Night", source: str, *, explain: bool) -> None:
    import msgspec

    if not (night.bugs or night.faults):
        print_json({"id": source} | _NO_ANSWER)
    for bug in night.bugs:
        result = bug.triage if explain else msgspec.structs.replace(bug.triage, reading=None)
        print_json(msgspec.structs.asdict(result) | {"status": bug.status, "members": bug.members, "draft": bug.draft})


def _print_night(night: "Night", *, explain: bool, offers_draft: bool) -> None:
    from bot.cli.terminal.screen import Screen, plain

    screen = Screen()
    if len(night.bugs) != 1:
        from bot.cli.terminal.night import print_night

        print_night(screen, night)
    for bug in night.bugs if explain or len(night.bugs) == 1 else ():
        _print(bug.triage, explain=explain, as_json=False)
    if any(bug.draft for bug in night.bugs):
        from bot.cli.terminal.night import print_drafts

        print_drafts(screen, night)
    if offers_draft and any(bug.status == "new" and bug.failure for bug in night.bugs):
        screen.say(plain(""), plain("For an issue that is ready to file, add --draft.", "dim"))


def _print(result: "Triage", *, explain: bool, as_json: bool) -> None:
    from msgspec.structs import replace

    if as_json:
        print_json(result if explain else replace(result, reading=None))
        return
    from bot.cli.terminal.screen import Screen
    from bot.cli.terminal.triage import print_triage

    print_triage(Screen(), result, explain=explain)


def _run_batch(path: Path, repo: str | None, asker: Asker, show: Callable[["Triage"], None], as_json: bool) -> int:
    """A line that cannot be answered gets an empty result with an `error`, so that the output keeps its order."""
    from bot.groups.report import answer_as_one
    from bot.text import one_line
    from bot.triage.batch import Refused, triage_batch

    if not asker.client and path.is_file():
        asker.workspace.embedder.has_cores_to_spare = False
    status = 0
    with progress("Triaging", hidden=sys.stdout.isatty()) as advance:
        for result in triage_batch(path, repo, partial(answer_as_one, asker.ask, asker.projects)):
            advance(1)
            if isinstance(result, Refused):
                status = fail(result.error, 2)
                if as_json:
                    print_json({"id": result.id, "error": result.error} | _NO_ANSWER)
            else:
                if not as_json:
                    typer.secho(f"\n── {one_line(str(result.id))} ──", bold=True)
                    if result.note:
                        typer.echo(result.note)
                show(result)
    return status


def _is_thread(source: str) -> bool:
    from index.threads.refs import is_name

    return "://" in source or (is_name(source) and not Path(source).exists())


def _report(asker: Asker, source: str, repo: str | None) -> "Report":
    from msgspec.structs import replace

    from bot.triage.report import Report, report_of
    from index.threads.refs import checked_thread, within

    ref, workspace = checked_thread(str(asker.named(within(repo, source)))), asker.workspace
    if asker.client:
        return Report(ref=ref)
    report = report_of(workspace.store.get(ref) or _fetched(workspace, ref))
    return replace(report, repo=repo or report.repo)


def _fetched(workspace: "Workspace", ref: "Ref") -> "Thread":
    from bot.github.fetch import fetch_thread

    if not workspace.settings.has_credentials:
        raise NotFoundError(f"{ref} is not stored. To fetch it, set GITHUB_TOKEN (`gh auth token` prints one).")
    return fetch_thread(workspace, ref)

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bot.cli.output import JsonFlag, print_json, user_name

if TYPE_CHECKING:
    from bot.actions.model import Action
    from bot.actions.review import DraftRef
    from bot.workspace import Workspace

app = typer.Typer()
review = typer.Typer()
app.add_typer(review, name="review", epilog="Example: seenit review approve iree-org/iree#123")

_Issue = Annotated[str, typer.Argument(help="The issue: a URL or owner/repo#N.")]
_Version = Annotated[str | None, typer.Option(help="Refuse if the draft is no longer this version, as listed.")]
_By = Annotated[str | None, typer.Option(help="The name to record; by default your account's on this machine.")]


@review.callback(invoke_without_command=True)
def list_drafts(context: typer.Context, as_json: JsonFlag = False) -> None:
    """List the comments that wait for approval; approve, edit or reject them."""
    if context.invoked_subcommand:
        return
    from bot.actions.review import drafts
    from bot.text import one_line, printable
    from bot.workspace import Workspace

    workspace = Workspace()
    waiting = drafts(workspace)
    for draft in waiting:
        shown = _shown(workspace, draft)
        if as_json:
            print_json(shown)
            continue
        kind = ", a label" if draft.is_label else ", an update to the posted comment" if draft.comment_id else ""
        kind += f", a reply to {one_line(draft.asked_by)}" if draft.asked_by else ""
        typer.secho(f"{draft.thread}  {one_line(shown['title'])}", bold=True)
        typer.echo(f"{shown['url']} (version {draft.version}{kind})")
        if shown["outcome"]:
            typer.echo(printable(shown["outcome"]))
        typer.echo(f"\n{printable(draft.body or '')}\n")
        for text in shown["wordings"]:
            typer.echo(f"A maintainer's wording, kept from an earlier version:\n\n{printable(text)}\n")
    typer.echo("Next: seenit review approve|edit|reject owner/repo#N" if waiting else "No drafts wait.", err=True)


@review.command(epilog="Example: seenit review approve iree-org/iree#123")
def approve(issue: _Issue, version: _Version = None, by: _By = None, as_json: JsonFlag = False) -> None:
    """Post a draft, or try a refused one again. Without credentials here, a running server posts it."""
    from bot.actions import review
    from bot.actions.decisions import last_decision
    from bot.actions.log import ActionLog
    from bot.actions.writer import Writer
    from bot.events.retract import retract_outdated
    from bot.workspace import Workspace

    workspace = Workspace()
    action = review.approve(workspace, _meant(workspace, issue, version), by or user_name())
    if workspace.settings.has_credentials:
        retract_outdated(workspace)  # no server may have been running to follow the last sync
        Writer(workspace).write(action)
        action = ActionLog(workspace.store).get(action.key) or action
    _report(workspace, action, as_json)
    if (outcome := last_decision(workspace, action)) and outcome.result in ("refused", "outdated"):
        raise typer.Exit(1)


@review.command(epilog="Example: seenit review edit iree-org/iree#123 comment.md")
def edit(
    issue: _Issue,
    file: Annotated[Path, typer.Argument(help="The new Markdown; - for standard input.")],
    version: _Version = None,
    by: _By = None,
    as_json: JsonFlag = False,
) -> None:
    """Replace a draft's text. It stays a draft."""
    from bot.actions import review
    from bot.github.comments import MAX_COMMENT_CHARS
    from bot.workspace import Workspace
    from index.text_files import open_text

    with open_text(file) as stream:
        text = stream.read(2 * MAX_COMMENT_CHARS)
    workspace = Workspace()
    _report(workspace, review.edit(workspace, _meant(workspace, issue, version), by or user_name(), text), as_json)


@review.command(epilog="Example: seenit review reject iree-org/iree#123")
def reject(issue: _Issue, version: _Version = None, by: _By = None, as_json: JsonFlag = False) -> None:
    """Drop a draft. seenit makes no other for that issue."""
    from bot.actions import review
    from bot.workspace import Workspace

    workspace = Workspace()
    _report(workspace, review.reject(workspace, _meant(workspace, issue, version), by or user_name()), as_json)


@review.command(epilog="Example: seenit review decisions | head")
def decisions(as_json: JsonFlag = False) -> None:
    """List who approved, edited or rejected what, and what came of it. The newest come first."""
    from datetime import UTC, datetime

    from bot.actions.decisions import past_decisions
    from bot.render.figures import utc_time
    from bot.text import printable
    from bot.workspace import Workspace

    outcomes = list(past_decisions(Workspace()))
    for outcome in outcomes:
        thread, decision = outcome.action.thread, outcome.decision
        at = datetime.fromtimestamp(decision.at, UTC)
        if as_json:
            told = {"result": outcome.result, "outcome": outcome.sentence, "posted_url": outcome.url}
            print_json({"thread": str(thread), "verdict": decision.verdict, "by": decision.by, "at": at} | told)
        else:
            typer.echo(printable(f"{utc_time(at)}  {thread}: {outcome}"))
    if not outcomes:
        typer.echo("Nothing has been decided yet.", err=True)


def _meant(workspace: "Workspace", issue: str, version: str | None) -> "DraftRef":
    from bot.actions.review import DraftRef
    from bot.lookup.names import named

    return DraftRef(named(workspace, issue), version)


def _shown(workspace: "Workspace", action: "Action") -> dict[str, Any]:
    from bot.actions.decisions import last_decision

    thread, outcome = workspace.store.get(action.thread), last_decision(workspace, action)
    return {
        "url": thread.url if thread else action.thread.url(),
        "title": thread.title if thread else "",
        "asked_by": action.asked_by,
        "state": action.state,
        "version": action.version,
        "body": action.body,
        "error": action.error,
        "outcome": outcome and str(outcome),
        "wordings": [wording.text for wording in action.wordings if wording.text != action.body],
    }


def _report(workspace: "Workspace", action: "Action", as_json: bool) -> None:
    from bot.text import printable

    shown = _shown(workspace, action)
    if as_json:
        print_json(shown)
    else:
        typer.echo(printable(f"{action.thread}: {shown['outcome']}"))

from typing import Annotated

import typer

from bot.cli.output import JsonFlag, embed_waiting, how_to_fill, print_json, progress
from index.errors import SeenitError

app = typer.Typer()


@app.command("replay", epilog="Example: seenit replay --since 2026-01-01")
def replay_history(
    since: Annotated[str | None, typer.Option(metavar="DATE", help="Only issues filed on or after this date.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Triage every stored issue as when it was filed, and show how seenit would have done. Posts nothing."""
    from msgspec.structs import replace

    from bot.replay.run import replay, review
    from bot.workspace import Workspace
    from index.threads.fields import time_of

    start, workspace = time_of(since, "--since"), Workspace()
    dates = workspace.store.issue_dates().values()
    if not dates:
        no_issues = "The store holds no issues to replay. `seenit sync` fetches them, with a token."
        raise SeenitError(no_issues if workspace.store.size() else how_to_fill(workspace))
    embed_waiting(workspace)
    with progress("Replaying", sum(start is None or date >= start.timestamp() for date in dates)) as advance:
        if as_json:
            for _, result, _ in replay(workspace, start, advance):
                print_json(replace(result, reading=None))
            return
        reviewed = review(workspace, start, advance)
    from bot.cli.terminal.scores import print_review
    from bot.cli.terminal.screen import Screen

    print_review(Screen(), reviewed)

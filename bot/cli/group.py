from pathlib import Path
from typing import Annotated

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
from bot.cli.output import JsonFlag, ServerOption, note, print_json
from bot.cli.source import Asker
from index.errors import BadInputError

app = typer.Typer()


@app.command("group", epilog="Example: seenit group night/ results.xml --repo iree-org/iree")
def group_failures(
    paths: Annotated[list[str], typer.Argument(help="Logs, JUnit XML, folders, globs or archives; - for a pipe.")],
    repo: RepoOption = None,
    baseline: Annotated[Path | None, typer.Option(help="An earlier run's --json, to mark what came and went.")] = None,
    built: Annotated[
        str | None, typer.Option(metavar="TIME", help="The date of the commit that was run, to tell a regression.")
    ] = None,
    fail_on: FailOnOption = None,
    draft: DraftFlag = False,
    save: Annotated[Path | None, typer.Option(help="Also write the JSON here, as a later run's baseline.")] = None,
    binary: BinaryOption = None,
    server: ServerOption = None,
    markdown: MarkdownFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Sort many failures into distinct bugs, and say which are known, fixed or new. Posts nothing."""
    from index.threads.fields import time_of
    from index.threads.refs import checked_repo

    one_format(as_json=as_json, markdown=markdown)
    if save and (save.is_dir() or not save.parent.is_dir()):
        raise BadInputError(f"Cannot write {save}. Give --save a file in a folder that exists.")
    repo, built_at = checked_repo(repo), time_of(built, "--built")
    asker = Asker(server, binary or (), public=markdown)
    from bot.groups.baseline import against_baseline, read_baseline
    from bot.groups.files import read_paths
    from bot.groups.gather import gather
    from bot.groups.night import triage_night, without_readings
    from bot.render.json import to_json
    from bot.render.night import headline, tally

    earlier = read_baseline(baseline) if baseline else None
    gathered = gather(read_paths(paths), asker.projects)
    night = triage_night(gathered, asker.ask_with_symbols, repo, built_at)
    night = night if earlier is None else against_baseline(night, earlier)
    night = without_readings(with_drafts(night) if draft else night)
    lines = [*night.bugs, *(night.gone or ())]
    if save:
        save.write_bytes(b"".join(to_json(bug) + b"\n" for bug in lines))
    if as_json:
        note(f"{headline(night)}. {tally(night)}")
        for bug in lines:
            print_json(bug)
    elif markdown:
        print_markdown(night, asker)
    else:
        from bot.cli.terminal.night import print_drafts, print_night
        from bot.cli.terminal.screen import Screen

        print_night(screen := Screen(), night)
        print_drafts(screen, night)
    raise typer.Exit(exit_status(night, fail_on))

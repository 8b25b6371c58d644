"""The list of commands, and what happens when one fails."""

import sys

import typer

from bot.cli import action, doctor, import_, init, reindex, replay, review, search, serve, show, status, sync, triage
from bot.cli.output import fail
from index.errors import BadInputError, NotFoundError, SeenitError

app = typer.Typer(
    name="seenit",
    help="Has anyone seen this crash? Whose code is it? Is there a fix?",
    epilog="Example: iree-compile model.mlir 2>&1 | seenit triage -",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for module in (triage, search, show, import_, init, doctor, sync, replay, reindex, serve, review, status, action):
    app.add_typer(module.app)


def main() -> None:
    try:
        app()
    except BadInputError as error:
        sys.exit(fail(str(error), 2))
    except NotFoundError as error:
        sys.exit(fail(str(error), 3))
    except SeenitError as error:
        sys.exit(fail(str(error), 1))

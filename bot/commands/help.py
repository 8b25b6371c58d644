"""`/seenit help`, and so the list of all commands."""

from bot.commands import (
    duplicate,
    everything,
    fixed_by,
    fixes,
    label,
    owner,
    search,
    similar,
    stop,
    suspects,
    why,
    wrong,
)
from bot.commands.model import Command, Request

WHO = {"anyone": "anyone", "author": "the author and maintainers", "maintainer": "maintainers"}


def reply(_request: Request, _words: str) -> str:
    rows = (f"| {command.usage} | {command.summary} | {WHO[command.who]} |" for command in COMMANDS)
    return "\n".join(["| Command | What it does | For |", "|---|---|---|", *rows])


COMMANDS = (
    *(module.COMMAND for module in (everything, similar, owner, fixes, search, suspects, why)),
    Command("help", "this list", reply),
    *(module.COMMAND for module in (wrong, stop, label, duplicate, fixed_by)),
    owner.CORRECTION,
)

from bot.commands import fixes, owner, similar
from bot.commands.model import Command, Request


def reply(request: Request, words: str) -> str:
    return "\n\n".join(part.reply(request, words) for part in (similar, fixes, owner))


COMMAND = Command("", "similar reports, fixes and the owner", reply)

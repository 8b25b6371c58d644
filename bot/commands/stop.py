from bot.commands.model import Command, Request
from index.threads.model import Correction


def teach(request: Request, _words: str) -> Correction:
    return request.correction("stop")


def reply(_request: Request, _words: str) -> str:
    return "Stopped. seenit will write here only when asked. To undo that, delete your comment."


COMMAND = Command("stop", "no more comments or updates here, unless asked", reply, who="author", teach=teach)

"""The hidden last line by which seenit finds its own comment again."""

import re

from bot.actions.model import Action
from bot.github.client import connect
from bot.github.errors import GoneError
from bot.settings import Settings
from index.threads.authors import OWN_MARKER
from index.threads.model import Comment

_MARKER = re.compile(rf"{OWN_MARKER} (\S+) (\w+) -->")


def marked(text: str, action: Action) -> str:
    return f"{text}\n\n{OWN_MARKER} {action.slot} {action.nonce} -->"


def unmarked(comment: Comment) -> str:
    """The text of one that has a marker."""
    return comment.body.rstrip().rpartition("\n")[0].rstrip()


def slot_in(comment: Comment) -> str | None:
    found = _marker_in(comment)
    return found[1] if found else None


def nonce_in(comment: Comment, slot: str) -> str | None:
    found = _marker_in(comment)
    return found[2] if found and found[1] == slot else None


def _marker_in(comment: Comment) -> re.Match[str] | None:
    return _MARKER.fullmatch(comment.body.rstrip().rpartition("\n")[2])


def is_own(settings: Settings, comment: Comment, action: Action) -> bool:
    """Anyone can write a marker. It is ours with our login, or with a nonce that nobody knew before we posted it."""
    nonce = nonce_in(comment, action.slot)
    if nonce is None or nonce == action.nonce or not settings.has_credentials:
        return nonce == action.nonce
    try:
        return comment.author.lower() == connect(settings).login.lower()
    except GoneError:  # GitHub will not say who we are
        return False

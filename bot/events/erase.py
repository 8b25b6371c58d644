"""Find the comments that must be deleted, because their edit history shows words that GitHub shows nowhere else.

An edit hides nothing: anyone can open the earlier text. That is harmless while the quoted text has an edit history too,
so a comment goes only when that text was deleted, went private, or had a revision deleted.
"""

import logging
import time

from msgspec.structs import replace

from bot.actions.model import Action
from bot.claims.model import Origin
from bot.claims.privacy import public_repos
from bot.claims.sources import may_be_in_history, quoted_hashes, word_hashes
from bot.github.client import connect
from bot.github.comments import with_deleted_revision
from bot.github.errors import GitHubError, RateLimitedError
from bot.workspace import Workspace
from index.threads.model import Thread
from index.threads.refs import Ref, renamed

CitedThreads = dict[Ref, Thread | None]  # as they are now; None for one that is gone

_MOST_ASKED = 5  # threads for one comment, so that a forged record cannot spend the rate limit
_log = logging.getLogger(__name__)


def origins_left(workspace: Workspace, action: Action, now: CitedThreads) -> tuple[Origin, ...] | None:
    """Where GitHub still shows the words that any version of the comment quoted. None if a word has no such place."""
    quoted = {word for origin in action.origins for word in origin.words}
    if not quoted:
        return ()
    visible, present_name = public_repos(workspace) | {action.thread.repo}, workspace.projects.canonical
    found: list[Origin] = []
    for origin in action.origins_with(action.claims):  # which may have found the words elsewhere, as after a transfer
        if (ref := renamed(origin.ref, present_name)).repo in visible:
            thread = now[ref] if ref in now else workspace.store.get(ref)
            if thread:
                found += _as_it_stands(origin, thread)
            elif ref not in now:  # it may be on its way, in an import
                found.append(origin)
    shown = {word for origin in found if not origin.is_edited_away for word in origin.words}
    doubtful = {origin.ref for origin in found if quoted.intersection(origin.words) - shown}
    if len(doubtful) > _MOST_ASKED:
        return None
    purged = {(ref, part) for ref in doubtful for part in _purged_parts(workspace, ref)}
    left = [origin for origin in found if not (origin.is_edited_away and (origin.ref, origin.part) in purged)]
    if lost := quoted.difference(*(origin.words for origin in left)):
        # What it would say again is seenit's own word, which somebody happened to use too.
        return action.origins if lost <= quoted_hashes(action.body or "") else None
    return tuple(dict.fromkeys(origin for origin in left if quoted.intersection(origin.words)))


def _as_it_stands(origin: Origin, thread: Thread) -> list[Origin]:
    """Its words that the thread still has, and those that only an edit history can have."""
    if origin.part == "title":  # the timeline keeps every title for good
        return [origin]
    present, has_history = word_hashes(thread), may_be_in_history(thread, origin.part)
    said = tuple(word for word in origin.words if word in present)
    unsaid = tuple(word for word in origin.words if word not in present and has_history)
    return [replace(origin, words=said, is_edited_away=False), replace(origin, words=unsaid, is_edited_away=True)]


def _purged_parts(workspace: Workspace, ref: Ref) -> set[str]:
    pauses = workspace.store.facts("pause", float)
    if not workspace.settings.has_credentials or time.time() < (pauses.get("revisions") or 0):
        return set()
    try:
        return with_deleted_revision(connect(workspace.settings), ref)
    except GitHubError as error:  # the next sync asks again
        if isinstance(error, RateLimitedError):
            pauses.put("revisions", time.time() + error.wait)
        _log.warning("Could not read the edit history of %s. %s", ref, error)
        return set()

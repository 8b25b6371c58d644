"""Read seenit's comments back from a thread, as a workflow run keeps no log of them."""

import re
from collections.abc import Collection

from msgspec.structs import replace

from bot.actions.markers import is_own, slot_in, unmarked
from bot.actions.model import Action
from bot.actions.record import without_record
from bot.actions.writer import WITHDRAWN
from bot.claims.model import Claim, Claims, Source
from bot.claims.sources import with_sources
from bot.workspace import Workspace
from index.threads.model import Comment, Thread
from index.threads.refs import parse_ref, renamed

_LINK = re.compile(r"\]\((https?://[^)\s]+)\)")


def posted_on(workspace: Workspace, thread: Thread, repos: Collection[str]) -> list[Action]:
    """seenit's comments there, as a server's log would have them. `repos` are those that are indexed."""
    found: dict[str, Action] = {}
    for comment in thread.comments:
        if (slot := slot_in(comment)) and slot not in found:
            at = comment.created_at.timestamp()
            action = Action(
                thread=thread.ref, slot=slot, state="posted", comment_id=comment.id, sent_at=at, posted_at=at
            )
            if is_own(workspace, comment, action):
                found[slot] = _showing(workspace, action, comment, repos)
    return list(found.values())


def _showing(workspace: Workspace, action: Action, comment: Comment, repos: Collection[str]) -> Action:
    text, claims = without_record(unmarked(comment))
    if text == WITHDRAWN:
        return replace(action, origins=claims.origins) if claims else action
    if claims is None:
        first_read, name = workspace.store.facts("comment claims", Claims), f"{comment.id} {comment.updated_at}"
        if (claims := first_read.get(name)) is None:
            first_read.put(name, claims := _from_links(workspace, action, text, repos))
    action, claims = replace(action, origins=claims.origins), replace(claims, origins=())
    return replace(action, body=text, proposed=text, posted_body=text, claims=claims, posted_claims=claims)


def _from_links(workspace: Workspace, action: Action, text: str, repos: Collection[str]) -> Claims:
    """A comment without the hidden line rests on the threads that it links to, as they are when it is first read."""
    linked = (renamed(ref, workspace.projects.canonical) for ref in map(parse_ref, _LINK.findall(text)) if ref)
    cited = tuple(Claim(ref, "listed") for ref in dict.fromkeys(linked))
    claims = with_sources(Claims(cited), text, action.thread, workspace.store)
    stored = claims.sources or ()
    wanted = {claim.ref for claim in cited if claim.ref.kind == "thread" and claim.ref.repo in repos}
    unsynced = (Source(ref, ()) for ref in sorted(wanted - {source.ref for source in stored}))
    return replace(claims, sources=(*stored, *unsynced))

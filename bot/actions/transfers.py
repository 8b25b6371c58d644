"""seenit's comments move with a transferred issue, and are graded and taken back there."""

from typing import TypeVar

from msgspec.structs import replace

from bot.actions.decide import leave_alone
from bot.actions.log import ActionLog
from bot.claims.model import Claims, Origin, Source
from bot.workspace import Workspace
from index.threads.refs import Ref, checked_thread

Place = TypeVar("Place", Source, Origin)

ROUTED = "It was transferred here, so someone has triaged it."


def follow_transfers(workspace: Workspace) -> None:
    """Whether a delivery or a sync told the store of them. Safe to repeat."""
    transfers = workspace.store.transfers.all()
    for old, new in transfers.items():
        for _ in transfers:  # it may have moved on, though no more often than there are transfers
            new = transfers.get(str(new), new)
        _carry_comments(ActionLog(workspace.store), checked_thread(old), new)
        leave_alone(workspace, new, ROUTED)
        workspace.store.transfers.remove(old)


def _carry_comments(log: ActionLog, old: Ref, new: Ref) -> None:
    def at_new_place(places: tuple[Place, ...]) -> tuple[Place, ...]:
        return tuple(replace(each, ref=new) if each.ref == old else each for each in places)

    def moved(claims: Claims) -> Claims:
        sources = claims.sources and at_new_place(claims.sources)
        return replace(claims, sources=sources, origins=at_new_place(claims.origins))

    for left in log.on(old):
        if left.comment_id:
            arrived = replace(left, thread=new, claims=moved(left.claims), posted_claims=moved(left.posted_claims))
            log.forget(arrived.key)
            log.add(replace(arrived, origins=at_new_place(left.origins)))

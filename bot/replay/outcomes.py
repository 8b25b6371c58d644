"""How a tracker's issues turned out, by its own records and by what its people wrote."""

from collections import Counter
from typing import Literal

from msgspec import Struct

from index.links.graph import LinkGraph
from index.links.groups import joined
from index.store.store import Store
from index.threads.refs import Ref

Outcome = Literal["right", "wrong", "unconfirmed"]


class Outcomes(Struct):
    originals: dict[Ref, set[Ref]]  # the earlier reports of each duplicate's bug
    distinct: set[Ref]  # issues that got a fix of their own
    fixes: dict[Ref, set[Ref]]  # the stored pull requests that fixed each issue


def read_outcomes(store: Store) -> Outcomes:
    filed_at = store.issue_dates()
    pairs: list[tuple[Ref, Ref]] = []
    fixes: dict[Ref, set[Ref]] = {}
    for ref in filed_at:
        for link in LinkGraph(store).links(ref, "claimed"):
            if link.direction == "subject":
                if link.role == "duplicate" and link.ref in filed_at:
                    pairs.append((ref, link.ref))
                elif link.role == "fix" and link.state != "reverted":
                    fixes.setdefault(ref, set()).add(link.ref)
    groups = joined(pairs)
    originals = {ref: {other for other in group if filed_at[other] < filed_at[ref]} for ref, group in groups.items()}
    issues_of_fix = Counter(fix for own in fixes.values() for fix in own)
    distinct = {ref for ref, own in fixes.items() if ref not in groups and all(issues_of_fix[fix] == 1 for fix in own)}
    return Outcomes({ref: earlier for ref, earlier in originals.items() if earlier}, distinct, fixes)

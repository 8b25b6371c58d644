"""How a tracker's issues turned out, by its own records and by what its people wrote."""

from collections import Counter
from collections.abc import Container
from itertools import pairwise
from typing import Literal

from msgspec import Struct

from index.batches import batches
from index.links.graph import LinkGraph
from index.links.groups import joined
from index.store.listings import open_issues
from index.store.store import Store
from index.threads.refs import Ref

Outcome = Literal["right", "wrong", "unconfirmed"]
_LANDED_IF_CLOSED = ("merged", "closed", "unknown")  # some projects push a pull request by hand, and then close it


class Outcomes(Struct):
    originals: dict[Ref, set[Ref]]  # the earlier reports of each duplicate's bug
    distinct: set[Ref]  # issues that got a fix of their own, or that were dismissed as duplicates in a sweep
    fixes: dict[Ref, set[Ref]]  # the changes that fixed each issue


def read_outcomes(store: Store) -> Outcomes:
    filed_at = store.issue_dates()
    still_open = {ref for repo in store.counts() for ref in open_issues(store, repo)}
    pairs: list[tuple[Ref, Ref]] = []
    fixes: dict[Ref, set[Ref]] = {}
    for refs in batches(filed_at):
        graph = LinkGraph(store)  # it remembers all that it has resolved
        for ref, link in ((issue, said) for issue in refs for said in graph.links(issue, "claimed")):
            if link.direction == "subject":
                if link.role == "duplicate" and link.ref in filed_at:
                    pairs.append((ref, link.ref))
                elif link.role == "fix" and link.state in (("merged",) if ref in still_open else _LANDED_IF_CLOSED):
                    fixes.setdefault(ref, set()).add(link.ref)
    pairs, refuted = _with_sweep_decisions(store, filed_at, pairs, fixes)
    groups = joined(pairs)
    originals = {ref: {other for other in group if filed_at[other] < filed_at[ref]} for ref, group in groups.items()}
    issues_of_fix = Counter(fix for own in fixes.values() for fix in own)
    distinct = {ref for ref, own in fixes.items() if ref not in groups and all(issues_of_fix[fix] == 1 for fix in own)}
    distinct |= refuted - groups.keys()
    return Outcomes({ref: earlier for ref, earlier in originals.items() if earlier}, distinct, fixes)


def _with_sweep_decisions(
    store: Store, stored: Container[Ref], pairs: list[tuple[Ref, Ref]], fixes: dict[Ref, set[Ref]]
) -> tuple[list[tuple[Ref, Ref]], set[Ref]]:
    """Corrects `fixes`. Returns the corrected pairs, and the issues whose likeliest original was found to be none."""
    added, denied, refuted = list[tuple[Ref, Ref]](), set[frozenset[Ref]](), set[Ref]()
    for decision in store.sweep_decisions.all().values():
        proposal, is_accepted = decision.proposal, decision.state == "accepted"
        issues = [issue for issue in proposal.issues if issue in stored]
        if proposal.about == "duplicates" and is_accepted:
            added += pairwise(issues)
        elif proposal.about == "duplicates" and len(issues) == len(proposal.numbers) == 2:  # of more, some may be right
            denied.add(frozenset(issues))
            refuted.add(issues[1])
        elif proposal.fix and issues:
            others = fixes.pop(issues[0], set()) - {proposal.fix}
            if own := others | {proposal.fix} if is_accepted else others:
                fixes[issues[0]] = own
    return [pair for pair in pairs if frozenset(pair) not in denied] + added, refuted

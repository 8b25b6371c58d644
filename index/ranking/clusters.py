"""Which signatures are one failure, for a night's logs and a tracker's issues alike. The agreement is triage's own."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice, pairwise
from typing import Generic, TypeVar

from index.logs.fingerprint import CALLERS_WITHOUT_MESSAGE
from index.logs.model import Signature
from index.ranking.agreement import best_agreement

T = TypeVar("T")
_MOST_COMPARED = 50  # for one key, so that the time stays in proportion to the signatures


class BySignature(Generic[T]):
    """Things by their signatures, found again by any signature that agrees."""

    def __init__(self) -> None:
        self._by_key: defaultdict[str, list[tuple[Signature, T]]] = defaultdict(list)

    def add(self, signature: Signature, thing: T) -> None:
        for key in _keys(signature):
            self._by_key[key].append((signature, thing))

    def near(self, signature: Signature) -> Iterable[tuple[Signature, T]]:
        """The entries that are worth comparing with it."""
        entries = (entry for key in _keys(signature) for entry in self._by_key.get(key, ())[:_MOST_COMPARED])
        return {id(entry): entry for entry in entries}.values()

    def only_match(self, signature: Signature, rules_out: Callable[[T], bool] = lambda _: False) -> T | None:
        """None also where several agree, as a message without its trace may be any of them."""
        agreeing = [entry for entry in self.near(signature) if _agree(signature, entry[0]) and not rules_out(entry[1])]
        surest = [entry for entry in agreeing if signature.same_addresses(entry[0])] or agreeing
        things = {id(thing): thing for _, thing in surest}
        return things.popitem()[1] if len(things) == 1 else None


def clustered(signed: Iterable[tuple[Signature, T]], is_apart: Callable[[T, list[T]], bool]) -> list[list[T]]:
    """Each cluster is led by its fullest trace. `is_apart` keeps a thing out of one for what no signature shows."""
    leaders: BySignature[list[T]] = BySignature()
    clusters: list[list[T]] = []
    for signature, thing in sorted(signed, key=lambda each: -len(each[0].callers)):
        if (cluster := leaders.only_match(signature, partial(is_apart, thing))) is None:
            clusters.append(cluster := [])
            leaders.add(signature, cluster)
        cluster.append(thing)
    return clusters


def paths_part(ours: Signature, theirs: Signature, depth: int | None = None) -> bool:
    """Each has a caller that the other lacks. Inlining and missing symbols drop callers from one side only."""
    return not ({*ours.callers[:depth]} <= {*theirs.callers} or {*theirs.callers[:depth]} <= {*ours.callers})


def _agree(ours: Signature, theirs: Signature) -> bool:
    """A symbolizer adds the frames that were inlined, so equal addresses outweigh callers that agree only in part."""
    if ours.generic and theirs.generic and paths_part(ours, theirs, CALLERS_WITHOUT_MESSAGE):
        return False
    agreement = best_agreement([ours], [theirs], {})
    return agreement.same_pass >= 0 and (agreement.same_log or (agreement.same_failure and ours.same_addresses(theirs)))


def _keys(signature: Signature) -> list[str]:
    """Signatures that agree share at least one. A longer path finds its equal where the other keys are crowded."""
    calls = islice(pairwise((*signature.callers, "")), 2)  # one build may name an innermost frame that another inlined
    paths = map(" ".join, (*calls, signature.callers[:CALLERS_WITHOUT_MESSAGE]))
    return list(dict.fromkeys(filter(None, [signature.remark or signature.message, *paths, *signature.addresses])))

"""Which of a night's failures are one bug, and what each bug is called."""

from collections.abc import Iterable

from msgspec import Struct

from index.logs.addresses import CrashSite
from index.logs.fingerprint import fingerprint
from index.logs.model import Failure, Signature
from index.ranking.clusters import clustered


class Alike(Struct):
    """The failures that have one signature."""

    failure: Failure
    sample: str
    members: list[str]
    site: CrashSite | None
    alone_as: str = ""  # what else must be equal, where the signature tells too little to match another


def distinct_bugs(alike: Iterable[Alike]) -> dict[str, list[Alike]]:
    """By fingerprint, the most frequent first. Each bug is led by its fullest trace."""
    alike = sorted(alike, key=lambda each: each.members[0])
    clusters = clustered(((each.failure.signature, each) for each in alike if not each.alone_as), _died_elsewhere)
    bugs: dict[str, list[Alike]] = {}
    for cluster in (*clusters, *([each] for each in alike if each.alone_as)):
        signature = cluster[0].failure.signature
        name = fingerprint(signature, *filter(None, [cluster[0].alone_as]))
        if name in bugs:  # only their addresses or outer callers differ
            name = fingerprint(signature, *signature.callers, *signature.addresses)
        bugs.setdefault(name, []).extend(cluster)
    return dict(sorted(bugs.items(), key=lambda item: -sum(len(each.members) for each in item[1])))


def is_specific(signature: Signature) -> bool:
    """As against a plain error, or a test that just failed."""
    return signature.is_crash or signature.names_a_cause


def tells_too_little(signature: Signature) -> bool:
    return signature.generic and not (signature.is_crash and (signature.callers or signature.addresses))


def _died_elsewhere(each: Alike, bug: list[Alike]) -> bool:
    """A stripped build names only some callers. With no message to go by, the place of the crash must be the same."""
    ours, theirs = each.site, bug[0].site
    if not (ours and theirs) or (each.failure.message and bug[0].failure.message):
        return False
    return ours.offset != theirs.offset if ours.build == theirs.build else not (ours.is_named and theirs.is_named)

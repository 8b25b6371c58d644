"""Settles what all stored threads say about one of them into one link for each other thread or commit."""

from collections import defaultdict
from collections.abc import Collection
from typing import Protocol, get_args

from msgspec.structs import replace

from index.links.model import Basis, KnownLink, KnownRole, Link, State
from index.links.pulls import is_reverted, names_of, pull_role, pull_state, shortened
from index.threads.model import Thread
from index.threads.refs import Ref

__all__ = ["KnownLink", "LinkSource", "pull_role", "pull_state", "resolve_links"]

_CHANGES = ("fix", "workaround", "culprit", "bump")
_BASES: tuple[Basis, ...] = get_args(Basis)
_ROLES: tuple[KnownRole, ...] = ("fix", "duplicate", "workaround", "bump", "culprit", "related")
_STATES: tuple[State, ...] = ("merged", "unknown", "open", "draft", "reverted", "closed")


class LinkSource(Protocol):
    def links_about(self, refs: Collection[Ref]) -> list[Link]:
        """Links with their subject or target in `refs`. Commits match by their first seven digits."""

    def heads(self, refs: Collection[Ref]) -> dict[Ref, Thread]:
        """Stored threads, without comments. A commit maps to the pull request that was merged as it."""


def resolve_links(ref: Ref, source: LinkSource) -> list[KnownLink]:
    """Everything linked to `ref`, best first, in at most five calls to `source`."""
    own = source.heads([ref]).get(ref)
    names = names_of(own) if own else {shortened(ref)}
    links = [
        link
        for link in source.links_about(names)
        if (shortened(link.subject) in names) != (shortened(link.target) in names)
    ]
    if not links:
        return []
    others = [link.target if shortened(link.subject) in names else link.subject for link in links]
    heads = source.heads(set(others))

    by_other: defaultdict[Ref, list[tuple[Ref, Link]]] = defaultdict(list)
    for other, link in zip(others, links, strict=True):
        by_other[heads[other].ref if other in heads else shortened(other)].append((other, link))
    history = _history({*by_other, *(name for head in heads.values() for name in names_of(head))}, source)

    known = []
    for entries in by_other.values():
        other = max((other for other, _ in entries), key=lambda other: (other in heads, len(other.id)))
        known.append(
            _settle(
                own, other, heads.get(other), [(shortened(link.subject) in names, link) for _, link in entries], history
            )
        )
    return sorted(known, key=_rank)


def _history(names: set[Ref], source: LinkSource) -> list[Link]:
    """The reverts and relands of these changes. Reverting a revert relands; reverting a reland reverts."""
    events = [
        link
        for link in source.links_about(names)
        if link.role in ("revert", "reland") and shortened(link.subject) in names
    ]
    if not events:
        return []
    undoings = {
        shortened(link.subject): link
        for link in source.links_about({event.target for event in events})
        if link.role == "revert" and link.basis == "stated"
    }
    return events + [
        replace(event, role="reland" if event.role == "revert" else "revert", at=undoing.at)
        for event in events
        if (undoing := undoings.get(shortened(event.target)))
    ]


def _settle(
    own: Thread | None, other: Ref, head: Thread | None, links: list[tuple[bool, Link]], history: list[Link]
) -> KnownLink:
    """`links` pairs each link with whether the asked thread is its subject."""
    readings = []
    for forward, link in links:
        subject, target = (own, head) if forward else (head, own)
        withdrawn = _is_withdrawn(link, [each for same, each in links if same == forward], subject, target)
        readings.append(("related" if withdrawn else _role(link, subject, target), forward, link))
    role, forward, link = min(
        readings,
        key=lambda reading: (
            reading[0] == "related",
            reading[2].basis != "withdrawn",  # among mere mentions, a withdrawal says the most
            _BASES.index(reading[2].basis),
            reading[0] != "culprit",  # between equals, never call a culprit a fix
            reading[0] != "workaround",
            reading[2].at,
        ),
    )
    if head:
        state = pull_state(head, history)
    else:
        state = "reverted" if is_reverted({shortened(other)}, history) else "unknown"
    return KnownLink(
        ref=head.ref if head else other,
        url=head.url if head else other.url(pull=forward and role in _CHANGES),
        title=head.title if head else None,
        role=role,
        state=state,
        basis=link.basis,
        sentence=link.sentence,
        source_url=link.source_url,
        at=link.at,
        commit=(head.merge_commit if head else None) or (other.id if other.kind == "commit" else None),
        direction="subject" if forward else "target",
    )


def _is_withdrawn(link: Link, siblings: list[Link], subject: Thread | None, target: Thread | None) -> bool:
    if link.basis in ("withdrawn", "correction"):
        return link.basis == "withdrawn"
    # Doubts raised while a pull request was in review do not outlast its closing the issue.
    by_the_change = link.basis == "record" or (target is not None and link.source_url == target.url)
    if by_the_change and subject and subject.state == "closed":
        return False
    return any(
        each.basis == "withdrawn" and each.role == link.role and (each.at >= link.at or by_the_change)
        for each in siblings
    )


def _role(link: Link, subject: Thread | None, target: Thread | None) -> KnownRole:
    """The claimed role, checked against what is stored about both ends."""
    role = link.role
    if role == "revert" or role == "reland":
        return "related"
    if link.basis == "correction" or target is None:
        return role
    if role == "duplicate" and subject and not subject.is_pull and target.is_pull:
        return "related"
    if role not in _CHANGES:
        return role
    if not target.is_pull or (role != "culprit" and subject and subject.is_pull):
        return "related"
    if role == "culprit":
        return "related" if subject and target.created_at > subject.created_at else role
    own_account = pull_role(target)
    return role if own_account == "fix" else own_account


def _rank(link: KnownLink) -> tuple[object, ...]:
    is_dead = link.state in ("reverted", "closed") and link.role in _CHANGES
    standing = (is_dead, _BASES.index(link.basis), _STATES.index(link.state))
    return (
        link.role == "related",
        link.direction != "subject",
        _ROLES.index(link.role),
        *standing,
        -link.at.timestamp(),
        link.ref,
    )

"""Settles what all stored threads say about one of them into one link for each other thread or commit."""

from collections import defaultdict
from collections.abc import Collection
from typing import Protocol

from msgspec.structs import replace

from index.links.model import BASES, CHANGES, EVENTS, KnownLink, KnownRole, Link, State
from index.links.pulls import is_reverted, names_of, pull_role, pull_state
from index.links.roles import best_reading, closed_on_merge, weakness
from index.threads.model import Thread
from index.threads.refs import Ref, shortened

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
    links_to: defaultdict[Ref, list[Link]] = defaultdict(list)
    for link in source.links_about(names):
        ends = [end for end in (link.subject, link.target) if shortened(end) not in names]
        if len(ends) == 1:
            links_to[ends[0]].append(link)
    if not links_to:
        return []

    heads = source.heads(links_to.keys())
    spellings: defaultdict[Ref, list[Ref]] = defaultdict(list)
    for other in links_to:
        spellings[heads[other].ref if other in heads else shortened(other)].append(other)
    history = _history({*spellings, *(name for head in heads.values() for name in names_of(head))}, source)

    known = []
    for same in spellings.values():
        other = max(same, key=lambda name: len(name.id))
        links = [link for name in same for link in links_to[name]]
        known.append(_settle(own, names, other, heads.get(other), links, history))
    if own and not any(link.role in ("fix", "duplicate") and link.direction == "subject" for link in known):
        known = _with_closer(own, known, {head.ref: head for head in heads.values()})
    return sorted(known, key=_rank)


def _history(names: set[Ref], source: LinkSource) -> list[Link]:
    """The reverts and relands of these changes. Reverting a revert relands; reverting a reland reverts."""
    events = [link for link in source.links_about(names) if link.role in EVENTS and shortened(link.subject) in names]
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
    own: Thread | None, names: set[Ref], other: Ref, head: Thread | None, links: list[Link], history: list[Link]
) -> KnownLink:
    outward = [link for link in links if shortened(link.subject) in names]
    inward = [link for link in links if shortened(link.subject) not in names]
    sides = ((outward, own, head), (inward, head, own))
    reading = min((best_reading(*side) for side in sides if side[0]), key=weakness)
    is_subject = reading.link in outward
    unstored_state: State = "reverted" if is_reverted({shortened(other)}, history) else "unknown"
    return KnownLink(
        ref=head.ref if head else other,
        url=head.url if head else other.url(pull=is_subject and reading.role in CHANGES),
        title=head.title if head else None,
        role=reading.role,
        state=pull_state(head, history) if head else unstored_state,
        basis=reading.link.basis,
        sentence=reading.link.sentence,
        source_url=reading.link.source_url,
        at=reading.link.at,
        commit=(head.merge_commit if head else None) or (other.id if other.kind == "commit" else None),
        direction="subject" if is_subject else "target",
    )


def _with_closer(issue: Thread, known: list[KnownLink], heads: dict[Ref, Thread]) -> list[KnownLink]:
    """Where nobody named a fix, guess the one linked pull request whose merge the issue was closed on."""
    closers = [
        link
        for link in known
        if link.role == "related"
        and link.basis != "withdrawn"
        and link.ref in heads
        and closed_on_merge(issue, heads[link.ref])
    ]
    if len(closers) != 1:
        return known
    guess = replace(closers[0], role=pull_role(heads[closers[0].ref]), basis="guessed", direction="subject")
    return [guess if link is closers[0] else link for link in known]


def _rank(link: KnownLink) -> tuple[object, ...]:
    is_dead = link.state in ("reverted", "closed") and link.role in CHANGES
    kind = (link.role == "related", link.direction != "subject", _ROLES.index(link.role))
    return (*kind, is_dead, BASES.index(link.basis), _STATES.index(link.state), -link.at.timestamp(), link.ref)

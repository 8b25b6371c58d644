"""Decides between the things said about one pair of threads, and checks the winner against what is stored."""

from datetime import timedelta

from msgspec import Struct

from index.links.model import BASES, CHANGES, KnownRole, Link
from index.links.pulls import pull_role
from index.threads.model import Thread

_CLOSING_DELAY = timedelta(days=1)


class Reading(Struct, frozen=True):
    link: Link
    role: KnownRole


def best_reading(links: list[Link], subject: Thread | None, target: Thread | None) -> Reading:
    """`links` all run from one subject to one target. Either may not be stored."""
    withdrawals = [link for link in links if link.basis == "withdrawn"]
    readings = [
        Reading(link, "related" if _is_withdrawn(link, withdrawals, subject, target) else _role(link, subject, target))
        for link in links
    ]
    return min(readings, key=weakness)


def weakness(reading: Reading) -> tuple[object, ...]:
    return (
        reading.role == "related",
        reading.link.basis != "withdrawn",  # among mere mentions, a withdrawal says the most
        BASES.index(reading.link.basis),
        reading.role != "culprit",  # between equals, never call a culprit or a workaround a fix
        reading.role != "workaround",
        reading.link.at,
    )


def closed_on_merge(issue: Thread, pull: Thread) -> bool:
    """Whether the issue was closed, as done, just after the merge of a pull request that was opened for it."""
    if issue.is_pull or issue.state_reason not in (None, "completed") or not (issue.closed_at and pull.merged_at):
        return False
    return pull.created_at > issue.created_at and timedelta(0) <= issue.closed_at - pull.merged_at <= _CLOSING_DELAY


def _is_withdrawn(link: Link, withdrawals: list[Link], subject: Thread | None, target: Thread | None) -> bool:
    if link.basis in ("withdrawn", "correction"):
        return link.basis == "withdrawn"
    by_the_change = link.basis == "record" or (target is not None and link.source_url == target.url)
    # Doubts raised while a pull request was in review do not outlast its closing the issue.
    if by_the_change and subject and subject.state == "closed":
        return False
    return any(each.role == link.role and (by_the_change or each.at >= link.at) for each in withdrawals)


def _role(link: Link, subject: Thread | None, target: Thread | None) -> KnownRole:
    role = link.role
    if role == "revert" or role == "reland":
        return "related"
    if link.basis == "correction" or target is None:
        return role
    if role == "duplicate" and subject and subject.is_pull != target.is_pull:
        return "related"
    if role not in CHANGES:
        return role
    if not target.is_pull or (role in ("fix", "workaround") and subject and subject.is_pull):
        return "related"
    if role == "culprit":  # one that was opened after the report cannot have caused it
        return "related" if subject and target.created_at > subject.created_at else role
    own_account = pull_role(target)
    return role if own_account == "fix" else own_account

"""Follows a report through its originals, upstream ones included, to the fix and the bump that brought it in."""

from msgspec.structs import replace

from index.links.model import BASES, KnownLink
from index.links.resolve import LinkSource, resolve_links
from index.threads.refs import Ref

MAX_THREADS = 6  # issues that one chain visits
MAX_FIXES = 3  # fixes whose bumps are looked up


def follow_links(ref: Ref, source: LinkSource) -> list[KnownLink]:
    """The changes that bear on `ref`: its own first, then those of what it duplicates, nearest first.

    Each carries in `via` the threads that led to it, and is no surer than the least sure step on the way.
    """
    found: dict[Ref, KnownLink] = {}
    steps: list[KnownLink | None] = [None]
    visited = {ref}
    for step in steps:
        for link in _onward(ref, step, source):
            if link.role != "duplicate":
                found.setdefault(link.ref, link)
            elif link.ref not in visited and len(visited) < MAX_THREADS:
                visited.add(link.ref)
                steps.append(link)
    upstream_fixes = [link for link in found.values() if link.role == "fix" and link.ref.repo != ref.repo]
    for fix in upstream_fixes[:MAX_FIXES]:
        for link in _onward(ref, fix, source):
            if link.role == "bump" and link.ref.repo == ref.repo:
                found.setdefault(link.ref, link)
    return list(found.values())


def _onward(start: Ref, step: KnownLink | None, source: LinkSource) -> list[KnownLink]:
    links = resolve_links(step.ref if step else start, source)
    links = [link for link in links if link.direction == "subject" and link.role != "related"]
    if step is None:
        return links
    via = (*step.via, step.ref)
    return [replace(link, via=via, basis=max(link.basis, step.basis, key=BASES.index)) for link in links]

"""A link in words, the same in the terminal and on the pages."""

from index.links.model import KnownLink

_RELATIONS = {
    "fix": {"subject": "fix", "target": "fix for"},
    "workaround": {"subject": "workaround", "target": "works around"},
    "culprit": {"subject": "caused by", "target": "caused"},
    "bump": {"subject": "bump", "target": "bump for"},
    "duplicate": {"subject": "duplicate of", "target": "duplicated by"},
    "related": {"subject": "related", "target": "related"},
}


def relation(link: KnownLink) -> str:
    """How the linked thread stands to the shown one."""
    return _RELATIONS[link.role][link.direction]

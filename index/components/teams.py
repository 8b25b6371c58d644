"""The team that CODEOWNERS gives a path."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from index.components.labeller import MAX_CHARS, has_few_wildcards

if TYPE_CHECKING:
    from codeowners import CodeOwners

_COMMENT = re.compile(r"(?:^|\s)#.*")
_TEAM = re.compile(r"@([\w.-]+/[\w.-]+)")


def team_of(codeowners: str, path: str) -> str:
    """As `org/team`, without the `@` that would ping it. People are never named."""
    if not (codeowners and path) or len(codeowners) > MAX_CHARS:
        return ""
    return next((team[1] for _, owner in _read(codeowners).of(path) if (team := _TEAM.fullmatch(owner))), "")


@lru_cache(maxsize=64)
def _read(text: str) -> "CodeOwners":
    from codeowners import CodeOwners

    # GitHub allows comments after a rule and skips lines with brackets; the library does neither.
    lines = (_COMMENT.sub("", line) for line in text.splitlines())
    return CodeOwners("\n".join(line for line in lines if "[" not in line and has_few_wildcards(line)))

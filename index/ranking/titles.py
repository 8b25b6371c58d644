"""A title often tells of a failure that its report has no log of."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from index.logs.model import Signature

_LEAST_QUOTED = 16  # characters
_LACKS_A_LOWERING = re.compile(r"\b(?:(?:un)?support|(?:un)?implement|lower|conver[st]|legaliz)", re.IGNORECASE)
_OP = re.compile(r"\w+(?:\.\w+)+")


def with_title(signatures: Sequence[Signature], title: str, others: Sequence[Signature]) -> Sequence[Signature]:
    """Adds the one of the `others` that the title tells of."""
    if any(signature.is_crash and signature.message for signature in signatures):
        return signatures
    for other in others:
        # The assertion of a log that is attached, or that a build without assertions did not print.
        if other.is_crash and len(said := other.remark or other.message) >= _LEAST_QUOTED and said in title:
            mute = next((signature for signature in signatures if signature.is_crash), Signature(kind=other.kind))
            quoted = replace(other, callers=mute.callers, pass_name=mute.pass_name, addresses=mute.addresses)
            return [quoted, *signatures]
        if other.kind == "legalization" and not signatures and _asks_for(title, other.op):
            return [replace(other, case=(), pass_name="")]
    return signatures


def _asks_for(title: str, op: str) -> bool:
    """It says that this op, and no other, lacks a lowering."""
    return op in title and _OP.findall(title) == [op] and bool(_LACKS_A_LOWERING.search(title))

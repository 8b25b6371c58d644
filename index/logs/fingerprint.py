"""A short name for a failure, which stays the same from run to run."""

from hashlib import sha256

from index.logs.model import Signature

_CALLERS = 4
# Many bugs die in one helper, and only the way there tells them apart. Further out, one bug's inputs differ too.
CALLERS_WITHOUT_MESSAGE = 7


def fingerprint(signature: Signature, *more: str) -> str:
    """Addresses change with every build, so they count only where nothing else tells the failure apart."""
    addresses = signature.addresses[:1] if signature.generic and not signature.callers else ()
    said = (signature.kind, signature.message, signature.file, signature.pass_name, signature.op, signature.cast_to)
    callers = signature.callers[: CALLERS_WITHOUT_MESSAGE if signature.generic else _CALLERS]
    parts = (*said, *map("=".join, signature.case), *callers, *addresses, *more)
    return sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:16]

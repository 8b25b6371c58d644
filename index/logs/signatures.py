"""Reduces a failure to what stays the same when someone else hits the same bug."""

from collections.abc import Iterable

from msgspec.structs import replace

from index.logs import messages
from index.logs.frames import CONTAINER
from index.logs.headlines import Headline
from index.logs.model import Failure, Frame, Signature
from index.logs.names import base_name, caller_key, needs_its_class
from index.logs.operations import is_carrier
from index.logs.rulebook import globs, regex

MAX_CALLERS = 16


def signature_of(failure: Failure, headline: Headline) -> Signature:
    """Completes the failure's signature, which so far holds only its kind, case and addresses."""
    message, origin, only_carrier = _message(failure, headline), failure.origin, is_carrier(failure.op)
    return replace(
        failure.signature,
        message=message,
        generic=only_carrier or (_is_generic(failure.kind, message, origin) and not _is_explained(headline)),
        file=base_name(origin.path) if origin else "",
        callers=_callers(origin, failure.frames, has_parameters="(" in headline.function),
        pass_name=failure.pass_name,
        op="" if only_carrier else failure.op,
        remark=_remark(headline, message),
        cast_to=messages.cast_target(headline.function),
    )


def _message(failure: Failure, headline: Headline) -> str:
    if failure.message in ("false", "0") and _is_explained(headline):  # all such checks have one condition
        return messages.normalise("fatal", headline.remark)
    if failure.kind == "flag":
        return f"unknown flag {failure.symbol.lstrip('-')}"
    if failure.symbol:
        return messages.symbol_message(failure.symbol, failure.message)
    if failure.kind == "legalization" and messages.op_in(failure.message):
        return f"failed to legalize operation '{failure.op}'"
    return messages.normalise(failure.kind, failure.message)


def _remark(headline: Headline, message: str) -> str:
    if " " in headline.remark:
        return messages.normalise("fatal", headline.remark)
    return messages.remark_of(message) if headline.kind == "assertion" else ""


def _is_explained(headline: Headline) -> bool:
    """A bare condition, such as `n > 0`, may come with words that say what went wrong."""
    return " " in headline.remark and headline.remark != headline.message


def _is_generic(kind: str, message: str, origin: Frame | None) -> bool:
    if (
        not message
        or kind == "wrapper"
        or message in globs("messages", "generic")
        or (origin and origin.skipped == CONTAINER)
    ):
        return True
    return kind == "assertion" and len(regex(r"[A-Za-z]{2,}").findall(message)) < 2


def _callers(origin: Frame | None, frames: Iterable[Frame], has_parameters: bool) -> tuple[str, ...]:
    functions = [frame.function for frame in frames if frame.skipped is None]
    if origin and origin.skipped is None:
        # macOS names the asserting function without its class, which only the trace can supply.
        scoped = (name for name in functions[:3] if name.endswith(f"::{origin.function}"))
        function = next(scoped, origin.function)
        if "::" in function or not needs_its_class(function) or function in functions[:3] or has_parameters:
            functions.insert(0, function)
    return tuple(dict.fromkeys(map(caller_key, dict.fromkeys(functions))))[:MAX_CALLERS]

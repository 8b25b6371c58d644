"""Read a request's body within limits."""

import json
from typing import Any

from anyio import Semaphore, fail_after
from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

from index.errors import BadInputError

MAX_BODY_BYTES = 25 << 20  # GitHub sends nothing larger
_SMALL_BYTES = 1 << 20
_LARGE_BODIES = Semaphore(4)  # a body is held before its signature can be checked, so large ones take turns
_SECONDS = 60
_MOST_VALUES = 1_000_000  # an empty list takes 3 bytes to send and 60 to hold


async def read_body(request: Request, most: int = MAX_BODY_BYTES) -> bytes:
    too_large = HTTPException(413, f"The body is over the limit of {most:,} bytes.")
    if request.headers.get("content-encoding", "identity") != "identity":
        raise HTTPException(415, "Send the body uncompressed.")
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    body, chunks = bytearray(), request.stream()

    async def read_up_to(size: int) -> bool:
        """Whether that was all of it."""
        async for chunk in chunks:
            body.extend(chunk)
            if len(body) > size:
                return False
        return True

    try:
        with fail_after(_SECONDS):
            if not await read_up_to(min(most, _SMALL_BYTES)):
                async with _LARGE_BODIES:
                    if len(body) > most or not await read_up_to(most):
                        raise too_large
    except ClientDisconnect:
        raise BadInputError("The body was cut short.") from None
    except TimeoutError:
        raise HTTPException(408, f"The body did not arrive within {_SECONDS} seconds.") from None
    return bytes(body)


def json_object(body: bytes) -> dict[str, Any]:
    if body.count(b"[") + body.count(b"{") > _MOST_VALUES:
        raise BadInputError(f"The body has over {_MOST_VALUES:,} opening brackets.")
    try:
        value = json.loads(body)
    except RecursionError:
        raise BadInputError("The body is nested too deeply: about 900 levels are read.") from None
    except ValueError as error:
        raise BadInputError(f"The body is not valid JSON: {error}.") from None
    if not isinstance(value, dict):
        raise BadInputError("The body must be a JSON object.")
    return value

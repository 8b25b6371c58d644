"""Read a request's body within limits."""

import json
from typing import Any

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

from index.errors import BadInputError

MAX_BODY_BYTES = 25 << 20  # GitHub sends nothing larger
_MOST_VALUES = 1_000_000  # an empty list takes 3 bytes to send and 60 to hold


async def read_body(request: Request, most: int = MAX_BODY_BYTES) -> bytes:
    too_large = HTTPException(413, f"The body is over the limit of {most:,} bytes.")
    if request.headers.get("content-encoding", "identity") != "identity":
        raise HTTPException(415, "Send the body uncompressed.")
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > most:
                raise too_large
    except ClientDisconnect:
        raise BadInputError("The body was cut short.") from None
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

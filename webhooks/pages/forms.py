"""Reads what a form sends."""

from collections.abc import AsyncGenerator
from urllib.parse import parse_qsl

from anyio import to_thread
from fastapi import Request
from starlette.formparsers import MultiPartException, MultiPartParser

from index.errors import BadInputError
from webhooks.bodies import MAX_BODY_BYTES, read_body

MAX_FORM_BYTES = 8 << 20
_MOST_FIELDS, _MOST_FILES = 20, 1000


def is_upload(request: Request) -> bool:
    return request.headers.get("content-type", "").startswith("multipart/form-data")


def is_from_elsewhere(request: Request) -> bool:
    """Whether the browser says that another site's page sent it. Over plain HTTP it gives only the origin."""
    headers = request.headers
    if site := headers.get("sec-fetch-site"):
        return site != "same-origin"
    own = (headers.get("host"), headers.get("x-forwarded-host"))
    return "origin" in headers and headers["origin"].partition("://")[2] not in own


async def read_form(request: Request, most: int = MAX_FORM_BYTES) -> dict[str, str]:
    body = (await read_body(request, most)).decode(errors="replace")
    try:
        return dict(await to_thread.run_sync(lambda: parse_qsl(body, True, max_num_fields=_MOST_FIELDS)))
    except ValueError:
        raise BadInputError(f"The form has over {_MOST_FIELDS} fields.") from None


async def read_upload(request: Request) -> tuple[dict[str, str], dict[str, bytes]]:
    async def chunks() -> AsyncGenerator[bytes]:
        yield await read_body(request)

    parser = MultiPartParser(request.headers, chunks(), max_files=_MOST_FILES, max_fields=_MOST_FIELDS)
    parser.spool_max_size = MAX_BODY_BYTES  # so that nothing touches the disk
    try:
        parts = await parser.parse()
    except (MultiPartException, ValueError) as error:
        raise BadInputError(f"The upload cannot be read: {error}") from None
    uploads: dict[str, bytes] = {}
    for _, part in parts.multi_items():
        if not isinstance(part, str) and (name := part.filename):
            uploads[f"{name} ({len(uploads) + 1})" if name in uploads else name] = await part.read()
    await parts.close()
    return {name: part for name, part in parts.items() if isinstance(part, str)}, uploads

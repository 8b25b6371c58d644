"""The JSON API: the same results as the command line's --json."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from msgspec.structs import replace

from bot.render.json import to_json
from bot.triage.model import Triage
from bot.triage.report import checked_repo, read_report
from bot.triage.search import MAX_HITS, MAX_QUERY_CHARS, Filters, Hit, search
from bot.triage.show import Known, show
from bot.triage.triage import triage
from index.errors import BadInputError
from index.threads.fields import time_of
from index.threads.refs import parse_ref
from webhooks.bodies import json_object, read_body
from webhooks.openapi import PROBLEM, ReportLine, json_of
from webhooks.service import Running, require_token

router = APIRouter(prefix="/api", dependencies=[Depends(require_token)], responses={"4XX": PROBLEM, 503: PROBLEM})

_Date = Annotated[str | None, Query(description="An ISO 8601 date or time", examples=["2026-01-31"])]


@router.post(
    "/triage",
    responses={200: json_of(Triage, "The three answers")},
    openapi_extra={"requestBody": json_of(ReportLine, "Up to 25 MB") | {"required": True}},
)
async def triage_report(request: Request, service: Running, explain: bool = False) -> Response:
    """Triage one report. Nothing is stored or posted. `explain` adds what was read from it."""
    body = await read_body(request)
    result = await service.compute(lambda: triage(service.workspace, read_report(json_object(body))))
    return _json(result if explain else replace(result, reading=None))


@router.get("/search", responses={200: json_of(list[Hit], "Best first")})
async def search_threads(
    service: Running,
    q: Annotated[str, Query(min_length=1, max_length=MAX_QUERY_CHARS)],
    repo: Annotated[str | None, Query(examples=["llvm/llvm-project"])] = None,
    state: Literal["open", "closed", "merged"] | None = None,
    label: Annotated[list[str] | None, Query()] = None,
    kind: Literal["issue", "pr"] | None = None,
    since: _Date = None,
    until: _Date = None,
    limit: Annotated[int, Query(ge=1, le=MAX_HITS)] = 10,
) -> Response:
    """Search issues and pull requests by words and meaning."""
    filters = Filters(
        repo=checked_repo(repo),
        state=state,
        labels=tuple(label or ()),
        kind=kind,
        since=time_of(since, "since"),
        until=time_of(until, "until"),
        limit=limit,
    )
    return _json(await service.compute(lambda: search(service.workspace, q, filters)))


@router.get("/show", responses={200: json_of(Known, "The thread, its failures and its links")})
async def show_thread(
    service: Running, url: Annotated[str, Query(description="A thread's URL, or owner/repo#N", max_length=2000)]
) -> Response:
    """What is known of a stored thread."""
    ref = parse_ref(url)
    if ref is None or ref.kind != "thread":
        raise BadInputError(f"{url[:80]!r} names no issue or pull request. Give its URL, or owner/repo#N.")
    return _json(await service.compute(lambda: show(service.workspace, ref)))


def _json(result: Any) -> Response:
    return Response(to_json(result), media_type="application/json")

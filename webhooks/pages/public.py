"""What needs no sign-in: the static files, and the page for an address that has none."""

from pathlib import Path

from anyio import to_thread
from fastapi import Request, Response
from fastapi.exception_handlers import http_exception_handler
from fastapi.responses import FileResponse
from starlette.exceptions import HTTPException

from webhooks.pages.html import page
from webhooks.pages.visit import page_router, recognise, with_page_headers

router = page_router()


@router.get("/static/seenit.css")
@router.get("/static/icon.svg")
def static_file(request: Request) -> Response:
    file = Path(__file__).with_name("static") / request.url.path.rpartition("/")[2]
    return FileResponse(file, headers={"Cache-Control": "max-age=600"})


async def unknown_address(request: Request, error: Exception) -> Response:
    """For status 404 and 405. Programs still get JSON."""
    assert isinstance(error, HTTPException)
    if request.method != "GET" or request.url.path.startswith("/api/"):
        return await http_exception_handler(request, error)
    session = await to_thread.run_sync(recognise, request, request.app.state.service)
    response = page("problem.html", error.status_code, problem="There is no page at this address.", session=session)
    response.headers.update(error.headers or {})
    return with_page_headers(response)

"""Signing in and out, and the pages that are kept until then."""

import re

from anyio import to_thread
from fastapi import Request, Response
from fastapi.responses import HTMLResponse

from index.errors import NotFoundError
from webhooks.pages.forms import read_form
from webhooks.pages.html import page
from webhooks.pages.results import HOURS_KEPT, MOST_KEPT, Results
from webhooks.pages.sessions import Sessions
from webhooks.pages.visit import WRONG_TOKEN, Visiting, go_to, page_router
from webhooks.service import Running

router = page_router()

_MAX_SIGN_IN_BYTES = 64 << 10
_OWN_PAGE = re.compile(r"/(?:[a-z]+(?:[/.][a-z]+)*)?(?:\?[!-~]*)?")


@router.get("/signin")
def signed_in(_visit: Visiting) -> Response:
    return go_to("/")


@router.post("/signin")
async def sign_in(request: Request, service: Running) -> Response:
    """No other site can forge this form, as it holds the token."""
    form, sessions = await read_form(request, _MAX_SIGN_IN_BYTES), Sessions(service)
    wanted = form["wanted"] if _OWN_PAGE.fullmatch(form.get("wanted", "")) else "/"
    if not service.is_token(form.get("token", "").strip()):
        return page("sign_in.html", 401, wanted=wanted, held={}, problem=WRONG_TOKEN)
    response = go_to(wanted)
    await to_thread.run_sync(lambda: sessions.set_cookie(request, response, sessions.begin(form.get("name", ""))))
    return response


@router.post("/signout")
def sign_out(visit: Visiting) -> Response:
    sessions, response = Sessions(visit.service), go_to("/")
    sessions.end(sessions.cookie_of(visit.request))
    response.delete_cookie(sessions.cookie_name())
    return response


@router.get("/result")
def earlier_result(visit: Visiting, of: int) -> Response:
    if kept := Results(visit.workspace.store, Sessions(visit.service).cookie_of(visit.request)).find(of):
        return HTMLResponse(*kept)
    raise NotFoundError(
        f"That page is not kept any more. Your last {MOST_KEPT} answers are kept for {HOURS_KEPT} hours, "
        "for you alone, and until you sign out."
    )

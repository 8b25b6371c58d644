"""What every page shares. A route that declares a parameter of type `Visiting` needs a session, and a CSRF token.

A form that arrives after its sign-in has ended is handed back inside the sign-in page, which then sends it again.
"""

import hmac
import json
import secrets
from collections.abc import Callable, Coroutine, Mapping
from typing import Annotated, Any, NamedTuple
from urllib.parse import urlencode

from anyio import to_thread
from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.routing import APIRoute

from bot.workspace import Workspace
from webhooks.pages.forms import is_from_elsewhere, is_upload, read_form, read_upload
from webhooks.pages.html import page
from webhooks.pages.results import Results
from webhooks.pages.sessions import Session, Sessions
from webhooks.service import Running, Service

WRONG_TOKEN = "That is not this server's token."
_SIGN_IN_FIELDS = ("csrf", "token", "name")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


class SignedOutError(Exception):
    def __init__(self, form: Mapping[str, str] = {}) -> None:
        self.held = {name: value for name, value in form.items() if name not in _SIGN_IN_FIELDS}
        self.problem = WRONG_TOKEN * ("token" in form)


class Visit(NamedTuple):
    request: Request
    service: Service
    session: Session
    form: dict[str, str]
    uploads: dict[str, bytes]  # by file name

    @property
    def workspace(self) -> Workspace:
        return self.service.workspace

    def show(self, template: str, status: int = 200, **context: Any) -> Response:
        """It reads the store, so call it in a thread."""
        waiting = self.service.actions.counts().get("draft", 0)
        shared = {"session": self.session, "waiting": waiting, "projects": self.workspace.projects}
        return page(template, status, **shared, **context)


def go_to(path: str, **query: str) -> Response:
    return RedirectResponse(f"{path}?{urlencode(query)}" if query else path, 303)


def recognise(request: Request, service: Service, cookie: str = "") -> Session | None:
    """By the browser's cookie, or by one that it is about to be given."""
    sessions = Sessions(service)
    request.state.cookie = cookie or sessions.cookie_of(request)
    request.state.session = session = sessions.find(request.state.cookie)
    return session


async def _visit(request: Request, service: Running) -> Visit:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    is_known = scheme.lower() == "bearer" and service.is_token(token)  # which no browser sends by itself
    session = Session("API token", "", 0) if is_known else await to_thread.run_sync(recognise, request, service)
    if request.method == "GET" and session:
        return Visit(request, service, session, {}, {})
    can_be_held = request.method == "POST" and not (is_upload(request) or is_from_elsewhere(request))
    if not (session or can_be_held):
        raise SignedOutError
    form, uploads = await read_upload(request) if is_upload(request) else (await read_form(request), {})
    if service.is_token(form.get("token", "").strip()):
        cookie = await to_thread.run_sync(Sessions(service).begin, form.get("name", ""))
        is_known, session = True, await to_thread.run_sync(recognise, request, service, cookie)
    if session and (is_known or hmac.compare_digest(form.get("csrf", "").encode(), session.csrf.encode())):
        return Visit(request, service, session, form, uploads)
    if ((ended := SignedOutError(form)).held and can_be_held) or not session:
        raise ended
    raise HTTPException(403, "This form is from another site or an earlier sign-in. Reload the page and try again.")


Visiting = Annotated[Visit, Depends(_visit)]


class _PageRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def answered(request: Request) -> Response:
            request.state.session = None
            try:
                return await handle(request)
            except SignedOutError as ended:
                return _sign_in_page(request, ended)
            except Exception as error:
                return await _as_page(request, error)

        async def guarded(request: Request) -> Response:
            response = await answered(request)
            if request.method == "POST" and request.state.session:
                response = await to_thread.run_sync(_after_form, request, response)
            elif request.state.session:
                _outdate_earlier_pages(response)
            return with_page_headers(response)

        return guarded


def page_router() -> APIRouter:
    return APIRouter(route_class=_PageRoute, include_in_schema=False)


def with_page_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _after_form(request: Request, response: Response) -> Response:
    """A browser is sent on to an address of the answer, so that its history holds no form, and above all no token."""
    service, cookie = request.app.state.service, request.state.cookie
    if isinstance(response, HTMLResponse) and "text/html" in request.headers.get("accept", ""):
        name = Results(service.workspace.store, cookie).keep(bytes(response.body), response.status_code)
        response = go_to("/result", of=str(name))
    if (sessions := Sessions(service)).cookie_of(request) != cookie:
        sessions.set_cookie(request, response, cookie)
    return response


def _outdate_earlier_pages(response: Response) -> None:
    """Back in Chrome shows a page as it was left, with the next input in its box, unless a cookie has changed."""
    response.set_cookie("seenit_turn", secrets.token_hex(4), httponly=True, samesite="lax")


def _sign_in_page(request: Request, ended: SignedOutError) -> Response:
    """With a session, as after a sign-in in another tab, it only asks whether to send the form again."""
    here, session = f"{request.url.path}?{request.url.query}".rstrip("?"), request.state.session
    wanted = here if request.method == "GET" or ended.held else "/"
    shown = {"wanted": wanted, "held": ended.held, "problem": ended.problem, "session": session}
    response = page("sign_in.html", 403 if session else 401, **shown)
    response.headers["WWW-Authenticate"] = "Bearer"
    return response


async def _as_page(request: Request, error: Exception) -> Response:
    """With the status and the sentence that the API gives for this error."""
    handlers = request.app.exception_handlers
    known = next((kind for kind in type(error).__mro__ if kind in handlers), None)
    if known is None:
        raise error
    answer = await handlers[known](request, error)
    problem = json.loads(answer.body)["detail"]
    return page("problem.html", answer.status_code, problem=problem, session=request.state.session)

"""Who is signed in. Sessions are in the store, so that every replica knows them and signing out ends them."""

import hmac
import secrets
import time
from hashlib import sha256

from fastapi import Request, Response
from msgspec import Struct

from bot.text import one_line
from webhooks.pages.results import Results
from webhooks.service import Service

LIFETIME = 30 * 24 * 3600


class Session(Struct, frozen=True):
    name: str  # recorded with approvals
    csrf: str
    ends_at: float


class Sessions:
    def __init__(self, service: Service) -> None:
        self._token, self._workspace = service.token, service.workspace
        self._kept = service.workspace.store.facts("session", Session)

    def cookie_name(self) -> str:
        """A browser sends a host's cookies to all its ports, so only servers that share a database share a name."""
        settings, store = self._workspace.settings, self._workspace.store
        database = store.clock()[0] if settings.database_url else self._workspace.database_url
        return f"seenit_session_{sha256(database.encode(errors='replace')).hexdigest()[:8]}"

    def begin(self, name: str) -> str:
        """Returns the cookie's value."""
        for key, session in self._kept.all().items():
            if session.ends_at < time.time():
                self._kept.remove(key)
        cookie, name = secrets.token_urlsafe(32), one_line(name, 60) or "maintainer"
        self._kept.put(self._key(cookie), Session(name, secrets.token_hex(16), time.time() + LIFETIME))
        return cookie

    def cookie_of(self, request: Request) -> str:
        return request.cookies.get(self.cookie_name(), "")

    def set_cookie(self, request: Request, response: Response, cookie: str) -> None:
        # Lax lets a link in an issue or a chat open a page without signing in again.
        response.set_cookie(
            self.cookie_name(), cookie, LIFETIME, httponly=True, samesite="lax", secure=_is_https(request)
        )

    def find(self, cookie: str) -> Session | None:
        session = self._kept.get(self._key(cookie)) if cookie else None
        return session if session and session.ends_at > time.time() else None

    def end(self, cookie: str) -> None:
        self._kept.remove(self._key(cookie))
        Results(self._workspace.store, cookie).forget()

    def _key(self, cookie: str) -> str:
        """A backup holds no usable cookie, and a new token signs everyone out."""
        return hmac.new(self._token.encode(errors="replace"), cookie.encode(errors="replace"), "sha256").hexdigest()


def _is_https(request: Request) -> bool:
    """The browser's own word counts too, as a proxy may not say. A lie only makes the cookie stricter."""
    said = (request.url.scheme, request.headers.get("x-forwarded-proto", ""), request.headers.get("origin", ""))
    return any(value.startswith("https") for value in said)

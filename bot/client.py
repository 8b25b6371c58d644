"""Ask a running seenit over its API, so that a maintainer needs no index of their own."""

import re
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
import requests

from bot.render.json import to_json
from index.errors import BadInputError, NotFoundError, SeenitError

if TYPE_CHECKING:
    from bot.lookup.hits import Filters, Hit
    from bot.lookup.show import Known
    from bot.triage.model import Triage
    from bot.triage.report import Report

T = TypeVar("T")
_TIMEOUTS = (10, 120)  # seconds to connect, and to answer
_ERRORS = {400: BadInputError, 413: BadInputError, 404: NotFoundError}


class Client:
    def __init__(self, url: str, token: str | None) -> None:
        if not re.fullmatch(r"https?://[^\s/?#@]+[^\s?#]*", url):
            raise BadInputError("--server must be the bot's address, like https://seenit.example.org.")
        if not (token and token.isascii() and token.isprintable()):
            raise BadInputError("Set SEENIT_API_TOKEN to the token that the server was started with.")
        self._url, self._token = url.rstrip("/"), token
        self._session = requests.Session()
        self._session.auth = self._authorized  # as a plain header, it would lose to an entry in ~/.netrc

    def triage(self, report: "Report", *, public: bool = False) -> "Triage":
        from bot.triage.model import Triage

        query = {"explain": "true", "public": public}
        if report.ref:  # the server has it, with its comments
            return self._ask("triage", Triage, query | {"url": str(report.ref)})
        line = {name: getattr(report, name) for name in ("id", "repo", "title", "body")}
        return self._ask("triage", Triage, query, line | {"createdAt": report.created_at})

    def search(self, words: str, filters: "Filters") -> list["Hit"]:
        from bot.lookup.hits import Hit

        query = msgspec.to_builtins(filters)
        return self._ask("search", list[Hit], {"q": words, "label": query.pop("labels"), **query})

    def show(self, name: str) -> "Known":
        from bot.lookup.show import Known

        return self._ask("show", Known, {"url": name})

    def _ask(self, path: str, answer: type[T], query: dict[str, Any], body: object = None) -> T:
        try:
            reply = self._session.request(
                "POST" if body else "GET",
                f"{self._url}/api/{path}",
                params=query,
                data=to_json(body) if body else None,
                headers={"Content-Type": "application/json"},
                timeout=_TIMEOUTS,
                allow_redirects=False,  # a report may be private, and goes only where the user said
            )
        except requests.RequestException as error:
            raise SeenitError(
                f"Cannot reach {self._url} ({type(error).__name__}). Check the address, and that the bot is running."
            ) from error
        if reply.status_code == 401:
            raise SeenitError(f"{self._url} refused the token. Set SEENIT_API_TOKEN to the server's.")
        try:
            if reply.status_code == 200:
                return msgspec.json.decode(reply.content, type=answer)
            detail = msgspec.json.decode(reply.content, type=dict[str, str])["detail"]
        except (msgspec.DecodeError, KeyError) as error:
            moved = f" It points to {reply.headers['location']}." if reply.is_redirect else ""
            raise SeenitError(
                f"{self._url} did not answer as this version of seenit does (HTTP {reply.status_code}).{moved} "
                "Check the address."
            ) from error
        raise _ERRORS.get(reply.status_code, SeenitError)(f"{self._url} says: {detail}")

    def _authorized(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request

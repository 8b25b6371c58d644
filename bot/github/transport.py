"""One request through PyGithub: sent once, never retried, with a typed error for every failure."""

import json
import threading
import time
from typing import Any, NamedTuple

from github import Consts
from github.Requester import Requester
from requests import RequestException

from bot.github import errors
from index.threads.github_json import Json

API_VERSION = "2022-11-28"
DEFAULT_TIMEOUT = 30
_LEAST_WAIT = 60  # GitHub's advice when it names no time
_LOCKED_WORDS = ("is locked", "was archived", "is archived")


class ApiRequest(NamedTuple):
    method: str
    path: str  # the whole path, as /repos/o/r/issues
    parameters: Json | None = None
    body: Json | None = None
    timeout: int = DEFAULT_TIMEOUT


class Response(NamedTuple):
    headers: dict[str, str]  # names in lower case
    body: Any


class Transport:
    def __init__(self, url: str) -> None:
        self.url = url.rstrip("/")
        self.budgets: dict[str, int] = {}  # what was last seen to remain, by GitHub's resource name: core, graphql
        self._local = threading.local()

    @property
    def graphql_url(self) -> str:
        return self._requester(DEFAULT_TIMEOUT).graphql_url

    def send(self, token: str | None, request: ApiRequest) -> Response:
        method, path, parameters, body, timeout = request
        sent = {"Accept": "application/vnd.github+json"} | ({"Authorization": f"Bearer {token}"} if token else {})
        try:
            status, headers, text = self._requester(timeout).requestJson(method, path, parameters, sent, body)
        except RequestException as error:
            raise errors.TransientError(f"{self.url} did not answer ({type(error).__name__}). Try again.") from None
        except RuntimeError as error:  # how PyGithub refuses a redirect to another host
            raise errors.GitHubError(f"Check SEENIT_GITHUB_URL: {error}") from None
        if (remaining := headers.get("x-ratelimit-remaining", "")).isdigit():
            self.budgets[headers.get("x-ratelimit-resource", "core")] = int(remaining)
        try:
            answer = json.loads(text) if text else None
        except ValueError:
            if status < 300:  # a reply that was cut short, or a proxy's page
                raise errors.TransientError(f"{self.url} sent a reply that is not JSON.", status) from None
            answer = None
        if status >= 300:
            raise _error_for(status, headers, answer if isinstance(answer, dict) else {}, path)
        return Response(headers, answer)

    def _requester(self, timeout: int) -> Requester:
        """A Requester keeps its pending request on itself, so each thread needs its own."""
        by_timeout: dict[int, Requester] = vars(self._local).setdefault("requesters", {})
        if timeout not in by_timeout:
            by_timeout[timeout] = Requester(
                auth=None,
                base_url=self.url,
                timeout=timeout,
                user_agent="seenit",
                per_page=Consts.DEFAULT_PER_PAGE,
                verify=True,
                retry=None,  # PyGithub's default repeats POSTs, and sleeps through rate limits
                pool_size=None,
                api_version=API_VERSION,
            )
        return by_timeout[timeout]


def graphql_data(reply: Response, *, allow_missing: bool) -> Json:
    """GraphQL reports its failures, rate limits among them, with status 200."""
    if not isinstance(reply.body, dict) or not (reply.body.get("data") or reply.body.get("errors")):
        raise errors.TransientError("GitHub sent an empty answer to a query.")
    for problem in reply.body.get("errors") or ():
        kind, message, path = problem.get("type"), problem.get("message", ""), problem.get("path") or ()
        if kind in ("RATE_LIMITED", "RATE_LIMIT") or "rate limit" in message.lower():
            raise _rate_limit(reply.headers)
        if kind == "SERVICE_UNAVAILABLE" and "files" in path:  # a diff that is too large ever to be listed
            continue
        if kind in ("RESOURCE_LIMITS_EXCEEDED", "SERVICE_UNAVAILABLE") or message.startswith("Something went wrong"):
            raise errors.TransientError(f"GitHub could not finish a query: {message}")
        # Deep inside a result, these only mean that a linked thread or commit is out of sight. It is left null.
        if kind in ("NOT_FOUND", "FORBIDDEN") and len(path) > 2:
            continue
        if kind == "NOT_FOUND" and allow_missing:
            continue
        if kind == "NOT_FOUND":
            raise errors.GoneError(f"{message} Check the name, and that the credentials may read it.", 404)
        if kind in ("FORBIDDEN", "INSUFFICIENT_SCOPES"):
            raise _forbidden(message)
        raise errors.GitHubError(f"GitHub refused a query: {message}")
    data: Json = reply.body["data"]
    return data


def _error_for(status: int, headers: dict[str, str], body: Json, path: str) -> errors.GitHubError:
    message = str(body.get("message") or f"status {status}")
    is_limit = (
        "retry-after" in headers or headers.get("x-ratelimit-remaining") == "0" or "rate limit" in message.lower()
    )
    if status == 429 or (status == 403 and is_limit):
        return _rate_limit(headers, status)
    if status >= 500:
        return errors.TransientError(f"GitHub answered {status}. Try again later.", status)
    if status == 401:
        return errors.CredentialsError(
            f"GitHub does not accept the credentials ({message}). Set GITHUB_TOKEN to a current token, "
            "or check the App's id and key.",
            status,
        )
    if status == 403:
        is_locked = any(words in message.lower() for words in _LOCKED_WORDS)
        return errors.UnavailableError(message, status) if is_locked else _forbidden(message)
    if status in (404, 410, 451):
        return errors.GoneError(f"GitHub has no {path}, or the credentials may not read it.", status)
    if status < 400:
        return errors.UnavailableError(f"{path} has moved.", status)
    return errors.GitHubError(f"GitHub refused {path}: {message}", status)


def _forbidden(message: str) -> errors.ForbiddenError:
    return errors.ForbiddenError(f"GitHub refused: {message.rstrip('.')}. `seenit doctor` checks permissions.", 403)


def _rate_limit(headers: dict[str, str], status: int | None = None) -> errors.RateLimitedError:
    is_spent = headers.get("x-ratelimit-remaining") == "0"
    wait: float = _LEAST_WAIT
    if headers.get("retry-after", "").isdigit():
        wait = int(headers["retry-after"])
    elif is_spent and headers.get("x-ratelimit-reset", "").isdigit():
        wait = max(int(headers["x-ratelimit-reset"]) - time.time(), 0) + 1
    budget = "GraphQL points" if headers.get("x-ratelimit-resource") == "graphql" else "requests"
    limit = f"this hour's {budget}" if is_spent else "the secondary one, on bursts of requests"
    return errors.RateLimitedError(limit, wait, status)

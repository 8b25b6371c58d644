"""GitHub's REST and GraphQL APIs as plain JSON, with the right credentials for each repository.

Every call is one request: PyGithub's objects, which fetch missing attributes unasked, are not used.
"""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any
from urllib.parse import urlsplit

from requests.utils import parse_header_links

from bot.github.app import App
from bot.github.errors import CredentialsError, ForbiddenError, GitHubError
from bot.github.transport import ApiRequest, Response, Transport, graphql_data
from bot.settings import Settings
from index.errors import BadInputError
from index.threads.github_json import Json


class GitHub:
    """Safe to share between threads. `repo` picks the credentials."""

    def __init__(self, settings: Settings) -> None:
        _check(settings)
        self._transport = Transport(settings.github_url)
        self.budgets = self._transport.budgets
        self._token = settings.github_token
        self.app = (
            App(self._transport, settings.app_id, settings.app_key) if settings.app_id and settings.app_key else None
        )

    @cached_property
    def login(self) -> str:
        """The author of seenit's comments, as REST spells it."""
        if self.app:
            return f"{self.app.call('GET', '/app')['slug']}[bot]"
        try:
            return str(self._transport.send(self._token, ApiRequest("GET", "/user")).body["login"])
        except ForbiddenError:  # a workflow's token, or an installation's, is a bot's
            viewer = self.graphql("", "{ viewer { login } }", {})["viewer"]
            return f"{viewer['login'].removesuffix('[bot]')}[bot]"

    def rest(self, repo: str, method: str, path: str, **options: Any) -> Any:
        """`options` are the other fields of an ApiRequest."""
        if method != "GET" and self.app and not self.app.installation(repo):
            raise ForbiddenError(f"The App is not installed on {repo}, so seenit cannot write there.")
        return self._send(repo, ApiRequest(method, path, **options)).body

    def items(self, repo: str, path: str) -> Iterator[Json]:
        """Each item of a REST listing, holding one page at a time."""
        reply = self._send(repo, ApiRequest("GET", path, {"per_page": 100}))
        while True:
            yield from reply.body
            links = {link.get("rel"): link["url"] for link in parse_header_links(reply.headers.get("link", ""))}
            if "next" not in links:
                return
            if not links["next"].startswith(f"{self._transport.url}/"):
                raise GitHubError(f"The next page of {path} is not under SEENIT_GITHUB_URL. Check that setting.")
            reply = self._send(repo, ApiRequest("GET", links["next"]))

    def graphql(self, repo: str, query: str, variables: Json, *, allow_missing: bool = False) -> Json:
        """The query's `data`. With `allow_missing`, what does not exist is null instead of an error."""
        body = {"query": query, "variables": variables}
        reply = self._send(repo, ApiRequest("POST", self._transport.graphql_url, body=body))
        return graphql_data(reply, allow_missing=allow_missing)

    def _send(self, repo: str, request: ApiRequest) -> Response:
        try:
            return self._transport.send(self.token_for(repo, request.timeout), request)
        except CredentialsError:
            if not self.app:
                raise
            self.app.forget()  # a 401 means that nothing was done, so even a write may be sent again
            return self._transport.send(self.token_for(repo, request.timeout), request)

    def token_for(self, repo: str, timeout: int = 30) -> str:
        """Where the App is not installed, a plain token reads the repo; failing that, any installation's does."""
        if self.app and (installation := self.app.installation(repo, timeout)):
            return self.app.token(installation, timeout)
        if self._token:
            return self._token
        if self.app and (installation := self.app.installation(None, timeout)):
            return self.app.token(installation, timeout)
        raise CredentialsError("The App is not installed anywhere. Install it on a repository, or set GITHUB_TOKEN.")


@cache
def connect(settings: Settings) -> GitHub:
    """The process's one client for these settings. It makes no request until it is asked something."""
    return GitHub(settings)


def _check(settings: Settings) -> None:
    if bool(settings.app_id) != bool(settings.app_key):
        raise CredentialsError("An App needs both SEENIT_APP_ID and SEENIT_APP_KEY. Set the other one too.")
    if not settings.has_credentials:
        raise CredentialsError(
            "seenit needs GitHub credentials for this. Set GITHUB_TOKEN (`gh auth token` prints one), "
            "or create an App with `seenit init`."
        )
    if settings.github_token and not re.fullmatch(r"[!-~]+", settings.github_token):
        raise CredentialsError("GITHUB_TOKEN holds a space or another character that no token has. Copy it again.")
    web_address(settings)


def web_address(settings: Settings) -> str:
    """The site that goes with the API: https://github.com, or an Enterprise host."""
    try:
        url = urlsplit(settings.github_url)
        if url.scheme in ("http", "https") and url.hostname and url.port != 0 and not url.username:
            return f"{url.scheme}://{url.netloc.removeprefix('api.')}"
    except ValueError:
        pass
    raise BadInputError("SEENIT_GITHUB_URL must be an API address such as https://HOST/api/v3.")

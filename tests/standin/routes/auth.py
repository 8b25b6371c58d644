"""Users and Apps. Signatures go unchecked here: the emulator's tests cover those."""

from datetime import timedelta

from tests.standin.routes.threads import user_json
from tests.standin.server import Response, refusal, route
from tests.standin.world import now, stamp

APP = {"id": 1, "slug": "seenit-test", "events": ["issues", "issue_comment", "pull_request", "repository"]}
APP_LOGIN = "seenit-test[bot]"
PERMISSIONS = {"metadata": "read", "contents": "read", "issues": "write", "pull_requests": "write"}


def install(github, repo, permissions=PERMISSIONS):
    github.extras["installations"][repo] = {"id": github.repo(repo).id, "permissions": permissions}


@route("GET", "/user")
def get_user(github, request):
    login = github.tokens[request.token]
    return refusal(403, "Resource not accessible by integration") if login.endswith("[bot]") else user_json(login)


@route("GET", "/app", public=True)
def get_app(github, request):
    return APP


@route("GET", "/app/installations", public=True)
def list_installations(github, request):
    return list(github.extras["installations"].values())


@route("GET", "/repos/{repo}/installation", public=True)
def get_installation(github, request, repo):
    return github.extras["installations"].get(repo) or refusal(404, "Not Found")


@route("POST", "/app/installations/{installation}/access_tokens", public=True)
def mint_token(github, request, installation):
    token = f"ghs_{installation}_{next(github.ids)}"
    github.tokens[token] = APP_LOGIN
    return Response(201, {"token": token, "expires_at": stamp(now() + timedelta(hours=1))})

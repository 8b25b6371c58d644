import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from bot.github import errors
from bot.github.client import connect, web_address
from bot.settings import CREDENTIALS_FILE, Settings, read_settings
from index.errors import BadInputError
from tests.builders import REPO, issue
from tests.standin.routes.auth import APP_LOGIN, install
from tests.standin.server import Response, refusal
from tests.standin.world import TOKEN

ISSUE = f"/repos/{REPO}/issues/1"
QUERY = 'query { repository(owner: "acme", name: "compiler") { %s } }'


@pytest.fixture
def client(github):
    github.add(issue(1))
    return connect(read_settings())


@pytest.fixture
def app_settings(github, app_key):
    github.add(issue(1), issue(1, repo="other/repo"))
    install(github, REPO)
    return replace(read_settings(), app_id="1", app_key=app_key, github_token=None)


def test_a_read_is_one_versioned_request(github, client):
    assert client.rest(REPO, "GET", ISSUE)["number"] == 1
    [request] = github.log
    assert (request.token, request.headers["x-github-api-version"]) == (TOKEN, "2022-11-28")


@pytest.mark.parametrize("fault", [502, None, Response(200, b'{"cut": ')])
def test_a_failed_post_is_not_repeated(github, client, fault):
    github.fail(fault, times=20)
    with pytest.raises(errors.TransientError):
        client.rest(REPO, "POST", f"{ISSUE}/comments", body={"body": "hello"})
    assert len(github.log) == 1


def test_a_slow_answer_times_out_once(github, client):
    github.fail(200, delay=1.5)
    with pytest.raises(errors.TransientError, match="Timeout"):
        client.rest(REPO, "GET", ISSUE, timeout=1)
    assert len(github.log) == 1


@pytest.mark.parametrize(
    ("response", "wait"),
    [
        (refusal(403, "You have exceeded a secondary rate limit", retry_after=7), 7),
        (refusal(429, "Too many requests"), 60),
        (refusal(403, "You have exceeded a secondary rate limit"), 60),
        (Response(200, {"errors": [{"type": "RATE_LIMITED"}]}, {"retry-after": 9}), 9),
        (Response(200, {"errors": [{"type": "RATE_LIMIT"}]}), 60),
    ],
)
def test_rate_limits_say_how_long_to_wait(github, client, response, wait):
    github.fail(response)
    with pytest.raises(errors.RateLimitedError) as raised:
        client.graphql(REPO, QUERY % "isPrivate", {})
    assert raised.value.wait == wait


@pytest.mark.parametrize(
    "body",
    [
        None,
        {"data": None, "errors": [{"message": "Something went wrong while executing your query."}]},
        {"data": {"repository": None}, "errors": [{"type": "RESOURCE_LIMITS_EXCEEDED", "path": ["a", "b", "c"]}]},
    ],
)
def test_a_query_that_github_could_not_finish_is_transient(github, client, body):
    github.fail(Response(200, body))
    with pytest.raises(errors.TransientError):
        client.graphql(REPO, QUERY % "isPrivate", {})


def test_a_spent_budget_waits_for_its_reset(github, client):
    spent = {"x_ratelimit_remaining": 0, "x_ratelimit_limit": 5000, "x_ratelimit_reset": int(time.time()) + 1800}
    github.fail(refusal(403, "API rate limit exceeded", **spent))
    with pytest.raises(errors.RateLimitedError) as raised:
        client.rest(REPO, "GET", ISSUE)
    assert 1500 < raised.value.wait <= 1801
    assert client.budgets["core"] == 0


@pytest.mark.parametrize(
    ("response", "error"),
    [
        (refusal(401, "Bad credentials"), errors.CredentialsError),
        (refusal(403, "Resource not accessible by integration"), errors.ForbiddenError),
        (refusal(403, "Unable to create comment because issue is locked."), errors.UnavailableError),
        (refusal(403, "Repository was archived so is read-only."), errors.UnavailableError),
        (refusal(404, "Not Found"), errors.GoneError),
        (refusal(410, "This issue was deleted"), errors.GoneError),
        (refusal(307, "Moved", location="/elsewhere"), errors.UnavailableError),
        (refusal(422, "Body is too long"), errors.GitHubError),
    ],
)
def test_refusals_are_typed(github, client, response, error):
    github.fail(response)
    with pytest.raises(errors.GitHubError) as raised:
        client.rest(REPO, "POST", f"{ISSUE}/comments", body={})
    assert (type(raised.value), raised.value.status) == (error, response.status)


@pytest.mark.parametrize(
    "fields", ["noSuchField", "issues { nodes { number } }", "issues(first: 101) { nodes { id } }"]
)
def test_the_stand_in_holds_queries_to_githubs_rules(client, fields):
    with pytest.raises(errors.GitHubError, match="refused a query"):
        client.graphql(REPO, QUERY % fields, {})


def test_listings_follow_links_but_only_to_the_api(github, client):
    github.fail(Response(200, [1, 2], {"Link": f'<{github.url}/things?after=x>; rel="next"'}))
    github.fail(Response(200, [3], {"Link": f'<{github.url.replace("127.0.0.1", "localhost")}/things>; rel="next"'}))
    items = client.items(REPO, "/things")
    assert [next(items) for _ in range(3)] == [1, 2, 3]
    with pytest.raises(errors.GitHubError, match="SEENIT_GITHUB_URL"):
        next(items)
    assert [request.query for request in github.log] == [{"per_page": "100"}, {"after": "x"}]


def test_threads_never_get_each_others_answers(github, client):
    github.add(*map(issue, range(1, 101)))
    with ThreadPoolExecutor(8) as pool:
        numbers = pool.map(lambda n: client.rest(REPO, "GET", f"/repos/{REPO}/issues/{n}")["number"], range(1, 101))
    assert list(numbers) == list(range(1, 101))


def test_the_login_of_a_user_a_workflow_and_an_app(github, app_settings):
    github.tokens["workflow"] = "github-actions[bot]"
    assert connect(read_settings()).login == "seenit-user"
    assert connect(replace(read_settings(), github_token="workflow")).login == "github-actions[bot]"
    assert connect(replace(read_settings(), github_token=connect(app_settings).token_for(REPO))).login == APP_LOGIN
    assert connect(app_settings).login == APP_LOGIN


def test_an_apps_token_is_shared_and_renewed_on_401(github, app_settings):
    client = connect(app_settings)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: client.rest(REPO, "GET", ISSUE), range(8)))
    assert len(github.requests("POST", "access_tokens")) == 1
    github.tokens.clear()
    assert client.rest(REPO, "GET", ISSUE)["number"] == 1
    assert len(github.requests("POST", "access_tokens")) == 2


def test_where_the_app_is_not_installed_it_reads_but_never_writes(github, app_settings):
    path = "/repos/other/repo/issues/1"
    connect(app_settings).rest("other/repo", "GET", path)
    assert github.log[-1].token.startswith("ghs_")
    with_token = connect(replace(app_settings, github_token=TOKEN))
    with_token.rest("other/repo", "GET", path)
    assert github.log[-1].token == TOKEN
    with pytest.raises(errors.ForbiddenError, match="not installed on other/repo"):
        with_token.rest("other/repo", "POST", f"{path}/comments", body={"body": "hello"})


def test_the_emulator_accepts_the_app_and_not_another_key(emulator, app_key, tmp_path):
    (tmp_path / "app.pem").write_text(app_key)
    settings = Settings(home=tmp_path, github_url=emulator(), app_id="1", app_key=str(tmp_path / "app.pem"))
    client = connect(settings)
    made = client.rest("alice/demo", "POST", "/repos/alice/demo/issues", body={"title": "It crashed"})
    assert made["user"]["login"] == client.login == "triage[bot]"
    with pytest.raises(errors.CredentialsError):
        connect(replace(settings, app_id="2")).rest("alice/demo", "GET", "/repos/alice/demo")


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"github_token": None}, "Set GITHUB_TOKEN"),
        ({"github_token": "two words"}, "Copy it again"),
        ({"github_token": "expired"}, "current token"),
        ({"app_id": "1"}, "both"),
        ({"app_id": "1", "app_key": "missing.pem"}, "readable .pem"),
        ({"app_id": "1", "app_key": "-----BEGIN nonsense"}, "not an RSA private key"),
    ],
)
def test_bad_credentials_get_a_sentence(github, fields, words):
    with pytest.raises(errors.CredentialsError, match=words):
        connect(replace(read_settings(), **fields)).rest(REPO, "GET", ISSUE)


def test_the_environment_overrides_the_saved_app(monkeypatch, tmp_path):
    (tmp_path / CREDENTIALS_FILE).write_text('{"app_id": "1", "app_key": "saved", "webhook_secret": "s"}')
    monkeypatch.setenv("SEENIT_HOME", str(tmp_path))
    monkeypatch.setenv("SEENIT_APP_ID", "2")
    monkeypatch.setenv("GH_TOKEN", "from-gh\n")
    found = read_settings()
    assert (found.app_id, found.app_key, found.webhook_secret, found.github_token) == ("2", "saved", "s", "from-gh")


def test_web_addresses(tmp_path):
    assert web_address(Settings(home=tmp_path)) == "https://github.com"
    assert web_address(Settings(home=tmp_path, github_url="https://git.example/api/v3")) == "https://git.example"
    with pytest.raises(BadInputError, match="SEENIT_GITHUB_URL"):
        web_address(Settings(home=tmp_path, github_url="git.example"))

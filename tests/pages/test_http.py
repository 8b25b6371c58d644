import time

import pytest
from fastapi.testclient import TestClient
from msgspec.structs import replace

from bot.settings import Settings
from bot.workspace import Workspace
from index.store.store import KEPT_PAGES
from tests.archives import zipped
from tests.builders import REPO
from tests.pages.desk import SAMPLE, TILING, sign_in
from tests.servers import API_TOKEN
from webhooks.app import build_app
from webhooks.pages import ROUTERS, results, sessions
from webhooks.pages.forms import MAX_FORM_BYTES
from webhooks.pages.html import markdown, web_url
from webhooks.pages.sweeper import Progress, sweeps_begun
from webhooks.service import Service
from webhooks.uploads import MAX_BUGS

ROUTES = {(method, route.path) for router in ROUTERS for route in router.routes for method in route.methods}
GUARDED = sorted(ROUTES - {("POST", "/signin"), ("GET", "/static/seenit.css"), ("GET", "/static/icon.svg")})


def replica(settings, token=API_TOKEN):
    """The same app in this process, without its background work."""
    return TestClient(build_app(Service(Workspace(replace(settings, api_token=token)))))


@pytest.mark.parametrize(("method", "path"), GUARDED)
def test_every_page_needs_the_token_even_on_loopback(client, method, path):
    (name,) = client.post("/signin", data={"token": API_TOKEN}).cookies
    response = client.request(method, path, headers={"Cookie": f"{name}={API_TOKEN}"})
    assert response.status_code == 401
    assert 'name="token"' in response.text
    assert "default-src 'none'" in response.headers["content-security-policy"]


@pytest.mark.parametrize("path", [path for method, path in GUARDED if method == "POST"])
def test_every_form_needs_its_own_sessions_csrf_token(client, path):
    earlier = sign_in(client)
    sign_in(client)
    assert [client.post(path, data=form).status_code for form in ({}, {"csrf": earlier}, {"csrf": "é"})] == [403] * 3


def test_a_paste_of_several_failures_gets_a_table_and_an_upload_needs_its_token_and_a_file(client):
    form, files = {"csrf": sign_in(client)}, {"files": ("a.log", b"All is well.")}
    assert "6 failures, 3 bugs" in client.post("/", data=form | {"log": (SAMPLE / "nightly.log").read_text()}).text
    assert "No failure was found" in client.post("/group", data=form, files=files).text
    assert client.post("/group", files=files).status_code == 403
    assert "Choose a file" in client.post("/group", data=form).text
    assert client.post("/group", content=b"x", headers={"Content-Type": "multipart/form-data"}).status_code == 400


def test_the_api_groups_an_archive_within_its_limits(client):
    def group(content):
        return client.post("/api/group?name=n.zip", content=content, headers={"Authorization": f"Bearer {API_TOKEN}"})

    night = group(zipped({"a.log": (SAMPLE / "nightly.log").read_text(), "b.gz": b"\x1f\x8b cut"})).json()
    assert [(bug["count"], bug["status"]) for bug in night["bugs"]] == [(3, "known"), (2, "fixed"), (1, "new")]
    assert night["bugs"][2]["members"] == ["n.zip/a.log::Nightly :: tls.ll"] and "n.zip/b.gz" in night["faults"][0]
    refused = group("\n".join(f"FAIL: Acme :: {at}.ll ({at} of 999)" for at in range(MAX_BUGS + 1)))
    assert refused.status_code == 400 and f"limit of {MAX_BUGS}" in refused.json()["detail"]


def test_a_wrong_token_gets_no_cookie(client):
    response = client.post("/signin", data={"token": "wrong"})
    assert (response.status_code, dict(response.cookies)) == (401, {})


@pytest.mark.parametrize("headers", [{}, {"X-Forwarded-Proto": "https"}, {"Origin": "https://bot.invalid"}])
def test_the_cookie_is_strict_and_is_not_the_token(client, headers):
    cookie = client.post("/signin", data={"token": API_TOKEN}, headers=headers).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and API_TOKEN not in cookie
    assert ("; Secure" in cookie) == bool(headers)


@pytest.mark.parametrize(
    "wanted", ["//other.invalid", "/\\other.invalid", "https://other.invalid", "/\t/other.invalid"]
)
def test_signing_in_leads_only_to_our_own_pages(client, wanted):
    assert client.post("/signin", data={"token": API_TOKEN, "wanted": wanted}).headers["location"] == "/"


def test_a_session_holds_on_every_replica_until_sign_out_or_a_new_token(desk, client):
    csrf = sign_in(client)
    cookie = {"Cookie": "; ".join(map("=".join, client.cookies.items()))}
    other = replica(desk.workspace.settings)
    assert other.get("/drafts", headers=cookie).status_code == 200
    assert replica(desk.workspace.settings, "a new token").get("/drafts", headers=cookie).status_code == 401
    client.post("/signout", data={"csrf": csrf})
    assert other.get("/drafts", headers=cookie).status_code == 401


def test_a_session_ends_in_time(tmp_path, monkeypatch):
    monkeypatch.setattr(sessions, "LIFETIME", -1)
    kept = sessions.Sessions(Service(Workspace(Settings(home=tmp_path))))
    assert kept.find(kept.begin("ada")) is None


def test_an_empty_home_says_what_to_do_on_every_page(tmp_path):
    empty = replica(Settings(home=tmp_path))
    csrf = sign_in(empty)
    for path in ("/", "/search?q=crash", "/sweep", "/record"):
        assert "seenit sync OWNER/REPO" in empty.get(path).text
    assert 'mode = "approve"' in empty.get("/drafts").text
    assert "no issue to compare with" in empty.post("/", data={"csrf": csrf, "log": "It crashes."}).text


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/thread?ref=nonsense", 400, "names no issue"),
        ("/thread?ref=acme/compiler%23999", 404, "is not stored"),
        ("/compare?left=acme/compiler%231&right=x", 400, "names no issue"),
        ("/search?q=a&state=odd", 400, "state"),
        ("/search?q=" + "a" * 2001, 400, "2,000 characters"),
        ("/sweep?repo=no/such", 404, "Nothing of no/such is stored"),
        ("/drafts?start=-1", 400, "start"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_gets_a_page_that_names_the_cause(desk, path, status, cause):
    response = desk.server.api("GET", path)
    assert (response.status_code, response.headers["content-type"]) == (status, "text/html; charset=utf-8")
    assert cause in response.text


def test_forms_past_their_limits_are_refused(desk):
    assert desk.server.api("POST", "/", content=b"log=" + b"a" * MAX_FORM_BYTES).status_code == 413
    assert "over 20 fields" in desk.server.api("POST", "/", content=b"a=1&" * 1000).text
    assert desk.server.api("POST", "/", content=b"log=%ff\xff%00 stray bytes").status_code == 200


def test_markdown_and_addresses_carry_nothing_live():
    html = markdown("<b>a</b> ![b](https://other.invalid/b.png) [c](javascript:alert(1))")
    assert not any(live in html for live in ("<b>", "<img", 'href="javascript'))
    assert web_url("javascript://x/acme/compiler/issues/1") == "#"


def test_one_sweep_runs_at_a_time_and_one_that_fell_silent_is_reported(desk):
    begun, repo = sweeps_begun(desk.workspace), "sample/compiler"
    begun.put(repo, Progress(total=8, done=3, heard_at=time.time()))
    try:
        assert "3 of 8 open issues" in desk.server.api("GET", f"/sweep?repo={repo}").text
        assert "One sweep runs at a time" in desk.server.api("POST", f"/sweep?repo={REPO}").text
        begun.put(repo, Progress(total=8, done=3, heard_at=0))
        assert "stopped early" in desk.server.api("GET", f"/sweep?repo={repo}").text
    finally:
        begun.remove(repo)


@pytest.mark.parametrize(
    ("headers", "is_held"),
    [
        ({"Sec-Fetch-Site": "same-origin", "Origin": "https://proxy.invalid"}, True),
        ({"Sec-Fetch-Site": "same-site"}, False),
        ({"Origin": "http://bot.invalid:81", "Host": "bot.invalid:81"}, True),
        ({"Origin": "http://bot.invalid:82", "Host": "bot.invalid:81"}, False),
        ({"Origin": "null"}, False),
    ],
)
def test_only_a_form_from_our_own_pages_is_held_for_the_next_sign_in(client, headers, is_held):
    for status in (401, 403):
        response = client.post("/", data={"csrf": "earlier", "log": "My own words."}, headers=headers)
        assert (response.status_code, "My own words." in response.text) == (status, is_held)
        sign_in(client)


def test_kept_pages_are_unreadable_without_their_cookie_and_do_not_pile_up(workspace, monkeypatch):
    ours, kept = results.Results(workspace.store, "a cookie"), workspace.store.facts(KEPT_PAGES, dict)
    first, *_, last = (ours.keep(b"A private log", 200) for _ in range(results.MOST_KEPT + 1))
    assert (ours.find(first), ours.find(last)) == (None, (b"A private log", 200))
    assert results.Results(workspace.store, "another").find(last) is None and "private" not in str(kept.all())
    monkeypatch.setattr(results, "HOURS_KEPT", 0)
    assert ours.find(last) is None
    results.Results(workspace.store, "another").keep(b"", 200)
    assert len(kept.keys()) == 1
    workspace.store.save([TILING])
    workspace.store.delete(TILING.ref)
    assert not kept.keys()

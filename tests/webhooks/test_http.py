"""One real server, and what it makes of each kind of request."""

import gzip
import json
import logging
import socket
import subprocess
import sys
from urllib.parse import urlencode

import pytest

from tests.builders import REPO, crash_log
from tests.servers import API_TOKEN, SECRET, Server
from tests.standin.routes.threads import issue_json
from tests.standin.server import StandIn
from tests.standin.world import TOKEN
from tests.tracker import OTHER_CRASH, TITLE, Tracker, write_config
from webhooks.bodies import MAX_BODY_BYTES
from webhooks.logs import JsonFormatter
from webhooks.routes.receive import is_signed


@pytest.fixture(scope="module")
def people():
    github = StandIn()
    yield Tracker(github)
    github.close()


@pytest.fixture(scope="module")
def server(people, tmp_path_factory):
    home = tmp_path_factory.mktemp("http") / "home"
    write_config(home, {REPO: "auto"})
    running = Server(home, people.github.url).start()
    running.deliver(people.open(1, labels=("crash",)))
    running.settle()
    yield running
    running.kill()


def test_githubs_own_signature_example():
    digest = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
    assert is_signed(b"Hello, World!", digest, "It's a Secret to Everybody")
    assert not is_signed(b"Hello, World! ", digest, "It's a Secret to Everybody")


@pytest.mark.parametrize("signature", ["", "sha256=", "sha256=" + "0" * 64, "sha1=0", b"sha256=\xe9"])
def test_a_bad_signature_is_refused_before_the_body_is_parsed(server, signature):
    assert server.post(b"not JSON", **{"X-Hub-Signature-256": signature}).status_code == 401


BAD_BODIES = {
    "valid JSON": b'{"title": ',
    "not valid JSON": b"\xff\xfe\xfd",
    "JSON object": b"[]",
    "nested too deeply": b'{"a":' * 100_000 + b"1" + b"}" * 100_000,
    "brackets": b'{"a":[' + b"[]," * 1_000_000 + b"[]]}",
    "digits": b'{"id":' + b"9" * 100_000 + b"}",
}


@pytest.mark.parametrize("cause", BAD_BODIES)
def test_a_bad_body_is_refused_with_its_cause(server, cause):
    for response in (server.post(BAD_BODIES[cause]), server.api("POST", "/api/triage", content=BAD_BODIES[cause])):
        assert (response.status_code, cause in response.json()["detail"]) == (400, True)


def test_an_oversized_body_is_refused_whether_announced_or_not(server):
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        head = f"POST /webhook HTTP/1.1\r\nHost: x\r\nX-Hub-Signature-256: x\r\nContent-Length: {10**12}\r\n\r\n"
        connection.sendall(head.encode())
        assert connection.recv(12) == b"HTTP/1.1 413"
    chunks = (b" " * (1 << 20) for _ in range((MAX_BODY_BYTES >> 20) + 1))
    assert server.api("POST", "/api/triage", content=chunks).status_code == 413


def test_a_compressed_body_is_not_expanded(server):
    assert server.post(gzip.compress(b" " * 10**7), **{"Content-Encoding": "gzip"}).status_code == 415


@pytest.mark.parametrize("event", ["ping", "star", ""])
def test_other_events_are_acknowledged(server, event):
    assert server.post(b"{}", event).status_code == 200


def test_a_form_and_odd_characters_are_handled(server, people):
    event = people.open(2)
    event.payload["issue"]["body"] += "\na+b \0 \ud800 é"
    form = urlencode({"payload": json.dumps(event.payload)}).encode()
    assert server.post(form, **{"Content-Type": "application/x-www-form-urlencoded"}).status_code == 202
    server.settle()
    assert len(people.said(2)) == 1


@pytest.mark.parametrize("header", ["", "Bearer wrong", f"Basic {API_TOKEN}", b"Bearer \xe9"])
def test_the_api_and_the_metrics_need_the_token(server, header):
    for method, path in [("POST", "/api/triage"), ("GET", "/api/search"), ("GET", "/api/show"), ("GET", "/metrics")]:
        assert server.http.request(method, path, headers={"Authorization": header}).status_code == 401


def test_the_api_answers_as_the_command_line_does(server):
    line = {"id": 7, "repo": REPO, "title": TITLE, "body": crash_log(), "createdAt": "2030-01-01", "other": 1}
    result = server.api("POST", "/api/triage", json=line).json()
    assert (result["id"], result["similar"][0]["verdict"]) == (7, "likely")
    assert json.loads(server.run("triage", "--batch", "-", "--json", input=json.dumps(line)).stdout) == result
    hits = server.api("GET", "/api/search", params={"q": "splitTile", "label": "crash", "state": "open"}).json()
    assert [hit["ref"][1] for hit in hits] == ["1"]
    assert server.api("GET", "/api/show", params={"url": hits[0]["url"]}).json()["title"] == TITLE


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/api/search", 400, "`q`"),
        ("/api/search?q=x&limit=0", 400, "`limit`"),
        ("/api/search?q=x&since=soon", 400, "`since`"),
        ("/api/show?url=nothing", 400, "owner/repo#N"),
        ("/api/show?url=a/b%231", 404, "not stored"),
    ],
)
def test_a_mistake_is_named(server, path, status, cause):
    response = server.api("GET", path)
    assert (response.status_code, cause in response.json()["detail"]) == (status, True)


def test_the_api_keeps_to_its_description(server, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    options = ["--checks", f"{checks},ignored_auth", "--max-examples", "25", "--generation-deterministic"]
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json", *options]
    command += ["--header", f"Authorization: Bearer {API_TOKEN}", "--phases", "examples,coverage,fuzzing"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "Tested: 7" in run.stdout


def test_the_server_sees_what_is_imported_beside_it(server, people, tmp_path):
    people.open(50, "Use after free", OTHER_CRASH)
    repo = people.github.repo(REPO)
    (tmp_path / "dump.json").write_text(json.dumps([issue_json(repo, repo.threads[50])]))
    assert server.run("import", str(tmp_path / "dump.json")).returncode == 0
    server.deliver(people.open(51, "Use after free", OTHER_CRASH))
    server.settle()
    assert "compiler#50]" in people.said(51)[0]


def test_issues_that_arrive_together_are_handled_in_order(server, people):
    for number in range(60, 68):
        log = crash_log(f"lane {'abcd'[number // 2 % 4] * 9} is not aligned", (f"alignLane{number // 2}", "Lanes::run"))
        server.deliver(people.open(number, f"Misaligned lane {number // 2}", log))
    server.settle()
    assert all(f"compiler#{number - 1}]" in people.said(number)[0] for number in range(61, 68, 2))


def test_a_port_in_use_gets_a_sentence(server):
    run = server.run("serve", "--port", str(server.port))
    assert (run.returncode, "Choose another" in run.stderr) == (2, True)


def test_metrics_and_logs(server):
    assert server.metric('seenit_delivery_seconds_count{event="issues"}') >= 1
    assert server.metric('seenit_request_seconds_count{route="/webhook",status="202"}') >= 1
    assert server.metric("seenit_queue_age_seconds") == 0
    assert {json.loads(line)["level"] for line in server.log.splitlines()} <= {"info", "warning"}
    assert not any(secret in server.log for secret in (SECRET, API_TOKEN, TOKEN))


def test_secrets_are_scrubbed_from_exceptions_too():
    error = ValueError(f"postgresql://ada:hunter2@db, {SECRET}, ghs_1_{'a' * 200}")
    record = logging.makeLogRecord({"msg": "%s", "args": (error,), "levelname": "ERROR"})
    record.exc_info = (ValueError, error, None)
    line = JsonFormatter([SECRET, None]).format(record)
    assert "ValueError" in line
    assert not any(secret in line for secret in ("hunter2", SECRET, "aaaa"))


def test_with_nothing_set_up_it_accepts_nothing_and_shows_a_token(serve, tracker):
    bare = serve(webhook_secret=None, api_token=None, github_token=None, sync_schedule="* * * * * *")
    token = bare.log.partition("the pages: ")[2].split()[0]
    assert bare.http.get("/api/search?q=x", headers={"Authorization": f"Bearer {token}"}).json() == []
    assert bare.deliver(tracker.open(1)).status_code == 401
    assert not tracker.github.log


def test_the_api_says_when_one_answer_cannot_stand_for_the_whole_text(server):
    other = crash_log("a register is spilled twice", ("spill", "assign", "Allocator::run"))
    result = server.api("POST", "/api/triage", json={"body": f"{crash_log()}\n{other}"}).json()
    assert "2 distinct failures" in result["note"]

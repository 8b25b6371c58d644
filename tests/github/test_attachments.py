import gzip
import tracemalloc

import pytest
from msgspec.structs import replace

from bot.github import attachments
from bot.github.attachments import attachment_urls, may_follow, with_attachments
from bot.settings import read_settings
from index.threads.refs import GITHUB
from tests.archives import tarred, zipped
from tests.builders import comment, issue
from tests.standin.routes.files import attach
from tests.standin.server import Response, StandIn

LOG = b"error: it broke\n"


def attached(thread):
    return with_attachments(thread, read_settings())


def read(github, name, content):
    url = attach(github, name, content)
    return attached(issue(1, body=f"[{name}]({url})")).attachments.get(url)


FORMATS = {
    "run.log": LOG,
    "windows.TXT": "error: it broke\r\n".encode("utf-16"),
    "run.log.gz": gzip.compress(LOG),
    "all.zip": zipped({"model.onnx": b"weights", "../out/run.log": LOG, "inner.zip": zipped({"deep.log": b"deep"})}),
    "all.tar.gz": tarred({"repro.cpp": b"int main();", "run.txt": LOG}),
}


@pytest.mark.parametrize("name", FORMATS)
def test_text_logs_are_read_from_each_format(github, name):
    assert read(github, name, FORMATS[name]) == LOG.decode()


def test_no_credentials_are_sent(github, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login me password secret")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    assert read(github, "run.log", LOG)
    assert [request.headers.get("authorization") for request in github.log] == [None, None]


def test_each_log_is_fetched_once_and_leaves_with_its_link(github):
    url = attach(github, "run.log", LOG).replace("user-attachments", "acme/compiler")
    thread = attached(issue(1, comments=(comment(1, f"Here: {url}."),)))
    assert attached(thread).attachments == {url: LOG.decode()}
    assert len(github.log) == 2
    assert attached(replace(thread, comments=())).attachments == {}


def test_a_failed_download_is_tried_again_later_and_logs_no_signature(github, caplog):
    thread = issue(1, body=attach(github, "run.log", LOG))
    github.fail(502, path="/storage")
    assert attached(thread).attachments == {}
    assert "Could not fetch" in caplog.text and "signature" not in caplog.text
    assert attached(thread).attachments


def test_a_download_that_is_forbidden_counts_as_gone(github):
    thread = issue(1, body=attach(github, "run.log", LOG))
    github.fail(403, path="/storage")
    assert list(attached(thread).attachments.values()) == [""]


def test_only_logs_on_githubs_own_paths_count():
    wanted = f"{GITHUB}/user-attachments/files/1/run.log"
    others = [
        "https://example.org/user-attachments/files/1/run.log",
        "https://github.com.example.org/user-attachments/files/1/run.log",
        "https://github.com@example.org/user-attachments/files/1/run.log",
        "http://github.com/user-attachments/files/1/run.log",
        f"{GITHUB}/user-attachments/assets/1/picture.png",
        f"{GITHUB}/user-attachments/files/1/model.onnx",
        f"{GITHUB}/acme/compiler/raw/main/run.log",
    ]
    assert attachment_urls(issue(1, body=" ".join([*others, wanted, wanted])), GITHUB) == [wanted]
    many = " ".join(f"{GITHUB}/user-attachments/files/{n}/run.log" for n in range(50))
    assert len(attachment_urls(issue(1, body=many), GITHUB)) == attachments.MAX_FILES


def test_redirects_lead_only_to_githubs_hosts(github):
    assert may_follow("https://objects.githubusercontent.com/file?signature=1", GITHUB)
    for host in ("githubusercontent.com.example.org", "objects.githubusercontent.com@example.org", "example.org"):
        assert not may_follow(f"https://{host}/file", GITHUB)
    elsewhere = StandIn()
    github.fail(Response(302, None, {"Location": f"{elsewhere.url}/storage/1"}))
    assert read(github, "run.log", LOG) == ""
    elsewhere.close()
    assert elsewhere.log == []


def test_a_redirect_loop_and_a_sign_in_page_give_nothing(github):
    github.fail(Response(200, b"<html>Sign in</html>", {"Content-Type": "text/html"}))
    assert read(github, "run.log", LOG) == ""
    github.fail(Response(302, None, {"Location": "/again"}), times=100)
    assert read(github, "run.log", LOG) == ""


@pytest.mark.parametrize("name", ["binary.log", "cut.log.gz", "cut.zip", "cut.tgz"])
def test_binary_and_damaged_files_give_nothing(github, name):
    assert read(github, name, gzip.compress(LOG * 50)[:30]) == ""


def test_a_long_log_keeps_its_start_and_its_end(github):
    text = read(github, "long.log", b"command\n" + b"noise\n" * 500_000 + LOG)
    assert text.startswith("command") and text.endswith(LOG.decode())
    assert len(text) <= attachments.MAX_KEPT_CHARS + 1


@pytest.mark.parametrize("name", ["big.log", "big.log.gz", "big.zip", "many.zip", "big.tgz"])
def test_oversized_files_are_refused_in_bounded_memory(github, monkeypatch, caplog, name):
    monkeypatch.setattr(attachments, "MAX_DOWNLOAD_BYTES", 1 << 20)
    monkeypatch.setattr(attachments, "MAX_EXPANDED_BYTES", 1 << 20)
    huge = b"a" * (30 << 20)
    content = {
        "big.log": lambda: huge,
        "big.log.gz": lambda: gzip.compress(huge, 1),
        "big.zip": lambda: zipped({"a.log": huge}),
        "many.zip": lambda: zipped({f"{n}.log": huge[: 1 << 19] for n in range(40)}),
        "big.tgz": lambda: tarred({"a.log": huge}),
    }[name]()
    tracemalloc.start()
    text, peak = read(github, name, content), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert text == "" and "limit of 1 MB" in caplog.text
    assert peak < 10 << 20

"""Read the text logs that people attach to a thread. No other address in a report is ever fetched."""

import io
import logging
import re
import time
from itertools import islice
from urllib.parse import urljoin

import requests
import urllib3
from msgspec.structs import replace

from bot.github.client import web_address
from bot.settings import Settings
from bot.unpack import Limits, OverLimitError, Unpacker
from index.threads.authors import human_comments
from index.threads.model import Thread
from index.threads.refs import GITHUB, REPO_PATTERN

MAX_FILES = 5  # per thread
MAX_DOWNLOAD_BYTES = 10 << 20
MAX_EXPANDED_BYTES = 20 << 20
MAX_MEMBERS = 50  # of an archive
MAX_KEPT_CHARS = 400_000  # per file: its start and its end
_SECONDS = 15  # per thread
_MOST_REDIRECTS = 3
_REFUSALS = (401, 403, 404, 410, 451)
_LOG_NAME = re.compile(r"\.(?:log|txt|out|err|stderr|crash|ips)(?:\.gz)?\Z", re.IGNORECASE)
_ARCHIVE_NAME = re.compile(r"\.(?:zip|tgz|tar\.gz)\Z", re.IGNORECASE)
_STORAGE = re.compile(r"https://(?:[a-z0-9-]+\.)+githubusercontent\.com/")

_log = logging.getLogger(__name__)


class _RefusedError(Exception):
    pass


def with_attachments(thread: Thread, settings: Settings) -> Thread:
    """The thread with the logs that its text links to now. Each is fetched once; one that fails is left out."""
    site = web_address(settings)
    deadline = time.monotonic() + _SECONDS
    logs = {}
    for url in attachment_urls(thread, site):
        try:
            logs[url] = thread.attachments[url] if url in thread.attachments else _read(url, site, deadline)
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            _log.warning("Could not fetch %s (%s).", url, type(error).__name__)  # its text holds a signed address
        except (_RefusedError, OverLimitError, ValueError) as error:
            _log.warning("Left out %s: %s", url, error)
            logs[url] = ""  # an upload never changes, so it is not fetched again
    return replace(thread, attachments=logs)


def attachment_urls(thread: Thread, site: str) -> list[str]:
    address = rf"{re.escape(site)}/(?:user-attachments|{REPO_PATTERN})/files/\d{{1,20}}/[\w.%+~-]{{0,254}}\w"
    texts = (thread.body, *(comment.body for comment in human_comments(thread)))
    urls = dict.fromkeys(url for text in texts for url in re.findall(address, text, re.ASCII))
    return [url for url in urls if _LOG_NAME.search(url) or _ARCHIVE_NAME.search(url)][:MAX_FILES]


def may_follow(url: str, site: str) -> bool:
    return url.startswith(f"{site}/") or (site == GITHUB and bool(_STORAGE.match(url)))


def _read(url: str, site: str, deadline: float) -> str:
    unpacker = Unpacker(Limits(MAX_MEMBERS, MAX_EXPANDED_BYTES, MAX_EXPANDED_BYTES), _LOG_NAME.search)
    files = list(islice(unpacker.unpack("it", io.BytesIO(_download(url, site, deadline))), MAX_MEMBERS))
    if fault := next((file.fault for file in files if file.fault), ""):
        _log.warning("Left out all or part of %s: %s", url, fault)
    text = "\n".join(file.text for file in files if file.text)
    half = MAX_KEPT_CHARS // 2
    return text if len(text) <= MAX_KEPT_CHARS else f"{text[:half]}\n{text[-half:]}"


def _download(url: str, site: str, deadline: float) -> bytes:
    for _ in range(1 + _MOST_REDIRECTS):
        # An `auth` that adds nothing keeps requests from reading ~/.netrc.
        with requests.get(url, auth=lambda request: request, stream=True, allow_redirects=False, timeout=5) as response:
            if response.status_code in _REFUSALS and "retry-after" not in response.headers:
                raise _RefusedError("it is gone, or in a private repository")
            response.raise_for_status()
            if not response.is_redirect:
                if "html" in response.headers.get("content-type", ""):
                    raise _RefusedError("GitHub sent a sign-in page")
                return _body(response, deadline)
            url = urljoin(url, response.headers["location"])
        if not may_follow(url, site):
            raise _RefusedError("it redirects away from GitHub")
    raise _RefusedError("it redirects too often")


def _body(response: requests.Response, deadline: float) -> bytes:
    content = bytearray()
    while chunk := response.raw.read1(1 << 16, decode_content=True):
        content += chunk
        if len(content) > MAX_DOWNLOAD_BYTES:
            raise _RefusedError(f"it is over the limit of {MAX_DOWNLOAD_BYTES >> 20} MB")
        if time.monotonic() > deadline:
            raise requests.Timeout
    return bytes(content)

"""The HTTP side of the stand-in: routes, credentials, injected faults and a log of requests."""

import json
import pkgutil
import re
import threading
import time
import traceback
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.standin import routes
from tests.standin.world import World

_ROUTES = []
_PLACEHOLDERS = {"repo": "[^/]+/[^/]+", "rest": ".+"}


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict  # names in lower case
    json: object

    @property
    def token(self):
        return self.headers.get("authorization", "").partition(" ")[2]


@dataclass
class Response(Exception):  # noqa: N818
    """Return or raise it from a route. A route may also return plain JSON, for a 200."""

    status: int
    body: object = None  # JSON, or bytes
    headers: dict = field(default_factory=dict)


@dataclass
class Fault:
    response: Response | None
    applies: object
    times: float
    after: bool
    delay: float


def refusal(status, message, **headers):
    return Response(status, {"message": message}, {name.replace("_", "-"): value for name, value in headers.items()})


def route(method, template, *, public=False):
    """The handler gets (github, request, **placeholders). `{repo}` is owner/name and `{rest}` takes slashes."""
    pattern = re.sub(r"\{(\w+)\}", lambda m: f"(?P<{m[1]}>{_PLACEHOLDERS.get(m[1], '[^/]+')})", template)

    def register(handler):
        _ROUTES.append((method, re.compile(pattern), handler, public))
        return handler

    return register


class StandIn(World):
    def __init__(self):
        super().__init__()
        for module in pkgutil.iter_modules(routes.__path__):
            import_module(f"{routes.__name__}.{module.name}")
        self.log = []
        self.faults = []
        self.crashes = []
        self.lock = threading.RLock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        self._server.handle_error = lambda *_: None  # clients hang up on purpose
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def fail(self, response=502, *, method=None, path="", when=lambda _: True, times=1, after=False, delay=0):
        """Answer the next `times` matching requests with `response`: a status, a Response, or None to hang up.

        With `after`, the request takes effect first. `delay` holds the answer back for that many seconds.
        """
        answer = Response(response, b"<html>Unicorn!</html>") if isinstance(response, int) else response

        def applies(request):
            return method in (None, request.method) and path in request.path and when(request)

        self.faults.append(Fault(answer, applies, times, after, delay))

    def requests(self, method=None, path=""):
        return [request for request in self.log if method in (None, request.method) and path in request.path]

    def answer(self, request):
        with self.lock:
            self.log.append(request)
            fault = next((fault for fault in self.faults if fault.times > 0 and fault.applies(request)), None)
            if fault is None:
                return self._dispatch(request)
            fault.times -= 1
            if fault.after:
                self._dispatch(request)
        time.sleep(fault.delay)
        return fault.response

    def _dispatch(self, request):
        for method, pattern, handler, public in _ROUTES:
            if method == request.method and (match := pattern.fullmatch(request.path)):
                if not public and request.token not in self.tokens:
                    return refusal(401, "Bad credentials")
                try:
                    result = handler(self, request, **match.groupdict())
                except Response as response:
                    return response
                except Exception:
                    self.crashes.append(traceback.format_exc())
                    return refusal(500, "The stand-in crashed")
                return result if isinstance(result, Response) else Response(200, result)
        return refusal(404, "Not Found")


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _serve(self):
        url = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, unquote(url.path), dict(parse_qsl(url.query)), headers, json.loads(sent or "0"))
        response = self.server.github.answer(request)
        if response is None:
            self.close_connection = True
            return
        body = b"" if response.body is None else response.body
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(response.status)
        for name, value in (
            {"Content-Type": "application/json", "Content-Length": len(body)} | response.headers
        ).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PATCH = do_PUT = do_DELETE = _serve  # noqa: N815

    def log_message(self, *_):
        pass

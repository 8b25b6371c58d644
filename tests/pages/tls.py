"""A load balancer on loopback that ends TLS, rewrites `Host` and tells the servers nothing of either."""

import ssl
import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from tests import needs

_CERTIFICATE = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout key -out cert"


@contextmanager
def behind_tls(folder, port_for):
    """Yields its address. `port_for(method)` chooses the server of each request."""

    class Forward(BaseHTTPRequestHandler):
        def forward(self):
            headers = {name: value for name, value in self.headers.items() if name.lower() != "host"}
            server = HTTPConnection("127.0.0.1", port_for(self.command))
            server.request(self.command, self.path, self.rfile.read(int(self.headers["content-length"] or 0)), headers)
            answer = server.getresponse()
            self.send_response_only(answer.status)
            for header in answer.getheaders():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(answer.read())
            server.close()

        do_GET = do_POST = forward  # noqa: N815

    subprocess.run([needs.program("openssl"), *_CERTIFICATE.split()], cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "cert", folder / "key")
    with ThreadingHTTPServer(("127.0.0.1", 0), Forward) as proxy:
        proxy.socket = context.wrap_socket(proxy.socket, server_side=True, do_handshake_on_connect=False)
        Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield f"https://127.0.0.1:{proxy.server_port}"
        finally:
            proxy.shutdown()

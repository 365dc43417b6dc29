"""Real HTTP servers on loopback, as the fixtures `site` and `make_site`."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@dataclass
class Request:
    path: str
    headers: Message
    at: float


class Site(ThreadingHTTPServer):
    """A real HTTP server on loopback, which logs its requests. A path that it was not given answers 404."""

    def __init__(self, address, tls):
        super().__init__((address, 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.host = f"{address}:{self.server_address[1]}"
        self.scheme = "https" if tls else "http"
        self.routes = {}
        self.requests = []
        self.closing = threading.Event()

    def server_bind(self):
        self.socket.bind(self.server_address)  # without the reverse DNS look-up of the base class
        self.server_address = self.socket.getsockname()

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def url(self, path):
        return f"{self.scheme}://{self.host}{path}"

    def serve(self, path, body=b"", status=200, headers=None):
        """Answers `path` so from now on, and returns its URL."""
        return self.route(path, lambda handler: handler.answer(body, status, headers))

    def redirect(self, path, location, status=302):
        return self.serve(path, status=status, headers={"Location": location})

    def route(self, path, respond):
        """Answers `path` by `respond(handler)`, and returns its URL."""
        self.routes[path] = respond
        return self.url(path)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(Request(self.path, self.headers, time.monotonic()))
        with suppress(OSError):  # the client hung up
            self.server.routes.get(self.path, lambda handler: handler.answer(status=404))(self)

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.do_GET()

    def answer(self, body=b"", status=200, headers=None):
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {"Content-Type": "text/html", "Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def trickle(self, start):
        """Sends `start`, then a byte at a time until the client hangs up."""
        self.wfile.write(start)
        while not self.server.closing.wait(0.02):
            self.wfile.write(b"x")

    def log_message(self, *args):
        pass


@pytest.fixture
def make_site():
    """Starts sites. Each has its own port, and so is its own host to the fetcher."""
    sites = []

    def make(address="127.0.0.1", tls=None):
        sites.append(site := Site(address, tls))
        threading.Thread(target=site.serve_forever, args=(0.02,), daemon=True).start()
        return site

    yield make
    for site in sites:
        site.closing.set()
        site.shutdown()
        site.server_close()


@pytest.fixture
def site(make_site):
    return make_site()

"""Web servers on loopback that stand in for outside services."""

import json
import os
import socket
import threading
from dataclasses import dataclass
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import httpx
import pytest

from taxotopic._runtime.workers import Workers
from taxotopic.sources import fetch_examples
from taxotopic.sources.settings import WebSettings


@dataclass
class Request:
    path: str
    query: dict
    headers: dict


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        parts = urlsplit(self.path)
        request = Request(parts.path, dict(parse_qsl(parts.query)), dict(self.headers))
        self.server.requests.append(request)
        reply = self.server.respond(request)
        status, headers, body = reply if isinstance(reply, tuple) else (200, {}, reply)
        self.send_response(status)
        kind = "application/json" if isinstance(body, dict) else "text/html"
        for name, value in ({"Content-Type": kind} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        body = json.dumps(body) if isinstance(body, dict) else body
        self.wfile.write(body.encode() if isinstance(body, str) else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(monkeypatch, tmp_path):
    """Starts a server whose `respond(request)` returns a body, or (status, headers, body)."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    look_up = socket.getaddrinfo

    def loopback_only(host, *rest, **options):
        assert host == "127.0.0.1", f"a test tried to reach {host}"
        return look_up(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    # Nothing here speaks TLS, and loading the certificates would be most of each test's time.
    monkeypatch.setattr(httpx, "Client", partial(httpx.Client, verify=False))
    servers = []

    def start(respond):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.respond, server.requests, server.url = respond, [], f"http://127.0.0.1:{server.server_port}"
        server.handle_error = lambda *_: None  # The client hangs up on purpose in some tests.
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def fetch():
    """`fetch_examples` without its waits."""

    def call(name, queries, language=None, **changes):
        hasty = {"first_wait_seconds": 0, "wikipedia_pause_seconds": 0, "searxng_pause_seconds": 0}
        options = {"language": language} if language else {}
        return fetch_examples(name, queries, Workers(1), WebSettings(**hasty | changes), **options)

    return call

import hashlib
import runpy
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from taxotopic.errors import log
from taxotopic.text.encoder import defaults
from taxotopic.text.encoder.hub import client

COMMIT = "c" * 40
MEANINGS = [["oven", "flour", "Kitchen"], ["opera", "aria"], ["flood", "rain"]]


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in ("TAXOTOPIC_ENCODER", "TAXOTOPIC_CACHE", "HF_HUB_ETAG_TIMEOUT"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(log, "propagate", True)


@pytest.fixture(scope="session")
def tiny():
    """The module tiny.py, which pytest's importlib mode leaves off the path."""
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("tiny.py"))))


@pytest.fixture
def folder(tiny, tmp_path):
    return tiny.write_tiny_encoder(tmp_path / "tiny", MEANINGS)


class Hub(BaseHTTPRequestHandler):
    """Serves `server.files` under any model's name, or fails in the way that `server.fault` says."""

    def do_HEAD(self):
        server = self.server
        server.requests.append(self.path)
        if server.fault == "silence":
            server.released.wait(5)
            return None
        content = server.files.get(self.path.split("/", 5)[5])
        status = server.fault if isinstance(server.fault, int) else 404 if content is None else 200
        content = content if status == 200 else b""
        self.send_response(status)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", f'"{hashlib.sha256(content).hexdigest()}"')
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        content = self.do_HEAD()
        self.wfile.write(content[: len(content) // 2] if self.server.fault == "drop" else content)

    def log_message(self, *_):
        """Keeps standard error for the product's own output."""


@pytest.fixture
def hub(folder, tmp_path, monkeypatch):
    """A hub on the loopback interface with an empty cache, where the tiny encoder is the English default."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.requests, server.fault, server.released = [], None, threading.Event()
    server.files = {
        "onnx/model_quantized.onnx": (folder / "model.onnx").read_bytes(),
        "tokenizer.json": (folder / "tokenizer.json").read_bytes(),
    }
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in server.files.items()}
    english = defaults.Source("test/english", defaults.ENGLISH.graphs, COMMIT, checksums)
    monkeypatch.setattr(defaults, "ENGLISH", english)
    server.address, server.cache = f"http://127.0.0.1:{server.server_port}", tmp_path / "hub"
    settings = {
        "ENDPOINT": server.address,
        "HUGGINGFACE_CO_URL_TEMPLATE": server.address + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(server.cache),
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
    }
    for name, value in settings.items():
        monkeypatch.setattr(client().constants, name, value)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(time, "sleep", lambda _: None)  # The client pauses between its retries.
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.released.set()
    server.shutdown()
    server.server_close()

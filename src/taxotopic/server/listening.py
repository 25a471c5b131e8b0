"""The socket, and the web server's thread."""

import asyncio
import socket
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress

import uvicorn
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message

from taxotopic.errors import InputError, check_count
from taxotopic.server.guard import Guard, is_loopback

_LAST_PORT = 65535
_GRACE_SECONDS = 5


@contextmanager
def bound(host: str, port: int, token: str | None) -> Iterator[socket.socket]:
    """A socket that holds the port, but does not listen yet."""
    check_count("port", port, least=0)
    if port > _LAST_PORT:
        raise InputError(f"port is {port}; give one up to {_LAST_PORT}.")
    if token is None and not is_loopback(host):
        raise InputError(
            f"On --host {host}, other machines could read your documents. "
            "Set TAXOTOPIC_TOKEN to a long random secret, which they must then send."
        )
    if token is not None and not (token.isascii() and token.isprintable() and " " not in token):
        raise InputError("TAXOTOPIC_TOKEN cannot be sent in a header. Use plain ASCII, without spaces.")
    with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP) as held:
        try:
            if not hasattr(socket, "SO_EXCLUSIVEADDRUSE"):  # On Windows this would share a port in use.
                held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            held.bind((host, port))
        except OSError as error:
            raise InputError(
                f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --host or --port."
            ) from error
        yield held


@contextmanager
def answering(app: ASGIApp, held: socket.socket, token: str | None) -> Iterator[tuple[str, Future[None]]]:
    """Serve until the block ends, and yield the address. A thread serves, as a notebook has its own loop."""
    app = Guard(app, token)
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    server, (host, port) = uvicorn.Server(config), held.getsockname()[:2]

    async def run() -> None:
        await _rehearse(app, token)
        await server.serve([held])

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(asyncio.run, run())
        try:
            while not server.started:
                with suppress(TimeoutError):
                    running.result(0.01)  # Only a failure ends it this early.
            yield f"http://{f'[{host}]' if ':' in host else host}:{port}", running
        finally:
            server.should_exit = True


async def _rehearse(app: ASGIApp, token: str | None) -> None:
    """FastAPI builds its routes and loads its threads on the first request, which should not be a user's."""
    headers = {"host": "localhost", "content-type": "application/json", "authorization": f"Bearer {token}"}
    scope = {"type": "http", "method": "POST", "path": "/classify", "query_string": b""}

    async def receive() -> Message:
        return {"type": "http.request", "body": b'{"texts": ["a", "b"]}'}

    async def send(_: Message) -> None:
        """Nobody waits for the reply."""

    await app(scope | {"headers": Headers(headers).raw}, receive, send)

"""Who may ask, and how much: the checks before any route, and the headers after it."""

import hmac
import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from taxotopic.server.problems import problem

MOST_BYTES = 10_000_000
_TOO_LARGE = f"The request is over {MOST_BYTES // 10**6} MB, the limit. Send fewer or shorter texts."
_HEADERS = [
    (b"content-security-policy", b"default-src 'self'; base-uri 'none'; frame-ancestors 'none'"),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Guard:
    """Without a token, the only callers are programs on this machine and the service's own page.

    Another site's page can make a browser call too. It gives itself away by its Origin, or by the Host if it
    has pointed its own name at this machine. With a token any Host will do, since that page has no token.
    """

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self.app, self.token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def counted() -> Message:
            """A body that comes in chunks states no length."""
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MOST_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def headed(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        await (self._refusal(scope) or self.app)(scope, counted, headed)

    def _refusal(self, scope: Scope) -> Response | None:
        headers, path = Headers(scope=scope), scope["path"]
        host = headers.get("host", "").lower()
        if self.token is None and not is_loopback(_name_in(host)):
            return problem(403, "The Host is not this machine. Call it localhost, or set TAXOTOPIC_TOKEN.")
        if "origin" in headers and headers["origin"].lower() not in (f"http://{host}", f"https://{host}"):
            return problem(403, "The Origin is another site, whose pages may not call this service.")
        # The page's own files hold no data, and it is they that ask for the token.
        if self.token is not None and path not in ("/", "/health") and not path.startswith("/assets/"):
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not hmac.compare_digest(given.encode(), self.token.encode()):
                detail = "The token is missing or wrong. Send the header Authorization: Bearer TOKEN."
                return problem(401, detail, {"www-authenticate": "Bearer"})
        if int(headers.get("content-length", 0)) > MOST_BYTES:
            return problem(413, _TOO_LARGE)
        return None


def _name_in(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""

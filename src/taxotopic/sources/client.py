"""HTTP with limits on time, size, redirects and retries."""

import json
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import Any, TypeVar

import httpx

from taxotopic.errors import ServiceError, log
from taxotopic.sources.addresses import PeerCheck, Refused, check_public, is_named
from taxotopic.sources.pacing import Pace, contact
from taxotopic.sources.settings import WebSettings

Result = TypeVar("Result")

AGENT = "taxotopic"
# A malformed host name raises UnicodeError, which is a ValueError.
FAULTS = (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, Refused)


class Busy(Exception):
    """The answer's status is 200, but its content says to ask again later."""


@dataclass(frozen=True)
class Answer:
    url: httpx.URL
    status: int
    headers: httpx.Headers
    body: bytes
    charset: str | None

    @property
    def is_busy(self) -> bool:
        return self.status in (408, 429) or self.status >= 500


class Client:
    """Talks to the service that the user named, and to public addresses only beside it.

    `advice` has the remedy for each HTTP status that this kind of service is known to give.
    """

    def __init__(
        self, address: httpx.URL, settings: WebSettings, pace: Pace, advice: Mapping[int, str]
    ) -> None:
        # The password goes to the named server alone: never into messages or the cache.
        self._login = (address.username, address.password) if address.userinfo else None
        self.address = address.copy_with(userinfo=b"", fragment=None)
        self.settings = settings
        self._pace, self._advice = pace, advice
        operator = contact() or "examples for a text classifier"
        agent = f"{AGENT}/{version('taxotopic')} ({operator}) httpx/{httpx.__version__}"
        headers = {b"User-Agent": agent.encode(), b"Accept-Encoding": b"gzip"}
        try:
            self._http = httpx.Client(headers=headers, timeout=settings.silence_seconds)
        except (ImportError, ValueError, httpx.InvalidURL) as error:
            remedy = "Check HTTPS_PROXY, HTTP_PROXY and ALL_PROXY."
            raise self.failure(f"cannot be reached through the proxy ({error})", remedy) from error

    def close(self) -> None:
        self._http.close()

    def get(
        self, url: httpx.URL, visit: Callable[[httpx.URL], AbstractContextManager[Any]] = nullcontext
    ) -> Answer:
        """One attempt, which follows redirects. Raises one of FAULTS.

        Each address on the way is checked, and then requested inside `visit(address)`.
        """
        for _ in range(self.settings.most_redirects + 1):
            named = is_named(url, self.address)
            if not named:
                check_public(url)
            login, checks = (self._login, {}) if named else (None, {"trace": PeerCheck(url)})
            with visit(url), self._http.stream("GET", url, auth=login, extensions=checks) as reply:
                if reply.next_request is None:
                    body = self._read(reply)
                    return Answer(url, reply.status_code, reply.headers, body, reply.charset_encoding)
                url = reply.next_request.url
        raise Refused("it redirects too many times")

    def ask(self, url: httpx.URL, read: Callable[[Answer], Result]) -> Result:
        """What `read` makes of the service's answer. One that is busy or out of reach is asked again."""
        for attempt in range(self.settings.attempts):
            self._pace.wait()
            wait, remedy = self.settings.first_wait_seconds * 2**attempt, None
            try:
                answer = self.get(url)
            except (httpx.TransportError, OSError) as error:
                cause = f"cannot be reached ({str(error) or type(error).__name__})"
            except FAULTS as error:
                raise self.failure(f"gave an answer that cannot be used: {error}") from error
            else:
                cause, remedy = f"answered HTTP {answer.status}", self._advice.get(answer.status)
                if answer.status == 200:
                    try:
                        return read(answer)
                    except Busy as busy:
                        cause = f"is busy ({busy})"
                elif not answer.is_busy:
                    break
                wait = max(wait, _retry_after(answer.headers))
                if wait > self.settings.longest_wait_seconds:
                    cause += f" and asks for a wait of {wait:,.0f} seconds"
                    break
            if attempt + 1 < self.settings.attempts:
                log.warning(
                    f"{self.address} {cause}. Waiting {wait:.0f} s to try again. {remedy or ''}".strip()
                )
                time.sleep(wait)
        raise self.failure(cause, remedy)

    def read_json(self, answer: Answer) -> dict[str, Any]:
        try:
            content = json.loads(answer.body)
        except (ValueError, RecursionError):
            content = None
        if not isinstance(content, dict):
            raise self.failure("did not answer in JSON", "Check that the address is of the service named.")
        return content

    def failure(self, cause: str, remedy: str | None = None) -> ServiceError:
        remedy = remedy or "Check the address and the connection, or try again later."
        return ServiceError(f"{self.address} {cause}. {remedy} What was fetched is kept for the next run.")

    def _read(self, reply: httpx.Response) -> bytes:
        # One layer of gzip grows a chunk by a bounded factor. Other or stacked encodings need not.
        if reply.headers.get("Content-Encoding", "").lower() not in ("", "identity", "gzip"):
            raise Refused("it is compressed in a way that was not asked for")
        body, deadline = bytearray(), time.monotonic() + self.settings.answer_seconds
        for chunk in reply.iter_bytes():
            body += chunk
            if len(body) > self.settings.most_bytes:
                raise Refused(f"it is larger than {self.settings.most_bytes:,} bytes")
            if time.monotonic() > deadline:
                raise Refused(f"it took longer than {self.settings.answer_seconds:g} seconds")
        return bytes(body)


def _retry_after(headers: httpx.Headers) -> float:
    """The seconds that the server asks for, given as a number or as a date."""
    value = headers.get("Retry-After", "").strip()
    try:
        if value.isdigit():
            return float(value)
        moment = parsedate_to_datetime(value)  # One of HTTP's three forms of date names no zone.
        return (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    except ValueError:
        return 0.0

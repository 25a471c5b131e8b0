"""Result pages, fetched as each site's robots.txt allows under RFC 9309."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import httpx
from protego import Protego

from taxotopic.sources.addresses import Refused
from taxotopic.sources.client import AGENT, Client
from taxotopic.sources.pages import decoded, main_text


class _Disallowed(Exception):
    """The site's rules close this address to us."""


class Sites:
    """Threads may share it. Each site sees one request at a time."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._turns: dict[bytes, threading.Lock] = {}
        self._robots: dict[httpx.URL, Protego | None] = {}

    def text(self, url: httpx.URL) -> str:
        """Empty for a page that is closed, gone or not HTML. A fault that may pass raises one of FAULTS."""
        try:
            answer = self._client.get(url, self._visit)
        except _Disallowed:
            return ""
        if answer.is_busy:
            raise Refused("the site is busy")
        if answer.status != 200 or "html" not in answer.headers.get("Content-Type", "").lower():
            return ""
        return main_text(decoded(answer.body, answer.charset))[: self._client.settings.most_characters]

    @contextmanager
    def _visit(self, url: httpx.URL) -> Iterator[None]:
        with self._turns.setdefault(url.raw_host, threading.Lock()):
            if not self._rules(url).can_fetch(str(url), AGENT):
                raise _Disallowed
            yield

    def _rules(self, url: httpx.URL) -> Protego:
        """No robots.txt allows everything, and one out of reach allows nothing."""
        address = url.join("/robots.txt")
        if address not in self._robots:
            self._robots[address] = None  # It stays so if the request fails, which is then not repeated.
            answer = self._client.get(address)
            if not answer.is_busy:
                rules = answer.body if httpx.codes.is_success(answer.status) else b""
                self._robots[address] = Protego.parse(rules.decode("utf-8-sig", "replace"))
        if (found := self._robots[address]) is None:
            raise Refused("its robots.txt is out of reach")
        return found

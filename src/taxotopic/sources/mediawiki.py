"""Wikipedia and other wikis, through MediaWiki's action API: one request at a time, with `maxlag`."""

import re
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

import httpx
import trafilatura

from taxotopic.sources.cache import Cache
from taxotopic.sources.client import Answer, Busy, Client
from taxotopic.sources.pacing import SET_CONTACT
from taxotopic.sources.pages import Page, main_text

_LOGIN = (
    "Only a wiki that can be read without logging in will do, or one behind USER:PASSWORD@ in the address."
)
_ADDRESS = "Give the address of the wiki's main page, or of its api.php."
ADVICE = {401: _LOGIN, 403: f"{_LOGIN} {SET_CONTACT}", 404: _ADDRESS, 429: SET_CONTACT}

_COMMON: dict[str, Any] = {"format": "json", "formatversion": 2, "maxlag": 5, "redirects": 1}
# Errors that concern one page or one query, and say nothing of the wiki's health.
_LOCAL_ERRORS = re.compile(
    r"missingtitle|nosuchpageid|invalidtitle|permissiondenied|request_too_long|search-\w+-disabled"
    r"|cirrussearch-(query-too-long.*|parse-error)"
)
# Errors that pass with time.
_BUSY_ERRORS = re.compile(
    r"maxlag|ratelimited|cirrussearch-(backend-error|too-busy.*)|internal_api_error_DB.*"
)


class MediaWiki:
    def __init__(self, client: Client, cache: Cache) -> None:
        self._client = client
        self._cache = cache
        self._searches_titles = True

    def search(self, words: str) -> list[Page]:
        """As on the wiki's own search page: matches in titles, then in text."""
        titled = self._search(words, "title") if self._searches_titles else []
        self._searches_titles &= titled is not None  # Wikipedia's engine has one search for both.
        in_text = self._search(words, "text")
        if in_text is None:
            raise self._client.failure("has its text search turned off", "Choose another source.")
        return [Page(title, title, introduction) for title, introduction in [*(titled or []), *in_text]]

    def texts(self, pages: list[Page]) -> Iterator[str]:
        """Introductions come twenty to a request, so a whole page is asked for only where there is none."""
        for page in pages:
            if len(page.summary) >= self._client.settings.short_introduction:
                yield page.summary
            else:
                key = ["wiki page", str(self._client.address), page.title]
                yield max(self._cache.get(key, partial(self._whole_page, page.title)), page.summary, key=len)

    def _search(self, words: str, where: str) -> list[list[str]] | None:
        key = ["wiki search", str(self._client.address), words, where]
        return self._cache.get(key, partial(self._fetch_results, words, where))

    def _fetch_results(self, words: str, where: str) -> list[list[str]] | None:
        """Titles and introductions, best first, or None if the wiki cannot search there."""
        settings = self._client.settings
        request = {"action": "query", "generator": "search", "gsrsearch": words, "gsrwhat": where}
        request |= {"gsrnamespace": "0", "gsrlimit": str(settings.pages), "prop": "extracts|pageprops"}
        request |= {"exintro": "1", "explaintext": "1", "exlimit": "max", "ppprop": "disambiguation"}
        found: dict[str, dict[str, Any]] = {}
        resume: dict[str, Any] = {}
        for _ in range(settings.most_result_pages):
            answer = self._ask(request | resume)
            if answer.get("error", {}).get("code") == f"search-{where}-disabled":
                return None
            for page in answer.get("query", {}).get("pages", []):
                if not page.get("missing"):
                    found.setdefault(page["title"], {}).update(page)
            resume = answer.get("continue", {})
            if not resume or (answer.get("batchcomplete") and len(found) >= settings.pages):
                break
        ranked = sorted(found.values(), key=lambda page: page.get("index", len(found)))
        return [
            [str(page["title"]), page.get("extract", "")[: settings.most_characters]]
            for page in ranked
            if "disambiguation" not in page.get("pageprops", {})
        ]

    def _whole_page(self, title: str) -> str:
        request = {"action": "parse", "page": title, "prop": "text", "disableeditsection": 1, "disabletoc": 1}
        html = self._ask(request).get("parse", {}).get("text", "")
        text = main_text(f"<html><body><article>{html}</article></body></html>")
        return text[: self._client.settings.most_characters]

    def _ask(self, request: dict[str, Any]) -> dict[str, Any]:
        return self._client.ask(self._endpoint.copy_merge_params(request | _COMMON), self._read)

    def _read(self, reply: Answer) -> dict[str, Any]:
        answer = self._client.read_json(reply)
        if error := answer.get("error"):
            code = error["code"]
            if _BUSY_ERRORS.fullmatch(code):
                raise Busy(code[:200])
            if not _LOCAL_ERRORS.fullmatch(code):
                cause = f"reports the error {code!r}: {str(error.get('info'))[:200]!r}"
                raise self._client.failure(cause, _LOGIN if code == "readapidenied" else None)
        elif not answer.keys() & {"batchcomplete", "query", "parse"}:
            raise self._client.failure("does not answer as a MediaWiki does", _ADDRESS)
        return answer

    @cached_property
    def _endpoint(self) -> httpx.URL:
        """Every page of a wiki links to its API, so the address of any will do."""
        address = self._client.address
        if address.path.endswith("/api.php"):
            return address.copy_with(query=None)
        return self._client.ask(address, self._linked_api)

    def _linked_api(self, answer: Answer) -> httpx.URL:
        page = trafilatura.load_html(answer.body)
        links = [] if page is None else page.xpath("//link[@rel='EditURI']/@href")
        if not links:
            raise self._client.failure("is not a page of a MediaWiki", _ADDRESS)
        # The host stays the one that answered: a wiki often knows itself by another name.
        return answer.url.copy_with(path=answer.url.join(links[0]).path, query=None)

"""The web, through a SearXNG instance."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import httpx

from taxotopic._runtime.workers import Workers
from taxotopic.errors import log
from taxotopic.sources.cache import Cache
from taxotopic.sources.client import FAULTS, Client
from taxotopic.sources.pages import Page
from taxotopic.sources.sites import Sites

ADVICE = {
    403: "Add json to search.formats in its settings.yml. Most public instances do not allow it.",
    404: "Give the address of the instance's home page.",
    429: "Its limiter is turning programs away: use an instance of your own, or try again later.",
}


class _Unanswered(Exception):
    """A search found nothing while engines were down, so the next run must ask again."""


class Searxng:
    def __init__(self, client: Client, cache: Cache, language: str | None) -> None:
        self._client = client
        self._cache = cache
        path = client.address.path.rstrip("/").removesuffix("/search")
        self._endpoint = client.address.copy_with(path=f"{path}/search")
        if language and "language" not in self._endpoint.params:
            self._endpoint = self._endpoint.copy_add_param("language", language)
        self._sites = Sites(client)

    def search(self, words: str) -> list[Page]:
        found: dict[str, Page] = {}
        for number in range(1, self._client.settings.most_result_pages + 1):
            key, known = ["web search", str(self._endpoint), words, number], len(found)
            try:
                results = self._cache.get(key, partial(self._fetch_results, words, number))
            except _Unanswered:
                break
            for url, title, summary in results:
                found.setdefault(url, Page(url, title, summary))
            if len(found) == known or len(found) >= self._client.settings.pages:
                break
        return list(found.values())

    def texts(self, pages: list[Page]) -> Iterator[str]:
        """A page that cannot be fetched is represented by its summary in the results."""
        missed = 0
        with Workers(self._client.settings.sites_at_once) as waiting:
            for page, text in zip(pages, waiting.map(self._text, pages), strict=True):
                missed += not text
                yield text or page.summary
        if missed:
            log.info(
                f"{missed:,} of {len(pages):,} result pages were private, closed to robots, not text or "
                "out of reach. Their summaries stand in for them."
            )

    def _fetch_results(self, words: str, number: int) -> list[list[str]]:
        answer = self._ask(words, number)
        if "results" not in answer:
            raise self._client.failure("does not answer as SearXNG does", ADVICE[404])
        if not answer["results"] and (engines := answer.get("unresponsive_engines")):
            if number == 1:
                self._check_engines(words, str(engines)[:200])
            raise _Unanswered
        return [
            [
                str(result["url"]).partition("#")[0],
                str(result.get("title") or ""),
                str(result.get("content") or ""),
            ]
            for result in answer["results"]
            if result.get("url")
        ]

    def _check_engines(self, words: str, engines: str) -> None:
        """Some engine is always down, so no result may just mean an odd title. A common word settles it."""
        if not self._ask("news", 1).get("results"):
            cause = f"finds nothing, because its engines do not answer: {engines}"
            raise self._client.failure(cause, "Try again later, or enable other engines.")
        log.warning(f"Nothing was found for {words!r}, but some engines did not answer: {engines}.")

    def _ask(self, words: str, number: int) -> dict[str, Any]:
        url = self._endpoint.copy_merge_params({"q": words, "format": "json", "pageno": number})
        return self._client.ask(url, self._client.read_json)

    def _text(self, page: Page) -> str:
        try:
            key = ["web page", str(self._client.address), page.id]
            return self._cache.get(key, partial(self._sites.text, httpx.URL(page.id)))
        except FAULTS:
            return ""  # Nothing is kept, so the next run tries again.

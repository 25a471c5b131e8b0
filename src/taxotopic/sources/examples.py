"""From topic titles to pages. Nothing but the words of those titles is sent."""

from __future__ import annotations

import re
import unicodedata
import warnings
from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import chain, zip_longest
from typing import TYPE_CHECKING

from taxotopic.errors import InputError, import_extra, log
from taxotopic.sources.settings import WEB, WebSettings

if TYPE_CHECKING:
    import httpx
    import polars as pl

    from taxotopic._runtime.workers import Workers
    from taxotopic.sources.pages import Page

WIKIPEDIA = "https://{language}.wikipedia.org/w/api.php"
_SERVICE = re.compile(r"\s*(wikipedia|mediawiki|searxng):\s*(.*?)\s*", re.IGNORECASE | re.DOTALL)


def is_service(name: str) -> bool:
    """Whether a reference names a service, not documents."""
    return _SERVICE.fullmatch(name) is not None


def fetch_examples(
    name: str,
    queries: Sequence[tuple[str, str]],
    workers: Workers,
    settings: WebSettings = WEB,
    *,
    language: str | None = None,
) -> pl.DataFrame:
    """The pages that a service finds for each (title, parent's title or ""), in order of first finding.

    Columns: `id`, `text`, and the parallel lists `query` (indexes into `queries`) and `rank` (from 1).
    A search engine is asked for pages in `language`.
    """
    import_extra("httpx", "web")
    import_extra("protego", "web")
    with warnings.catch_warnings():  # Importing it warns about SOCKS proxies, which it never uses for us.
        warnings.filterwarnings("ignore", "SOCKS support")
        import_extra("trafilatura", "web")
    from taxotopic.sources import mediawiki, searxng
    from taxotopic.sources.cache import Cache
    from taxotopic.sources.client import Client
    from taxotopic.sources.pacing import pace_for

    kind, address = _parse(name)
    pace = pace_for(kind, address, len(queries), settings)
    advice = searxng.ADVICE if kind == "searxng" else mediawiki.ADVICE
    cache = Cache(settings.cache_days)
    pages: dict[str, Page] = {}
    finders: dict[str, list[tuple[int, int]]] = {}
    with closing(Client(address, settings, pace, advice)) as client:
        service = (
            searxng.Searxng(client, cache, language)
            if kind == "searxng"
            else mediawiki.MediaWiki(client, cache)
        )
        try:
            for number, (title, parent) in enumerate(workers.progress(queries, f"Searching {address.host}")):
                for rank, page in enumerate(_find(service.search, title, parent, settings), 1):
                    pages.setdefault(page.id, page)
                    finders.setdefault(page.id, []).append((number, rank))
            texts = list(workers.progress(service.texts(list(pages.values())), "Fetching pages", len(pages)))
        except (KeyError, TypeError, AttributeError) as error:
            raise client.failure(f"sent JSON of another shape than {kind} does") from error
    log.info(f"Found {len(pages):,} pages at {client.address}. Answers are kept in {cache.folder}.")
    return _table(list(pages.values()), texts, finders, settings)


def _parse(name: str) -> tuple[str, httpx.URL]:
    import httpx

    found = _SERVICE.fullmatch(name)
    if found is None:
        raise InputError(f"{name!r} is no service. Give wikipedia:LANG, mediawiki:URL or searxng:URL.")
    kind, place = found[1].lower(), found[2]
    if kind == "wikipedia":
        if not re.fullmatch("[a-z]{2,12}(-[a-z]{1,12}){0,2}", place.lower()):
            raise InputError(f"{name!r} names no Wikipedia. Give its language code, as in wikipedia:en.")
        place = WIKIPEDIA.format(language=place.lower())
    try:
        address = httpx.URL(place)
        if address.scheme in ("http", "https") and address.host and (address.port or 0) < 1 << 16:
            return kind, address
    except (httpx.InvalidURL, ValueError):
        pass
    raise InputError(f"--reference {kind}: needs a whole web address, as in {kind}:https://example.org/.")


def _plain_words(title: str) -> list[str]:
    """Words that no engine reads as syntax: no quotes, colons, signs in front, or operators in capitals."""
    letters = unicodedata.normalize("NFKC", title).lower()
    kept = "".join(
        sign if unicodedata.category(sign)[0] in "LMN" or sign in "+#" else " " for sign in letters
    )
    return [word for piece in kept.split() if (word := piece.lstrip("+#"))]


def _find(search: Callable[[str], list[Page]], title: str, parent: str, settings: WebSettings) -> list[Page]:
    """Engines differ in syntax but all join words by AND, so several simple searches are merged."""
    words = _plain_words(title)
    context = [word for word in _plain_words(parent) if word not in words]
    if not words:
        return []
    found = _in_turn(
        [search(" ".join(query)) for query in ([words + context, words] if context else [words])]
    )
    if len(found) < settings.few_pages and len(words) > 1:
        # In any language, the short words of a title are mostly its function words.
        longest = sorted(dict.fromkeys(words), key=len, reverse=True)[: settings.most_single_words]
        singles = _in_turn([search(word) for word in longest if 2 * len(word) > len(longest[0])])
        found = _in_turn([found + singles])
    return found[: settings.pages]


def _in_turn(rankings: list[list[Page]]) -> list[Page]:
    """The first page of each ranking, then the second, and so on, with none twice."""
    return list({page.id: page for page in chain(*zip_longest(*rankings)) if page}.values())


def _table(
    pages: list[Page], texts: list[str], finders: dict[str, list[tuple[int, int]]], settings: WebSettings
) -> pl.DataFrame:
    import polars as pl

    from taxotopic.io.columns import encodable

    rows = [
        (
            encodable(page.id),
            encodable(f"{page.title}\n\n{text}"[: settings.most_characters]),
            *map(list, zip(*finders[page.id], strict=True)),
        )
        for page, text in zip(pages, texts, strict=True)
    ]
    numbers = pl.List(pl.Int64)
    schema = {"id": pl.String(), "text": pl.String(), "query": numbers, "rank": numbers}
    return pl.DataFrame(rows, schema=schema, orient="row")

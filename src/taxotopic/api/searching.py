"""Searching documents."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import polars as pl

from taxotopic._runtime.storage import PathLike
from taxotopic._runtime.workers import Workers
from taxotopic.api.corpora import Documents, ReadingOptions, collect
from taxotopic.api.delivery import check_destination, deliver
from taxotopic.errors import InputError, log
from taxotopic.io import check_replaceable, read_queries
from taxotopic.retrieval.feedback import Request, Searcher, answer
from taxotopic.retrieval.trec import write_run

if TYPE_CHECKING:
    from taxotopic.retrieval.reranking import Reranker

_NO_ENCODER = "--rerank needs an encoder{}. Name one with --encoder, or leave out --rerank."


def search(
    docs: Documents,
    query: str | Sequence[str] | None = None,
    *,
    queries: Any = None,
    top: int = 10,
    feedback: str = "topic",
    method: str = "default",
    rerank: bool = False,
    encoder: PathLike | None = None,
    cache: PathLike | None = None,
    show: str = "hits",
    snippets: bool = False,
    output: PathLike | None = None,
    language: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    cluster: str | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> pl.DataFrame:
    """The `top` documents for each query: `query id rank score`, and a `snippet` with `snippets`.

    `query` is a text or a list of texts, each named by itself. `queries` are named by ids: a file,
    a table or a dict. `feedback` is "topic", "rm3" or "none". With `show="words"` the result is the
    expanded queries (`query word weight added`), and with "lucene" their boosted form (`query lucene`).

    With `rerank`, an `encoder` reads the best hits and reorders them. `cache` keeps its vectors.

    With `output`, a table or a .trec run, rows stream into that file and the result has none.
    """
    request = Request(feedback, method, seed, top, show, snippets)
    if encoder is None and rerank:
        encoder = os.environ.get("TAXOTOPIC_ENCODER") or None
    is_off = isinstance(encoder, str) and encoder.strip().lower() == "none"
    if rerank and is_off:
        raise InputError(_NO_ENCODER.format(', but --encoder or TAXOTOPIC_ENCODER is "none"'))
    if not (rerank or is_off or encoder is None):
        log.warning("--encoder has no effect without --rerank.")
    run = Path(output) if output is not None and Path(output).suffix.lower() == ".trec" else None
    if run is None:
        check_destination(output)
    elif show != "hits" or snippets:
        raise InputError(f"{run}: a TREC run holds only hits. For words or snippets, write a .csv file.")
    else:
        check_replaceable(run)
    asked = _asked(query, queries, reading.get("encoding"), numbered=run is not None)
    with Workers(threads, cluster, quiet) as workers:
        # A cluster's workers must reach the shards of an input too large for memory.
        collection = collect(docs, language, reading, workers, near=Path.cwd() if cluster else None)
        kept = getattr(docs, "_searcher", None)  # A Corpus keeps one between searches.
        searcher = kept if isinstance(kept, Searcher) else Searcher(collection)
        if rerank:
            request = replace(request, reranker=_reranker(searcher, encoder, cache, quiet))
        batches = answer(searcher, asked, request, workers)
        if run is None:
            return deliver(batches, output)
        first = next(batches)
        tag = f"taxotopic-{feedback}" + "-thesis" * (method == "thesis") + "-rerank" * bool(rerank)
        write_run(chain([first], batches), run, tag)
        return first.clear()


def _reranker(searcher: Searcher, name: PathLike | None, cache: PathLike | None, quiet: bool) -> "Reranker":
    from taxotopic.retrieval.reranking import Reranker
    from taxotopic.text.encoder import VectorCache, choose_cache, choose_encoder
    from taxotopic.text.encoder.defaults import default_source

    collection, on_disk = searcher.index.collection, choose_cache(cache)
    language = collection.analyser.language
    if name is None:  # By its name, so that its being out of reach is an error.
        name = default_source(language).name
    if (found := searcher.rerankers.get(str(name))) is None:
        sample = collection.shards[0].released().texts.spread()
        if (encoder := choose_encoder(name, language, sample, quiet=quiet)) is None:
            raise InputError(_NO_ENCODER.format(" that can read the documents"))
        found = searcher.rerankers[str(name)] = Reranker(searcher.index, encoder, VectorCache.in_memory())
    return replace(found, cache=on_disk or found.cache)


def _asked(query: Any, queries: Any, encoding: str | None, numbered: bool) -> pl.DataFrame:
    """Each query's `id` and `text`."""
    if (query is None) == (queries is None):
        raise InputError('Give either a query, as in: search DOCS "interest rates", or --queries FILE.')
    given = query if queries is None else queries
    if isinstance(given, Mapping):
        ids, texts = list(map(str, given)), list(given.values())
    elif isinstance(queries, str) or isinstance(given, os.PathLike) or hasattr(given, "columns"):
        return read_queries(given, encoding)
    else:
        texts = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        ids = [str(number) for number in range(1, len(texts) + 1)] if numbered else texts
    for text in texts:
        if not isinstance(text, str):
            raise InputError(
                f"A query must be a text, but one is {text!r:.60}. Give several as a list of texts."
            )
    try:
        return pl.DataFrame([pl.Series("id", ids, pl.String), pl.Series("text", texts, pl.String)])
    except UnicodeError:
        raise InputError(
            "A query is not valid UTF-8. Check the terminal's encoding, or use --queries."
        ) from None

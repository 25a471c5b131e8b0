"""Batches of queries to tables: hits, weighted words, or boosted queries."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

from taxotopic._runtime.series import taken
from taxotopic._runtime.workers import Workers
from taxotopic.errors import InputError, log
from taxotopic.retrieval.feedback.searcher import Request, Searcher
from taxotopic.retrieval.feedback.settings import THESIS
from taxotopic.retrieval.queries import Queries
from taxotopic.retrieval.selection import Hits
from taxotopic.retrieval.snippets import snippets_of

# Queries run in blocks. One that stays in memory is sized for the processor's cache; one over a
# streamed corpus is as large as memory allows, since each block reads the corpus again.
_MOST_HITS = 1 << 21
_BLOCK_IN_MEMORY = {"none": 2048, "rm3": 256, "topic": 128}
_BLOCK_STREAMED = 2048
_BLOCK_RERANKED = 256  # Each of their best hits has a vector.
_MOST_NAMED = 5
# Marking every added word would mark most of a snippet.
_MOST_MARKED = 8


def answer(
    searcher: Searcher, asked: pl.DataFrame, request: Request, workers: Workers
) -> Iterator[pl.DataFrame]:
    """The result, a block of queries at a time. `asked` has each query's `id` and `text`."""
    size = _block_size(searcher, len(asked), request, workers)
    blocks = [asked[start : start + size] for start in range(0, max(len(asked), 1), size)]
    searcher.index.word_count(workers)  # It prepares the shards, which each thread would else do anew.
    if request.uses_themes and request.show == "hits" and len(blocks) > 1:
        searcher.themes(request.seed, workers)
    # Threads take a block each, or else share the shards and the texts to encode within every block.
    run = workers.map if searcher.index.is_resident and not (workers.cluster or request.reranker) else map
    wordless, unknown = [], []
    results = run(partial(_answer_block, searcher, request, workers), blocks)
    for table, without_words, without_matches in workers.progress(results, "Searching", len(blocks)):
        wordless += without_words
        unknown += without_matches
        yield table
    _warn(wordless, "there is no word in {}")
    _warn(unknown, "no document has any word of {}, stop words aside")


def _block_size(searcher: Searcher, count: int, request: Request, workers: Workers) -> int:
    if request.fits_together:
        if count > THESIS.most_queries:
            raise InputError(
                f"--method thesis fits its queries together, up to {THESIS.most_queries:,}, but there are "
                f"{count:,}. Split them, or leave out --method."
            )
        if count == 1:
            log.warning("--method thesis learns its background from the other queries. Give it several.")
        return max(count, 1)
    index = searcher.index
    depth = min(max(request.top, searcher.settings.pool if request.uses_themes else 1), index.size)
    most = (
        _BLOCK_IN_MEMORY[request.feedback] if index.is_resident and not workers.cluster else _BLOCK_STREAMED
    )
    return max(min(_BLOCK_RERANKED if request.reranker else most, _MOST_HITS // depth), 1)


def _answer_block(
    searcher: Searcher, request: Request, workers: Workers, asked: pl.DataFrame
) -> tuple[pl.DataFrame, list[str], list[str]]:
    """The table, then the ids of the queries with no word, and of those with no known word."""
    index, top = searcher.index, min(int(request.top), searcher.index.size)
    reranker = request.reranker
    queries = final = Queries.parse(asked["text"], index.collection.analyser)
    frequencies = index.frequencies(queries.terms, workers)
    if request.feedback != "none":
        first = searcher.first_hits(queries, request, workers, frequencies)
        if reranker:
            first = reranker.weigh(first, asked["text"].to_list(), workers)
        final = searcher.expand(queries, first, request, workers)
    if request.show != "hits":
        table = _words(searcher, queries, final, workers)
        table = _boosted(table, len(asked)) if request.show == "lucene" else table
        table = table.replace_column(0, taken(asked["id"], table["query"].to_numpy()).alias("query"))
    else:
        depth = max(top, reranker.depth) if reranker else top
        if request.feedback == "none":
            hits = index.rank(queries, depth, workers, frequencies)
        else:
            hits = searcher.rank(final, first, depth, request, workers)
        if reranker:
            # With themes, scores are shares of the best already, with gains that must keep their size.
            hits = hits if request.uses_themes else Hits(hits.starts, hits.rows, hits.shares)
            hits = reranker.reorder(hits, asked["text"].to_list(), top, workers)
        table = pl.DataFrame(
            [
                taken(asked["id"], hits.queries).alias("query"),
                index.ids(hits.rows, workers).alias("id"),
                pl.Series("rank", hits.places + 1),
                pl.Series("score", hits.scores),
            ]
        )
        if request.snippets:
            table = table.with_columns(
                snippet=pl.Series(snippets_of(index, _marked(queries, final), hits, workers), dtype=pl.String)
            )
    is_known = np.bincount(queries.owners, frequencies[queries.columns], len(queries)) > 0
    if is_known.all():
        return table, [], []
    has_words = np.diff(queries.starts) > 0
    return (
        table,
        asked["id"].filter(~has_words).to_list(),
        asked["id"].filter(has_words & ~is_known).to_list(),
    )


def _added_places(queries: Queries, final: Queries) -> np.ndarray:
    """In `final`, a query's own terms are followed by the added ones, best first. Those count from 0."""
    return np.arange(len(final.columns)) - (final.starts[:-1] + np.diff(queries.starts))[final.owners]


def _marked(queries: Queries, final: Queries) -> Queries:
    kept = _added_places(queries, final) < _MOST_MARKED
    return Queries.of(final.owners[kept], final.columns[kept], final.weights[kept], len(final), final.terms)


def _words(searcher: Searcher, queries: Queries, final: Queries, workers: Workers) -> pl.DataFrame:
    """Each query's words that the corpus has, heaviest first."""
    words = np.array(searcher.index.spellings(final.terms, workers), object)[final.columns]
    order = np.lexsort((-final.weights, final.owners))
    order = order[words[order] != ""]
    return pl.DataFrame(
        {
            "query": final.owners[order],
            "word": pl.Series(words[order].tolist(), dtype=pl.String),
            "weight": final.weights[order],
            "added": _added_places(queries, final)[order] >= 0,
        }
    )


def _boosted(words: pl.DataFrame, count: int) -> pl.DataFrame:
    """In the syntax of Lucene's query parser, which Solr and Elasticsearch's query_string share."""
    clauses: list[list[str]] = [[] for _ in range(count)]
    for query, word, weight, _ in words.iter_rows():
        is_plain = word.isalnum() and word not in ("AND", "OR", "NOT", "TO")
        literal = word if is_plain else '"{}"'.format(re.sub(r'["\\]', r"\\\g<0>", word))
        clauses[query].append(f"{literal}^{max(weight, 0.0001):.4f}")
    return pl.DataFrame(
        {"query": np.arange(count), "lucene": pl.Series(list(map(" ".join, clauses)), dtype=pl.String)}
    )


def _warn(ids: list[str], cause: str) -> None:
    if ids:
        named = ", ".join(repr(name[:60]) for name in ids[:_MOST_NAMED])
        more = f" and {len(ids) - _MOST_NAMED:,} more" if len(ids) > _MOST_NAMED else ""
        which = f"the {'query' if len(ids) == 1 else 'queries'} {named}{more}"
        log.warning(f"No hits: {cause.format(which)}.")

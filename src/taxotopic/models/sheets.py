"""Which documents a person should check, and what a sheet shows of them."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from taxotopic._linalg.topk import best_in_rows
from taxotopic.corpus import Shard
from taxotopic.labels.cells import shortest_names
from taxotopic.labels.locating import text_key
from taxotopic.models.fitted import Fitted
from taxotopic.models.verdicts import Verdicts
from taxotopic.tagging.tree import Tree

SHEET = pl.Schema(
    {"id": pl.String, "text": pl.String, "suggested": pl.String, "score": pl.Float64, "evidence": pl.String}
)
_CELL_CHARACTERS = 16_000  # A cell holds 32,767 of UTF-16, in which a character may take two.
_SUGGESTIONS = 3
_SPARE = 4  # A shard offers this many times the documents that are wanted, since some will be copies.


def for_measuring(fitted: Fitted, shards: Iterable[Shard], size: int, seed: int) -> pl.DataFrame:
    """A random sample in random order, so that its first rows are one too.

    The suggestions are in alphabetical order and have no score, so as not to lead the checker.
    """
    generator = np.random.default_rng([seed, 0, 1])  # Apart from the stream that draws a fit's sample.
    drawn = pl.DataFrame(schema={"id": pl.String, "text": pl.String, "lot": pl.Float64})
    for shard in shards:
        lots = generator.random(len(shard))
        rows = np.argsort(lots)[:size]
        drawn = drawn.vstack(_documents(shard, rows).with_columns(lot=lots[rows])).sort("lot").head(size)
    if drawn.is_empty():
        return SHEET.to_frame()
    likely = best_in_rows(
        Verdicts(fitted, Shard(drawn.drop("lot"), fitted.analyser)).chances_if_any, _SUGGESTIONS
    )
    names = _names(fitted.tree)
    suggested = [
        "; ".join(sorted((names[topic] for topic in topics), key=str.casefold)) or None
        for topics in np.split(likely.indices, likely.indptr[1:-1])
    ]
    return _shown(drawn.with_columns(pl.Series("suggested", suggested), score=None, evidence=None))


def doubtful(verdicts: Verdicts, size: int, generator: np.random.Generator) -> pl.DataFrame:
    """A shard's offer to `for_teaching`.

    A document's doubt is the sum of p (1 − p) over its topics. It is scaled at random by up to a half,
    since the very most doubtful documents are often alike, or are noise.
    """
    shard, tree, chances = verdicts.shard, verdicts.fitted.tree, verdicts.chances
    doubts = (chances - chances.power(2)).sum(axis=1) * generator.uniform(0.5, 1, len(shard))
    is_useful = np.diff(shard.analysis.offsets) > 0
    is_useful[list(verdicts.taught)] = False
    names = dict(zip(tree.ids, _names(tree), strict=True))
    tags = verdicts.labels.group_by("id", maintain_order=True).agg(
        pl.col("topic")
        .replace_strict(names, default=None)
        .str.join("; ")
        .replace("", "none")
        .alias("suggested"),
        pl.col("score", "evidence").first(),
    )
    tags = tags.with_row_index("row").with_columns(
        doubt=doubts, nearest=verdicts.chances_if_any.argmax(axis=1)
    )
    offered = _spread(tags.filter(is_useful), _SPARE * size)
    texts = _documents(shard, offered["row"].to_numpy())["text"]
    return offered.with_columns(texts, pl.Series("key", map(text_key, texts), pl.UInt64))


def for_teaching(offers: Iterable[pl.DataFrame], size: int) -> pl.DataFrame:
    """The most useful documents first, each text once."""
    chosen = None
    for offer in offers:
        joined = offer if chosen is None else chosen.vstack(offer)
        chosen = _spread(joined.unique("key", keep="first", maintain_order=True), size)
    return SHEET.to_frame() if chosen is None else _shown(chosen)


def _spread(documents: pl.DataFrame, size: int) -> pl.DataFrame:
    """The first by doubt / √n, for the n-th most doubtful document of its nearest topic."""
    turn = pl.col("doubt").rank("ordinal", descending=True).over("nearest")
    return documents.sort(pl.col("doubt") / turn.sqrt(), descending=True, maintain_order=True).head(size)


def _documents(shard: Shard, rows: np.ndarray) -> pl.DataFrame:
    texts = pl.Series("text", [shard.texts[row] for row in rows.tolist()], pl.String)
    return pl.DataFrame([shard.rows["id"].gather(rows), texts])


def _names(tree: Tree) -> list[str]:
    return tree.in_order(shortest_names(tree.taxonomy))


def _shown(documents: pl.DataFrame) -> pl.DataFrame:
    return documents.select(SHEET.names()).cast(SHEET).with_columns(pl.col("text").str.head(_CELL_CHARACTERS))

"""Which documents a person should check, and what a sheet shows of them."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from taxotopic._linalg.dense import unit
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
_POOL = 3000  # The documents that are compared with each other.
_LEAST_DOUBT = 1e-4


def random_sample(shards: Iterable[Shard], size: int, seed: int) -> pl.DataFrame:
    """The `id` and `text` of a random sample in random order, so that its first rows are one too."""
    generator = np.random.default_rng([seed, 0, 1])  # Apart from the stream that draws a fit's sample.
    drawn = pl.DataFrame(schema={"id": pl.String, "text": pl.String, "lot": pl.Float64})
    for shard in shards:
        lots = generator.random(len(shard))
        rows = np.argsort(lots)[:size]
        drawn = drawn.vstack(_documents(shard, rows).with_columns(lot=lots[rows])).sort("lot").head(size)
    return drawn.drop("lot")


def for_measuring(fitted: Fitted, shards: Iterable[Shard], size: int, seed: int) -> pl.DataFrame:
    """A `random_sample`. Its suggestions are alphabetical and have no score, so as not to lead."""
    drawn = random_sample(shards, size, seed)
    if drawn.is_empty():
        return SHEET.to_frame()
    likely = best_in_rows(Verdicts(fitted, Shard(drawn, fitted.analyser)).chances_if_any, _SUGGESTIONS)
    names = _names(fitted.tree)
    suggested = [
        "; ".join(sorted((names[topic] for topic in topics), key=str.casefold)) or None
        for topics in np.split(likely.indices, likely.indptr[1:-1])
    ]
    return _shown(drawn.with_columns(pl.Series("suggested", suggested), score=None, evidence=None))


def doubtful(verdicts: Verdicts, size: int, generator: np.random.Generator) -> pl.DataFrame:
    """A shard's offer to `for_teaching`: a sample in which a document's chance follows its doubt.

    The doubt is the sum of p (1 − p) over its topics. The sample has the highest `priority`, which is the
    doubt over a uniform random number (Duffield, Lund and Thorup 2007).
    """
    shard, tree, chances = verdicts.shard, verdicts.fitted.tree, verdicts.chances
    doubts = (chances - chances.power(2)).sum(axis=1) + _LEAST_DOUBT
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
        doubt=doubts, priority=doubts / (1 - generator.random(len(shard)))
    )
    offered = _pool(tags.filter(is_useful), _SPARE * size)
    rows = offered["row"].to_numpy()
    texts = _documents(shard, rows)["text"]
    # The further axis serves the thesis's method, which has no vectors.
    vectors = unit(np.pad(verdicts.vectors[rows], ((0, 0), (0, 1))))
    keys = pl.Series("key", map(text_key, texts), pl.UInt64)
    return offered.with_columns(texts.str.head(_CELL_CHARACTERS), keys, pl.Series("vector", vectors))


def for_teaching(offers: Iterable[pl.DataFrame], size: int) -> pl.DataFrame:
    """The most useful documents first, each text once."""
    pool = None
    for offer in offers:
        joined = offer if pool is None else pool.vstack(offer)
        pool = _pool(joined.unique("key", keep="first", maintain_order=True), size)
    if pool is None or pool.is_empty():
        return SHEET.to_frame()
    some = pool.head(_POOL)
    # A document of little doubt was lucky to be drawn, and stands for others like it.
    masses = np.maximum(some["doubt"].to_numpy(), some["priority"][-1]).astype(np.float32)
    first = _covering(some["vector"].to_numpy(), masses, some["doubt"].to_numpy(), min(size, len(some)))
    return _shown(pl.concat([some[first], pool[_POOL:size]]))


def _pool(documents: pl.DataFrame, size: int) -> pl.DataFrame:
    return documents.sort("priority", descending=True, maintain_order=True).head(max(size, _POOL))


def _covering(vectors: np.ndarray, masses: np.ndarray, doubts: np.ndarray, count: int) -> list[int]:
    """Rows that are doubtful themselves, and lie near much other doubt that no earlier row is near.

    Each has the greatest √doubt × Σ mass × (its cosine² − the best earlier one), over the documents that it
    is nearest to. That is greedy facility location. Gains only fall, so only the leader's is worked out anew.
    """
    closeness = np.square((vectors @ vectors.T).clip(min=0))
    np.fill_diagonal(closeness, 1)
    covered, factors = np.zeros(len(vectors), np.float32), np.sqrt(doubts)
    gains = np.full(len(vectors), np.inf)
    chosen: list[int] = []
    while len(chosen) < count:
        row = int(gains.argmax())
        gains[row] = factors[row] * ((closeness[row] - covered).clip(min=0) @ masses)
        if gains[row] >= gains.max():
            chosen.append(row)
            covered, gains[row] = np.maximum(covered, closeness[row]), -1
    return chosen


def _documents(shard: Shard, rows: np.ndarray) -> pl.DataFrame:
    texts = pl.Series("text", [shard.texts[row] for row in rows.tolist()], pl.String)
    return pl.DataFrame([shard.rows["id"].gather(rows), texts])


def _names(tree: Tree) -> list[str]:
    return tree.in_order(shortest_names(tree.taxonomy))


def _shown(documents: pl.DataFrame) -> pl.DataFrame:
    return documents.select(SHEET.names()).cast(SHEET).with_columns(pl.col("text").str.head(_CELL_CHARACTERS))

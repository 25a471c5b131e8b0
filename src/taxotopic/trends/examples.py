"""The bounded sample from which a period's words and headlines come.

A table of examples has the columns `slice topic key score weight text`. A cell is one topic in one slice.
Its examples are the documents with the least keys, a fair sample in any order of the input, and each
stands for `weight` documents. Its surest few are kept too, as headlines, with a weight of zero.
"""

import zlib
from collections.abc import Iterable

import numpy as np
import polars as pl

from taxotopic.models.wording import headlines_of
from taxotopic.tagging.tree import Tree
from taxotopic.trends.settings import TRACKING

CELL = "slice", "topic"
_SUREST = 2 * TRACKING.headlines  # Some may be copies.


def keys_of(ids: pl.Series) -> pl.Series:
    return pl.Series("key", [zlib.crc32(name.encode()) for name in ids.to_list()], pl.UInt32)


def thinned(examples: pl.DataFrame, most: int) -> pl.DataFrame:
    """Up to `most` weighted examples for each cell, in order. Thinning parts first changes nothing."""
    place = pl.int_range(pl.len()).over(CELL)
    is_sampled = pl.col("place") < most
    weight = pl.col("weight").sum().round().over(CELL) / is_sampled.sum().over(CELL)
    return (
        examples.sort(*CELL, "key", maintain_order=True)
        .with_columns(place=place)
        .with_columns(weight=weight * is_sampled)
        .filter(is_sampled | ((-pl.col("score")).rank("ordinal").over(CELL) <= _SUREST))
        .drop("place")
    )


def merged(parts: Iterable[pl.DataFrame], most: int) -> pl.DataFrame:
    """The examples of many shards, thinned whenever enough have come to be worth it."""
    held: list[pl.DataFrame] = []
    for part in parts:
        held.append(part)
        if sum(map(len, held[1:])) > TRACKING.documents_at_once:
            held = [thinned(pl.concat(held), most)]
    return thinned(pl.concat(held), most)


def headlines(examples: pl.DataFrame, tree: Tree) -> pl.DataFrame:
    """`slice topic headlines`, of the surest documents of each topic and those below it."""
    lineages = tree.lineages[examples["topic"].to_numpy()]
    rows, levels = np.nonzero(lineages >= 0)
    spread = examples.select("slice", "key", "score").with_row_index("row")[rows]
    surest = (
        spread.with_columns(topic=lineages[rows, levels])
        .sort(-pl.col("score"), "key", maintain_order=True)
        .filter(pl.int_range(pl.len()).over(CELL) < _SUREST)
    )
    shown = surest["row"].unique().sort()
    lines = headlines_of(examples["text"].gather(shown)).gather(shown.search_sorted(surest["row"]))
    distinct = pl.col("headlines").unique(maintain_order=True).head(TRACKING.headlines)
    return surest.with_columns(headlines=lines).group_by(CELL, maintain_order=True).agg(distinct)

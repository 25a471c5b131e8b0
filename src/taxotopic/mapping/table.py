"""The table of matches."""

from collections.abc import Iterable
from typing import NamedTuple

import polars as pl

from taxotopic.tagging.tree import Tree

_COLUMNS = pl.Schema(
    {"topic": pl.String, "title": pl.String, "rank": pl.Int64, "match": pl.String, "match_title": pl.String}
    | {"relation": pl.String, "score": pl.Float64}
)


class Row(NamedTuple):
    """`topic` and `match` are numbers in their trees."""

    topic: int
    rank: int
    match: int | None
    relation: str | None
    score: float | None


def table_of(rows: Iterable[Row], source: Tree, target: Tree) -> pl.DataFrame:
    cells = [
        (
            source.ids[topic],
            source.titles[topic],
            rank,
            *((None, None) if match is None else (target.ids[match], target.titles[match])),
            relation,
            None if score is None else round(score, 4),
        )
        for topic, rank, match, relation, score in rows
    ]
    return pl.DataFrame(cells, _COLUMNS, orient="row")

"""The shapes of `classify`'s table: with the user's own columns, and with a column for each topic."""

import numpy as np
import polars as pl

from taxotopic.corpus import Shard
from taxotopic.errors import InputError
from taxotopic.io.keeping import unused_name
from taxotopic.models.verdicts import tagged_with
from taxotopic.tagging.tree import Tree

_MOST_COLUMNS = 2000


def with_own_columns(table: pl.DataFrame, shard: Shard, schema: pl.Schema | None) -> pl.DataFrame:
    """`table` has one or more rows for each of the shard's documents, in order."""
    columns = shard.kept_as(schema)
    if not columns:
        return table
    rows, names = table["id"].rle_id(), list(table.columns)
    for column in columns:
        names.append(unused_name(column.name, names))
    return table.hstack(
        [column.gather(rows).alias(name) for column, name in zip(columns, names[table.width :], strict=True)]
    )


def check_width(tree: Tree) -> None:
    if len(tree) > _MOST_COLUMNS:
        raise InputError(
            f"--wide takes at most {_MOST_COLUMNS:,} topics, and the model has {len(tree):,}. Leave it out."
        )


def widened(labels: pl.DataFrame, tree: Tree) -> pl.DataFrame:
    """A row for each document, with 1 under each topic that it has, or has one below, and else 0."""
    marks = tagged_with(labels, tree)[:, tree.number_of].astype(np.int8).toarray(order="F")
    columns = (
        pl.Series(unused_name(name, ["id"]), marks[:, place]) for place, name in enumerate(tree.taxonomy.ids)
    )
    return pl.DataFrame([labels["id"].unique(maintain_order=True), *columns])

"""The groups of `--by`, and adding up rows by group."""

from typing import TypeVar

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from taxotopic.corpus import Collection, Shard
from taxotopic.errors import InputError

Rows = TypeVar("Rows", csr_array, np.ndarray)

_MOST_ROWS = 5_000_000


def groups_of(corpus: Collection, by: str | None, topics: int) -> pl.Series | None:
    """The column's distinct values, in order. Of those that differ only in letter case, the commonest."""
    if by is None:
        return None
    schema = corpus.kept_schema([by])
    if not schema or schema.dtypes()[0].is_nested():
        raise InputError(
            f"--by {by} does not put documents in groups. Name a column of plain, shared values."
        )
    counts = pl.concat([_values(shard, schema).alias("value").value_counts() for shard in corpus])
    spelt = counts.group_by("value").sum().sort(["count", "value"], descending=[True, False])["value"]
    groups = spelt.filter(_keys(spelt).is_first_distinct()).sort(nulls_last=True).alias(schema.names()[0])
    if len(groups) * topics > _MOST_ROWS:
        raise InputError(
            f"--by {by} makes {len(groups):,} groups of {topics:,} topics. Choose a coarser column."
        )
    return groups


def group_numbers(shard: Shard, groups: pl.Series | None) -> np.ndarray:
    """Each document's place among the `groups`."""
    if groups is None:
        return np.zeros(len(shard), np.int64)
    own, known = _keys(_values(shard, groups.to_frame().schema)), _keys(groups).to_frame().with_row_index()
    found = own.to_frame().join(known, groups.name, nulls_equal=True, maintain_order="left")
    return found["index"].to_numpy().astype(np.int64)


def group_count(groups: pl.Series | None) -> int:
    """Without `--by`, all documents are one group."""
    return 1 if groups is None else len(groups)


def summed(rows: Rows, targets: np.ndarray, height: int) -> Rows:
    """`height` rows, each the sum of those that have it as their target. A target of -1 is none."""
    kept = np.flatnonzero(targets >= 0)
    return csr_array((np.ones(len(kept), np.int64), (targets[kept], kept)), (height, len(targets))) @ rows


def _keys(values: pl.Series) -> pl.Series:
    return values.str.to_lowercase() if values.dtype == pl.String else values


def _values(shard: Shard, schema: pl.Schema) -> pl.Series:
    """Spaces around a value show in no report, and are lost when a table of results is read again."""
    [column] = shard.kept_as(schema)
    return column.str.strip_chars().replace("", None) if column.dtype == pl.String else column

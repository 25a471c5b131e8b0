"""Polars operations whose fixed cost would be much of the time that one text takes."""

import numpy as np
import polars as pl


def byte_sizes(texts: pl.Series) -> np.ndarray:
    if len(texts) == 1:
        return np.array([len(texts.to_list()[0].encode())])
    return texts.str.len_bytes().to_numpy()


def taken(column: pl.Series, rows: np.ndarray) -> pl.Series:
    """The values in these `rows`. Unlike `gather`, it needs none of Polars' threads."""
    if len(column) == 1 and len(rows):
        return column.new_from_index(0, len(rows))
    return column.slice(int(rows[0]), 1) if len(rows) == 1 else column[rows]

"""How a function that makes a long table hands it over.

Without `output` it returns the table. With `output`, a file or "-" for standard output, the rows
are written there as they are made, and the table that is returned has only the columns.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from taxotopic._runtime.storage import PathLike
from taxotopic.errors import InputError
from taxotopic.io import check_output, write_table


def check_destination(output: PathLike | None) -> None:
    check_output(_file(output))


def _file(output: PathLike | None) -> PathLike | None:
    return None if str(output) == "-" else output


def deliver(
    batches: Iterator[pl.DataFrame], output: PathLike | None, schema: pl.Schema | None = None
) -> pl.DataFrame:
    """Hand over a long table. `schema` gives the columns where there may be no batch."""
    first = next(batches, None)
    first = pl.DataFrame(schema=schema) if first is None else first
    if output is None:
        # Unlike `pl.concat`, this needs none of Polars' threads, which a forked child lacks.
        return reduce(pl.DataFrame.vstack, batches, first)
    write_table(chain([first], batches), _file(output))
    return first.clear()


def deliver_whole(table: pl.DataFrame, output: PathLike | None) -> pl.DataFrame:
    """A short table is returned with its rows, whether or not it is written."""
    deliver(iter([table]), output)
    return table


def one_for_each(docs: Any, results: np.ndarray) -> np.ndarray:
    """Results have no ids here, so a row that was no document would shift all those after it."""
    if hasattr(docs, "shape") and docs.shape[0] != len(results):
        raise InputError(
            "The table has rows with neither an id nor a text. Drop them, or give only the texts."
        )
    return results

"""Rankings in TREC's run format, which trec_eval and `evaluate search` read."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from taxotopic.errors import InputError
from taxotopic.io import replacing_result


def write_run(batches: Iterable[pl.DataFrame], path: Path, name: str) -> None:
    """Each line is: query, Q0, id, rank, score, the run's `name`."""
    with replacing_result(path) as scratch, scratch.open("wb") as file:
        for batch in batches:
            for column, owner in (("query", "query"), ("id", "document")):
                if len(spaced := batch[column].filter(batch[column].str.contains(r"\s|^$"))):
                    raise InputError(
                        f"{path}: a TREC run cannot hold the {owner} id {spaced[0]!r}, since spaces separate "
                        "its fields. Change the ids, or write a .csv or .parquet file."
                    )
            lines = batch.select("query", pl.lit("Q0").alias("Q0"), "id", "rank", "score", name=pl.lit(name))
            lines.write_csv(file, separator=" ", include_header=False, quote_style="never")

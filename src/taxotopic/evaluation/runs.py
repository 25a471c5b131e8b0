"""Runs and relevance judgements, from TREC's formats or from tables."""

import os
from collections import defaultdict
from typing import Any

import polars as pl

from taxotopic.errors import InputError
from taxotopic.evaluation.inputs import check_filled, numbers, spelled
from taxotopic.io.columns import Columns, MissingColumnError
from taxotopic.io.files import name_of, naming, opened, quoted
from taxotopic.io.small import read_columns, read_whole
from taxotopic.io.sources import format_of

_QUERY = ("query", "query id", "qid")
_DOCUMENT = ("id", "doc id", "document id", "corpus id", "docno", "document")
_RUN = spelled(["query", "id"], query=_QUERY, id=_DOCUMENT, score=["score"], rank=["rank"])
_QRELS = spelled(
    ["query", "id"], query=_QUERY, id=_DOCUMENT, relevance=["relevance", "rel", "label", "score"]
)


def read_run(source: Any, encoding: str | None = None) -> dict[str, dict[str, float]]:
    """Each query's documents and their scores. As in trec_eval, scores and not ranks give the order."""
    rows = _rows(source, _RUN, ["query", "Q0", "id", "rank", "score", "name"], encoding)
    with naming(name_of(source, "results")):
        if "score" not in rows and "rank" not in rows:
            raise InputError("there is no column named score or rank. Add one.")
        return _by_query(rows, numbers(rows["score"]) if "score" in rows else -numbers(rows["rank"]))


def read_qrels(source: Any, encoding: str | None = None) -> dict[str, dict[str, int]]:
    """Each query's judged documents. Without a relevance column, each one that is listed is relevant."""
    rows = _rows(source, _QRELS, ["query", "0", "id", "relevance"], encoding)
    with naming(name_of(source, "gold")):
        if rows.is_empty():
            raise InputError("there are no judgements. Write query, 0, id and relevance on each line.")
        grades = numbers(rows["relevance"]) if "relevance" in rows else pl.repeat(1.0, len(rows), eager=True)
        if (odd := ((grades != grades.round()) | (grades.abs() > 1000)).arg_true()).len():
            raise InputError(
                f"row {odd[0] + 1:,} has the relevance {grades[odd[0]]}. Give a grade such as 0, 1 or 2."
            )
        return _by_query(rows, grades.cast(pl.Int64))


def _rows(source: Any, columns: Columns, fields: list[str], encoding: str | None) -> pl.DataFrame:
    if not isinstance(source, str | os.PathLike):
        return read_columns(source, columns)
    with opened(source, encoding) as file:
        try:
            return read_whole(file, columns)
        except MissingColumnError:
            if format_of(file) != "text" and file.suffix != ".tsv":
                raise
        cells = pl.Series(file.lines(), dtype=pl.String).str.extract_all(r"\S+")
        if (odd := (~cells.list.len().is_in([0, len(fields)])).arg_true()).len():
            raise InputError(
                f"line {odd[0] + 1:,} is {quoted(' '.join(cells[odd[0]]))}, but TREC's format is "
                f"{' '.join(fields)!r}. Mend it, or give a table with the columns query and id."
            )
        cells = cells.filter(cells.list.len() > 0)
        return pl.DataFrame({name: cells.list.get(place) for place, name in enumerate(fields)})


def _by_query(rows: pl.DataFrame, values: pl.Series) -> dict[str, dict[str, Any]]:
    check_filled(rows, "query", "id")
    queries: dict[str, dict[str, Any]] = defaultdict(dict)
    for query, document, value in zip(rows["query"], rows["id"], values, strict=True):
        if queries[query].setdefault(document, value) != value:
            raise InputError(f"query {query} has the document {quoted(document)} twice. Remove one.")
    return dict(queries)

"""Which topics, groups and rows `chart` draws."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import polars as pl

from taxotopic._runtime.workers import Workers
from taxotopic.api.planning import plan_for
from taxotopic.api.trends import group_column
from taxotopic.errors import InputError
from taxotopic.io import Reading
from taxotopic.io.keeping import unused_name
from taxotopic.trends.settings import COLUMNS

# Whatever loads Numba is imported where it is used, since a chart of a table runs no kernel.
if TYPE_CHECKING:
    from taxotopic.api.applying import ModelSource
    from taxotopic.api.corpora import Documents, ReadingOptions
    from taxotopic.models.saving import Handle

_GROUPS = 6  # How many of the largest a chart shows unless told which.


def tracked(
    handle: Handle,
    docs: Documents,
    ids: list[str],
    every: str | None,
    by: str | None,
    checked: Any,
    reading: ReadingOptions,
    workers: Workers,
) -> pl.DataFrame:
    """The rows of `track` for these topics, by `every` or a period that suits. Without dates, `count`'s."""
    from taxotopic.api.applying import paced
    from taxotopic.api.corpora import collect
    from taxotopic.counting.table import count_table
    from taxotopic.labels.reading import read_checked
    from taxotopic.trends.tracking import track_stream

    collection = collect(docs, handle.saved.analyser.language, reading | {"keep": by}, workers, dates=True)
    if every is None and not any("date" in shard.rows for shard in collection):
        labels = read_checked(checked, Reading(**reading), handle.saved.tree.taxonomy)
        table = count_table(handle, collection, paced(handle, collection, workers), by, labels, None, workers)
        group = {} if by is None else {table.columns[0]: unused_name(table.columns[0], COLUMNS)}
        return table.rename(group).filter(pl.col("topic").is_in(ids))
    every, plan = plan_for(collection, handle.saved.tree, every, by, checked, reading)
    trends = every and track_stream(handle, paced(handle, collection, workers), plan, 1, workers)
    if not trends:
        raise InputError("No document has a date. Name the column of dates with --date.")
    return pl.concat(table.filter(pl.col("topic").is_in(ids)) for table in trends.tables())


def chosen_topics(model: ModelSource, names: list[str], most: int) -> pl.DataFrame:
    """`topic title documents` of the named topics, or of the largest at the top level."""
    from taxotopic.api.applying import handle_of

    fitted = handle_of(model).fitted
    tree = fitted.tree
    table = pl.DataFrame({"topic": tree.ids, "title": tree.titles, "documents": fitted.profile["documents"]})
    if names:
        return _told_apart(
            table[list(dict.fromkeys(int(tree.number_of[tree.taxonomy.find(n)]) for n in names))]
        )
    depth = 2 if (tree.depths == 1).sum() == 1 and len(tree) > 1 else 1  # A lone root holds everything.
    level = table.filter(tree.depths == depth)
    return _told_apart(level.sort("documents", descending=True, maintain_order=True).head(most))


def chosen_ids(table: pl.DataFrame, names: list[str], most: int) -> list[str]:
    if "total" in table and not table["total"].sum():
        raise InputError("The table of trends counts no documents, so there is nothing to chart.")
    size = (pl.col("share") * (pl.col("total") if "total" in table else 1)).sum()
    known = table.group_by("topic", "title", maintain_order=True).agg(size=size)
    known = known.sort("size", descending=True, maintain_order=True)
    ids = [] if names else known["topic"].head(most).to_list()
    for name in names:
        found = known.filter(topic=name)["topic"].to_list() or [
            topic for topic, title, _ in known.rows() if title.casefold() == name.strip().casefold()
        ]
        if not found:
            raise InputError(
                f"The table has no topic {name!r}. Give a title or id, such as {known['title'][0]!r}."
            )
        ids += found
    return list(dict.fromkeys(ids))


def curves(table: pl.DataFrame, ids: list[str], wanted: list[str]) -> tuple[pl.DataFrame, int]:
    """The rows that a chart takes, and the number of groups that were left out unasked."""
    rows = _told_apart(pl.DataFrame({"topic": ids}).join(table, "topic", maintain_order="left_right"))
    size = "total" if "period" in table else "documents"
    columns = [
        name
        for name in ("period", "title", "share", "low", "high", size, "partial", "differs")
        if name in table
    ]
    if (column := group_column(table)) is None:
        if wanted:
            raise InputError("This table has no groups. Make it with --by, or leave out --group.")
        return rows.select(columns), 0
    rows = rows.select(*columns, group=pl.col(column).cast(pl.String).fill_null("(none)"))
    sizes = rows.group_by("group").agg(pl.sum(size)).sort(-pl.col(size), "group")
    wanted = [name.strip() or "(none)" for name in wanted]
    if unknown := [name for name in wanted if name not in sizes["group"]]:
        raise InputError(f"The table has no group {unknown[0]!r}. Give one such as {sizes['group'][0]!r}.")
    chosen = pl.DataFrame({"group": list(dict.fromkeys(wanted)) or sizes["group"].head(_GROUPS)})
    return chosen.join(rows, "group", maintain_order="left_right"), 0 if wanted else len(sizes) - len(chosen)


def _told_apart(table: pl.DataFrame) -> pl.DataFrame:
    """With its id after each title that several topics have."""
    is_shared = pl.col("topic").n_unique().over("title") > 1
    return table.with_columns(
        title=pl.when(is_shared).then(pl.format("{} ({})", "title", "topic")).otherwise("title")
    )

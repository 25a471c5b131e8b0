"""The documents behind one point of a trend."""

from collections.abc import Iterable
from datetime import date
from functools import partial

import polars as pl

from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Shard
from taxotopic.errors import InputError, log
from taxotopic.io.columns import as_text
from taxotopic.io.files import quoted
from taxotopic.models.saving import Handle
from taxotopic.models.wording import headlines_of
from taxotopic.trends.calendar import period_of
from taxotopic.trends.tallying import Plan


def documents_behind(
    handle: Handle,
    shards: Iterable[Shard],
    plan: Plan,
    topic: int,
    day: date,
    group: object,
    workers: Workers,
) -> pl.DataFrame:
    """`id date score headline` of the documents tagged with a topic or one below it, surest first."""
    period, number = period_of(pl.Series([day]), plan.every)[0], _number_of(group, plan.groups)
    found = workers.map_shards(partial(_behind, handle, plan, topic, period, number), shards)
    frames = [frame for frame in workers.progress(found, "Reading") if frame is not None]
    if not frames:
        raise InputError(
            f"No document{' of that group' * (plan.groups is not None)} is dated in the {plan.every} of "
            f"{period}. Check --period and the dates."
        )
    log.info(f"Tagged in the {plan.every} from {period}: {sum(map(len, frames)):,}. --every sets that span.")
    return pl.concat(frames).sort("score", descending=True, maintain_order=True)


def _number_of(group: object, groups: pl.Series | None) -> int:
    """A group is named by its value, or as a table of trends spells it."""
    if groups is None:
        return 0
    spellings = as_text(groups).fill_null("").to_list()
    for number, value in enumerate(groups):
        if group in (value, str(value)) or str(group).lower() == spellings[number].lower():
            return number
    raise InputError(f"There is no group {quoted(str(group))}. Give one such as {quoted(spellings[0])}.")


def _behind(
    handle: Handle, plan: Plan, topic: int, period: date, group: int, shard: Shard
) -> pl.DataFrame | None:
    rows = plan.places(shard).with_row_index().filter(period=period, group=group)["index"]
    if rows.is_empty():
        return None
    fitted = handle.fitted
    documents = shard.rows.with_columns(shard.text_column)[rows]
    below = fitted.tree.ids[topic : fitted.tree.ends[topic]]
    tags = fitted.classify(Shard(documents, fitted.analyser)).filter(pl.col("topic").is_in(below))
    chosen = documents.join(tags.group_by("id").agg(pl.max("score")), "id", maintain_order="left")
    return chosen.select("id", "date", "score", headline=headlines_of(chosen["text"]))

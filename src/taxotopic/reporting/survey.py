"""One pass over the documents, which keeps only counts, each topic's best few and samples of the rest."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from taxotopic.corpus import Shard
from taxotopic.counting.census import Census
from taxotopic.counting.groups import group_count, group_numbers, summed
from taxotopic.models.themes import MOST_DOCUMENTS
from taxotopic.models.wording import headlines_of
from taxotopic.reporting.settings import PAGE

_DAYS = pl.Schema({"period": pl.Date, "total": pl.Int64})


@dataclass(frozen=True)
class Survey:
    """`totals`, `untagged` and `sizes` (× topics) count each group's documents, and `days` the dated ones.

    `typical` has `number merit evidence id date text headline`, each topic's best first. `listing` has
    `document number score evidence random_key id date group headline` for each tag of some documents, where
    the number of no topic is -1. `untagged_sample` has the `text` of the untagged documents with the lowest
    `random_key`, so it stays uniform when merged. There is a `census` of the groups if a sample was checked.
    """

    empty: int
    totals: np.ndarray
    untagged: np.ndarray
    sizes: csr_array
    days: pl.DataFrame
    typical: pl.DataFrame
    listing: pl.DataFrame
    untagged_sample: pl.DataFrame
    census: Census | None = None

    def __add__(self, other: "Survey") -> "Survey":
        return Survey(
            self.empty + other.empty,
            self.totals + other.totals,
            self.untagged + other.untagged,
            self.sizes + other.sizes,
            pl.concat([self.days, other.days]).group_by("period").sum().sort("period"),
            _distinct_best(pl.concat([self.typical, other.typical]), _wanted(self.sizes.shape[1])),
            pl.concat([self.listing, other.listing]),
            pl.concat([self.untagged_sample, other.untagged_sample])
            .sort("random_key", maintain_order=True)
            .head(MOST_DOCUMENTS),
            self.census + other.census if self.census and other.census else None,
        )


def survey_shard(
    shard: Shard,
    first: int,
    corpus_size: int,
    column: pl.Series | None,
    tags: pl.DataFrame,
    tagged: csr_array,
) -> Survey:
    """`first` is the shard's position in its corpus, and `column` has the groups' values.

    `tags` has `row number score evidence merit`, with the number -1 for a document that has no topic.
    `tagged` is documents × topics, with ancestors.
    """
    groups, count = group_numbers(shard, column), group_count(column)
    lengths, wanted = np.diff(shard.analysis.offsets), _wanted(tagged.shape[1])
    random_keys = np.random.default_rng(first).random(len(shard))
    fullness = np.minimum(lengths[tags["row"].to_numpy()] / PAGE.full_length, 1)
    members = tags.with_columns(pl.col("merit") * pl.Series(fullness)).filter(pl.col("number") >= 0)
    # Twice as many as wanted, since the surest documents are often copies of each other.
    best = _best_of(members, 2 * wanted)
    rows, texts = shard.rows[best["row"]], _texts_at(shard, best["row"].to_numpy())
    typical = best.select("number", "merit", "evidence").with_columns(
        id=rows["id"], date=_days_of(rows), text=texts, headline=headlines_of(texts)
    )
    untagged = tags.filter(pl.col("number") < 0)["row"].to_numpy()
    worded = untagged[lengths[untagged] > 0]
    drawn = worded[np.argsort(random_keys[worded])[:MOST_DOCUMENTS]]
    listing = _listing(shard, corpus_size, tags, random_keys)
    return Survey(
        int((lengths == 0).sum()),
        np.bincount(groups, minlength=count),
        np.bincount(groups[untagged], minlength=count),
        summed(tagged, groups, count),
        count_days([shard]),
        _distinct_best(typical, wanted),
        listing.with_columns(pl.col("document") + first, group=groups[listing["document"].to_numpy()]),
        pl.DataFrame({"random_key": random_keys[drawn], "text": _texts_at(shard, drawn)}),
    )


def _listing(shard: Shard, corpus_size: int, tags: pl.DataFrame, random_keys: np.ndarray) -> pl.DataFrame:
    """The shard's fair part of the documents from which the page's are chosen."""
    most = -(-PAGE.most_listed * len(shard) // corpus_size)
    tags = tags.select("number", "score", "evidence", document=pl.col("row").cast(pl.Int64))
    tags = tags.with_columns(random_key=random_keys[tags["document"].to_numpy()])
    if most < len(shard):
        tags = tags.filter(turns_of(tags) < most)
    at = tags["document"].to_numpy()
    rows = shard.rows[at]
    return tags.with_columns(id=rows["id"], date=_days_of(rows), headline=headlines_of(_texts_at(shard, at)))


def turns_of(listing: pl.DataFrame) -> pl.Series:
    """Each row's document's turn, from 0. Topics draw one at random in rotation, so small ones stay whole."""
    draws = listing.with_columns(turn=pl.col("random_key").rank("ordinal").over("number"))
    firsts = draws.with_columns(pl.min("turn").over("document"))
    return firsts.select(turn=pl.struct("turn", "random_key").rank("dense") - 1).to_series()


def with_merits(tags: pl.DataFrame, words: list[list[str]]) -> pl.DataFrame:
    """For `survey_shard`, from `Verdicts.tags` and each topic's words.

    Many tags are equally sure, so those whose evidence heads their topic's words have more merit.
    """
    tags = tags.rename({"topic": "number"})
    listed = pl.DataFrame(
        [(number, word, 1 / (rank + 2)) for number, own in enumerate(words) for rank, word in enumerate(own)],
        {"number": pl.Int32, "word": pl.String, "worth": pl.Float64},
        orient="row",
    )
    spoken = tags.select("number", word=pl.col("evidence").str.split(", ")).with_row_index("tag")
    found = spoken.explode("word").join(listed, ["number", "word"], maintain_order="left")
    worth = np.bincount(found["tag"], found["worth"], len(tags))
    return tags.with_columns(merit=pl.col("score") + PAGE.usual_bonus * pl.Series(worth))


def count_days(shards: Iterable[Shard]) -> pl.DataFrame:
    """`period total`: the number of documents on each day that has any, in order."""
    counts = [
        shard.rows.group_by(period=pl.col("date").cast(pl.Date)).agg(total=pl.len().cast(pl.Int64))
        for shard in shards
        if "date" in shard.rows.columns
    ]
    return (
        pl.concat([pl.DataFrame(schema=_DAYS), *counts]).drop_nulls().group_by("period").sum().sort("period")
    )


def _best_of(rows: pl.DataFrame, most: int) -> pl.DataFrame:
    """The rows with the highest `merit` in each topic, best first. Of equals, the earlier is kept."""
    ranked = rows.sort("merit", descending=True, maintain_order=True)
    return ranked.filter(pl.int_range(pl.len()).over("number") < most)


def _days_of(rows: pl.DataFrame) -> pl.Series | pl.Expr:
    return rows["date"].cast(pl.Date) if "date" in rows.columns else pl.lit(None, pl.Date)


def _texts_at(shard: Shard, rows: np.ndarray) -> pl.Series:
    texts, most = (shard.texts[row] for row in rows.tolist()), PAGE.text_length
    return pl.Series([text[:most] + "…" * (len(text) > most) for text in texts], dtype=pl.String)


def _wanted(topics: int) -> int:
    return min(max(PAGE.most_typical // topics, 2), PAGE.typical)


def _distinct_best(typical: pl.DataFrame, most: int) -> pl.DataFrame:
    distinct = pl.struct("number", pl.col("headline").str.to_lowercase()).is_first_distinct()
    return _best_of(typical.sort("merit", descending=True, maintain_order=True).filter(distinct), most)

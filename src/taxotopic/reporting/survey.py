"""One pass over the documents, which keeps only counts, each topic's best few and a sample of the rest."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Shard
from taxotopic.models.fitted import Fitted
from taxotopic.models.themes import MOST_DOCUMENTS, find_themes
from taxotopic.models.verdicts import documents_under
from taxotopic.models.wording import headlines_of
from taxotopic.reporting.findings import Findings
from taxotopic.reporting.settings import PAGE
from taxotopic.reporting.timeline import Timeline
from taxotopic.trends.results import Trends

_DAYS = pl.Schema({"period": pl.Date, "total": pl.Int64})


@dataclass(frozen=True)
class Survey:
    """`sizes` counts the documents in each topic's subtree, and `days` the dated ones, as `period total`.

    `typical` has `number merit evidence id date text headline`, each topic's best first. `untagged_sample`
    has the `text` of the untagged documents with the lowest `random_key`, so it stays uniform when merged.
    """

    read: int
    empty: int
    untagged: int
    sizes: np.ndarray
    days: pl.DataFrame
    typical: pl.DataFrame
    untagged_sample: pl.DataFrame

    def __add__(self, other: "Survey") -> "Survey":
        return Survey(
            self.read + other.read,
            self.empty + other.empty,
            self.untagged + other.untagged,
            self.sizes + other.sizes,
            pl.concat([self.days, other.days]).group_by("period").sum().sort("period"),
            _distinct_best(pl.concat([self.typical, other.typical]), _wanted(len(self.sizes))),
            pl.concat([self.untagged_sample, other.untagged_sample])
            .sort("random_key", maintain_order=True)
            .head(MOST_DOCUMENTS),
        )


def survey_shard(shard: Shard, sizes: np.ndarray, members: pl.DataFrame, untagged: np.ndarray) -> Survey:
    """`members` has `row number score evidence`, and `untagged` the rows that have no topic."""
    lengths, wanted = np.diff(shard.analysis.offsets), _wanted(len(sizes))
    fullness = np.minimum(lengths[members["row"].to_numpy()] / PAGE.full_length, 1)
    # Twice as many as wanted, since the surest documents are often copies of each other.
    best = best_of(members.with_columns(merit=pl.col("score") * pl.Series(fullness)), "number", 2 * wanted)
    rows, texts = shard.rows[best["row"]], texts_at(shard, best["row"].to_numpy())
    dates = rows["date"].cast(pl.Date) if "date" in rows.columns else pl.lit(None, pl.Date)
    typical = best.select("number", "merit", "evidence").with_columns(
        id=rows["id"], date=dates, text=texts, headline=headlines_of(texts)
    )
    left, untagged = len(untagged), untagged[lengths[untagged] > 0]
    random_keys = np.random.default_rng(len(shard.analysis.tokens)).random(len(untagged))
    drawn = np.argsort(random_keys)[:MOST_DOCUMENTS]
    sample = pl.DataFrame({"random_key": random_keys[drawn], "text": texts_at(shard, untagged[drawn])})
    empty = int((lengths == 0).sum())
    return Survey(
        len(shard), empty, left, sizes, count_days([shard]), _distinct_best(typical, wanted), sample
    )


def survey_tags(fitted: Fitted, shard: Shard, labels: pl.DataFrame) -> Survey:
    """Survey a shard from its `labels`, the table of `classify`."""
    tree = fitted.tree
    number = pl.col("topic").replace_strict(tree.ids, range(len(tree)), default=-1, return_dtype=pl.Int32)
    tags = labels.select("score", "evidence", number=number).with_row_index("row")
    numbers = tags["number"].to_numpy()
    rows = (labels["rank"] == 1).cum_sum().to_numpy() - 1
    sizes = documents_under(rows, numbers, len(shard), tree).sum(axis=0).astype(np.int64)
    members = _favouring_usual(tags.filter(numbers >= 0), fitted.profile["words"])
    return survey_shard(shard, sizes, members.with_columns(row=rows[numbers >= 0]), rows[numbers < 0])


def _favouring_usual(members: pl.DataFrame, words: list[list[str]]) -> pl.DataFrame:
    """Many tags are equally sure. Raise the scores of those whose evidence heads their topic's words."""
    listed = pl.DataFrame(
        [(number, word, 1 / (rank + 2)) for number, own in enumerate(words) for rank, word in enumerate(own)],
        {"number": pl.Int32, "word": pl.String, "worth": pl.Float64},
        orient="row",
    )
    spoken = members.select("row", "number", word=pl.col("evidence").str.split(", ")).explode("word")
    found = spoken.join(listed, ["number", "word"], maintain_order="left")
    worth = np.bincount(found["row"], found["worth"], members["row"].to_numpy().max(initial=0) + 1)
    return members.with_columns(pl.col("score") + PAGE.usual_bonus * pl.Series(worth[members["row"]]))


def tagging_findings(fitted: Fitted, survey: Survey, trends: Trends | None, workers: Workers) -> Findings:
    tree = fitted.tree
    topics = pl.DataFrame(
        {
            "topic": tree.ids,
            "title": tree.titles,
            "parent": tree.parents,
            "description": tree.descriptions,
            "documents": survey.sizes,
            "words": pl.Series(fitted.profile["words"], dtype=pl.List(pl.String)),
            "warning": pl.Series(fitted.profile["warnings"], dtype=pl.String),
        }
    )
    untagged, sample = survey.untagged, Shard(survey.untagged_sample, fitted.analyser)
    themes = (
        find_themes(sample, np.arange(len(sample)), untagged - survey.empty, workers) if len(sample) else []
    )
    timeline = None if trends is None else Timeline.of(trends)
    return Findings(
        True, fitted.analyser, topics, survey.typical, survey.read, untagged, themes, survey.days, timeline
    )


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


def best_of(rows: pl.DataFrame, group: str | list[str], most: int) -> pl.DataFrame:
    """The rows with the highest `merit` in each group, best first. Of equals, the earlier is kept."""
    ranked = rows.sort("merit", descending=True, maintain_order=True)
    return ranked.filter(pl.int_range(pl.len()).over(group) < most)


def texts_at(shard: Shard, rows: np.ndarray) -> pl.Series:
    texts, most = (shard.texts[row] for row in rows.tolist()), PAGE.text_length
    return pl.Series([text[:most] + "…" * (len(text) > most) for text in texts], dtype=pl.String)


def _wanted(topics: int) -> int:
    return min(max(PAGE.most_typical // topics, 2), PAGE.typical)


def _distinct_best(typical: pl.DataFrame, most: int) -> pl.DataFrame:
    distinct = pl.struct("number", pl.col("headline").str.to_lowercase()).is_first_distinct()
    return best_of(
        typical.sort("merit", descending=True, maintain_order=True).filter(distinct), "number", most
    )

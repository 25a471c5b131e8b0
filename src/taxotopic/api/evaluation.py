"""Scoring tags, rankings and trends against a gold standard."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from taxotopic._runtime.storage import PathLike
from taxotopic.errors import InputError, check_choice, check_count, log
from taxotopic.evaluation.confusions import confusions
from taxotopic.evaluation.curves import paired_curves, period_length, read_periods
from taxotopic.evaluation.distances import dtw_distance, euclidean_distance
from taxotopic.evaluation.f1 import by_topic, precision_recall_f1, with_ancestors
from taxotopic.evaluation.inputs import numbers, spelled
from taxotopic.evaluation.ranking import USUAL_MEASURES, score_queries
from taxotopic.evaluation.runs import read_qrels, read_run
from taxotopic.evaluation.significance import paired_t_test
from taxotopic.evaluation.tags import implied_taxonomy, positions
from taxotopic.io import Reading, check_output, read_table, write_table
from taxotopic.io.files import name_of, naming, quoted
from taxotopic.io.small import read_columns
from taxotopic.labels.reading import TEACHING, TOPIC_COLUMNS, Labels, read_labels
from taxotopic.labels.votes import tally
from taxotopic.taxonomies import Taxonomy
from taxotopic.taxonomies.names import plain_number

_OPTIONS = {
    "labels": ("taxonomy", "top", "topics", "docs"),
    "search": ("against", "measure"),
    "trends": ("taxonomy", "date-format"),
}


@dataclass(frozen=True, repr=False)
class Evaluation:
    measures: pl.DataFrame
    details: pl.DataFrame  # The confusions, each query's values, or each topic's distances.
    topics: pl.DataFrame | None = None  # Of labels: each topic's precision and recall, with intervals.

    def __repr__(self) -> str:
        with pl.Config(tbl_rows=50):
            return repr(self.measures)


def evaluate(
    kind: str,
    found: Any,
    gold: Any,
    *,
    taxonomy: Any = None,
    top: int | None = None,
    against: Any = None,
    measure: str | Sequence[str] | None = None,
    output: PathLike | None = None,
    details: PathLike | None = None,
    topics: PathLike | None = None,
    docs: Any = None,
    language: str | None = None,
    date_format: str | None = None,
    encoding: str | None = None,
) -> Evaluation:
    """Score `found` against `gold`, each a file or a table. `kind` is "labels", "search" or "trends".

    Labels and trends take their hierarchy from `taxonomy`, which may be a model. Labels are scored at
    each k up to `top`. A search is compared with the run `against`, on each ir-measures `measure`.
    `topics` is a file for each topic's precision and recall. `docs` finds the ids of gold labels by text.
    """
    check_choice("The kind of result", kind, _OPTIONS)
    given = {
        "taxonomy": taxonomy,
        "top": top,
        "topics": topics,
        "docs": docs,
        "against": against,
        "measure": measure,
        "date-format": date_format,
    }
    for option, value in given.items():
        if value is not None and option not in _OPTIONS[kind]:
            raise InputError(f"--{option} does not apply to `evaluate {kind}`. Leave it out.")
    for path in (output, details, topics):
        check_output(path)
    if taxonomy is not None:
        taxonomy = Taxonomy.read(
            getattr(taxonomy, "taxonomy", taxonomy), language=language, encoding=encoding
        )
    if kind == "labels":
        result = _labels(found, gold, docs, taxonomy, top, encoding)
    elif kind == "search":
        result = _search(found, gold, against, [measure] if isinstance(measure, str) else measure, encoding)
    else:
        result = _trends(found, gold, taxonomy, date_format, encoding)
    for table, path in ((result.measures, output), (result.details, details), (result.topics, topics)):
        if table is not None and path is not None:
            write_table(table, path)
    return result


def _labels(
    found: Any, gold: Any, docs: Any, taxonomy: Taxonomy | None, top: int | None, encoding: str | None
) -> Evaluation:
    if top is not None:
        check_count("--top", top)
    tags = read_table(found, required=["id", "topic"], optional=["rank", "title", "path"], encoding=encoding)
    labels = read_labels(gold, "gold", Reading(encoding=encoding), is_gold=True)
    taxonomy = taxonomy or implied_taxonomy(tags, labels.rows["topic"])
    judged, truth = _gold(_identified(labels, docs, tags["id"], taxonomy), taxonomy)
    with naming(labels.place):
        _check_overlap("documents", judged, tags["id"], "untagged")
    # Joins on numbers are faster than on the ids themselves.
    numbered = pl.col("id").replace_strict(judged, pl.int_range(len(judged), eager=True), default=None)
    with naming(name_of(found, "results")):
        order = (
            numbers(tags["rank"].fill_null("1")) if "rank" in tags else pl.int_range(len(tags), eager=True)
        )
        tags = tags.select(numbered, "topic", rank=order).drop_nulls("id")
        tags = positions(tags.with_columns(pl.col("rank").rank("ordinal").over("id")), taxonomy)
    lacking = len(judged) - truth["id"].n_unique()
    log.info(f"{len(judged):,} documents; the gold gives no topic to {lacking:,}.")
    if labels.blank_means_none and (labels.rows["topic"].list.len() == 0).sum() > len(labels.rows) / 2:
        log.warning(
            f"{labels.place}: most rows have no topic, which here means none. Remove any that are unchecked."
        )
    deepest = tags.select(pl.col("rank").max()).item() or 1
    rows = []
    for k in range(1, min(top or deepest, deepest) + 1):
        flat = tags.filter(pl.col("rank") <= k).drop("rank"), truth
        hierarchical = with_ancestors(flat[0], taxonomy), with_ancestors(truth, taxonomy)
        for name, sides in (("flat", flat), ("hierarchical", hierarchical)):
            for average in ("micro", "macro"):
                scores = precision_recall_f1(*sides, macro=average == "macro")
                rows.append({"k": k, "measure": name, "average": average, **scores})
    confused, paths = confusions(tags.filter(pl.col("rank") == 1), truth), pl.Series(taxonomy.paths)
    confused = confused.with_columns(
        gold=paths.gather(confused["gold"]), found=paths.gather(confused["found"])
    )
    return Evaluation(pl.DataFrame(rows), confused, by_topic(*hierarchical, taxonomy))


def _identified(labels: Labels, docs: Any, found: pl.Series, taxonomy: Taxonomy) -> Labels:
    """The labels that measure, each with an id as the results would have it."""
    is_numbered, labels = labels.rows["id"].count() == 0, labels.resolved(taxonomy)
    if labels.rows["for"].eq_missing(TEACHING).all():
        log.warning(
            f"{labels.place} was chosen for teaching, not at random, so its figures hold for no corpus."
        )
    else:
        labels = labels.without_teaching()
    if docs is not None:
        from taxotopic.api.indexing import Corpus
        from taxotopic.labels.locating import with_ids

        return with_ids(labels, Corpus.read(docs).collection)
    if is_numbered and labels.rows["text"].count():
        log.info(f"{labels.place} has no ids, so its rows are numbered. To go by their texts, give --docs.")
    ids = labels.rows["row"].cast(pl.String) if is_numbered else labels.rows["id"]
    if ids.has_nulls():
        row = labels.rows["row"].filter(ids.is_null())[0]
        raise InputError(f"{labels.place}: row {row:,} has no id. Fill it in, or remove the row.")
    ids = ids.zip_with(ids.is_in(found.implode()), pl.Series(map(plain_number, ids), dtype=pl.String))
    return replace(labels, rows=labels.rows.with_columns(id=ids))


def _gold(labels: Labels, taxonomy: Taxonomy) -> tuple[pl.Series, pl.DataFrame]:
    """The ids of the documents whose topics are all known, and rows of a place in those and a topic."""
    votes = tally(labels, labels.rows["id"], taxonomy)
    complete = votes.is_complete.nonzero()[0]
    if not len(complete):
        raise InputError(f"{labels.place} only rules topics out. Give some documents their topic, or none.")
    if partial := len(votes.firsts) - len(complete):
        log.warning(f"{labels.place}: {partial:,} documents only have topics ruled out, and are not scored.")
    documents, topics = (votes.weights[complete] > 0).nonzero()
    truth = pl.DataFrame({"id": documents, "topic": topics}).cast(pl.Int64)
    return labels.rows["id"].gather(votes.firsts[complete]), truth


def _search(
    found: Any, gold: Any, against: Any, measures: Sequence[str] | None, encoding: str | None
) -> Evaluation:
    qrels = read_qrels(gold, encoding)

    def scored(source: Any) -> pl.DataFrame:
        run = read_run(source, encoding)
        with naming(name_of(gold, "gold")):
            _check_overlap("queries", pl.Series(list(qrels)), pl.Series(list(run), dtype=pl.String), "failed")
        return score_queries(run, qrels, measures or USUAL_MEASURES)

    values = scored(found)
    if against is not None:
        values = values.with_columns(against=scored(against)["value"])
    means = values.group_by("measure", maintain_order=True).agg(pl.exclude("query").mean())
    if against is not None:
        each = values.partition_by("measure")
        p_values = pl.Series(
            [paired_t_test(rows["value"], rows["against"]) for rows in each], dtype=pl.Float64
        )
        means = means.with_columns(difference=pl.col("value") - pl.col("against"), p=p_values)
    log.info(f"{len(qrels):,} judged queries.")
    return Evaluation(means, values)


def _trends(
    found: Any, gold: Any, taxonomy: Taxonomy | None, date_format: str | None, encoding: str | None
) -> Evaluation:
    trends = read_table(
        found, required=["period", "topic", "popularity"], optional=["title"], encoding=encoding
    )
    columns = spelled(
        ["period", "topic"],
        period=["period", "date"],
        topic=TOPIC_COLUMNS,
        popularity=["popularity", "count"],
    )
    truth = read_columns(gold, columns, encoding)
    counted = "popularity" not in truth
    if counted and taxonomy is None:
        log.info("Without --taxonomy, a gold label counts toward its own topic only, not its ancestors.")
    taxonomy = taxonomy or implied_taxonomy(trends, truth["topic"])
    with naming(name_of(found, "results")):
        trends = read_periods(trends.with_columns(numbers(trends["popularity"])), date_format)
        trends, length = positions(trends, taxonomy), period_length(trends["period"])
    with naming(name_of(gold, "gold")):
        truth = read_periods(truth, date_format)
        if counted:
            truth = with_ancestors(positions(truth.with_row_index("id"), taxonomy), taxonomy)
            truth = truth.unique().with_columns(popularity=1.0)
        else:
            truth = positions(truth.with_columns(numbers(truth["popularity"])), taxonomy)
        rows = [
            (taxonomy.ids[topic], taxonomy.titles[topic], euclidean_distance(*curves), dtw_distance(*curves))
            for topic, curves in paired_curves(trends, truth, length)
        ]
        if not rows:
            raise InputError("every popularity in it is zero. Give at least one trend.")
    distances = pl.DataFrame(rows, ["topic", "title", "euclidean", "dtw"], orient="row")
    log.info(f"{len(distances):,} topics with a gold trend.")
    means = distances.select("euclidean", "dtw").mean().unpivot(variable_name="measure")
    return Evaluation(means, distances)


def _check_overlap(things: str, judged: pl.Series, found: pl.Series, verdict: str) -> None:
    absent = judged.filter(~judged.is_in(found.implode()))
    if len(absent) == len(judged):
        ids = (
            f"it has {quoted(judged[0])}, they have {quoted(found[0])}"
            if len(judged) and len(found)
            else "one is empty"
        )
        raise InputError(f"none of its {things} is in the results ({ids}). Use the same ids in both.")
    if len(absent):
        log.warning(
            f"{len(absent):,} of {len(judged):,} gold {things}, such as {quoted(absent[0])}, are not in the "
            f"results, and count as {verdict}."
        )

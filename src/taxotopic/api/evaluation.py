"""Scoring tags, rankings and trends against a gold standard."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from taxotopic._runtime.storage import PathLike
from taxotopic.errors import InputError, check_choice, check_count, log
from taxotopic.evaluation.confusions import confusions
from taxotopic.evaluation.curves import paired_curves, period_length, read_periods
from taxotopic.evaluation.distances import dtw_distance, euclidean_distance
from taxotopic.evaluation.f1 import precision_recall_f1, with_ancestors
from taxotopic.evaluation.inputs import check_filled, name_of, numbers, spelled
from taxotopic.evaluation.ranking import USUAL_MEASURES, score_queries
from taxotopic.evaluation.runs import read_qrels, read_run
from taxotopic.evaluation.significance import paired_t_test
from taxotopic.evaluation.tags import LABELS, implied_taxonomy, positions
from taxotopic.io import check_output, read_table, write_table
from taxotopic.io.files import naming, quoted
from taxotopic.io.small import read_columns
from taxotopic.taxonomies import Taxonomy

_OPTIONS = {
    "labels": ("taxonomy", "top"),
    "search": ("against", "measure"),
    "trends": ("taxonomy", "date-format"),
}


@dataclass(frozen=True, repr=False)
class Evaluation:
    measures: pl.DataFrame
    details: pl.DataFrame  # The confusions, each query's values, or each topic's distances.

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
    language: str | None = None,
    date_format: str | None = None,
    encoding: str | None = None,
) -> Evaluation:
    """Score `found` against `gold`, each a file or a table. `kind` is "labels", "search" or "trends".

    Labels and trends take their hierarchy from `taxonomy`, which may be a model. Labels are scored at
    each k up to `top`. A search is compared with the run `against`, on each ir-measures `measure`.
    """
    check_choice("The kind of result", kind, _OPTIONS)
    given = {
        "taxonomy": taxonomy,
        "top": top,
        "against": against,
        "measure": measure,
        "date-format": date_format,
    }
    for option, value in given.items():
        if value is not None and option not in _OPTIONS[kind]:
            raise InputError(f"--{option} does not apply to `evaluate {kind}`. Leave it out.")
    check_output(output)
    check_output(details)
    if taxonomy is not None:
        taxonomy = Taxonomy.read(
            getattr(taxonomy, "taxonomy", taxonomy), language=language, encoding=encoding
        )
    if kind == "labels":
        result = _labels(found, gold, taxonomy, top, encoding)
    elif kind == "search":
        result = _search(found, gold, against, [measure] if isinstance(measure, str) else measure, encoding)
    else:
        result = _trends(found, gold, taxonomy, date_format, encoding)
    for table, path in ((result.measures, output), (result.details, details)):
        if path is not None:
            write_table(table, path)
    return result


def _labels(
    found: Any, gold: Any, taxonomy: Taxonomy | None, top: int | None, encoding: str | None
) -> Evaluation:
    if top is not None:
        check_count("--top", top)
    tags = read_table(found, required=["id", "topic"], optional=["rank", "title", "path"], encoding=encoding)
    truth = read_columns(gold, spelled(["topic"], id=["id"], topic=LABELS), encoding)
    with naming(name_of(gold, "gold")):
        # Documents with no id column were numbered by row.
        truth = truth if "id" in truth else truth.with_row_index("id", 1).cast({"id": pl.String})
        check_filled(truth, "id")
        judged = truth["id"].unique(maintain_order=True)
        _check_overlap("documents", judged, tags["id"], "untagged")
        taxonomy = taxonomy or implied_taxonomy(tags, truth["topic"])
        # Joins on numbers are faster than on the ids themselves.
        numbered = pl.col("id").replace_strict(judged, pl.int_range(len(judged), eager=True), default=None)
        truth = positions(truth.with_columns(numbered), taxonomy).unique()
    with naming(name_of(found, "results")):
        order = (
            numbers(tags["rank"].fill_null("1")) if "rank" in tags else pl.int_range(len(tags), eager=True)
        )
        tags = tags.select(numbered, "topic", rank=order).drop_nulls("id")
        tags = positions(tags.with_columns(pl.col("rank").rank("ordinal").over("id")), taxonomy)
    log.info(
        f"{len(judged):,} documents; the gold gives no topic to {len(judged) - truth['id'].n_unique():,}."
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
    return Evaluation(pl.DataFrame(rows), confused)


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
        ["period", "topic"], period=["period", "date"], topic=LABELS, popularity=["popularity", "count"]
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

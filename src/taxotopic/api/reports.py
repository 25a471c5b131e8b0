"""`report` and `chart`: results to hand on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import polars as pl

from taxotopic._runtime import storage
from taxotopic._runtime.forks import check_not_forked
from taxotopic._runtime.workers import Workers
from taxotopic.api.planning import plan_for
from taxotopic.api.trends import group_column, read_trends
from taxotopic.errors import InputError, check_choice, check_count, log
from taxotopic.io import check_replaceable, replacing_result
from taxotopic.trends.calendar import PERIODS

# Whatever loads Numba is imported where it is used, since a chart of a table runs no kernel.
if TYPE_CHECKING:
    from taxotopic.api.applying import ModelSource
    from taxotopic.api.corpora import Documents, ReadingOptions
    from taxotopic.reporting.findings import Findings

_SHOWN_WORDS = 20
_LINES, _PANELS, _BARS = 6, 12, 20  # How many of the largest topics a chart shows unless told which.


def report(
    model: ModelSource,
    docs: Documents,
    output: storage.PathLike,
    *,
    title: str | None = None,
    every: str | None = None,
    by: str | None = None,
    checked: Any = None,
    fast: bool = False,
    cache: storage.PathLike | None = None,
    seed: int = 0,
    threads: int | None = None,
    cluster: str | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> Path:
    """Write one HTML page that works offline, about a model from `fit` or `lda` and some documents.

    If they have dates it shows trends by `every` day, week, month, quarter or year, or by whichever suits
    them. `by` names a column whose groups are shown side by side. `checked` is a table of labels for a random
    sample, from which the page states the tags' accuracy and corrects the shares.
    """
    from taxotopic.api.applying import handle_of
    from taxotopic.api.corpora import collect
    from taxotopic.api.lda import LDA
    from taxotopic.api.surveying import survey
    from taxotopic.tagging.tree import Tree
    from taxotopic.taxonomies import Taxonomy

    path = _checked(output, (".html", ".htm"))
    check_choice("every", "week" if every is None else every, PERIODS)
    check_count("seed", seed, least=0)
    if isinstance(model, str | Path) and storage.kind_of(model) == "lda":
        model = LDA.load(model)
    handle = None if isinstance(model, LDA) else handle_of(model, fast, cache)
    if handle is None and checked is not None:
        raise InputError("An LDA model has no titles for labels to name. Leave out --checked.")
    language = (handle.fitted if handle else model.model.require_lexicon()).analyser.language
    with Workers(threads, cluster, quiet) as workers:
        collection = collect(docs, language, reading | {"keep": by}, workers, dates=True)
        if handle is None:
            from taxotopic.reporting.mixtures import lda_findings

            table = model.topics(words=_SHOWN_WORDS)
            tree = Tree(Taxonomy.read(table.select(title="topic")))
            plan = plan_for(collection, tree, every, by, None, reading)[1]
            findings = lda_findings(table, model.mixtures, collection, plan, workers)
        else:
            every, plan = plan_for(collection, handle.saved.tree, every, by, checked, reading)
            findings, _ = survey(
                handle, collection, every, seed, workers, groups=plan.groups, sample=plan.sample
            )
    write_report(findings, title, path)
    log.info(f"Wrote a report on {len(collection):,} documents to {path}.")
    return path


def chart(
    source: Any,
    docs: Documents | None = None,
    *,
    topics: str | Sequence[str] | None = None,
    every: str | None = None,
    by: str | None = None,
    groups: str | Sequence[str] | None = None,
    checked: Any = None,
    multiples: bool = False,
    fast: bool = False,
    cache: storage.PathLike | None = None,
    output: storage.PathLike | None = None,
    threads: int | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> Any:
    """An Altair chart, which shows in a notebook. It is saved to `output`, an SVG, PNG or PDF file, if given.

    A table from `track`, or a model with dated `docs`, gives the topics' shares over time. One from `count`,
    or undated `docs`, gives bars with their intervals. A model alone gives the topics' sizes.
    `topics` names some by title or id; without it, the largest are shown.
    `multiples` gives each topic a panel. So do trends by group, with a line for each of `groups`, or for
    the largest. `every`, `by` and `checked` are as in `track`.
    """
    from taxotopic.api import charting
    from taxotopic.reporting import charts

    check_not_forked()
    check_choice("every", "week" if every is None else every, PERIODS)
    path = None if output is None else _checked(output, (".svg", ".png", ".pdf"))
    names, wanted, most = _listed(topics), _listed(groups), _PANELS if multiples else _LINES
    if isinstance(source, str | Path):
        is_model = not Path(source).is_file() and (docs is not None or Path(source).is_dir())
    else:
        is_model = hasattr(source, "save")
    is_tracking = any(option is not None for option in (docs, every, by, checked))
    if is_tracking and not is_model:
        raise InputError(
            "A table is charted as it is. Give documents, --every, --by and --checked only with a model."
        )
    made: Any
    if is_model and docs is None:
        if by is not None or checked is not None or multiples or wanted:
            raise InputError("A model alone gives its topics' sizes. For shares, give documents too.")
        made = charts.size_chart(charting.chosen_topics(source, names, _BARS))
    else:
        if is_model:
            from taxotopic.api.applying import handle_of

            ids = charting.chosen_topics(source, names, _BARS)["topic"].to_list()
            with Workers(threads, quiet=quiet) as workers:
                table = charting.tracked(
                    handle_of(source, fast, cache), docs, ids, every, by, checked, reading, workers
                )
        else:
            spelling = reading.get("date_format"), reading.get("encoding")
            table = read_trends(
                source, ("share", "total", "low", "high"), "partial", *spelling, or_counts=True
            )
            table = table.with_columns(pl.col("^partial$").str.to_lowercase().is_in(["true", "1"]))
            ids = charting.chosen_ids(table, names, _BARS)
        is_trend, by = "period" in table, group_column(table)
        rows, left_out = charting.curves(table, ids[:most] if is_trend and not names else ids, wanted)
        if is_trend:
            made = charts.trend_chart(rows, multiples, by, left_out, checked is not None)
        else:
            made = charts.share_chart(rows, by, left_out)
    if path is not None:
        charts.save_chart(made, path)
    return made


def _listed(names: Any) -> list[str]:
    is_one = isinstance(names, str) or not isinstance(names, Iterable)
    return [str(name) for name in ([names] if is_one else names) if name is not None]


def _checked(output: storage.PathLike, suffixes: Sequence[str]) -> Path:
    path = Path(output)
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path} cannot hold this result. End its name in {' or '.join(suffixes)}.")
    check_replaceable(path)
    return path


def write_report(findings: Findings, title: str | None, path: Path) -> None:
    from taxotopic.reporting.page import render_page

    page = render_page(findings, title)
    with replacing_result(path) as scratch:
        scratch.write_bytes(page)

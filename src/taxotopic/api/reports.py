"""`report` and `chart`: results to hand on."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import polars as pl

from taxotopic._runtime import storage
from taxotopic._runtime.forks import check_not_forked
from taxotopic._runtime.workers import Workers
from taxotopic.api.trends import read_trends, track
from taxotopic.errors import InputError, check_choice, check_count, log
from taxotopic.io import check_replaceable, replacing_result
from taxotopic.trends.calendar import PERIODS, choose_period

# Whatever loads Numba is imported where it is used, since a chart of a table runs no kernel.
if TYPE_CHECKING:
    from taxotopic.api.applying import ModelSource
    from taxotopic.api.corpora import Documents, ReadingOptions
    from taxotopic.corpus import Collection
    from taxotopic.reporting.findings import Findings

_SHOWN_WORDS = 20
_LINES, _BARS = 6, 20  # How many of the largest topics a chart shows unless told which.
_STRAY = timedelta(days=3650)  # A date this far from the median has no say in the length of a period.


def report(
    model: ModelSource,
    docs: Documents,
    output: storage.PathLike,
    *,
    title: str | None = None,
    every: str | None = None,
    fast: bool = False,
    cache: storage.PathLike | None = None,
    seed: int = 0,
    threads: int | None = None,
    cluster: str | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> Path:
    """Write one HTML page that works offline, about a model from `fit` or `lda` and some documents.

    If they have dates it shows trends by `every` day, week or month, or by whichever suits their span.
    """
    from taxotopic.api.applying import handle_of
    from taxotopic.api.corpora import collect
    from taxotopic.api.lda import LDA
    from taxotopic.api.surveying import survey

    path = _checked(output, (".html", ".htm"))
    check_choice("every", "week" if every is None else every, PERIODS)
    check_count("seed", seed, least=0)
    if isinstance(model, str | Path) and storage.kind_of(model) == "lda":
        model = LDA.load(model)
    handle = None if isinstance(model, LDA) else handle_of(model, fast, cache, threads)
    language = (handle.fitted if handle else model.model.require_lexicon()).analyser.language
    with Workers(threads, cluster, quiet) as workers:
        collection = collect(docs, language, reading, workers, dates=True)
        every = period_for(collection, every)
        if handle is None:
            from taxotopic.reporting.mixtures import lda_findings

            table = model.topics(words=_SHOWN_WORDS)
            findings = lda_findings(table, model.mixtures, collection, every, workers)
        else:
            findings, _ = survey(handle, collection, every, seed, workers)
    write_report(findings, title, path)
    log.info(f"Wrote a report on {len(collection):,} documents to {path}.")
    return path


def chart(
    source: Any,
    docs: Documents | None = None,
    *,
    topics: str | Sequence[str] | None = None,
    every: str | None = None,
    fast: bool = False,
    cache: storage.PathLike | None = None,
    output: storage.PathLike | None = None,
    threads: int | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> Any:
    """An Altair chart, which shows in a notebook. It is saved to `output`, an SVG or PNG file, if given.

    A table from `track`, or a model with dated `docs`, gives the topics' shares over time. A model
    alone gives their sizes. `topics` names some by title or id; without it, the largest are shown.
    """
    from taxotopic.reporting import charts

    check_not_forked()
    path = None if output is None else _checked(output, (".svg", ".png"))
    names = [topics] if isinstance(topics, str) else list(topics or ())
    if isinstance(source, str | Path):
        is_model = not Path(source).is_file() and (docs is not None or Path(source).is_dir())
    else:
        is_model = hasattr(source, "save")
    if not is_model and (docs is not None or every is not None):
        raise InputError(
            "A table of trends is charted as it is. Give documents and --every only with a model."
        )
    made: Any
    if not is_model:
        spelling = reading.get("date_format"), reading.get("encoding")
        table = read_trends(source, ("share", "total", "low", "high"), "partial", *spelling)
        table = table.with_columns(pl.col("partial").str.to_lowercase().is_in(["true", "1"]))
        made = charts.trend_chart(_chosen_curves(table, names))
    elif docs is None:
        made = charts.size_chart(_chosen_topics(source, names, _BARS))
    else:
        from taxotopic.api.applying import handle_of
        from taxotopic.api.indexing import Corpus

        ids = _chosen_topics(source, names, _LINES)["topic"].to_list()
        language = handle_of(source).fitted.analyser.language
        corpus = Corpus.read(docs, language=language, threads=threads, quiet=quiet, **reading)
        every = period_for(corpus.collection, every) or "week"  # Without dates, `track` says what to do.
        table = track(source, corpus, every=every, fast=fast, cache=cache, threads=threads, quiet=quiet)
        made = charts.trend_chart(_curves(table, ids))
    if path is not None:
        charts.save_chart(made, path)
    return made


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


def period_for(collection: Collection, every: str | None) -> str | None:
    """The period that was asked for or else suits the dates, or None if there are none."""
    from taxotopic.reporting.survey import count_days

    days = count_days(collection)
    if days.is_empty():
        return None
    running = days["total"].cum_sum().to_numpy()
    median = days["period"][int(running.searchsorted(running[-1] / 2))]
    near = days["period"].filter((days["period"] - median).abs() <= _STRAY)
    return every or choose_period(near[0], near[-1])


def _chosen_topics(model: ModelSource, names: list[str], most: int) -> pl.DataFrame:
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


def _chosen_curves(table: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    if not table["total"].sum():
        raise InputError("The table of trends counts no documents, so there is nothing to chart.")
    size = (pl.col("share") * pl.col("total")).sum()
    known = table.group_by("topic", "title", maintain_order=True).agg(size=size)
    known = known.sort("size", descending=True, maintain_order=True)
    ids = [] if names else known["topic"].head(_LINES).to_list()
    for name in names:
        found = known.filter(topic=name)["topic"].to_list() or [
            topic for topic, title, _ in known.rows() if title.casefold() == name.strip().casefold()
        ]
        if not found:
            raise InputError(
                f"The trends have no topic {name!r}. Give a title or id, such as {known['title'][0]!r}."
            )
        ids += found
    return _curves(table, list(dict.fromkeys(ids)))


def _curves(table: pl.DataFrame, ids: list[str]) -> pl.DataFrame:
    rows = pl.DataFrame({"topic": ids}).join(table, "topic", maintain_order="left_right")
    return _told_apart(rows).select("period", "title", "share", "low", "high", "total", "partial")


def _told_apart(table: pl.DataFrame) -> pl.DataFrame:
    """With its id after each title that several topics have."""
    is_shared = pl.col("topic").n_unique().over("title") > 1
    return table.with_columns(
        title=pl.when(is_shared).then(pl.format("{} ({})", "title", "topic")).otherwise("title")
    )

"""`run`: the main job in one call."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from taxotopic._runtime import storage
from taxotopic._runtime.workers import Workers
from taxotopic.api.applying import handle_of
from taxotopic.api.corpora import Documents, ReadingOptions, kept_schema, open_documents
from taxotopic.api.fitting import fit
from taxotopic.api.models import Model
from taxotopic.api.planning import plan_for
from taxotopic.api.reports import write_report
from taxotopic.api.surveying import survey
from taxotopic.api.trends import RUN_TRENDS
from taxotopic.errors import InputError, check_choice, log
from taxotopic.io import Reading, check_replaceable, publish, withdraw, write_table
from taxotopic.models.saving import save
from taxotopic.tagging.tree import Tree
from taxotopic.taxonomies import Taxonomy
from taxotopic.trends.calendar import PERIODS

_LABELS, _TRENDS, _REPORT = _FILES = ("labels.csv", RUN_TRENDS, "report.html")


def run(
    taxonomy: Any,
    docs: Documents,
    output: storage.PathLike,
    *,
    every: str | None = None,
    by: str | None = None,
    checked: Any = None,
    title: str | None = None,
    multi: bool = False,
    examples: Any = None,
    reference: Any = None,
    encoder: storage.PathLike | None = None,
    fast: bool = False,
    cache: storage.PathLike | None = None,
    language: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    cluster: str | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> Model:
    """Fit, classify, track if there are dates, and report. Returns the model.

    The folder `output` gets `model/`, `labels.csv`, `trends.csv` and `report.html`, once all are
    ready. Without `every`, the period suits the dates. `by` and `checked` are as in `track` and `report`.
    The other options are `fit`'s.
    """
    folder = Path(output)
    check_choice("every", "week" if every is None else every, PERIODS)
    if (folder.exists() and not folder.is_dir()) or storage.kind_of(folder):
        raise InputError(f"{folder} is not a folder of results, and is left as it is. Choose another -o.")
    storage.check_target(folder / "model", "model")
    for name in _FILES:
        check_replaceable(folder / name)
    keep = Reading(**reading).kept
    opened = open_documents(
        docs, language, reading | {"keep": keep if by is None else [*keep, by]}, dates=True
    )
    tree = Taxonomy.read(taxonomy, language=opened.analyser.language, encoding=reading.get("encoding"))
    kept = kept_schema(docs, reading)
    with Workers(threads, cluster, quiet) as workers, _staging(folder) as stage:
        collection = opened.collect(workers, near=stage)
        # Before the fit, so that a wrong column or label is refused at once.
        every, plan = plan_for(collection, Tree(tree), every, by, checked, reading)
        # A column that was read only for its groups does not go into the labels.
        if by is not None and kept is None and not reading.get("keep_all"):
            kept = collection.kept_schema(keep) if keep else pl.Schema()
        sources = {
            "multi": multi,
            "examples": examples,
            "reference": reference,
            "encoder": encoder,
            "fast": fast,
            "cache": cache,
            **reading,
        }
        running: dict[str, Any] = {"seed": seed, "threads": threads, "cluster": cluster, "quiet": quiet}
        model = fit(tree, opened, output=stage / "model" if cluster else None, **(sources | running))
        findings, trends = survey(
            handle_of(model),
            collection,
            every,
            seed,
            workers,
            groups=plan.groups,
            sample=plan.sample,
            labels=stage / _LABELS,
            kept=kept,
        )
        if trends is not None:
            write_table(trends.tables(), stage / _TRENDS)
        write_report(findings, title, stage / _REPORT)
        part = save(model.handle.saved, folder / "model")
        written = [name for name in _FILES if (stage / name).exists()]
        for name in _FILES:  # The trends of an earlier run would not match these labels.
            if name in written:
                publish(stage / name, folder / name)
            else:
                withdraw(folder / name)
    log.info(f"Wrote {', '.join(['model/', *written])} to {folder}.")
    return Model(replace(model.handle, part=part))


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    """An empty place inside `folder`, for one run at a time. What a killed run left there is removed."""
    is_new, scratch = not folder.exists(), folder / ".taxotopic-run"
    try:
        with storage.writing(scratch, "run"):
            stage = scratch / ".stage"
            shutil.rmtree(stage, ignore_errors=True)
            stage.mkdir()
            try:
                yield stage
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    finally:
        if is_new:
            with suppress(OSError):  # It stays if it has results.
                folder.rmdir()

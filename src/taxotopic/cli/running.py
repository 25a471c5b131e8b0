"""The `run` command."""

from typing import Annotated

from typer import Option

import taxotopic
from taxotopic.cli import options
from taxotopic.cli.reports import By, Checked, Every


def run(
    taxonomy: options.TaxonomyFile,
    docs: options.Docs,
    output: options.OutputFolder,
    every: Every = None,
    by: By = None,
    checked: Checked = None,
    title: Annotated[str | None, Option(help="The report's heading.")] = None,
    multi: options.Multi = False,
    examples: options.Examples = None,
    reference: options.References = None,
    encoder: options.EncoderName = None,
    fast: options.Fast = False,
    cache: options.Cache = None,
    id: options.IdColumn = None,
    text: options.TextColumns = None,
    date: options.DateColumn = None,
    date_format: options.DateFormat = None,
    keep: options.Keep = None,
    keep_all: options.KeepAll = False,
    encoding: options.Encoding = None,
    language: options.Language = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    cluster: options.Cluster = None,
    quiet: options.Quiet = False,
) -> None:
    """The main job: fit, classify, track if there are dates, and write a report."""
    taxotopic.run(**{**locals(), "reference": options.sources(reference)})

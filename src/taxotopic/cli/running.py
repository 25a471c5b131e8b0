"""The `run` command."""

from typing import Annotated, Any

from typer import Option

import taxotopic
from taxotopic.cli import options
from taxotopic.cli.reports import By, Checked, Every


@options.shared(
    "fast cache id text date date_format keep keep_all encoding language seed threads cluster quiet"
)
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
    **shared: Any,
) -> None:
    """The main job: fit, classify, track if there are dates, and write a report."""
    taxotopic.run(**options.given(locals(), reference=options.sources(reference)))

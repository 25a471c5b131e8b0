"""The `enrich`, `match` and `authors` commands."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import taxotopic
from taxotopic.cli import options

_LdaOption = Annotated[Path | None, Option(help="Also use the topics of this model, made by `lda`.")]


@options.shared("id text encoding threads cluster quiet")
def enrich(
    lda: Annotated[Path, Argument(metavar="LDA", help="A model made by `lda`.")],
    docs: options.Docs,
    output: options.OutputTable = None,
    cutoff: Annotated[float, Option(help="Leave out topics with less than this share of a text.")] = 0.01,
    scale: Annotated[float, Option(help="Repeat a topic this many times its share, rounded up.")] = 40,
    **shared: Any,
) -> None:
    """Add topics to short texts as pseudo-words, for any classifier or search engine."""
    taxotopic.enrich(**options.given(locals(), output=output or "-"))


@options.shared("fast id text encoding language cache threads quiet")
def match(
    pages: Annotated[str, Argument(metavar="PAGES", help="The documents to find ads for.")],
    ads: Annotated[
        str, Argument(metavar="ADS", help="The ads, products or other short texts to choose from.")
    ],
    lda: _LdaOption = None,
    encoder: options.EncoderName = None,
    top: Annotated[int, Option(help="The most ads for a page.")] = 10,
    output: options.OutputTable = None,
    ad_id: Annotated[str | None, Option(help="As --id, for the ads.")] = None,
    ad_text: Annotated[list[str] | None, Option(help="As --text, for the ads.")] = None,
    **shared: Any,
) -> None:
    """Rank ads for each page by the meaning, words and topics that they share."""
    taxotopic.match(**options.given(locals(), output=output or "-"))


@options.shared("encoding language threads quiet")
def authors(
    records: Annotated[
        str, Argument(metavar="RECORDS", help="A BibTeX file, or a table with the columns name and title.")
    ],
    lda: _LdaOption = None,
    output: options.OutputTable = None,
    **shared: Any,
) -> None:
    """Tell apart people who share a name, by their co-authors, titles, venues, years and affiliations."""
    taxotopic.authors(**options.given(locals(), output=output or "-"))

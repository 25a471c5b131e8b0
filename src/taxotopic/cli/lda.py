"""The `lda` command."""

from typing import Annotated, Any

from typer import Option

import taxotopic
from taxotopic.cli import options


@options.shared("id text encoding language seed threads quiet")
def lda(
    docs: options.Docs,
    topics: Annotated[int, Option(help="How many topics to learn.")],
    output: options.OutputFolder,
    iterations: Annotated[
        int | None, Option(help="Sweeps over the words. Default: until the likelihood stops rising.")
    ] = None,
    alpha: Annotated[float, Option(help="The prior on each topic of a document.")] = 0.1,
    beta: Annotated[float, Option(help="The prior on each word of a topic.")] = 0.01,
    optimize: Annotated[bool, Option(help="Learn both priors, starting from these values.")] = True,
    resume: Annotated[bool, Option("--resume", help="Go on sampling the model that -o holds.")] = False,
    sample: Annotated[
        int, Option(help="Beyond this many words, learn from a random sample of the documents.")
    ] = 20_000_000,
    **shared: Any,
) -> None:
    """Learn topics from documents alone, with no titles, by latent Dirichlet allocation."""
    taxotopic.lda(**options.given(locals()))

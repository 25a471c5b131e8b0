"""The table of commands."""

from typing import Annotated

from typer import Exit, Option, Typer

from taxotopic.cli import (
    checking,
    corpora,
    encoders,
    evaluation,
    lda,
    mapping,
    reports,
    running,
    searching,
    serving,
    short_texts,
    tagging,
    taxonomies,
    trends,
)

app = Typer(
    help="Tag, track and search unlabelled text from a list or tree of topic titles.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"taxotopic {version('taxotopic')}")
        raise Exit


@app.callback()
def _before_any_command(
    version: Annotated[bool, Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Declares the options that belong to no command."""


app.command()(running.run)
app.command()(tagging.fit)
app.command()(tagging.topics)
app.command()(tagging.classify)
app.command()(checking.review)
app.command()(checking.count)
app.command()(checking.compare)
app.command()(serving.serve)
app.command()(trends.track)
app.command()(trends.events)
app.command()(trends.documents)
app.command()(reports.report)
app.command()(reports.chart)
app.command()(corpora.index)
app.command()(taxonomies.taxonomy)
app.command()(mapping.map)
app.command()(encoders.encoder)
app.command()(searching.search)
app.command()(lda.lda)
app.command()(short_texts.enrich)
app.command()(short_texts.match)
app.command()(short_texts.authors)
app.command()(evaluation.evaluate)

"""`topics`: what a model has learnt."""

from pathlib import Path
from typing import Unpack

import polars as pl

from taxotopic._runtime import storage
from taxotopic._runtime.workers import Workers
from taxotopic.api.applying import ModelSource, handle_of
from taxotopic.api.corpora import Documents, ReadingOptions, collect
from taxotopic.api.delivery import check_destination, deliver_whole
from taxotopic.corpus import Collection
from taxotopic.errors import InputError
from taxotopic.models.fitted import Profile
from taxotopic.models.saving import Handle
from taxotopic.models.wording import TYPICAL_DOCUMENTS
from taxotopic.tagging.tree import Tree

_TOPICS = pl.Schema(
    {"topic": pl.String, "title": pl.String, "documents": pl.Int64}
    | {"words": pl.String, "warning": pl.String, "typical": pl.String}
)


def topics(
    model: ModelSource,
    topic: str | None = None,
    *,
    untagged: bool = False,
    docs: Documents | None = None,
    fast: bool = False,
    cache: storage.PathLike | None = None,
    output: storage.PathLike | None = None,
    threads: int | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> pl.DataFrame:
    """`topic title documents words warning typical`, for every topic, or for one and those below it.

    `documents` counts those of the fit that got the topic or one below it. With `untagged`, the
    rows are instead the themes of the documents that got none. `typical` has the headlines of
    some of `docs`, since a model holds no text. An LDA model is accepted too.
    """
    check_destination(output)
    if hasattr(model, "mixtures") or (isinstance(model, str | Path) and storage.kind_of(model) == "lda"):
        from taxotopic.api.lda import LDA

        if untagged:
            raise InputError("An LDA model leaves no document untagged. Leave out --untagged.")
        table = (model if isinstance(model, LDA) else LDA.load(model)).topics(topic)
    else:
        handle = handle_of(model, fast, cache)
        tree, profile = handle.fitted.tree, handle.fitted.profile
        if docs is not None:
            with Workers(threads, quiet=quiet) as workers:
                profile = _with_typical(
                    handle, collect(docs, handle.fitted.analyser.language, reading, workers), workers
                )
        table = _themes(profile) if untagged else _topics(tree, profile, topic)
    return deliver_whole(table, output)


def _with_typical(handle: Handle, collection: Collection, workers: Workers) -> Profile:
    """The model's profile, with these documents' headlines and the themes of those that are untagged."""
    from taxotopic.api.surveying import survey

    findings, tree = survey(handle, collection, None, 0, workers)[0], handle.fitted.tree
    lines: list[list[str]] = [[] for _ in range(len(tree))]
    # The best come first, and a parent shows those of its whole subtree.
    for number, headline in findings.typical.select("number", "headline").iter_rows():
        for topic in tree.lineages[number, : tree.depths[number]].tolist():
            lines[topic] += [headline] * (len(lines[topic]) < TYPICAL_DOCUMENTS)
    return handle.fitted.profile | {"typical": lines, "themes": list(findings.themes)}


def _topics(tree: Tree, profile: Profile, topic: str | None) -> pl.DataFrame:
    taxonomy = tree.taxonomy
    first = 0 if topic is None else taxonomy.find(topic)
    numbers = tree.number_of[first : None if topic is None else taxonomy.ends[first]].tolist()
    rows = [
        (
            *(tree.ids[number], tree.titles[number], profile["documents"][number]),
            ", ".join(profile["words"][number][: 10 if topic is None else None]) or None,
            *(profile["warnings"][number], " | ".join(profile["typical"][number]) or None),
        )
        for number in numbers
    ]
    return pl.DataFrame(rows, _TOPICS, orient="row")


def _themes(profile: Profile) -> pl.DataFrame:
    rows = [
        (
            None,
            " ".join(theme["words"][:3]),
            theme["documents"],
            ", ".join(theme["words"]),
            None,
            " | ".join(theme["typical"]) or None,
        )
        for theme in profile["themes"]
    ]
    return pl.DataFrame(rows, _TOPICS, orient="row")

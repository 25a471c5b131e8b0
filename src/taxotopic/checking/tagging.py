"""Tagging the few texts of a request, and showing why."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import polars as pl

from taxotopic.corpus import Shard
from taxotopic.io.columns import python_column
from taxotopic.models.fitted import Fitted
from taxotopic.models.saving import Handle
from taxotopic.models.verdicts import Verdicts

Tag = dict[str, Any]  # A row of `classify`.
Piece = tuple[str, list[int]]  # A stretch of a text, and the numbers of the tags that it is evidence for.

SHOWN_CHARACTERS = 50_000


def warmed(handle: Handle) -> Fitted:
    """The model, with its kernels and encoder loaded. No cache keeps anything of the texts that it tags."""
    fitted = replace(handle, cache=None).fitted
    title = fitted.tree.titles[0]
    for texts in ([title], [f"<p>{title}.</p> {title}é", ""]):
        for top, leaf in ((None, False), (3, True)):
            marked(fitted, texts[0], tags_of(fitted, texts, top=top, leaf=leaf)[0])
    return fitted


def shard_of(fitted: Fitted, texts: Sequence[str]) -> Shard:
    """Unlike the list that `classify` takes, these are texts even if each names a file."""
    ids = pl.Series("id", [str(row) for row in range(1, len(texts) + 1)])
    return Shard(pl.DataFrame([ids, python_column("text", texts)]), fitted.analyser)


def tags_of(
    fitted: Fitted, texts: Sequence[str], *, top: int | None = None, leaf: bool = False
) -> list[list[Tag]]:
    """Each text's rows of `classify`, and none for an untagged one."""
    found: list[list[Tag]] = [[] for _ in texts]
    if texts:
        for tag in fitted.classify(shard_of(fitted, texts), leaf=leaf, top=top).iter_rows(named=True):
            if tag["topic"] is not None:
                found[int(tag["id"]) - 1].append(tag)
    return found


def candidates(fitted: Fitted, text: str, most: int) -> tuple[list[Tag], list[Tag]]:
    """A text's tags, and its `most` likely topics, best first."""
    verdicts = Verdicts(fitted, shard_of(fitted, [text]))
    likely, scores = verdicts.chances_if_any, verdicts.chances.toarray()[0]
    best = likely.indices[(-likely.data).argsort(kind="stable")[:most]].tolist()
    others = [{"topic": fitted.tree.ids[topic], "score": float(scores[topic])} for topic in best]
    return verdicts.labels.drop_nulls("topic").to_dicts(), others


def marked(fitted: Fitted, text: str, tags: list[Tag], length: int = SHOWN_CHARACTERS) -> list[Piece]:
    """The first `length` characters, cut where the evidence of `tags` starts and ends."""
    is_cut, text = len(text) > length, python_column("text", [text[:length]])[0]
    analyser, owners = fitted.analyser, defaultdict(set)
    terms = analyser.locate(text) if tags and not fitted.multi else []
    for number, evidence in enumerate(tag.get("evidence") or "" for tag in tags):
        if fitted.multi:  # Its evidence is a passage, with the spacing tidied.
            found = re.search(r"\W+".join(re.findall(r"\w+", evidence)), text)
            spans = [found.span()] if found else []
        else:
            wanted = set(analyser.terms([evidence])[0])
            wanted = wanted - analyser.stop_words or wanted
            spans = [(start, end) for start, end, term in terms if term in wanted]
        for place in (place for span in spans for place in range(*span)):
            owners[place].add(number)
    runs = groupby(enumerate(text), lambda each: owners.get(each[0], ()))
    pieces = [("".join(letter for _, letter in run), sorted(numbers)) for numbers, run in runs]
    return pieces + [(" …", [])] * is_cut


def explained(fitted: Fitted, text: str) -> dict[str, Any]:
    """What the page shows of a pasted text."""
    tags, likely = candidates(fitted, text, 4)
    taxonomy, given = fitted.tree.taxonomy, {tag["topic"] for tag in tags}
    others = [each for each in likely if each["topic"] not in given and each["score"] >= 0.02]
    return {
        "pieces": marked(fitted, text, tags),
        "tags": tags,
        "others": [each | {"path": taxonomy.paths[taxonomy.find(each["topic"])]} for each in others],
    }

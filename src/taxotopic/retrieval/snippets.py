"""The passage of a document that best shows why it was found."""

import re
from collections.abc import Mapping
from functools import partial
from itertools import pairwise

import numpy as np

from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Shard
from taxotopic.retrieval.bm25 import Index
from taxotopic.retrieval.queries import Queries
from taxotopic.retrieval.selection import Hits
from taxotopic.text import Analyser

MARK = "**"
SNIPPET_WORDS = 24
# Words shown before the first match.
_LEAD = 4
_SPACE = re.compile(r"\s+")
# Encoded files, rules and drawings.
_OVERLONG = re.compile(r"\S{100,}|\W{20,}")


def snippets_of(index: Index, queries: Queries, hits: Hits, workers: Workers) -> list[str]:
    """A snippet for each hit. Texts are read a shard at a time, in the task that cuts them."""
    weights = queries.weights * index.idf(index.frequencies(queries.terms, workers))[queries.columns]
    wanted: list[dict[str, float]] = [{} for _ in range(len(queries))]
    for owner, column, weight in zip(queries.owners, queries.columns, weights.tolist(), strict=True):
        wanted[owner][queries.terms[column]] = weight
    order = np.argsort(hits.rows, kind="stable")
    shards = index.gather(partial(_cut_all, wanted), hits.rows[order], workers, hits.queries[order])
    found = [text for texts in shards for text in texts]
    return [found[place] for place in np.argsort(order)]


def _cut_all(wanted: list[dict[str, float]], shard: Shard, rows: np.ndarray, owners: np.ndarray) -> list[str]:
    return [
        snippet(shard.texts[row], wanted[owner], shard.analyser)
        for row, owner in zip(rows, owners, strict=True)
    ]


def snippet(text: str, weights: Mapping[str, float], analyser: Analyser) -> str:
    """The run of words whose distinct terms weigh most, on one line, with each match between marks."""
    words = analyser.locate(text)
    if not words:
        return ""
    matches = [place for place, (_, _, term) in enumerate(words) if term in weights]

    def worth(number: int) -> float:
        end = matches[number] + SNIPPET_WORDS - _LEAD
        terms = dict.fromkeys(
            words[place][2] for place in matches[number : number + SNIPPET_WORDS] if place < end
        )
        return sum(weights[term] for term in terms)

    first = matches[max(range(len(matches)), key=worth)] if matches else 0
    start = max(min(first - _LEAD, len(words) - SNIPPET_WORDS), 0)
    shown = words[start : start + SNIPPET_WORDS]
    marked: list[list[int]] = []
    for begin, end, term in shown:
        if term in weights and marked and begin <= marked[-1][1]:  # Pairs of characters overlap.
            marked[-1][1] = end
        elif term in weights:
            marked.append([begin, end])
    is_last = start + SNIPPET_WORDS >= len(words)
    cuts = [
        shown[0][0] if start else 0,
        *(cut for span in marked for cut in span),
        len(text) if is_last else shown[-1][1],
    ]
    # The text's own stars must not pass for marks.
    pieces = [text[begin:end].replace("*", " ") for begin, end in pairwise(cuts)]
    line = MARK.join(_OVERLONG.sub("…", _SPACE.sub(" ", piece)) for piece in pieces)
    return "…" * (start > 0) + line.strip() + "…" * (not is_last)

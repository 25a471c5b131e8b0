"""How alike two topics are, from about 0 for unrelated ones to 1."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array, issparse

from taxotopic._linalg.sparse import Csr
from taxotopic._linalg.tfidf import inverse_frequencies, tfidf
from taxotopic._runtime.workers import Workers
from taxotopic.mapping import settings
from taxotopic.mapping.documents import Usage
from taxotopic.mapping.names import Name
from taxotopic.tagging.tree import Tree
from taxotopic.text import Analyser
from taxotopic.text.encoder import Encoder, VectorCache

_DESCRIPTION_TOKENS = 16, 40  # The least and the most that is read of each,
_TOKENS_IN_ALL = 250_000  # so as to stay within this.
_PROBE_WORDS = 64

Vectors = Any  # A row for each topic: dense from an encoder, and sparse from words.


class Views(NamedTuple):
    """Unit vectors of each topic: alone, under its parent, and with all that is below it."""

    own: Vectors
    in_context: Vectors
    with_descendants: Vectors


@dataclass(frozen=True)
class Likeness:
    """`unrelated` is the cosine of two unrelated words, which differs much between encoders."""

    source: Views
    target: Views
    unrelated: float
    same_names: csr_array
    usage: Usage | None = None

    def rows(self, topics: np.ndarray) -> np.ndarray:
        """These topics of the source × all of the target."""
        own, in_context, with_descendants = (view[topics] for view in self.source)
        context, below, name = settings.IN_CONTEXT, settings.WITH_DESCENDANTS, settings.SAME_NAME
        # A topic in context is compared with the other alone, or all children of like parents would be alike.
        lefts = (
            (1 - context - below) * own + context / 2 * in_context,
            context / 2 * own,
            below * with_descendants,
        )
        cosines = sum(_products(left, right) for left, right in zip(lefts, self.target, strict=True))
        meaning = (cosines - self.unrelated) / (1 - self.unrelated)
        alike = (1 - name) * meaning + name * self.same_names[topics].toarray()
        return alike + settings.DOCUMENTS * self.usage.rows(topics) * (1 - alike) if self.usage else alike


def likeness_of(
    trees: Sequence[Tree],
    names: Sequence[list[list[Name]]],
    analyser: Analyser,
    encoder: Encoder | None,
    cache: VectorCache | None,
    workers: Workers,
) -> Likeness:
    """Of the source and the target, which are `trees`. Without an encoder, meaning is words and letters."""
    size = len(trees[0])
    titles, in_context, described = (
        [text for tree in trees for text in texts(tree)] for texts in (_titles, _in_context, _described)
    )
    if encoder is None:
        alone, under, told = _word_vectors([titles, in_context, described], analyser)
    else:
        alone, under, told = _encoded(titles, in_context, described, encoder, cache, workers)
    own, under = _unit(alone + told), _unit(under + (told - alone) / 2)
    source, target = (
        Views(own[rows], under[rows], _unit(own[rows] + _unit(tree.subtrees @ own[rows] - own[rows])))
        for tree, rows in zip(trees, (slice(size), slice(size, None)), strict=True)
    )
    named = _counts([*names[0], *names[1]])
    same_names = (named[:size] @ named[size:].T).sign()
    return Likeness(source, target, _unrelated(encoder, workers) if encoder else 0, same_names)


def _titles(tree: Tree) -> list[str]:
    return tree.titles


def _in_context(tree: Tree) -> list[str]:
    return [
        f"{tree.titles[parent]} > {title}" if parent >= 0 else title
        for title, parent in zip(tree.titles, tree.parents, strict=True)
    ]


def _described(tree: Tree) -> list[str]:
    fields = map(tree.in_order, (tree.taxonomy.synonyms, tree.taxonomy.definitions))
    return [
        ", ".join([title, *synonyms]) + (f": {definition}" if definition else "")
        for title, synonyms, definition in zip(tree.titles, *fields, strict=True)
    ]


def _encoded(
    titles: list[str],
    in_context: list[str],
    described: list[str],
    encoder: Encoder,
    cache: VectorCache | None,
    workers: Workers,
) -> list[np.ndarray]:
    short = sorted({*titles, *in_context})
    long = sorted(set(described).difference(short))
    tokens = int(np.clip(_TOKENS_IN_ALL // max(len(long), 1), *_DESCRIPTION_TOKENS))
    vectors = np.concatenate(
        [encoder.embed_short(short, workers), encoder.embed(long, workers, cache, tokens)]
    )
    row_of = {text: row for row, text in enumerate(short + long)}
    return [vectors[[row_of[text] for text in texts]] for texts in (titles, in_context, described)]


def _unrelated(encoder: Encoder, workers: Workers) -> float:
    words = encoder.whole_words()
    vectors = encoder.embed_short(words[:: len(words) // _PROBE_WORDS + 1], workers)
    cosines = (vectors @ vectors.T)[np.triu_indices(len(vectors), 1)]
    return min(float(np.quantile(cosines, 0.25)), 0.9) if len(cosines) else 0


def _word_vectors(kinds: list[list[str]], analyser: Analyser) -> list[csr_array]:
    """tf-idf of stems and of their runs of four letters, which link compounds and misspellings."""
    size, stop_words = len(kinds[0]), analyser.stop_words
    counts = _counts(
        _with_runs([term for term in terms if term not in stop_words] or terms or [text])
        for texts in kinds
        for text, terms in zip(texts, analyser.terms(texts), strict=True)
    )
    frequencies = np.bincount(counts[-size:].indices, minlength=counts.shape[1])
    weights = tfidf(Csr.of(counts), inverse_frequencies(frequencies, size)).matrix(counts.shape[1])
    return [weights[first : first + size] for first in range(0, len(kinds) * size, size)]


def _with_runs(terms: list[str]) -> list[str]:
    spaced = [f" {term} " for term in terms]
    return terms + [term[start : start + 4] for term in spaced for start in range(len(term) - 3)]


def _counts(rows: Iterable[Iterable[Hashable]]) -> csr_array:
    column_of: dict[Hashable, int] = {}
    counted = [Counter(column_of.setdefault(item, len(column_of)) for item in row) for row in rows]
    arrays = Csr.typed(
        np.cumsum([0, *map(len, counted)]),
        np.array([column for row in counted for column in row]),
        np.array([count for row in counted for count in row.values()]),
    )
    return arrays.matrix(max(len(column_of), 1))


def _unit(vectors: Vectors) -> Vectors:
    return diags_array(1 / (np.sqrt((vectors * vectors).sum(axis=1)) + np.float32(1e-9))) @ vectors


def _products(left: Vectors, right: Vectors) -> np.ndarray:
    return (right @ left.T).T.toarray() if issparse(left) else left @ right.T

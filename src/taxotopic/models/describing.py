"""What a fit has to say about each topic: its words, and its typical documents."""

from itertools import pairwise

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from taxotopic._linalg.sparse import Csr, row_shares, scale_rows
from taxotopic._linalg.topk import best_in_rows
from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Shard
from taxotopic.models.wording import TYPICAL_DOCUMENTS, headlines_of, is_telling, without_fragments
from taxotopic.tagging.features.words import Features
from taxotopic.tagging.scorers.words import WordLearner
from taxotopic.tagging.settings import Settings
from taxotopic.tagging.tree import Tree
from taxotopic.topicmodels.hierarchical import MixtureSettings, explain

SHOWN_WORDS = 20
_MOST_EXAMPLES = 200  # Documents that one topic's words come from.
_MOST_ENTRIES = 1_000_000  # (document, word) pairs, for all topics together.


def explained_words(
    counts: csr_array, members: csr_array, lineages: np.ndarray, background: np.ndarray
) -> csr_array:
    """Topics × words: the tokens that the hierarchical mixture leaves to each topic."""
    usual_entries = max(counts.nnz / counts.shape[0], 1)
    most = int(np.clip(_MOST_ENTRIES / usual_entries / len(lineages), 5, _MOST_EXAMPLES))
    # Among documents that are all sure, the very surest are often near copies. A little noise spreads the
    # choice.
    noise = 1 + 0.2 * np.random.default_rng(0).random(members.shape[1])
    examples = best_in_rows(csr_array(members.multiply(noise[None, :])), most)
    best = examples.max(axis=1).toarray() + 1e-20
    found = scale_rows(examples, 1 / best).tocoo()
    settings, paths = MixtureSettings(), lineages[found.row]
    tokens = explain(
        counts[found.col], paths, len(lineages), settings, background=background, weights=found.data
    ).counts
    # The mixture credits no word to a single document, so a topic with one example falls back on it.
    return csr_array(tokens + 1e-4 * best_in_rows(members, 1) @ counts)


def evidence_votes(weights: Csr, members: csr_array, features: Features, tree: Tree, workers: Workers) -> Csr:
    """Words × topics: how strongly each word speaks for a topic's subtree, when a user asks why."""
    learner = WordLearner.of(weights, features.width, Settings(topic_odds=2.0), workers)
    votes = learner.shared_votes(csr_array(tree.subtrees @ members))
    # Documents weigh rare words up, but a reader is convinced by words that the topic often uses.
    telling = np.where(is_telling(features.words), 1, 0.05) / (features.idf + 1) ** 2
    return Csr.of(scale_rows(votes.matrix(len(tree)), telling))


def topic_word_lists(
    tokens: csr_array,
    counts: csr_array,
    members: csr_array,
    background: np.ndarray,
    features: Features,
    tree: Tree,
) -> list[list[str]]:
    """Each topic's words. A parent's come from the documents below it, as far as it has none of its own.

    What the mixture leaves to such a parent says little about its subtree.
    """
    sizes = members.sum(axis=1)
    if tree.is_leaf.all():
        return word_lists(tokens, background, features.words)
    own = np.where(tree.is_leaf, 1, sizes / (tree.subtrees @ sizes + 1e-9))
    below = csr_array(tree.subtrees @ (members @ counts))
    mixed = csr_array(row_shares(tokens, own) + row_shares(below, 1 - own))
    # In a subtree that holds much of the corpus, no common word can stand far out.
    return word_lists(mixed, background, features.words, least=np.maximum(own, 0.2))


def word_lists(
    tokens: csr_array,
    background: np.ndarray,
    words: list[str],
    most: int = SHOWN_WORDS,
    least: np.ndarray | float = 1.0,
) -> list[list[str]]:
    """Each row's words, by what they add to its divergence from the background, past a `least` log ratio."""
    shares = row_shares(tokens)
    ratios = np.log(shares.data / background[shares.indices] + 1e-20)
    bars = np.repeat(np.broadcast_to(least, tokens.shape[:1]), np.diff(shares.indptr))
    shares.data *= np.maximum(ratios - bars, 1e-3 * ratios) * is_telling(words)[shares.indices]
    best = best_in_rows(shares, 2 * most)
    return [
        without_fragments([words[word] for word in columns.tolist()])[:most]
        for columns in np.split(best.indices, best.indptr[1:-1])
    ]


def typical_documents(members: csr_array, sample: Shard) -> list[list[str]]:
    """The headlines of each row's surest documents. Very short ones are sure too easily."""
    fullness = np.minimum(np.diff(sample.analysis.offsets), 12) / 12
    best = best_in_rows(csr_array(members.multiply(fullness[None, :])), 3 * TYPICAL_DOCUMENTS)
    lines = headlines_of(
        pl.Series([sample.texts[row] for row in best.indices.tolist()], dtype=pl.String)
    ).to_list()
    return [
        list(dict.fromkeys(lines[first:last]))[:TYPICAL_DOCUMENTS] for first, last in pairwise(best.indptr)
    ]

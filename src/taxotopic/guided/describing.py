"""What a fit has to say about each topic: its words, its support, its typical documents and its faults."""

from itertools import pairwise

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from taxotopic.csr import row_shares, scale_rows
from taxotopic.guided.classifier import sureness_of
from taxotopic.guided.deciding import Tags
from taxotopic.guided.features import Features
from taxotopic.guided.learning import Learner, best_in_rows
from taxotopic.guided.lessons import Lessons
from taxotopic.guided.rows import Rows
from taxotopic.guided.tree import Tree
from taxotopic.guided.wording import headlines_of, is_telling, without_fragments
from taxotopic.mixture import MixtureSettings, explain
from taxotopic.shards import Shard
from taxotopic.workers import Workers

SHOWN_WORDS = 20
TYPICAL_DOCUMENTS = 3
_MOST_EXAMPLES = 200  # For one topic's words,
_MOST_ENTRIES = 1_000_000  # and for all topics' together, in distinct words of examples.
_FEW_DOCUMENTS = 5
_OVERLAP = 0.4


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


def evidence_votes(
    weights: Rows, members: csr_array, seeds: csr_array, features: Features, workers: Workers
) -> Rows:
    """Words × topics: how strongly each word speaks for a topic's subtree, when a user asks why."""
    learner = Learner.of(weights, features.width, features.settings, workers)
    within = csr_array(features.tree.subtrees @ (members + seeds))
    votes = learner.shared_votes(row_shares(within), strictness=0.8).votes
    # Documents weigh rare words up, but a reader is convinced by words that the topic often uses.
    telling = np.where(is_telling(features.words), 1, 0.05) / (features.lexicon.idf + 1) ** 2
    return Rows.of(scale_rows(votes.matrix(len(features.tree)), telling))


def topic_word_lists(
    tokens: csr_array, counts: csr_array, members: csr_array, background: np.ndarray, features: Features
) -> list[list[str]]:
    """Each topic's words. A parent's come from the documents below it, as far as it has none of its own.

    What the mixture leaves to such a parent says little about its subtree.
    """
    tree, sizes = features.tree, members.sum(axis=1)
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


def tagged_counts(tags: Tags, tree: Tree, weights: np.ndarray) -> np.ndarray:
    """The weight of the documents tagged with each topic or one below it."""
    return tree.subtrees @ tree.sums(tags.topics, weights[tags.rows])


def warnings_for(
    features: Features, lessons: Lessons, members: csr_array, tagged: np.ndarray | None
) -> list[str | None]:
    """The gravest fault of each topic. `tagged` is None if the user gave no documents of their own."""
    tree, seeds = features.tree, lessons.seeds
    warnings: list[str | None] = [None] * len(tree)
    sizes, within = members.sum(axis=1), csr_array(tree.subtrees @ members)

    shared = (members @ members.T).tocoo()
    squares = shared.diagonal()
    similarity = shared.data / np.sqrt(squares[shared.row] * squares[shared.col])
    first, second = np.minimum(shared.row, shared.col), np.maximum(shared.row, shared.col)
    rivals = (second >= tree.ends[first]) & (np.minimum(sizes[first], sizes[second]) >= _FEW_DOCUMENTS)
    for pair in sorted(np.flatnonzero(rivals & (similarity > _OVERLAP)), key=similarity.__getitem__):
        warnings[shared.row[pair]] = f"overlaps {tree.paths[shared.col[pair]]}"

    # The share of its title's documents that a topic keeps, beside the share that it has of all documents.
    kept, held = row_shares(seeds).multiply(within).sum(axis=1), within.sum(axis=1) / members.shape[1]
    drifted = (sizes >= 4 * _FEW_DOCUMENTS) & ((kept < 0.2) | (kept < np.minimum(1.5 * held, 0.6)))
    evidence, vouchers = tree.subtrees @ seeds.sum(axis=1), lessons.vouchers
    sure = tree.subtrees @ np.bincount(
        vouchers.indices, np.sqrt(sureness_of(vouchers.data, features.settings)), len(tree)
    )
    few = min(_FEW_DOCUMENTS, members.shape[1] / 20)
    # A topic that loses its documents to a twin does not lack any.
    is_alone = np.array([warning is None for warning in warnings])
    scant = (sure < few) | (is_alone & (tagged < few) if tagged is not None else False)
    for faulty, warning in (
        (drifted, "drifted: its documents are seldom those that match its title"),
        (scant, "barely covered: few documents are about it"),
        (evidence == 0, "no support: no document matches its title"),
    ):
        for topic in np.flatnonzero(faulty):
            warnings[topic] = warning
    return warnings

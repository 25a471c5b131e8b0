"""The algorithm as Ha Thuc Viet's thesis (2011) publishes it: Figure 3.4 to fit, Figure 5.3 to classify."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from taxotopic._linalg.sparse import Csr, scale_rows, values_at
from taxotopic._linalg.topk import best_in_rows, insert_best
from taxotopic._runtime.kernels import kernel, next_random
from taxotopic.tagging.calibrating import Posterior
from taxotopic.tagging.features.words import Batch, Features, Matching
from taxotopic.tagging.tree import Tree

if TYPE_CHECKING:
    from scipy.sparse import csr_array

HITS = 100  # Examples for each topic. The thesis takes 60 web pages, which are longer than most texts.
# The thesis gives no value. Summed over the vocabulary, β must be small beside the tokens of a leaf's
# examples. Or else every word is likelier under an ancestor, which has more tokens, and the leaf loses all.
# That holds for fitting. To classify, the usual β smooths better.
FITTING_BETA = 0.003
ITERATIONS, SAMPLES = 10, 5  # N and M of Figure 5.3.
MATCHING = Matching(lead=0.0, ancestor_gain=4.0)  # The published algorithm counts every token once.


@dataclass(frozen=True)
class Sampler:
    """The language models of the root (node 0) and of each topic (its number plus one).

    A column is a node, or that plus the number of nodes for its subtree (equation 5.3).
    p(word | column) is the column's one of `bases`, from β, plus its entry in `models` (words × columns).
    A node's children are listed in `children`, and leave out subtrees that had no example.
    """

    models: Csr
    bases: np.ndarray
    children: Csr
    seed: np.ndarray

    def posterior(
        self, batch: Batch, features: Features, tree: Tree, leaves_only: bool, room: int
    ) -> Posterior:
        count, room = batch.size, min(room, len(tree))
        topics, shares = np.full((count, room), -1, np.int32), np.zeros((count, room), np.float32)
        nodes = len(tree) + 1
        _sample_topics(
            *(batch.counts, len(features.vocabulary), self.models, self.bases, self.children),
            np.append(0, tree.parents + 1),
            tree.is_leaf | (not leaves_only),
            1e-6 * leaves_only,
            self.seed[0],
            *(np.zeros(2 * nodes), np.empty((3, nodes)), topics, shares),
        )
        is_excluded = values_at(batch.matches, topics) < 0
        topics[is_excluded], shares[is_excluded] = -1, 0
        chances = shares / (shares.sum(axis=1, keepdims=True) + np.float32(1e-30))
        return Posterior(
            topics, chances, (topics.max(axis=1) >= 0).astype(np.float32), np.zeros_like(chances)
        )


def fit_sampler(
    counted: Csr, matches: "csr_array", features: Features, tree: Tree, seed: int
) -> tuple[Sampler, "csr_array"]:
    """The sampler, and the tokens that each topic explains (topics × words).

    `counted` is documents × columns, and `matches` is documents × topics.
    """
    from scipy.sparse import csr_array, vstack

    from taxotopic.topicmodels.hierarchical import PUBLISHED, explain

    width = features.width
    counts = csr_array(counted.matrix(width).multiply(np.arange(width)[None, :] < len(features.vocabulary)))
    counts.eliminate_zeros()  # The thesis has no phrases.
    # A query is "parent title (child OR child)": the title is needed, and the rest ranks what has it.
    # `matches` holds the parent's part.
    titled = csr_array(matches.maximum(0).T.tocsr())
    hits = best_in_rows(titled + 0.5 * (tree.children @ titled).multiply(titled > 0), HITS).tocoo()
    paths = np.column_stack(
        [np.zeros(hits.nnz, np.int32), np.where(tree.lineages < 0, -1, tree.lineages + 1)[hits.row]]
    )
    tokens = explain(
        counts[hits.col], paths, len(tree) + 1, replace(PUBLISHED, beta=FITTING_BETA), seed=seed
    ).counts

    is_live = np.append(True, tree.subtrees @ np.bincount(hits.row, minlength=len(tree)) > 0)
    totals = tokens.sum(axis=1) + PUBLISHED.beta * width
    own, own_bases = scale_rows(tokens, 1 / totals), is_live * PUBLISHED.beta / totals
    members = csr_array(tree.subtrees.multiply(is_live[None, 1:]))
    means = scale_rows(members, 1 / np.maximum(members.sum(axis=1), 1))
    models = vstack([own, own[:1], means @ own[1:]], format="csr")  # The root's subtree is never drawn.
    bases = np.concatenate([own_bases, [0], means @ own_bases[1:]])
    live = np.flatnonzero(is_live[1:])
    children = csr_array(
        (np.ones(len(live)), (tree.parents[live] + 1, live + 1)), shape=(len(own_bases),) * 2
    )
    seeds = np.array([int(seed) % 2**64], np.uint64)
    sampler = Sampler(Csr.of(models.T.tocsr()), bases, Csr.of(children), seeds)
    return sampler, tokens[1:]


@kernel
def _sample_topics(
    documents: Csr,
    word_count: int,
    models: Csr,
    bases: np.ndarray,
    children: Csr,
    parents: np.ndarray,
    allowed: np.ndarray,
    fallback: float,
    seed: np.uint64,
    likelihoods: np.ndarray,
    scratch: np.ndarray,
    topics: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Figure 5.3: each token walks down from the root, choosing between a node and its children's subtrees.

    Writes the `allowed` topics with the largest mixture weights to `topics` and `shares`. Each also gets
    `fallback` times its parent's subtree, so that a leaf is found where none drew a token. A document's
    random stream is seeded from its own words. `likelihoods` is zeroed scratch space.
    """
    starts, words, counts = documents
    model_starts, model_columns, model_values = models
    child_starts, child_nodes, _ = children
    nodes = len(parents)
    own, below, drawn = scratch[0], scratch[1], scratch[2]
    for document in range(len(starts) - 1):
        state, length = seed, 0.0
        for entry in range(starts[document], starts[document + 1]):
            state, _draw = next_random(state ^ np.uint64(words[entry]) << np.uint64(20))
            length += counts[entry] * (words[entry] < word_count)
        if length == 0:
            continue
        for node in range(nodes):
            drawn[node] = bases[node] > 0
        for iteration in range(ITERATIONS + 1):
            for node in range(nodes):
                own[node] = below[node] = drawn[node]
                drawn[node] = 0
            for node in range(nodes - 1, 0, -1):
                below[parents[node]] += below[node]
            if iteration == ITERATIONS:
                break
            for entry in range(starts[document], starts[document + 1]):
                word = words[entry]
                for place in range(model_starts[word], model_starts[word + 1]):
                    likelihoods[model_columns[place]] = model_values[place]
                for _sample in range(SAMPLES * int(counts[entry]) * (word < word_count)):
                    node, moved = 0, True
                    while moved:
                        stay = total = own[node] * (bases[node] + likelihoods[node])
                        first, last = child_starts[node], child_starts[node + 1]
                        for place in range(first, last):
                            child = child_nodes[place]
                            total += below[child] * (bases[nodes + child] + likelihoods[nodes + child])
                        state, draw = next_random(state)
                        remaining, moved = draw * total - stay, False
                        while remaining >= 0 and first < last:
                            node, moved = child_nodes[first], True
                            remaining -= below[node] * (bases[nodes + node] + likelihoods[nodes + node])
                            first += 1
                    drawn[node] += 1
                for place in range(model_starts[word], model_starts[word + 1]):
                    likelihoods[model_columns[place]] = 0
        kept, best, best_shares = 0, topics[document], shares[document]
        for node in range(1, nodes):
            share = np.float32((own[node] + fallback * below[parents[node]]) / below[0])
            if allowed[node - 1] and bases[node] > 0 and share > best_shares[-1]:
                kept = insert_best(best, best_shares, kept, node - 1, share)

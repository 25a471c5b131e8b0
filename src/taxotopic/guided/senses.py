"""Checking that a title's words are used in the topic's sense.

In business news, "marathon" is an oil company and "exercise" is done to warrants. The documents that
match such a title then lack the topic's context: its definition, its relatives' titles and its branch.
"""

import numpy as np
from scipy.sparse import csr_array, eye_array

from taxotopic.csr import row_shares
from taxotopic.guided.features import Features, Weighed
from taxotopic.guided.latent import LatentSpace, unit
from taxotopic.guided.lessons import seeds_from
from taxotopic.guided.names import Kind
from taxotopic.guided.rows import Rows
from taxotopic.guided.tree import Tree

_LARGEST_LOG_RATIO = 3.0


def plausibility(
    weighed: Weighed, points: np.ndarray, space: LatentSpace, features: Features
) -> np.ndarray | None:
    """For each topic, up to one: how far its matches can be believed. None if nothing can tell."""
    settings, tree = features.settings, features.tree
    titles, definitions = features.words_of(Kind.TITLE), features.words_of(Kind.DEFINITION)
    if not (definitions.nnz or settings.crowding):  # A few relatives' titles are too little to convict.
        return None
    seeds, weights = seeds_from(weighed.matches.matrix(len(tree))), weighed.weights
    members, documents = row_shares(seeds), weights.matrix(features.width).sorted_indices()
    usual = csr_array(members @ documents)
    factors = np.ones(len(tree))
    if definitions.nnz:
        found = _agreement(members, usual, documents, unit(members @ points), space, features)
        # Only a corpus that is large enough would have shown the context.
        doubt = (np.diff(definitions.indptr) > 0) * weights.height / (weights.height + 300)
        factors = np.sqrt(
            1 - doubt * (1 - (found / settings.full_agreement).clip(settings.least_plausibility, 1))
        )
        # Words in the title's order, like "joint venture", are seldom meant in another sense.
        phrases = slice(len(features.vocabulary), None)
        phrased = (
            (members @ documents[:, phrases].sign()).multiply(row_shares(titles[:, phrases])).sum(axis=1)
        )
        factors += (1 - factors) * np.minimum(phrased / settings.full_phrasing, 1)
    if settings.crowding:
        others = row_shares(csr_array(usual - usual.multiply(titles)))
        factors *= _fit_to_branch(others, titles + definitions, tree) ** (
            settings.crowding * settings.stray_power
        )
        company = _company(np.sqrt(seeds.sum(axis=1)) * factors, tree)
        factors *= company ** (settings.crowding * settings.lonely_power)
    return factors.astype(np.float32)


def _agreement(
    members: csr_array,
    usual: csr_array,
    documents: csr_array,
    centres: np.ndarray,
    space: LatentSpace,
    features: Features,
) -> np.ndarray:
    """How near each topic's `members` are to its context, in their `usual` words and their `centres`."""
    tree = features.tree
    titles, definitions = features.words_of(Kind.TITLE), features.words_of(Kind.DEFINITION)
    ancestors, children = tree.subtrees.T - eye_array(len(tree)), tree.children
    relatives = csr_array((children.T + eye_array(len(tree))) @ children)
    wider = ancestors @ (titles + features.settings.definition_share * definitions)
    wider += row_shares(relatives, 1.5) @ titles
    defined, context = (
        csr_array((words - words.multiply(titles)).multiply(features.lexicon.idf[None, :]))
        for words in (definitions, definitions + wider)
    )
    shared = (usual - (members.power(2) @ documents.power(2)).sqrt()).maximum(0)
    lifts = csr_array(shared.multiply(documents.shape[0] / (documents.sum(axis=0) + 1e-9)[None, :]))
    lifts.data = np.log(lifts.data + 1e-9).clip(0, _LARGEST_LOG_RATIO)
    in_words = (0.5 * row_shares(defined) + row_shares(context)).multiply(lifts).sum(axis=1)
    return in_words + np.einsum("ij,ij->i", space.place(Rows.of(context)), centres)


def _fit_to_branch(words: csr_array, text: csr_array, tree: Tree) -> np.ndarray:
    """How well each topic's `words` suit the `text` of its top-level branch, as a share of the best fit."""
    branches = csr_array(tree.subtrees[tree.parents < 0] @ text)
    # A large branch has more of every word. The root of its size takes off only part of that advantage.
    sizes = np.sqrt(branches.sum(axis=1) / max(text.sum(), 1)) + 1e-9
    fits = csr_array(
        words @ branches.multiply(1 / (text.sum(axis=0) + 1)[None, :]).multiply(1 / sizes[:, None]).T
    )
    own = fits[np.arange(len(tree)), np.cumsum(tree.parents < 0) - 1]
    return (own + 0.01) / (fits.max(axis=1).toarray() + 0.01)


def _company(support: np.ndarray, tree: Tree) -> np.ndarray:
    """Up to one: the mean `support` of the others in each topic's top-level branch, against that of all."""
    tops, mean = tree.lineages[:, 0], support.mean() + 1e-20
    totals, counts = (tree.subtrees @ support)[tops] - support, tree.ends[tops] - tops - 1
    return np.minimum((totals / mean + 3) / (counts + 3), 1)  # Three usual topics steady a small branch.

"""What a large taxonomy's own text says of each topic and branch.

Self-training alone confirms its mistakes: once "barrel racing" has the stories on crude oil, the words of
"sport" are learnt from those stories too. The titles and definitions below "sport" are not moved by that.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from taxotopic.csr import row_shares, scale_rows
from taxotopic.guided.features import Features
from taxotopic.guided.latent import LatentSpace
from taxotopic.guided.names import Kind
from taxotopic.guided.rows import Rows

_LEAST_VOTE = 0.25  # Smaller ones are dropped, since each would cost time for every document.
_SUBTREE_WORDS = 0.9  # What all the words below a topic weigh in its point, beside one for a title word.


@dataclass(frozen=True)
class Glossary:
    """Standing `votes` (words × columns), and `points` to add to the topics' centroids."""

    votes: csr_array
    points: np.ndarray

    @classmethod
    def of(cls, features: Features, space: LatentSpace) -> Self:
        """A word's vote is shared among the topics that use it, and adds up in their subtrees."""
        settings, tree = features.settings, features.tree
        text = features.words_of(Kind.TITLE) + settings.definition_share * features.words_of(Kind.DEFINITION)
        below = csr_array(tree.subtrees @ text)
        uses = vstack([text, below[~tree.is_leaf]], format="csr").T.tocsr()
        votes = scale_rows(uses, settings.crowding * settings.glossary_vote / (text.sum(axis=0) + 1))
        votes.data *= votes.data >= _LEAST_VOTE
        votes.eliminate_zeros()
        words = csr_array((text + row_shares(below, _SUBTREE_WORDS)).multiply(features.lexicon.idf[None, :]))
        weight = np.float32(settings.crowding * settings.glossary_closeness)
        return cls(votes, weight * space.place(Rows.of(words)))

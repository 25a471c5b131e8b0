"""Everything that a fitted LDA model knows, and how it is stored."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, eye_array

from taxotopic._linalg.sparse import row_shares
from taxotopic._runtime import storage
from taxotopic.corpus import Shard, Vocabulary
from taxotopic.errors import InputError
from taxotopic.text import Analyser
from taxotopic.topicmodels.lda.chain import Chain
from taxotopic.topicmodels.lda.inference import Topics

KIND = "lda"
# A topic counts as present in a document from this share of its tokens.
LEAST_SHARE = 0.01
LEAST_CORRELATION = 0.05


@dataclass(frozen=True)
class Lexicon:
    """How texts become the model's columns."""

    analyser: Analyser
    vocabulary: Vocabulary


@dataclass(frozen=True)
class TopicModel:
    topics: Topics
    lexicon: Lexicon | None
    """None for a model that was fitted on a count matrix."""
    word_shares: np.ndarray
    """The share of the training documents that hold each word."""
    documents: np.ndarray
    """Each topic's expected number of documents."""
    related: csr_array
    """The clearly positive correlations between topics over the training documents."""
    assignments: np.ndarray
    """Each training token's topic, from which sampling can resume."""
    settings: dict[str, Any]
    """The options, the `likelihoods` by sweep, and a `fingerprint` of the training counts."""
    part: storage.Part | None = field(default=None, compare=False)
    """Where it was loaded from."""

    @classmethod
    def of(
        cls, chain: Chain, counts: csr_array, lexicon: Lexicon | None, scale: float, settings: dict[str, Any]
    ) -> Self:
        """The chain's present state. Each row of `counts` stands for `scale` documents."""
        shares = row_shares(chain.document_counts(), dtype=np.float64)
        return cls(
            Topics(chain.word_counts(), chain.alpha, chain.beta),
            lexicon,
            np.bincount(counts.indices, minlength=counts.shape[1]) / counts.shape[0],
            shares.sum(axis=0) * scale,
            _correlations(shares),
            chain.assignments(),
            settings,
        )

    @cached_property
    def spreading(self) -> csr_array:
        """Column k is topic k itself, and as much again shared among the topics that are related to it."""
        return (row_shares(self.related, dtype=np.float64) + eye_array(self.topics.size)).T.tocsr()

    def require_lexicon(self) -> Lexicon:
        if self.lexicon is None:
            raise InputError(
                "This LDA model was fitted on a count matrix, so it knows no words. "
                "Give it counts with the same columns, or fit one on texts."
            )
        return self.lexicon

    def counts(self, shard: Shard) -> csr_array:
        """A shard's documents × the model's words."""
        return self.require_lexicon().vocabulary.counts(shard)

    def top_words(self, count: int) -> list[list[str]]:
        """Each topic's commonest words as they are spelt, or without a lexicon their column numbers."""
        spell = self.lexicon.vocabulary.words.__getitem__ if self.lexicon else str
        return [list(map(spell, columns.tolist())) for columns in self.topics.top_words(count)]

    def save(self, folder: storage.PathLike) -> None:
        arrays = {name: getattr(self, name) for name in ("word_shares", "documents", "assignments")}
        arrays["alpha"] = self.topics.alpha
        for name, matrix in (("counts", self.topics.counts), ("related", self.related)):
            arrays |= {f"{name}_{key}": getattr(matrix, key) for key in ("data", "indices", "indptr")}
        if self.lexicon:
            arrays |= self.lexicon.vocabulary.to_arrays()
        language = self.lexicon.analyser.language if self.lexicon else None
        storage.save(folder, KIND, {**self.settings, "beta": self.topics.beta, "language": language}, arrays)

    @classmethod
    def load(cls, folder: storage.PathLike) -> Self:
        settings, (part,) = storage.read_manifest(folder, KIND)
        arrays, language = part.read_all(), settings["language"]
        size = len(arrays["alpha"])

        def matrix(name: str, rows: int) -> csr_array:
            return csr_array(
                tuple(arrays[f"{name}_{key}"] for key in ("data", "indices", "indptr")), (rows, size)
            )

        return cls(
            Topics(matrix("counts", len(arrays["word_shares"])), arrays["alpha"], settings["beta"]),
            Lexicon(Analyser(language), Vocabulary.from_arrays(arrays)) if language else None,
            arrays["word_shares"],
            arrays["documents"],
            matrix("related", size),
            arrays["assignments"],
            settings,
            storage.Part(part.folder.absolute()),
        )


@lru_cache(maxsize=1)
def load_once(part: storage.Part) -> TopicModel:
    """The model that `part` belongs to, read once by each worker of a cluster."""
    model = TopicModel.load(part.folder.parent)
    if model.part != part:
        raise InputError(f"{part.folder.parent} was replaced while it was in use. Run the job again.")
    return model


def _correlations(shares: csr_array) -> csr_array:
    # Square roots keep a few documents that are all about one topic from deciding.
    roots = shares.multiply(shares >= LEAST_SHARE).sqrt()
    mean = roots.mean(axis=0)
    products = (roots.T @ roots).tocoo() / roots.shape[0]
    spreads = np.sqrt(np.maximum(products.diagonal() - mean**2, 1e-12))
    products.data -= mean[products.row] * mean[products.col]
    products.data /= spreads[products.row] * spreads[products.col]
    products.data[(products.row == products.col) | (products.data < LEAST_CORRELATION)] = 0
    products.eliminate_zeros()
    return products.tocsr().astype(np.float32)

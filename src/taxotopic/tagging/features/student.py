"""Learning the student: a vector for each word, whose weighted sum imitates the encoder."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from taxotopic._linalg.dense import product
from taxotopic._linalg.sparse import Csr
from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Vocabulary
from taxotopic.tagging.features.lexicon import extended
from taxotopic.tagging.features.vectors import WordVectors
from taxotopic.tagging.settings import LIMITS
from taxotopic.text import Analyser
from taxotopic.text.encoder import Encoder
from taxotopic.text.encoder.words import word_vectors

_RIDGE = 1.0
_STEPS = 8  # Of conjugate gradients.
_FEW_TEXTS = 10  # A corpus of n texts has n / (n + 10) of its mean as its centre.
_MOST_CENTRED = 5000
_KEPT_AXES = 160
_LEAST_NEW_WORDS = 2000


def centre_of(vectors: np.ndarray) -> np.ndarray:
    return (vectors.sum(axis=0) / (len(vectors) + _FEW_TEXTS)).astype(np.float32)


@dataclass(frozen=True)
class WordEncoder:
    """Gives words their vectors. Those of the encoder's own `words` are known already."""

    encoder: Encoder
    words: list[str]
    vectors: np.ndarray

    @classmethod
    def of(cls, encoder: Encoder, workers: Workers) -> Self:
        return cls(encoder, *word_vectors(encoder, workers))

    def widened(self, vocabulary: Vocabulary, analyser: Analyser) -> Vocabulary:
        """With the encoder's own words, the student also knows words that its corpus lacks."""
        analysis = analyser.analyse(self.words)
        spellings = zip(analysis.terms, analysis.words, analysis.is_content.tolist(), strict=True)
        return extended(vocabulary, {term: word for term, word, is_content in spellings if is_content})

    def encode(self, words: list[str], needs: np.ndarray, workers: Workers) -> tuple[np.ndarray, np.ndarray]:
        """The places of the known `words` and of those with the greatest `needs`, and their vectors."""
        known = {word.casefold(): row for row, word in reversed(list(enumerate(self.words)))}
        rows = np.array([known.get(word.casefold(), -1) for word in words])
        order = np.argsort(-needs, kind="stable")[: np.count_nonzero(needs)]
        new = order[rows[order] < 0][: max(LIMITS.student_words - (rows[order] >= 0).sum(), _LEAST_NEW_WORDS)]
        old = np.flatnonzero(rows >= 0)
        encoded = self.encoder.embed_short([words[column] for column in new.tolist()], workers)
        return np.concatenate([old, new]), np.concatenate(
            [self.vectors[rows[old]], encoded], dtype=np.float32
        )


def learn_student(
    columns: np.ndarray,
    vectors: np.ndarray,
    idf: np.ndarray,
    documents: csr_array,
    taught_rows: np.ndarray,
    targets: np.ndarray,
    workers: Workers,
) -> WordVectors:
    """Start from the words' own `vectors`, and correct them on the texts that the encoder read.

    `documents` is the corpus's tf-idf, whose `taught_rows` have the centred vectors `targets`.
    """
    # Every lone word's vector shares a direction. And rare words, which tf-idf favours, are read less well.
    table = vectors - vectors.mean(axis=0)
    table /= np.maximum(idf[columns, None], 1) ** np.float32(0.5)
    if len(targets):
        taught = csr_array(documents[taught_rows][:, columns])
        sums = product(Csr.of(taught), table, workers)
        usual = np.float32(np.linalg.norm(sums, axis=1).mean() + 1e-9)
        table /= usual
        sums /= usual
        # A linear map of the space mends every word, seen or not. The ridge draws it towards no change.
        ridge = np.float32(_RIDGE) * np.eye(table.shape[1], dtype=np.float32)
        mapping = np.linalg.solve(sums.T @ sums + ridge, sums.T @ targets + ridge / 2).astype(np.float32)
        mapped = workers.meanwhile(partial(np.matmul, table, mapping))
        # A word of one document alone would take on that document's vector, which a model must not hold.
        shared = np.flatnonzero(np.bincount(taught.indices, minlength=len(columns)) > 1)
        changes = _ridge_regression(csr_array(taught[:, shared]), targets - sums @ mapping, workers)
        table = mapped()
        table[shared] += changes
    student = WordVectors.of(columns, table, len(idf), np.zeros(table.shape[1]))
    some = Csr.of(documents[:: max(documents.shape[0] // _MOST_CENTRED, 1)])
    placed = np.empty((some.height, table.shape[1]), np.float32)
    student.write(some, placed)
    return replace(student, centre=centre_of(placed))


def _ridge_regression(inputs: csr_array, targets: np.ndarray, workers: Workers) -> np.ndarray:
    """The W that minimises |inputs @ W - targets|² + ridge × |W|², by conjugate gradients on its dual."""
    rows, columns = Csr.of(inputs), Csr.of(inputs.T.tocsr())
    dual, residual, direction = np.zeros_like(targets), targets.copy(), targets.copy()
    squares = np.einsum("ij,ij->j", residual, residual) + np.float32(1e-20)
    for _ in range(_STEPS):
        moved = product(rows, product(columns, direction, workers), workers) + np.float32(_RIDGE) * direction
        step = squares / (np.einsum("ij,ij->j", direction, moved) + np.float32(1e-20))
        dual += step * direction
        residual -= step * moved
        before, squares = squares, np.einsum("ij,ij->j", residual, residual) + np.float32(1e-20)
        direction = residual + squares / before * direction
    return product(columns, dual, workers)


def compressed(
    student: WordVectors, titles: np.ndarray, documents: np.ndarray
) -> tuple[WordVectors, np.ndarray]:
    """The student and the titles, on the axes along which they and the `documents`' vectors vary most.

    Tagging with many topics is mostly one product of matrices, whose cost follows the number of axes.
    """
    documents = documents[:: len(documents) // _MOST_CENTRED + 1]
    spread = documents.T @ documents / len(documents) + titles.T @ titles / len(titles)
    axes = np.linalg.eigh(spread)[1][:, -_KEPT_AXES:].astype(np.float32)
    columns = np.flatnonzero(student.rows >= 0)
    table = (student.table * student.scales[:, None])[student.rows[columns]] @ axes
    return WordVectors.of(columns, table, len(student.rows), student.centre @ axes), titles @ axes

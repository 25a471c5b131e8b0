"""Learning the student: a vector for each word, whose weighted sum imitates the encoder."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from taxotopic._linalg.dense import product
from taxotopic._linalg.sparse import Csr
from taxotopic._runtime.workers import Workers
from taxotopic.tagging.features.vectors import WordVectors
from taxotopic.tagging.features.words import Features
from taxotopic.tagging.settings import LIMITS
from taxotopic.text.encoder import Encoder

_RIDGE = 1.0
_STEPS = 8  # Of conjugate gradients.
_FEW_TEXTS = 10  # A corpus of n texts has n / (n + 10) of its mean as its centre.
_MOST_CENTRED = 5000
_KEPT_AXES = 160
_LEAST_NEW_WORDS = 2000


def centre_of(vectors: np.ndarray) -> np.ndarray:
    return (vectors.sum(axis=0) / (len(vectors) + _FEW_TEXTS)).astype(np.float32)


def encode_words(
    encoder: Encoder,
    known: dict[str, int],
    known_vectors: np.ndarray,
    features: Features,
    frequencies: np.ndarray,
    workers: Workers,
) -> tuple[np.ndarray, np.ndarray]:
    """The columns that get a vector, and those vectors. `known` has the rows of the encoder's words."""
    words = features.vocabulary.words
    rows = np.array([known.get(word.casefold(), -1) for word in words])
    # The words of names go first, then the commonest.
    in_name = np.diff(features.names.by_column.starts)[: len(words)] > 0
    order = np.argsort(-(frequencies[: len(words)] + in_name * 5), kind="stable")
    order = order[(frequencies[order] > 0) | in_name[order]]
    new = order[rows[order] < 0][: max(LIMITS.student_words - (rows[order] >= 0).sum(), _LEAST_NEW_WORDS)]
    old = np.flatnonzero(rows >= 0)
    encoded = encoder.embed_short([words[column] for column in new.tolist()], workers)
    return np.concatenate([old, new]), np.concatenate([known_vectors[rows[old]], encoded], dtype=np.float32)


def learn_student(
    columns: np.ndarray,
    vectors: np.ndarray,
    features: Features,
    documents: csr_array,
    taught_rows: np.ndarray,
    targets: np.ndarray,
    workers: Workers,
) -> WordVectors:
    """Start from the words' own `vectors`, and correct them on the texts that the encoder read.

    `documents` is the corpus's tf-idf, whose `taught_rows` have the centred vectors `targets`.
    """
    # Every lone word's vector shares a direction. And rare words, which tf-idf favours, are read less well.
    table = (vectors - vectors.mean(axis=0)) / np.maximum(features.idf[columns, None], 1) ** np.float32(0.5)
    if len(targets):
        taught = csr_array(documents[taught_rows][:, columns])
        sums = product(Csr.of(taught), table, workers)
        usual = np.float32(np.linalg.norm(sums, axis=1).mean() + 1e-9)
        table, sums = table / usual, sums / usual
        # A linear map of the space mends every word, seen or not. The ridge draws it towards no change.
        ridge = np.float32(_RIDGE) * np.eye(table.shape[1], dtype=np.float32)
        mapping = np.linalg.solve(sums.T @ sums + ridge, sums.T @ targets + ridge / 2).astype(np.float32)
        table = table @ mapping
        # A word of one document alone would take on that document's vector, which a model must not hold.
        shared = np.flatnonzero(np.bincount(taught.indices, minlength=len(columns)) > 1)
        table[shared] += _ridge_regression(csr_array(taught[:, shared]), targets - sums @ mapping, workers)
    student = WordVectors.of(columns, table, features.width, np.zeros(table.shape[1]))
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

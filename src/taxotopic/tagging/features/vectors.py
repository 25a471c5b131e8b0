"""A document's vector: its meaning, if there is an encoder, joined to its place in the latent space."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from taxotopic._linalg.sparse import BLOCK, Csr
from taxotopic._runtime.arrays import Float32Grid, Float32s, Int8Grid, Int32s
from taxotopic._runtime.kernels import kernel
from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Shard
from taxotopic.tagging.features.words import Batch
from taxotopic.text.encoder import Encoder, VectorCache

# Vectors are multiples of 1 / GRID, so that their products with directions are exact. See `Directions`.
GRID = 2048


@dataclass(frozen=True)
class WordVectors:
    """A linear map from weighted words to a vector, and the `centre` of the corpus in its space.

    A column's vector is `table[rows[column]] × scales[rows[column]]`, or zero where its row is -1.
    """

    rows: np.ndarray
    table: np.ndarray
    scales: np.ndarray
    centre: np.ndarray

    @classmethod
    def of(cls, columns: np.ndarray, vectors: np.ndarray, width: int, centre: np.ndarray) -> Self:
        """Store the `vectors` of some `columns` in eight bits a number."""
        rows = np.full(width, -1, np.int32)
        rows[columns] = np.arange(len(columns))
        table, scales = np.empty(vectors.shape, np.int8), np.empty(len(vectors), np.float32)

        def fill(first: int, last: int) -> None:
            some = vectors[first:last]
            scales[first:last] = np.abs(some).max(axis=1, initial=1e-20) / 127
            table[first:last] = np.rint(some / scales[first:last, None])

        Workers.current().map_blocks(fill, len(vectors), BLOCK)
        return cls(rows, table, scales, centre.astype(np.float32))

    def write(self, weights: Csr, vectors: np.ndarray, first_axis: int = 0) -> None:
        """Write each document's centred unit vector to `vectors`, from `first_axis` on."""
        scratch = np.empty(len(self.centre), np.float32)
        _project(weights, self.rows, self.table, self.scales, self.centre, scratch, vectors, first_axis)


@dataclass(frozen=True)
class Embedder:
    """The `student` gives a text's meaning from its words alone. With an `encoder`, that reads the text.

    `centre` is the mean of the encoder's vectors in the fit. The `cache` serves only this run.
    """

    latent: WordVectors
    student: WordVectors | None = None
    encoder: Encoder | None = None
    centre: np.ndarray | None = None
    cache: VectorCache | None = None

    @property
    def meaning_size(self) -> int:
        return 0 if self.student is None else len(self.student.centre)

    def embedded(self, batch: Batch, shard: Shard) -> Batch:
        """The batch with its vectors."""
        encoded = None
        if self.encoder is not None:
            some = [shard.texts[row] for row in range(batch.first, batch.first + batch.size)]
            encoded = self.encoder.embed(some, Workers.current(), self.cache)
        return batch._replace(vectors=self.vectors(batch.weights, encoded))

    def vectors(self, weights: Csr, encoded: np.ndarray | None = None) -> np.ndarray:
        """Documents × axes. If they are `encoded`, that replaces the student's part."""
        size = self.meaning_size
        vectors = np.empty((weights.height, size + len(self.latent.centre)), np.float32)
        self.latent.write(weights, vectors, size)
        if encoded is not None:
            centred = encoded - self.centre
            lengths = np.sqrt(np.square(centred).sum(axis=1, keepdims=True)) + np.float32(1e-9)
            vectors[:, :size] = np.rint(centred * (GRID / lengths)) / GRID
        elif self.student is not None:
            self.student.write(weights, vectors)
        return vectors


@kernel
def _project(
    documents: Csr,
    rows: Int32s,
    table: Int8Grid,
    scales: Float32s,
    centre: Float32s,
    sums: Float32s,
    vectors: Float32Grid,
    first_axis: int,
) -> None:
    """vector = unit(unit(Σ weight × word's vector) - centre), or zero if no word has a vector."""
    starts, columns, weights = documents
    size, shift = np.uint64(len(sums)), np.uint64(first_axis)
    for document in range(len(starts) - 1):
        for axis in range(size):
            sums[axis] = 0
        for entry in range(np.uint64(starts[document]), np.uint64(starts[document + 1])):
            row = rows[np.uint32(columns[entry])]
            if row >= 0:
                weight = weights[entry] * scales[row]
                for axis in range(size):
                    sums[axis] += weight * np.float32(table[np.uint32(row), axis])
        squares = np.float32(0)
        for axis in range(size):
            squares += sums[axis] * sums[axis]
        is_known, scale = np.float32(squares > 0), np.float32(1) / np.sqrt(squares + np.float32(1e-30))
        squares = np.float32(1e-12)
        for axis in range(size):
            sums[axis] = sums[axis] * scale - is_known * centre[axis]
            squares += sums[axis] * sums[axis]
        scale = np.float32(GRID) / np.sqrt(squares)
        for axis in range(size):
            vectors[document, shift + axis] = np.rint(sums[axis] * scale) * np.float32(1 / GRID)

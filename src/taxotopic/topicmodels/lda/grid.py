"""The corpus as tokens on a fixed grid of document blocks and word blocks.

Cells on one diagonal share no document and no word, so threads sample them side by side. The grid
depends on the corpus alone, which is why the result does not depend on the number of threads.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

Cell = tuple[int, int]
"""A document block and a word block."""


@dataclass(frozen=True)
class Grid:
    """Tokens in document order, and within a document by word block, with repeats of a word together."""

    words: np.ndarray
    """Each token's word, as its row: words are renumbered so that a block's rows lie together."""
    rows: np.ndarray
    """The row of each column of the count matrix."""
    frequencies: np.ndarray
    """The number of tokens of each row."""
    starts: np.ndarray
    """Document d's tokens in word block b begin at starts[d * blocks + b]."""
    document_cuts: np.ndarray
    """Document block b begins at document_cuts[b]."""

    @classmethod
    def of(cls, counts: csr_array, blocks: int) -> "Grid":
        documents, size = counts.shape
        frequencies = np.bincount(counts.indices, counts.data, size).astype(np.int64)
        by_frequency = np.argsort(-frequencies, kind="stable")
        # Dealing the words out to and fro gives the blocks nearly equal numbers of tokens.
        turn = np.arange(size) % (2 * blocks)
        block_of_rank = np.minimum(turn, 2 * blocks - 1 - turn)
        ranks = np.argsort(block_of_rank, kind="stable")
        rows = np.empty(size, np.int32)
        rows[by_frequency[ranks]] = np.arange(size)
        # Transposing twice sorts each document's words in linear time.
        ordered = csr_array((counts.data, rows[counts.indices], counts.indptr), counts.shape).tocsc().tocsr()
        pieces = np.repeat(np.arange(documents) * blocks, np.diff(ordered.indptr))
        pieces += block_of_rank[ranks][ordered.indices]
        starts = np.zeros(documents * blocks + 1, np.int64)
        starts[1:] = np.bincount(pieces, ordered.data, documents * blocks).cumsum()
        cuts = np.searchsorted(starts[::blocks], np.arange(blocks + 1) * starts[-1] // blocks)
        words = np.repeat(ordered.indices.astype(np.uint32), ordered.data)
        return cls(words, rows, frequencies[by_frequency[ranks]], starts, cuts)

    @property
    def blocks(self) -> int:
        return len(self.document_cuts) - 1

    @property
    def document_starts(self) -> np.ndarray:
        return np.ascontiguousarray(self.starts[:: self.blocks])

    @cached_property
    def diagonals(self) -> list[list[Cell]]:
        blocks = range(self.blocks)
        return [[(block, (block + shift) % self.blocks) for block in blocks] for shift in blocks]

    @property
    def cells(self) -> list[Cell]:
        return [cell for diagonal in self.diagonals for cell in diagonal]

    def tokens_of(self, cell: Cell) -> tuple[np.ndarray, np.ndarray]:
        """The positions of a cell's tokens, and the document of each."""
        document_block, word_block = cell
        documents = np.arange(*self.document_cuts[document_block : document_block + 2])
        pieces = documents * self.blocks + word_block
        lengths = self.starts[pieces + 1] - self.starts[pieces]
        shifts = self.starts[pieces] - (lengths.cumsum() - lengths)
        positions = np.repeat(shifts, lengths) + np.arange(lengths.sum())
        return positions.astype(np.uint32), np.repeat(documents.astype(np.uint32), lengths)

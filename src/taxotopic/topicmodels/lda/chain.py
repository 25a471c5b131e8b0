"""A Markov chain over the topics of a corpus's tokens: sweeps, learnt priors, and when to stop."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import sqrt

import numpy as np
from scipy.sparse import csr_array

from taxotopic._runtime.workers import Workers
from taxotopic.topicmodels.lda.dense import DenseSampler
from taxotopic.topicmodels.lda.draws import MOST_BATCH
from taxotopic.topicmodels.lda.grid import Cell, Grid
from taxotopic.topicmodels.lda.priors import CountHistogram
from taxotopic.topicmodels.lda.sparse import SparseSampler
from taxotopic.topicmodels.lda.vectors import WIDTH, padded


@dataclass(frozen=True)
class Tuning:
    most_dense_topics: int = 320
    """Beyond this, weighing every topic is slower than keeping lists."""
    dense_counts_per_token: int = 32
    """Rows for every document and word are kept only while they hold at most this many counts a token,"""
    dense_counts_free: int = 2**25
    """or this many in all."""
    dense_weights: int = 4_096
    """Tokens are drawn side by side until they have this many weights, which the fastest cache holds."""
    sparse_batch: int = 16
    """Documents open side by side."""
    tokens_per_member: int = 5_000
    """A batch has at most one member for this many tokens, so a small corpus is sampled exactly."""
    cell_tokens: int = 20_000
    """A cell holds at least this many tokens, or threads would cost more than they save."""
    most_blocks: int = 8
    """The most threads that can work at once."""
    dense_piece: int = 2
    """A document is visited once a block: the least mean number of tokens that makes a visit pay."""
    sparse_piece: int = 24
    """The same where a visit must first count the document's topics."""
    check_every: int = 10
    """Sweeps between updates of the priors and tests of convergence."""
    report_every: int = 50
    """Sweeps between measurements of the likelihood when nothing depends on it."""
    burn_in: int = 30
    """Sweeps before the priors are first learnt."""
    window: int = 5
    """Convergence is judged over this many checks,"""
    tolerance: float = 0.01
    """by a gain in log-likelihood per token of less than this."""
    most_sweeps: int = 1_000
    """Where a chain that never settles stops."""


TUNING = Tuning()


class Chain:
    """Samples the topics of `counts` (documents × words), from `assignments` or from a random start."""

    def __init__(
        self,
        counts: csr_array,
        alpha: np.ndarray,
        beta: float,
        seed: int,
        assignments: np.ndarray | None = None,
        sweeps: int = 0,
        tuning: Tuning = TUNING,
    ) -> None:
        self.alpha, self.beta, self.sweeps = alpha, beta, sweeps
        self.likelihoods: list[tuple[int, float]] = []
        """Sweep and log P(words, topics) per token, at each measurement."""
        self._tuning, self._random = tuning, np.random.default_rng([seed, sweeps])
        topics, tokens = len(alpha), int(counts.data.sum())
        room = min(max(tuning.dense_counts_free, tuning.dense_counts_per_token * tokens), 2**32)
        dense = topics <= tuning.most_dense_topics and sum(counts.shape) * padded(topics) <= room
        piece = tuning.dense_piece if dense else tuning.sparse_piece
        blocks = min(sqrt(tokens / tuning.cell_tokens), max(tokens / counts.shape[0] / piece, 2))
        # A power of two divides evenly among the usual numbers of threads.
        self._grid = Grid.of(counts, 2 ** int(np.log2(np.clip(blocks, 1, tuning.most_blocks))))
        if assignments is None:
            assignments = self._random.integers(topics, size=tokens, dtype=np.uint16)
        batch = tuning.dense_weights // padded(topics) // WIDTH * WIDTH
        batch = min(max(batch, WIDTH), MOST_BATCH) if dense else tuning.sparse_batch
        batch = max(min(batch, tokens // tuning.tokens_per_member), 1)
        self._sampler = (DenseSampler if dense else SparseSampler)(self._grid, assignments, topics, batch)
        self._totals = np.bincount(assignments, minlength=topics)

    def run(self, workers: Workers, iterations: int | None, optimize: bool) -> Iterator[int]:
        """Sweep `iterations` times, or until the likelihood stops rising. Yields after each sweep."""
        tuning = self._tuning
        every = tuning.check_every if optimize or iterations is None else tuning.report_every
        end = self.sweeps + (tuning.most_sweeps if iterations is None else iterations)
        while self.sweeps < end and not (iterations is None and self.converged):
            self.sweep(workers)
            if self.sweeps % every == 0 or self.sweeps == end:
                self._check(learn=optimize and self.sweeps >= tuning.burn_in)
            yield self.sweeps

    def sweep(self, workers: Workers) -> None:
        """Draw every token once. The cells of a diagonal see each other's totals only afterwards."""

        def sample(tasks: list[tuple[Cell, int]]) -> np.ndarray | int:
            shared = self._totals, self.alpha, self.beta
            return sum(self._sampler.sample(cell, *shared, seed) - self._totals for cell, seed in tasks)

        for cells in self._grid.diagonals:
            tasks = list(zip(cells, self._random.integers(2**63, size=len(cells)).tolist(), strict=True))
            # A cell can take less time than handing it to a thread, so each thread gets its cells at once.
            shares = [tasks[thread :: workers.threads] for thread in range(min(workers.threads, len(tasks)))]
            self._totals = self._totals + sum(workers.map(sample, shares))
        self._sampler.end_sweep()
        self.sweeps += 1

    @property
    def converged(self) -> bool:
        recent = [value for _, value in self.likelihoods[-self._tuning.window - 1 :]]
        return len(recent) > self._tuning.window and recent[-1] - recent[0] < self._tuning.tolerance

    def assignments(self) -> np.ndarray:
        """Each token's topic, in an order that depends only on the counts and the number of topics."""
        return self._sampler.assignments()

    def word_counts(self) -> csr_array:
        """Tokens by word and topic."""
        return self._sampler.word_counts().tocsr()[self._grid.rows]

    def document_counts(self) -> csr_array:
        """Tokens by document and topic."""
        starts, topics = self._grid.document_starts, self.assignments()
        shape = len(starts) - 1, len(self.alpha)
        # Transposing sorts in linear time, after which equal pairs are neighbours.
        by_topic = csr_array((np.ones(len(topics), np.int32), topics, starts), shape).tocsc()
        by_topic.sum_duplicates()
        return by_topic.tocsr()

    def _check(self, learn: bool) -> None:
        documents = CountHistogram.of_documents(
            self._grid.document_starts, self.assignments(), len(self.alpha)
        )
        topics = CountHistogram.of_topics(
            self._sampler.word_counts().data, self._totals, len(self._grid.rows)
        )
        if learn:
            self.alpha, self.beta = documents.learn(self.alpha), float(topics.learn(np.array([self.beta]))[0])
        whole = documents.log_likelihood(self.alpha) + topics.log_likelihood(np.array([self.beta]))
        self.likelihoods.append((self.sweeps, whole / len(self._grid.words)))

"""Queries as weighted terms."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from taxotopic._linalg.sparse import rows_of
from taxotopic._runtime.workers import lazy
from taxotopic.text import Analyser


@dataclass(frozen=True)
class Queries:
    """Query `q` has the terms numbered `columns[starts[q]:starts[q + 1]]`, with those `weights`.

    A query's terms keep their own order, so its scores round alike in any batch.
    """

    starts: np.ndarray
    columns: np.ndarray
    weights: np.ndarray
    terms: list[str]

    def __len__(self) -> int:
        return len(self.starts) - 1

    @classmethod
    def parse(cls, texts: Iterable[str], analyser: Analyser) -> Self:
        """Plain text, in which nothing is syntax. Stop words count only where there is nothing else."""
        found = analyser.analyse(texts)
        count, owners = len(found.offsets) - 1, rows_of(found.offsets)
        is_content = found.is_content[found.tokens]
        kept = is_content | (np.bincount(owners, is_content, count) == 0)[owners]
        tokens = found.tokens[kept]
        used = np.bincount(tokens).nonzero()[0]
        terms = [found.terms[term] for term in used.tolist()]
        return cls.of(owners[kept], used.searchsorted(tokens), np.ones(len(tokens)), count, terms)

    @classmethod
    def of(
        cls, owners: np.ndarray, columns: np.ndarray, weights: np.ndarray, count: int, terms: list[str]
    ) -> Self:
        """From entries that each name one of `count` queries and one of `terms`. Repeats add up."""
        _, firsts, pairs = np.unique(owners * len(terms) + columns, return_index=True, return_inverse=True)
        owners = owners[firsts]
        order = (owners * len(columns) + firsts).argsort()
        return cls(
            owners.searchsorted(np.arange(count + 1)).astype(np.int32),
            columns[firsts[order]],
            np.bincount(pairs, weights)[order].astype(np.float32),
            terms,
        )

    @lazy
    def owners(self) -> np.ndarray:
        """The query of each entry."""
        return rows_of(self.starts)

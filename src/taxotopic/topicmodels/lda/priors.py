"""The likelihood of a sample, and the priors that make it likeliest.

Both sides of LDA are groups of tokens under a Dirichlet prior: documents over topics, and topics over
words. Since Γ(a + n) / Γ(a) = a (a + 1) ... (a + n - 1), all that matters of the counts is how many
of them exceed 0, 1, 2 and so on.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma, gammaln

from taxotopic._runtime.kernels import kernel

FIXED_POINT_STEPS = 10
# A prior of zero would close a topic for good; one without bound arises when all groups are alike.
LEAST_PRIOR, GREATEST_PRIOR = 1e-5, 100.0


@dataclass(frozen=True)
class CountHistogram:
    """Counts by document or by word, reduced to what a Dirichlet prior's likelihood depends on."""

    tails: np.ndarray
    """tails[i, c] counts exceed i under the c-th distinct value of the prior."""
    outcomes: int
    """How many outcomes share each value of the prior."""
    sizes: np.ndarray
    """The distinct sizes of the groups."""
    groups: np.ndarray
    """The number of groups of each size."""

    @classmethod
    def of_documents(cls, starts: np.ndarray, assignments: np.ndarray, topics: int) -> "CountHistogram":
        """Each topic has its own α."""
        sizes, groups = np.unique(np.diff(starts), return_counts=True)
        tails = np.zeros((sizes[-1], topics), np.int32)
        deepest = _count_tails(starts, assignments, np.zeros(topics, np.uint32), tails)
        return cls(tails[:deepest], 1, sizes, groups)

    @classmethod
    def of_topics(cls, counts: np.ndarray, totals: np.ndarray, words: int) -> "CountHistogram":
        """All words share one β. `counts` are those of the pairs of a word and a topic."""
        tails = np.bincount(counts)[:0:-1].cumsum()[::-1]
        return cls(tails[:, None], words, totals, np.ones(len(totals)))

    def log_likelihood(self, prior: np.ndarray) -> float:
        whole = prior.sum() * self.outcomes
        rising = (self.tails * np.log(prior + self._ranks())).sum()
        return float(rising - (self.groups * (gammaln(whole + self.sizes) - gammaln(whole))).sum())

    def learn(self, prior: np.ndarray) -> np.ndarray:
        """Minka's fixed-point iteration for the prior, from its present value."""
        for _ in range(FIXED_POINT_STEPS):
            whole = prior.sum() * self.outcomes
            expected = self.outcomes * (self.groups * (digamma(whole + self.sizes) - digamma(whole))).sum()
            observed = (self.tails / (prior + self._ranks())).sum(axis=0)
            prior = np.clip(prior * observed / expected, LEAST_PRIOR, GREATEST_PRIOR)
        return prior

    def _ranks(self) -> np.ndarray:
        return np.arange(len(self.tails))[:, None]


@kernel
def _count_tails(starts: np.ndarray, assignments: np.ndarray, held: np.ndarray, tails: np.ndarray) -> int:
    """Fill `tails`, and return the greatest count. `held` is a row of zeros to work in."""
    deepest = 0
    for document in range(len(starts) - 1):
        for token in range(starts[document], starts[document + 1]):
            topic = assignments[np.uint64(token)]
            tails[held[topic], topic] += 1
            held[topic] += 1
            deepest = max(deepest, held[topic])
        for token in range(starts[document], starts[document + 1]):
            held[assignments[np.uint64(token)]] = 0
    return deepest

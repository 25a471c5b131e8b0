"""Explains each example as a mix of its topic, that topic's ancestors, the background and itself.

Only the words left to a topic shape its model, so "jazz" keeps what is particular to jazz, and
"music" what its children share. This is Figure 3.4 of Ha Thuc Viet's thesis (2011).
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from taxotopic._linalg.sparse import Csr, rows_of
from taxotopic.topicmodels.hierarchical.sweeps import number_pairs, sweep


@dataclass(frozen=True)
class MixtureSettings:
    sweeps: int = 6
    # Sample each token's source, exactly as in the thesis, instead of splitting it in expectation.
    published: bool = False
    # Pseudo-counts: of each source in an example, and of each word in a published topic.
    alpha: float = 1.0
    beta: float = 0.0
    # Bounds on an example's shares. Left free, the private topic swallows the document.
    most_private: float = 0.2
    least_background: float = 0.5


PUBLISHED = MixtureSettings(
    sweeps=30, published=True, alpha=0.1, beta=0.1, most_private=1.0, least_background=0.0
)


@dataclass(frozen=True)
class Explanation:
    """Each topic and word that meet in an example are a pair. Those of one level ascend by topic.

    `offered` has each pair's weighted tokens, and `explained` those of them that are left to the topic,
    without any prior. `shares` is examples × (levels + 2): each level of the path, the private topic,
    the background.
    """

    topics: np.ndarray
    words: np.ndarray
    offered: np.ndarray
    explained: np.ndarray
    shape: tuple[int, int]
    shares: np.ndarray

    @property
    def counts(self) -> csr_array:
        """What is `explained`, as topics × words."""
        kept = self.explained > 1e-9
        return csr_array((self.explained[kept], (self.topics[kept], self.words[kept])), self.shape)


def explain(
    examples: csr_array,
    paths: np.ndarray,
    topic_count: int,
    settings: MixtureSettings,
    *,
    background: np.ndarray | None = None,
    weights: np.ndarray | None = None,
    prior: tuple[csr_array, np.ndarray] | None = None,
    prior_tokens: tuple[float, float] = (0.0, 0.0),
    seed: int = 0,
) -> Explanation:
    """Fit the topics of `examples` (examples × words, counts).

    `paths` (examples × levels) lists each example's topics from the top down, padded with -1; a
    topic stands at one level only. `background` has each word's probability and stays fixed. To
    learn it instead, as the thesis does, leave it out and start every path with one more topic.

    `prior` takes the place of β: word distributions, and the row of them for each topic. Its weight
    in tokens goes from the first of `prior_tokens` to the second over the sweeps (equation 6.1).
    With a fixed background and no sampling, topics that share no example do not affect each other.
    """
    starts, words, counts = Csr.of(examples)
    paths = np.ascontiguousarray(paths, np.int32)
    weights = np.ones(len(paths)) if weights is None else weights.astype(np.float64)
    levels, width = paths.shape[1], examples.shape[1]
    pairs, pair_topics, pair_words = _pairs(starts, words, paths, width)
    background_of_entry = np.zeros(len(words)) if background is None else background.astype(np.float64)[words]

    # Every topic starts from all the words of its examples, and so does each private topic.
    active = np.column_stack(
        [paths >= 0, np.ones(len(paths), bool), np.full(len(paths), background is not None)]
    )
    shares = active / active.sum(axis=1, keepdims=True)
    assigned = np.repeat(counts[:, None], levels + 2, axis=1)
    owners = rows_of(starts)
    tokens = active * np.bincount(owners, counts, len(paths)).astype(np.float64)[:, None]
    weighted = (weights[owners] * counts).repeat(levels)
    mass = offered = np.bincount(pairs.ravel(), weighted, len(pair_words) + 1)[1:].astype(np.float64)
    pairs -= 1
    prior_of_pair = None if prior is None or not len(mass) else prior[0][prior[1][pair_topics], pair_words]
    smoothing, smoothing_total = settings.beta, settings.beta * width
    states: np.ndarray = np.zeros(settings.sweeps, np.uint64)
    if settings.published:
        states = np.random.SeedSequence(seed).generate_state(settings.sweeps, np.uint64)
    for number, prior_weight in enumerate(np.linspace(*prior_tokens, settings.sweeps)):
        if prior_of_pair is not None:
            smoothing, smoothing_total = prior_weight * prior_of_pair, prior_weight
            if number == 0 and settings.published:  # The thesis starts a period from the static models.
                mass = np.zeros_like(mass)
        topic_mass = np.bincount(pair_topics, mass, topic_count) + float(smoothing_total)
        pair_mass, mass = mass + smoothing, np.zeros_like(mass)
        sweep(
            *(starts, counts, background_of_entry, paths, weights, pairs, pair_mass, topic_mass),
            *(_bounded(shares, settings), assigned, tokens, mass, settings.beta, settings.beta * width),
            *(settings.published, states[number], np.empty((2, levels + 2))),
        )
        shares = active * (tokens + settings.alpha)
        shares /= shares.sum(axis=1, keepdims=True)
    return Explanation(pair_topics, pair_words, offered, mass, (topic_count, width), shares)


def _pairs(starts: np.ndarray, words: np.ndarray, paths: np.ndarray, width: int) -> tuple[np.ndarray, ...]:
    """Each entry's pair at each level, counted from 1 with 0 for none; each pair's topic and word."""
    pairs = np.full((len(words), paths.shape[1]), -1, np.int32)
    topics, pair_words = np.empty(pairs.size, np.int32), np.empty(pairs.size, np.int32)
    orders = np.ascontiguousarray(np.argsort(paths.T, axis=1, kind="stable"))
    filled = number_pairs(
        starts, words, paths, orders, np.full(width, -1, np.int32), pairs, topics, pair_words
    )
    pairs += 1
    return pairs, topics[:filled], pair_words[:filled]


def _bounded(shares: np.ndarray, settings: MixtureSettings) -> np.ndarray:
    bounded = shares.copy()
    bounded[:, -2] = np.minimum(shares[:, -2], settings.most_private)
    bounded[:, -1] = np.maximum(shares[:, -1], settings.least_background)
    return bounded

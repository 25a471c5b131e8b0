"""The hierarchical mixture against the thesis's formulas, written out plainly, and against planted topics."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array

from taxotopic.topicmodels.hierarchical import PUBLISHED, MixtureSettings, explain

COUNTS = np.array([[2, 1, 0], [0, 1, 1], [1, 0, 1]])
PATHS = np.array([[0, 1], [0, 2], [0, -1]])
COPIES = 20_000


def shares_of(amounts):
    return amounts / amounts.sum(axis=-1, keepdims=True)


def enumerated(topics, background=None):
    """The mean and variance of the topics × words counts, over every joint assignment of the tokens.

    This is step 2.1 of Figure 3.4 from step 1's start: equal mixing weights, and a document's own words
    as its private topic.
    """
    private, tokens = shares_of(COUNTS + PUBLISHED.beta), []
    for (example, word), count in np.ndenumerate(COUNTS):
        sources = [topic for topic in PATHS[example] if topic >= 0]
        others = private[example, word] + (0 if background is None else background[word])
        chances = shares_of(np.append(topics[sources, word], others))
        tokens += [
            [(topic, word, chance) for topic, chance in zip([*sources, -1], chances, strict=True)]
        ] * count
    mean, squares = np.zeros((2, 4, 3))
    for assignment in product(*tokens):
        counts, chance = np.zeros((4, 3)), 1.0
        for topic, word, part in assignment:
            counts[topic, word] += 1
            chance *= part
        mean += chance * counts
        squares += chance * counts**2
    return mean[:3], (squares - mean**2)[:3]


def copies(sweeps, counts=COUNTS, paths=PATHS, prior=None, **options):
    """Copies × topics × words, from many copies of a problem that share no topic and so are independent."""
    topic_count = paths.max() + 1
    offsets = topic_count * np.arange(COPIES)[:, None, None]
    all_paths = np.where(paths < 0, -1, paths + offsets).reshape(-1, paths.shape[1])
    if prior is not None:
        options["prior"] = csr_array(prior), np.tile(np.arange(topic_count), COPIES)
    examples, settings = csr_array(np.tile(counts, (COPIES, 1))), replace(PUBLISHED, sweeps=sweeps)
    found = explain(examples, all_paths, topic_count * COPIES, settings, **options)
    return found.counts.toarray().reshape(COPIES, topic_count, -1)


def assert_distributed_as(sampled, mean, variance):
    assert (np.abs(sampled.mean(axis=0) - mean) <= 5 * np.sqrt(variance / COPIES) + 1e-9).all()
    assert sampled.var(axis=0) == pytest.approx(variance, abs=0.03)


def test_one_sweep_matches_an_enumeration():
    subtrees = np.array([COUNTS.sum(axis=0), COUNTS[0], COUNTS[1]])
    assert_distributed_as(copies(1), *enumerated(shares_of(subtrees + PUBLISHED.beta)))


def test_a_period_starts_from_the_static_models():
    static = np.array([[0.2, 0.2, 0.6], [0.9, 0.1, 0.0], [0.1, 0.6, 0.3]])
    background = np.array([0.1, 0.7, 0.2])
    sampled = copies(1, prior=static, prior_tokens=(10_000, 1_000), background=background)
    assert_distributed_as(sampled, *enumerated(static, background))


def test_the_second_sweep_follows_equation_6_1():
    """One document of two different words, whose tokens go to its topic or to its private one."""
    static, last_weight, alpha, beta = np.array([0.9, 0.1]), 1.5, PUBLISHED.alpha, PUBLISHED.beta
    first, mean = static / (static + 0.5), np.zeros(2)
    for taken in map(np.array, product([0, 1], repeat=2)):
        topic = shares_of(taken + last_weight * static) * (taken.sum() + alpha)
        private = shares_of(1 - taken + beta) * (2 - taken.sum() + alpha)
        mean += np.where(taken, first, 1 - first).prod() * topic / (topic + private)
    sampled = copies(2, np.ones((1, 2)), np.array([[0]]), static[None, :], prior_tokens=(50, last_weight))
    assert_distributed_as(sampled[:, 0], mean, mean * (1 - mean))


@pytest.fixture(scope="module")
def planted():
    """Two parents of two leaves. Topic n owns words 10n to 10n + 9; then come common words, and rare ones."""
    draw, paths = np.random.default_rng(0), np.repeat([[0, 1], [0, 2], [3, 4], [3, 5]], 50, axis=0)
    counts = np.zeros((len(paths), 80 + len(paths)))
    for example, path in enumerate(paths):
        for topic in path:
            np.add.at(counts[example], 10 * topic + draw.integers(10, size=draw.integers(5, 25)), 1)
        np.add.at(counts[example], 60 + draw.integers(20, size=30), 1)
        counts[example, 80 + example] = 6
    return csr_array(counts), paths, shares_of(counts.sum(axis=0))


def test_the_published_sampler_recovers_planted_topics_and_the_background(planted):
    examples, paths, _ = planted
    rooted = np.column_stack([np.full(len(paths), 6), paths])
    counts = explain(examples, rooted, 7, PUBLISHED).counts.toarray()
    # Nothing in the model tells common words to leave the topics, but each topic's own find their owner.
    assert (counts[:, :60].argmax(axis=0) == np.arange(60) // 10).all()
    assert counts[:, 80:].sum() < 0.05 * examples[:, 80:].sum()
    assert counts[6, 60:80].sum() > 0.9 * counts[6].sum()


def test_the_default_recovers_planted_topics(planted):
    examples, paths, background = planted
    found = explain(examples, paths, 6, MixtureSettings(), background=background)
    for topic, words in enumerate(found.counts.toarray()):
        assert (np.argsort(-words)[:10] // 10 == topic).sum() >= 9
        assert words[80:].sum() < 0.05 * words.sum()
    assert found.shares.sum(axis=1) == pytest.approx(1)
    assert (found.counts.sum(axis=0) <= examples.sum(axis=0) + 1e-3).all()


def test_only_the_seed_changes_a_sample(planted):
    examples, paths, _ = planted
    first, again, other = (explain(examples, paths, 6, PUBLISHED, seed=seed).shares for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any()


def test_by_default_topics_that_share_no_example_do_not_affect_each_other(planted):
    examples, paths, background = planted
    alone, together = (
        explain(examples[:count], paths[:count], 6, MixtureSettings(), background=background).counts.toarray()
        for count in (100, 200)
    )
    assert (alone[:3] == together[:3]).all() and not alone[3:].any()


@pytest.mark.parametrize("settings", [PUBLISHED, MixtureSettings()])
@pytest.mark.parametrize("count", [0, 2])
def test_empty_examples_explain_nothing(settings, count):
    found = explain(csr_array((count, 3)), PATHS[:count], 3, settings, background=np.full(3, 1 / 3))
    assert found.counts.shape == (3, 3) and found.counts.nnz == 0 and np.isfinite(found.shares).all()

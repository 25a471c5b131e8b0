"""The samplers against posteriors that can be worked out, and against planted topics."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment, minimize
from scipy.sparse import csr_array
from scipy.special import gammaln

from taxotopic._runtime.workers import Workers
from taxotopic.topicmodels.lda.chain import TUNING, Chain
from taxotopic.topicmodels.lda.grid import Grid
from taxotopic.topicmodels.lda.inference import Topics
from taxotopic.topicmodels.lda.priors import CountHistogram

both_samplers = pytest.mark.parametrize(
    "tuning", [TUNING, replace(TUNING, most_dense_topics=0)], ids=["dense", "sparse"]
)


def log_dirichlet_multinomial(counts, prior):
    rising = (gammaln(counts + prior) - gammaln(prior)).sum()
    return rising - (gammaln(counts.sum(axis=1) + prior.sum()) - gammaln(prior.sum())).sum()


def log_joint(by_document, by_word, alpha, beta):
    words = log_dirichlet_multinomial(by_word.T, np.full(len(by_word), beta))
    return words + log_dirichlet_multinomial(by_document, alpha)


def posterior(counts, alpha, beta):
    """Every assignment of topics to the tokens, in the grid's order, and its probability."""
    grid = Grid.of(counts, 1)
    documents = np.repeat(np.arange(counts.shape[0]), np.diff(grid.starts))
    states = np.array(list(product(range(len(alpha)), repeat=len(grid.words))))
    logs = []
    for state in states:
        by_document, by_word = (np.zeros((size, len(alpha))) for size in counts.shape)
        np.add.at(by_document, (documents, state), 1)
        np.add.at(by_word, (grid.words, state), 1)
        logs.append(log_joint(by_document, by_word, alpha, beta))
    return states, np.exp(logs) / np.exp(logs).sum()


def draws(chain, count):
    workers, states = Workers(1), []
    for _ in range(count):
        chain.sweep(workers)
        states.append(chain.assignments())
    return np.array(states)


def planted(topics, documents=600, words=200, length=100, alpha=0.1):
    random = np.random.default_rng(1)
    phi = random.dirichlet(np.full(words, 0.05), topics)
    theta = random.dirichlet(np.full(topics, alpha), documents)
    return csr_array(random.multinomial(length, theta @ phi).astype(np.int32)), phi, theta


@both_samplers
def test_every_state_is_drawn_as_often_as_the_posterior_says(tuning):
    counts, alpha = csr_array([[2, 0, 0], [0, 0, 0], [1, 1, 0]]), np.array([0.3, 0.6, 1.1])
    _, exact = posterior(counts, alpha, 0.4)
    states = draws(Chain(counts, alpha, 0.4, 0, tuning=tuning), 20_000)
    found = np.bincount(np.ravel_multi_index(states.T, (3,) * 4), minlength=81) / len(states)
    assert np.abs(found - exact).sum() / 2 < 0.03


@both_samplers
def test_the_posterior_holds_when_topics_fill_several_vectors(tuning):
    counts, alpha = csr_array([[1, 1], [1, 0]]), np.linspace(0.02, 0.4, 19)
    states, exact = posterior(counts, alpha, 0.2)
    found = draws(Chain(counts, alpha, 0.2, 0, tuning=tuning), 10_000)
    assert np.bincount(found.ravel()) / len(found) == pytest.approx(
        np.bincount(states.ravel(), np.repeat(exact, 3)), abs=0.02
    )
    for one, other in ((0, 1), (0, 2), (1, 2)):
        agreement = exact[states[:, one] == states[:, other]].sum()
        assert np.mean(found[:, one] == found[:, other]) == pytest.approx(agreement, abs=0.02)


@both_samplers
def test_a_single_word_follows_the_prior_over_many_topics(tuning):
    # Its list of topics is then long, and the posterior is known: a Pólya urn for each document.
    alpha = np.linspace(0.005, 0.05, 100)
    found = draws(Chain(csr_array(np.full((150, 1), 2)), alpha, 2.0, 0, tuning=tuning), 4_000)
    assert np.bincount(found.ravel()) / found.size == pytest.approx(alpha / alpha.sum(), abs=0.0015)
    agreement = (alpha * (alpha + 1)).sum() / (alpha.sum() * (alpha.sum() + 1))
    assert np.mean(found[:, ::2] == found[:, 1::2]) == pytest.approx(agreement, abs=0.005)


@both_samplers
def test_planted_topics_and_priors_are_recovered_on_a_grid(tuning):
    counts, phi, theta = planted(5)
    chain = Chain(counts, np.full(5, 0.5), 0.5, 0, tuning=replace(tuning, cell_tokens=1_000))
    list(chain.run(Workers(1), None, optimize=True))
    topics = Topics(chain.word_counts(), chain.alpha, chain.beta)
    distances = np.abs(phi[:, None] - (topics.counts.T.toarray() * topics.inverses[:, None])).sum(axis=2) / 2
    rows, columns = linear_sum_assignment(distances)
    assert distances[rows, columns].max() < 0.05
    assert np.abs(topics.mixtures(counts)[:, columns] - theta).mean() < 0.02
    assert chain.alpha == pytest.approx(0.1, rel=0.25)
    assert chain.beta == pytest.approx(0.05, rel=0.25)
    assert chain.converged and chain.sweeps < 300


@both_samplers
def test_threads_change_nothing_and_counts_add_up(tuning):
    counts, results = planted(5)[0], []
    for threads in (1, 2, 8):
        chain = Chain(counts, np.full(20, 0.1), 0.01, 3, tuning=replace(tuning, cell_tokens=500))
        with Workers(threads) as workers:
            list(chain.run(workers, 40, optimize=True))
        results.append((chain.assignments().tobytes(), chain.alpha.tobytes(), chain.beta))
    assert results[0] == results[1] == results[2]
    by_document, by_word = chain.document_counts().toarray(), chain.word_counts().toarray()
    assert (by_document.sum(axis=1) == counts.sum(axis=1)).all()
    assert (by_word.sum(axis=1) == counts.sum(axis=0)).all()
    assert (by_word.sum(axis=0) == by_document.sum(axis=0)).all()
    expected = log_joint(by_document, by_word, chain.alpha, chain.beta) / counts.sum()
    assert chain.likelihoods[-1] == (40, pytest.approx(expected))


@both_samplers
def test_a_full_batch_draws_from_long_lists_without_bias(tuning):
    # With one word, its list is longer than a vector of vectors, and each topic's share is known.
    alpha = np.linspace(0.002, 0.02, 300)
    counts, tuning = csr_array(np.full((3_000, 1), 2)), replace(tuning, tokens_per_member=1)
    found = draws(Chain(counts, alpha, 20.0, 0, tuning=tuning), 220)[20:]
    assert np.bincount(found.ravel()) / found.size == pytest.approx(alpha / alpha.sum(), rel=0.2)
    agreement = (alpha * (alpha + 1)).sum() / (alpha.sum() * (alpha.sum() + 1))
    assert np.mean(found[:, ::2] == found[:, 1::2]) == pytest.approx(agreement, abs=0.005)


@both_samplers
def test_one_huge_document_among_empty_ones(tuning):
    counts = csr_array([[0, 0, 0], [90_000, 5, 0], [0, 0, 0], [1, 0, 1], [0, 0, 0]])
    chain = Chain(counts, np.full(2, 0.1), 0.01, 0, tuning=tuning)
    list(chain.run(Workers(1), 40, optimize=True))
    assert chain.word_counts().sum(axis=1).tolist() == [90_001, 5, 1]
    assert np.isfinite(chain.likelihoods[-1][1])


def test_the_learnt_alpha_is_the_likeliest():
    random = np.random.default_rng(0)
    counts = random.multinomial(30, random.dirichlet([0.2, 0.5, 1.5], 300))
    topics = np.concatenate([np.repeat(np.arange(3, dtype=np.uint16), row) for row in counts])
    tally, alpha = CountHistogram.of_documents(np.arange(301) * 30, topics, 3), np.ones(3)
    for _ in range(20):
        alpha = tally.learn(alpha)
    best = minimize(lambda logs: -log_dirichlet_multinomial(counts, np.exp(logs)), np.zeros(3))
    assert alpha == pytest.approx(np.exp(best.x), rel=1e-3)

"""`--method thesis`: the classifier against Figure 5.3, written out plainly."""

import numpy as np
import polars as pl
import pytest

import taxotopic as tt
from taxotopic.baselines.thesis import ITERATIONS, SAMPLES

TITLES = ["Sport > Football", "Sport > Tennis", "Flood"]


@pytest.fixture
def texts(write):
    return write("football", name="sport football") + write("tennis", name="sport tennis") + write("flood")


def language_models(fitted):
    """p(word | node) and p(word | its subtree), for the root and then each topic."""
    sampler = fitted.method
    return np.split((sampler.models.matrix(len(sampler.bases)).toarray() + sampler.bases).T, 2)


def figure_5_3(words, own, subtrees, parents, draw):
    """The topics' mixing weights in one document. Node 0 is the root."""
    children = [np.flatnonzero(parents == node) for node in range(len(parents))]
    weights = np.ones(len(parents))

    def below(node):
        return weights[node] + sum(below(child) for child in children[node])

    def reaching(node, word):
        """Where a token that has come to this node ends up."""
        odds = [weights[node] * own[node, word], *(below(c) * subtrees[c, word] for c in children[node])]
        ends = [np.eye(len(parents))[node], *(reaching(child, word) for child in children[node])]
        return np.dot(odds, ends) / (sum(odds) or 1)

    for _ in range(ITERATIONS):
        weights = sum(draw.multinomial(SAMPLES, reaching(0, word) * (1 - 1e-12)) for word in words)
    return weights[1:] / weights[1:].sum()


def test_planted_topics_are_recovered(texts, write, share):
    titles = ["Football", "Tennis", "Flood"]
    model = tt.fit(titles, texts, method="thesis")
    for title in titles:
        assert share(model, write(title.lower(), name=""), title) > 0.9


def test_a_subtrees_model_is_the_mean_of_its_topics_models(texts):
    fitted = tt.fit(TITLES, texts, method="thesis").handle.fitted
    own, subtrees = (models[1:] for models in language_models(fitted))
    sport = [fitted.tree.titles.index(title) for title in ("Sport", "Football", "Tennis")]
    assert own.sum(axis=1) == pytest.approx(1, abs=1e-4)
    assert subtrees[sport[0]] == pytest.approx(own[sport].mean(axis=0), abs=1e-6)


def test_scores_are_the_mixing_weights_of_figure_5_3(texts):
    model = tt.fit(TITLES, texts, method="thesis")
    fitted, draw, found, expected = model.handle.fitted, np.random.default_rng(0), [], []
    known = {word: column for column, word in enumerate(fitted.features.words)}
    groups = [sorted(known.keys() & " ".join(texts[first : first + 100]).split()) for first in (0, 100, 200)]
    parents, models = np.append(-1, fitted.tree.parents + 1), language_models(fitted)
    leaves = [fitted.tree.titles.index(title) for title in ("Football", "Tennis", "Flood")]
    for _ in range(60):
        words = [
            word for group, size in zip(groups, (9, 5, 3), strict=True) for word in draw.choice(group, size)
        ]
        # Both sides sample, so one run of the figure would add its own noise.
        runs = [figure_5_3([known[word] for word in words], *models, parents, draw)[leaves] for _ in range(3)]
        tags = model.classify(pl.Series([" ".join(words)]), leaf=True, top=3)
        scores = dict(tags.select("title", "score").rows())
        found.append([scores.get(fitted.tree.titles[leaf], 0) for leaf in leaves])
        expected.append(np.sum(runs, axis=0) / np.sum(runs))
    assert np.mean(found, axis=0) == pytest.approx(np.mean(expected, axis=0), abs=0.04)
    assert np.corrcoef(np.ravel(found), np.ravel(expected))[0, 1] > 0.8

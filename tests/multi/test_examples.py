"""What labels teach a model with several topics a text."""

import numpy as np
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

from taxotopic.tagging.multi.regression import regress

HEDGES = [f"the hedge {verb} {who}" for verb in ("annoyed", "pleased") for who in ("me", "us", "them", "her")]


def test_examples_teach_a_new_word_and_leave_other_texts_alone(model, fit, titles_of):
    taught = fit(examples=[(text, "Smell; Price") for text in HEDGES])
    assert titles_of(model, "a hedge") == set()
    assert titles_of(taught, "a hedge") == {"Smell", "Price"}
    assert titles_of(taught, "the courier surprised me") == {"Delivery"}


def test_an_example_has_its_listed_topics_and_no_other(fit, titles_of):
    labels = [
        ("box and cost", "Taste; Smell"),
        ("bitter odour", "none"),
        ("courier and price", "not Service"),
    ]
    taught = fit(examples=labels)
    assert [titles_of(taught, text) for text, _ in labels] == [{"Taste", "Smell"}, set(), {"Price"}]


def test_an_exclusion_teaches_only_about_its_topic(model, fit, titles_of):
    taught = fit(examples=[(f"wrapper cost {number}", "not Packaging") for number in range(30)])
    assert titles_of(model, "the wrapper, the cost") == {"Packaging", "Price"}
    assert titles_of(taught, "the wrapper, the cost") == {"Price"}


def test_one_example_leaves_no_vector_in_the_model(fit):
    directions, _ = fit(examples=[("violin garden", "Smell")]).handle.fitted.detector.taught
    assert not directions.vectors.any()


def test_the_regression_agrees_with_scikit_learn():
    generator = np.random.default_rng(0)
    inputs = generator.normal(size=(100, 6)).astype(np.float32)
    targets = (inputs[:, :2] + inputs[:, 4:] > generator.normal(size=(100, 2))).astype(np.float32)
    given = inputs[:, :3], csr_array(inputs[:, 3:]), 0 * targets, targets, np.ones_like(targets)
    found = regress(*given, np.ones((3, 2), bool))
    wanted = [LogisticRegression(fit_intercept=False).fit(inputs, column).coef_[0] for column in targets.T]
    assert np.allclose(found.T, wanted, atol=0.02)

"""`LDA` and `lda` as users call them."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from scipy.sparse import csr_array, csr_matrix
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import taxotopic as tt
from taxotopic.corpus import merge
from taxotopic.topicmodels.lda import quality
from taxotopic.topicmodels.lda.inference import Topics

THEMES = ["kitchens baking ovens flour", "engines racing tyres fuel", "planets orbiting moons comets"]


def texts(count=120, seed=0):
    random = np.random.default_rng(seed)
    return ["the " + " ".join(random.choice(THEMES[row % 3].split(), 10)) for row in range(count)]


@pytest.fixture(scope="module")
def model():
    return tt.LDA(3, iterations=60).fit(texts())


def test_topics_show_real_words(model):
    table = model.topics()
    assert table.columns == ["topic", "title", "documents", "words", "warning"]
    assert {frozenset(words.split(", ")) for words in table["words"]} == {
        frozenset(t.split()) for t in THEMES
    }
    assert table["documents"].to_list() == [40] * 3
    assert model.topics(1).equals(table[1])
    with pytest.raises(tt.InputError, match="from 0 to 2"):
        model.topics(3)


def test_a_mixture_depends_only_on_the_model_and_the_text(model, tmp_path):
    new = ["flour and moons and fuel and ovens", "", "unheard of", *texts(5, seed=9)]
    together = model.transform(new)
    model.save(tmp_path / "lda")
    for same in (tt.LDA.load(tmp_path / "lda"), pickle.loads(pickle.dumps(model))):
        assert (np.vstack([same.transform([text]) for text in new]) == together).all()
    assert together.sum(axis=1) == pytest.approx(1)
    assert together[1] == pytest.approx(model.alpha_ / model.alpha_.sum())
    shares = model.mixtures(merge(tt.Corpus.read(new).collection)).toarray()
    assert sorted(shares[0]) == pytest.approx([0.25, 0.25, 0.5], abs=0.03)
    assert not shares[1:3].any()


def test_perplexity_and_coherence_against_hand_calculations(model):
    uniform = Topics(csr_array(np.full((7, 2), 5, np.int32)), np.ones(2), 0.1)
    assert quality.perplexity(uniform, csr_array([[1, 0, 3, 0, 0, 1, 1]])) == pytest.approx(7)
    seen, hidden = quality.halves(csr_array([[1, 1, 3], [0, 0, 0], [1, 2, 0]]))
    assert seen.toarray().tolist() == [[1, 0, 2], [0, 0, 0], [1, 1, 0]]
    assert hidden.toarray().tolist() == [[0, 1, 1], [0, 0, 0], [0, 1, 0]]
    assert model.perplexity(texts(30, seed=5)) == pytest.approx(4, rel=0.05)
    documents = csr_array([[1, 2, 0, 1], [1, 1, 0, 0], [0, 0, 1, 1], [0, 0, 1, 0]])
    pairs = [np.array(pair) for pair in ([0, 1], [0, 2], [0, 3])]
    assert quality.coherence(pairs, documents) == pytest.approx([1, -1, 0])
    assert model.coherence(texts()).min() > 0.7


def test_pyldavis_arrays_agree_in_shape_and_sum(model):
    data = model.pyldavis_data(texts(9))
    assert data["topic_term_dists"].shape == (3, len(data["vocab"])) == (3, len(data["term_frequency"]))
    assert data["topic_term_dists"].sum(axis=1) == pytest.approx(1)
    assert data["doc_topic_dists"].shape == (9, 3)
    assert data["doc_lengths"].tolist() == [10] * 9


def test_it_works_in_scikit_learn():
    labels = np.arange(120) % 3
    for steps in ([CountVectorizer()], []):
        pipeline = make_pipeline(*steps, tt.LDA(3, iterations=40), LogisticRegression()).fit(texts(), labels)
        assert pipeline.score(texts(seed=1), labels) == 1
    search = GridSearchCV(tt.LDA(iterations=40), {"n_components": [2, 3]}, cv=2)
    assert search.fit(CountVectorizer().fit_transform(texts())).best_params_ == {"n_components": 3}
    assert repr(clone(search.best_estimator_)) == "LDA(n_components=3, iterations=40)"
    with pytest.raises(NotFittedError):
        tt.LDA().transform(["flour"])


def test_resuming_goes_on_with_the_same_chain(tmp_path):
    first = tt.lda(texts(), topics=3, iterations=40, output=tmp_path / "lda")
    second = tt.lda(texts(), topics=3, iterations=1, output=tmp_path / "lda", resume=True)
    assert second.n_iter_ == tt.LDA.load(tmp_path / "lda").n_iter_ == 41
    assert second.components_ == pytest.approx(first.components_, abs=2)
    for changed, topics in ((texts(seed=1), 3), (texts(), 4)):
        with pytest.raises(tt.InputError, match="cannot be resumed"):
            tt.lda(changed, topics=topics, output=tmp_path / "lda", resume=True)


def test_a_large_corpus_is_sampled_and_the_user_told(caplog):
    model = tt.lda(texts(600), topics=3, iterations=40, sample=1_500)
    assert "of the 600 documents" in caplog.text
    assert model.components_.sum() < 2_000
    assert model.topics()["documents"].sum() == pytest.approx(600, abs=2)


@pytest.mark.parametrize(
    ("options", "docs", "message"),
    [
        ({"n_components": 1}, ["a b"], "2 or more"),
        ({"n_components": 10**6}, ["a b"], "the limit"),
        ({"alpha": 0}, ["a b"], "alpha is 0"),
        ({"beta": float("nan")}, ["a b"], "beta is nan"),
        ({"iterations": 0}, ["a b"], "iterations"),
        ({}, csr_matrix([[1, 0], [0, -1]]), "row 1, column 1 is -1"),
        ({}, np.array([[1, 0.5]]), "whole numbers"),
        ({}, [[1, 2], [3, -4]], "row 1, column 1 is -4"),
        ({}, [[1, 2], [3]], "malformed"),
        ({}, np.array([[1, np.nan]]), "whole numbers"),
        ({}, np.array([[1, np.inf]]), "add up to more"),
        ({}, csr_array((3, 3)), "every count is zero"),
        ({}, ["the", "of"], "No usable words"),
    ],
)
def test_bad_input_is_refused(options, docs, message):
    with pytest.raises(tt.InputError, match=message):
        tt.LDA(**options).fit(docs)


def test_models_of_the_wrong_kind_are_refused(tmp_path):
    counts = tt.LDA(2, iterations=1).fit(np.array([[1, 2], [3, 0]]))
    counts.save(tmp_path / "counts")
    with pytest.raises(tt.InputError, match="knows no words"):
        tt.enrich(tmp_path / "counts", ["flour"])
    with pytest.raises(tt.InputError, match="3 columns"):
        counts.transform(np.ones((1, 3)))
    tt.index(texts(), tmp_path / "corpus")
    with pytest.raises(tt.InputError, match="needs a saved lda"):
        tt.enrich(tmp_path / "corpus", ["flour"])


def test_the_sampler_is_right_without_wide_vectors(tmp_path):
    script = """
import numpy as np, sys, taxotopic as tt
counts = np.kron(np.eye(2, dtype=int), np.full((20, 3), 4))
topics = tt.LDA(2, iterations=50).fit(counts).components_.round()
assert sorted(topics.tolist()) == [[0] * 3 + [80] * 3, [80] * 3 + [0] * 3], topics
assert "sklearn" not in sys.modules
"""
    plain = {**os.environ, "NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    assert subprocess.run([sys.executable, "-c", script], env=plain).returncode == 0

"""`TaxonomyClassifier` among scikit-learn's tools."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.ensemble import VotingClassifier
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import cross_val_predict, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import taxotopic as tt

TITLES = ["Tennis", "Flood", "Opera"]
LABELS = np.repeat(TITLES, 100)


@pytest.fixture
def texts(write):
    return [text for title in TITLES for text in write(title.lower())]


def body_of(table):
    return table["body"]


def test_it_learns_in_a_pipeline_without_labels_and_survives_pickle(texts):
    table = pd.DataFrame({"body": texts})
    pipeline = make_pipeline(FunctionTransformer(body_of), tt.TaxonomyClassifier(TITLES)).fit(table)
    assert pipeline.score(table, LABELS) > 0.95
    assert (pickle.loads(pickle.dumps(pipeline)).predict_proba(table) == pipeline.predict_proba(table)).all()


def test_a_clone_has_the_options_and_no_model(texts):
    fitted = tt.TaxonomyClassifier(TITLES, leaf=False, seed=3).fit(texts)
    assert clone(fitted).get_params() == fitted.get_params()
    with pytest.raises(NotFittedError):
        clone(fitted).predict(texts)


def test_a_missing_label_is_scored_as_no_topic(texts):
    assert tt.TaxonomyClassifier(TITLES).fit(texts).score(["", "qqqq"], [None, float("nan")]) == 1


def test_it_can_be_cross_validated(texts):
    assert cross_val_score(tt.TaxonomyClassifier(TITLES), texts, LABELS, cv=2).min() > 0.9


@pytest.mark.parametrize("method", ["default", "thesis"])
def test_probabilities_add_up_and_agree_with_predictions(examples, news, method):
    texts = news["text"].to_list()
    classifier = tt.TaxonomyClassifier(examples / "topics.txt", method=method).fit(texts)
    chances = classifier.predict_proba([*texts, "zzz"])
    assert chances.shape == (len(texts) + 1, 8) and np.allclose(chances.sum(axis=1), 1, atol=1e-4)
    predicted = chances[
        np.arange(len(texts)), np.searchsorted(classifier.classes_, classifier.predict(texts))
    ]
    assert predicted == pytest.approx(chances[:-1].max(axis=1), abs=1e-4)


def test_without_leaf_another_subject_gets_the_none_label(texts, write):
    classifier = tt.TaxonomyClassifier(TITLES, leaf=False, none_label="other").fit(texts + write("baking"))
    asked = ["oven flour dough", "river rain levee"]
    assert classifier.predict(asked).tolist() == ["other", "Flood"]
    assert classifier.predict_proba(asked).sum(axis=1).round().tolist() == [0, 1]


@pytest.mark.parametrize("unlabelled", [-1, np.nan])
def test_some_labels_serve_as_examples(texts, unlabelled):
    taxonomy = pd.DataFrame({"id": [1, 2, 3], "title": ["One", "Two", "Three"]})
    ids = np.repeat([1, 2, 3], 100)
    labels = np.where(np.arange(len(ids)) % 20 == 0, ids, unlabelled)
    classifier = tt.TaxonomyClassifier(taxonomy).fit(iter(texts), labels)
    assert (classifier.predict(texts) == ids).mean() > 0.95


def test_too_few_labels_are_refused(texts):
    with pytest.raises(tt.InputError, match="300 texts"):
        tt.TaxonomyClassifier(TITLES).fit(texts, ["Flood"])


def test_a_row_that_is_no_document_is_refused_and_shifts_nothing(texts):
    classifier = tt.TaxonomyClassifier(TITLES).fit(texts)
    table = pd.DataFrame({"id": ["a", None, "c"], "text": [texts[0], None, texts[-1]]})
    for predict in (classifier.predict, classifier.predict_proba):
        with pytest.raises(tt.InputError, match="neither an id nor a text"):
            predict(table)


NESTED = ["Sport > Tennis", "Weather > Flood", "Arts > Opera", "Arts > Ballet"]


@pytest.mark.parametrize("labels", [LABELS, np.repeat(["Sport", "Weather", "Arts"], 100)])
def test_scorers_see_the_users_own_labels(texts, labels):
    classifier = tt.TaxonomyClassifier(NESTED)
    assert classifier.fit(texts, labels).classes_.tolist() == sorted(set(labels))
    for scoring in ("f1_macro", "roc_auc_ovr"):
        assert cross_val_score(classifier, texts, labels, cv=2, scoring=scoring).min() > 0.9


@pytest.mark.parametrize("taxonomy", [NESTED, {"id": [0, 1, 2], "title": TITLES}])
def test_labels_that_were_encoded_find_their_topics(texts, taxonomy):
    classifier = tt.TaxonomyClassifier(pd.DataFrame(taxonomy) if "id" in taxonomy else taxonomy)
    chances = cross_val_predict(classifier, texts, LABELS, cv=2, method="predict_proba")
    assert (np.unique(LABELS)[chances.argmax(axis=1)] == LABELS).mean() > 0.9
    voters = [("titles", classifier), ("words", make_pipeline(CountVectorizer(), MultinomialNB()))]
    for voting in ("hard", "soft"):
        vote = VotingClassifier(voters, voting=voting).fit(texts, LABELS)
        assert vote.predict(["racket serve volley", "river rain levee"]).tolist() == ["Tennis", "Flood"]
    assert vote.estimators_[0].model_.classify(texts[:1])["title"][0] == "Tennis"


def test_a_topic_with_no_label_yet_is_still_a_class(texts):
    labels = [label if row % 50 == 0 and label != "Opera" else None for row, label in enumerate(LABELS)]
    classifier = tt.TaxonomyClassifier(NESTED).fit(texts, labels)
    assert classifier.classes_.tolist() == ["Ballet", "Flood", "Opera", "Tennis"]
    assert (classifier.predict(texts) == LABELS).mean() > 0.9


def test_labels_may_be_a_table_of_one_column(texts):
    column = pd.DataFrame({"y": LABELS})
    assert tt.TaxonomyClassifier(TITLES).fit(texts, column).score(texts, column.to_numpy()) == 1

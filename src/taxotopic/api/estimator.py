"""`TaxonomyClassifier`, for scikit-learn."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, hstack, vstack
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.validation import check_is_fitted, column_or_1d

from taxotopic._linalg.sparse import members_of
from taxotopic._runtime.workers import Workers
from taxotopic.api.corpora import stream
from taxotopic.api.delivery import one_for_each
from taxotopic.api.fitting import fit
from taxotopic.api.models import Model
from taxotopic.errors import InputError, log
from taxotopic.io import read_documents
from taxotopic.labels.cells import NONE, is_known, label_of
from taxotopic.labels.classes import class_of_topics, match_codes, with_other_topics


class TaxonomyClassifier(ClassifierMixin, BaseEstimator):
    """Classifies texts into the leaves of a taxonomy, with no labels or with some.

    Without `y`, `classes_` are the leaves' ids. With `leaf=False` they are all topics' ids, and `predict` may
    stop at a parent. A text that gets no topic is predicted as `none_label`. With `y`, `classes_` and the
    predictions are its own labels. The other options are `fit`'s.
    """

    def __init__(
        self,
        taxonomy: Any = None,
        *,
        leaf: bool = True,
        none_label: str = "",
        reference: Any = None,
        encoder: str | None = None,
        fast: bool = False,
        cache: str | None = None,
        method: str = "default",
        language: str | None = None,
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        self.taxonomy = taxonomy
        self.leaf = leaf
        self.none_label = none_label
        self.reference = reference
        self.encoder = encoder
        self.fast = fast
        self.cache = cache
        self.method = method
        self.language = language
        self.seed = seed
        self.threads = threads

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from the texts `X`. Labels in `y` are examples; None, NaN, "" and -1 mark a text without.

        Whole numbers may be codes, as `LabelEncoder` makes them. Each gets the topic that fits its texts.
        """
        if self.taxonomy is None:
            raise InputError("TaxonomyClassifier needs a taxonomy: a file, a Taxonomy or a list of titles.")
        X = list(X) if isinstance(X, Iterator) else X  # With labels, it is read twice.
        texts, values = ([], []) if y is None else (self._texts(X), _values(y))
        if len(texts) != len(values):
            raise InputError(f"X has {len(texts):,} texts but y has {len(values):,} labels. Give one each.")
        options = {
            name: value for name, value in self.get_params().items() if name not in ("leaf", "none_label")
        }
        learn = partial(fit, docs=X, quiet=True, **options)
        labelled = [row for row, value in enumerate(values) if _label(value)]
        classes, codes = np.unique([values[row] for row in labelled], return_inverse=True)
        texts, names = [texts[row] for row in labelled], list(map(_label, classes))
        if names and classes.dtype.kind in "iuf":
            untaught = learn()
            chances = self._chances(untaught, texts, leaf=False)[:, :-1]
            given, names = names, match_codes(names, codes, chances, untaught.taxonomy)
            if names != given:
                log.warning(
                    "y holds codes, so each was given the topic that fits its texts. Titles are safer."
                )
        names = ["none" if name == self.none_label and not self.leaf else name for name in names]
        examples = [(text, names[code]) for text, code in zip(texts, codes, strict=True) if text]
        self.model_ = learn(examples=examples or None)
        taxonomy, self._follows_y = self.model_.taxonomy, bool(labelled)
        topics = [label_of(name, taxonomy).topic for name in names]
        if not labelled or len(labelled) < len(values):
            classes, topics = with_other_topics(classes, topics, taxonomy, self.leaf)
        self.classes_ = classes.astype(object) if classes.dtype.kind == "U" else classes
        self._topics = topics  # Of each class.
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        if self._follows_y:
            chances = self.predict_proba(X)
            predicted = self.classes_[chances.argmax(axis=1)]
            if predicted.dtype == object and not self.leaf:
                predicted[chances.sum(axis=1) <= 0.5] = self.none_label
            return predicted
        tags = self.model_.classify(X, leaf=self.leaf, threads=self.threads, quiet=True)
        # Unlike `fill_null`, this needs none of Polars' threads, which a forked child lacks.
        topics = [self.none_label if topic is None else topic for topic in tags["topic"].to_list()]
        return one_for_each(X, np.array(topics, object))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Texts × `classes_`. With `leaf=False`, what a row lacks of one is the probability of no class."""
        check_is_fitted(self)
        classes = class_of_topics(self._topics, self.model_.taxonomy)
        leaf = self.leaf and NONE not in self._topics
        chances = (self._chances(self.model_, X, leaf=leaf) @ classes).toarray()
        if self.leaf:
            chances[chances.sum(axis=1) == 0] = 1
            chances /= chances.sum(axis=1, keepdims=True)
        return one_for_each(X, chances)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy. As in `fit`, a label may be an id, a path or a title."""
        check_is_fitted(self)
        taxonomy = self.model_.taxonomy
        known = dict(zip(map(_label, self.classes_), self._topics, strict=True))

        def topic_of(value: Any) -> int:
            if (label := _label(value)) in known:
                return known[label]
            if label in ("", self.none_label):
                return NONE
            return label_of(label, taxonomy).topic if is_known(label, taxonomy) else len(taxonomy)

        sides = ([topic_of(value) for value in side] for side in (_values(y), self.predict(X)))
        return accuracy_score(*sides, sample_weight=sample_weight)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array, tags.target_tags.required = True, False, False
        return tags

    def _texts(self, X: Any) -> list[str]:
        return [text for batch in read_documents(X) for text in batch["text"]]

    def _chances(self, model: Model, X: Any, *, leaf: bool) -> csr_array:
        """Texts × the taxonomy's topics, and a last column for none."""
        fitted, blocks = model.handle.fitted, [csr_array((0, len(model.taxonomy) + 1))]
        with Workers(self.threads):
            judged = (fitted.posteriors(shard, leaf=leaf) for shard in stream(X, fitted.analyser, {}))
            for _, (topics, chances, belongs, _titled) in chain.from_iterable(judged):
                belongs = np.ones((len(topics), 1)) if leaf else belongs[:, None].astype(float)
                members = members_of(topics, chances * belongs, topics >= 0, len(fitted.tree))
                blocks.append(
                    hstack([members[fitted.tree.number_of].T, csr_array(1 - belongs)], format="csr")
                )
        return vstack(blocks, format="csr")


def _values(y: Any) -> list[Any]:
    """Labels in a list, or in an array or a table of one column."""
    return list(column_or_1d(np.asarray(y, object)) if len(getattr(y, "shape", ())) > 1 else y)


def _label(value: Any) -> str:
    """Empty for no label. One NaN turns a column of whole numbers into floats, so 7.0 is the id "7"."""
    label = str(int(value) if isinstance(value, float | np.floating) and value.is_integer() else value)
    return "" if label in ("-1", "None", "nan", "<NA>") else label

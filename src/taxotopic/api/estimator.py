"""`TaxonomyClassifier`, for scikit-learn."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from taxotopic.api.corpora import stream
from taxotopic.api.fitting import fit
from taxotopic.errors import InputError
from taxotopic.io import read_documents


class TaxonomyClassifier(ClassifierMixin, BaseEstimator):
    """Classifies texts into the leaves of a taxonomy, with no labels.

    `classes_` are the leaves' ids. With `leaf=False` they are all topics' ids, and `predict` may stop
    at a parent. A text that gets no topic is predicted as `none_label`. The other options are `fit`'s.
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
        """Learn from the texts `X`. Labels in `y` are examples; None, NaN, "" and -1 mark a text without."""
        if self.taxonomy is None:
            raise InputError("TaxonomyClassifier needs a taxonomy: a file, a Taxonomy or a list of titles.")
        X = list(X) if isinstance(X, Iterator) else X  # With labels, it is read twice.
        texts, labels = ([], []) if y is None else (self._texts(X), list(map(_label, y)))
        if len(texts) != len(labels):
            raise InputError(f"X has {len(texts):,} texts but y has {len(labels):,} labels. Give one each.")
        examples = [(text, label) for text, label in zip(texts, labels, strict=True) if text and label]
        options = {
            name: value for name, value in self.get_params().items() if name not in ("leaf", "none_label")
        }
        self.model_ = fit(docs=X, examples=examples or None, quiet=True, **options)
        tree = self.model_.handle.fitted.tree
        self.classes_ = np.array(sorted(np.array(tree.ids, object)[tree.is_leaf | (not self.leaf)]), object)
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        tags = self.model_.classify(X, leaf=self.leaf, threads=self.threads, quiet=True)
        # Unlike `fill_null`, this needs none of Polars' threads, which a forked child lacks.
        topics = [self.none_label if topic is None else topic for topic in tags["topic"].to_list()]
        return _one_for_each(X, np.array(topics, object))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Texts × `classes_`. With `leaf=False`, what a row lacks of one is the probability of no topic."""
        check_is_fitted(self)
        fitted, blocks = self.model_.handle.fitted, [np.zeros((0, len(self.classes_)))]
        columns = np.searchsorted(self.classes_, np.array(fitted.tree.ids, object))
        for shard in stream(X, fitted.analyser, {}):
            for _, (topics, chances, belongs, _titled) in fitted.posteriors(shard, leaf=self.leaf):
                block = np.zeros((len(topics), len(self.classes_)))
                rows, places = np.nonzero(topics >= 0)
                amounts = chances[rows, places] * (1 if self.leaf else belongs[rows])
                np.add.at(block, (rows, columns[topics[rows, places]]), amounts)
                if self.leaf:
                    block[topics[:, 0] < 0] = 1 / len(self.classes_)
                blocks.append(block)
        return _one_for_each(X, np.concatenate(blocks))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy. As in `fit`, a label may be an id, a path or a title."""
        check_is_fitted(self)
        tree = self.model_.taxonomy
        labels = [_label(label) or self.none_label for label in y]
        ids = [tree.ids[found[0]] if len(found := tree.matches(label)) == 1 else label for label in labels]
        return super().score(X, ids, sample_weight)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array, tags.target_tags.required = True, False, False
        return tags

    def _texts(self, X: Any) -> list[str]:
        return [text for batch in read_documents(X) for text in batch["text"]]


def _one_for_each(X: Any, results: np.ndarray) -> np.ndarray:
    """Results have no ids here, so a row that was no document would shift all those after it."""
    if hasattr(X, "shape") and X.shape[0] != len(results):
        raise InputError("X has rows with neither an id nor a text. Drop them, or give only the texts.")
    return results


def _label(value: Any) -> str:
    """Empty for no label. One NaN turns a column of whole numbers into floats, so 7.0 is the id "7"."""
    label = str(int(value) if isinstance(value, float | np.floating) and value.is_integer() else value)
    return "" if label in ("-1", "None", "nan", "<NA>") else label

"""`LDA` and `lda`: plain topic models."""

import os
from collections.abc import Iterator
from inspect import signature
from typing import Any, Self, Unpack

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack

from taxotopic._runtime import storage
from taxotopic._runtime.workers import Workers
from taxotopic.api.corpora import Documents, ReadingOptions, collect, stream
from taxotopic.api.delivery import one_for_each
from taxotopic.corpus import Shard
from taxotopic.errors import InputError, check_count
from taxotopic.topicmodels.lda import quality, training
from taxotopic.topicmodels.lda.model import KIND, TopicModel

SAMPLE_WORDS = 20_000_000
_TITLE_WORDS = 3


class LDA:
    """Latent Dirichlet allocation by collapsed Gibbs sampling, as a scikit-learn transformer.

    Wherever it takes `docs`, give any documents or a matrix of counts, documents × words.
    Without `iterations` it sweeps until the likelihood stops rising. With `optimize`, `alpha` and
    `beta` are only starting values. Documents of more than `sample` words in all are sampled.
    """

    # This follows scikit-learn's protocol without its base class, whose import would slow every command.

    def __init__(
        self,
        n_components: int = 20,
        *,
        iterations: int | None = None,
        alpha: float = 0.1,
        beta: float = 0.01,
        optimize: bool = True,
        sample: int = SAMPLE_WORDS,
        language: str | None = None,
        seed: int = 0,
        threads: int | None = None,
        quiet: bool = False,
    ) -> None:
        self.n_components = n_components
        self.iterations = iterations
        self.alpha = alpha
        self.beta = beta
        self.optimize = optimize
        self.sample = sample
        self.language = language
        self.seed = seed
        self.threads = threads
        self.quiet = quiet

    def fit(
        self, docs: Documents, y: Any = None, *, resume: bool = False, **reading: Unpack[ReadingOptions]
    ) -> Self:
        """Learn the topics. With `resume`, go on sampling the same documents from where it stopped."""
        options = self._options()
        earlier = self.model if resume else None
        with Workers(self.threads, quiet=self.quiet) as workers:
            if training.is_matrix(docs):
                data = training.TrainingData(training.checked_counts(docs))
            else:
                data = training.TrainingData.of(
                    collect(docs, self.language, reading, workers), options, workers
                )
            self.model_ = training.train(data, options, earlier, workers)
        return self

    def transform(self, docs: Documents, **reading: Unpack[ReadingOptions]) -> np.ndarray:
        """θ, documents × topics. A row depends on its document alone; with no known word it is the prior."""
        topics = self.model.topics
        with Workers(self.threads) as workers:
            blocks = (block for counts in self._counts(docs, reading) for block in topics.blocks(counts))
            rows = np.concatenate([np.empty((0, topics.size)), *workers.map(topics.mixtures, blocks)])
        return one_for_each(docs, rows)

    def fit_transform(self, docs: Documents, y: Any = None, **reading: Unpack[ReadingOptions]) -> np.ndarray:
        self._options()
        given = docs
        if not training.is_matrix(docs):  # Texts may come from an iterator, which can be read only once.
            with Workers(self.threads, quiet=self.quiet) as workers:
                docs = collect(docs, self.language, reading, workers)
        return one_for_each(given, self.fit(docs).transform(docs))

    def mixtures(self, shard: Shard, least: float = 0.01) -> csr_array:
        """The share of each document's known words that each topic explains, where it is at least `least`."""
        topics, blocks = self.model.topics, []
        for block in topics.blocks(self.model.counts(shard)):
            shares = topics.expected_counts(block) / np.maximum(block.sum(axis=1), 1)[:, None]
            blocks.append(csr_array(shares * (shares >= least)))
        return vstack(blocks, format="csr")

    def topics(self, topic: str | int | None = None, *, words: int = 10) -> pl.DataFrame:
        """One row for each topic, or for one: `topic title documents words warning`."""
        check_count("words", words)
        top_words = self.model.top_words(max(words, _TITLE_WORDS))
        table = pl.DataFrame(
            {
                "topic": [str(number) for number in range(len(top_words))],
                "title": [" ".join(found[:_TITLE_WORDS]) for found in top_words],
                "documents": self.model.documents.round().astype(np.int64),
                "words": [", ".join(found[:words]) for found in top_words],
                "warning": [None if found else "unused: try fewer topics" for found in top_words],
            },
            schema_overrides={"warning": pl.String},
        )
        if topic is not None and str(topic) not in table["topic"].to_list():
            raise InputError(f"There is no topic {topic!r}. Give a number from 0 to {len(table) - 1}.")
        return table if topic is None else table.slice(int(topic), 1)

    def perplexity(self, docs: Documents, **reading: Unpack[ReadingOptions]) -> float:
        """Of half the words of unseen documents, with θ inferred from the other half. Lower is better."""
        return quality.perplexity(self.model.topics, self._all_counts(docs, reading))

    def score(self, docs: Documents, y: Any = None) -> float:
        """The mean log-likelihood behind `perplexity`, for scikit-learn's searches. Higher is better."""
        return -float(np.log(self.perplexity(docs)))

    def coherence(self, docs: Documents, *, words: int = 10, **reading: Unpack[ReadingOptions]) -> np.ndarray:
        """Each topic's NPMI, from -1 to 1: how often its top words meet in the same one of `docs`."""
        check_count("words", words, least=2)
        return quality.coherence(self.model.topics.top_words(words), self._all_counts(docs, reading))

    def pyldavis_data(self, docs: Documents, **reading: Unpack[ReadingOptions]) -> dict[str, Any]:
        """The arguments of `pyLDAvis.prepare`."""
        counts = self._all_counts(docs, reading)
        return {
            "topic_term_dists": self.topic_words_,
            "doc_topic_dists": self.transform(counts),
            "doc_lengths": counts.sum(axis=1),
            "vocab": self.words_,
            "term_frequency": counts.sum(axis=0),
        }

    def save(self, folder: storage.PathLike) -> None:
        self.model.save(folder)

    @classmethod
    def load(cls, folder: storage.PathLike) -> Self:
        model = TopicModel.load(folder)
        options = dict(model.settings["options"])
        loaded = cls(options.pop("topics"), language=model.settings["language"], **options)
        loaded.model_ = model
        return loaded

    @property
    def model(self) -> TopicModel:
        if not hasattr(self, "model_"):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError("This LDA has not been fitted. Call fit, or LDA.load.")
        return self.model_

    @property
    def components_(self) -> np.ndarray:
        """Topics × words: counts plus β, as in scikit-learn."""
        return self.model.topics.counts.T.toarray() + self.beta_

    @property
    def topic_words_(self) -> np.ndarray:
        """φ, topics × words."""
        return self.components_ * self.model.topics.inverses[:, None]

    @property
    def words_(self) -> list[str]:
        """The word of each column, or its number if the model was fitted on counts."""
        lexicon = self.model.lexicon
        return list(lexicon.vocabulary.words if lexicon else map(str, range(self.n_features_in_)))

    @property
    def alpha_(self) -> np.ndarray:
        return self.model.topics.alpha.copy()

    @property
    def beta_(self) -> float:
        return self.model.topics.beta

    @property
    def log_likelihoods_(self) -> dict[int, float]:
        """log P(words, topics) per token, by sweep."""
        return dict(self.model.settings["likelihoods"])

    @property
    def n_iter_(self) -> int:
        return max(self.log_likelihoods_)

    @property
    def n_features_in_(self) -> int:
        return self.model.topics.counts.shape[0]

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array([f"topic:{number}" for number in range(self.model.topics.size)], object)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in signature(LDA).parameters}

    def set_params(self, **params: Any) -> Self:
        if unknown := params.keys() - self.get_params().keys():
            raise InputError(
                f"LDA has no option {min(unknown)!r}; choose from {', '.join(self.get_params())}."
            )
        vars(self).update(params)
        return self

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        inputs = InputTags(sparse=True, string=True, positive_only=True)
        return Tags(None, TargetTags(required=False), TransformerTags(), input_tags=inputs)

    def __repr__(self) -> str:
        defaults = LDA().get_params()
        changed = [
            f"{name}={value!r}" for name, value in self.get_params().items() if value != defaults[name]
        ]
        return f"LDA({', '.join(changed)})"

    def _options(self) -> training.Options:
        values = self.iterations, self.alpha, self.beta, self.optimize, self.sample, self.seed
        return training.Options(self.n_components, *values).checked()

    def _counts(self, docs: Documents, reading: ReadingOptions) -> Iterator[csr_array]:
        if not training.is_matrix(docs):
            return map(self.model.counts, stream(docs, self.model.require_lexicon().analyser, reading))
        counts = training.checked_counts(docs)
        if counts.shape[1] != self.n_features_in_:
            raise InputError(
                f"The counts have {counts.shape[1]:,} columns, but the model was fitted on "
                f"{self.n_features_in_:,} words. Count the new documents with the same vocabulary."
            )
        return iter([counts])

    def _all_counts(self, docs: Documents, reading: ReadingOptions) -> csr_array:
        blocks = [block for block in self._counts(docs, reading) if block.shape[0]]
        if not blocks:
            raise InputError("There are no documents. Check that the input has rows below its header.")
        return vstack(blocks, format="csr", dtype=np.int32)


def lda(
    docs: Documents,
    *,
    topics: int,
    output: storage.PathLike | None = None,
    iterations: int | None = None,
    alpha: float = 0.1,
    beta: float = 0.01,
    optimize: bool = True,
    resume: bool = False,
    sample: int = SAMPLE_WORDS,
    language: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    quiet: bool = False,
    **reading: Unpack[ReadingOptions],
) -> LDA:
    """Fit an `LDA`, and save it in `output`. With `resume`, go on sampling the model that is there."""
    if output is not None:
        storage.check_target(output, KIND)
    elif resume:
        raise InputError(
            "resume needs the folder of the model as output. Or call model.fit(docs, resume=True)."
        )
    model = LDA.load(output) if resume and output is not None else LDA()
    model.set_params(n_components=topics, iterations=iterations, alpha=alpha, beta=beta, optimize=optimize)
    model.set_params(
        sample=sample, language=language or model.language, seed=seed, threads=threads, quiet=quiet
    )
    model.fit(docs, resume=resume, **reading)
    if output is not None:
        model.save(output)
    return model


def text_model(given: LDA | storage.PathLike) -> TopicModel:
    """The model of an `LDA` or of a folder, which must have been fitted on texts."""
    if not isinstance(given, LDA | str | os.PathLike):
        raise InputError(
            f"This needs an LDA model or its folder, not a {type(given).__name__}. Make one with lda."
        )
    model = given.model if isinstance(given, LDA) else TopicModel.load(given)
    model.require_lexicon()
    return model

"""From a count matrix or a corpus to a fitted model."""

from dataclasses import asdict, dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, issparse

from taxotopic._runtime import storage
from taxotopic._runtime.workers import Workers
from taxotopic.corpus import Collection, Vocabulary, draw_sample
from taxotopic.errors import InputError, check_count, log
from taxotopic.topicmodels.lda.chain import Chain
from taxotopic.topicmodels.lda.model import Lexicon, TopicModel

MOST_TOPICS = 10_000
MOST_TOKENS = 1_000_000_000
LEAST_PRIOR, GREATEST_PRIOR = 1e-6, 1e6


@dataclass(frozen=True)
class Pruning:
    small_corpus: int = 100
    """With fewer documents than this, every word is kept."""
    least_documents: int = 2
    """A word in one document says nothing about others."""
    largest_share: float = 0.7
    """A word in more of the documents than this tells no topics apart."""
    most_words: int = 100_000


PRUNING = Pruning()


@dataclass(frozen=True)
class Options:
    topics: int
    iterations: int | None
    alpha: float
    beta: float
    optimize: bool
    sample: int
    seed: int

    def checked(self) -> Self:
        """The same options as plain Python values, or an error that names the wrong one."""
        check_count("topics", self.topics, least=2)
        if self.topics > MOST_TOPICS:
            raise InputError(f"topics is {self.topics:,}; the limit is {MOST_TOPICS:,}.")
        if self.iterations is not None:
            check_count("iterations", self.iterations)
        check_count("sample", self.sample)
        check_count("seed", self.seed, least=0)
        for name, prior in (("alpha", self.alpha), ("beta", self.beta)):
            if not isinstance(prior, Real) or not LEAST_PRIOR <= float(prior) <= GREATEST_PRIOR:
                raise InputError(
                    f"{name} is {prior!r}; give a number from {LEAST_PRIOR:g} to {GREATEST_PRIOR:g}."
                )
        return type(self)(**{name: np.array(value).item() for name, value in asdict(self).items()})


@dataclass(frozen=True)
class TrainingData:
    """What a model learns from."""

    counts: csr_array
    lexicon: Lexicon | None = None
    scale: float = 1.0
    """How many documents each row stands for."""

    @classmethod
    def of(cls, corpus: Collection, options: Options, workers: Workers) -> Self:
        sample = draw_sample(
            corpus,
            most_documents=options.sample,
            most_tokens=options.sample,
            seed=options.seed,
            workers=workers,
        )
        if not len(sample):
            raise InputError(f"A sample of {options.sample:,} words holds no document. Raise --sample.")
        if len(sample) < len(corpus):
            log.warning(
                f"Learning from a random {len(sample):,} of the {len(corpus):,} documents, "
                f"about {options.sample:,} words. Raise --sample to use more."
            )
        small = len(sample) < PRUNING.small_corpus
        vocabulary = Vocabulary.of(
            sample,
            least_documents=1 if small else PRUNING.least_documents,
            largest_share=1 if small else PRUNING.largest_share,
            most_terms=PRUNING.most_words,
        )
        if not len(vocabulary):
            raise InputError(
                "No usable words: each is in only one document, or in nearly all. "
                "Check that --text names the column with the text."
            )
        counts = vocabulary.counts(sample).astype(np.int32)
        return cls(counts, Lexicon(corpus.analyser, vocabulary), len(corpus) / len(sample))


def is_matrix(source: Any) -> bool:
    if isinstance(source, list) and source and isinstance(source[0], list):
        return bool(source[0]) and isinstance(source[0][0], Real)
    return issparse(source) or (isinstance(source, np.ndarray) and source.ndim == 2)


def checked_counts(matrix: Any) -> csr_array:
    """A copy of a documents × words matrix that the kernels can trust."""
    if not isinstance(matrix, list) and (matrix.ndim != 2 or matrix.dtype.kind not in "biuf"):
        raise InputError("The matrix must hold numbers: documents × words. Give texts as a flat list.")
    try:
        counts = csr_array(matrix, dtype=np.float64, copy=True)
        counts.check_format(full_check=True)
    except ValueError as error:
        raise InputError(f"The matrix of counts is malformed: {error}.") from None
    counts.sum_duplicates()
    wrong = np.flatnonzero(~(counts.data >= 0) | (counts.data != np.floor(counts.data)))
    if len(wrong):
        row = np.searchsorted(counts.indptr, wrong[0], side="right") - 1
        raise InputError(
            f"The count in row {row}, column {counts.indices[wrong[0]]} is {counts.data[wrong[0]]:g}. "
            "LDA needs whole numbers, zero or more, as CountVectorizer gives, and not tf-idf weights."
        )
    if counts.data.sum() > MOST_TOKENS:
        raise InputError(f"The counts add up to more than {MOST_TOKENS:,}. Give a sample of the rows.")
    counts.eliminate_zeros()
    return counts.astype(np.int32)


def train(data: TrainingData, options: Options, earlier: TopicModel | None, workers: Workers) -> TopicModel:
    """Sample from a random start, or from where an `earlier` model of the same data stopped."""
    counts = data.counts
    if not counts.nnz:
        raise InputError("There are no words to learn from: every count is zero.")
    layout = np.array([options.topics, *counts.shape])
    fingerprint = storage.fingerprint([layout, counts.indptr, counts.indices, counts.data])
    history: list[Any] = []
    if earlier is None:
        chain = Chain(
            counts, np.full(options.topics, float(options.alpha)), float(options.beta), options.seed
        )
    elif earlier.settings["fingerprint"] == fingerprint:
        history, topics = earlier.settings["likelihoods"], earlier.topics
        chain = Chain(counts, topics.alpha, topics.beta, options.seed, earlier.assignments, history[-1][0])
    else:
        raise InputError(
            "The model was fitted on other documents or with another number of topics, so it cannot "
            "be resumed. Give the same ones, or start afresh without resume."
        )

    def status(_: int) -> str:
        return f"log-likelihood {chain.likelihoods[-1][1]:.3f}" if chain.likelihoods else "starting"

    sweeps = chain.run(workers, options.iterations, options.optimize)
    for _ in workers.progress(sweeps, "Sampling", options.iterations, status=status):
        pass
    if options.iterations is None and not chain.converged:
        log.warning(f"The likelihood was still rising after {chain.sweeps:,} sweeps. Go on with --resume.")
    log.info(
        f"Learnt {options.topics:,} topics from {counts.shape[0]:,} documents in {chain.sweeps:,} sweeps; "
        f"log-likelihood per word {chain.likelihoods[-1][1]:.2f}."
    )
    settings: dict[str, Any] = {"options": asdict(options), "fingerprint": fingerprint}
    settings["likelihoods"] = [*history, *chain.likelihoods]
    return TopicModel.of(chain, counts, data.lexicon, data.scale, settings)

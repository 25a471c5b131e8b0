"""A fitted model, and applying it to a shard."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, TypedDict, TypeVar

import numpy as np
import polars as pl

from taxotopic._linalg.sparse import Csr
from taxotopic._runtime.series import taken
from taxotopic._runtime.workers import Workers
from taxotopic.baselines.thesis import Sampler
from taxotopic.corpus import Shard
from taxotopic.models.wording import join_words
from taxotopic.tagging.calibrating import Posterior
from taxotopic.tagging.combining import CANDIDATES
from taxotopic.tagging.corrections import Corrections
from taxotopic.tagging.deciding import Tags, decide
from taxotopic.tagging.evidence import add_nearest_words, strongest_words
from taxotopic.tagging.features.cleaning import cleaned
from taxotopic.tagging.features.words import Batch, Features
from taxotopic.tagging.multi.deciding import decide_each
from taxotopic.tagging.multi.detector import Detector
from taxotopic.tagging.multi.passages import passages
from taxotopic.tagging.tagger import Tagger
from taxotopic.tagging.tree import Tree
from taxotopic.text import Analyser, Texts
from taxotopic.text.encoder import Encoder, VectorCache

Result = TypeVar("Result")

METHODS = ("default", "thesis")
BLOCK = 4096  # Documents at a time, so that what is built for them stays in the CPU's cache.
EVIDENCE_WORDS = 5


class Judged(NamedTuple):
    batch: Batch
    posterior: Posterior


class Profile(TypedDict):
    """What `topics` shows. All but `themes` are lists in the tree's order.

    Only a model that was saved in format 1 has `typical` lines.
    """

    documents: list[int]
    words: list[list[str]]
    warnings: list[str | None]
    typical: list[list[str]]
    themes: list[Any]


class Origin(NamedTuple):
    """The options of a fit that its result does not show, and that a refit repeats."""

    fast: bool = False
    seed: int = 0
    references: int = 0  # Only their number: a model gives away no path.


@dataclass(frozen=True)
class WordModels:
    """The hierarchical model: each topic's own word distribution (topics × words), and the background's."""

    topics: Csr
    background: np.ndarray
    evidence: Csr  # Words × topics: how strongly each word speaks for a topic or one below it.
    title_rates: np.ndarray  # The share of documents that have each topic and also its title.


@dataclass(frozen=True)
class Fitted:
    """`notices` are the hashes of the sentences that are taken out of a text before it is read."""

    tree: Tree
    analyser: Analyser
    notices: np.ndarray
    features: Features
    method: Tagger | Sampler
    corrections: Corrections
    word_models: WordModels
    profile: Profile
    encoder_name: str | None  # Of the encoder that the fit used.
    detector: Detector | None = None  # Turns the method's one choice into a yes or no for each topic.
    origin: Origin = Origin()  # noqa: RUF009 (it is a tuple)

    @property
    def multi(self) -> bool:
        """Whether a text has any number of topics. Then each chance of a posterior is a topic's own."""
        return self.detector is not None

    @property
    def method_name(self) -> str:
        return "default" if isinstance(self.method, Tagger) else "thesis"

    @property
    def encoder(self) -> Encoder | None:
        """The encoder that reads each text, if the model has one."""
        return self.method.embedder.encoder if isinstance(self.method, Tagger) else None

    def using(self, *, fast: bool, cache: VectorCache | None) -> Self:
        """The same model with a run's options. `fast` leaves each text to the student."""
        if not isinstance(self.method, Tagger) or self.encoder is None:
            return self
        encoder = None if fast else self.encoder
        embedder = replace(self.method.embedder, encoder=encoder, cache=cache)
        changed = replace(self, method=replace(self.method, embedder=embedder))
        vars(changed).update(_labels=self._labels, _packed_words=self._packed_words)
        return changed

    def each_block(self, task: Callable[[Batch, Shard], Result], shard: Shard) -> Iterator[Result]:
        """Run `task` on each block of documents, which has no vectors yet, and the shard as it is read."""
        shard = cleaned(shard, self.notices)
        columns = self.features.columns_of(shard)

        def block(first: int) -> Result:
            return task(self.features.read(shard, columns, first, min(first + BLOCK, len(shard))), shard)

        return Workers.current().map(block, range(0, len(shard), BLOCK))

    def posteriors(self, shard: Shard, *, leaf: bool = False, top: int | None = None) -> Iterator[Judged]:
        room = CANDIDATES if self.multi else max(CANDIDATES, top or 1)

        def judge(batch: Batch, shard: Shard) -> Judged:
            if isinstance(self.method, Tagger):
                batch = self.method.embedder.embedded(batch, shard)
            posterior = self.method.posterior(batch, self.features, self.tree, leaf or self.multi, room)
            if self.detector is not None:
                posterior = self.detector.posterior(posterior, batch, self.tree, leaf)
            return Judged(
                batch, self.corrections.applied(posterior, batch, shard, self.tree, leaf, self.multi)
            )

        return self.each_block(judge, shard)

    def evidence(self, batch: Batch, tags: Tags) -> np.ndarray:
        """Tags × some: the columns of the words that speak most for each tag, padded with -1."""
        pairs = batch.weights, tags.rows, tags.topics
        words = strongest_words(*pairs, self.word_models.evidence, len(self.tree), EVIDENCE_WORDS)
        if isinstance(self.method, Tagger):
            embedder = self.method.embedder
            add_nearest_words(
                words, *pairs, embedder.student or embedder.latent, self.method.directions.vectors
            )
        return words

    def classify(self, shard: Shard, *, leaf: bool = False, top: int | None = None) -> pl.DataFrame:
        return self.labels(shard, self.posteriors(shard, leaf=leaf, top=top), leaf=leaf, top=top)

    def labels(
        self, shard: Shard, judged: Iterable[Judged], *, leaf: bool = False, top: int | None = None
    ) -> pl.DataFrame:
        """The table of `classify`, from the shard's `posteriors` with the same options."""
        blocks, chosen = [], []
        for batch, posterior in judged:
            if self.multi:
                tags = decide_each(posterior, self.tree, leaf=leaf, top=top)
            else:
                tags = decide(posterior, self.tree, leaf=leaf, top=top or 1)
            chosen.append(self.evidence(batch, tags))
            blocks.append((tags.rows + batch.first, tags.ranks, tags.topics, tags.scores))
        rows, ranks, topics, scores = map(np.concatenate, zip(*blocks, strict=True))
        if self.multi:
            best = np.concatenate(chosen)[:, 0]
            evidence = passages(cleaned(shard, self.notices), self.features, rows, best)
        else:
            evidence = [line for words in chosen for line in join_words(words, self._packed_words)]
        ids = shard.rows["id"]
        return pl.DataFrame(
            [
                ids if len(rows) == len(ids) else taken(ids, rows),
                pl.Series("rank", ranks),
                *(taken(column, topics) for column in self._labels),
                pl.Series("score", scores.round(4), nan_to_null=True),
                pl.Series("evidence", [words or None for words in evidence], pl.String),
            ]
        )

    @cached_property
    def _packed_words(self) -> Texts:
        return Texts.pack(self.features.words)

    @cached_property
    def _labels(self) -> list[pl.Series]:
        """A row for each topic, and a last one, which -1 finds, for none."""
        columns = {"topic": self.tree.ids, "title": self.tree.titles, "path": self.tree.paths}
        return [pl.Series(name, [*values, None]) for name, values in columns.items()]

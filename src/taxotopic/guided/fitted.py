"""A fitted model: applying it to a shard, and storing it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, is_dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Self, TypedDict, get_type_hints

import numpy as np
import polars as pl

from taxotopic import storage
from taxotopic.errors import InputError
from taxotopic.guided.classifier import CANDIDATES, Classifier, Posterior, SelfTrained, evidence_of
from taxotopic.guided.deciding import Tags, decide
from taxotopic.guided.features import Features, Lexicon, Weighed
from taxotopic.guided.rows import Rows
from taxotopic.guided.settings import Settings
from taxotopic.guided.thesis import Sampler
from taxotopic.guided.tree import Tree
from taxotopic.guided.wording import join_words
from taxotopic.series import taken
from taxotopic.shards import Shard, Vocabulary
from taxotopic.taxonomies import Taxonomy
from taxotopic.text import Analyser, Texts

METHODS: dict[str, type] = {"default": SelfTrained, "thesis": Sampler}
BLOCK = 8192  # Documents at a time, so that what is built for them stays in the CPU's cache.
EVIDENCE_WORDS = 5

Judged = tuple[int, Weighed, Posterior]  # A block of a shard: its first row, its documents, their posterior.


class Profile(TypedDict):
    """What `topics` shows. The first four are lists in the tree's order."""

    documents: list[int]
    words: list[list[str]]
    warnings: list[str | None]
    typical: list[list[str]]
    themes: list[Any]


@dataclass(frozen=True)
class Languages:
    """The hierarchical model: each topic's own word distribution (topics × words), and the background's."""

    topics: Rows
    background: np.ndarray
    evidence: Rows  # Words × topics: how strongly each word speaks for a topic or one below it.
    title_rates: np.ndarray  # The share of documents that have each topic and also its title.


@dataclass(frozen=True)
class Fitted:
    method: str
    analyser: Analyser
    features: Features
    classifier: Classifier
    languages: Languages
    profile: Profile

    @property
    def tree(self) -> Tree:
        return self.features.tree

    def blocks(self, shard: Shard) -> Iterator[tuple[int, Weighed]]:
        """For each block of the shard: its first row and its documents."""
        columns = self.features.columns_of(shard)
        for first in range(0, len(shard), BLOCK):
            yield first, self.features.read(shard, columns, first, min(first + BLOCK, len(shard)))

    def posteriors(self, shard: Shard, *, leaf: bool = False, top: int = 1) -> Iterator[Judged]:
        room = min(max(CANDIDATES, top), len(self.tree))
        for first, documents in self.blocks(shard):
            yield first, documents, self.classifier.posterior(documents, self.features, leaf, room)

    def evidence(self, documents: Weighed, tags: Tags) -> np.ndarray:
        """Tags × some: the columns of the words that speak most for each tag, padded with -1."""
        return evidence_of(
            documents.weights,
            tags.rows,
            tags.topics.astype(np.int32),
            self.languages.evidence,
            len(self.tree),
            EVIDENCE_WORDS,
        )[1]

    def classify(self, shard: Shard, *, leaf: bool = False, top: int = 1) -> pl.DataFrame:
        return self.labels(shard, self.posteriors(shard, leaf=leaf, top=top), leaf=leaf, top=top)

    def labels(
        self, shard: Shard, judged: Iterable[Judged], *, leaf: bool = False, top: int = 1
    ) -> pl.DataFrame:
        """The table of `classify`, from the shard's `posteriors` with the same options."""
        blocks, evidence = [], []
        for first, documents, posterior in judged:
            tags = decide(posterior, self.tree, leaf=leaf, top=top)
            evidence += join_words(self.evidence(documents, tags), self._packed_words)
            blocks.append((tags.rows + first, tags.ranks, tags.topics, tags.scores))
        rows, ranks, topics, scores = map(np.concatenate, zip(*blocks, strict=True))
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

    def save(self, folder: storage.PathLike) -> None:
        settings = {
            "method": self.method,
            "language": self.analyser.language,
            "taxonomy": self.tree.taxonomy.to_json(),
            "constants": asdict(self.features.settings),
            "profile": self.profile,
        }
        storage.save(folder, "model", settings, self._arrays())

    @cached_property
    def fingerprint(self) -> str:
        return storage.part_name(self._arrays())

    def is_in(self, folder: Path) -> bool:
        return (folder / self.fingerprint).is_dir()

    def _arrays(self) -> dict[str, np.ndarray]:
        lexicon, classifier = (
            _flatten("lexicon", self.features.lexicon),
            _flatten("classifier", self.classifier),
        )
        return (
            self.features.vocabulary.to_arrays()
            | lexicon
            | classifier
            | _flatten("languages", self.languages)
        )

    @classmethod
    def load(cls, folder: storage.PathLike) -> Self:
        settings, arrays = storage.load(folder, "model")
        if unknown := settings["constants"].keys() - asdict(Settings()).keys():
            raise InputError(
                f"{folder} was saved by a newer taxotopic (it sets {min(unknown)}). Upgrade, or fit it again."
            )
        tree, method = Tree(Taxonomy.from_json(settings["taxonomy"])), settings["method"]
        lexicon, constants = _restore("lexicon", Lexicon, arrays), Settings(**settings["constants"])
        features = Features(Vocabulary.from_arrays(arrays), lexicon, tree, constants)
        parts = _restore("classifier", METHODS[method], arrays), _restore("languages", Languages, arrays)
        return cls(method, Analyser(settings["language"]), features, *parts, settings["profile"])

    @cached_property
    def _packed_words(self) -> Texts:
        return Texts.pack(self.features.words)

    @cached_property
    def _labels(self) -> list[pl.Series]:
        """A row for each topic, and a last one, which -1 finds, for none."""
        columns = {"topic": self.tree.ids, "title": self.tree.titles, "path": self.tree.paths}
        return [pl.Series(name, [*values, None]) for name, values in columns.items()]


@dataclass(frozen=True)
class Handle:
    """A model for tasks. A saved one travels to a cluster as its path, and each worker maps it once."""

    fitted: Fitted
    folder: Path | None = None

    def __reduce__(self) -> tuple[Any, tuple[Any, ...]]:
        # The folder may hold another model by now, or none.
        if self.folder is None or not self.fitted.is_in(self.folder):
            return Handle, (self.fitted,)
        return _mapped_once, (self.folder.absolute(), self.fitted.fingerprint)


@lru_cache(maxsize=2)
def _mapped_once(folder: Path, fingerprint: str) -> Handle:
    fitted = Fitted.load(folder)
    if fitted.fingerprint != fingerprint:
        raise InputError(f"{folder} was replaced while it was in use. Run the command again.")
    return Handle(fitted, folder)


def _flatten(name: str, value: Any) -> dict[str, np.ndarray]:
    """The arrays in nested dataclasses and named tuples, by their dotted paths."""
    if isinstance(value, np.ndarray):
        return {name: value}
    fields = vars(value) if is_dataclass(value) else value._asdict()
    return {
        path: array for key, part in fields.items() for path, array in _flatten(f"{name}.{key}", part).items()
    }


def _restore(name: str, kind: Any, arrays: Mapping[str, np.ndarray]) -> Any:
    if kind is np.ndarray:
        return arrays[name]
    return kind(
        **{key: _restore(f"{name}.{key}", part, arrays) for key, part in get_type_hints(kind).items()}
    )

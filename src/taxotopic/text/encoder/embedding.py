"""The encoder: texts to unit vectors."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from threading import Lock
from typing import Any, Self, TypeVar

import numpy as np

from taxotopic._runtime.workers import Workers
from taxotopic.text.encoder.cache import VectorCache
from taxotopic.text.encoder.files import Files, Unavailable
from taxotopic.text.encoder.network import Network, runtime
from taxotopic.text.encoder.tokenizer import Tokenizer, head

Part = TypeVar("Part", Network, Tokenizer)
_Run = Callable[[Network, np.ndarray], np.ndarray]

TOKENS = 128
_TEXTS_A_WRITE = 1024  # An interrupted run loses no more vectors than these.
_TOKENS_A_BATCH = 256  # Smaller batches are slower, and larger ones no faster.
_MOST_LOADED = 4

# Each task on a cluster unpickles its own encoder, and should find the session of the task before it.
_loaded: dict[tuple[str, object], Any] = {}
_loading = Lock()


@dataclass(frozen=True)
class Encoder:
    """A sentence encoder. It holds its files' content, so it pickles, and needs no disk or network."""

    name: str
    fingerprint: str
    dimensions: int
    files: Files = field(repr=False, compare=False)

    @classmethod
    def from_files(cls, name: str, files: Files) -> Self:
        """Try the files on one text, so that a bad one is found before the long work starts."""
        untried = cls(name, files.fingerprint(), 0, files)
        try:
            (vector,) = untried._part(Network).run(np.array([untried.tokenizer.ids("a text", TOKENS)]))
        except Exception as error:  # Both libraries raise plain Exceptions for a bad file.
            cause = " ".join(str(error).split()).rstrip(".")
            raise Unavailable(
                f"Its files are damaged, or are not those of a sentence encoder ({cause}). "
                "Copy them again, or choose another encoder."
            ) from error
        return cls(name, untried.fingerprint, len(vector), files)

    @property
    def tokenizer(self) -> Tokenizer:
        return self._part(Tokenizer)

    def embed(
        self, texts: Sequence[str], workers: Workers, cache: VectorCache | None = None, tokens: int = TOKENS
    ) -> np.ndarray:
        """A unit vector for each text, which depends on its first `tokens` and on nothing else."""
        return self._embed(Network.run_apart, texts, workers, cache, tokens)

    def embed_short(self, texts: Sequence[str], workers: Workers) -> np.ndarray:
        """As `embed`, for words and titles, which share batches whatever the network.

        The batches depend only on `texts`, but a vector may vary slightly with the others in its batch.
        """
        return self._embed(Network.run, texts, workers, None, TOKENS)

    def _embed(
        self, run: _Run, texts: Sequence[str], workers: Workers, cache: VectorCache | None, tokens: int
    ) -> np.ndarray:
        row_of: dict[str, int] = {}
        rows = [row_of.setdefault(head(text, tokens), len(row_of)) for text in texts]
        distinct, vectors = list(row_of), np.empty((len(row_of), self.dimensions), np.float32)
        missing: Sequence[int] = range(len(distinct))
        if cache is not None:
            # Another release of the runtime may round differently, and a cache must not change a result.
            scope = f"{self.fingerprint} {tokens} {runtime().__version__}"
            missing = cache.fill(scope, distinct, vectors)

        def encode(batch: dict[int, list[int]]) -> list[int]:
            vectors[list(batch)] = run(self._part(Network), np.array(list(batch.values())))
            return list(batch)

        batches = _batches((row, self.tokenizer.ids(distinct[row], tokens)) for row in missing)
        encoded = workers.progress(workers.map(encode, batches), "Encoding", len(missing), size=len)
        done = chain.from_iterable(encoded)
        while some := list(islice(done, _TEXTS_A_WRITE)):
            if cache is not None:
                cache.keep(scope, [distinct[row] for row in some], vectors[some])
        return vectors if len(distinct) == len(rows) else vectors[rows]

    def token_counts(self, texts: Sequence[str], tokens: int = TOKENS) -> np.ndarray:
        """How many tokens `embed` reads of each text, special ones included. Its time follows their sum."""
        tokenizer = self.tokenizer
        return np.array([len(tokenizer.ids(text, tokens)) for text in texts], np.int64)

    def whole_words(self) -> list[str]:
        """The words of two or more letters that are one token, commonest first as far as can be told."""
        return self.tokenizer.whole_words()

    def to_arrays(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """A whole copy, as JSON settings and arrays of bytes whose names start with "encoder_"."""
        files = self.files
        settings = {
            "name": self.name,
            "fingerprint": self.fingerprint,
            "dimensions": self.dimensions,
            "pooling": files.pooling,
            "prefix": files.prefix,
            "weights": list(files.weights),
        }
        weights = {f"encoder_weights_{place}": part for place, part in enumerate(files.weights.values())}
        return settings, {"encoder_graph": files.graph, "encoder_tokenizer": files.tokenizer, **weights}

    @classmethod
    def from_arrays(cls, settings: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Self:
        """The reverse of `to_arrays`. No library is loaded until a text is encoded."""
        weights = {name: arrays[f"encoder_weights_{place}"] for place, name in enumerate(settings["weights"])}
        files = Files(
            arrays["encoder_graph"],
            arrays["encoder_tokenizer"],
            weights,
            settings["pooling"],
            settings["prefix"],
        )
        return cls(settings["name"], settings["fingerprint"], settings["dimensions"], files)

    def _part(self, make: Callable[[Files], Part]) -> Part:
        key = (self.fingerprint, make)
        if (part := _loaded.get(key)) is not None:
            return part
        with _loading:
            if key not in _loaded:
                if len(_loaded) >= _MOST_LOADED:
                    del _loaded[next(iter(_loaded))]
                _loaded[key] = make(self.files)
            return _loaded[key]


def _batches(texts: Iterable[tuple[int, list[int]]]) -> Iterator[dict[int, list[int]]]:
    """The token ids of some rows at a time. They are all of one length, so none needs padding."""
    by_length: dict[int, dict[int, list[int]]] = defaultdict(dict)
    for row, ids in texts:
        by_length[len(ids)][row] = ids
        if len(by_length[len(ids)]) >= _TOKENS_A_BATCH // len(ids):
            yield by_length.pop(len(ids))
    yield from by_length.values()

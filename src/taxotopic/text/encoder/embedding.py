"""The encoder: texts to unit vectors."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, Self, TypeVar

import numpy as np

from taxotopic._runtime.workers import Workers
from taxotopic.text.encoder.cache import VectorCache
from taxotopic.text.encoder.files import Files, Unavailable
from taxotopic.text.encoder.network import Network, runtime
from taxotopic.text.encoder.tokenizer import Tokenizer, head

Part = TypeVar("Part", Network, Tokenizer)

TOKENS = 128
_TEXTS_A_TASK = 32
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
        """A unit vector for each text, from its first `tokens`.

        Dynamic quantisation scales by a whole batch. So each text is run alone, and its vector depends on
        nothing else.
        """
        distinct, places = _distinct([head(text, tokens) for text in texts])
        vectors = np.empty((len(distinct), self.dimensions), np.float32)
        missing = list(range(len(distinct)))
        if cache is not None:
            # Another release of the runtime may round differently, and a cache must not change a result.
            scope = f"{self.fingerprint} {tokens} {runtime().__version__}"
            missing = cache.fill(scope, distinct, vectors)

        def encode(rows: list[int]) -> list[int]:
            network, tokenizer = self._part(Network), self.tokenizer
            inputs = [np.array([tokenizer.ids(distinct[row], tokens)]) for row in rows]
            vectors[rows] = np.concatenate([network.run(ids) for ids in inputs])
            return rows

        done = workers.map(encode, _blocks(missing, _TEXTS_A_TASK))
        unsaved: list[int] = []
        for rows in workers.progress(done, "Encoding", len(missing), size=len):
            unsaved += rows
            if cache is not None and (len(unsaved) >= _TEXTS_A_WRITE or rows[-1] == missing[-1]):
                cache.keep(scope, [distinct[row] for row in unsaved], vectors[unsaved])
                unsaved = []
        return vectors if len(distinct) == len(places) else vectors[places]

    def embed_short(self, texts: Sequence[str], workers: Workers) -> np.ndarray:
        """As `embed`, but faster for words and titles, which it runs in batches of equal length.

        The batches depend only on `texts`, but a vector varies slightly with the others in its batch.
        """
        distinct, places = _distinct(texts)
        network, tokenizer = self._part(Network), self.tokenizer
        ids = [tokenizer.ids(text, TOKENS) for text in distinct]
        by_length = defaultdict(list)
        for row, tokens in enumerate(ids):
            by_length[len(tokens)].append(row)
        batches = [
            batch for length, rows in by_length.items() for batch in _blocks(rows, _TOKENS_A_BATCH // length)
        ]
        vectors = np.empty((len(distinct), self.dimensions), np.float32)

        def encode(rows: list[int]) -> int:
            vectors[rows] = network.run(np.array([ids[row] for row in rows]))
            return len(rows)

        for _ in workers.progress(workers.map(encode, batches), "Encoding words", len(ids), size=int):
            pass
        return vectors if len(distinct) == len(places) else vectors[places]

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


def _distinct(texts: Sequence[str]) -> tuple[list[str], list[int]]:
    """The different texts in order of appearance, and each text's place among them."""
    seen: dict[str, int] = {}
    places = [seen.setdefault(text, len(seen)) for text in texts]
    return list(seen), places


def _blocks(rows: list[int], size: int) -> list[list[int]]:
    return [rows[first : first + size] for first in range(0, len(rows), size)]

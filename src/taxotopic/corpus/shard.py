"""A shard: some documents with their text, their term sequences and a vocabulary of their own."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from taxotopic._linalg.sparse import Csr
from taxotopic._runtime import storage
from taxotopic._runtime.forks import check_not_forked
from taxotopic._runtime.workers import lazy
from taxotopic.corpus.counting import count_documents, count_rows, invert
from taxotopic.io.columns import KEPT
from taxotopic.io.keeping import conformed
from taxotopic.text import Analyser, Analysis, Texts

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_STORED_ANALYSIS = {
    "tokens": "tokens",
    "offsets": "token_offsets",
    "packed_terms": "terms",
    "packed_words": "words",
    "is_content": "is_content",
}


@dataclass(frozen=True)
class Postings:
    """Term `t` occurs in `documents[starts[t]:starts[t + 1]]`, ascending, `counts` times each.

    `lengths` has each document's number of tokens that are not stop words.
    """

    starts: np.ndarray
    documents: np.ndarray
    counts: np.ndarray
    lengths: np.ndarray


class Shard:
    """Documents in memory. They are analysed on first use, so in the worker that needs them.

    `documents` has the columns `id`, `text`, perhaps `date`, and any that are kept.
    """

    def __init__(self, documents: pl.DataFrame, analyser: Analyser) -> None:
        self._documents = documents
        self.analyser = analyser
        # The vocabulary that last counted these documents, and each term's column in it.
        self.last_mapping: tuple[object, Any] = None, None

    def __len__(self) -> int:
        return len(self._documents)

    @lazy
    def rows(self) -> pl.DataFrame:
        """The `id` of each document, and its `date` if the source has dates."""
        return pl.DataFrame([column for column in self.table if not column.name.startswith(KEPT)])

    @lazy
    def table(self) -> pl.DataFrame:
        """`rows`, with the columns that are kept."""
        return pl.DataFrame([column for column in self._documents if column.name != "text"])

    def kept_as(self, schema: pl.Schema | None) -> list[pl.Series]:
        """The kept columns of `schema`, or without one, all as they are."""
        if schema is None:
            return [column for column in self.table if column.name.startswith(KEPT)]
        return conformed(self.table, schema, len(self))

    @lazy
    def texts(self) -> Texts:
        return self.analyser.pack(self._documents["text"])

    @property
    def text_column(self) -> pl.Series:
        return self._documents["text"] if "text" in self._documents.columns else self.texts.to_series()

    @lazy
    def analysis(self) -> Analysis:
        return self.analyser.analyse(self.texts)

    @lazy
    def terms(self) -> list[str]:
        return self.analysis.terms

    @lazy
    def token_count(self) -> int:
        return len(self.analysis.tokens)

    @lazy
    def document_frequencies(self) -> np.ndarray:
        counts = np.zeros(len(self.is_content), np.int32)
        count_documents(self.analysis.tokens, self.analysis.offsets, counts - 1, counts)
        return counts

    @lazy
    def is_content(self) -> np.ndarray:
        """For each term, whether it is more than a stop word."""
        return self.analysis.is_content

    @lazy
    def postings(self) -> Postings:
        starts = np.zeros(len(self.is_content) + 1, np.int32)
        np.cumsum(self.document_frequencies, out=starts[1:])
        cursors = np.stack([np.full(len(starts) - 1, -1, np.int32), starts[:-1] - 1], axis=1)
        filled = (
            np.empty(starts[-1], np.int32),
            np.zeros(starts[-1], np.uint16),
            np.empty(len(self), np.int32),
        )
        invert(self.analysis.tokens, self.analysis.offsets, self.is_content, cursors, *filled)
        return Postings(starts, *filled)

    @lazy
    def _numbers(self) -> dict[str, int]:
        return dict(zip(self.terms, range(len(self.terms)), strict=True))

    def find(self, terms: Iterable[str]) -> np.ndarray:
        """The number of each term in this shard, or -1."""
        numbers = self._numbers
        return np.array([numbers.get(term, -1) for term in terms], np.int32)

    def counts(self, column_of: np.ndarray, width: int, rows: np.ndarray | None = None) -> "csr_array":
        """Documents × columns, float32. `column_of` gives each term's column, or -1 to leave it out."""
        return self.count_arrays(column_of, width, rows).matrix(width)

    def count_arrays(self, column_of: np.ndarray, width: int, rows: np.ndarray | None = None) -> Csr:
        """As `counts`, without SciPy's checks, which cost more than counting one text."""
        tokens, offsets = self.analysis.tokens, self.analysis.offsets
        rows = np.arange(len(self)) if rows is None else np.array(rows, np.int64)
        counts = Csr.allocate(len(rows), int((offsets[rows + 1] - offsets[rows]).sum()))
        count_rows(tokens, offsets, rows, column_of, np.full(width, -1, np.int32), *counts)
        return counts.trimmed()

    def store(self, folder: Path) -> "StoredShard":
        """Write this shard into `folder`, unless an interrupted run has done so already."""
        check_not_forked()
        rows = self.table.rechunk().write_ipc(None, compat_level=pl.CompatLevel.oldest()).getvalue()
        given = {"rows": np.frombuffer(rows, np.uint8), "text": self.texts.data}
        given["text_offsets"] = self.texts.offsets
        part = storage.Part(folder / storage.fingerprint([self.analyser.version.encode(), *given.values()]))
        if not part.is_whole():
            analysed = {name: getattr(self.analysis, field) for field, name in _STORED_ANALYSIS.items()}
            part.write({**given, **analysed, **vars(self.postings)})
        return StoredShard(part, len(self), self.analyser)

    def released(self) -> "Shard":
        """The same documents, without anything that can be read from disk again."""
        return self


class StoredShard(Shard):
    """A shard on disk. Each of its arrays is checked and mapped into memory on first use."""

    def __init__(self, part: storage.Part, size: int, analyser: Analyser) -> None:
        super().__init__(pl.DataFrame(), analyser)
        self.part = part
        self.size = size

    def __len__(self) -> int:
        return self.size

    def __reduce__(self) -> tuple[type, tuple[storage.Part, int, Analyser]]:
        return StoredShard, (storage.Part(self.part.folder.absolute()), self.size, self.analyser)

    @lazy
    def table(self) -> pl.DataFrame:
        check_not_forked()
        return pl.read_ipc(self.part.read("rows").tobytes())

    @lazy
    def texts(self) -> Texts:
        return Texts(self.part.read("text"), self.part.read("text_offsets"))

    @property
    def text_checksums(self) -> tuple[int | None, ...]:
        """The same for shards with the same texts, and known without reading those."""
        return tuple(map(self.part.checksums().get, ("text", "text_offsets")))

    @lazy
    def terms(self) -> list[str]:
        return storage.unpack_strings(self.part.read("terms"))

    @lazy
    def analysis(self) -> Analysis:
        return Analysis(**{field: self.part.read(name) for field, name in _STORED_ANALYSIS.items()})

    @lazy
    def is_content(self) -> np.ndarray:
        return self.part.read("is_content")

    @lazy
    def token_count(self) -> int:
        return int(self.part.read("token_offsets")[-1])

    @lazy
    def document_frequencies(self) -> np.ndarray:
        return np.diff(self.part.read("starts"))

    @lazy
    def postings(self) -> Postings:
        return Postings(*map(self.part.read, ("starts", "documents", "counts", "lengths")))

    def store(self, folder: Path) -> "StoredShard":
        """From the texts alone, since the stored terms may be an older analyser's."""
        return Shard(self.table.with_columns(self.text_column), self.analyser).store(folder)

    def released(self) -> "StoredShard":
        return StoredShard(self.part, self.size, self.analyser)

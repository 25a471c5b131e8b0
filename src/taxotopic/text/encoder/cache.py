"""Vectors that are kept, so that no text is encoded twice."""

import hashlib
import os
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from taxotopic.errors import InputError, log

_FILE = "vectors.sqlite"
_TABLE = "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB, checksum INTEGER)"
_KEYS_A_QUERY = 500
_LOCK_SECONDS = 30
_MOST_IN_MEMORY = 100_000  # About 170 MB at 384 dimensions.


def choose_cache(folder: str | os.PathLike[str] | None = None) -> "VectorCache | None":
    """The cache in `folder`, else in the one that TAXOTOPIC_CACHE names, else none."""
    folder = folder or os.environ.get("TAXOTOPIC_CACHE")
    return _OnDisk(folder) if folder else None


class VectorCache:
    """Vectors by the hash of a text and a `scope`, which names all else that a vector depends on."""

    def __init__(self) -> None:
        self._entries: dict[bytes, bytes] = {}

    @staticmethod
    def in_memory() -> "VectorCache":
        """A cache for one run. It stops growing at a fixed size, and a pickled copy starts empty."""
        return VectorCache()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_entries": {}}

    def fill(self, scope: str, texts: Sequence[str], vectors: np.ndarray) -> list[int]:
        """Write the known vectors of `texts` into their rows of `vectors`, and return the other rows."""
        missing = []
        for first in range(0, len(texts), _KEYS_A_QUERY):
            keys = _keys(scope, texts[first : first + _KEYS_A_QUERY])
            found = self._read(keys)
            for row, key in enumerate(keys, first):
                if key in found:
                    vectors[row] = np.frombuffer(found[key], "<f4")
                else:
                    missing.append(row)
        return missing

    def keep(self, scope: str, texts: Sequence[str], vectors: np.ndarray) -> None:
        self._write(dict(zip(_keys(scope, texts), map(bytes, vectors.astype("<f4")), strict=True)))

    def _read(self, keys: list[bytes]) -> dict[bytes, bytes]:
        return {key: self._entries[key] for key in keys if key in self._entries}

    def _write(self, entries: dict[bytes, bytes]) -> None:
        if len(self._entries) < _MOST_IN_MEMORY:
            self._entries.update(entries)


class _OnDisk(VectorCache):
    """A cache that lasts between runs, and that processes may share.

    SQLite brings the locks and survives a kill. It has no checksums, so each row has its own.
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._path, self._warned = Path(folder).expanduser().absolute() / _FILE, False
        try:
            self._create()
        except OSError as error:
            raise InputError(
                f"The cache {folder} cannot be written ({error.strerror}). "
                "Give another folder as --cache or TAXOTOPIC_CACHE."
            ) from error

    def _create(self) -> None:
        """Vectors give away their texts, so only the owner may read them. SQLite's journal follows suit."""
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Closing a file drops this process's locks on it, so one that exists is not opened here.
        with suppress(FileExistsError):
            self._path.touch(mode=0o600, exist_ok=False)

    def _read(self, keys: list[bytes]) -> dict[bytes, bytes]:
        rows = []
        with self._tolerating(), self._connection() as database:
            query = f"SELECT key, vector, checksum FROM vectors WHERE key IN ({','.join('?' * len(keys))})"
            rows = database.execute(query, keys).fetchall()
        return {
            key: vector
            for key, vector, checksum in rows
            if isinstance(key, bytes) and isinstance(vector, bytes) and zlib.crc32(key + vector) == checksum
        }

    def _write(self, entries: dict[bytes, bytes]) -> None:
        rows = [(key, vector, zlib.crc32(key + vector)) for key, vector in entries.items()]
        with self._tolerating(), self._connection() as database:
            database.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", rows)

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        """One transaction on a connection of its own, which no other thread or forked child can meet."""
        self._create()
        with closing(sqlite3.connect(self._path, timeout=_LOCK_SECONDS)) as database, database:
            database.execute(_TABLE)
            yield database

    @contextmanager
    def _tolerating(self) -> Iterator[None]:
        """A cache that fails costs time, and must not cost the run."""
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                with suppress(OSError):
                    self._path.unlink()
                message = f"The cache {self._path} was damaged, and starts again."
            else:
                message = (
                    f"The cache {self._path} cannot be used ({error}), so texts are encoded anew. "
                    "Check the disk, or delete that file."
                )
            if not self._warned:
                self._warned = True
                log.warning("%s", message)


def _keys(scope: str, texts: Sequence[str]) -> list[bytes]:
    return [hashlib.sha256(f"{scope}\n{text}".encode()).digest()[:16] for text in texts]

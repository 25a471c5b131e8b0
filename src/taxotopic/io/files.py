"""Users' files as UTF-8 bytes, and the names under which their faults are reported."""

import codecs
import gzip
import io
import logging
import os
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from taxotopic._runtime.forks import check_not_forked
from taxotopic.errors import InputError, log
from taxotopic.io.limits import LIMITS, MB
from taxotopic.io.paths import exists, expanded

# A byte-order mark states the encoding of its own file, so it goes before the option, which is for all.
_MARKS = (
    (codecs.BOM_UTF8, None),
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
)


@contextmanager
def naming(place: str) -> Iterator[None]:
    """Put `place` before the message of any fault in the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error.__cause__


def name_of(source: Any, role: str) -> str:
    """What messages call a table, which may be a file."""
    return os.fspath(source) if isinstance(source, str | os.PathLike) else f"The {role} table"


def quoted(value: object, width: int = 60) -> str:
    """A value of the user's, short and harmless enough for a message."""
    text = str(value)
    return repr(text if len(text) <= width else text[:width] + "…")


@dataclass(frozen=True)
class File:
    """A file that can be read more than once, gzipped or not."""

    path: Path
    name: str
    encoding: str | None = None
    _said: set[str] = field(default_factory=set, init=False, repr=False, compare=False)

    def note(self, message: str, level: int = logging.INFO, *, routine: bool = False) -> None:
        """Say something of this file once, however often it is read."""
        if message not in self._said:
            self._said.add(message)
            log.log(level, f"{self.name}: {message}", extra={"routine": routine})

    @cached_property
    def suffix(self) -> str:
        return suffix_of(self.path)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self.path.open("rb") as stream:
                zipped: Any = stream.peek(2).startswith(b"\x1f\x8b") and gzip.GzipFile(fileobj=stream)
                yield zipped or stream
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError("the gzip file is cut short or damaged. Fetch or make it again.") from error
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}.") from error

    def start(self) -> bytes:
        with self.open() as stream:
            return stream.read(1024)

    def content(self, limit: int = LIMITS.whole_file_bytes) -> bytes:
        """The file's bytes as they are, for formats that are not plain text."""
        with self.open() as stream:
            return _joined(iter(lambda: stream.read(MB), b""), limit)

    def text(self, limit: int = LIMITS.whole_file_bytes) -> str:
        return decode(_joined(self.pieces(), limit), 1)

    def lines(self, limit: int = LIMITS.whole_file_bytes) -> list[str]:
        return io.StringIO(self.text(limit), newline=None).read().split("\n")

    def blocks(self) -> Iterator[bytes]:
        """The content as UTF-8, in blocks of whole lines, without a byte-order mark."""
        rest = b""
        for piece in self.pieces():
            end = piece.rfind(b"\n") + 1 or piece.rfind(b"\r", 0, -1) + 1
            if end:
                yield rest + memoryview(piece)[:end]
            rest = piece[end:] if end else rest + piece
            if len(rest) > 2 * LIMITS.document_bytes:  # Escapes make a line longer than its text.
                raise too_long("a line")
        if rest:
            yield rest

    def pieces(self) -> Iterator[bytes]:
        """The content as UTF-8, cut anywhere, without a byte-order mark."""
        pieces = self._recoded()
        first = next(pieces, b"").removeprefix(codecs.BOM_UTF8)
        if b"\0" in first[:8]:  # UTF-16 with no mark would pass for UTF-8.
            raise not_text("it")
        yield first
        yield from pieces

    def _recoded(self) -> Iterator[bytes]:
        with self.open() as stream:
            start = stream.peek(4)  # type: ignore[attr-defined]
            encoding = next((name for mark, name in _MARKS if start.startswith(mark)), self.encoding)
            if encoding is None:
                yield from iter(lambda: stream.read(LIMITS.block_bytes), b"")
                return
            try:
                with io.TextIOWrapper(stream, encoding, newline="") as text:
                    yield from iter(lambda: text.read(LIMITS.block_bytes).encode(), b"")
            except LookupError:
                raise InputError(f"--encoding {encoding} is unknown. Try cp1252 or utf-16.") from None
            except UnicodeError as error:
                raise InputError(f"it is not {encoding} ({error}). Give another --encoding.") from None


def suffix_of(path: Path) -> str:
    """The extension that names the format: ".csv" for "News.CSV.gz"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def find_file(source: str | os.PathLike[str], encoding: str | None, stack: ExitStack) -> File:
    """The file at `source`. Standard input and pipes are copied to a file that lasts as long as `stack`."""
    check_not_forked()
    name = os.fspath(source)
    path = expanded(name)
    if name != "-":
        if not exists(name):
            hint = " To pass a text itself, wrap it in a list." if isinstance(source, str) else ""
            raise InputError(f"There is no file or folder {quoted(name, 200)}. Check the path.{hint}")
        if path.is_file() or path.is_dir():
            return File(path, name, encoding)
    copy = Path(stack.enter_context(TemporaryDirectory(prefix="taxotopic-"))) / "input"
    with copy.open("wb") as target:
        stream = sys.stdin.buffer if name == "-" else stack.enter_context(path.open("rb"))
        shutil.copyfileobj(stream, target)
    return File(copy, "standard input" if name == "-" else name, encoding)


@contextmanager
def opened(source: str | os.PathLike[str], encoding: str | None) -> Iterator[File]:
    """The file at `source`, under whose name any fault in the block is reported."""
    with ExitStack() as stack:
        file = find_file(source, encoding, stack)
        with naming(file.name):
            yield file


def decode(content: bytes, first_line: int) -> str:
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        line = first_line + content.count(b"\n", 0, error.start)
        raise not_text(f"line {line}") from None


def not_text(place: str) -> InputError:
    return InputError(
        f"{place} is not UTF-8 text. Save the file as UTF-8, or name its encoding, "
        "such as --encoding cp1252 or --encoding utf-16."
    )


def too_long(place: str) -> InputError:
    limit = LIMITS.document_bytes // MB
    return InputError(f"{place} is longer than the limit of {limit} MB for a document. Split it up.")


def _joined(pieces: Iterator[bytes], limit: int) -> bytes:
    held, size = [], 0
    for piece in pieces:
        held.append(piece)
        size += len(piece)
        if size > limit:
            raise InputError(
                f"it is larger than the limit of {limit // MB:,} MB for such a file. Split it up."
            )
    return b"".join(held)

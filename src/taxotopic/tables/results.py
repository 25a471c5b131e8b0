"""Telling our earlier results from the user's own files, which are never overwritten.

A CSV file has no room for a mark, and the columns of some results are those of an input. So each
result is stamped in the last digits of its modification time, which any later edit changes. A copy
loses the stamp, and is known only if its header is one that no input has.
"""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from taxotopic.errors import InputError
from taxotopic.forks import check_not_forked
from taxotopic.storage import PathLike, replacing
from taxotopic.tables.columns import Columns, Header, Places
from taxotopic.tables.files import File, suffix_of
from taxotopic.tables.sources import read_file

TEXT_OUTPUTS = (".csv", ".tsv", ".jsonl", ".json")
_OUTPUTS = (*TEXT_OUTPUTS, ".parquet", ".xlsx")
_HEADERS = (
    "id rank topic title path score evidence",
    "period topic title popularity share total words rising low high partial",
    "topic title documents words warning typical",
    "topic title documents words warning",
    "query id rank score",
    "query id rank score snippet",
    "id match rank score words topics",
)
_STAMP_SPAN, _STAMP_STEP = 100_000_000, 100  # In nanoseconds; NTFS keeps no finer steps.


def check_output(output: PathLike | None) -> None:
    """Refuse a place where `write_table` would not write, before any long work."""
    if output is None:
        return
    path = Path(output)
    if suffix_of(path) not in (TEXT_OUTPUTS if path.suffix.lower() == ".gz" else _OUTPUTS):
        raise InputError(
            f"{path}: the extension names no table format. End it in {', '.join(_OUTPUTS)}; "
            "the first four may be followed by .gz."
        )
    check_replaceable(path)


def check_replaceable(path: Path) -> None:
    """Refuse a path that holds anything but an earlier result of ours."""
    check_not_forked()
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"{path} cannot be written: {folder} is not a writable folder. Choose another -o.")
    if not path.exists():
        return
    status = path.stat()
    if not (
        path.is_file()
        and (not status.st_size or status.st_mtime_ns == _stamp(status) or _has_our_header(path))
    ):
        raise InputError(
            f"{path} is not an unchanged result of taxotopic, and is left as it is. "
            "Remove it, or choose another -o."
        )


@contextmanager
def replacing_result(path: Path) -> Iterator[Path]:
    """Like `storage.replacing`, for a file of any format that a later run may replace."""
    check_replaceable(path)
    with replacing(path) as scratch:
        yield scratch
        status = scratch.stat()
        os.utime(scratch, ns=(status.st_atime_ns, _stamp(status)))


def _stamp(status: os.stat_result) -> int:
    start = status.st_mtime_ns - status.st_mtime_ns % _STAMP_SPAN
    return start + zlib.crc32(f"{start} {status.st_size}".encode()) * _STAMP_STEP % _STAMP_SPAN


def _has_our_header(path: Path) -> bool:
    def pick(header: Header) -> Places:
        return {header[0]: 0} if " ".join(header) in _HEADERS else {}

    try:
        return next(read_file(File(path, str(path)), Columns(pick, "result")), None) is not None
    except InputError:
        return False

"""The one rule that tells our results from the user's own files.

A file is ours if a receipt lies beside it: `.NAME.taxotopic`, which holds the SHA-256 of what we wrote.
It is untouched if it still has that checksum. The receipt is a file of its own because a CSV file has no
room for a mark, and a spreadsheet drops a file's attributes when it saves.

Version 0.1 wrote no receipts, so its own marks count too. It stamped the last digits of the modification
time, which any edit changes. Its report names its generator, and shows that a folder is a run's.
"""

import hashlib
import os
import zlib
from pathlib import Path

from taxotopic._runtime.storage import MANIFEST, PathLike

_STAMP_SPAN, _STAMP_STEP = 100_000_000, 100  # In nanoseconds.
_GENERATOR = b'<meta name="generator" content="taxotopic">'


def receipt_of(path: PathLike) -> str:
    """A string, since making a `Path` for each file of a large folder takes long."""
    folder, name = os.path.split(path)
    return f"{folder or os.curdir}{os.sep}.{name}.taxotopic"


def checksum(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().encode()


def is_result(path: Path) -> bool:
    """Whether we wrote a file here, which may have been edited since."""
    return _has_receipt(path) or _is_stamped(path) or _is_report(path) or _is_in_old_run(path)


def is_untouched(path: Path) -> bool:
    receipt = Path(receipt_of(path))
    return _is_stamped(path) or (receipt.is_file() and receipt.read_bytes().strip() == checksum(path))


def _has_receipt(path: Path) -> bool:
    return os.access(receipt_of(path), os.F_OK)


def _is_stamped(path: Path) -> bool:
    try:
        status = path.stat()
    except OSError:
        return False
    start = status.st_mtime_ns - status.st_mtime_ns % _STAMP_SPAN
    stamp = zlib.crc32(f"{start} {status.st_size}".encode()) * _STAMP_STEP % _STAMP_SPAN
    return status.st_mtime_ns == start + stamp


def _is_report(path: Path) -> bool:
    if not path.name.endswith((".html", ".htm")) or not path.is_file():
        return False
    with path.open("rb") as file:
        return _GENERATOR in file.read(1024)


def _is_in_old_run(path: Path) -> bool:
    if path.name not in ("labels.csv", "trends.csv") or not (path.parent / "model" / MANIFEST).is_file():
        return False
    report = path.with_name("report.html")
    return _is_report(report) and not _has_receipt(report)

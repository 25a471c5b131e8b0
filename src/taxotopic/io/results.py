"""Putting a result in its place, at no cost to the user's own files or edits."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from taxotopic._runtime.forks import check_not_forked
from taxotopic._runtime.storage import PathLike, drafting, finish, replacing
from taxotopic.errors import InputError, log
from taxotopic.io.files import suffix_of
from taxotopic.io.ownership import checksum, is_result, is_untouched, receipt_of

TEXT_OUTPUTS = (".csv", ".tsv", ".jsonl", ".json")
_OUTPUTS = (*TEXT_OUTPUTS, ".parquet", ".xlsx")
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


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
    if path.exists() and not (path.is_file() and (not path.stat().st_size or is_result(path))):
        raise InputError(
            f"{path} is not known as a result of taxotopic, and is left as it is. "
            "Rename it, or choose another -o."
        )


@contextmanager
def replacing_result(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes the result at `path` only if the block ends well."""
    check_replaceable(path)
    try:
        with drafting(path) as draft:
            yield draft
            publish(draft, path)
    except OSError as error:
        if error.errno in _NO_ROOM:  # The system's own message names no file, or a scratch file.
            raise OSError(error.errno, f"{path.name} was not written: {os.strerror(error.errno)}.") from error
        raise


def publish(draft: Path, path: Path) -> None:
    """Move a finished file to `path`. What is there is judged only now: it may be edited during a run."""
    # The receipt goes first. After a kill in between, the earlier result seems edited, and so is kept.
    with replacing(Path(receipt_of(path))) as receipt:
        receipt.write_bytes(checksum(draft))
        finish(draft, path)
        _save_edits(path)
    draft.replace(path)


def withdraw(path: Path) -> None:
    """Remove a result that is out of date, unless it has been edited."""
    _save_edits(path)
    path.unlink(missing_ok=True)
    Path(receipt_of(path)).unlink(missing_ok=True)


def _save_edits(path: Path) -> None:
    if not path.exists() or not path.stat().st_size or is_untouched(path):
        return
    ending = "".join(path.suffixes[-2:]) if path.suffix.lower() == ".gz" else path.suffix
    names = (
        path.with_name(f"{path.name.removesuffix(ending)}.edited-{number}{ending}") for number in count(1)
    )
    aside = next(name for name in names if not os.path.lexists(name))
    Path(receipt_of(aside)).write_bytes(b"")  # Still a result, and so no input, but never an untouched one.
    path.rename(aside)
    log.warning(f"{path} is not as taxotopic left it, so it is moved aside to {aside}.")

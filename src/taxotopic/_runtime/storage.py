"""Atomic, versioned storage: files replaced in one step, and folders of arrays and JSON.

A stored folder holds `taxotopic.json` and immutable parts, each named after its content. Saving
writes the new parts beside the old ones and then replaces that one file, so a kill or a full disk
at any moment leaves the earlier result whole. Nothing is pickled.
"""

import hashlib
import json
import os
import re
import shutil
import uuid
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from taxotopic.errors import InputError

FORMAT_VERSION = 2
MANIFEST = "taxotopic.json"
_LOCK = ".taxotopic.lock"
_CHECKSUMS = "checksums.json"
_PART = re.compile(r"part-[0-9a-f]{24}")
_UNFINISHED = re.compile(r"\.unfinished-[0-9a-f]{32}.*")

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block ends well."""
    with drafting(path) as draft:
        yield draft
        finish(draft, path)
        draft.replace(path)


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`, and remove what the block leaves there."""
    draft = _unfinished(path)
    with _making(path.parent):
        try:
            if path.exists():  # That file may be private, so its draft is too.
                draft.touch(0o600)
            yield draft
        finally:
            draft.unlink(missing_ok=True)


def finish(draft: Path, path: Path) -> None:
    """Make `draft` ready to replace `path`: on the disk, and open to the same people."""
    _flush(draft)
    with suppress(FileNotFoundError):
        earlier = path.stat()
        if earlier.st_gid != draft.stat().st_gid:
            with suppress(PermissionError):  # Only a group's members may give a file to it.
                os.chown(draft, -1, earlier.st_gid)
        if earlier.st_mode != draft.stat().st_mode:  # Some file systems refuse any change of mode.
            shutil.copymode(path, draft)


def fingerprint(contents: Iterable[bytes | np.ndarray]) -> str:
    """The name of the part that is made from `contents`."""
    digest = hashlib.sha256()
    for content in contents:
        digest.update(len(content).to_bytes(8))
        digest.update(content if isinstance(content, bytes) else np.ascontiguousarray(content).data)
    return "part-" + digest.hexdigest()[:24]


def part_name(arrays: Mapping[str, np.ndarray]) -> str:
    return fingerprint(content for key, array in arrays.items() for content in (key.encode(), array))


def pack_strings(strings: Iterable[str]) -> np.ndarray:
    """Strings that hold no line break, as one array of bytes."""
    return np.frombuffer(bytearray("\n".join([*strings, ""]), "utf-8"), np.uint8)


def unpack_strings(packed: np.ndarray) -> list[str]:
    return str(packed.data, "utf-8").split("\n")[:-1]


@dataclass(frozen=True)
class Part:
    """One immutable folder of arrays."""

    folder: Path

    def write(self, arrays: Mapping[str, np.ndarray]) -> None:
        scratch = _unfinished(self.folder)
        scratch.mkdir()
        try:
            for name, array in arrays.items():
                _save_array(scratch / f"{name}.npy", array)
            sums = {name: _checksum(array) for name, array in arrays.items()}
            (scratch / _CHECKSUMS).write_text(json.dumps(sums))
            if not self.is_whole():
                shutil.rmtree(self.folder, ignore_errors=True)
                scratch.rename(self.folder)
        except OSError as error:
            if not self.is_whole():  # A cluster may run a task twice, and the other may have won.
                raise OSError(error.errno, error.strerror, str(self.folder.parent)) from error
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def read(self, name: str) -> np.ndarray:
        """Map an array into memory, having checked it: kernels trust every index in it."""
        try:
            # Copy-on-write gives the same Numba type as an ordinary array, so kernels compile once.
            array = np.asarray(np.load(self.folder / f"{name}.npy", mmap_mode="c", allow_pickle=False))
            whole = _checksum(array) == self.checksums()[name]
        except Exception as error:  # A damaged header makes NumPy's parser raise nearly anything.
            if self._is_replaced():
                raise InputError(
                    f"{self.folder.parent} was replaced while it was in use. Open it again."
                ) from error
            raise damaged(self.folder.parent, f"{name} cannot be read") from error
        if not whole:
            raise damaged(self.folder.parent, f"{name} has changed since it was saved")
        return array

    def _is_replaced(self) -> bool:
        with suppress(OSError):
            return self.folder.name.encode() not in (self.folder.parent / MANIFEST).read_bytes()
        return False

    def read_all(self) -> dict[str, np.ndarray]:
        return {name: self.read(name) for name in self.checksums()}

    def is_whole(self) -> bool:
        try:
            return bool(self.read_all())
        except InputError:
            return False

    def checksums(self) -> dict[str, int]:
        try:
            return dict(json.loads((self.folder / _CHECKSUMS).read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise damaged(self.folder.parent, f"{self.folder.name} cannot be read") from error


def damaged(folder: Path, cause: str) -> InputError:
    return InputError(f"{folder} is damaged: {cause}. Restore it from a copy, or make it again.")


def kind_of(folder: PathLike) -> str | None:
    """What is stored in `folder` ("model", "corpus" or "lda"), or None if it is not ours."""
    path = Path(folder)
    return str(_manifest(path)["kind"]) if (path / MANIFEST).is_file() else None


def is_stored(folder: Path) -> bool:
    """Whether this is a stored folder, whole or damaged, or a part of one that is not finished."""
    return (folder / MANIFEST).is_file() or _is_ours(folder)


def format_of(folder: PathLike) -> int:
    return int(_manifest(Path(folder))["format"])


def cache_folder(name: str) -> Path:
    """Where this user's runs keep what can be had again. It may not exist yet."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    return Path(home, "taxotopic", name)


def model_folder(folder: PathLike) -> Path:
    """The folder that `run` wrote stands for the model inside it."""
    inner = Path(folder, "model")
    return inner if kind_of(folder) is None and kind_of(inner) else Path(folder)


def read_manifest(folder: PathLike, kind: str) -> tuple[dict[str, Any], list[Part]]:
    """The settings and the parts of a stored folder, which must be of this `kind`."""
    path = Path(folder)
    if not (path / MANIFEST).is_file():
        cause = f"is not a saved {kind}: it has no {MANIFEST}" if path.exists() else "does not exist"
        raise InputError(f"{path} {cause}. Give the folder that -o named when the {kind} was made.")
    manifest = _manifest(path)
    if manifest["kind"] != kind:
        raise InputError(f"{path} holds a saved {manifest['kind']}, but this needs a saved {kind}.")
    return manifest["settings"], [Part(path / name) for name in manifest["parts"]]


def check_target(folder: PathLike, kind: str) -> None:
    """Refuse a place that holds anything but an earlier result of this `kind`."""
    path = Path(folder)
    if not path.exists():
        return
    if path.is_dir() and (path / MANIFEST).is_file():
        try:
            found = json.loads((path / MANIFEST).read_bytes())["kind"]
        except (ValueError, KeyError, TypeError):
            found = kind if any(map(_is_ours, path.iterdir())) else None  # Damaged, and free to replace.
        if found == kind:
            return
    elif path.is_dir() and all(_is_ours(entry) or entry.name.startswith(".") for entry in path.iterdir()):
        return
    raise InputError(
        f"{path} holds something other than a saved {kind}, and is left as it is. Choose another -o."
    )


@contextmanager
def writing(folder: PathLike, kind: str) -> Iterator[Path]:
    """Hold the right to add parts to `folder` and to `commit` them.

    An error takes away the parts that the block has added. An interruption leaves them, to resume from.
    """
    from filelock import FileLock, Timeout

    path = Path(folder)
    check_target(path, kind)
    with _making(path):
        try:
            lock = FileLock(path / _LOCK).acquire(timeout=0)
        except Timeout:
            raise InputError(
                f"Another process is writing {path}. Wait for it, or choose another -o."
            ) from None
        with lock:
            check_target(path, kind)  # Another writer may have finished in the meantime.
            earlier, manifest = [entry.name for entry in path.iterdir()], _manifest_bytes(path)
            try:
                yield path
            except Exception:
                with suppress(OSError):
                    if _manifest_bytes(path) == manifest:
                        _remove_ours(path, spare=earlier)
                    if manifest is None:
                        (path / _LOCK).unlink()
                raise


def commit(folder: Path, kind: str, settings: Mapping[str, Any], parts: Iterable[str]) -> None:
    """Make `parts` the folder's content in one step, then remove our files that it no longer needs."""
    names = list(parts)
    manifest = {"format": FORMAT_VERSION, "kind": kind, "parts": names, "settings": settings}
    for name in names:  # The parts must reach the disk before the file that names them.
        for path in (*(folder / name).iterdir(), folder / name):
            _flush(path)
    _flush(folder)
    with replacing(folder / MANIFEST) as scratch:
        scratch.write_text(json.dumps({**manifest, "checksum": _json_checksum(manifest)}, indent=1))
    _flush(folder)
    _remove_ours(folder, spare=names)


def save(folder: PathLike, kind: str, settings: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Path:
    """Store a model: JSON settings and one part, whose folder is returned."""
    with writing(folder, kind) as path:
        name = part_name(arrays)
        Part(path / name).write(arrays)
        commit(path, kind, settings, [name])
    return path / name


def load(folder: PathLike, kind: str) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    settings, (part,) = read_manifest(folder, kind)
    return settings, part.read_all()


def _manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT_VERSION:
            cause = f"format {manifest['format']}; this one reads up to {FORMAT_VERSION}"
            raise InputError(f"{folder} was saved by a newer taxotopic ({cause}). Upgrade taxotopic.")
        whole = manifest.pop("checksum") == _json_checksum(manifest)
    except (json.JSONDecodeError, UnicodeError, KeyError, TypeError) as error:
        raise damaged(folder, f"{MANIFEST} cannot be read") from error
    if not whole or not all(map(_PART.fullmatch, manifest["parts"])):
        raise damaged(folder, f"{MANIFEST} has changed since it was saved")
    return manifest


def _manifest_bytes(folder: Path) -> bytes | None:
    return (folder / MANIFEST).read_bytes() if (folder / MANIFEST).is_file() else None


@contextmanager
def _making(folder: Path) -> Iterator[None]:
    """Make `folder` and its parents, and take the new ones away again if a failure leaves them empty."""
    new = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except BaseException:
        with suppress(OSError):
            for path in filter(Path.exists, new):
                path.rmdir()
        raise


def _save_array(path: Path, array: np.ndarray) -> None:
    """As `np.save`, whose error does not say that the disk is full."""
    with path.open("wb") as file:
        header = {"descr": array.dtype.str, "fortran_order": False, "shape": array.shape}
        np.lib.format.write_array_header_1_0(file, header)
        file.write(_bytes_of(array))
        if hasattr(os, "posix_fadvise") and array.nbytes > 1 << 20:
            # This starts the writing to disk, which `commit` would otherwise have to wait for.
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _flush(path: Path) -> None:
    """Wait until a file, or a folder's list of names, is on the disk."""
    is_folder = path.is_dir()
    with suppress(OSError) if is_folder else nullcontext():  # Some systems cannot do it for a folder.
        descriptor = os.open(path, os.O_RDONLY if is_folder else os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _remove_ours(folder: Path, spare: Iterable[str]) -> None:
    for entry in set(filter(_is_ours, folder.iterdir())) - {folder / name for name in spare}:
        shutil.rmtree(entry, ignore_errors=True) if entry.is_dir() else entry.unlink()


def _bytes_of(array: np.ndarray) -> memoryview:
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8).data


def _checksum(array: np.ndarray) -> int:
    layout = zlib.crc32(f"{array.dtype.str}{array.shape}".encode())
    return zlib.crc32(_bytes_of(array), layout)


def _json_checksum(content: Mapping[str, Any]) -> int:
    return zlib.crc32(json.dumps(content).encode())


def _unfinished(path: Path) -> Path:
    return path.with_name(f".unfinished-{uuid.uuid4().hex}{path.suffix}")


def _is_ours(entry: Path) -> bool:
    return bool(_PART.fullmatch(entry.name) or _UNFINISHED.fullmatch(entry.name))

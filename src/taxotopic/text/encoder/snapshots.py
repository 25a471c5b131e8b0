"""Encoders that are in the Hugging Face cache already.

The cache's layout is documented, and reading it here spares each run the import of the hub's HTTP client.
"""

import hashlib
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from types import ModuleType

from taxotopic._runtime.storage import replacing
from taxotopic.text.encoder.defaults import Source

# The cache does not tell a file that a model lacks from one that was never fetched, so a finished
# download leaves a list of its files.
_RECEIPT = "taxotopic-download.json"


def hub() -> ModuleType:
    """The hub's client, without its telemetry unless the user has asked for that."""
    silent = os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1") == "1"
    import huggingface_hub.constants

    if silent:  # The variable is read at the first import, which may have been another library's.
        huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True
    return huggingface_hub


def cache_folder() -> Path:
    return Path(hub().constants.HF_HUB_CACHE).expanduser()


def whole_snapshot(source: Source) -> Path | None:
    """The cached folder that has all of `source`'s files, undamaged."""
    snapshots = _repository(source) / "snapshots"
    with suppress(OSError, ValueError, KeyError, TypeError):
        if source.checksums:
            folders, checksums = sorted(snapshots.iterdir()), source.checksums
        else:
            receipt = json.loads((_repository(source) / _RECEIPT).read_bytes())
            folders, checksums = [snapshots / receipt["commit"]], dict(receipt["checksums"])
        for folder in folders:
            if all(checksum(folder / name) == expected for name, expected in checksums.items()):
                return folder
    return None


def has_remains(source: Source) -> bool:
    """Whether the cache has a network of `source` at all, whole or not."""
    return any(any(_repository(source).glob(f"snapshots/*/{graph}")) for graph in source.graphs)


def foreign_snapshot(source: Source) -> Path | None:
    """The folder that another program cached. It may lack files, so it serves only if the hub does not."""
    repository = _repository(source)
    with suppress(OSError, ValueError):
        if not source.checksums and not (repository / _RECEIPT).exists():
            return repository / "snapshots" / (repository / "refs" / source.revision).read_text().strip()
    return None


def write_receipt(source: Source, folder: Path, names: Iterable[str]) -> None:
    receipt = {"commit": folder.name, "checksums": {name: checksum(folder / name) for name in names}}
    # A cache that others have filled may be read-only, and is still of use.
    with suppress(OSError), replacing(_repository(source) / _RECEIPT) as scratch:
        scratch.write_text(json.dumps(receipt))


def checksum(path: Path) -> str | None:
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def _repository(source: Source) -> Path:
    return cache_folder() / f"models--{source.name.replace('/', '--')}"

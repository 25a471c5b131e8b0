"""An encoder's folder in the Hugging Face cache, which is fetched from the hub if it is not there.

The cache's layout is documented, and reading it here spares each run the import of the hub's HTTP client.
"""

import hashlib
import json
import logging
import os
import posixpath
import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from taxotopic._runtime.storage import replacing
from taxotopic.errors import log
from taxotopic.text.encoder.defaults import Source
from taxotopic.text.encoder.failures import explain, status_of
from taxotopic.text.encoder.files import POOLING, PROMPTS, TOKENIZER, Unavailable, weight_files

_ANSWER_SECONDS = 5
_SHA256 = re.compile(r"[0-9a-f]{64}")
# The cache does not tell a file that a model lacks from one that was never fetched, so a finished
# download leaves a list of its files.
_RECEIPT = "taxotopic-download.json"


def client() -> ModuleType:
    """The hub's client, without its telemetry unless the user has asked for that."""
    silent = os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1") == "1"
    import huggingface_hub.constants

    if silent:  # The variable is read at the first import, which may have been another library's.
        huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True
    return huggingface_hub


def folder_of(source: Source, quiet: bool) -> Path:
    """The cached copy, which takes no request, or else a download of what it lacks or holds damaged."""
    constants = client().constants
    repository = Path(constants.HF_HUB_CACHE).expanduser() / f"models--{source.name.replace('/', '--')}"
    if whole := _whole_snapshot(source, repository):
        return whole
    if not (quiet or constants.HF_HUB_OFFLINE):
        log.info("Fetching the encoder %s. It is kept for later runs.", source.name)
    try:
        with _hushed(quiet):
            return _download(source, repository)
    except Exception as error:  # The client's versions use different HTTP libraries, with their own errors.
        if foreign := _foreign_snapshot(source, repository):
            return foreign
        if isinstance(error, Unavailable):
            raise
        has_remains = any(any(repository.glob(f"snapshots/*/{graph}")) for graph in source.graphs)
        damage = "The cached copy is damaged or incomplete. " if has_remains else ""
        raise Unavailable(damage + explain(error, constants)) from error


def _whole_snapshot(source: Source, repository: Path) -> Path | None:
    """The cached folder that has all of `source`'s files, undamaged."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        commit, checksums = "*", source.checksums
        if not checksums:
            receipt = json.loads((repository / _RECEIPT).read_bytes())
            commit, checksums = receipt["commit"], dict(receipt["checksums"])
        for folder in sorted(repository.glob(f"snapshots/{commit}")):
            if all(_checksum(folder / name) == expected for name, expected in checksums.items()):
                return folder
    return None


def _foreign_snapshot(source: Source, repository: Path) -> Path | None:
    """The folder that another program cached. It may lack files, so it serves only if the hub does not."""
    with suppress(OSError, ValueError):
        if not source.checksums and not (repository / _RECEIPT).exists():
            folder = repository / "snapshots" / (repository / "refs" / source.revision).read_text().strip()
            if (folder / TOKENIZER).exists() and any((folder / graph).exists() for graph in source.graphs):
                return folder
    return None


def _download(source: Source, repository: Path) -> Path:
    graph, commit = _find_graph(source)
    folder = _fetch(source, TOKENIZER, commit).parent
    beside = weight_files(np.fromfile(_fetch(source, graph, commit), np.uint8))
    if not source.checksums:
        further = [posixpath.normpath(posixpath.join(posixpath.dirname(graph), name)) for name in beside]
        further += [name for name in (POOLING, PROMPTS) if _look_up(source, name, commit)]
        for name in further:
            _fetch(source, name, commit)
        checksums = {name: _checksum(folder / name) for name in (TOKENIZER, graph, *further)}
        # A cache that others have filled may be read-only, and is still of use.
        with suppress(OSError), replacing(repository / _RECEIPT) as scratch:
            scratch.write_text(json.dumps({"commit": folder.name, "checksums": checksums}))
    return folder


def _find_graph(source: Source) -> tuple[str, str]:
    """The network's file, and the commit from which all files are then taken."""
    for revision in dict.fromkeys((source.revision, "main")):  # A mirror may hold only the main branch.
        for name in source.graphs:
            if found := _look_up(source, name, revision):
                return name, found.commit_hash or revision
    raise Unavailable(
        f"The hub has no {source.graphs[0]} under that name (HTTP 404). "
        "Give the name of a model with an ONNX file, or a folder, as --encoder."
    )


def _look_up(source: Source, name: str, revision: str) -> Any:
    """A file's size and checksum, or None if there is no such file.

    This asks once. A download would meet a hub that is down with half a minute of retries.
    """
    hub = client()
    seconds = hub.constants.HF_HUB_ETAG_TIMEOUT if "HF_HUB_ETAG_TIMEOUT" in os.environ else _ANSWER_SECONDS
    try:
        url = hub.hf_hub_url(source.name, name, revision=revision)
        return hub.get_hf_file_metadata(url, timeout=seconds)
    except Exception as error:
        if status_of(error) == 404:
            return None
        raise


def _fetch(source: Source, name: str, commit: str) -> Path:
    listed = _look_up(source, name, commit)
    if listed is None:
        raise Unavailable(f"The hub has no {name} under that name (HTTP 404). Choose another encoder.")
    # The tag of a large file is its SHA-256.
    expected = source.checksums.get(name) or (listed.etag if _SHA256.fullmatch(listed.etag or "") else None)
    for anew in (False, True):
        path = Path(client().hf_hub_download(source.name, name, revision=commit, force_download=anew))
        if _checksum(path) == expected if expected else listed.size in (None, path.stat().st_size):
            return path
    raise Unavailable(
        f"The {name} that the hub sent does not have the expected checksum. "
        "Check HF_ENDPOINT and any proxy, then try again."
    )


def _checksum(path: Path) -> str | None:
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return None


@contextmanager
def _hushed(quiet: bool) -> Iterator[None]:
    """Keep the client's reports of each retry off the screen, and its progress bar too if `quiet`."""
    from huggingface_hub import utils

    logger = logging.getLogger("huggingface_hub")
    with ExitStack() as restoring:
        restoring.enter_context(warnings.catch_warnings(action="ignore"))
        restoring.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.CRITICAL)
        if quiet and not utils.are_progress_bars_disabled():
            utils.disable_progress_bars()
            restoring.callback(utils.enable_progress_bars)
        yield

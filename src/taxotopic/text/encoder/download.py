"""Fetching an encoder from the Hugging Face Hub into its cache."""

import logging
import os
import posixpath
import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from taxotopic.errors import log
from taxotopic.text.encoder.defaults import Source
from taxotopic.text.encoder.failures import explain, status_of
from taxotopic.text.encoder.files import POOLING, PROMPTS, TOKENIZER, Unavailable, weight_files
from taxotopic.text.encoder.snapshots import checksum, has_remains, hub, write_receipt

_ANSWER_SECONDS = 5
_SHA256 = re.compile(r"[0-9a-f]{64}")


def download(source: Source, quiet: bool) -> Path:
    """Fetch what the cache lacks of `source`, or holds damaged, and return its folder there."""
    offline = hub().constants.HF_HUB_OFFLINE
    if not (quiet or offline):
        log.info("Fetching the encoder %s. It is kept for later runs.", source.name)
    try:
        with _hushed(quiet):
            return _download(source)
    except Unavailable:
        raise
    except Exception as error:  # The client's versions use different HTTP libraries, with their own errors.
        damage = "The cached copy is damaged or incomplete. " if has_remains(source) else ""
        raise Unavailable(damage + explain(error)) from error


def _download(source: Source) -> Path:
    graph, commit = _find_graph(source)
    tokenizer = _fetch(source, TOKENIZER, commit)
    names = [TOKENIZER, graph]
    beside = weight_files(np.fromfile(_fetch(source, graph, commit), np.uint8))
    if not source.checksums:
        further = [posixpath.normpath(posixpath.join(posixpath.dirname(graph), name)) for name in beside]
        further += [name for name in (POOLING, PROMPTS) if _look_up(source, name, commit)]
        for name in further:
            _fetch(source, name, commit)
        write_receipt(source, tokenizer.parent, names + further)
    return tokenizer.parent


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
    client = hub()
    seconds = client.constants.HF_HUB_ETAG_TIMEOUT if "HF_HUB_ETAG_TIMEOUT" in os.environ else _ANSWER_SECONDS
    try:
        url = client.hf_hub_url(source.name, name, revision=revision)
        return client.get_hf_file_metadata(url, timeout=seconds)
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
        path = Path(hub().hf_hub_download(source.name, name, revision=commit, force_download=anew))
        if checksum(path) == expected if expected else listed.size in (None, path.stat().st_size):
            return path
    raise Unavailable(
        f"The {name} that the hub sent does not have the expected checksum. "
        "Check HF_ENDPOINT and any proxy, then try again."
    )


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

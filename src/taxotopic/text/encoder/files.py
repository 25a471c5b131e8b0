"""What an encoder consists of, and how that is read from a folder in Hugging Face's layout."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

GRAPHS = ("onnx/model.onnx", "model.onnx", "onnx/model_quantized.onnx", "model_quantized.onnx")
TOKENIZER = "tokenizer.json"
POOLING = "1_Pooling/config.json"
PROMPTS = "config_sentence_transformers.json"

_POOLING_MODES = {"cls": "pooling_mode_cls_token", "lasttoken": "pooling_mode_lasttoken"}
# How Protocol Buffers spell the entry {key: "location", value: ...} of a tensor that is kept in another file.
_LOCATION = re.compile(rb"\n\x08location\x12([\x01-\x7f])")


class Unavailable(Exception):
    """An encoder cannot be had. The message gives the cause and the remedy in whole sentences."""


@dataclass(frozen=True, eq=False)
class Files:
    """The content of an encoder's files, as arrays of bytes, and what its configuration asks for."""

    graph: np.ndarray
    tokenizer: np.ndarray
    weights: Mapping[str, np.ndarray]  # Separate files, by the names that the graph calls them.
    pooling: str
    prefix: str

    def fingerprint(self) -> str:
        parts = (self.graph, self.tokenizer, *self.weights.values())
        summary = [self.pooling, self.prefix, *(hashlib.sha256(part.data).hexdigest() for part in parts)]
        return hashlib.sha256(json.dumps(summary).encode()).hexdigest()[:32]


def read_folder(folder: Path, graphs: tuple[str, ...] = GRAPHS) -> Files:
    """Read the encoder in `folder`, whose network is the first of `graphs` that is there."""
    found = [folder / name for name in graphs if (folder / name).is_file()]
    if not found or not (folder / TOKENIZER).is_file():
        raise Unavailable(
            f"The folder has no {TOKENIZER if found else 'model.onnx'}. "
            "It needs model.onnx and tokenizer.json, as `taxotopic encoder` writes them."
        )
    try:
        graph = np.fromfile(found[0], np.uint8)
        return Files(
            graph,
            np.fromfile(folder / TOKENIZER, np.uint8),
            {name: np.fromfile(found[0].parent / name, np.uint8) for name in weight_files(graph)},
            _pooling(_configuration(folder / POOLING)),
            _prefix(_configuration(folder / PROMPTS)),
        )
    except OSError as error:
        raise Unavailable(f"{error.filename} cannot be read ({error.strerror}). Copy it again.") from error


def weight_files(graph: np.ndarray) -> list[str]:
    """The files beside an ONNX graph that hold its weights."""
    names = {
        graph[found.end() : found.end() + found[1][0]].tobytes().decode(errors="replace")
        for found in _LOCATION.finditer(graph.data)
    }
    for name in names:
        # A saved model takes a copy of these files, so a graph may not name just any file on the machine.
        if PurePosixPath(name).is_absolute() or ".." in name or re.search(r"[\\:\0]", name):
            raise Unavailable(f"It keeps weights outside its folder, in {name!r}. Export it again.")
    return sorted(names)


def _configuration(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (ValueError, TypeError) as error:
        raise Unavailable(f"{path} is not a JSON object. Copy it again.") from error


def _pooling(configuration: Mapping[str, Any]) -> str:
    for mode, flag in _POOLING_MODES.items():
        if configuration.get(flag) or configuration.get("pooling_mode") == mode:
            return mode
    return "mean"


def _prefix(configuration: Mapping[str, Any]) -> str:
    """Titles and documents are compared as equals, so one prefix serves both."""
    prompts = configuration.get("prompts")
    if not isinstance(prompts, dict):
        return ""
    names = [str(configuration.get("default_prompt_name")), "classification", "Classification"]
    # A prompt for queries alone is an instruction to search, and other texts are meant to go without it.
    if prompts.get("document") or prompts.get("passage"):
        names.append("query")
    return next((str(prompts[name]) for name in names if prompts.get(name)), "")

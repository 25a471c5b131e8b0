"""A sentence encoder's opinion, which is heard while fitting and is not needed afterwards."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from taxotopic.csr import row_shares
from taxotopic.errors import InputError, import_extra
from taxotopic.guided.classifier import CANDIDATES
from taxotopic.guided.latent import unit
from taxotopic.guided.names import without_exclusions
from taxotopic.guided.settings import Settings
from taxotopic.guided.tree import Tree
from taxotopic.workers import Workers

_BATCH = 16
_ONNX_FILES = ("onnx/model.onnx", "model.onnx")
_ADVICE = (
    "Give a Hugging Face name, such as Xenova/all-MiniLM-L6-v2, "
    "or a folder with model.onnx and tokenizer.json."
)


class Encoder:
    """An ONNX sentence encoder with mean pooling. It reads the first `tokens` of each text."""

    def __init__(self, name: str | os.PathLike[str], tokens: int = 128) -> None:
        runtime, tokenizers = import_extra("onnxruntime", "encoder"), import_extra("tokenizers", "encoder")
        model_file, tokenizer_file = _fetch(str(name), _ONNX_FILES), _fetch(str(name), ("tokenizer.json",))
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1  # Tasks bring the threads, so that their number changes nothing.
        try:
            self._session = runtime.InferenceSession(model_file, options, providers=["CPUExecutionProvider"])
            tokenizer = tokenizers.Tokenizer.from_file(tokenizer_file)
        except Exception as error:  # Both libraries raise plain Exceptions for a bad file.
            raise InputError(f"The encoder {name} cannot be loaded: {error}. {_ADVICE}") from error
        tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(max_length=tokens)
        self._tokenizer, self._characters = tokenizer.compile(), 10 * tokens

    def embed(self, texts: Sequence[str], workers: Workers) -> np.ndarray:
        """A unit vector for each text."""
        ids = [self._tokenizer.encode(text[: self._characters]).ids for text in texts]
        order = np.argsort(
            [len(tokens) for tokens in ids], kind="stable"
        )  # Like lengths need little padding.
        batches = [
            [ids[row] for row in order[first : first + _BATCH]] for first in range(0, len(ids), _BATCH)
        ]
        vectors = workers.progress(workers.map(self._run, batches), "Encoding", len(ids), size=len)
        return unit(np.concatenate(list(vectors)))[np.argsort(order)]

    def _run(self, batch: list[list[int]]) -> np.ndarray:
        mask = np.arange(len(batch[-1])) < np.array([len(tokens) for tokens in batch])[:, None]
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = np.concatenate(batch)
        inputs = {
            "input_ids": ids,
            "attention_mask": mask.astype(np.int64),
            "token_type_ids": np.zeros_like(ids),
        }
        output = self._session.run(
            None, {given.name: inputs[given.name] for given in self._session.get_inputs()}
        )[0]
        return output if output.ndim == 2 else (output * mask[:, :, None]).sum(axis=1)


def _fetch(name: str, files: Sequence[str]) -> str:
    if Path(name).is_dir():
        if found := [path for file in files if (path := Path(name, file)).is_file()]:
            return str(found[0])
        raise InputError(f"The folder {name} has no {files[-1]}. {_ADVICE}")
    if name.startswith((".", "/", "~")) or Path(name).exists():
        raise InputError(f"The encoder {name} is not a folder. {_ADVICE}")
    hub = import_extra("huggingface_hub", "encoder")
    for file in files:
        try:
            return hub.hf_hub_download(name, file)
        except (OSError, ValueError, hub.errors.EntryNotFoundError) as error:
            cause = str(error).splitlines()[0]
    raise InputError(f"The encoder {name} has no {files[-1]} that can be fetched ({cause}). {_ADVICE}")


def topic_texts(tree: Tree) -> list[str]:
    """How each topic is put to an encoder. A bare title is often ambiguous in a deep tree."""
    return [
        (f"{tree.titles[parent]}: {title}" if parent >= 0 else title)
        + (f". {description}" if description else "")
        for parent, title, description in zip(
            tree.parents, tree.titles, map(without_exclusions, tree.descriptions), strict=True
        )
    ]


class EncoderAdviser:
    """Compares the `vectors` of some `rows` with the topics' `titles` and with their members."""

    def __init__(
        self,
        vectors: np.ndarray,
        rows: np.ndarray,
        titles: np.ndarray,
        lengths: np.ndarray,
        settings: Settings,
    ) -> None:
        self.rows, self.total, self.settings = rows, len(lengths), settings
        # The words of a very short text are a poor guide, so there the encoder speaks up.
        self.loudness = 1 + settings.encoder_brevity / np.maximum(lengths, 1).astype(np.float32) ** 2
        self.title_closeness = vectors @ titles.T
        self.points = unit(vectors - vectors.mean(axis=0))

    def verdicts(self) -> csr_array:
        """Documents × topics, on the scale of title matches: how clearly a document is close to one title."""
        settings, closeness = self.settings, self.title_closeness
        odds = np.exp((closeness - closeness.max(axis=1, keepdims=True)) / settings.encoder_temperature)
        strengths = (closeness - settings.encoder_floor) * np.sqrt(odds / odds.sum(axis=1, keepdims=True))
        return self._sparse(settings.encoder_match * strengths, strengths > 0.02)

    def advise(self, members: csr_array) -> csr_array:
        centroids = unit(row_shares(members[:, self.rows]) @ self.points)
        advice = self.settings.encoder_title_weight * self.title_closeness
        advice += self.settings.encoder_weight * self.points @ centroids.T
        advice *= self.loudness[self.rows, None]
        rank = min(CANDIDATES + 1, advice.shape[1])
        advice -= np.partition(advice, -rank, axis=1)[:, -rank, None]
        return self._sparse(advice, advice > 0)

    def _sparse(self, values: np.ndarray, kept: np.ndarray) -> csr_array:
        rows, topics = np.nonzero(kept)
        return csr_array(
            (values[rows, topics], (self.rows[rows], topics)), shape=(self.total, values.shape[1])
        )

"""Token ids to vectors, on ONNX Runtime."""

import os
from types import ModuleType

import numpy as np

from taxotopic.text.encoder.files import Files


def runtime() -> ModuleType:
    """ONNX Runtime, without its telemetry, which would write a device id as the library loads."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


class Network:
    """One session, which any number of threads may run at once."""

    def __init__(self, files: Files) -> None:
        onnxruntime = runtime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Tasks bring the threads, so that their number changes nothing.
        options.log_severity_level = 4  # Errors are raised as well as logged.
        if files.weights:
            contents = list(files.weights.values())
            options.add_external_initializers_from_files_in_memory(
                list(files.weights), contents, [len(content) for content in contents]
            )
        self._session = onnxruntime.InferenceSession(
            files.graph.tobytes(), options, providers=["CPUExecutionProvider"], enable_fallback=False
        )
        self._files = files  # The session may go on reading the separate weights where they lie.
        self._inputs = {
            given.name: np.int32 if given.type == "tensor(int32)" else np.int64
            for given in self._session.get_inputs()
        }
        outputs = [given.name for given in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]

    def run_apart(self, ids: np.ndarray) -> np.ndarray:
        """As `run`, but no row affects another. Dynamic quantisation would scale by the whole batch."""
        return np.concatenate([self.run(row[None]) for row in ids])

    def run(self, ids: np.ndarray) -> np.ndarray:
        """A unit vector for each row of `ids`, which are texts × tokens with no padding."""
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.zeros_like(ids) + np.arange(ids.shape[1]),
        }
        # The session names any other input that it needs in its own error.
        feed = {name: known[name].astype(kind) for name, kind in self._inputs.items() if name in known}
        vectors = self._session.run([self._output], feed)[0].astype(np.float32, copy=False)
        if vectors.ndim == 3:
            pooling = self._files.pooling
            vectors = vectors.sum(axis=1) if pooling == "mean" else vectors[:, 0 if pooling == "cls" else -1]
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.float32(1e-12))

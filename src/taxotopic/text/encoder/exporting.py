"""Writing an encoder as a folder that can be carried elsewhere."""

import json
from contextlib import suppress
from pathlib import Path

from taxotopic._runtime.storage import replacing
from taxotopic.errors import InputError
from taxotopic.text.encoder.embedding import Encoder
from taxotopic.text.encoder.files import POOLING, PROMPTS, TOKENIZER

_LABEL = "taxotopic-encoder.json"
_GRAPH = "model.onnx"


def check_folder(folder: Path) -> None:
    """Refuse a place that holds anything but an encoder that we wrote."""
    if not folder.exists() or (folder / _LABEL).is_file():
        return
    if not folder.is_dir() or any(not entry.name.startswith(".") for entry in folder.iterdir()):
        raise InputError(
            f"{folder} holds something other than an encoder that taxotopic wrote, and is left as it is. "
            "Choose another -o."
        )


def write_folder(folder: Path, encoder: Encoder) -> None:
    files = encoder.files
    prompts = {"prompts": {"text": files.prefix}, "default_prompt_name": "text"}
    contents = {
        _LABEL: json.dumps({"name": encoder.name}).encode(),
        TOKENIZER: files.tokenizer.tobytes(),
        POOLING: json.dumps({"pooling_mode": files.pooling}).encode(),
        PROMPTS: json.dumps(prompts).encode(),
        **{name: content.tobytes() for name, content in files.weights.items()},
        _GRAPH: files.graph.tobytes(),
    }
    # The graph goes first and comes last, so that a kill never leaves it beside another's tokenizer.
    (folder / _GRAPH).unlink(missing_ok=True)
    for name, content in contents.items():
        with replacing(folder / name) as scratch:
            scratch.write_bytes(content)


def name_of(folder: Path) -> str:
    """What a folder's encoder is called. A saved model records this, and should not give away the path."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return str(json.loads((folder / _LABEL).read_bytes())["name"])
    return folder.resolve().name

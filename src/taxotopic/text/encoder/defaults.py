"""Which encoder each language gets."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from taxotopic.text.encoder.files import GRAPHS, TOKENIZER


@dataclass(frozen=True)
class Source:
    """An encoder on the Hugging Face Hub. With `checksums`, it is exactly the files that they name."""

    name: str
    graphs: tuple[str, ...] = GRAPHS
    revision: str = "main"
    checksums: Mapping[str, str] = field(default_factory=dict)  # SHA-256, by file


ENGLISH = Source(
    "Xenova/all-MiniLM-L6-v2",
    ("onnx/model_quantized.onnx",),
    "751bff37182d3f1213fa05d7196b954e230abad9",
    {
        "onnx/model_quantized.onnx": "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
        TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    },
)
# Of the publisher's quantised files, this one asks least of the processor.
MULTILINGUAL = Source(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", ("onnx/model_quint8_avx2.onnx",)
)


def default_source(language: str) -> Source:
    return ENGLISH if language == "en" else MULTILINGUAL


def named_source(name: str) -> Source:
    """Naming a default gives the same files as leaving it unnamed."""
    return {ENGLISH.name: ENGLISH, MULTILINGUAL.name: MULTILINGUAL}.get(name) or Source(name)

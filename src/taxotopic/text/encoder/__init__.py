"""Text to vectors of meaning, by a sentence encoder in ONNX format."""

from taxotopic.text.encoder.cache import VectorCache, choose_cache
from taxotopic.text.encoder.choosing import choose_encoder
from taxotopic.text.encoder.embedding import Encoder

__all__ = ["Encoder", "VectorCache", "choose_cache", "choose_encoder"]

"""The vectors of an encoder's own whole words. They hold nothing of any user's text, so they are kept."""

from contextlib import suppress

import numpy as np

from taxotopic._runtime import storage
from taxotopic._runtime.workers import Workers
from taxotopic.errors import InputError
from taxotopic.text.encoder.embedding import Encoder

_MOST_WORDS = 25_000
_WORTH_KEEPING = 1000  # Words.


def word_vectors(encoder: Encoder, workers: Workers) -> tuple[list[str], np.ndarray]:
    """The encoder's commonest whole words, and their vectors in half precision."""
    folder = storage.cache_folder("words")
    part = storage.Part(folder / storage.fingerprint([encoder.fingerprint.encode(), b"%d" % _MOST_WORDS]))
    with suppress(InputError):  # They were never kept, or are damaged.
        return storage.unpack_strings(part.read("words")), part.read("vectors")
    words = encoder.whole_words()[:_MOST_WORDS]
    vectors = encoder.embed_short(words, workers).astype(np.float16)
    if len(words) >= _WORTH_KEEPING:
        with suppress(OSError):  # Then the next fit takes a few seconds longer too.
            folder.mkdir(parents=True, exist_ok=True)
            part.write({"words": storage.pack_strings(words), "vectors": vectors})
    return words, vectors

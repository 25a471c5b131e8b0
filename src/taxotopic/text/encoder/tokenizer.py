"""Text to token ids, with tokenizers 0.2x or 1.x."""

import json
from typing import Any

from taxotopic._runtime.workers import lazy
from taxotopic.text.encoder.files import Files

# Characters read for each token wanted. The first is enough for most prose, the last for text that is
# mostly blanks.
_READS = (6, 12, 100)
_SPARE_TOKENS = 8  # The word that a cut goes through must lie beyond the tokens that are kept.
_WORD_STARTS = ("▁", "Ġ")  # SentencePiece's mark, and that of byte-level BPE.


def head(text: str, tokens: int) -> str:
    """All of `text` that can bear on its first `tokens`, without the lone surrogates that Rust refuses."""
    text = text[: _READS[-1] * tokens]
    return text if text.isascii() else text.encode(errors="ignore").decode()


class Tokenizer:
    """It never changes once it is made, so threads may share it."""

    def __init__(self, files: Files) -> None:
        import tokenizers

        self._files = files
        tokenizer: Any = tokenizers.Tokenizer.from_str(str(files.tokenizer.data, "utf-8"))
        if hasattr(tokenizer, "compile"):
            tokenizer.padding = tokenizer.truncation = None
            tokenizer = tokenizer.compile()
        else:
            tokenizer.no_padding()
            tokenizer.no_truncation()
        self._tokenizer = tokenizer
        # The special tokens that close a text, such as [SEP], must survive its being cut.
        bare, framed = self.pieces("a"), tokenizer.encode("a").ids
        self._closing = framed[::-1].index(bare[-1]) if bare else 0

    def ids(self, text: str, tokens: int) -> list[int]:
        """The network's input for `text`: at least one id, and at most `tokens`."""
        text = self._files.prefix + head(text, tokens)
        for characters in _READS:
            ids = self._tokenizer.encode(text[: characters * tokens]).ids
            if len(text) <= characters * tokens or len(ids) >= tokens + _SPARE_TOKENS:
                break
        if len(ids) > tokens:
            del ids[max(tokens - self._closing, 0) : len(ids) - self._closing]
        return ids or [0]

    def pieces(self, text: str) -> list[int]:
        """The ids of `text` alone, with no prefix and no special tokens."""
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    @lazy
    def model(self) -> dict[str, Any]:
        """The "model" entry of tokenizer.json. The library's versions differ in what they show of it."""
        return json.loads(self._files.tokenizer.tobytes())["model"]

    @lazy
    def unknown(self) -> int | None:
        """The id that stands for what the vocabulary lacks."""
        token = self.model.get("unk_token")
        return self._tokenizer.token_to_id(token) if token else self.model.get("unk_id")

    def whole_words(self) -> list[str]:
        vocabulary = self.model["vocab"]
        if isinstance(vocabulary, dict):  # Training numbers the pieces as it finds them, commonest first.
            pieces = sorted(vocabulary, key=vocabulary.__getitem__)
        else:  # A unigram model lists each piece with its log probability.
            pieces = [piece for piece, _ in sorted(vocabulary, key=lambda entry: -entry[1])]
        for mark in _WORD_STARTS:
            starts = [piece[1:] for piece in pieces if piece.startswith(mark)]
            if len(starts) > len(pieces) / 10:
                # Byte-level pieces spell other letters in a code of their own.
                pieces = starts if mark == "▁" else list(filter(str.isascii, starts))
                break
        # Single letters are in a vocabulary to spell with, and come first however rare they are.
        return [piece for piece in pieces if len(piece) > 1 and piece.isalpha()]

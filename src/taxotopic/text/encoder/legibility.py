"""Whether an encoder can read a corpus, judged by what its tokenizer makes of the words."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from taxotopic.text.encoder.tokenizer import Tokenizer

_TEXTS, _CHARACTERS = 200, 400
_MOST_UNKNOWN = 0.3
_MOST_SHATTERED = 0.5
_LETTERS_A_PIECE = 3
_FEWEST_WORDS = 30


def why_illegible(tokenizer: Tokenizer, sample: Sequence[str]) -> str | None:
    """What shows that the encoder was not made for the language of `sample`, if anything does."""
    words = _words(sample)
    letters = unknown = shattered = 0.0
    for word, count in words.items():
        pieces = tokenizer.pieces(word)
        lost = pieces.count(tokenizer.unknown) / len(pieces) if pieces else 1
        letters += count * len(word)
        unknown += count * len(word) * lost
    if not letters:
        return None
    if unknown / letters > (0.99 if tokenizer.model.get("type") == "WordLevel" else _MOST_UNKNOWN):
        return f"{unknown / letters:.0%} of their words are unknown to it"
    return None


def _words(sample: Sequence[str]) -> Counter[str]:
    words: Counter[str] = Counter()
    for text in sample[:: max(len(sample) // _TEXTS, 1)]:
        for chunk in text[:_CHARACTERS].split():
            if chunk.isascii():
                word = chunk.strip(".,;:!?\"'()")
                if word.isalpha() and word[1:].islower():
                    words[word] += 1
            else:
                words.update("".join(run) for is_word, run in groupby(chunk, _in_word) if is_word)
    return words


def _in_word(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM"

"""Whether an encoder can read a corpus, judged by what its tokenizer makes of the words."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from taxotopic.text.encoder.tokenizer import Tokenizer

_TEXTS, _CHARACTERS = 200, 400  # How much of the sample is read.
_FEWEST_LETTERS = 40
# The English MiniLM loses up to a fifth of the letters of English corpora, tweets and queries included,
# and 0.6 or more of Vietnamese and Finnish ones.
_MOST_LOST = 0.5
# A word is shattered if its pieces have fewer letters than this on average. Vocabularies hold long pieces
# in the Latin script, and shorter ones in others even for the languages that they were made for.
_LATIN_PIECE, _OTHER_PIECE = 3, 1.6
_LAST_LATIN = "\u024f"


def why_illegible(tokenizer: Tokenizer, sample: Sequence[str]) -> str | None:
    """What shows that the encoder was not made for the language of `sample`, if anything does."""
    step = max(len(sample) // _TEXTS, 1)
    texts = [text[:_CHARACTERS].encode(errors="ignore").decode() for text in sample[::step] if text]
    words = Counter(word for text in texts for word in _words(text))
    letters = sum(count * len(word) for word, count in words.items())
    if letters < _FEWEST_LETTERS:
        return None
    if tokenizer.model.get("type") == "WordLevel":  # It cannot spell, so many unknown words are normal.
        pieces = {piece for text in texts for piece in tokenizer.pieces(text)}
        return None if pieces - {tokenizer.unknown} else "it knows none of their words"
    lost = sum(count * len(word) for word, count in words.items() if _is_lost(word, tokenizer))
    if lost > _MOST_LOST * letters:
        return f"{lost / letters:.0%} of their letters are in words that it lacks or breaks into fragments"
    return None


def _is_lost(word: str, tokenizer: Tokenizer) -> bool:
    pieces = tokenizer.pieces(word)
    if not pieces or tokenizer.unknown in pieces:
        return True
    if unicodedata.east_asian_width(word[0]) == "W":  # One Chinese, Japanese or Korean sign can be a word.
        return len(pieces) > len(word) + 1
    shortest = _LATIN_PIECE if min(word) <= _LAST_LATIN else _OTHER_PIECE
    return len(pieces) > 1 and len(word) < shortest * len(pieces)


def _words(text: str) -> list[str]:
    """The ordinary words. Codes, addresses, hashtags and acronyms break up in any language."""
    words = []
    for chunk in text.split():
        if chunk.isascii():
            word = chunk.strip(".,;:!?\"'()")
            if word.isalpha() and word[1:].islower():
                words.append(word)
        else:
            # Styled letters, as in tweets, are ornament and say nothing of the language.
            plain = unicodedata.normalize("NFKC", chunk).lower()
            if not plain.isascii():
                words += ["".join(run) for is_word, run in groupby(plain, _in_word) if is_word]
    return words


def _in_word(character: str) -> bool:
    """Vowel signs are marks. So are the selectors that follow emoji, which are no part of a word."""
    return unicodedata.category(character)[0] in "LM" and not "\ufe00" <= character <= "\ufe0f"

"""What differs between languages: the stemmer, the stop words and how words are delimited."""

import unicodedata
from functools import cache

import numpy as np

STEMMERS = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german", "el": "greek",
    "en": "english", "eo": "esperanto", "es": "spanish", "et": "estonian", "eu": "basque", "fa": "persian",
    "fi": "finnish", "fr": "french", "ga": "irish", "hi": "hindi", "hu": "hungarian", "hy": "armenian",
    "id": "indonesian", "it": "italian", "lt": "lithuanian", "nb": "norwegian", "ne": "nepali",
    "nl": "dutch", "nn": "norwegian", "no": "norwegian", "pl": "polish", "pt": "portuguese",
    "ro": "romanian", "ru": "russian", "sr": "serbian", "st": "sesotho", "sv": "swedish", "ta": "tamil",
    "tr": "turkish", "yi": "yiddish",
}  # fmt: skip
UNSPACED = frozenset({"ja", "ko", "th", "zh"})
SPACED_BY_SYLLABLE = frozenset({"vi"})

# Function words only. The usual English lists also drop subjects such as "computer" and "interest".
_ENGLISH = """
    a an the this that these those some any each every all both either neither other another such no not nor
    i me my myself we us our ours ourselves you your yours yourself yourselves he him his himself she her hers
    herself it its itself they them their theirs themselves who whom whose which what when where why how
    am is are was were be been being have has had having do does did doing will would shall should can cannot
    could may might must don doesn didn isn aren wasn weren hasn haven hadn wouldn shouldn couldn
    and or but if because as while although though than then so thus whether unless until since
    of at by for with without within about against between among into onto through during before after above
    below to from in on out off over under up down upon via per again also too very just only even here there
    more most much many few own same however etc eg ie
"""
# In capitals these are names, and stay terms of their own, apart from a function word or "aid".
ENGLISH_ACRONYMS = ("US", "IT", "WHO", "AIDS")
# Each suffix that the English stemmer takes off or changes ends in one of these. Half of all words do not.
_ENGLISH_ENDINGS = "e s y al ci ed er gi ic li ll ng nt on or sm st ti ul"

# What a character does in a text. Marks join whatever precedes them.
SEPARATOR, LETTER, UNSPACED_LETTER, IDEOGRAPH, MARK = range(5)
LAST_CODE_POINT = 0x32400
_UNSPACED_BLOCKS = (
    (0x0E00, 0x0F00),  # Thai, Lao
    (0x1000, 0x10A0),  # Myanmar
    (0x1780, 0x1800),  # Khmer
    (0x3040, 0x3100),  # Hiragana, Katakana
    (0xAC00, 0xD7B0),  # Hangul, whose particles are written without a space
)
_IDEOGRAPH_BLOCKS = ((0x3005, 0x3008), (0x3400, 0xA000), (0xF900, 0xFB00), (0x20000, LAST_CODE_POINT))


def known_languages() -> list[str]:
    import stopwordsiso

    return sorted({*STEMMERS, *UNSPACED, *SPACED_BY_SYLLABLE, *stopwordsiso.langs()})


@cache
def stop_words(language: str) -> frozenset[str]:
    if language == "en":
        return frozenset(_ENGLISH.split())
    import stopwordsiso

    listed = stopwordsiso.stopwords("no" if language in ("nb", "nn") else language)
    return frozenset(unicodedata.normalize("NFKC", word).casefold() for word in listed)


@cache
def stemmed_endings(language: str) -> np.ndarray:
    """By a word's last two bytes, whether the stemmer might change it."""
    if language != "en":
        return np.full((256, 256), language in STEMMERS)
    endings = np.zeros((256, 256), bool)
    for *before, last in _ENGLISH_ENDINGS.encode().split():
        endings[before or slice(None), last] = True
    return endings


@cache
def character_kinds() -> np.ndarray:
    """The kind of each code point. The last entry, a separator, stands for all higher ones."""
    letters = np.strings.isalnum(np.arange(LAST_CODE_POINT + 1, dtype=np.uint32).view("U1"))
    kinds = letters.astype(np.uint8) * np.uint8(LETTER)
    for blocks, kind in ((_UNSPACED_BLOCKS, UNSPACED_LETTER), (_IDEOGRAPH_BLOCKS, IDEOGRAPH)):
        for start, end in blocks:
            kinds[start:end] *= np.uint8(kind)
    others = np.flatnonzero(~letters[:0xD800]).tolist()
    kinds[[point for point in others if unicodedata.category(chr(point))[0] == "M"]] = MARK
    kinds[[0x00AD, 0x200C, 0x200D]] = MARK  # The soft hyphen and the joiners stand inside words.
    return kinds

"""How topics' names are written and compared."""

import re
from unicodedata import normalize

STEP = " > "
# Colour codes, control characters, zero-width spaces and halves of surrogate pairs.
_UNSEEN = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff\ud800-\udfff]")
_WHOLE_NUMBER = re.compile(r"^(-?\d+)\.0+$")


def name_key(name: str) -> str:
    """What is left of a name without its letter case, spacing and Unicode form."""
    return " ".join(normalize("NFKC", name).casefold().replace(">", " > ").split())


def plain_number(name: str) -> str:
    """One empty cell makes pandas write a column of whole numbers as 1.0, 2.0 and so on."""
    return _WHOLE_NUMBER.sub(r"\1", name)


def one_line(text: str) -> str:
    return " ".join(normalize("NFC", _UNSEEN.sub("", text)).split())

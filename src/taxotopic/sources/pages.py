"""Found pages, and their text without menus and other boilerplate."""

import codecs
import re
import threading
from contextlib import suppress
from dataclasses import dataclass

import trafilatura

# trafilatura shares one parser among its callers.
_PARSER = threading.Lock()
_DECLARED = re.compile(rb"""<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
# On the web these names stand for larger character sets (WHATWG Encoding Standard).
_MEANT = {
    "ascii": "cp1252", "iso8859-1": "cp1252", "iso8859-9": "cp1254", "tis-620": "cp874",
    "gb2312": "gb18030", "gbk": "gb18030", "big5": "big5hkscs", "shift_jis": "cp932", "euc_kr": "cp949",
}  # fmt: skip


@dataclass(frozen=True)
class Page:
    """`summary` is the text that came with the search result."""

    id: str
    title: str
    summary: str


def decoded(html: bytes, charset: str | None) -> bytes | str:
    """A page in the `charset` of its header, or else of its own head. Without one, trafilatura guesses.

    A byte-order mark overrules both, and so does valid UTF-8, which many servers send as Latin-1.
    """
    if html.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return html.decode("utf-16", "replace")
    if not html.isascii():
        with suppress(UnicodeError):
            return html.decode("utf-8-sig")
    for label in filter(None, [charset, *map(bytes.decode, _DECLARED.findall(html[:4096]))]):
        with suppress(LookupError, ValueError):
            name = codecs.lookup(label).name
            return html.decode(_MEANT.get(name, name), "replace")
    return html


def main_text(html: bytes | str) -> str:
    with _PARSER:
        return trafilatura.extract(html, include_comments=False, fast=True) or ""

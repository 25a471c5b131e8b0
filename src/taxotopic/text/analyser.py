"""The one analyser. Its settings are saved in every corpus and model."""

import re
import unicodedata
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from threading import Lock
from typing import Self

import numpy as np
import Stemmer

from taxotopic._runtime.checksums import code_checksum
from taxotopic._runtime.storage import pack_strings, unpack_strings
from taxotopic._runtime.workers import lazy
from taxotopic.errors import InputError
from taxotopic.text import languages
from taxotopic.text.clauses import LONGEST, quote_clauses
from taxotopic.text.numbering import (
    copy_lines,
    copy_stemmable,
    fill_table,
    hash_lines,
    number_pieces,
    number_terms,
)
from taxotopic.text.packed import PADDING, Texts
from taxotopic.text.splitting import Splitter, find_pieces

_SMALL = 1 << 14  # Bytes, below which finding the longest text costs more than it saves.
# Folding and stemming hold the GIL. Threads that shared it would finish together, and meet here again
# with their next shards. Taking turns puts them out of step.
_FOLDING = Lock()
_STRETCH = re.compile("(?s:.{1,400}).*")
_SOME_LINES = re.compile(rb"(?s:.{0,8000}).*\n")
_ACRONYM = re.compile("\n({})(?=\n)".format("|".join(languages.ENGLISH_ACRONYMS)))
_DOTTED = re.compile(
    "\n({})(?=\n)".format("|".join(r"\.".join(a.lower()) for a in languages.ENGLISH_ACRONYMS))
)


@dataclass(frozen=True)
class Analysis:
    """Texts as sequences of terms, with nothing pruned.

    Text `n` is `tokens[offsets[n]:offsets[n + 1]]`, numbers into `terms`. A term is a stem;
    `words` has its commonest spelling in these texts, which is what users are shown. `is_content`
    says whether each is more than a stop word. Strings are unpacked only for those who ask.
    """

    tokens: np.ndarray
    offsets: np.ndarray
    packed_terms: np.ndarray
    packed_words: np.ndarray
    is_content: np.ndarray

    @lazy
    def terms(self) -> list[str]:
        return unpack_strings(self.packed_terms)

    @lazy
    def words(self) -> list[str]:
        return unpack_strings(self.packed_words)


@dataclass(frozen=True)
class Analyser:
    """Splits text into words, folds their case and Unicode form, and stems them."""

    language: str = "en"

    @classmethod
    def of(cls, language: str | None) -> Self:
        """The analyser for an ISO 639-1 code as users type it (`de`, `DE`, `de-AT`). None is English."""
        code = re.split("[-_]", (language or "en").strip().lower())[0]
        if code not in languages.STEMMERS and code not in languages.known_languages():
            raise InputError(
                f"The language {language!r} is not known. "
                f"Give one of these ISO 639-1 codes: {', '.join(languages.known_languages())}."
            )
        return cls(code)

    @property
    def stop_words(self) -> frozenset[str]:
        """The terms that are function words. They are never stemmed, and no stem equals one."""
        return languages.stop_words(self.language)

    @property
    def version(self) -> str:
        """Changes with all that terms depend on: this code, the stop words, the stemmer and Unicode."""
        stop = zlib.crc32(pack_strings(sorted(self.stop_words)).data)
        libraries = f"{metadata.version('PyStemmer')} {unicodedata.unidata_version}"
        return f"{self.language} {code_checksum(__name__):08x} {stop:08x} {libraries}"

    @property
    def makes_pairs(self) -> bool:
        """Whether neighbouring characters or syllables are terms already."""
        return self.language in languages.UNSPACED or self.language in languages.SPACED_BY_SYLLABLE

    def pack(self, texts: Iterable[str]) -> Texts:
        if self.language not in languages.UNSPACED:
            return Texts.pack(texts)
        # Pairs of characters need the composed form, which most texts have already.
        packed = Texts.pack(texts)
        if unicodedata.is_normalized("NFC", str(packed.data.data, "utf-8")):
            return packed
        return Texts.pack(unicodedata.normalize("NFC", packed[row]) for row in range(len(packed)))

    def analyse(self, texts: Texts | Iterable[str]) -> Analysis:
        packed = texts if isinstance(texts, Texts) else self.pack(texts)
        data, size = packed.data, len(packed.data)
        longest = size if size < _SMALL else int(np.diff(packed.offsets).max())
        scratch = self._splitter(longest), np.empty(longest, np.uint64)
        # These are upper bounds: pages that the kernel never writes cost nothing.
        tokens, pieces = np.empty(size, np.int32), np.empty(4 * size, np.uint8)
        offsets = np.zeros(len(packed) + 1, np.int64)
        slots, count = 1 << int(3 * size**0.7).bit_length(), -1
        while count < 0:
            table, frequencies = np.zeros((slots, 2), np.uint64), np.empty(slots * 3 // 4, np.int32)
            count, written = number_pieces(
                data, packed.offsets, *scratch, table, frequencies, pieces, tokens, offsets
            )
            slots *= 4
        return self._to_terms(
            tokens[: offsets[-1]], offsets, pieces[:written].tobytes(), frequencies[: count + 1], table
        )

    def terms(self, texts: Texts | Iterable[str]) -> list[list[str]]:
        """The terms of each of a few short texts, in order, stop words included."""
        found = self.analyse(texts)
        sequence, ends = [found.terms[token] for token in found.tokens.tolist()], found.offsets.tolist()
        return [sequence[ends[row] : ends[row + 1]] for row in range(len(ends) - 1)]

    def locate(self, text: str) -> list[tuple[int, int, str]]:
        """Each term of one text with its start and end in characters. Pairs overlap their neighbours."""
        packed = Texts.pack([text])
        data, size = packed.data, int(packed.offsets[1])
        splitter = self._splitter(size)
        spans = splitter.spans[: find_pieces(data, 0, size, splitter)]
        characters_before = np.concatenate(([0], np.cumsum(data & 0xC0 != 0x80)))
        places = characters_before[spans].tolist()
        return [(start, end, term) for (start, end), term in zip(places, self.terms(packed)[0], strict=True)]

    def clauses(self, texts: Texts, rows: np.ndarray, places: np.ndarray) -> list[str]:
        """The clause around the token at each of `places` in its one of `rows`, or "" for the place -1."""
        splitter = self._splitter(int(np.diff(texts.offsets).max(initial=0)))
        lines = np.empty(LONGEST * len(rows), np.uint8)
        size = quote_clauses(texts.data, texts.offsets, splitter, rows, places, lines)
        return unpack_strings(lines[:size])

    def _splitter(self, longest: int) -> Splitter:
        english, syllables = self.language == "en", self.language in languages.SPACED_BY_SYLLABLE
        runs, spans = np.empty((longest + 2, 2), np.int32), np.empty((longest + 2, 2), np.int32)
        return Splitter(languages.character_kinds(), english, syllables, runs, spans)

    def _to_terms(
        self,
        tokens: np.ndarray,
        offsets: np.ndarray,
        pieces: bytes,
        frequencies: np.ndarray,
        table: np.ndarray,
    ) -> Analysis:
        """The slow work, once for each distinct piece. `tokens` has piece numbers, and is overwritten."""
        count = len(frequencies) - 1
        stem_lines = np.empty(count, np.int32)
        with _FOLDING:
            # A little at a time, which reuses memory and lets other threads have the GIL.
            words = b"".join(map(self._fold, _SOME_LINES.findall(pieces)))
            stem_count, stems = self._stems(words, stem_lines)
        data, lines = _hashed(pieces + words + stems, 2 * count + stem_count)
        term_of, chosen = np.empty(count + 1, np.int32), np.empty((2, count), np.int32)
        is_content, copied = np.empty(count, bool), np.empty(len(data), np.uint8)
        stop = _stop_table(self.language)
        terms = number_terms(lines, stem_lines, stop, frequencies, table, term_of, chosen, is_content, tokens)
        middle = copy_lines(data, lines, chosen[0, :terms], copied)
        end = middle + copy_lines(data, lines, chosen[1, :terms], copied[middle:])
        return Analysis(tokens, offsets, copied[:middle], copied[middle:end], is_content[:terms])

    def _stems(self, words: bytes, places: np.ndarray) -> tuple[int, bytes]:
        """The number and the lines of the stems that may differ from their words. See `copy_stemmable`."""
        copied, endings = np.empty(len(words), np.uint8), languages.stemmed_endings(self.language)
        count, size = copy_stemmable(np.frombuffer(words, np.uint8), endings, places, copied)
        if not count:
            return 0, b""
        stem = Stemmer.Stemmer(languages.STEMMERS[self.language], 0).stemWords
        stretches = _SOME_LINES.findall(copied[:size].tobytes())
        return count, b"".join([b"\n".join(stem(some.split(b"\n"))) for some in stretches])

    def _fold(self, pieces: bytes) -> bytes:
        """Lines in one Unicode form and one letter case, without dots."""
        # Most stretches are in that form already, which is quick to see; the whole seldom is.
        stretches = _STRETCH.findall("\n" + pieces.decode())
        lines = "".join([unicodedata.normalize("NFKC", each) for each in stretches]).replace("\xad", "")
        if self.language == "en":
            lines = _ACRONYM.sub(lambda found: "\n" + ".".join(found[1]), lines).casefold()
            lines = _DOTTED.sub(lambda found: found[0].upper(), lines)
        elif self.language == "tr":
            lines = lines.replace("I", "ı").replace("İ", "i").casefold()
        else:
            lines = lines.casefold()
        return lines.encode().replace(b".", b"")[1:]


def _hashed(content: bytes, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The bytes of an empty line and `count` more, and each one's hash and start."""
    data = np.frombuffer(b"\n" + content + PADDING.encode(), np.uint8)
    lines = np.empty((count + 1, 2), np.uint64)
    hash_lines(data, lines)
    return data, lines


@cache
def _stop_table(language: str) -> np.ndarray:
    words = languages.stop_words(language)
    _, lines = _hashed(pack_strings(words).tobytes(), len(words))
    table = np.zeros((8 << len(words).bit_length(), 2), np.uint64)
    fill_table(table, lines)
    return table

"""Documents that are not in a table: a file each, or a line each."""

import os
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from html.parser import HTMLParser
from pathlib import Path

import polars as pl

from taxotopic._runtime.storage import is_stored
from taxotopic.errors import InputError, log
from taxotopic.io.columns import python_column
from taxotopic.io.files import File, decode, naming, suffix_of
from taxotopic.io.limits import LIMITS
from taxotopic.io.ownership import is_result
from taxotopic.io.sources import TABLE_SUFFIXES

_HTML_SUFFIXES = (".html", ".htm", ".xhtml")
PAGE_SUFFIXES = (".md", ".markdown", ".rst", *_HTML_SUFFIXES)
TEXT_SUFFIXES = (".txt", ".text", *PAGE_SUFFIXES)
COLOUR_CODE = "\x1b\\[[0-9;]*m"  # A terminal's. Left in a text, it would run into the next word.


def list_folder(folder: File, *, prefixed: bool) -> list[File]:
    """The text files at any depth, named by their paths in the folder; or its tables, if it has no texts."""

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}.")

    paths: list[Path] = []
    results: list[Path] = []
    for parent, folders, names in os.walk(folder.path, onerror=refuse):
        hidden = {name for name in folders if name.startswith(".") or name == "__MACOSX"}
        folders[:] = [name for name in folders if name not in hidden and not is_stored(Path(parent, name))]
        for path in (Path(parent, name) for name in names if not name.startswith((".", "~$"))):
            (results if is_result(path) else paths).append(path)
    paths.sort(key=Path.as_posix)
    suffixes = {path: suffix_of(path) for path in paths}
    texts = [path for path in paths if suffixes[path] in TEXT_SUFFIXES]
    tables = [path for path in paths if suffixes[path] in TABLE_SUFFIXES]
    if tables and all(path.stem.casefold() == "readme" for path in texts):
        texts = []
    chosen = texts or tables
    if results and not chosen:
        if prefixed:
            return []  # A pattern such as data/* has matched a folder of results.
        raise InputError(f"{folder.name} holds only results of taxotopic. To read one, name the file.")
    if not chosen:
        raise InputError(f"{folder.name} holds no .txt, .md or .html files, and no tables. Check the path.")
    if results:
        folder.note(
            f"results of taxotopic, such as {min(results).relative_to(folder.path)}, are not read.",
            routine=True,
        )
    if others := set(paths).difference(chosen):
        kinds = ", ".join(sorted({path.suffix or "no extension" for path in others})[:8])
        log.warning(f"{folder.name}: {len(others):,} files of other kinds are not read ({kinds}).")
    prefix, depth = Path(folder.name if prefixed or not texts else ""), len(folder.path.parts)
    return [File(path, prefix.joinpath(*path.parts[depth:]).as_posix(), folder.encoding) for path in chosen]


def read_texts(files: Sequence[File]) -> Iterator[pl.DataFrame]:
    """One document from each file, with the file's name as its id."""
    ids, texts, size = [], [], 0
    for file in files:
        with naming(str(file.path)):
            text = file.text(LIMITS.document_bytes)
        ids.append(file.name)
        texts.append(_visible_text(text) if file.suffix in _HTML_SUFFIXES else text)
        size += len(text)
        if size > LIMITS.block_bytes or file is files[-1]:
            yield pl.DataFrame([python_column("id", ids), python_column("text", texts)])
            ids, texts, size = [], [], 0


def read_lines(file: File) -> Iterator[pl.DataFrame]:
    """One document from each line that is not empty."""
    if file.start().lstrip(BOM_UTF8 + b" \t\r\n").startswith((b"<?xml", b"<rss")):
        raise InputError("XML is not read. Convert it to CSV, JSON or JSON Lines.")
    log.info("%s has no header with a text column, so each line is read as a document.", file.name)
    line = 1
    for block in file.blocks():
        decode(block, line)
        lines = block.splitlines()
        line += len(lines)
        texts = pl.Series("text", lines, pl.Binary).cast(pl.String).str.strip_chars()
        yield texts.filter(texts != "").to_frame()


def _visible_text(html: str) -> str:
    page = _Page()
    page.feed(html)
    page.close()
    lines = (" ".join(line.split()) for line in "".join(page.pieces).split("\n"))
    return "\n".join(filter(None, lines))


class _Page(HTMLParser):
    """A page's words, without its code and menus."""

    UNREAD = ("script", "style", "template", "nav", "svg", "noscript")
    INLINE = ("a", "abbr", "code", "mark", "span", "sub", "wbr")
    STYLES = ("b", "em", "font", "i", "small", "strong", "u")

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.unread = 0

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._mark(tag, 1)

    def handle_endtag(self, tag: str) -> None:
        self._mark(tag, -1)

    def handle_data(self, data: str) -> None:
        if not self.unread:
            self.pieces.append(data.replace("\n", " "))

    def _mark(self, tag: str, step: int) -> None:
        if tag in self.UNREAD:
            self.unread = max(self.unread + step, 0)
        if tag not in self.INLINE + self.STYLES:
            self.pieces.append("\n")

"""A checksum of our own code, by which whatever that code made and stored is known to be current."""

import re
import zlib
from functools import cache
from pathlib import Path

_SITE = Path(__file__).parents[__name__.count(".")]
_IMPORT = re.compile(r"\n(?:from|import) (taxotopic[\w.]*)(?: import (\([^)]*\)|.*))?")


@cache
def code_checksum(module: str) -> int:
    """Covers a module and those of ours that it imports at its top, directly or through others."""
    reached = [module]
    for name in reached:
        reached += [each for each in _read(name)[1] if each not in reached]
    return zlib.crc32(repr([_read(name)[0] for name in reached]).encode())


@cache
def _read(module: str) -> tuple[int, list[str]]:
    """The checksum of one module's own source, and the modules that it imports."""
    path = _SITE.joinpath(*module.split("."))
    path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    source = path.read_text("utf-8") if path.is_file() else ""
    imported = []
    for origin, names in _IMPORT.findall("\n" + source):
        imported.append(origin)
        if _SITE.joinpath(*origin.split(".")).is_dir():  # What is taken from a package may be a module.
            imported += [f"{origin}.{name}" for name in re.findall(r"\w+", names)]
    return zlib.crc32(source.encode()), list(dict.fromkeys(imported))

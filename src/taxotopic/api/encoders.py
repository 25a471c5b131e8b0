"""Fetching the default encoder, to carry it to a machine with no network."""

from pathlib import Path

from taxotopic._runtime.storage import PathLike
from taxotopic.errors import InputError
from taxotopic.text import Analyser
from taxotopic.text.encoder.choosing import from_hub
from taxotopic.text.encoder.defaults import default_source
from taxotopic.text.encoder.exporting import check_folder, write_folder
from taxotopic.text.encoder.files import Unavailable


def encoder(output: PathLike, *, language: str | None = None, quiet: bool = False) -> Path:
    """Copy the default encoder for `language`, or English, to a folder that then works as `encoder=`."""
    source, folder = default_source(Analyser.of(language).language), Path(output)
    check_folder(folder)
    try:
        fetched = from_hub(source, quiet)
    except Unavailable as error:
        raise InputError(f"The encoder {source.name} cannot be fetched. {error}") from error
    write_folder(folder, fetched)
    return folder

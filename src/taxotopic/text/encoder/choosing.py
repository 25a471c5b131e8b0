"""From an option, the environment and a corpus to the encoder that is used."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from taxotopic.errors import InputError, log
from taxotopic.text.encoder.defaults import Source, default_source, named_source
from taxotopic.text.encoder.embedding import Encoder
from taxotopic.text.encoder.exporting import name_of
from taxotopic.text.encoder.files import Unavailable, read_folder
from taxotopic.text.encoder.hub import folder_of
from taxotopic.text.encoder.legibility import why_illegible

_HUB_NAME = re.compile(r"\w[\w.-]{,95}(/\w[\w.-]{,95})?", re.ASCII)


def choose_encoder(
    name: str | os.PathLike[str] | None, language: str, sample: Sequence[str], *, quiet: bool = False
) -> Encoder | None:
    """The encoder for a corpus in `language`, of which `sample` holds some texts.

    `name` is a folder, a Hugging Face name, or "none". Without it TAXOTOPIC_ENCODER decides, and else the
    language. A named encoder that cannot be had is an error. A default that cannot, or any encoder that
    cannot read the sample, gives a warning and None.
    """
    origin = ""
    if name is None:
        name, origin = os.environ.get("TAXOTOPIC_ENCODER") or None, ", which TAXOTOPIC_ENCODER names,"
    if isinstance(name, str) and name.strip().lower() == "none":
        return None
    if name is not None and not isinstance(name, str | os.PathLike):
        raise InputError(f'encoder is {name!r}; give a Hugging Face name, a folder or "none".')
    try:
        encoder = from_hub(default_source(language), quiet) if name is None else _named(name, quiet)
    except Unavailable as error:
        if name is not None:
            raise InputError(f"The encoder {os.fspath(name)}{origin} cannot be used. {error}") from error
        log.warning(
            "Going on without the encoder %s, so results will be less accurate. %s "
            "With --encoder none it is not looked for.",
            default_source(language).name,
            error,
        )
        return None
    if reason := why_illegible(encoder.tokenizer, sample):
        log.warning(
            "The encoder %s cannot read these texts, and is not used: %s. "
            "Give their --language, or an --encoder that knows it.",
            encoder.name,
            reason,
        )
        return None
    return encoder


def from_hub(source: Source, quiet: bool) -> Encoder:
    return Encoder.from_files(source.name, read_folder(folder_of(source, quiet), source.graphs))


def _named(name: str | os.PathLike[str], quiet: bool) -> Encoder:
    folder = Path(os.path.expanduser(name))  # noqa: PTH111  Path's own raises for an unknown user.
    if name and os.path.isdir(folder):  # noqa: PTH112  Path's own raises for an overlong name.
        return Encoder.from_files(name_of(folder), read_folder(folder))
    if not isinstance(name, str) or not _HUB_NAME.fullmatch(name) or folder.is_file():
        raise Unavailable(
            "It is not a folder. Give a folder with model.onnx and tokenizer.json, "
            "or a Hugging Face name such as Xenova/all-MiniLM-L6-v2."
        )
    return from_hub(named_source(name), quiet)

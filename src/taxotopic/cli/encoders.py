"""The `encoder` command."""

import shlex

from taxotopic.cli import options
from taxotopic.errors import log


def encoder(
    output: options.OutputFolder, language: options.Language = None, quiet: options.Quiet = False
) -> None:
    """Fetch the default encoder, to carry it to a machine with no network."""
    from taxotopic.api import encoders

    folder = encoders.encoder(output, language=language, quiet=quiet)
    log.info("Saved the encoder. Use it with --encoder %s", shlex.quote(str(folder)))

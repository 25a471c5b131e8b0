"""What users are told: errors that stop a job, and the log that carries its notes and warnings."""

import logging
import re
from collections.abc import Collection
from importlib import import_module
from numbers import Integral
from types import ModuleType

# Control characters and bidirectional overrides, with which a text could redraw the terminal.
CONTROLS = "[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+"


def printable(message: str) -> str:
    """With control characters spelt out, as in Python. A file's name may hold any."""
    return re.sub(CONTROLS, lambda found: ascii(found[0])[1:-1], message)


def _make_printable(record: logging.LogRecord) -> bool:
    record.msg, record.args = printable(record.getMessage()), ()
    return True


log = logging.getLogger("taxotopic")
log.addFilter(_make_printable)


class TaxotopicError(Exception):
    """A fault that the user can mend. The message names the place, the cause and the remedy."""

    def __str__(self) -> str:
        return printable(super().__str__())


class InputError(TaxotopicError, ValueError):
    """A file, table or option cannot be used as it is."""


class ServiceError(TaxotopicError):
    """A web service or a cluster did not answer properly."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that only an optional extra installs."""
    try:
        return import_module(module)
    except ImportError as error:
        raise TaxotopicError(
            f"This needs {module}, which comes with the [{extra}] extra. "
            f'In the taxotopic checkout, run: pip install ".[{extra}]"'
        ) from error


def check_choice(option: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"{option} is {value!r}; choose from {', '.join(choices)}.")


def check_count(option: str, value: object, least: int = 1) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{option} is {value!r}; give a whole number, {least} or more.")

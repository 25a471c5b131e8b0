"""What the readers of results and gold standards share."""

from collections.abc import Sequence

import polars as pl

from taxotopic.errors import InputError
from taxotopic.io.columns import Columns, Header, Places, first_of
from taxotopic.io.files import quoted


def spelled(required: Sequence[str], **spellings: Sequence[str]) -> Columns:
    """Columns that go by several names."""

    def pick(header: Header) -> Places:
        places = first_of(header, **spellings)
        return places if set(required) <= set(places) else {}

    return Columns(pick, "header with " + " and ".join(spellings[name][0] for name in required))


def numbers(column: pl.Series) -> pl.Series:
    """Finite numbers, written with a decimal point or, all through the column, a decimal comma."""
    written = column.cast(pl.String)
    commas = written.filter(written.str.contains(",", literal=True))
    # 1,234 alone could as well be a thousand and more.
    if (
        not written.str.contains(".", literal=True).any()
        and not commas.str.contains(r"^-?[1-9]\d{0,2},\d{3}$").all()
    ):
        written = written.str.replace(",", ".", literal=True)
    values = written.cast(pl.Float64, strict=False)
    if (odd := (~values.is_finite().fill_null(False)).arg_true()).len():
        raise InputError(
            f"row {odd[0] + 1:,} has the {column.name} {quoted(column[odd[0]] or '')}. "
            "Write a plain number, such as 1234.5."
        )
    return values


def check_filled(frame: pl.DataFrame, *names: str) -> None:
    for name in names:
        if (blank := frame[name].is_null().arg_true()).len():
            raise InputError(f"row {blank[0] + 1:,} has no {name}. Fill it in, or remove the row.")

"""Whether 03/04/2020 has the day or the month first."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

import polars as pl

from taxotopic.errors import InputError
from taxotopic.tables.files import quoted

# With hyphens and a short year, as in 20-03-15, not even the year's place is known.
_YEAR_LAST = r"^(\d\d?)([-/. ]) ?(\d\d?)(?:[-/. ] ?(\d{4})|[/.](\d\d))(?:\.?$|,? |T)(.*)"


class DayOrder:
    """A day past the 12th settles the order for its own file, and for others with the same separator.

    So a week's export can follow the last one, but 25.04.2011 says nothing of another file's 05/02/2011.
    `rescan` gives every file's number with its dates, for when a batch leaves doubt.
    """

    def __init__(
        self, date_format: str | None, rescan: Callable[[], Iterable[tuple[int, pl.Series]]]
    ) -> None:
        stated = re.match(r"%-?([dem])\W+%-?[dem]", date_format or "")
        self._stated = stated[1] != "m" if stated else None
        self._rescan = rescan
        # For each file's number and each separator: a value that must be day-first, or one that cannot be.
        self._proofs: defaultdict[int | str, dict[bool, str]] = defaultdict(dict)

    def year_first(self, values: pl.Series, file: int) -> pl.Series:
        """Rewrite 03/04/2020 as 2020-04-03 or 2020-03-04, and leave other spellings as they are."""
        parts = _numeric_parts(values)
        if not parts["first"].count():
            return values
        day_first = self._settle(parts, file) if self._stated is None else self._stated
        order = ("second", "first") if day_first else ("first", "second")
        rewritten = pl.format("{}-{}-{} {}", "year", *order, "clock").str.strip_chars()
        return parts.select(rewritten.fill_null(pl.col("value"))).to_series()

    def _settle(self, parts: pl.DataFrame, file: int) -> bool:
        self._learn(parts, file)
        if own := self._proofs[file]:
            return True in own
        first, second = pl.col("first"), pl.col("second")
        doubtful = parts.filter(first.is_between(1, 12), second.is_between(1, 12), first != second)
        if doubtful.is_empty():
            return False  # Either order gives the same dates.
        alike, others = self._proofs[doubtful["separator"][0]], iter(self._rescan())
        while not (own or alike):
            if (found := next(others, None)) is None:
                raise InputError(
                    f"dates such as {quoted(doubtful['value'][0])} may have the day or the month first. "
                    "Say which, with --date-format %d/%m/%Y or --date-format %m/%d/%Y."
                )
            self._learn(_numeric_parts(found[1]), found[0])
        own.update(own or alike)
        return True in own

    def _learn(self, parts: pl.DataFrame, file: int) -> None:
        for day_first, day, month in ((True, "first", "second"), (False, "second", "first")):
            sure = parts.filter(pl.col(day).is_between(13, 31), pl.col(month).is_between(1, 12))
            examples = sure.unique("separator", keep="first", maintain_order=True).select(
                "separator", "value"
            )
            for separator, value in examples.rows():
                for proofs in (self._proofs[file], self._proofs[separator]):
                    proofs.setdefault(day_first, value)
                    if len(proofs) == 2:
                        raise InputError(
                            f"{quoted(proofs[True])} has the day first, but {quoted(proofs[False])} has "
                            "the month first. Write all dates one way, or choose one with --date-format."
                        )


def _numeric_parts(values: pl.Series) -> pl.DataFrame:
    groups = values.str.extract_groups(_YEAR_LAST).struct.unnest().with_columns(value=values)
    short = pl.col("5").cast(pl.Int32, strict=False)
    return groups.select(
        "value",
        first=pl.col("1").cast(pl.Int32, strict=False),
        separator="2",
        second=pl.col("3").cast(pl.Int32, strict=False),
        year=pl.col("4").fill_null(((short + 31) % 100 + 1969).cast(pl.String)),  # 69 is 1969, as in POSIX.
        clock="6",
    )

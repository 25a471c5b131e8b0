"""Whether 03/04/25 has the day, the month or the year first."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import chain

import polars as pl

from taxotopic.errors import InputError
from taxotopic.io.files import quoted

# With hyphens and a short year, as in 20-03-15, the year is too often first for any guess.
_NUMERIC = r"^(\d\d?)[-/. ] ?(\d\d?)(?:[-/. ] ?(\d{4})|[/.](\d\d))(?:\.?$|,? |T)(.*)"
_FIRST, _SECOND, _LAST = pl.col("first"), pl.col("second"), pl.col("last")
# The fields that hold the year, the month and the day, by the first code of a format.
_ORDERS = {"d": (_LAST, _SECOND, _FIRST), "m": (_LAST, _FIRST, _SECOND), "y": (_FIRST, _SECOND, _LAST)}


def this_year() -> int:
    """The latest year that two digits may stand for. On 31 December, the next has begun in the east."""
    return (datetime.now(UTC) + timedelta(days=1)).year


class DayOrder:
    """The order in one file, which a day past the 12th settles. Another file may come from another country.

    `rescan` gives all the file's dates, for when the first batch leaves doubt.
    """

    def __init__(self, date_format: str | None, rescan: Callable[[], Iterable[pl.Series]]) -> None:
        stated = re.match(r"%-?([demy])\W+%-?[dem]", date_format or "")
        self._stated = stated[1].replace("e", "d") if stated else None
        self._rescan = rescan
        self._proofs: dict[str, str] = {}  # For an order, a value that can have no other.
        self._year_is_last = False

    def year_first(self, values: pl.Series) -> pl.Series:
        """Rewrite 03/04/2020 as 2020-04-03 or 2020-03-04, and leave other spellings as they are."""
        if not values.str.contains(_NUMERIC).any():
            return values
        parts = _numeric_parts(values)
        year, month, day = _ORDERS[self._stated or self._settle(parts)]
        year = pl.when("is_short").then(_full(year)).otherwise(year)
        rewritten = pl.format("{}-{}-{} {}", year, month, day, "clock").str.strip_chars()
        return parts.select(rewritten.fill_null(pl.col("value"))).to_series()

    def _settle(self, parts: pl.DataFrame) -> str:
        if not self._year_is_last:
            self._check_year(parts)
            self._year_is_last = True
        self._learn(parts)
        doubtful = parts.filter(_FIRST.is_between(1, 12), _SECOND.is_between(1, 12), _FIRST != _SECOND)
        if len(doubtful) and not self._proofs:
            for batch in self._all_parts():
                self._learn(batch)
                if self._proofs:
                    break
            else:
                raise InputError(
                    f"dates such as {quoted(doubtful['value'][0])} may have the day or the month first. "
                    "Say which, with --date-format %d/%m/%Y or --date-format %m/%d/%Y."
                )
        return next(iter(self._proofs), "m")  # With no proof and no doubt, either order gives the same dates.

    def _check_year(self, first: pl.DataFrame) -> None:
        """Years vary less than days. So if the last field varies more than the first, it may be the day."""
        could_lead = pl.col("is_short") & (_SECOND <= 12) & _LAST.is_between(1, 31)
        could_lead &= (_full(_FIRST) >= this_year() - 50) & pl.col("value").str.contains(r"^\d\d")
        firsts: set[int] = set()
        lasts: set[int] = set()
        for parts in chain([first], self._all_parts()):
            parts = parts.filter(_SECOND > 0)
            if not parts.select(could_lead.all()).item():
                return
            firsts.update(parts["first"].unique())
            lasts.update(parts["last"].unique())
        if lasts and (len(lasts) > len(firsts) or max(firsts) - min(firsts) <= 1 < max(lasts) - min(lasts)):
            example = first.drop_nulls("first")["value"][0]
            mark = example[2] if example[2] in "/." else "/"
            formats = [f"--date-format {mark.join(codes.split())}" for codes in ("%y %m %d", "%d %m %y")]
            raise InputError(
                f"dates such as {quoted(example)} may have the year first or last. "
                f"Say which, as in {' or '.join(formats)}."
            )

    def _all_parts(self) -> Iterator[pl.DataFrame]:
        yield from map(_numeric_parts, self._rescan())

    def _learn(self, parts: pl.DataFrame) -> None:
        for order in "dm":
            _, month, day = _ORDERS[order]
            if len(sure := parts.filter(day.is_between(13, 31), month.is_between(1, 12))):
                self._proofs.setdefault(order, sure["value"][0])
        if len(self._proofs) == 2:
            raise InputError(
                f"{quoted(self._proofs['d'])} has the day first, but {quoted(self._proofs['m'])} has "
                "the month first. Write all dates one way, or choose one with --date-format."
            )


def _full(year: pl.Expr) -> pl.Expr:
    """The latest year with these two digits that is not in the future."""
    latest = this_year()
    return latest - (latest - year) % 100


def _numeric_parts(values: pl.Series) -> pl.DataFrame:
    groups = values.str.extract_groups(_NUMERIC).struct.unnest().with_columns(value=values)
    return groups.select(
        "value",
        first=pl.col("1").cast(pl.Int32, strict=False),
        second=pl.col("2").cast(pl.Int32, strict=False),
        last=pl.coalesce("3", "4").cast(pl.Int32, strict=False),
        is_short=pl.col("4").is_not_null(),
        clock="5",
    )

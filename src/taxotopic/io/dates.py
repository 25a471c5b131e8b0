"""Dates as people write them, to naive UTC."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime, timedelta, timezone

import polars as pl

from taxotopic.errors import InputError, log
from taxotopic.io.columns import as_text
from taxotopic.io.day_order import DayOrder, this_year
from taxotopic.io.files import quoted
from taxotopic.io.limits import LIMITS
from taxotopic.io.zones import ZONE_HOURS, unknown_zone, with_plain_offset, without_zone_name

TIME = pl.Datetime("us")
_WEEKDAY = r"^(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? "
_YEAR_FIRST = r"^(\d{4})[-/.年년 ] ?(\d\d?)[-/.月월 ] ?(\d\d?)(?:[日일.]? ?$|(?:[日일.]|,? |T) ?)"
_CLOCKS = ("", " %H:%M:%S%.f", " %H:%M:%S%.f%#z", " %H:%M", " %H:%M%#z", " %I:%M %p", " %I:%M:%S %p")
# Each pattern admits values to formats that Polars reads quickly. The rest go to dateutil one by one.
_QUICK = {
    r"^\d{4}-\d\d?-\d": [f"%Y-%m-%d{clock}" for clock in _CLOCKS],
    r"^\d\d? \pL+ \d{4}": [f"%d %B %Y{clock}" for clock in _CLOCKS],
    r"^\pL+ \d\d?, \d{4}": [f"%B %d, %Y{clock}" for clock in _CLOCKS],
    r"^\pL+ \d\d .* \d{4}$": ["%b %d %H:%M:%S%#z %Y"],
    r"^\d\d?-\pL+-\d\d$": ["%d-%b-%y"],
    r"^\d{4}-\d\d$": ["%Y-%m"],
    r"^[12]\d{3}$": ["%Y"],
    r"^[12]\d{7}$": ["%Y%m%d"],
    r"^(19|20)\d{6}T?\d{6}Z?$": ["%Y%m%d%H%M%S", "%Y%m%dT%H%M%S", "%Y%m%dT%H%M%S%#z"],
}
# Numbers that count from a fixed day: their range, the count on 1 January 1970, and the unit in µs.
_COUNTS = (
    (25_569, 60_000, 25_569, 86_400e6),  # A spreadsheet's days.
    (1e8, 4e9, 0, 1e6),  # Unix seconds.
    (3e11, 4e12, 0, 1e3),  # Unix milliseconds.
)
_ENGLISH_ONLY = (
    " Names of months and days are read only in English. Save the dates in numbers, such as 2020-03-04."
)


class DateColumn:
    """Reads one column, a batch at a time."""

    def __init__(self, date_format: str | None) -> None:
        if date_format is not None and "%" not in date_format:
            raise InputError(f"--date-format is {date_format!r}; write it with % codes, such as %d/%m/%Y.")
        self._format = date_format
        self.start_file(lambda: ())
        self._rows = self._read = self._unreadable = 0
        self._example = self._advice = ""

    def start_file(self, rescan: Callable[[], Iterable[pl.Series]]) -> None:
        """Another file follows, which may write its dates another way. `rescan` gives all its batches."""
        self._order = DayOrder(
            self._format, lambda: (_plain(_tidy(each).unique(maintain_order=True)) for each in rescan())
        )

    def read(self, column: pl.Series, first_row: int = 1) -> pl.Series:
        if column.dtype in (pl.Datetime, pl.Date):
            times = naive(column)
        else:
            written = _tidy(column)
            values = written.drop_nulls().unique(maintain_order=True)
            times = written.replace_strict(values, self._parse(values), default=None, return_dtype=TIME)
            if times.has_nulls():
                # A value with no digit, such as "unknown" or "n/a", says that the date is missing.
                unreadable = (times.is_null() & written.str.contains(r"[1-9]")).arg_true()
                if len(unreadable) and not self._example:
                    self._example = f"{quoted(column[unreadable[0]])} in row {first_row + unreadable[0]:,}"
                self._advice = self._advice or next(filter(None, map(_advice, written[unreadable[:100]])), "")
                self._unreadable += len(unreadable)
        self._rows += len(times)
        self._read += times.count()
        allowed = max(LIMITS.unreadable_dates, LIMITS.unreadable_share * self._rows) if self._read else 0
        if self._unreadable > allowed:
            remedy = self._advice or (
                " Say how they are written, as in --date-format %d/%m/%Y, or name another column with --date."
            )
            cause = f"{self._unreadable:,} of {self._rows:,} dates cannot be read, such as {self._example}."
            raise InputError(cause + remedy)
        return times.alias("date")

    def report(self) -> None:
        if undated := self._rows - self._read:
            cause = f" {self._unreadable:,} could not be read, such as {self._example}." * bool(self._example)
            log.warning(f"{undated:,} of {self._rows:,} rows have no date.{cause}{self._advice}")

    def _parse(self, values: pl.Series) -> pl.Series:
        times = pl.Series("date", [], TIME).extend_constant(None, len(values))
        if self._format is not None:
            try:
                times = _formatted(values, self._format)
            except pl.exceptions.PolarsError as error:
                raise InputError(f"--date-format {self._format} cannot be used: {error}") from None
            times = times.set(times.dt.year() < 100, None)  # %Y takes the "20" of 03/04/20 at its word.
        if times.has_nulls():
            left = times.is_null().arg_true()
            times = times.scatter(left, _recognised(self._order.year_first(_plain(values[left]))))
        return times


def _advice(value: str) -> str:
    """Why a value cannot be read, if its words show that."""
    from dateutil.parser import parserinfo

    if zone := unknown_zone(value):
        return f" The time zone {zone} is ambiguous or unknown. Replace it with its offset, such as +05:30."
    words, english = re.findall(r"[^\W\d_]{3,}", without_zone_name(value)), parserinfo()
    has_year = re.search(r"\b\d{4}\b", value)
    return _ENGLISH_ONLY if words and has_year and not any(map(english.month, words)) else ""


def _tidy(column: pl.Series) -> pl.Series:
    return as_text(column).str.strip_chars().str.strip_prefix("'")


def _plain(values: pl.Series) -> pl.Series:
    """Without the weekday, with a zone as an offset, and with a leading year as "2020-3-4 "."""
    if values.str.contains(r"^[0-9]{4}-[0-9]{2}-[0-9]{2}(?: [0-9:]+)?$").all():
        return values
    values = values.str.replace_all(r"\s\s+|[^\S ]", " ")
    if values.str.ends_with(")").any():  # Words in brackets are dropped, unless they alone name the zone.
        values = values.str.replace(
            r"([ T]\d\d?:[\d:.]+(?: ?[AP]M)? )\(([A-Z]{2,5})\)$| \([\pL ]+\)$", "${1}${2}"
        )
    return (
        values.str.replace(_WEEKDAY, "")
        .str.replace(r"([+-]\d\d:\d\d|Z)\[[\w/+-]+\]$", "${1}")  # Java adds the zone's name to its offset.
        .str.replace(r" ?(?:UTC|GMT)$", "+00:00")
        .str.replace(r"(:\d\d) ?(?:UTC|GMT)?([+-]\d)", "${1}${2}")
        .str.replace(_YEAR_FIRST, "${1}-${2}-${3} ")
        .str.strip_chars_end()
    )


def _recognised(values: pl.Series) -> pl.Series:
    times = pl.Series("date", [], TIME).extend_constant(None, len(values))
    for pattern, formats in _QUICK.items():
        left = (times.is_null() & values.str.contains(pattern)).arg_true()
        for date_format in formats:
            if len(left):
                found = _formatted(values[left], date_format)
                times, left = times.scatter(left, found), left.filter(found.is_null())
        if not times.has_nulls():
            return times
    numbers = values.cast(pl.Float64, strict=False)
    for low, high, epoch, unit in _COUNTS:
        left = (times.is_null() & numbers.is_between(low, high)).arg_true()
        times = times.scatter(
            left, (((numbers[left] - epoch) * unit / 1e3).round() * 1e3).cast(pl.Int64).cast(TIME)
        )
    # dateutil would guess the order of a numeric day and month, so it sees only dates that leave no doubt.
    worded = values.str.contains(r"^\d{4}-\d\d?-\d\d? |(?i:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)")
    left = (times.is_null() & worded & (values.str.len_bytes() < 100)).arg_true()
    return times.scatter(left, pl.Series(list(_read_words(values[left])) if len(left) else [], dtype=TIME))


def _formatted(values: pl.Series, date_format: str) -> pl.Series:
    times = naive(values.str.to_datetime(date_format, time_unit="us", strict=False, cache=False))
    if re.search(r"%-?[yD]", date_format):
        return times.dt.offset_by("-100y").zip_with((times.dt.year() > this_year()).fill_null(False), times)
    return times


def naive(times: pl.Series) -> pl.Series:
    """In UTC, without a zone."""
    if isinstance(times.dtype, pl.Datetime) and times.dtype.time_zone is not None:
        times = times.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    return times.cast(TIME)


def _read_words(values: pl.Series) -> Iterator[datetime | None]:
    from dateutil import parser

    def zone(name: str | None, seconds: int | None) -> timezone:
        return timezone(
            timedelta(hours=ZONE_HOURS[name or "UTC"]) if seconds is None else timedelta(0, seconds)
        )

    latest = this_year()
    for value in values:
        try:
            time = parser.parse(with_plain_offset(value), default=datetime(4, 1, 1), tzinfos=zone)
            if time.year > latest and str(time.year) not in re.findall(r"(?<![\d:])\d{4}", value):
                time = time.replace(year=time.year - 100)  # dateutil puts a short year up to 50 years ahead.
            # The year 4 is the default showing through: the value has no year.
            yield None if time.year == 4 else time.replace(tzinfo=None) - (time.utcoffset() or timedelta())
        except (ValueError, OverflowError, KeyError):
            yield None

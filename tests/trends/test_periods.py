"""How dates become periods."""

from collections import Counter
from datetime import date, timedelta

import polars as pl
import pytest

import taxotopic as tt

STARTS = {
    "day": lambda day: day,
    "week": lambda day: day - timedelta(day.weekday()),
    "month": lambda day: day.replace(day=1),
    "quarter": lambda day: date(day.year, day.month - (day.month - 1) % 3, 1),
    "year": lambda day: date(day.year, 1, 1),
}


@pytest.fixture
def floods(model):
    """The trend of floods, from one flood story on each of some dates."""

    def track(dates, **options):
        table = pl.DataFrame({"date": dates, "text": "River floods the valley"}, strict=False)
        return model.track(table, **options).filter(title="Floods").cast({"period": pl.String})

    return track


@pytest.mark.parametrize("every", STARTS)
def test_periods_follow_the_calendar_and_totals_add_up(model, news, every):
    trends = model.track(news, every=every)
    totals = dict(trends.select("period", "total").rows())
    assert {period: total for period, total in totals.items() if total} == Counter(
        map(STARTS[every], news["date"])
    )
    assert trends.select("period", "topic").rows() == [
        (period, topic) for period in sorted(totals) for topic in model.taxonomy.ids
    ]


def test_empty_periods_are_zeros(floods):
    trend = floods(["2023-12-31", "2024-02-29", "2024-03-01"], every="month")
    assert trend["period"].to_list() == ["2023-12-01", "2024-01-01", "2024-02-01", "2024-03-01"]
    assert trend.select("popularity", "share", "total", "words", "rising").row(1) == (0, 0, 0, None, None)


@pytest.mark.parametrize(
    ("dates", "every", "partial"),
    [
        (["2025-03-03", "2025-03-23"], "week", [False, False, False]),
        (["2025-03-04", "2025-03-22"], "week", [True, False, True]),
        (["2024-01-01", "2024-02-28"], "month", [False, True]),
        (["2024-01-02", "2024-02-29"], "month", [True, False]),
        (["2024-01-01", "2024-06-29"], "quarter", [False, True]),
        (["2023-01-02", "2024-12-31"], "year", [True, False]),
        (["2025-03-03", "2025-03-04"], "day", [False, False]),
        (["2025-03-03 15:00", "2025-03-04 23:30"], "day", [True, False]),
    ],
)
def test_partial_first_and_last_periods_are_marked(floods, dates, every, partial):
    assert floods(dates, every=every)["partial"].to_list() == partial


def test_times_with_a_zone_are_read_as_utc(floods):
    assert floods(["2025-03-02T23:30:00-05:00"])["period"].to_list() == ["2025-03-03"]


def test_undated_rows_are_counted_and_stop_nothing(floods, caplog):
    assert floods(["2025-03-03"] * 20 + [None, "", None])["total"].to_list() == [20]
    assert any(message.count("3") and "date" in message for message in caplog.messages)


def test_dates_that_could_be_day_or_month_first_need_a_format(floods):
    dates = ["01/02/2025", "03/02/2025"]
    with pytest.raises(tt.InputError, match="--date-format"):
        floods(dates)
    assert floods(dates, every="month", date_format="%d/%m/%Y")["total"].to_list() == [2]
    assert floods(dates, every="month", date_format="%m/%d/%Y")["total"].to_list() == [1, 0, 1]


@pytest.mark.parametrize("wild", [["0001-01-01"], ["9999-12-31"], ["1970-01-01", "1900-01-01", "2205-03-04"]])
def test_wild_dates_are_left_out_with_a_warning(floods, caplog, wild):
    trend = floods(["2025-03-03", "2025-03-05"] * 10 + wild, every="day")
    assert trend["total"].to_list() == [10, 0, 10]
    assert "far from all the others" in caplog.text


def test_a_long_sparse_archive_is_not_wild(floods):
    assert floods([f"{year}-06-01" for year in range(1900, 2021, 15)], every="month")["total"].sum() == 9


def test_too_many_periods_are_refused(floods):
    with pytest.raises(tt.InputError, match="limit"):
        floods(["0001-01-01", "9999-12-31"], every="day")


@pytest.mark.parametrize("day", [date(2025, 3, 5), date(1, 1, 1), date(9999, 12, 31)])
@pytest.mark.parametrize("every", STARTS)
def test_all_documents_on_one_day_make_one_period_and_no_event(model, news, day, every):
    trends = model.track(news.with_columns(date=day), every=every)
    assert set(trends.select("period", "total").rows()) == {(STARTS[every](day), len(news))}
    assert tt.events(trends).is_empty()


@pytest.mark.parametrize("every", ["quarter", "year"])
def test_long_periods_are_evaluated_against_dated_labels(model, every):
    days = [date(2021, 2, 3), date(2022, 8, 9), date(2022, 9, 1), date(2024, 12, 5)]
    table = pl.DataFrame({"date": days, "text": "River floods the valley"})
    gold = pl.DataFrame({"date": days, "topic": "Environment > Floods"})
    assert tt.evaluate("trends", model.track(table, every=every), gold).measures["value"].max() < 0.05

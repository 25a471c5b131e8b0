"""Charts from Python and from the command."""

from xml.etree import ElementTree

import altair as alt
import polars as pl
import pytest
from typer.testing import CliRunner

import taxotopic as tt
from taxotopic.cli.app import app


def rows_of(chart):
    [rows] = chart.to_dict()["datasets"].values()
    return pl.DataFrame(rows)


def test_a_chart_has_the_shares_of_track(model, news):
    chart = model.chart(news, topics=["flood", "Tennis"], every="week")
    expected = model.track(news, every="week").filter(topic="flood")
    assert rows_of(chart).filter(title="Flood")["share"].to_list() == expected["share"].to_list()
    assert rows_of(chart).filter("partial")["period"].to_list() == ["2024-01-01"] * 2
    assert chart._repr_mimebundle_(None, None)


def test_a_panel_of_two_years_has_several_dates(model, news, tmp_path):
    number = pl.int_range(pl.len()) % 20 + 4
    spread = news.with_columns(date=pl.date(2022 + number // 12, number % 12 + 1, 15))
    model.chart(spread, every="month", multiples=True, output=tmp_path / "panels.svg")
    assert {"May 2022", "Dec 2022", "Jul 2023"} <= set(
        ElementTree.parse(tmp_path / "panels.svg").getroot().itertext()
    )


def test_the_commands_save_pictures_and_pages(model, news, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.save("model")
    news.write_csv("news.csv")
    model.track(news, output="trends.csv")
    for command in (
        "chart trends.csv --topic @opera -o a.svg",
        "chart model -o b.png",
        "chart model news.csv --by desk --group north --every month --multiples -o d.pdf",
        "report model news.csv -o c.html",
    ):
        assert CliRunner().invoke(app, command, catch_exceptions=False).exit_code == 0
    assert '=Opera, "<b>"' in ElementTree.parse("a.svg").getroot().itertext()
    assert (tmp_path / "b.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "d.pdf").read_bytes().startswith(b"%PDF")
    assert f"What {len(news)} documents are about" in (tmp_path / "c.html").read_text("utf-8")


def test_groups_get_their_own_lines_and_are_never_merged(model, news, checked, tmp_path):
    options = {"every": "month", "by": "desk", "checked": checked}
    model.track(news, output=tmp_path / "trends.csv", **options)
    expected = model.track(news, **options).filter(topic="tennis", desk="north")
    for chart in (
        model.chart(news, topics=["Tennis", "Flood"], **options),
        tt.chart(tmp_path / "trends.csv"),
    ):
        assert isinstance(chart, alt.FacetChart) and set(rows_of(chart)["group"]) == {
            "north",
            "=south",
            "(none)",
        }
        columns = ["share", "low", "high", "differs"]
        assert (
            rows_of(chart).filter(title="Tennis", group="north")[columns].rows() == expected[columns].rows()
        )
    assert set(rows_of(tt.chart(tmp_path / "trends.csv", groups=[""]))["group"]) == {"(none)"}
    with pytest.raises(tt.InputError, match="no group 'east'"):
        tt.chart(tmp_path / "trends.csv", groups="east")


@pytest.mark.parametrize("by", [None, "desk"])
def test_undated_documents_and_a_table_of_counts_give_bars_with_intervals(model, news, checked, tmp_path, by):
    options, columns = {"checked": checked, "by": by}, ["share", "low", "high"]
    model.count(news, output=tmp_path / "shares.csv", **options)
    expected = sorted(model.count(news, **options).filter(topic="weather")[columns].rows())
    for chart in (model.chart(news.drop("date"), **options), tt.chart(tmp_path / "shares.csv")):
        assert sorted(rows_of(chart).filter(title="Weather")[columns].rows()) == expected
        assert [layer["mark"]["type"] for layer in chart.to_dict()["layer"]] == ["bar", "rule"]
    unchecked = tt.chart(model.count(news, by=by)).to_dict()
    assert len(unchecked["layer"]) == 1 and unchecked["title"]["text"][0].startswith("Unchecked")


def test_small_multiples_give_each_topic_a_panel(model, news):
    chart = tt.chart(model.track(news), topics=["Tennis", "Flood"], multiples=True).to_dict()
    assert chart["facet"]["sort"] == ["Tennis", "Flood"] and chart["resolve"]["scale"] == {"y": "independent"}


def test_a_model_alone_gives_its_top_level_by_size(model):
    assert rows_of(model.chart())["title"].to_list() == ["Sport", "Weather", '=Opera, "<b>"', "Zeppelins"]


def test_long_tables_and_shared_titles_are_charted_but_thin_periods_are_not():
    days = pl.date_range(pl.date(2010, 1, 1), pl.date(2019, 12, 31), eager=True)
    table = pl.DataFrame({"period": days, "total": [1] + [100] * (len(days) - 1)})
    table = table.join(pl.DataFrame({"topic": ["a", "b"]}), how="cross")
    rows = rows_of(
        tt.chart(table.with_columns(title=pl.lit("Other"), share=0.1, low=0, high=1, partial=False))
    )
    assert dict(rows["title"].value_counts().rows()) == {
        "Other (a)": len(days) - 1,
        "Other (b)": len(days) - 1,
    }


def test_a_group_of_one_point_sets_no_scale(model, news):
    odd = news.with_columns(
        desk=pl.when(pl.int_range(pl.len()) > 0).then(pl.lit("all")).otherwise(pl.lit("odd"))
    )
    assert set(rows_of(model.chart(odd, by="desk"))["group"]) == {"all"}


def test_faults_are_named(model, news, tmp_path):
    with pytest.raises(tt.InputError, match="no topic 'Chess'"):
        tt.chart(model.track(news), topics="Chess")
    with pytest.raises(tt.InputError, match="No document has a date"):
        model.chart(news.drop("date"), every="week")
    with pytest.raises(tt.InputError, match=r"\.svg or \.png or \.pdf"):
        model.chart(output=tmp_path / "chart.gif")

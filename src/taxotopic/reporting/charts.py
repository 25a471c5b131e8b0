"""Charts for notebooks and files, through Altair."""

import json
from pathlib import Path
from typing import Any

import altair as alt
import polars as pl

from taxotopic.io import replacing_result
from taxotopic.reporting.settings import DAY, is_thin

_WIDTH, _HEIGHT = 640, 300
_ACCENT = "#17648f"
_MOST_BANDS = 3  # More intervals than this hide each other.
_MOST_POINTS = 30  # A line with more has no dots.
_PNG_SCALE = 2


def trend_chart(table: pl.DataFrame) -> alt.LayerChart:
    """A line for each topic of `period title share low high total partial`, in the table's order."""
    titles, totals = table["title"].unique(maintain_order=True).to_list(), table["total"].to_numpy()
    shown = table.filter(~is_thin(totals)).sort("period", maintain_order=True)
    notes = ["A hollow point is a period that the documents cover only in part."] * shown["partial"].any()
    notes += ["Periods with very few documents are left out."] * (len(shown) < int((totals > 0).sum()))
    days = (shown["period"][-1] - shown["period"][0]).days
    ticks = alt.Axis(
        format=DAY if days < 240 else "%b %Y" if days < 6 * 365 else "%Y", tickCount=min(days, 6)
    )
    colours = alt.Scale(domain=titles, scheme="tableau10" if len(titles) <= 10 else "tableau20")
    base = alt.Chart().encode(
        alt.X("period:T", title=None, scale=alt.Scale(type="utc"), axis=ticks),
        alt.Color("title:N", title=None, scale=colours),
    )
    share = alt.Y("share:Q", title="Share of documents", axis=alt.Axis(format="~%", tickCount=6))
    period = alt.Tooltip("utcyearmonthdate(period):T", title="period", format=DAY)
    lines = base.encode(share, tooltip=["title:N", period, alt.Tooltip("share:Q", format=".1%"), "total:Q"])
    layers = [
        lines.mark_line(strokeDash=[2, 3]),  # It shows only where the solid line stops.
        lines.transform_filter("!datum.partial").mark_line(point=len(shown) <= _MOST_POINTS * len(titles)),
        lines.transform_filter("datum.partial").mark_point(fill="white", opacity=1),
    ]
    if len(titles) <= _MOST_BANDS:
        layers.insert(0, base.mark_area(opacity=0.15).encode(alt.Y("low:Q"), alt.Y2("high:Q")))
        notes.insert(0, "A band is a 95% interval.")
    caption = alt.Title(" ".join(notes), orient="bottom", anchor="start", fontSize=11, fontWeight="normal")
    return _styled(alt.layer(*layers, data=_inline(shown), title=caption, width=_WIDTH, height=_HEIGHT))


def size_chart(table: pl.DataFrame) -> alt.Chart:
    """A bar for each topic of `title documents`, in the table's order."""
    bars = alt.Chart(_inline(table), width=_WIDTH * 3 // 4).mark_bar(color=_ACCENT)
    across, down = alt.X("documents:Q", title="Documents"), alt.Y("title:N", title=None, sort=None)
    return _styled(bars.encode(across, down, tooltip=["title:N", "documents:Q"]))


def save_chart(chart: alt.TopLevelMixin, path: Path) -> None:
    import vl_convert

    specification = chart.to_dict()
    with replacing_result(path) as scratch:
        if path.suffix.lower() == ".svg":
            scratch.write_text(vl_convert.vegalite_to_svg(specification), "utf-8")
        else:
            scratch.write_bytes(vl_convert.vegalite_to_png(specification, scale=_PNG_SCALE))


def _inline(table: pl.DataFrame) -> dict[str, Any]:
    """Altair refuses a frame of over 5,000 rows, but takes the rows themselves."""
    return {"values": json.loads(table.write_json())}


def _styled(chart: Any) -> Any:
    return (
        chart.configure_view(stroke=None)
        .configure_title(color="#5d6570", offset=10)
        .configure_axis(gridColor="#eceae4", labelFontSize=11, titleFontWeight="normal", labelLimit=260)
        .configure_legend(labelFontSize=12, labelLimit=260, symbolType="stroke", symbolOpacity=1)
    )

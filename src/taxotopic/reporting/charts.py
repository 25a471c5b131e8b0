"""Charts for notebooks and files, through Altair."""

import json
from pathlib import Path
from textwrap import wrap
from typing import Any

import altair as alt
import polars as pl

from taxotopic.io import replacing_result
from taxotopic.reporting.settings import DAY, is_thin

_WIDTH, _HEIGHT = 640, 300
_PANEL, _COLUMNS = (230, 130), 3
_CAPTION_LENGTH = 110  # Characters in a line.
_REACH = 2  # A band ends at this many times the highest share.
_ACCENT = "#17648f"
_MOST_BANDS = 3  # More intervals than this hide each other.
_MOST_POINTS = 30  # A line with more has no dots.
_PNG_SCALE = 2


def trend_chart(
    table: pl.DataFrame, multiples: bool, by: str | None, left_out: int, is_corrected: bool
) -> alt.LayerChart | alt.FacetChart:
    """From `period title share low high total partial`, and with `by` also `group differs`, in their order.

    Each topic is a line, or with `multiples` a panel. With `by` it is a panel, with a line for each group.
    """
    titles, series = table["title"].unique(maintain_order=True).to_list(), "title" if by is None else "group"
    names = table[series].unique(maintain_order=True).to_list()
    has_panels = (multiples or by is not None) and len(titles) > 1
    is_coloured = by is not None or not has_panels
    has_bands = not is_coloured or len(names) <= _MOST_BANDS
    curves = (rows.filter(~is_thin(rows["total"].to_numpy())) for rows in table.partition_by(series))
    shown = pl.concat(curves).sort("period", maintain_order=True)
    spans = pl.col("period").n_unique().over(series)
    # One point makes no line, but would set the scale.
    shown = shown.filter((spans > 1) | (spans == spans.max()))
    names = [name for name in names if name in shown[series]]
    # A period with no checked document has an interval up to one, which would flatten every line.
    highest = pl.col("share").max().over("title") if has_panels else pl.col("share").max()
    shown = shown.with_columns(top=pl.min_horizontal("high", pl.when(highest > 0).then(_REACH * highest)))

    days = (shown["period"][-1] - shown["period"][0]).days
    dates = DAY if days < 240 else "%b %Y" if days < 6 * 365 else "%Y"
    most, periods = 3 if has_panels else 7, shown["period"].unique(maintain_order=True)
    # Vega's own ticks fall between the points, and a panel may get only one.
    starts = table["period"].unique().sort()
    starts = starts.filter(starts.is_between(periods[0], periods[-1]))
    starts = starts.filter(starts.dt.strftime(dates).is_first_distinct())
    starts = starts.gather_every(-(-len(starts) // most))
    values = [alt.DateTime(year=day.year, month=day.month, date=day.day, utc=True) for day in starts]
    ticks = alt.Axis(format=dates, values=values, labelSeparation=8)
    colours = alt.Scale(domain=names, scheme="tableau10" if len(names) <= 10 else "tableau20")
    base = alt.Chart().encode(
        alt.X("period:T", title=None, scale=alt.Scale(type="utc"), axis=ticks),
        color=alt.Color(f"{series}:N", title=by, scale=colours) if is_coloured else alt.value(_ACCENT),
    )
    measure = "Corrected share" if is_corrected else "Estimated share"
    axis = alt.Axis(format="~%", tickCount=4 if has_panels else 6)
    period = alt.Tooltip("utcyearmonthdate(period):T", title="period", format=DAY)
    lines = base.encode(
        alt.Y("share:Q", title=None if has_panels else f"{measure} of documents", axis=axis),
        tooltip=[f"{series}:N", period, alt.Tooltip("share:Q", title="estimate", format=".1%"), "total:Q"],
    )
    has_dots = not has_panels and by is None and len(periods) <= _MOST_POINTS
    layers = [
        *[base.mark_area(opacity=0.15).encode(alt.Y("low:Q"), alt.Y2("top:Q"))] * has_bands,
        lines.mark_line(strokeDash=[2, 3]),  # It shows only where the solid line stops.
        lines.transform_filter("!datum.partial").mark_line(point=has_dots),
        lines.transform_filter("datum.partial").mark_point(fill="white", opacity=1),
    ]
    for side, shape in (("higher", "triangle-up"), ("lower", "triangle-down")) if by is not None else ():
        marked = lines.transform_filter(alt.datum.differs == side)
        layers.append(marked.mark_point(shape=shape, filled=True, size=90, opacity=1))

    notes = {
        f"{measure} of documents, each panel on its own scale.": has_panels,
        "A band is a 95% interval.": has_bands,
        "Some are cut off at the top.": has_bands and (shown["top"] < shown["high"]).any(),
        "A triangle marks a group that is above or below the others by more than chance.": by is not None
        and shown["differs"].count() > 0,
        "A hollow point is a period that the documents cover only in part.": shown["partial"].any(),
        "Periods with very few documents are left out.": len(shown) < (table["total"] > 0).sum(),
        f"Smaller groups ({left_out:,}) are left out.": left_out > 0,
    }
    caption = _caption(" ".join(note for note, holds in notes.items() if holds))
    if not has_panels and by is None:
        return _styled(alt.layer(*layers, data=_inline(shown), title=caption, width=_WIDTH, height=_HEIGHT))
    width, height = _PANEL if has_panels else (_WIDTH, _HEIGHT)
    header = alt.Header(
        title=None, labelAnchor="start", labelFontSize=13, labelFontWeight="bold", labelLimit=width
    )
    panels = alt.layer(*layers, data=_inline(shown), width=width, height=height).facet(
        alt.Facet("title:N", sort=titles, header=header), columns=2 if len(titles) == 4 else _COLUMNS
    )
    return _styled(
        panels.resolve_scale(y="independent")
        .resolve_axis(x="independent")
        .properties(title=caption, align="all")
    )


def size_chart(table: pl.DataFrame) -> alt.Chart:
    """A bar for each topic of `title documents`, in the table's order."""
    bars = alt.Chart(_inline(table), width=_WIDTH * 3 // 4).mark_bar(color=_ACCENT)
    across, down = alt.X("documents:Q", title="Documents"), alt.Y("title:N", title=None, sort=None)
    return _styled(bars.encode(across, down, tooltip=["title:N", "documents:Q"]))


def share_chart(table: pl.DataFrame, by: str | None, left_out: int) -> alt.LayerChart:
    """A bar for each row of `title share low high`, and with `by` also `group`. Intervals may be null."""
    is_checked = table["low"].count() > 0
    notes = "A line is a 95% interval." if is_checked else "Unchecked: these include the tagger's mistakes."
    notes += f" Smaller groups ({left_out:,}) are left out." * (left_out > 0)
    titles = table["title"].unique(maintain_order=True).to_list()
    base = alt.Chart().encode(alt.Y("title:N", title=None, sort=titles))
    bars = base.mark_bar(color=_ACCENT, opacity=0.6)
    if by is not None:
        names = table["group"].unique(maintain_order=True).to_list()
        base = base.encode(alt.YOffset("group:N", sort=names))
        bars = base.mark_bar(opacity=0.8).encode(
            alt.Color("group:N", title=by, sort=names, legend=alt.Legend(symbolType="square"))
        )
    measure = "Corrected share of documents" if is_checked else "Share of documents tagged"
    bars = bars.encode(
        alt.X("share:Q", title=measure, axis=alt.Axis(format="~%", tickCount=6)),
        tooltip=["title:N", *(alt.Tooltip(f"{name}:Q", format=".1%") for name in ("share", "low", "high"))],
    )
    lines = base.mark_rule(strokeWidth=1.5).encode(alt.X("low:Q"), alt.X2("high:Q"))
    return _styled(
        alt.layer(
            bars, *[lines] * is_checked, data=_inline(table), title=_caption(notes), width=_WIDTH * 3 // 4
        )
    )


def save_chart(chart: alt.TopLevelMixin, path: Path) -> None:
    import vl_convert

    specification = chart.to_dict()
    with replacing_result(path) as scratch:
        if path.suffix.lower() == ".svg":
            scratch.write_text(vl_convert.vegalite_to_svg(specification), "utf-8")
        elif path.suffix.lower() == ".pdf":
            scratch.write_bytes(vl_convert.vegalite_to_pdf(specification))
        else:
            scratch.write_bytes(vl_convert.vegalite_to_png(specification, scale=_PNG_SCALE))


def _caption(text: str) -> alt.Title:
    lines = wrap(text, _CAPTION_LENGTH) or ""
    return alt.Title(lines, orient="bottom", anchor="start", fontSize=11, fontWeight="normal")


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

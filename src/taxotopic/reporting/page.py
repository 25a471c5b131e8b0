"""Findings as one HTML file that needs nothing else."""

from base64 import b64encode
from functools import partial
from hashlib import sha256
from importlib.resources import files
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from taxotopic.reporting.changes import find_bursts
from taxotopic.reporting.findings import Findings
from taxotopic.reporting.overview import Overview
from taxotopic.reporting.packing import encode, fitting, pack_groups, pack_listing, pack_timeline, pack_topics
from taxotopic.reporting.settings import PAGE

_SCRIPTS = "elements topics curves address search downloads documents chart trend groups profile tree main"
_SLACK = 1000  # Bytes for what the page says of the list of documents.


def render_page(findings: Findings, title: str | None) -> bytes:
    tracked, findings = findings.whole.timeline, fitting(findings)
    timeline, read = findings.whole.timeline, findings.whole.total
    title = title or f"What {read:,} document{'s are' if read != 1 else ' is'} about"
    opening = timeline and timeline.readable.uncorrected
    bursts = find_bursts(opening) if opening else {}
    script = "\n".join(['"use strict";', *(_asset(f"{name}.js") for name in _SCRIPTS.split())])
    environment = Environment(
        loader=PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        count="{:,}".format, percent=percent, points_above=points_above, quoted=partial(quote, safe="")
    )
    template = environment.get_template("page.html")
    data: dict[str, Any] = {"title": title, "hasTaxonomy": findings.has_taxonomy, "multi": findings.multi}
    data |= pack_topics(findings) | pack_groups(findings)
    if timeline:
        data |= pack_timeline(findings, timeline, bursts)
    parts = {
        "title": title,
        "css_title": "".join(f"\\{ord(character):06x}" for character in title),
        "findings": findings,
        "whole": findings.whole,
        "tracked": tracked,
        "overview": Overview(findings, opening, bursts),
        "settings": PAGE,
        "style": _asset("page.css") + _asset("topic.css"),
        "script": script,
        "script_hash": b64encode(sha256(script.encode()).digest()).decode(),
        "data": encode(data),
    }
    room = PAGE.most_bytes - _SLACK - len(template.render(parts, listing="", listed=0).encode())
    listing = pack_listing(findings, room)
    return template.render(parts, listing=encode(listing), listed=len(listing["rows"])).encode()


def percent(share: float) -> str:
    """As the page's script writes a share."""
    if 0 < share < 0.0001:
        return "<0.01%"
    return f"{share:.{0 if share >= 0.0995 or share == 0 else 1 if share >= 0.000995 else 2}%}"


def points_above(share: float, other: float) -> str:
    """From the shares as they are written, so that a reader's own subtraction gives the same."""
    high, low = (float(percent(each).strip("<%")) for each in (share, other))
    return f"{round(high - low, 2):g}"


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text("utf-8")

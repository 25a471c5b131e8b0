"""Findings as one HTML file that needs nothing else."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from taxotopic.reporting.changes import find_bursts
from taxotopic.reporting.findings import Findings
from taxotopic.reporting.overview import Overview
from taxotopic.reporting.packing import encode, fitting_timeline, pack_cells, pack_timeline, pack_topics
from taxotopic.reporting.settings import PAGE

_SCRIPTS = ("elements", "topics", "downloads", "chart", "trend", "profile", "tree", "main")


def render_page(findings: Findings, title: str | None) -> bytes:
    timeline = findings.timeline and fitting_timeline(findings.timeline)
    bursts = find_bursts(timeline.readable) if timeline else {}
    script = "\n".join(['"use strict";', *(_asset(f"{name}.js") for name in _SCRIPTS)])
    environment = Environment(
        loader=PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(count="{:,}".format, percent=percent)
    template = environment.get_template("page.html")
    parts = {
        "title": title or f"What {findings.read:,} document{'s are' if findings.read != 1 else ' is'} about",
        "findings": findings,
        "held": timeline,
        "overview": Overview(findings, timeline and timeline.readable, bursts),
        "settings": PAGE,
        "style": _asset("page.css") + _asset("topic.css"),
        "script": script,
        "script_hash": b64encode(sha256(script.encode()).digest()).decode(),
    }
    data: dict[str, Any] = {
        "read": findings.read,
        "hasTaxonomy": findings.has_taxonomy,
        **pack_topics(findings),
    }
    if timeline:
        data |= pack_timeline(timeline, bursts)
        room = PAGE.most_bytes - len(template.render(parts, data=encode(data)).encode())
        data |= pack_cells(timeline, bursts, room)
    return template.render(parts, data=encode(data)).encode()


def percent(share: float) -> str:
    """As the page's script writes a share."""
    if 0 < share < 0.0001:
        return "<0.01%"
    return f"{share:.{0 if share >= 0.0995 or share == 0 else 1 if share >= 0.000995 else 2}%}"


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text("utf-8")

"""Matches as SKOS mapping triples, in Turtle."""

import re
from urllib.parse import quote

import polars as pl

_PROPERTIES = {
    "exact": "exactMatch",
    "close": "closeMatch",
    "broader": "broadMatch",
    "narrower": "narrowMatch",
}
# Not every id with a colon is a URI: "medtop:01000000" and "Sport: other" are not.
_URI = re.compile(r"(https?://|urn:|tag:|info:).+", re.IGNORECASE)
_NOT_IN_AN_IRI = re.compile(r'[\x00-\x20\x7f-\x9f<>"{}|^`\\]|%(?![0-9A-Fa-f]{2})')
_LEAST_FURTHER_SCORE = 0.2  # A triple has no score, so it must not state a runner-up that is plainly wrong.


def turtle(table: pl.DataFrame, *, is_one_taxonomy: bool) -> str:
    """A triple for each row that has a match, and the title of each topic that has no URI of its own."""
    sides = ("source", "source" if is_one_taxonomy else "target")
    triples, labels = [], {}
    for topic, title, rank, match, match_title, relation, score in table.iter_rows():
        if match is not None and (rank == 1 or score >= _LEAST_FURTHER_SCORE):
            subject, value = _iri(topic, sides[0]), _iri(match, sides[1])
            triples.append(f"{subject} skos:{_PROPERTIES[relation]} {value} .\n")
            for iri, topic_id, label in ((subject, topic, title), (value, match, match_title)):
                if not _URI.fullmatch(topic_id):
                    labels[iri] = f"{iri} skos:prefLabel {_literal(label)} .\n"
    return "".join(["@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n\n", *triples, *labels.values()])


def _iri(topic_id: str, side: str) -> str:
    if _URI.fullmatch(topic_id):
        return f"<{_NOT_IN_AN_IRI.sub(lambda found: quote(found[0]), topic_id)}>"
    return f"<urn:taxotopic:{side}:{quote(topic_id, safe='')}>"


def _literal(text: str) -> str:
    from rdflib import Literal

    return Literal(text).n3()

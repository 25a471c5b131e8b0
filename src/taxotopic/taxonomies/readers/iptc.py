"""IPTC's own formats for NewsCodes: JSON, and NewsML-G2 knowledge items."""

from typing import TYPE_CHECKING, Any

from taxotopic.errors import InputError
from taxotopic.taxonomies.readers.concepts import Concept

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_XML_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"


def read_iptc_json(content: dict[str, Any]) -> dict[str, Concept]:
    """Topics are known by their codes, such as medtop:04000000, though `broader` holds URIs."""
    try:
        records = content["conceptSet"]
        codes = {record["uri"]: record.get("qcode", record["uri"]) for record in records}
        return {
            codes[record["uri"]]: Concept(
                titles={tag: text.strip() for tag, text in record.get("prefLabel", {}).items() if text},
                definitions={tag: text.strip() for tag, text in record.get("definition", {}).items() if text},
                parents=[codes.get(parent, parent) for parent in record.get("broader", ())],
                retired=bool(record.get("retired")),
            )
            for record in records
        }
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f"its conceptSet is not as IPTC writes it ({error!r}). Download it again.") from None


def read_newsml(root: "Element") -> dict[str, Concept]:
    def code(element: "Element") -> str:
        return element.get("qcode") or element.get("uri") or ""

    def texts(concept: "Element", name: str) -> dict[str, str]:
        return {
            each.get(_XML_LANGUAGE, ""): each.text for each in concept.iterfind("{*}" + name) if each.text
        }

    return {
        code(identity): Concept(
            titles=texts(concept, "name"),
            definitions=texts(concept, "definition"),
            parents=[code(parent) for parent in concept.iterfind("{*}broader")],
            retired="retired" in identity.attrib,
        )
        for concept in root.iterfind(".//{*}concept")
        for identity in concept.iterfind("{*}conceptId")
    }

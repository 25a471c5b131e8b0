"""SKOS in Turtle, N-Triples, RDF/XML and JSON-LD. Nothing that a file points to is ever fetched."""

import json
import re
import warnings
from collections import defaultdict
from typing import Any

from rdflib import Graph, Literal
from rdflib.plugins.stores.memory import Memory

from taxotopic.errors import InputError
from taxotopic.taxonomies.readers.concepts import Concept, check_labelled

_SKOS = "http://www.w3.org/2004/02/skos/core#"
# Relative URIs are resolved against this and then cut back, or they would turn into local paths.
_BASE = "http://taxonomy.invalid/"
_NAMES = {"turtle": "Turtle", "xml": "RDF/XML", "json-ld": "JSON-LD"}
# Stands in for a context that a file only links to.
_CONTEXT = {
    "@vocab": _SKOS,
    "skos": _SKOS,
    "id": "@id",
    "uri": "@id",
    "type": "@type",
    **{name: {"@type": "@id"} for name in ("broader", "narrower")},
    **{name: {"@container": "@language"} for name in ("prefLabel", "altLabel", "definition")},
}


class _Statements(Memory):
    """Keeps triples in the file's order, and spends no time on indexes."""

    def __init__(self) -> None:
        super().__init__()
        self.found: list[tuple[str, str, Any]] = []
        self._labelled: set[str] = set()

    def add(self, triple: Any, context: Any, quoted: bool = False) -> None:
        subject, predicate, value = triple
        name = predicate.rpartition("#")[2].rpartition("/")[2]
        self.found.append((_local(subject), name, value))
        if name == "prefLabel":
            self._labelled.add(subject)
            check_labelled(len(self._labelled))


def read_skos(content: Any, syntax: str) -> dict[str, Concept]:
    """`content` is text, or for JSON-LD what it parses to."""
    statements = _parse(json.dumps(_offline(content)) if syntax == "json-ld" else content, syntax)
    forms = {subject: value for subject, name, value in statements if name == "literalForm"}  # SKOS-XL
    kinds, labels = defaultdict(set), defaultdict(list)
    notations: dict[str, str] = {}
    concepts: dict[str, Concept] = defaultdict(Concept)
    for subject, name, value in statements:
        if name == "type":
            kinds[subject].add(str(value).removeprefix(_SKOS))
        elif name == "broader":
            concepts[subject].parents.append(_local(value))
        elif name == "notation" and isinstance(value, Literal):
            notations.setdefault(subject, str(value))
        elif name in ("retired", "deprecated"):
            concepts[subject].retired = str(value).lower() not in ("false", "0")
        elif name in ("prefLabel", "altLabel", "definition", "label"):
            literal = value if isinstance(value, Literal) else forms.get(_local(value))
            if isinstance(literal, Literal) and literal.strip():
                labels[subject].append((name, literal.language or "", str(literal)))
    for subject, name, value in statements:
        if name == "narrower":
            concepts.setdefault(subject, Concept())
            concepts[_local(value)].parents.append(subject)
    groups = {key for key in kinds if kinds[key] & {"ConceptScheme", "Collection", "OrderedCollection"}}
    # Where each concept is labelled is its place in the file; a mention may come earlier.
    members = {
        key: concepts[key]
        for key in [*labels, *kinds, *concepts]
        if key not in groups
        and (
            "Concept" in kinds.get(key, ())
            or key in concepts
            or _is_untyped_concept(kinds.get(key), labels[key])
        )
    }
    if not members:
        raise InputError("it holds no SKOS concepts. Give each topic the type skos:Concept and a prefLabel.")
    for key, concept in members.items():
        concept.parents = [parent for parent in concept.parents if parent not in groups]
        concept.notation = notations.get(key, "")
        _label(concept, labels[key])
    return members


def _is_untyped_concept(kinds: set[str] | None, labels: list[tuple[str, str, str]]) -> bool:
    return not kinds and any(name == "prefLabel" for name, _, _ in labels)


def _label(concept: Concept, labels: list[tuple[str, str, str]]) -> None:
    for name, tag, text in sorted(labels, key=lambda label: label[0] == "label"):
        if name == "altLabel":
            concept.synonyms[tag].append(text)
        else:
            (concept.definitions if name == "definition" else concept.titles).setdefault(tag, text)


def _parse(text: str, syntax: str) -> list[tuple[str, str, Any]]:
    store = _Statements()
    try:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            Graph(store, bind_namespaces="none").parse(data=text, format=syntax, publicID=_BASE)
    except InputError:
        raise
    except Exception as error:  # rdflib's parsers share no class of error.
        cause = re.sub(r" of <.*?>| at \^ in:.*", "", " ".join(str(error).split()))[:200]
        raise InputError(
            f"it is not valid {_NAMES[syntax]} ({cause}). Mend it, or export it again."
        ) from None
    return store.found


def _local(node: Any) -> str:
    return str(node).removeprefix(_BASE)


def _offline(node: Any, is_context: bool = False) -> Any:
    """JSON-LD without the links that a parser would follow."""
    if isinstance(node, list):
        return [_offline(item, is_context) for item in node]
    if isinstance(node, dict):
        return {key: _offline(value, key == "@context") for key, value in node.items() if key != "@import"}
    return _CONTEXT if is_context and node is not None else node

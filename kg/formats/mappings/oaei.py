"""The Alignment Format of the Ontology Alignment Evaluation Initiative, level 0."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from collections.abc import Mapping as Table
from pathlib import Path
from typing import Any
from xml.sax import SAXException
from xml.sax.saxutils import escape, quoteattr

from kg.errors import InputError
from kg.formats.files import File, write_text
from kg.formats.mappings import record as model
from kg.formats.mappings.predicates import SAMENESS
from kg.formats.mappings.record import REJECTED, Mapping
from kg.formats.report import Report
from kg.formats.triples import Triple, iri
from kg.formats.xml_input import plain_xml
from kg.vocab import OL, OWL, RDF, RDFS, SKOS, XSD

NAMESPACE = "http://knowledgeweb.semanticweb.org/heterogeneity/alignment"

# References mark with "?" the pairs that are to count neither for nor against a matcher.
UNJUDGED = OL.unjudgedMatch

_PREDICATES = {
    "=": SKOS.exactMatch,
    "<": SKOS.broadMatch,
    ">": SKOS.narrowMatch,
    "%": OWL.disjointWith,
    "?": UNJUDGED,
}
_RELATIONS = {predicate: relation for relation, predicate in _PREDICATES.items()}
_RELATIONS |= dict.fromkeys(SAMENESS, "=") | {RDFS.subClassOf: "<", RDFS.subPropertyOf: "<"}
_SOURCES = {"onto1": "subject_source", "onto2": "object_source"}


def read(path: File, format: str, report: Report) -> Iterator[Triple]:
    mappings, metadata = read_mappings(path, report)
    return model.to_triples(mappings, metadata, repr(mappings))


def write(triples: Iterable[Triple], path: File, format: str, report: Report) -> None:
    mappings, metadata = model.from_triples(triples)
    write_mappings(list(mappings.values()), metadata, path, report)


def _nodes(path: File) -> list[dict[str, Any]]:
    """Each node's values by the local name of the property. The namespace may lack its `#`."""
    from rdflib import Graph
    from rdflib.exceptions import ParserError

    with plain_xml(path) as stream:
        try:
            graph = Graph("SimpleMemory").parse(stream, Path(path).resolve().as_uri(), format="xml")
        except (SAXException, ParserError, TypeError, ValueError) as error:
            raise InputError(f"{path} is not an alignment in RDF/XML: {error}.") from error
    nodes: dict[object, dict[str, Any]] = defaultdict(dict)
    for subject, predicate, value in graph:
        if str(predicate).startswith(NAMESPACE):
            nodes[subject][str(predicate).removeprefix(NAMESPACE).lstrip("#")] = value
    if not nodes:
        raise InputError(f"{path} is RDF, but holds no alignment in the OAEI format.")
    return list(nodes.values())


def read_mappings(path: File, report: Report) -> tuple[list[Mapping], dict[str, Any]]:
    from rdflib import BNode

    mappings, metadata = [], {}
    for node in _nodes(path):
        for key, slot in _SOURCES.items():
            if key in node and not isinstance(node[key], BNode) and ":" in node[key]:
                metadata[slot] = str(node[key]).strip()
        if "entity1" not in node and "entity2" not in node:
            continue
        ends = node.get("entity1", BNode()), node.get("entity2", BNode())
        relation = str(node.get("relation", "=")).strip()
        if any(isinstance(end, BNode) or ":" not in end for end in ends):
            report.warn("skipped, a side is not a named entity")
        elif relation not in _PREDICATES:
            report.warn("skipped, unknown relation", f"{ends[0]} {relation}")
        else:
            subject, target = (iri(str(end).strip()) for end in ends)
            confidence = _measure(str(node.get("measure", "")).strip(), report)
            mappings.append(Mapping(subject, target, _PREDICATES[relation], confidence=confidence))
    report.read["mappings"] += len(mappings)
    return sorted(mappings, key=lambda mapping: mapping[:3]), metadata


def _measure(cell: str, report: Report) -> float | None:
    if re.fullmatch(r"\d*\.?\d+([eE]-?\d+)?", cell) and float(cell) <= 1:
        return float(cell)
    if cell:
        report.warn("left out a measure that is not from 0 to 1", cell)
    return None


def write_mappings(
    mappings: Sequence[Mapping], metadata: Table[str, Any], path: File, report: Report
) -> None:
    cells: dict[tuple[str, str, str], float] = {}
    for mapping in mappings:
        if mapping.status == REJECTED:
            report.warn("left out, as the format cannot reject a mapping", mapping.subject)
        elif mapping.predicate not in _RELATIONS:
            report.warn("left out, as the format has no such relation", mapping.predicate)
        else:
            cell = mapping.subject[1:-1], mapping.object[1:-1], _RELATIONS[mapping.predicate]
            cells.setdefault(cell, 1.0 if mapping.confidence is None else mapping.confidence)
    with write_text(path) as stream:
        stream.write(
            '<?xml version="1.0" encoding="utf-8"?>\n'
            f'<rdf:RDF xmlns="{NAMESPACE}#" xmlns:rdf="{RDF.base}">\n'
            "<Alignment>\n  <xml>yes</xml>\n  <level>0</level>\n  <type>**</type>\n"
        )
        for key, slot in _SOURCES.items():
            if address := _source(
                metadata.get(slot), report.prefixes | metadata.get("curie_map", {})
            ):
                stream.write(f"  <{key}><Ontology rdf:about={quoteattr(address)}/></{key}>\n")
        for (subject, target, relation), measure in cells.items():
            stream.write(
                "  <map>\n    <Cell>\n"
                f"      <entity1 rdf:resource={quoteattr(subject)}/>\n"
                f"      <entity2 rdf:resource={quoteattr(target)}/>\n"
                f'      <measure rdf:datatype="{XSD.base}float">{measure}</measure>\n'
                f"      <relation>{escape(relation)}</relation>\n"
                "    </Cell>\n  </map>\n"
            )
        stream.write("</Alignment>\n</rdf:RDF>\n")


def _source(value: object, prefixes: Table[str, str]) -> str:
    if not isinstance(value, str) or ":" not in value:
        return ""
    prefix, _, local = value.partition(":")
    return iri(prefixes[prefix] + local if prefix in prefixes else value)[1:-1]

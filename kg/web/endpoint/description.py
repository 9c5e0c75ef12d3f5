"""The SPARQL 1.1 service description."""

from collections.abc import Iterator
from typing import Any

import pyoxigraph as ox

from kg.formats.triples import Triple, iri, literal, ntriples, text
from kg.graph.view import View
from kg.store.local.oxigraph import N_TRIPLES
from kg.vocab import RDF, RDFS, Namespace

SD = Namespace("http://www.w3.org/ns/sparql-service-description#")
VOID = Namespace("http://rdfs.org/ns/void#")
FORMATS = Namespace("http://www.w3.org/ns/formats/")

_RESULTS = [f"SPARQL_Results_{name}" for name in ("JSON", "XML", "CSV", "TSV")]
_SYNTAXES = ["Turtle", "N-Triples", "RDF_XML", "JSON-LD"]


def describe_service(view: View, endpoint: str, syntax: Any, writable: bool) -> bytes:
    quads = ox.parse(b"".join(ntriples(_service(view, endpoint, writable))), N_TRIPLES)
    return ox.serialize(quads, format=syntax, prefixes={"sd": SD.base, "void": VOID.base}) or b""


def _service(view: View, endpoint: str, writable: bool) -> Iterator[Triple]:
    service, dataset = "_:service", "_:dataset"
    yield service, RDF.type, SD.Service
    yield service, SD.endpoint, iri(endpoint)
    for language in ("SPARQL11Query", *["SPARQL11Update"] * writable):
        yield service, SD.supportedLanguage, SD[language]
    yield from ((service, SD.resultFormat, FORMATS[name]) for name in (*_RESULTS, *_SYNTAXES))
    yield from ((service, SD.inputFormat, FORMATS[name]) for name in _SYNTAXES * writable)
    yield service, SD.defaultDataset, dataset
    yield dataset, RDF.type, SD.Dataset
    yield dataset, SD.defaultGraph, "_:default"
    yield from ((dataset, SD.namedGraph, f"_:named{n}") for n in range(len(view.named_graphs)))
    yield "_:default", RDF.type, SD.Graph
    owners = {held.graph: held for held in view.datasets.values()}
    for number, name in enumerate(view.named_graphs):
        named, graph = f"_:named{number}", f"_:graph{number}"
        yield named, RDF.type, SD.NamedGraph
        yield named, SD["name"], name
        yield named, SD.graph, graph
        yield graph, RDF.type, SD.Graph
        if owner := owners.get(name):
            yield graph, RDFS.label, text(owner.release)
            yield graph, VOID.triples, literal(owner.size)

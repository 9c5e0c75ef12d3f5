"""Datasets out: to files, to rdflib and to owlready2."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from kg.errors import InputError
from kg.formats.files import File, extension
from kg.formats.registry import detect, writer_for
from kg.formats.report import Report
from kg.formats.tables.writer import TABLE_EXTENSIONS, write_table
from kg.formats.triples import Triple, ntriples
from kg.graph.dataset import Dataset
from kg.graph.default_graph import visible
from kg.graph.reader import prefixes_of
from kg.graph.view import View
from kg.progress import working
from kg.vocab import OL, OWL, RDF, RDFS

if TYPE_CHECKING:
    import owlready2
    import rdflib

_BUILT_IN = tuple(f"<{namespace.base}" for namespace in (RDF, RDFS, OWL))
_PROPERTY_KINDS = (OWL.AnnotationProperty, OWL.ObjectProperty, OWL.DatatypeProperty)


def as_owl(view: View, dataset: Dataset) -> Iterable[Triple]:
    triples = view.triples(dataset)
    return triples if dataset.kind == "ontology" else _with_declarations(triples)


def _with_declarations(triples: Iterable[Triple]) -> Iterator[Triple]:
    """OWL wants each property and class declared. The store leaves that to the way out."""
    predicates, classes, declared = set(), set(), set()
    for triple in triples:
        subject, predicate, term = triple
        predicates.add(predicate)
        if predicate == RDF.type:
            classes.add(term)
            if term == OWL.Class or term in _PROPERTY_KINDS:
                declared.add(subject)
        yield triple
    for entities, kind in ((predicates, OWL.AnnotationProperty), (classes, OWL.Class)):
        for entity in sorted(entities - declared):
            if entity[0] == "<" and not entity.startswith(_BUILT_IN):
                yield entity, RDF.type, kind


def export(view: View, name: str, path: File, format: str | None = None) -> None:
    dataset = view.dataset(name)
    if dataset.kind == "predictions" and not format and extension(path) in TABLE_EXTENSIONS:
        write_table(view.select("predictions", [dataset]), path)
        return
    if not format and dataset.kind == "ontology":
        format = _owl_syntax_of(path)
    writer = writer_for(path, dataset.kind, format)
    report = Report(str(path), dataset.date, dict(dataset.prefixes))
    with working(f"Writing {path}"):
        if writer.writes == "annotations":
            from kg.formats.annotations.files import write

            write(view.annotations(name).row_triples(), path, writer.name, report, _complexes(view))
        else:
            triples = view.own_triples(dataset) if dataset.imports else as_owl(view, dataset)
            writer.write(triples, path, report)
    report.tell()


def _owl_syntax_of(path: File) -> str | None:
    """An edit file named `.owl` is often in another syntax, which writing it back must keep."""
    if extension(path) == ".owl" and Path(path).is_file():
        with suppress(InputError):
            if (name := detect(path).name) in ("functional", "owlxml", "turtle"):
                return name
    return None


def _complexes(view: View) -> set[str]:
    from kg.formats.annotations.gaf import COMPLEX

    ontologies, start = visible(view.of_kind("ontology")), view.prefixes.expand(COMPLEX)
    below = view.select("descendants", ontologies, relations=[OL.is_a], start=start)
    return {COMPLEX, *below.column("term")}


def _chosen(view: View, names: Sequence[str]) -> list[Dataset]:
    return [view.dataset(name) for name in names] or visible(view.datasets.values())


def to_rdflib(view: View, names: Sequence[str]) -> "rdflib.Graph":
    import rdflib

    datasets, graph = _chosen(view, names), rdflib.Graph()
    for prefix, base in {**view.prefixes.namespaces, **prefixes_of(datasets)}.items():
        graph.bind(prefix, base, override=False)
    for dataset in datasets:
        graph.parse(data=b"".join(ntriples(view.triples(dataset))), format="nt")
    return graph


def to_owlready2(view: View, names: Sequence[str]) -> "owlready2.World":
    import owlready2

    world = owlready2.World()
    for dataset in _chosen(view, names):
        # owlready2 would download whatever an ontology imports.
        triples = (triple for triple in as_owl(view, dataset) if triple[1] != OWL.imports)
        stream = io.BytesIO(b"".join(ntriples(triples)))
        ontology = world.get_ontology(dataset.graph[1:-1])
        ontology.load(fileobj=stream, format="ntriples")
    return world

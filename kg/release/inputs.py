"""Ontologies for the jobs that read every triple once, and so need no store."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from kg.errors import InputError
from kg.formats.files import File
from kg.formats.imports import read_with_imports
from kg.formats.registry import detect
from kg.formats.report import Report
from kg.formats.triples import Triple
from kg.graph.knowledge_graph import KnowledgeGraph, dataset_or_file
from kg.release.checksums import released_owl


class OntologyInput(NamedTuple):
    """For a file, `report` has its version and prefixes once `triples` are used up."""

    triples: Iterator[Triple]
    report: Report


def read_ontology(
    graph: KnowledgeGraph, source: File, *, needs_sources: bool = True
) -> OntologyInput:
    """A dataset of the graph or, failing that, a file with its imports, or a release's folder."""
    is_dataset = isinstance(source, str) and source in graph.view().datasets
    if is_dataset or not Path(source).exists():
        view, dataset = dataset_or_file(graph, source)
        view.pick("ontology", dataset.name)
        report = Report(dataset.name, dataset.version, dict(dataset.prefixes))
        return OntologyInput(view.triples(dataset), report)
    file = released_owl(Path(source)) if Path(source).is_dir() else source
    format, report = detect(file), Report(str(source), needs_sources=needs_sources)
    if format.module != "ontologies":
        raise InputError(f"{source} is {format.title}, not an ontology.")

    def triples() -> Iterator[Triple]:
        yield from read_with_imports(file, format.name, report)
        report.tell()

    return OntologyInput(triples(), report)

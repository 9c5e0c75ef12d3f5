"""What the release jobs read: a dataset, a file or a release's folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from kg.errors import InputError
from kg.formats.files import File
from kg.formats.owl.imports import Imported, merged, read_apart
from kg.formats.registry import detect
from kg.formats.report import Report
from kg.formats.triples import Triple, without_collection
from kg.graph.dataset import Dataset
from kg.graph.knowledge_graph import KnowledgeGraph, dataset_or_file
from kg.graph.view import View
from kg.release.checksums import released_owl


class OntologyInput(NamedTuple):
    triples: Iterator[Triple]
    report: Report


def dataset_or_release(graph: KnowledgeGraph, source: File) -> tuple[View, Dataset]:
    """As `dataset_or_file`; a release's folder stands for its OWL file."""
    is_dataset = isinstance(source, str) and source in graph.view().datasets
    is_folder = not is_dataset and Path(source).is_dir()
    return dataset_or_file(graph, released_owl(Path(source)) if is_folder else source)


def read_ontology(graph: KnowledgeGraph, source: File) -> OntologyInput:
    """For jobs that read every triple once, and so need no store. A file brings its imports."""
    own, imported, report = read_with_imports_apart(graph, source)
    return OntologyInput(merged(own, imported.triples, imported.found), report)


def read_with_imports_apart(
    graph: KnowledgeGraph, source: File
) -> tuple[list[Triple], Imported, Report]:
    is_dataset = isinstance(source, str) and source in graph.view().datasets
    if is_dataset or not Path(source).exists():
        view, dataset = dataset_or_file(graph, source)
        view.pick("ontology", dataset.name)
        report = Report(dataset.name, dataset.version, dict(dataset.prefixes))
        imported = Imported(list(view.imported_triples(dataset)), list(dataset.imports))
        return list(view.own_triples(dataset)), imported, report
    file = released_owl(Path(source)) if Path(source).is_dir() else source
    format, report, imported = detect(file), Report(str(source)), Imported()
    if not format.is_owl:
        raise InputError(f"{source} is {format.title}, not an ontology.")
    with without_collection():
        own = list(read_apart(file, format.name, report, imported))
    report.tell()
    return own, imported, report

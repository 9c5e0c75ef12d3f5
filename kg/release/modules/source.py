"""Ontologies read whole into memory, with their imports, for jobs that need their axioms."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from kg.formats.files import File
from kg.formats.owl.model import OwlGraph
from kg.formats.triples import Triple, apart
from kg.graph.dataset import Dataset
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.graph.loading.plan import plan
from kg.graph.ontology.outline import Outline
from kg.progress import working
from kg.release.checksums import released_owl
from kg.release.inputs import read_ontology


def read_whole(graph: KnowledgeGraph, sources: Sequence[File]) -> tuple[OwlGraph, list[Dataset]]:
    """Their axioms, and each one's dataset. A file is described as loading it would."""
    datasets: list[Dataset] = []

    def read(source: File) -> Iterator[Triple]:
        triples, report = read_ontology(graph, source)
        if isinstance(source, str) and source in (held := graph.view().datasets):
            yield from triples
            datasets.append(held[source])
            return
        yield from (outline := Outline()).watch(triples)
        file = released_owl(Path(source)) if Path(source).is_dir() else Path(source)
        [name], identity = plan([file], None, None), outline.identity()
        datasets.append(
            Dataset(
                *(name, "ontology", "", "", 0, ""),
                ontology=identity["ontology"],
                version=identity["version"] or report.version,
                source=file.name,
                prefixes=outline.id_spaces() | report.prefixes,
            )
        )

    def read_all() -> Iterator[Triple]:
        for place, source in enumerate(sources):
            with working(f"Reading {source}"):
                yield from apart(read(source), f"s{place}") if place else read(source)

    return OwlGraph(read_all()), datasets

"""What an id is called, and which dataset describes it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from kg.formats.tables.rows import Rows
from kg.graph.annotations.annotation_set import AnnotationSet
from kg.graph.dataset import Dataset
from kg.graph.default_graph import visible
from kg.graph.ontology.ontology import Ontology
from kg.graph.view import View


class Named(NamedTuple):
    """`kind` is term, which may be a relation too, or gene."""

    kind: str
    label: str
    dataset: Dataset


def gene_symbols(annotations: AnnotationSet) -> Mapping[str, str]:
    key = "symbols by gene", annotations.dataset.key
    return annotations.view.remembered(key, lambda: {g: s for g, s, _ in annotations.all_genes()})


class Names:
    """The datasets that are `preferred` are asked first, then the current ones, then the rest."""

    def __init__(self, view: View, preferred: Sequence[str] = ()) -> None:
        self.view, self._preferred = view, preferred

    @cached_property
    def current(self) -> set[str]:
        return {dataset.name for dataset in visible(self.view.datasets.values())}

    def _ranked(self, kind: str) -> list[str]:
        names = [d.name for d in sorted(self.view.of_kind(kind), key=lambda d: -d.size)]
        return sorted(names, key=lambda n: (n not in self._preferred, n not in self.current))

    @cached_property
    def ontologies(self) -> list[Ontology]:
        return list(map(self.view.ontology, self._ranked("ontology")))

    @cached_property
    def annotations(self) -> list[AnnotationSet]:
        return list(map(self.view.annotations, self._ranked("annotations")))

    def find(self, curie: str) -> Named | None:
        return next(self._descriptions(curie), None)

    def _descriptions(self, curie: str) -> Iterator[Named]:
        for ontology in self.ontologies:
            if ontology.has_term(curie):
                yield Named("term", ontology.summary(curie)[0], ontology.dataset)
        for held in self.annotations:
            if curie in (symbols := gene_symbols(held)):
                yield Named("gene", symbols[curie], held.dataset)
        for ontology in self.ontologies:
            if curie in (relations := ontology.relation_labels()):
                yield Named("term", relations[curie], ontology.dataset)

    def labelled(self, rows: Rows) -> Rows:
        """Each column of ids gains one of their labels or symbols, unless the rows have that."""
        given = {name: rows.column(name) for name in rows.columns}
        columns = {}
        for name, cells in given.items():
            columns[name] = cells
            found = {cell: self.find(cell) for cell in set(cells) if isinstance(cell, str)}
            known = {cell: named for cell, named in found.items() if named and named.label}
            labels = [known[cell].label if cell in known else None for cell in cells]
            if known and labels not in given.values():
                are_genes = all(named.kind == "gene" for named in known.values())
                heading = f"{name}_symbol" if are_genes else f"{name}_label"
                while heading in given:
                    heading += "_"
                columns[heading] = labels
        return Rows(list(columns), list(zip(*columns.values(), strict=True))) if given else rows

"""Annotation rows as columns of codes: what filters, tables and the annotation matrix read."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import count, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kg.formats.annotations.record import Annotation, is_negated, iso_date, taxon_curie
from kg.formats.annotations.triples import term_iri
from kg.formats.identifiers import USUAL, gene_iri

COLUMNS = ("gene", *Annotation._fields[2:], "negated")

# Small enough for a batch to stay in the processor's cache.
_BATCH = 500
_SPELLINGS: Mapping[str, Callable[[str], Any]] = {
    "gene": lambda gene: USUAL.contract(gene_iri(gene)),
    "term": lambda term: USUAL.contract(term_iri(term)),
    "evidence": str.upper,
    "taxon": taxon_curie,
    "date": lambda date: iso_date(date[:10]),
}


class RowCoder:
    """Gathers rows, from a file or from the store, with the same result."""

    def __init__(self) -> None:
        self._columns = {
            name: (array("i"), defaultdict[str, int](count().__next__)) for name in COLUMNS[:-1]
        }

    def add(self, rows: Sequence[Annotation]) -> None:
        columns = [row.gene for row in rows], *islice(zip(*rows, strict=True), 2, None)
        for (codes, values), cells in zip(self._columns.values(), columns, strict=bool(rows)):
            # Half of the columns are empty, or say the same in every row.
            if cells and cells[0] == cells[-1] and cells.count(cells[0]) == len(cells):
                codes.extend(array("i", [values[cells[0]]]) * len(cells))
            else:
                codes.fromlist(list(map(values.__getitem__, cells)))

    def watch(self, annotations: Iterable[Annotation]) -> Iterator[Annotation]:
        """The rows, unchanged. They are added as they pass."""
        rest = iter(annotations)
        while batch := list(islice(rest, _BATCH)):
            self.add(batch)
            yield from batch

    def parts(self) -> dict[str, Any]:
        """The sorted, distinct rows, for `RowColumns`. It empties the coder."""
        codes, parts = {}, dict[str, Any]()
        for name in list(self._columns):
            cells, written = self._columns.pop(name)
            spelled = list(map(_SPELLINGS.get(name, str), written))
            parts |= _coded(name, spelled)
            codes[name] = parts[name][np.asarray(cells, np.int32)]
        order = np.lexsort(list(codes.values())[::-1])
        differs = np.arange(len(order)) == 0
        for column in codes.values():
            differs[1:] |= np.diff(column[order]) != 0
        parts |= {name: column[order[differs]] for name, column in codes.items()}
        negated = list(map(is_negated, parts["qualifier values"]))
        return parts | {"negated": parts["qualifier"], "negated values": negated}


def _coded(name: str, cells: Sequence[Any]) -> dict[str, Any]:
    """A column as its sorted values, and the place of each cell among them."""
    places = {value: place for place, value in enumerate(sorted(set(cells)))}
    codes = np.fromiter(map(places.__getitem__, cells), np.min_scalar_type(len(places)))
    return {name: codes, f"{name} values": list(places)}


class RowColumns:
    def __init__(self, parts: Mapping[str, Any]) -> None:
        self._parts = parts

    def codes(self, name: str) -> NDArray[Any]:
        return self._parts[name]

    def values(self, name: str) -> list[Any]:
        return self._parts[f"{name} values"]

    def cells(self, name: str) -> NDArray[Any]:
        return np.array(self.values(name), bool if name == "negated" else object)[self.codes(name)]

    def where(self, name: str, test: Callable[[Any], bool]) -> NDArray[np.bool_]:
        return np.array(list(map(test, self.values(name))), bool)[self.codes(name)]

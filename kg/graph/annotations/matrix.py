"""Genes by terms: the one annotation matrix that all learners share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.formats.report import Report
from kg.graph.annotations.gene_ids import GeneIndex
from kg.graph.annotations.row_columns import RowColumns
from kg.graph.ontology.hierarchy import Hierarchy, binary, ones


@dataclass(frozen=True, eq=False)
class AnnotationMatrix:
    """Rows are `genes`, sorted; columns are the hierarchy's terms. Matrices hold only ones.

    `direct` has the positive annotations without ND, and `negated` the NOT annotations, both
    with merged and obsolete ids resolved. A gene may have an empty row. `outdated` says which ids
    were remapped or left out.
    """

    hierarchy: Hierarchy
    genes: Sequence[str]
    symbols: Sequence[str]
    direct: sparse.csr_array
    negated: sparse.csr_array
    key: str = ""
    resolver: GeneIndex | None = None
    outdated: Sequence[str] = ()

    @cached_property
    def propagated(self) -> sparse.csr_array:
        """The true-path rule: a gene has every ancestor of its terms."""
        return binary(self.direct @ self.hierarchy.ancestors)

    @cached_property
    def index(self) -> GeneIndex:
        return self.resolver or GeneIndex(self.genes, self.symbols)


def meanings(terms: Sequence[str], hierarchy: Hierarchy, report: Report) -> sparse.csr_array:
    """Ids as written by the live terms that they stand for. The report counts those not live."""
    rows, columns = [], []
    for row, term in enumerate(terms):
        places = hierarchy.live(term)
        rows += [row] * len(places)
        columns += places
        if term in hierarchy.index:
            continue
        if places:
            new = " ".join(hierarchy.terms[place] for place in places)
            report.warn("remapped merged or obsolete terms", f"{term} to {new}")
        elif term in hierarchy.replacements:
            report.warn("left out obsolete terms that have no replacement", term)
        else:
            report.warn("left out terms that the ontology lacks", term)
    return ones(rows, columns, (len(terms), len(hierarchy)))


def resolved(
    pairs: Iterable[Sequence[str]], genes: Mapping[str, int], hierarchy: Hierarchy, report: Report
) -> sparse.csr_array:
    """(gene, term) pairs as a matrix over live terms."""
    terms: dict[str, int] = {}
    places = [(genes[g], terms.setdefault(t, len(terms))) for g, t in pairs if g in genes]
    written = ones([g for g, _ in places], [t for _, t in places], (len(genes), len(terms)))
    return binary(written @ meanings(list(terms), hierarchy, report))


def from_rows(
    rows: RowColumns,
    masks: Sequence[NDArray[np.bool_]],
    genes: Sequence[str],
    hierarchy: Hierarchy,
    report: Report,
) -> list[sparse.csr_array]:
    """For each choice of rows, `genes` by live terms."""
    places = {gene: place for place, gene in enumerate(genes)}
    owners = np.array([places.get(g, -1) for g in rows.values("gene")], int)[rows.codes("gene")]
    masks, terms = [mask & (owners >= 0) for mask in masks], rows.codes("term")
    used = np.unique(terms[np.logical_or.reduce(masks)])
    live = meanings([rows.values("term")[code] for code in used], hierarchy, report)
    shape = len(genes), len(used)
    return [binary(ones(owners[m], used.searchsorted(terms[m]), shape) @ live) for m in masks]

"""Finding orthologues in a store: from a table, else from sequences, else by symbol."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from kg.graph.dataset import Dataset
from kg.graph.ontology.hierarchy import ones
from kg.graph.view import View
from kg.learning.metrics.scored_terms import keep, rows_of
from kg.prediction.evidence import orthology
from kg.prediction.evidence.listed_genes import ListedGenes, Organism, listed_genes, stated
from kg.prediction.evidence.sequences import bit_scores, by_place, sequences
from kg.progress import log
from kg.vocab import OL


class _Table(NamedTuple):
    """Orthologues: `groups` is group by gene, and `listed` is the table's column by gene."""

    dataset: Dataset
    genes: ListedGenes
    groups: sparse.csr_array
    listed: sparse.csr_array


class OrthologueFinder:
    """`named` are the datasets asked for, and `bridges` names those that were used."""

    def __init__(self, view: View, ours: Organism, named: Sequence[Dataset]) -> None:
        self._view, self._ours, self._named = view, ours, named
        self.bridges: list[str] = []

    @cached_property
    def _tables(self) -> list[_Table]:
        tables = []
        named = [dataset for dataset in self._named if dataset.kind == "orthologues"]
        for dataset in named or self._view.of_kind("orthologues"):
            members = stated(self._view, [dataset], OL.orthologue)
            genes, codes = listed_genes(self._view, dataset, [gene for _, gene in members])
            columns = stated(self._view, [dataset], OL.listedUnder)
            groups = _incidence([group for group, _ in members], codes, len(genes.ids))
            owners = [genes.place_of[gene] for gene, _ in columns]
            listed = _incidence([side for _, side in columns], owners, len(genes.ids))
            tables.append(_Table(dataset, genes, groups, listed))
        return tables

    def _by_tables(self, other: Organism) -> Iterator[tuple[Dataset, sparse.csr_array]]:
        for dataset, genes, groups, listed in self._tables:
            ours, theirs = (genes.fit(side.index, side.species) for side in (self._ours, other))
            if sides := orthology.sides_of(listed, ours, theirs):
                own, others = listed[list(sides)].toarray() > 0
                places = self._ours.admit(genes, own), np.where(others, theirs.places, -1)
                shape = self._ours.size, len(other.index.genes)
                yield dataset, orthology.by_groups(groups, *places, shape)

    def _loaded_sequences(self, organism: Organism) -> tuple[dict[int, str], list[str]]:
        """The organism's sequences by their genes' places, and the datasets that have any."""
        found, names = dict[int, str](), list[str]()
        for dataset in self._view.of_kind("sequences"):
            genes, residues = sequences(self._view, dataset)
            places, exact = genes.fit(organism.index, organism.species)
            if organism is self._ours and dataset in self._named:
                places, exact = self._ours.admit(genes), np.ones(len(places), bool)
            if own := by_place(np.where(exact, places, -1), residues):
                found, names = own | found, [*names, dataset.name]
        return found, names

    def orthologues(self, other: Organism) -> tuple[sparse.csr_array, sparse.csr_array, str]:
        """The pairs of orthologues, those that are only namesakes, and how they were found."""
        tables, width = list(self._by_tables(other)), len(other.index.genes)
        if tables := [(dataset, pairs) for dataset, pairs in tables if pairs.nnz]:
            names = [dataset.name for dataset, _ in tables]
            self.bridges += names
            pairs = none = sparse.csr_array((self._ours.size, width))
            for _, more in tables:
                more.resize(none.shape)
                pairs = pairs + more
            return pairs, none, f"by {' and '.join(names)}"
        if self._tables:
            log.warning(
                "No table of orthologues links %s to %s. If one should, load id tables for its "
                "kind of gene id.",
                self._ours.name,
                other.name,
            )
        (ours, own_names), (theirs, names) = map(self._loaded_sequences, (self._ours, other))
        named = orthology.by_symbol(self._ours.symbols, other.symbols)
        if not (ours and theirs):
            return sparse.csr_array(named.shape), named, "by symbol"
        self.bridges += own_names + names
        pairs = orthology.by_best_hits(bit_scores(self._view, ours, theirs, named.shape))
        # Namesakes stand in only where a sequence is missing.
        own_known, own_paired = _searched(self._ours, list(ours), pairs.sum(axis=1) > 0)
        known, paired = _searched(other, list(theirs), pairs.sum(axis=0) > 0)
        rows, columns = rows_of(named), named.indices
        settled = (own_known[rows] & known[columns]) | own_paired[rows] | paired[columns]
        return pairs, keep(named, ~settled), "by their sequences, or else by symbol"


def _searched(organism: Organism, places: list[int], paired: NDArray) -> tuple[NDArray, NDArray]:
    """For each gene, whether an accession of its symbol was searched with, and found a partner."""
    units = orthology.namesakes(organism.symbols)
    return np.isin(units, units[places]), np.isin(units, units[paired])


def _incidence(
    rows: Sequence[str], columns: Sequence[int] | NDArray, width: int
) -> sparse.csr_array:
    codes, distinct = pd.factorize(np.array(rows, object))
    return ones(codes, columns, (len(distinct), width))

"""The genes that a dataset of evidence names, and which annotated genes they are."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kg.formats.identifiers import USUAL
from kg.formats.triples import value_of
from kg.graph.annotations.gene_ids import BY_ID, GeneIndex, species_of
from kg.graph.dataset import Dataset
from kg.graph.view import View
from kg.prediction.evidence.orthology import Fit
from kg.vocab import OL


def stated(view: View, datasets: Sequence[Dataset], predicate: str) -> list[tuple[str, str]]:
    """Subjects and values as terms, in an order that does not depend on the store."""
    return sorted(
        (s, value) for s, value in view.solve("stated", datasets, property=predicate).rows
    )


class ListedGenes:
    """`nodes` are the genes' IRIs, and every other attribute has a cell for each of them."""

    def __init__(self, view: View, dataset: Dataset, nodes: Sequence[str]) -> None:
        # STRING has its links in one file and their genes' symbols in another.
        described = view.of_kind(dataset.kind) if dataset.kind == "interactions" else [dataset]
        self.nodes, self.ids = nodes, [USUAL.contract(node) for node in nodes]
        symbols, taxa = (dict(stated(view, described, link)) for link in (OL.symbol, OL.taxon))
        self.symbols = [value_of(symbols.get(node, '""')) for node in nodes]
        self.species = [species_of(USUAL.contract(taxa.get(node, ""))) for node in nodes]
        self._names = defaultdict(list)
        for node, name in stated(view, described, OL.knownAs):
            self._names[node].append(value_of(name))

    @cached_property
    def place_of(self) -> dict[str, int]:
        return {node: place for place, node in enumerate(self.nodes)}

    def may_be(self, species: set[str]) -> NDArray[np.bool_]:
        return np.array([not (own and species) or own in species for own in self.species], bool)

    def fit(self, index: GeneIndex, species: set[str]) -> Fit:
        """Any of a gene's ids outranks its symbol. Genes of another organism fit none."""
        places, exact = np.full(len(self.nodes), -1), np.zeros(len(self.nodes), bool)
        for n in np.flatnonzero(self.may_be(species)).tolist():
            names = self.ids[n], *self._names.get(self.nodes[n], ()), self.symbols[n]
            found = [match for match in map(index.resolve, names) if match.place is not None]
            if best := min(found, key=lambda match: match.how != BY_ID, default=None):
                places[n] = best.place
                exact[n] = "case" not in best.how and "synonym" not in best.how
        return Fit(places, exact)


def listed_genes(view: View, dataset: Dataset, nodes: Sequence[str]) -> tuple[ListedGenes, NDArray]:
    """The distinct genes, and each node's place among them."""
    codes, distinct = pd.factorize(np.array(nodes, object), sort=True)
    return ListedGenes(view, dataset, list(distinct)), codes


class Organism:
    """Its annotated genes, and after them those `added` by evidence, with places and symbols."""

    def __init__(self, name: str, index: GeneIndex, species: set[str]) -> None:
        self.name, self.index, self.species = name, index, species
        self.added: dict[str, tuple[int, str]] = {}

    @property
    def size(self) -> int:
        return len(self.index.genes) + len(self.added)

    @property
    def symbols(self) -> list[str]:
        """Genes without symbols may have them for ids."""
        added = ((gene, symbol) for gene, (_, symbol) in self.added.items())
        named = *zip(self.index.genes, self.index.symbols, strict=True), *added
        return [symbol or gene for gene, symbol in named]

    def admit(self, genes: ListedGenes, among: NDArray | bool = True) -> NDArray:
        """The genes' places, or -1. A gene of this organism that the annotations lack is added."""
        places = genes.fit(self.index, self.species).places
        possible = genes.may_be(self.species) & among
        # Where most names fit nothing, the rest are of other organisms or in ids that we lack.
        if 2 * (places[possible] >= 0).sum() >= possible.sum():
            for n in np.flatnonzero(possible & (places < 0)):
                name = genes.ids[n]
                if not self.index.matches(genes.symbols[n] or name):
                    places[n] = self.added.setdefault(name, (self.size, genes.symbols[n]))[0]
        return np.where(among, places, -1)

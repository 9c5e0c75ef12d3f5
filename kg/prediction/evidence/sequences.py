"""Loaded sequences by their genes, and how alike they are."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.formats.triples import value_of
from kg.graph.dataset import Dataset
from kg.graph.view import View
from kg.learning.metrics.scored_terms import score_matrix
from kg.prediction.evidence.listed_genes import ListedGenes, stated
from kg.vocab import OL


def sequences(view: View, dataset: Dataset) -> tuple[ListedGenes, list[str]]:
    def read() -> tuple[ListedGenes, list[str]]:
        held = dict(stated(view, [dataset], OL.sequence))
        return ListedGenes(view, dataset, list(held)), list(map(value_of, held.values()))

    return view.remembered(("sequences of genes", dataset.key), read)


def by_place(places: NDArray, residues: Sequence[str]) -> dict[int, str]:
    """The longest sequence of each gene."""
    pairs = sorted(zip(places.tolist(), residues, strict=True), key=lambda p: (p[0], len(p[1])))
    return {place: sequence for place, sequence in pairs if place >= 0}


def bit_scores(
    view: View, queries: dict[int, str], subjects: dict[int, str], shape: tuple[int, int]
) -> sparse.csr_array:
    """Gene by gene, for sequences that are given by their genes' places."""
    from kg.proteins.search.batches import Search, choose_program

    search = Search(choose_program(None), view.cache.workspace("protein searches"))
    hits = search(list(queries.values()), list(subjects.values()))
    rows, columns = np.array(list(queries)), np.array(list(subjects))
    return score_matrix(rows[hits["query"]], columns[hits.subject], hits.bits, shape)

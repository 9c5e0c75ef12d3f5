"""What the short lists of `kg predict` tell, beside lists that are chosen by score alone."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

import kg
from benchmarks.harness import Figure, store_with
from benchmarks.prediction import ANNOTATIONS, ONTOLOGIES
from kg.graph.ontology.hierarchy import binary, ones
from kg.learning.metrics.cafa import information_accretion
from kg.learning.metrics.scored_terms import (
    keep,
    most_specific,
    roots,
    rows_of,
    score_matrix,
    too_general,
    without,
)

METHOD = """
Of 50 random calls, 34 were plausible, 11 of them too broad to act on; 15 were not, and one was
of an unnamed protein. These labels are model-labelled.
"""


def by_score(scores, hierarchy, known, subsets):
    """An aspect's three best of the most specific terms with 0.1 and half of its best score."""
    rare = known.sum(axis=0) <= np.count_nonzero(np.diff(known.indptr)) / 4
    wanted = rare & ~too_general(hierarchy, subsets) & ~roots(hierarchy)
    scores = keep(scores, wanted[scores.indices])
    aspects = np.unique(hierarchy.aspects, return_inverse=True)[1]
    groups = rows_of(scores) * 3 + aspects[scores.indices]
    best = np.zeros(scores.shape[0] * 3)
    np.maximum.at(best, groups, scores.data)
    scores = keep(scores, scores.data >= best[groups] / 2)
    return most_specific(scores, hierarchy, threshold=0.1, limit=3)


def judged(calls, hierarchy, known, later, genes):
    """The new bits in these genes' correct calls, for each gene; and the calls' precision."""
    right = binary(calls[genes].multiply(later[genes]))
    news = without(binary(right @ hierarchy.ancestors), known[genes])
    bits = news @ information_accretion(known, hierarchy)
    return bits.mean(), right.nnz / calls[genes].nnz


def figures(scratch: Path) -> Iterator[Figure]:
    files = {"go": ONTOLOGIES[2014], "human": ANNOTATIONS[2014], "later": ANNOTATIONS[2019]}
    graph = kg.KnowledgeGraph(store_with(scratch, **files))
    view = graph.view()
    hierarchy, subsets = view.ontology().hierarchy(), view.ontology().subsets()
    old, new = (view.annotations(name).matrix(hierarchy) for name in ("human", "later"))
    places = {gene: place for place, gene in enumerate(old.genes)}
    shared = np.array([(places[g], row) for row, g in enumerate(new.genes) if g in places])
    later = ones(*shared.T, (len(old.genes), len(new.genes))) @ new.propagated
    genes = np.flatnonzero(np.diff(later.indptr) * np.diff(old.direct.indptr))

    def predicted(all_terms):
        table = kg.predict(graph, annotations="human", all_terms=all_terms).table
        pairs = table.gene.map(places), table.term.map(hierarchy.index)
        return score_matrix(*pairs, table.score, later.shape)

    plain = by_score(predicted(True), hierarchy, old.propagated, subsets)
    (bits, precision), (plain_bits, plain_precision) = (
        judged(calls, hierarchy, old.propagated, later, genes)
        for calls in (predicted(False), plain)
    )
    yield Figure(
        "Short lists, human 2014 to 2019: bits in correct calls for each gene, precision",
        f"{bits:.2f}, {precision:.3f}; by score alone {plain_bits:.2f}, {plain_precision:.3f}",
        "a quarter more bits, at no lower precision",
        "Both lists from one fitted model; bits are information accretion in 2014",
    )

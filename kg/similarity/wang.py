"""What each ancestor contributes to a term's meaning, in the measure of Wang et al. (2007)."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from kg.errors import InputError
from kg.graph.ontology.hierarchy import Hierarchy
from kg.learning.metrics.scored_terms import rows_of
from kg.learning.term_sets import Places, sizes

WEIGHTS = {"is_a": 0.8, "part_of": 0.6}
OTHER_WEIGHT = 0.7


def edge_weights(hierarchy: Hierarchy, weights: Mapping[str, float] | None) -> sparse.csr_array:
    """Child by parent. Where two relations join a pair, the heavier counts."""
    for relation, weight in (weights or {}).items():
        if relation not in hierarchy.edges:
            followed = ", ".join(hierarchy.edges)
            raise InputError(f"{relation} has a weight but is not followed. Weigh {followed}.")
        if not 0 < weight <= 1:
            raise InputError(f"The weight of {relation} is {weight}. Give one in (0, 1].")
    chosen = {**WEIGHTS, **(weights or {})}
    result = sparse.csr_array(hierarchy.ancestors.shape, dtype=np.float32)
    for relation, edges in hierarchy.edges.items():
        result = result.maximum(edges * np.float32(chosen.get(relation, OTHER_WEIGHT)))
    return result


def contributions(
    terms: Places, ancestors: sparse.csr_array, weights: sparse.csr_array
) -> sparse.csr_array:
    """For each term's row of `ancestors`, the greatest product of weights on a path up to each."""
    width = ancestors.shape[1]
    result = ancestors.sorted_indices()
    result.data[:] = 0
    cells = rows_of(result) * width + result.indices
    changed = np.searchsorted(cells, np.arange(len(terms)) * width + terms)
    result.data[changed] = 1
    while len(changed):
        steps = weights[result.indices[changed]]
        sources = np.repeat(changed, sizes(steps))
        reached = np.searchsorted(cells, cells[sources] - result.indices[sources] + steps.indices)
        before = result.data.copy()
        np.maximum.at(result.data, reached, before[sources] * steps.data)
        changed = np.flatnonzero(result.data > before)
    return result

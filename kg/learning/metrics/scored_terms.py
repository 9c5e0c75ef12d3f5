"""Scored terms as a sparse matrix, genes or proteins by terms, and what a hierarchy implies."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from kg.errors import InputError
from kg.graph.ontology.hierarchy import Hierarchy
from kg.vocab import DO_NOT_ANNOTATE

ROWS_PER_BLOCK = 2000


def score_matrix(
    rows: ArrayLike, columns: ArrayLike, scores: ArrayLike, shape: tuple[int, int]
) -> sparse.csr_array:
    """The scores at their places. A place that is named twice keeps its highest score."""
    places = np.asarray(rows, np.int64) * shape[1] + np.asarray(columns, np.int64)
    order = np.argsort(places)
    places = places[order]
    starts = np.flatnonzero(np.diff(places, prepend=-1))
    best = np.maximum.reduceat(np.asarray(scores, float)[order], starts)
    row, column = np.divmod(places[starts], shape[1])
    return sparse.csr_array((best, (row.astype(np.int32), column.astype(np.int32))), shape=shape)


def rows_of(matrix: sparse.csr_array) -> NDArray[np.intp]:
    """The row of each stored value."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def values_at(matrix: sparse.csr_array, rows: NDArray, columns: NDArray) -> NDArray:
    """The matrix's values at these places, of which there may be none."""
    return matrix[rows, columns] if len(rows) else np.zeros(0, matrix.dtype)


def keep(scores: sparse.csr_array, wanted: NDArray[np.bool_]) -> sparse.csr_array:
    """The matrix with only those of its stored values that are wanted."""
    starts = np.concatenate([[0], np.cumsum(wanted)])[scores.indptr].astype(scores.indices.dtype)
    return sparse.csr_array((scores.data[wanted], scores.indices[wanted], starts), scores.shape)


def without(scores: sparse.csr_array, unwanted: sparse.csr_array) -> sparse.csr_array:
    """The scores at the places that `unwanted` does not hold."""
    return sparse.csr_array(scores - scores.multiply(unwanted.astype(bool)))


def propagate(scores: sparse.csr_array, hierarchy: Hierarchy) -> sparse.csr_array:
    """Give each term the best score at or below it."""
    blocks = []
    for start in range(0, scores.shape[0], ROWS_PER_BLOCK):
        block = scores[start : start + ROWS_PER_BLOCK]
        above = hierarchy.ancestors[block.indices]
        source = rows_of(above)
        rows = rows_of(block)[source]
        blocks.append(score_matrix(rows, above.indices, block.data[source], block.shape))
    return sparse.vstack(blocks, format="csr") if blocks else scores


def best_of_each(groups: NDArray, scores: NDArray, limit: int) -> NDArray[np.bool_]:
    """Which scores are among the `limit` highest of their group. The earlier wins a tie."""
    order = np.lexsort((-scores, groups))
    ranks = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    best = np.zeros(len(order), bool)
    best[order] = ranks < limit
    return best


def check_listing(min_score: float | None, limit: int) -> None:
    if min_score is not None and not 0 <= min_score <= 1:
        raise InputError(f"The least score is {min_score}. Give one from 0 to 1.")
    if limit < 1:
        raise InputError(f"The limit is {limit}. Ask for at least one term.")


def most_specific(
    scores: sparse.csr_array, hierarchy: Hierarchy, *, threshold: float, limit: int | None = 5
) -> sparse.csr_array:
    """The few terms worth reading in each row.

    They score at least `threshold`, lie above no other such term and are no roots. Of those,
    each aspect keeps its `limit` best.
    """
    confident = keep(scores, scores.data >= threshold)
    implied = confident.astype(bool).astype(np.float32) @ hierarchy.ancestors
    # A term counts itself once, so a higher count means a confident term below it.
    chosen = without(confident, implied > 1)
    chosen = keep(chosen, ~roots(hierarchy)[chosen.indices])
    if limit is None:
        return chosen
    names, aspects = np.unique(hierarchy.aspects[chosen.indices], return_inverse=True)
    return keep(chosen, best_of_each(rows_of(chosen) * len(names) + aspects, chosen.data, limit))


def roots(hierarchy: Hierarchy) -> NDArray[np.bool_]:
    """Which terms have terms below them and none above."""
    above, below = np.diff(hierarchy.ancestors.indptr), np.diff(hierarchy.descendants.indptr)
    return (above == 1) & (below > 1)


def too_general(hierarchy: Hierarchy, subsets: Mapping[str, Sequence[str]]) -> NDArray[np.bool_]:
    """Which terms GO's rules allow no annotation to, by the ontology's subsets."""
    marked = set(subsets.get(DO_NOT_ANNOTATE, ()))
    return np.array([term in marked for term in hierarchy.terms], bool)

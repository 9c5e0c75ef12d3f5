"""Sets of terms, held as the rows of a sparse matrix."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.graph.annotations.matrix import AnnotationMatrix
from kg.learning.metrics.scored_terms import keep

Places = NDArray[np.integer]
Scores = NDArray[np.floating]


def sizes(sets: sparse.csr_array) -> Places:
    return np.diff(sets.indptr)


def used_terms(sets: sparse.csr_array) -> Places:
    """The columns that any row holds, in order."""
    used = np.zeros(sets.shape[1], bool)
    used[sets.indices] = True
    return np.flatnonzero(used)


def compact(sets: sparse.csr_array) -> tuple[Places, sparse.csr_array]:
    """The terms in use, and the sets over those columns alone."""
    terms = used_terms(sets)
    return terms, sets[:, terms]


def keep_terms(sets: sparse.csr_array, kept: NDArray[np.bool_]) -> sparse.csr_array:
    """The sets without the other terms. The shape stays."""
    return keep(sets, kept[sets.indices])


def aspect_members(annotations: AnnotationMatrix) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
    """Gene by aspect, whether the gene has a term there; and each term's aspect as a column."""
    names, aspect = np.unique(annotations.hierarchy.aspects, return_inverse=True)
    return annotations.direct @ np.eye(len(names), dtype=np.float32)[aspect] > 0, aspect


def overlap(first: sparse.csr_array, second: sparse.csr_array) -> Scores:
    """`first @ second.T`, dense. Sums run in term order, so swapping the two changes no digit."""
    shared, first = compact(first)
    second = second[:, shared]
    result = np.empty((first.shape[0], second.shape[0]), np.float32)
    # Strips of the dense side stay in the processor's cache.
    for start in range(0, second.shape[0], 128):
        strip = second[start : start + 128].toarray(order="F")
        result[:, start : start + 128] = first @ strip.T
    return result


def transposed(table: Scores) -> Scores:
    """A copy, made in strips that stay in the processor's cache."""
    result = np.empty(table.shape[::-1], table.dtype)
    for start in range(0, len(table), 128):
        result[:, start : start + 128] = table[start : start + 128].T
    return result


def ratio(part: Scores, whole: Scores) -> Scores:
    """`part / whole`, and 0 for 0 / 0. Overwrites both."""
    np.maximum(whole, np.finfo(whole.dtype).tiny, out=whole)
    return np.divide(part, whole, out=part)

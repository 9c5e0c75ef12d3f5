"""CAFA's protein-centric Fmax and Smin, as CAFA-evaluator computes them."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from kg.graph.ontology.hierarchy import Hierarchy, binary
from kg.learning.metrics.scored_terms import propagate, roots, rows_of, values_at
from kg.learning.term_sets import keep_terms

THRESHOLDS = np.arange(0.01, 1, 0.01)
COLUMNS = ["aspect", "genes", "fmax", "threshold", "precision", "recall", "coverage", "smin"]

_GENES_PER_BLOCK = 1024


def information_accretion(propagated: sparse.csr_array, hierarchy: Hierarchy) -> NDArray:
    """Bits that each term adds to its parents: -log2 P(term | all its parents), smoothed."""
    parents = hierarchy.parents
    inner = np.flatnonzero(np.diff(parents.indptr))
    with_parents = np.zeros(len(hierarchy), np.int64)
    for start in range(0, propagated.shape[0] if len(inner) else 0, _GENES_PER_BLOCK):
        block = propagated[start : start + _GENES_PER_BLOCK]
        # One bit a gene makes the intersection of the parents' genes a bitwise AND.
        word, bit = np.divmod(rows_of(block).astype(np.uint64), np.uint64(64))
        holders = np.zeros((len(hierarchy), _GENES_PER_BLOCK // 64), np.uint64)
        np.add.at(holders, (block.indices, word), np.uint64(1) << bit)
        shared = np.bitwise_and.reduceat(holders[parents.indices], parents.indptr[inner])
        with_parents[inner] += np.bitwise_count(shared).sum(axis=1, dtype=np.int64)
    with_term = np.bincount(propagated.indices, minlength=len(hierarchy))
    return np.maximum(0, np.log2((with_parents + 1) / (with_term + 1)))


def cafa_curves(
    truth: sparse.csr_array,
    scores: sparse.csr_array,
    hierarchy: Hierarchy,
    *,
    weights: NDArray | None = None,
    count_roots: bool = False,
) -> pd.DataFrame:
    """Precision, recall, F and S by aspect and threshold.

    `truth` and `scores` have the same rows, and are propagated here. A row counts in the aspects
    in which it has a true term. S is weighted by `weights`, by default the information accretion
    of the truth; F is unweighted.
    """
    true = binary(truth @ hierarchy.ancestors)
    made = propagate(scores, hierarchy)
    weights = information_accretion(true, hierarchy) if weights is None else weights
    counted = np.ones(len(hierarchy), bool) if count_roots else ~roots(hierarchy)
    curves = []
    for aspect in np.unique(hierarchy.aspects[true.indices]):
        inside = hierarchy.aspects == aspect
        judged = np.flatnonzero(true @ inside)
        answers, calls = (keep_terms(matrix[judged], inside & counted) for matrix in (true, made))
        curves.append(_curve(answers, calls, weights).assign(aspect=str(aspect)))
    return pd.concat(curves, ignore_index=True) if curves else pd.DataFrame(columns=["aspect"])


def best_points(curves: pd.DataFrame) -> pd.DataFrame:
    """One row per aspect: Fmax, the point at which it is reached, and Smin."""
    best = []
    for _, curve in curves.groupby("aspect"):
        point = curve.loc[curve.f.idxmax()]
        # CAFA leaves out the thresholds at which nothing is predicted.
        reached = curve[curve.coverage > 0] if curve.coverage.any() else curve
        best.append({**point, "fmax": point.f, "smin": reached.s.min()})
    return pd.DataFrame(best, columns=COLUMNS)


def _curve(true: sparse.csr_array, made: sparse.csr_array, weights: NDArray) -> pd.DataFrame:
    genes, levels = true.shape[0], len(THRESHOLDS) + 1
    rows = rows_of(made)
    right = values_at(true, rows, made.indices)
    cells = rows * levels + np.searchsorted(THRESHOLDS, made.data, side="right")

    def reaching(amounts: NDArray | None) -> NDArray:
        """Per gene and threshold, the sum over the terms that score at least that much."""
        by_level = np.bincount(cells, amounts, genes * levels).reshape(genes, levels)
        return np.cumsum(by_level[:, :0:-1], axis=1)[:, ::-1]

    called, hits = reaching(None), reaching(right)
    covered = (called > 0).sum(axis=0)
    precision = (hits / np.maximum(called, 1)).sum(axis=0) / np.maximum(covered, 1)
    recall = (hits / np.maximum(np.diff(true.indptr), 1)[:, None]).mean(axis=0)
    bits = weights[made.indices]
    remaining = (true @ weights).mean() - reaching(bits * right).mean(axis=0)
    misleading = reaching(bits * (1 - right)).mean(axis=0)
    return pd.DataFrame(
        {
            "genes": genes,
            "threshold": THRESHOLDS.round(2),
            "precision": precision,
            "recall": recall,
            "coverage": covered / genes,
            "f": f_measure(precision, recall),
            "s": np.hypot(remaining, misleading),
        }
    )


def f_measure(precision: NDArray, recall: NDArray) -> NDArray:
    """The harmonic mean, or 0 where both are 0."""
    return 2 * precision * recall / np.maximum(precision + recall, 1e-12)

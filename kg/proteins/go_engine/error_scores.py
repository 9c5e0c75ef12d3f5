"""GO Engine's error scores: how often each source is wrong about held-out proteins."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.graph.ontology.hierarchy import Hierarchy, binary
from kg.learning.calibration import Calibration
from kg.learning.metrics.scored_terms import keep, rows_of, values_at

# An error rate starts from this many cases' worth of the overall rate.
PRIOR_CASES = 10


def acceptable_terms(terms: sparse.csr_array, hierarchy: Hierarchy) -> sparse.csr_array:
    """The paper's rule: a prediction is right if it is a known term, or its parent or child."""
    return binary(terms + terms @ hierarchy.parents + terms @ hierarchy.parents.T)


def in_aspect(matrix: sparse.csr_array, hierarchy: Hierarchy, aspect: str) -> sparse.csr_array:
    return keep(matrix, (hierarchy.aspects == aspect)[matrix.indices])


def judged(
    calls: sparse.csr_array, acceptable: sparse.csr_array
) -> tuple[sparse.csr_array, NDArray]:
    """The calls for proteins that have answers, and whether each is right."""
    calls = keep(calls, np.diff(acceptable.indptr)[rows_of(calls)] > 0)
    return calls, values_at(acceptable, rows_of(calls), calls.indices) > 0


def error_rates(groups: NDArray, right: NDArray, count: int) -> NDArray:
    """The share of wrong cases in each group, drawn towards that of all."""
    overall = (np.sum(~right) + 1) / (len(right) + 2)
    wrong, cases = (
        np.bincount(groups[~right], minlength=count),
        np.bincount(groups, minlength=count),
    )
    return (wrong + PRIOR_CASES * overall) / (cases + PRIOR_CASES)


@dataclass(frozen=True, eq=False)
class ErrorCurves:
    """For each aspect, from a source's score to the share of its calls that were right."""

    curves: dict[str, Calibration]

    @classmethod
    def fit(
        cls, calls: sparse.csr_array, acceptable: sparse.csr_array, hierarchy: Hierarchy
    ) -> "ErrorCurves":
        curves = {}
        for aspect in map(str, np.unique(hierarchy.aspects[calls.indices])):
            made, right = judged(*(in_aspect(m, hierarchy, aspect) for m in (calls, acceptable)))
            if made.nnz:
                curves[aspect] = Calibration.fit(np.log(made.data), right)
        return cls(curves)

    def strengths(self, calls: sparse.csr_array, hierarchy: Hierarchy) -> sparse.csr_array:
        """-ln(error) for each call. Those of an aspect that was never validated are dropped."""
        values, aspects = np.zeros(calls.nnz), hierarchy.aspects[calls.indices]
        for aspect, curve in self.curves.items():
            inside = aspects == aspect
            values[inside] = -np.log1p(-curve(np.log(calls.data[inside])))
        return keep(
            sparse.csr_array((values, calls.indices, calls.indptr), calls.shape), values > 0
        )

"""How well predictions made from an old release foresaw a new one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from kg.graph.ontology.hierarchy import Hierarchy, binary
from kg.learning.metrics.cafa import f_measure, information_accretion
from kg.learning.metrics.scored_terms import propagate, rows_of, values_at, without
from kg.learning.term_sets import keep_terms

# The size of the most confident set of Tao et al. (2007).
TOP = 2704
SPECIFIC_SHARE = 0.05
_CURVE_POINTS = 300


@dataclass(frozen=True, eq=False)
class Foresight:
    """Direct annotations of the same genes, before and after.

    What the old release implies earns nothing and costs nothing.
    """

    before: sparse.csr_array
    after: sparse.csr_array
    hierarchy: Hierarchy

    @cached_property
    def known(self) -> sparse.csr_array:
        return binary(self.before @ self.hierarchy.ancestors)

    @cached_property
    def gained(self) -> sparse.csr_array:
        return binary(without(self.after @ self.hierarchy.ancestors, self.known))

    @cached_property
    def weights(self) -> NDArray:
        return information_accretion(self.known, self.hierarchy)

    @cached_property
    def specific(self) -> NDArray[np.bool_]:
        """Terms that few genes had; in a small set, those that at most one had."""
        counts = np.bincount(self.known.indices, minlength=len(self.hierarchy))
        return counts < max(SPECIFIC_SHARE * self.known.shape[0], 2)

    def judge(
        self, scores: sparse.csr_array, top: int = TOP
    ) -> tuple[dict[str, float], pd.DataFrame]:
        """The figures, and the precision-recall curve that pools all pairs by their information.

        Ties are broken at random. `top_precision` counts missing predictions as wrong.
        """
        made = without(propagate(scores, self.hierarchy), self.known)
        order = _ranked(made.data)
        rows, terms = rows_of(made)[order], made.indices[order]
        right, weights = values_at(self.gained, rows, terms), self.weights[terms]
        found = np.cumsum(right * weights)
        precision = found / np.maximum(np.cumsum(weights), 1e-9)
        recall = found / max((self.gained @ self.weights).sum(), 1e-9)
        figures = {
            "fmax": float(f_measure(precision, recall).max(initial=0)),
            "aupr": float(precision @ np.diff(recall, prepend=0)),
            "top_precision": float(right[self.specific[terms]][:top].sum() / top),
        }
        points = np.unique(np.geomspace(1, max(len(order), 1), _CURVE_POINTS).astype(int))
        points = points[points <= len(order)] - 1
        curve = {"score": made.data[order], "precision": precision, "recall": recall}
        table = pd.DataFrame({name: values[points] for name, values in curve.items()})
        return figures | self.matches(scores, top), table

    def matches(self, scores: sparse.csr_array, top: int) -> dict[str, float]:
        """The paper's count: the shares of the best specific predictions that the new release
        has exactly, as a parent of one of its terms, or only as a higher ancestor.
        """
        made = without(keep_terms(scores, self.specific), self.known)
        best = _ranked(made.data)[:top]
        rows, terms = rows_of(made)[best], made.indices[best]
        exact, parent, implied = (
            values_at(matrix, rows, terms) > 0
            for matrix in (self.after, self.after @ self.hierarchy.parents, self.gained)
        )
        kinds = {"exact": exact, "parent": parent & ~exact, "ancestor": implied & ~parent & ~exact}
        return {name: float(hits.sum() / max(len(best), 1)) for name, hits in kinds.items()}


def _ranked(scores: NDArray) -> NDArray:
    shuffled = np.random.default_rng(0).permutation(len(scores))
    return shuffled[np.argsort(-scores[shuffled], kind="stable")]

"""What every predictor returns, and which of its scores are shown."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.graph.annotations.matrix import AnnotationMatrix
from kg.learning.metrics.scored_terms import (
    keep,
    most_specific,
    roots,
    rows_of,
    score_matrix,
    without,
)

_SHARE_OF_BEST = 0.5


class Calls(NamedTuple):
    """Predicted pairs, as places in an annotation matrix. `evidence` is empty if not asked for."""

    genes: NDArray
    terms: NDArray
    scores: NDArray
    evidence: list[str]

    @classmethod
    def joined(cls, parts: Iterable["Calls"]) -> "Calls":
        calls = [cls(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0), []), *parts]
        return cls(
            np.concatenate([part.genes for part in calls]),
            np.concatenate([part.terms for part in calls]),
            np.concatenate([part.scores for part in calls]),
            [text for part in calls for text in part.evidence],
        )

    def matrix(self, shape: tuple[int, int]) -> sparse.csr_array:
        return score_matrix(self.genes, self.terms, self.scores, shape)


@dataclass(frozen=True, eq=False)
class Selection:
    """Keeps new, possible terms that score enough; with a `limit`, the most specific of them.

    `matrix` has all that is known of the genes. `forbidden` is taxon by term, and `taxa` gives
    each gene's row in it.
    """

    matrix: AnnotationMatrix
    least: float
    limit: int | None = None
    forbidden: sparse.csr_array | None = None
    taxa: NDArray | None = None
    terms: NDArray | None = None

    def within(self, terms: NDArray[np.bool_]) -> "Selection":
        return replace(self, terms=terms if self.terms is None else terms & self.terms)

    def allowed(self, genes: NDArray, scores: sparse.csr_array) -> sparse.csr_array:
        hierarchy = self.matrix.hierarchy
        barred = self.matrix.direct[genes] @ hierarchy.ancestors
        if (negated := self.matrix.negated[genes]).nnz:
            barred += negated @ hierarchy.descendants
        if self.forbidden is not None and self.taxa is not None:
            barred += self.forbidden[self.taxa[genes]]
        wanted = scores.data >= self.least
        if self.terms is not None:
            wanted &= self.terms[scores.indices]
        return without(keep(scores, wanted), barred)

    def shortened(self, scores: sparse.csr_array) -> sparse.csr_array:
        if self.limit is None:
            return scores
        # A doubtful term must not push out a far likelier one above it.
        hierarchy = self.matrix.hierarchy
        names, aspects = np.unique(hierarchy.aspects[scores.indices], return_inverse=True)
        groups = rows_of(scores) * len(names) + aspects
        best = np.zeros(scores.shape[0] * len(names))
        np.maximum.at(best, groups, scores.data * ~roots(hierarchy)[scores.indices])
        scores = keep(scores, scores.data >= _SHARE_OF_BEST * best[groups])
        return most_specific(scores, hierarchy, threshold=self.least, limit=self.limit)

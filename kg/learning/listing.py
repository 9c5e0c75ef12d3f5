"""Which of a predictor's scored terms are listed, for genes and for proteins."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.errors import InputError
from kg.graph.ontology.hierarchy import Hierarchy
from kg.learning.metrics.scored_terms import (
    keep,
    most_specific,
    roots,
    rows_of,
    score_matrix,
    without,
)

# CAFA's thresholds start here.
LOWEST_SCORE = 0.01
# In a gene's short list, a doubtful term must not push out a far likelier one above it.
SHARE_OF_BEST = 0.5
_DECIMALS = 4


def chosen_method(name: str, methods: Collection[str]) -> str:
    if name.lower() not in methods:
        raise InputError(f"There is no method {name}. Use {' or '.join(methods)}.")
    return name.lower()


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
class Listing:
    """Keeps new, possible terms that score enough; with a `limit`, an aspect's most specific ones.

    `forbidden` is taxon by term, and `taxa` gives each gene's row in it. `negated` and `known`
    are gene by term. Only `wanted` terms are listed, and a short list has no `vague` ones.
    """

    hierarchy: Hierarchy
    forbidden: sparse.csr_array
    taxa: NDArray
    negated: sparse.csr_array
    min_score: float
    limit: int | None = None
    known: sparse.csr_array | None = None
    wanted: NDArray | None = None
    vague: NDArray | None = None

    def within(self, terms: NDArray[np.bool_]) -> "Listing":
        return replace(self, wanted=terms if self.wanted is None else terms & self.wanted)

    def ruled_out(self, genes: NDArray) -> sparse.csr_array:
        """Gene by term: what a taxon constraint or a NOT denies, with all terms below."""
        barred = self.forbidden[self.taxa[genes]]
        if (negated := self.negated[genes]).nnz:
            barred += negated @ self.hierarchy.descendants
        return barred

    def discounted(self, genes: NDArray, scores: sparse.csr_array) -> sparse.csr_array:
        """Scores that include those of the terms below, less the share of ruled-out terms.

        Evidence of a nucleus is none of an organelle in a bacterium. What is left of a term's
        score is the least chance that it holds for another reason.
        """
        denied = sparse.csr_array(scores.multiply(self.ruled_out(genes).astype(bool)))
        if not denied.nnz:
            return scores
        hierarchy = self.hierarchy
        below_another = denied.astype(bool).astype(np.float32) @ hierarchy.parents.T
        topmost = without(denied, below_another)
        left = sparse.csr_array(without(scores, denied) - topmost @ hierarchy.ancestors)
        left.data = left.data.round(_DECIMALS)
        left.sort_indices()
        return keep(left, left.data > 0)

    def allowed(self, genes: NDArray, scores: sparse.csr_array) -> sparse.csr_array:
        """The scores of these genes, without what is doubtful, unwanted, impossible or known."""
        barred = self.ruled_out(genes)
        if self.known is not None:
            barred += self.known[genes] @ self.hierarchy.ancestors
        kept = scores.data >= self.min_score
        if self.wanted is not None:
            kept &= self.wanted[scores.indices]
        return without(keep(scores, kept), barred)

    def shortened(self, scores: sparse.csr_array, share_of_best: float = 0) -> sparse.csr_array:
        """The short list. Its terms have at least this share of their aspect's best score."""
        if self.limit is None:
            return scores
        if self.vague is not None:
            scores = keep(scores, ~self.vague[scores.indices])
        hierarchy = self.hierarchy
        names, aspects = np.unique(hierarchy.aspects[scores.indices], return_inverse=True)
        groups = rows_of(scores) * len(names) + aspects
        best = np.zeros(scores.shape[0] * len(names))
        np.maximum.at(best, groups, scores.data * ~roots(hierarchy)[scores.indices])
        scores = keep(scores, scores.data >= share_of_best * best[groups])
        return most_specific(scores, hierarchy, threshold=self.min_score, limit=self.limit)

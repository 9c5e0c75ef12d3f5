"""Which of a predictor's scored terms are listed, for genes and for proteins."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.errors import InputError
from kg.graph.annotations.go_rules import BINDING
from kg.graph.ontology.hierarchy import Hierarchy
from kg.learning.metrics.scored_terms import keep, roots, rows_of, score_matrix, values_at, without
from kg.learning.short_list import FROM_SCRATCH, Stakes, hedged
from kg.vocab import PROTEIN_BINDING

# CAFA's thresholds start here.
LOWEST_SCORE = 0.01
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
    """Keeps new, possible terms that score enough; with a `limit`, an aspect's most telling ones.

    `forbidden` is taxon by term, and `taxa` gives each gene's row in it. `negated` and `known`
    are gene by term. Only `wanted` terms are listed, and a short list has no `vague` ones.
    `bits` is what each term tells beyond its parents, by default one.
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
    bits: NDArray | None = None
    stakes: Stakes = FROM_SCRATCH

    def within(self, terms: NDArray[np.bool_]) -> "Listing":
        return replace(self, wanted=terms if self.wanted is None else terms & self.wanted)

    def ruled_out(self, genes: NDArray) -> sparse.csr_array:
        """Gene by term: what a taxon constraint or a NOT denies, with all terms below."""
        return self.forbidden[self.taxa[genes]] + self._refuted(genes)

    def _refuted(self, genes: NDArray) -> sparse.csr_array:
        negated = self.negated[genes]
        return negated @ self.hierarchy.descendants if negated.nnz else negated

    def _is_ruled_out(self, genes: NDArray, scores: sparse.csr_array) -> NDArray[np.bool_]:
        """For each score. A taxon forbids thousands of terms, too many to repeat for each gene."""
        rows, terms = rows_of(scores), scores.indices
        is_forbidden = values_at(self.forbidden, self.taxa[genes][rows], terms) > 0
        return is_forbidden | (values_at(self._refuted(genes), rows, terms) > 0)

    def discounted(self, genes: NDArray, scores: sparse.csr_array) -> sparse.csr_array:
        """Scores that include those of the terms below, less the share of ruled-out terms.

        Evidence of a nucleus is none of an organelle in a bacterium. What is left of a term's
        score is the least chance that it holds for another reason.
        """
        denied = keep(scores, self._is_ruled_out(genes, scores))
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
        kept = (scores.data >= self.min_score) & (scores.data > 0)
        kept &= ~self._is_ruled_out(genes, scores)
        if self.wanted is not None:
            kept &= self.wanted[scores.indices]
        if self.limit is not None:
            kept &= ~np.isin(scores.indices, self._bare_binding)
        scores = keep(scores, kept).sorted_indices()
        if self.known is None:
            return scores
        return without(scores, self.known[genes] @ self.hierarchy.ancestors)

    def shortened(self, scores: sparse.csr_array, genes: NDArray | None = None) -> sparse.csr_array:
        """The short list. What these genes are known to have is no news."""
        if self.limit is None:
            return scores
        dull = roots(self.hierarchy) if self.vague is None else roots(self.hierarchy) | self.vague
        dull[self._bare_binding] = True
        scores = keep(scores, ~dull[scores.indices] & (scores.data >= self.min_score))
        known = None if genes is None or self.known is None else self.known[genes]
        bits = np.ones(len(self.hierarchy)) if self.bits is None else self.bits
        return hedged(scores, self.hierarchy, bits, self.limit, known, self.stakes)

    @property
    def _bare_binding(self) -> list[int]:
        index = self.hierarchy.index
        return [index[term] for term in (BINDING, PROTEIN_BINDING) if term in index]

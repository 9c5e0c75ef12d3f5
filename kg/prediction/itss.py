"""ITSS (Tao et al. 2007): a gene's nearest neighbours by semantic similarity vote on new terms.

The paper compares terms within one aspect and does not say how aspects combine. Here a gene's
terms are pooled, unless one aspect is chosen.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.errors import InputError
from kg.graph.annotations.matrix import AnnotationMatrix
from kg.graph.ontology.hierarchy import Hierarchy, ones, row_of
from kg.learning.blocks import Neighbours, nearest
from kg.learning.listing import Calls, Listing
from kg.learning.metrics.scored_terms import rows_of, values_at
from kg.prediction.reasons import gene_name
from kg.similarity.information import descendant_content
from kg.similarity.reciprocal import THRESHOLD, ReciprocalPairs
from kg.similarity.terms import TermSimilarity

K = 4
MOST_NEIGHBOURS = 200
_MATCHES_NAMED = 3


@dataclass(frozen=True)
class Itss:
    """`k` neighbours vote. Pairs of terms less similar than `threshold` do not count."""

    k: int = K
    threshold: float = THRESHOLD

    def __post_init__(self) -> None:
        if not 1 <= self.k <= MOST_NEIGHBOURS:
            raise InputError(f"k is {self.k}. Give 1 to {MOST_NEIGHBOURS} neighbours.")
        if not 0 <= self.threshold <= 1:
            raise InputError(f"The threshold is {self.threshold}. Give one from 0 to 1.")

    @classmethod
    def given(cls, k: int | None, threshold: float | None) -> "Itss":
        """The paper's settings, but for those that are given."""
        return cls(K if k is None else k, THRESHOLD if threshold is None else threshold)

    def least_score(self, cutoff: int | None) -> float:
        """The score of a term with more than `cutoff` votes: by default, over three in four."""
        cutoff = 3 * self.k // 4 if cutoff is None else cutoff
        if not 0 <= cutoff < self.k:
            raise InputError(f"The cutoff is {cutoff}. With k = {self.k}, give 0 to {self.k - 1}.")
        return (cutoff + 1) / self.k


def lin(is_a: Hierarchy) -> TermSimilarity:
    """The paper's term similarity: Lin's, with information content from descendants."""
    return TermSimilarity(is_a, descendant_content(is_a))


def vote_shares(places: NDArray, direct: sparse.csr_array) -> sparse.csr_array:
    """Query by term: the share of its ranks that are filled by a gene with the term."""
    queries, ranks = np.nonzero(places >= 0)
    ballots = ones(queries, places[queries, ranks], (len(places), direct.shape[0]))
    votes = (ballots @ direct).astype(float)
    votes.data /= places.shape[1]
    return votes


def itss_calls(
    settings: Itss,
    similarity: TermSimilarity,
    direct: sparse.csr_array,
    genes: NDArray,
    listing: Listing,
    matrix: AnnotationMatrix,
    detail: int,
) -> Calls:
    """`detail` 1 names the neighbours that voted, and more also names the terms they share."""
    pairs = ReciprocalPairs(similarity, direct[genes], direct, settings.threshold)
    found = nearest(pairs, settings.k, query_groups=genes)
    allowed = listing.allowed(genes, vote_shares(found.places, direct))
    chosen = listing.shortened(allowed, genes)
    evidence = _evidence(chosen, found, direct, matrix) if detail else []
    rows = rows_of(chosen)
    if detail > 1:
        shared = {row: _shared(pairs, row, found, matrix) for row in np.unique(rows)}
        evidence = [f"{text}; {shared[row]}" for text, row in zip(evidence, rows, strict=True)]
    return Calls(genes[rows], chosen.indices, chosen.data, evidence)


def _evidence(
    chosen: sparse.csr_array, found: Neighbours, direct: sparse.csr_array, matrix: AnnotationMatrix
) -> list[str]:
    k, rows = found.places.shape[1], rows_of(chosen)
    asked = found.places[rows]
    voted = values_at(direct, asked.ravel(), np.repeat(chosen.indices, k)).reshape(-1, k) > 0
    voted &= asked >= 0
    texts: dict[tuple[int, bytes], str] = {}
    keys = [(row, votes.tobytes()) for row, votes in zip(rows.tolist(), voted, strict=True)]
    for key, votes in zip(keys, voted, strict=True):
        if key not in texts:
            voters = zip(found.places[key[0], votes], found.scores[key[0], votes], strict=True)
            names = [f"{gene_name(matrix, gene)} {score:.2f}" for gene, score in voters]
            texts[key] = f"{len(names)} of its {k} most similar genes have it ({', '.join(names)})"
    return [texts[key] for key in keys]


def _shared(pairs: ReciprocalPairs, row: int, found: Neighbours, matrix: AnnotationMatrix) -> str:
    """The gene's terms that did most to bring its neighbours near, the narrowest first."""
    hierarchy = matrix.hierarchy
    weights: dict[int, float] = {}
    for neighbour in found.places[row][found.places[row] >= 0]:
        for match in pairs.matches(row, neighbour):
            weights[match.query_term] = weights.get(match.query_term, 0) + match.similarity
    best = sorted(weights, key=lambda t: (-weights[t], len(row_of(hierarchy.descendants, t)), t))
    names = [hierarchy.labels[term] or hierarchy.terms[term] for term in best[:_MATCHES_NAMED]]
    return f"matched on {', '.join(names)}"

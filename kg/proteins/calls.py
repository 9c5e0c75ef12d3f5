"""Which scored terms are listed.

Both methods hand over calls as a table of `query term score evidence with_from hit`. `query` and
`term` are places, and `hit` is the label of the supporting row of the hits, or -1.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from kg.graph.ontology.hierarchy import Hierarchy
from kg.learning.metrics.scored_terms import most_specific, score_matrix, values_at, without

MIN_SCORE, LIMIT = 0.25, 5
# CAFA's thresholds start here.
LOWEST_SCORE = 0.01

ONLY_PRIOR = "frequent in related proteins and species"

Finder = Callable[[Sequence[str], Sequence[str]], pd.DataFrame]


@dataclass(frozen=True, eq=False)
class Listing:
    """`banned[bans[q]]` holds the terms that query `q` cannot have; `limit` is for each aspect.

    A short list has none of the `vague` terms.
    """

    hierarchy: Hierarchy
    banned: sparse.csr_array
    bans: Sequence[int]
    vague: NDArray
    all_terms: bool = False
    min_score: float = MIN_SCORE
    limit: int = LIMIT

    def part(self, start: int, stop: int) -> "Listing":
        return replace(self, bans=self.bans[start:stop])

    def allowed(self, scores: sparse.csr_array) -> sparse.csr_array:
        return without(scores, self.banned[list(self.bans)]) if self.banned.nnz else scores

    def shortlist(self, calls: pd.DataFrame) -> pd.DataFrame:
        """The most specific confident calls, among those that rest on the protein itself."""
        calls = calls[(calls.evidence != ONLY_PRIOR) & ~self.vague[calls.term]]
        places = calls["query"].to_numpy(), calls.term.to_numpy()
        scores = score_matrix(*places, calls.score, (len(self.bans), len(self.hierarchy)))
        chosen = most_specific(scores, self.hierarchy, threshold=self.min_score, limit=self.limit)
        return calls[values_at(chosen, *places) > 0]

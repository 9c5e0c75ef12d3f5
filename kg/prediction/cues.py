"""How often a term goes with what a gene already has."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.learning.metrics.scored_terms import rows_of
from kg.learning.term_sets import compact
from kg.prediction.snapshot import Snapshot, only_rows

# Imagined genes without the term, so that two of two counts for less than twenty of twenty.
_PSEUDOCOUNT = 2


class Strongest(NamedTuple):
    """For each pair: the best cue's share, that cue, and the evidence of all cues together."""

    share: NDArray
    cue: NDArray
    together: NDArray


@dataclass(frozen=True, eq=False)
class Cues:
    """One kind of cue, for some genes.

    `held` is gene by cue. `shares[cue, term]` is the share of the cue's `sizes` genes that have
    the term, and `places` says which of all the cues of this kind each one is.
    """

    held: sparse.csr_array
    shares: sparse.csr_array
    sizes: NDArray
    places: NDArray
    voters: int

    @classmethod
    def count(
        cls, held: sparse.csr_array, members: sparse.csr_array, votes: sparse.csr_array, voters: int
    ) -> "Cues":
        """`members` is cue by gene, and `votes` gene by term."""
        places, held = compact(held)
        members = members[places]
        sizes = np.diff(members.indptr)
        shares = members @ votes
        shares.data /= np.repeat(sizes + _PSEUDOCOUNT - 1, np.diff(shares.indptr))
        return cls(held, shares, sizes, places, voters)

    def of(self, genes: slice) -> "Cues":
        used, held = compact(self.held[genes])
        return Cues(held, self.shares[used], self.sizes[used], self.places[used], self.voters)

    def mean(self) -> NDArray:
        """Gene by term: the mean share over the gene's cues, rare cues weighted up."""
        weights = np.log((self.voters + 2) / (self.sizes + 1))[self.held.indices] ** 2
        rows = rows_of(self.held)
        weights = (weights / np.bincount(rows, weights)[rows]).astype(np.float32)
        shares = self.shares[self.held.indices]
        values = shares.data * np.repeat(weights, np.diff(shares.indptr))
        # Densifying adds up repeated cells, several times faster than a sparse product.
        layout = values, shares.indices, shares.indptr[self.held.indptr]
        return sparse.csr_array(layout, shape=(self.held.shape[0], shares.shape[1])).toarray()

    def strongest(self, genes: NDArray, terms: NDArray) -> Strongest:
        """The pairs come sorted by gene."""
        # Going cue by cue, not pair by pair, keeps the look-ups within one row at a time.
        bounds = np.searchsorted(genes, np.arange(self.held.shape[0] + 1))
        owners = rows_of(self.held)
        counts = np.diff(bounds)[owners]
        pairs = np.arange(counts.sum()) + np.repeat(bounds[owners + 1] - counts.cumsum(), counts)
        cues = np.repeat(self.held.indices, counts)
        # SciPy would scan a whole row for each value, and these rows are long.
        asked, columns = np.unique(terms, return_inverse=True)
        shares = self.shares[:, asked].toarray()[cues, columns[pairs]]
        # Positive floats sort as their bits do, so one maximum finds the share and its cue.
        best = np.zeros(len(genes), np.int64)
        np.maximum.at(best, pairs, shares.view(np.int32).astype(np.int64) << 32 | cues)
        share = (best >> 32).astype(np.int32).view(np.float32)
        return Strongest(share, best & 0xFFFFFFFF, np.bincount(pairs, shares**2, len(genes)))

    def tally(self, found: Strongest) -> tuple[NDArray, NDArray]:
        """How many of each best cue's genes have the term, and how many genes it has."""
        sizes = np.append(self.sizes, np.int64(0))[found.cue]
        return np.rint(found.share * (sizes + _PSEUDOCOUNT - 1)).astype(int), sizes


def count_cues(snapshot: Snapshot, genes: NDArray) -> dict[str, Cues]:
    """Every kind of cue that these genes have."""
    count = partial(Cues.count, votes=snapshot.votes, voters=int(snapshot.voters.sum()))
    return {
        "term": count(snapshot.direct[genes], snapshot.holders),
        **{
            kind: count(held[genes], only_rows(held, snapshot.voters).T.tocsr())
            for kind, held in snapshot.shared.items()
        },
    }

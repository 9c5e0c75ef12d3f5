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


class Shares(NamedTuple):
    """An entry for each of `size` pairs and each cue of its gene: that cue's share of the term."""

    size: int
    pair: NDArray
    cue: NDArray
    share: NDArray

    def strongest(self) -> Strongest:
        # Positive floats sort as their bits do, so one maximum finds the share and its cue.
        best, bits = np.zeros(self.size, np.int64), self.share.view(np.int32).astype(np.int64)
        np.maximum.at(best, self.pair, bits << 32 | self.cue)
        share = (best >> 32).astype(np.int32).view(np.float32)
        return Strongest(share, best & 0xFFFFFFFF, self.total(self.share**2))

    def total(self, values: NDArray) -> NDArray:
        """For each pair, the sum of a value that each entry has."""
        return np.bincount(self.pair, values, self.size)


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

    @property
    def weights(self) -> NDArray:
        """Rare cues count for more."""
        return np.log((self.voters + 2) / (self.sizes + 1)) ** 2

    def mean(self) -> NDArray:
        """Gene by term: the weighted mean share over the gene's cues."""
        weights, rows = self.weights[self.held.indices], rows_of(self.held)
        weights = (weights / np.bincount(rows, weights)[rows]).astype(np.float32)
        shares = self.shares[self.held.indices]
        values = shares.data * np.repeat(weights, np.diff(shares.indptr))
        # Densifying adds up repeated cells, several times faster than a sparse product.
        layout = values, shares.indices, shares.indptr[self.held.indptr]
        return sparse.csr_array(layout, shape=(self.held.shape[0], shares.shape[1])).toarray()

    def look_up(self, genes: NDArray, terms: NDArray) -> Shares:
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
        return Shares(len(genes), pairs, cues, shares)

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

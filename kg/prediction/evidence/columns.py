"""What other datasets say of a block of genes, as features of their candidate terms."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.graph.ontology.hierarchy import binary
from kg.learning.metrics.scored_terms import rows_of, values_at, without
from kg.prediction.evidence.borrowed import EXPERIMENT, SUPPORTS
from kg.prediction.snapshot import Snapshot

ORTHOLOGUES = "orthologues"

_FLOOR = np.float32(0.005)
# How far each support, in the order of SUPPORTS, makes a term a candidate.
_PRIORITIES = (3, 1.5, 1, 1)
_MOST_LENT = 300


class Column(NamedTuple):
    """A feature, the kind of evidence that it measures, and its value where that says nothing.

    One that `stands_alone` is a rough score in itself, for files too small to learn from.
    """

    kind: str
    values: NDArray
    silent: float = 0
    stands_alone: bool = False

    @classmethod
    def of_shares(cls, kind: str, shares: NDArray, stands_alone: bool = False) -> "Column":
        return cls(kind, np.log(shares + _FLOOR), float(np.log(_FLOOR)), stands_alone)


class _Votes(NamedTuple):
    """Gene by term: the neighbours that have it, by number, by weight and with hubs discounted."""

    count: sparse.csr_array
    share: sparse.csr_array
    focused: sparse.csr_array
    degree: NDArray


def _votes(network: sparse.csr_array, snapshot: Snapshot, genes: NDArray) -> _Votes:
    edges = network[genes]
    rows, hubs = rows_of(edges), np.diff(network.indptr)[edges.indices]

    def voted(weights: NDArray) -> sparse.csr_array:
        layout = weights.astype(np.float32), edges.indices, edges.indptr
        return sparse.csr_array(layout, edges.shape) @ snapshot.propagated

    def shares(weights: NDArray, doubt: float) -> sparse.csr_array:
        return voted(weights / (np.bincount(rows, weights) + doubt)[rows])

    focused = shares(edges.data**2 / np.sqrt(hubs + 1), 0.05)
    return _Votes(voted(np.ones(len(rows))), shares(edges.data, 1), focused, np.diff(edges.indptr))


class Outside:
    """`reached` says which genes any evidence speaks of, and `room` how many more candidates each
    needs for what its orthologues have.
    """

    def __init__(self, snapshot: Snapshot, genes: NDArray) -> None:
        self._snapshot, self._own = snapshot, snapshot.propagated[genes]
        self._votes = {kind: _votes(n, snapshot, genes) for kind, n in snapshot.networks.items()}
        self.reached, self.room = np.zeros(len(genes), bool), np.zeros(len(genes), int)
        for votes in self._votes.values():
            self.reached |= votes.degree > 0
        if "domain" in snapshot.shared:
            self.reached |= np.diff(snapshot.shared["domain"][genes].indptr) > 0
        self._lent: list[sparse.csr_array] = []
        if snapshot.lent is not None:
            self._links = snapshot.lent.links[genes]
            self._lent = [(self._links @ terms).sorted_indices() for terms in snapshot.lent.terms]
            new = without(sum(self._lent[1 : len(SUPPORTS)], self._lent[0]), self._own)
            self.room = np.minimum(np.diff(new.indptr), _MOST_LENT)
            self.reached |= self.room > 0

    def raise_priority(self, priority: NDArray) -> None:
        shares = [(votes.focused, 0.5) for votes in self._votes.values()]
        for share, weight in (*shares, *zip(self._lent, _PRIORITIES, strict=False)):
            priority[rows_of(share), share.indices] += weight * share.data

    def columns(self, rows: NDArray, terms: NDArray) -> list[Column]:
        columns = []
        for kind, votes in self._votes.items():
            count, share, focused = (matrix.toarray()[rows, terms] for matrix in votes[:3])
            expected = votes.degree[rows] * self._snapshot.frequency[terms]
            surprise = np.maximum(count * np.log((count + 1e-3) / (expected + 0.1)), 0)
            columns += [Column.of_shares(kind, share, True), Column.of_shares(kind, focused)]
            columns += [Column(kind, np.log1p(count)), Column(kind, np.log1p(surprise))]
            columns.append(Column("", np.log1p(votes.degree[rows])))
        return columns + (self._of_orthologues(rows, terms) if self._lent else [])

    def _of_orthologues(self, rows: NDArray, terms: NDArray) -> list[Column]:
        has = [values_at(lent, rows, terms) for lent in self._lent]
        tested = binary(self._lent[EXPERIMENT])
        offered, taken = np.diff(tested.indptr), tested.multiply(self._own).sum(axis=1)
        is_tested, agreement = has[EXPERIMENT] > 0, ((taken + 1) / (offered + 1))[rows]
        transfer = self._snapshot.transfer[terms]
        said = *np.log1p(has), is_tested, is_tested * agreement, is_tested * transfer
        context = self._links.sum(axis=1), np.log1p(offered), np.log1p(offered - taken)
        rough = np.max([w * part for w, part in zip(_PRIORITIES, has, strict=False)], axis=0)
        return [
            Column.of_shares(ORTHOLOGUES, rough / max(_PRIORITIES), True),
            *(Column(ORTHOLOGUES, values) for values in said),
            *(Column("", values[rows]) for values in context),
        ]

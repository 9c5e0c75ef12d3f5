"""The reciprocal-pairs similarity of Tao et al. (2007), between sets of terms.

Terms that are each other's best match pair up, pairs below a threshold are dropped, and the
score is twice the sum of the pairs' similarities over the sizes of both sets. The paper leaves
ties open: here a term prefers itself and then the lowest id, which keeps the score symmetric.

Whether `a` is the best match in one set for `b` does not depend on the other set. So each set
is written once as the pairs that it would accept, and the pairs that two sets both accept are
a sparse product. Sums of float32 values are exact in float64, so equal scores tie exactly.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from kg.errors import InputError
from kg.graph.ontology.hierarchy import row_of
from kg.learning.blocks import blocks_within, even_blocks, run_blocks
from kg.learning.metrics.scored_terms import rows_of
from kg.learning.term_sets import Places, Scores, compact, ratio, sizes
from kg.similarity.terms import TermSimilarity

THRESHOLD = 0.7

_TABLE_CELLS = 1 << 24
_ACCEPTED_PAIRS = 1 << 25
_CHOICE_CELLS = 1 << 19
_STRIP_CELLS = 1 << 17


class Match(NamedTuple):
    query_term: int
    reference_term: int
    similarity: float


class ReciprocalPairs:
    """A `Comparison` of query sets with reference sets, each a row over the hierarchy's terms."""

    def __init__(
        self,
        similarity: TermSimilarity,
        queries: sparse.csr_array,
        references: sparse.csr_array,
        threshold: float = THRESHOLD,
    ) -> None:
        if not 0 <= threshold <= (np.inf if similarity.measure == "resnik" else 1):
            raise InputError(f"The threshold is {threshold}. Give one from 0 to 1.")
        self.shape = queries.shape[0], references.shape[0]
        self._query_terms, self._queries = compact(queries)
        self._reference_terms, self._references = compact(references)
        self._close = _close_terms(similarity, self._query_terms, self._reference_terms, threshold)

    def blocks(self) -> Sequence[slice]:
        holders = np.bincount(self._references.indices, minlength=len(self._reference_terms))
        reach = np.bincount(
            rows_of(self._close), holders[self._close.indices], self._close.shape[0]
        )
        costs = np.minimum(reach, self.shape[1]) + sizes(self._close)
        return blocks_within(self._queries, costs, _ACCEPTED_PAIRS)

    def strips(self, block: slice) -> Iterator[Scores]:
        terms, queries = compact(self._queries[block])
        close = self._close[terms]
        preference = _preference(close, self._query_terms[terms], self._reference_terms)
        accepting = _accepted(self._references, preference.T.tocsr(), close.nnz).T.tocsr()
        accepted = _accepted(queries, preference, close.nnz)
        halves = sizes(queries) / 2, sizes(self._references) / 2
        values = close.data.astype(np.float64)
        for strip in even_blocks(queries.shape[0], _STRIP_CELLS // max(1, self.shape[1])):
            bounds = accepted.indptr[strip.start : strip.stop + 1]
            pairs = accepted.indices[bounds[0] : bounds[-1]]
            hits = accepting[pairs]
            # Densifying adds up repeated cells, several times faster than a sparse product.
            sums = sparse.csr_array(
                (
                    np.repeat(values[pairs], sizes(hits)),
                    hits.indices,
                    hits.indptr[bounds - bounds[0]],
                ),
                shape=(len(bounds) - 1, self.shape[1]),
            ).toarray()
            yield ratio(sums, halves[0][strip, None] + halves[1])

    def matches(self, query: int, reference: int) -> list[Match]:
        """The pairs behind one score, as places in the hierarchy, most similar first."""
        rows, columns = row_of(self._queries, query), row_of(self._references, reference)
        rows, columns = np.sort(rows), np.sort(columns)
        if not len(rows) or not len(columns):
            return []
        first, second = self._query_terms[rows], self._reference_terms[columns]
        table = self._close[rows].toarray()[:, columns]
        liking = table.view(np.int32).astype(np.int64) * 2 + (first[:, None] == second)
        choices, chosen_by = liking.argmax(axis=1), liking.argmax(axis=0)
        found = [
            Match(int(first[row]), int(second[column]), float(table[row, column]))
            for row, column in enumerate(choices)
            if chosen_by[column] == row and table[row, column] > 0
        ]
        return sorted(found, key=lambda match: -match.similarity)


def _close_terms(
    similarity: TermSimilarity, rows: Places, columns: Places, threshold: float
) -> sparse.csr_array:
    """The term table without the pairs that can never count."""
    tiles = []
    for aspect in np.unique(similarity.aspects[rows]):
        own, other = (np.flatnonzero(similarity.aspects[t] == aspect) for t in (rows, columns))
        parts = even_blocks(len(own), _TABLE_CELLS // max(1, len(other)))
        tiles += [(own[part], other) for part in parts]
    work = partial(_close_tile, similarity, rows, columns, threshold)
    # Small tiles together are less work than starting workers.
    small = len(rows) * len(columns) < _TABLE_CELLS
    found = map(work, tiles) if small else run_blocks(work, tiles, "Comparing terms")
    empty = sparse.csr_array((0, len(columns)), dtype=np.float32)
    order = np.concatenate([np.empty(0, np.intp), *(own for own, _ in tiles)])
    return sparse.vstack([empty, *found], format="csr")[np.argsort(order)]


def _close_tile(
    similarity: TermSimilarity,
    rows: Places,
    columns: Places,
    threshold: float,
    tile: tuple[Places, Places],
) -> sparse.csr_array:
    own, other = tile
    table = similarity.table(rows[own], columns[other]).ravel()
    cells = np.flatnonzero(table >= np.float32(threshold) if threshold else table > 0)
    row, column = np.divmod(cells, len(other))
    places = row.astype(np.int32), other[column].astype(np.int32)
    return sparse.csr_array((table[cells], places), shape=(len(own), len(columns)))


def _preference(close: sparse.csr_array, rows: Places, columns: Places) -> sparse.csr_array:
    """For each pair, one integer that is greater for the better match along a row or a column.

    From the top: the similarity's bits, whether the terms are the same, and the pair's number
    among `close`'s entries, inverted so that the lower id wins.
    """
    keys = close.data.view(np.uint32).astype(np.uint64) << 1
    keys |= rows[rows_of(close)] == columns[close.indices]
    keys <<= 32
    keys |= ~np.arange(close.nnz, dtype=np.uint32)
    return sparse.csr_array((keys, close.indices, close.indptr), shape=close.shape)


def _accepted(sets: sparse.csr_array, preference: sparse.csr_array, pairs: int) -> sparse.csr_array:
    """Set by pair: for each term on the other side, the pair with the set's best match for it."""
    width = preference.shape[1]
    numbers, counts = [np.empty(0, np.int32)], [np.zeros(1, np.int32)]
    step = max(1, _CHOICE_CELLS // max(1, width))
    best = np.zeros(step * width, np.uint64)
    for start in range(0, sets.shape[0], step):
        bounds = sets.indptr[start : start + step + 1]
        offers = preference[sets.indices[bounds[0] : bounds[-1]]]
        ends = offers.indptr[bounds - bounds[0]]
        cells = np.repeat(np.arange(len(ends) - 1) * width, np.diff(ends)) + offers.indices
        np.maximum.at(best, cells, offers.data)
        winners = np.flatnonzero(best[cells] == offers.data)
        best[cells] = 0
        numbers.append((~offers.data[winners].astype(np.uint32)).view(np.int32))
        counts.append(np.diff(np.searchsorted(winners, ends)).astype(np.int32))
    indices, indptr = np.concatenate(numbers), np.concatenate(counts).cumsum(dtype=np.int32)
    marks = np.ones(len(indices), bool)
    return sparse.csr_array((marks, indices, indptr), shape=(sets.shape[0], pairs))

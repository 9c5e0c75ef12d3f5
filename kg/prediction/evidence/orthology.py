"""Which genes of another organism are the orthologues of the genes here."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from kg.graph.ontology.hierarchy import binary, ones
from kg.learning.metrics.scored_terms import rows_of

# Of a table's column, at least this share must be an organism's genes for it to be that organism's.
_LEAST_FIT = 0.1
# Hits this near to the best count as best too, since isoforms and recent duplicates tie.
_NEAR_BEST = 0.95


class Fit(NamedTuple):
    """Each listed gene's place in one organism, or -1, and whether it fits as it was written."""

    places: NDArray
    exact: NDArray


def namesakes(symbols: Sequence[str]) -> NDArray:
    """A number for each gene, which the accessions of one symbol share."""
    return pd.factorize(np.array([s or n for n, s in enumerate(symbols)], object))[0]


def sides_of(listed: sparse.csr_array, ours: Fit, theirs: Fit) -> tuple[int, int] | None:
    """The columns of a table that hold the two organisms. `listed` is column by gene."""
    sizes = np.maximum(listed.sum(axis=1), 1)
    own, other = (
        np.where(
            listed @ (places >= 0) >= _LEAST_FIT * sizes, listed @ (1.0 * (places >= 0) + exact), 0
        )
        for places, exact in (ours, theirs)
    )
    both = np.outer(own, other)
    np.fill_diagonal(both, 0)
    return divmod(int(both.argmax()), len(both)) if both.any() else None


def by_groups(
    groups: sparse.csr_array, ours: NDArray, theirs: NDArray, shape: tuple[int, int]
) -> sparse.csr_array:
    """`groups` is group by listed gene, and the arrays give those genes' places, or -1."""
    own, other = (
        groups @ ones(np.flatnonzero(places >= 0), places[places >= 0], (len(places), size))
        for places, size in zip((ours, theirs), shape, strict=True)
    )
    return binary((own.T @ other).tocsr())


def by_best_hits(bits: sparse.csr_array) -> sparse.csr_array:
    """The pairs that are each other's best hits."""
    rows, columns = rows_of(bits), bits.indices
    best = np.maximum(bits.max(axis=1).toarray()[rows], bits.max(axis=0).toarray()[columns])
    mutual = bits.data >= _NEAR_BEST * best
    return ones(rows[mutual], columns[mutual], bits.shape)


def by_symbol(ours: Sequence[str], theirs: Sequence[str]) -> sparse.csr_array:
    """Namesakes, in any letter case."""
    codes, distinct = pd.factorize(np.array([s.casefold() or None for s in (*ours, *theirs)]))
    named = np.flatnonzero(codes >= 0)
    called = ones(named, codes[named], (len(codes), len(distinct)))
    return binary(called[: len(ours)] @ called[len(ours) :].T)


def shared_out(pairs: sparse.csr_array, ours: NDArray, theirs: NDArray) -> sparse.csr_array:
    """Genes by the other organism's symbols, in rows that add up to 1. Arrays are `namesakes`."""
    own, other = (ones(np.arange(len(n)), n, (len(n), n.max() + 1)) for n in (ours, theirs))
    links = binary(own @ (own.T @ pairs @ other)).astype(np.float32)
    links.data /= np.diff(links.indptr)[rows_of(links)]
    return links

"""An ontology's live terms and their closure, as sparse matrices for the learners."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from kg.graph.ontology.term_ids import TermResolver


def ones(rows: ArrayLike, columns: ArrayLike, shape: tuple[int, int]) -> sparse.csr_array:
    """A matrix with 1 at each of the places, however often it is named."""
    places = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    return binary(sparse.csr_array((np.ones(len(places[0]), np.float32), places), shape=shape))


def binary(matrix: Any) -> sparse.csr_array:
    """1 wherever a sparse matrix is positive, with sorted indices."""
    result = sparse.csr_array(matrix > 0).astype(np.float32)
    result.sort_indices()
    return result


def row_of(matrix: sparse.csr_array, row: int) -> NDArray[np.int32]:
    """The columns that a row holds."""
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """Terms in sorted order; every matrix is term by term, float32, and holds only ones.

    `aspects` are BP, MF and CC in GO, and empty elsewhere. `edges[relation][t]` holds the direct
    parents of `t`, and `ancestors[t]` holds `t` and all above it. `replacements` leads from a
    merged or obsolete id to its live terms, of which there may be none. `key` identifies the
    content, for caches, and `release` names it, for people.
    """

    terms: Sequence[str]
    labels: Sequence[str]
    aspects: NDArray[np.str_]
    edges: Mapping[str, sparse.csr_array]
    ancestors: sparse.csr_array
    replacements: Mapping[str, Sequence[str]]
    key: str = ""
    release: str = ""

    def __len__(self) -> int:
        return len(self.terms)

    @cached_property
    def index(self) -> dict[str, int]:
        return {term: place for place, term in enumerate(self.terms)}

    @cached_property
    def parents(self) -> sparse.csr_array:
        return binary(sum(self.edges.values(), sparse.csr_array(self.ancestors.shape)))

    @cached_property
    def descendants(self) -> sparse.csr_array:
        """Row `t` holds `t` and all below it."""
        return self.ancestors.T.tocsr()

    @cached_property
    def resolver(self) -> TermResolver:
        return TermResolver(partial(_meaning, self.index, self.replacements))

    def live(self, term: str) -> list[int]:
        """The places of the live terms that an id stands for; none if unknown or retired."""
        return [self.index[live] for live in self.resolver.live(term)]

    def locate(self, terms: Iterable[str]) -> NDArray[np.intp]:
        """The place of each id that a user gave, following merges and replacements."""
        return np.array([self.index[self.resolver.one(term)] for term in terms], np.intp)


def _meaning(
    live: Container[str], replacements: Mapping[str, Sequence[str]], term: str
) -> Sequence[str] | None:
    return (term,) if term in live else replacements.get(term)

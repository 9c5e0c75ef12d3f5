"""Similarity between sets of terms: genes, or the pooled terms of gene sets."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from kg.errors import InputError
from kg.graph.ontology.hierarchy import binary
from kg.learning.blocks import BLOCK_ROWS, Comparison, blocks_within, even_blocks
from kg.learning.term_sets import Scores, overlap, ratio, sizes, transposed, used_terms
from kg.similarity.reciprocal import THRESHOLD, ReciprocalPairs
from kg.similarity.terms import TermSimilarity, finite

COMBINATIONS = ("bma", "max", "average", "simgic", "reciprocal")

_TABLE_CELLS = 1 << 27
_RESULT_CELLS = 1 << 26
_STRIP_ROWS = 32
_STRIP_CELLS = 1 << 17


def compare_sets(
    similarity: TermSimilarity,
    queries: sparse.csr_array,
    references: sparse.csr_array,
    combine: str = "bma",
    threshold: float = THRESHOLD,
) -> Comparison:
    """Each query set against each reference set. An empty set scores 0."""
    if combine not in COMBINATIONS:
        raise InputError(f"Cannot combine by {combine!r}. Use one of {', '.join(COMBINATIONS)}.")
    if combine == "reciprocal":
        return ReciprocalPairs(similarity, queries, references, threshold)
    if combine == "simgic":
        return SharedContent(similarity, queries, references)
    return CombinedTerms(similarity, queries, references, combine)


class CombinedTerms:
    """The best-match average, the maximum or the mean of two sets' term similarities.

    Terms of different aspects score 0, so each aspect gets a table of its own.
    """

    def __init__(
        self,
        similarity: TermSimilarity,
        queries: sparse.csr_array,
        references: sparse.csr_array,
        combine: str,
    ) -> None:
        self.shape = queries.shape[0], references.shape[0]
        self._similarity, self._combine = similarity, combine
        self._queries, self._references = queries, references

    def blocks(self) -> Sequence[slice]:
        aspects = self._similarity.aspects
        # A table also needs a working row for each of its terms' ancestors.
        above = used_terms(self._similarity.ancestors[used_terms(self._references)])
        cells = np.bincount(aspects[above], minlength=aspects.max() + 1)[aspects]
        return blocks_within(self._queries, cells, _TABLE_CELLS, _most_rows(self.shape))

    def strips(self, block: slice) -> Iterator[Scores]:
        queries, references = self._queries[block], self._references
        own, other = sizes(queries).astype(np.float32), sizes(references).astype(np.float32)
        parts = self._by_aspect(queries, references)
        # Sums over the references' terms come reference by query, and the others the other way.
        theirs = np.zeros((len(other), len(own)), np.float32)
        if self._combine == "max":
            for part in parts:
                np.maximum(theirs, _maxima(*part), out=theirs)
            yield transposed(theirs)
        elif self._combine == "average":
            for part in parts:
                _add_sums(*part, theirs, np.add)
            yield ratio(transposed(theirs), own[:, None] * other)
        else:
            square = self._queries is references and len(own) == len(other)
            ours = theirs if square else np.zeros((len(own), len(other)), np.float32)
            for table, first, second in parts:
                _add_sums(table, first, second, theirs, np.maximum)
                if not square:
                    _add_sums(transposed(table), second, first, ours, np.maximum)
            for strip in even_blocks(len(own), 256):
                yield ratio(ours[strip] + theirs[:, strip].T, own[strip, None] + other)

    def _by_aspect(
        self, first: sparse.csr_array, second: sparse.csr_array
    ) -> Iterator[tuple[Scores, sparse.csr_array, sparse.csr_array]]:
        """The table of each aspect that both sides use, and the sets over its rows and columns."""
        aspects, rows, columns = self._similarity.aspects, used_terms(first), used_terms(second)
        for aspect in np.intersect1d(aspects[rows], aspects[columns]):
            own, other = (terms[aspects[terms] == aspect] for terms in (rows, columns))
            yield self._similarity.table(own, other), first[:, own], second[:, other]


class SharedContent:
    """SimGIC: the content of the ancestors that both sets have, over that of those either has."""

    def __init__(
        self, similarity: TermSimilarity, queries: sparse.csr_array, references: sparse.csr_array
    ) -> None:
        self.shape = queries.shape[0], references.shape[0]
        self._content = finite(similarity.content)
        self._queries = binary(queries @ similarity.ancestors)
        self._references = binary(references @ similarity.ancestors)

    def blocks(self) -> Sequence[slice]:
        return even_blocks(self.shape[0], _most_rows(self.shape))

    def strips(self, block: slice) -> Iterator[Scores]:
        weighted = self._queries[block].copy()
        weighted.data = self._content[weighted.indices]
        shared = overlap(weighted, self._references)
        own, other = self._queries[block] @ self._content, self._references @ self._content
        for strip in even_blocks(len(shared), _STRIP_ROWS):
            yield ratio(shared[strip], own[strip, None] + other - shared[strip])


def _most_rows(shape: tuple[int, int]) -> int:
    return min(BLOCK_ROWS, _RESULT_CELLS // max(1, shape[1]))


def _add_sums(
    table: Scores,
    first: sparse.csr_array,
    second: sparse.csr_array,
    result: Scores,
    operation: np.ufunc,
) -> None:
    """Over each second set's terms, add up their best matches, or all, in each first set."""
    # Sums of sums are exact in float64, which keeps the mean symmetric.
    precision = np.float64 if operation is np.add else np.float32
    second = second.astype(precision)
    for strip in even_blocks(first.shape[0], max(_STRIP_ROWS, _STRIP_CELLS // table.shape[1])):
        matches = _reduce_rows(table, first, strip, operation, precision)
        result[:, strip] += (second @ matches.T).astype(np.float32, copy=False)


def _maxima(table: Scores, first: sparse.csr_array, second: sparse.csr_array) -> Scores:
    best = _reduce_rows(table, first, slice(0, first.shape[0]), np.maximum, np.float32)
    return _reduce_rows(transposed(best), second, slice(0, second.shape[0]), np.maximum, np.float32)


def _reduce_rows(
    table: Scores, sets: sparse.csr_array, which: slice, operation: np.ufunc, precision: type
) -> Scores:
    """For each set, its terms' rows of the table reduced to one."""
    starts, counts = sets.indptr[which], np.diff(sets.indptr[which.start : which.stop + 1])
    # With the largest sets first, those that have an nth term are the first few.
    order = np.argsort(-counts, kind="stable")
    starts = starts[order]
    result: Scores = np.zeros((len(order), table.shape[1]), precision)
    for nth, having in enumerate(np.bincount(counts)[:0:-1].cumsum()[::-1].tolist()):
        operation(result[:having], table[sets.indices[starts[:having] + nth]], out=result[:having])
    return result[np.argsort(order)]

"""The few scored terms that are expected to tell most about a gene or a protein."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.graph.annotations.matrix import AnnotationMatrix
from kg.graph.ontology.hierarchy import Hierarchy, binary, ones
from kg.graph.view import View
from kg.learning.metrics.cafa import information_accretion
from kg.learning.metrics.scored_terms import best_of_each, keep, rows_of, values_at

# Being right is worth as much as this many bits, so that a long shot does not beat a sure call.
BITS_OF_BEING_RIGHT = 8
# What a wrong call costs in a hedged list.
BITS_OF_BEING_WRONG = 0.25
# A term repeats the list if less of what it tells is new, or if it shares more of its words.
_NEW_SHARE, _SHARED_WORDS = 0.3, 0.5
_FILLERS = frozenset({"of", "to", "in", "by", "activity"})


def term_bits(view: View, matrix: AnnotationMatrix) -> NDArray:
    """What each term tells beyond its parents, among these annotations."""
    return view.cached(
        ("information accretion", matrix.key),
        lambda: {"bits": information_accretion(matrix.propagated, matrix.hierarchy)},
    )["bits"]


def most_informative(
    scores: sparse.csr_array,
    hierarchy: Hierarchy,
    bits: NDArray,
    known: sparse.csr_array | None,
    limit: int,
    min_worth: float = 0,
) -> sparse.csr_array:
    """Up to `limit` terms for each row and aspect, none above another or nearly the same.

    They are picked in turn by their worth: the score, raised by the bits that the term and its
    ancestors add to the `known` terms and the earlier picks. The more specific wins a tie.
    """
    rows, terms = rows_of(scores), scores.indices
    implied = hierarchy.ancestors[terms]
    depth = np.diff(implied.indptr)
    if known is not None:
        held = binary(known @ hierarchy.ancestors)
        implied = keep(implied, values_at(held, rows[rows_of(implied)], implied.indices) == 0)
    size, (keys, facts) = np.int64(len(hierarchy)), _facts(rows, implied)
    own, untold = np.searchsorted(keys, rows * size + terms), bits[keys % size]
    names, aspects = np.unique(hierarchy.aspects, return_inverse=True)
    groups, words = rows * len(names) + aspects[terms], _words(hierarchy, terms)

    whole = facts @ untold
    chosen, is_open = np.zeros(len(terms), bool), np.diff(facts.indptr) > 0
    for _ in range(limit):
        news = facts @ untold
        worth = scores.data * (1 + news / BITS_OF_BEING_RIGHT)
        is_open &= (worth >= min_worth) & (news >= _NEW_SHARE * whole)
        if not len(left := np.flatnonzero(is_open)):
            break
        left = left[np.argsort(-depth[left], kind="stable")]
        picked = left[best_of_each(groups[left], worth[left], 1)]
        chosen[picked] = True
        told = facts[picked].indices
        untold[told] = 0
        is_picked = np.zeros(len(keys))
        is_picked[own[picked]] = 1
        is_open &= ~np.isin(own, told) & (facts @ is_picked == 0)
        left = np.flatnonzero(is_open)
        pick_of = np.zeros(groups.max() + 1, np.intp)
        pick_of[groups[picked]] = picked
        is_open[left] = ~_alike(words[left], words[pick_of[groups[left]]])
    return keep(scores, chosen)


def hedged(
    scores: sparse.csr_array, hierarchy: Hierarchy, bits: NDArray, limit: int
) -> sparse.csr_array:
    """Up to `limit` terms for each row and aspect, where a sure term may stand above a bold one.

    This suits a protein of which nothing is known: were the bold term wrong, all above it would be
    lost with it. Each pick adds the most expected bits, by making its ancestors surer than the
    earlier picks did. After the first, that must outweigh the risk of being wrong.
    """
    rows, terms = rows_of(scores), scores.indices
    keys, facts = _facts(rows, hierarchy.ancestors[terms])
    calls, weights = rows_of(facts), bits[keys % len(hierarchy)][facts.indices]
    names, aspects = np.unique(hierarchy.aspects, return_inverse=True)
    groups, words = rows * len(names) + aspects[terms], _words(hierarchy, terms)
    left = np.argsort(-np.diff(facts.indptr), kind="stable")
    chosen, sureness = np.zeros(len(terms), bool), np.zeros(len(keys))
    for turn in range(limit):
        gains = weights * np.maximum(scores.data[calls] - sureness[facts.indices], 0)
        worth = np.bincount(calls, gains, len(terms)) - BITS_OF_BEING_WRONG * (1 - scores.data)
        if not len(left := left[worth[left] > 0] if turn else left):
            break
        picked = left[best_of_each(groups[left], worth[left], 1)]
        chosen[picked] = True
        told = facts[picked]
        np.maximum.at(sureness, told.indices, scores.data[picked][rows_of(told)])
        pick_of = np.zeros(groups.max() + 1, np.intp)
        pick_of[groups[picked]] = picked
        left = left[~chosen[left] & ~_alike(words[left], words[pick_of[groups[left]]])]
    return keep(scores, chosen)


def _facts(rows: NDArray, implied: sparse.csr_array) -> tuple[NDArray, sparse.csr_array]:
    """The facts' keys, and call by fact. A fact is that a row has a term."""
    places = rows[rows_of(implied)] * np.int64(implied.shape[1]) + implied.indices
    keys, columns = np.unique(places, return_inverse=True)
    return keys, sparse.csr_array((implied.data, columns, implied.indptr), (len(rows), len(keys)))


def _words(hierarchy: Hierarchy, terms: NDArray) -> sparse.csr_array:
    """Term by word of its name."""
    used, which = np.unique(terms, return_inverse=True)
    columns: dict[str, int] = {}
    places = [
        (row, columns.setdefault(word, len(columns)))
        for row, term in enumerate(used)
        for word in hierarchy.labels[term].replace(",", " ").split()
        if word not in _FILLERS
    ]
    rows, words = np.reshape(places, (-1, 2)).T
    return ones(rows, words, (len(used), len(columns)))[which]


def _alike(one: sparse.csr_array, other: sparse.csr_array) -> NDArray[np.bool_]:
    shared = one.multiply(other).sum(axis=1)
    return shared > _SHARED_WORDS * (one.sum(axis=1) + other.sum(axis=1) - shared)

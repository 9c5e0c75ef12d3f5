"""The few scored terms that are expected to tell most about a gene or a protein."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.graph.annotations.matrix import AnnotationMatrix
from kg.graph.ontology.hierarchy import Hierarchy, ones
from kg.graph.view import View
from kg.learning.metrics.cafa import information_accretion
from kg.learning.metrics.scored_terms import best_of_each, keep, rows_of, values_at

# A term repeats the list if it shares more of its words with a listed one.
_SHARED_WORDS = 0.5
_FILLERS = frozenset({"of", "to", "in", "by", "activity"})


class Stakes(NamedTuple):
    """In bits: what being right earns beyond what the term tells, and what being wrong costs.

    With `always_one`, each aspect's best term is listed whatever its risk. A term stays above
    another listed one only if its score is higher by the `least_lead`.
    """

    right: float
    wrong: float
    always_one: bool = False
    least_lead: float = 0


# Of a protein nothing is known, so a long shot is better than silence.
FROM_SCRATCH = Stakes(right=0, wrong=0.25, always_one=True)


def term_bits(view: View, matrix: AnnotationMatrix) -> NDArray:
    """What each term tells beyond its parents, among these annotations."""
    return view.cached(
        ("information accretion", matrix.key),
        lambda: {"bits": information_accretion(matrix.propagated, matrix.hierarchy)},
    )["bits"]


def hedged(
    scores: sparse.csr_array,
    hierarchy: Hierarchy,
    bits: NDArray,
    limit: int,
    known: sparse.csr_array | None = None,
    stakes: Stakes = FROM_SCRATCH,
) -> sparse.csr_array:
    """Up to `limit` terms for each row and aspect, where a sure term may stand above a bold one.

    Each pick adds the most expected bits, by making its ancestors surer than the `known` terms and
    the earlier picks did. That must outweigh its risk. The more specific term wins a tie.
    """
    rows, terms, chances, size = rows_of(scores), scores.indices, scores.data, len(hierarchy)
    keys, facts = _facts(rows, hierarchy.ancestors[terms])
    calls, weights = rows_of(facts), bits[keys % size][facts.indices]
    own = (keys % size)[facts.indices] == terms[calls]
    weights = weights + stakes.right * own
    names, aspects = np.unique(hierarchy.aspects, return_inverse=True)
    groups, words = rows * len(names) + aspects[terms], _words(hierarchy, terms)
    left = np.argsort(-np.diff(facts.indptr), kind="stable")
    chosen, sureness = np.zeros(len(terms), bool), np.zeros(len(keys))
    if known is not None:
        sureness[values_at(known @ hierarchy.ancestors, *np.divmod(keys, size)) > 0] = 1
    for turn in range(limit):
        gains = weights * np.maximum(chances[calls] - sureness[facts.indices], 0)
        worth = np.bincount(calls, gains, len(terms)) - stakes.wrong * (1 - chances)
        if turn or not stakes.always_one:
            left = left[worth[left] > 0]
        if not len(left):
            break
        picked = left[best_of_each(groups[left], worth[left], 1)]
        chosen[picked] = True
        told = facts[picked]
        np.maximum.at(sureness, told.indices, chances[picked][rows_of(told)])
        pick_of = np.zeros(groups.max() + 1, np.intp)
        pick_of[groups[picked]] = picked
        left = left[~chosen[left] & ~_alike(words[left], words[pick_of[groups[left]]])]
    below = np.full(len(keys), -np.inf)
    implied = chosen[calls] & ~own
    np.maximum.at(below, facts.indices[implied], chances[calls[implied]])
    if stakes.least_lead:
        chosen &= chances - below[facts.indices[own]] >= stakes.least_lead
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

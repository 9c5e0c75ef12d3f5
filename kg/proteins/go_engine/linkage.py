"""Progressive single linkage (Xie et al. 2002), in time nearly linear in the number of links.

Errors are handled as strengths, -ln(error), so that multiplying errors is adding strengths.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from kg.graph.ontology.hierarchy import ones
from kg.learning.metrics.scored_terms import best_of_each, keep, rows_of, values_at
from kg.proteins.go_engine.levels import INPUT, TEXT

MAX_TERMS = 5
UNANNOTATED = TEXT + 1


@dataclass(frozen=True)
class Links:
    """Pairs of proteins, sorted by level; those of a level lie between two of the `bounds`."""

    first: NDArray
    second: NDArray
    bounds: NDArray

    @classmethod
    def of(cls, first: NDArray, second: NDArray, levels: NDArray[np.int16]) -> "Links":
        # A stable sort of 16-bit numbers is a radix sort.
        order = np.argsort(levels, kind="stable")
        return cls(first[order], second[order], np.searchsorted(levels[order], np.arange(TEXT + 1)))


@dataclass(frozen=True)
class Assigned:
    """Each protein's level and up to `MAX_TERMS` new terms, in slots whose strength is not 0.

    `origins` are the proteins whose input annotations the terms came from, or -1 for text.
    """

    levels: NDArray
    terms: NDArray
    strengths: NDArray
    origins: NDArray

    def record(
        self, proteins: NDArray, chosen: sparse.csr_array, origins: NDArray, level: int
    ) -> None:
        rows = rows_of(chosen)
        slots = proteins[rows], np.arange(chosen.nnz) - chosen.indptr[rows]
        self.terms[slots], self.strengths[slots], self.origins[slots] = (
            chosen.indices,
            chosen.data,
            origins,
        )
        self.levels[proteins[rows]] = level


def progressive_linkage(
    links: Links, inputs: sparse.csr_array, text: sparse.csr_array, level_errors: NDArray
) -> Assigned:
    """Annotate one aspect. `inputs` and `text` are proteins by terms, and hold strengths.

    Level by level, links merge the waiting proteins into clusters. A cluster that meets annotated
    proteins takes their terms and is broken up, and its members are sources from then on.
    """
    count = inputs.shape[0]
    slots = count, MAX_TERMS
    levels = np.where(np.diff(inputs.indptr) > 0, INPUT, UNANNOTATED).astype(np.int16)
    assigned = Assigned(
        levels, np.zeros(slots, np.int32), np.zeros(slots), np.full(slots, -1, np.int32)
    )
    clusters = np.arange(count, dtype=np.int32)
    for level, (start, stop) in enumerate(pairwise(links.bounds)):
        waiting = levels == UNANNOTATED
        first, second = links.first[start:stop], links.second[start:stop]
        if not (live := waiting[first] | waiting[second]).any():
            continue
        first, second = first[live], second[live]
        merged = connected_components(
            ones(clusters[first], clusters[second], (count, count)), False
        )[1]
        merged = merged[clusters]
        ends = np.concatenate([first, second])
        sources = np.flatnonzero(np.bincount(ends[~waiting[ends]], minlength=count))
        reached = np.bincount(merged[sources], minlength=count) > 0
        if len(members := np.flatnonzero(waiting & reached[merged])):
            pool, origins = _pool(sources, merged, inputs, assigned)
            chosen = _choose(pool, merged[members], _text_for(members, merged, text))
            chosen.data = _through(chosen.data, level_errors[level])
            came_from = values_at(origins, merged[members][rows_of(chosen)], chosen.indices)
            assigned.record(members, chosen, came_from, level)
        # A cluster is named after one of its members, so no name is that of an annotated protein.
        names = np.empty(count, np.int32)
        names[merged] = np.arange(count)
        clusters = np.where(levels == UNANNOTATED, names[merged], np.arange(count, dtype=np.int32))
    members = np.flatnonzero(levels == UNANNOTATED)
    chosen = _strongest(_text_for(members, clusters, text))
    assigned.record(members, chosen, np.full(chosen.nnz, -1), TEXT)
    return assigned


def _pool(
    sources: NDArray, clusters: NDArray, inputs: sparse.csr_array, assigned: Assigned
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Clusters by terms: the summed strength, and the origin of the strongest contribution."""
    given = inputs[sources]
    row, slot = np.nonzero(assigned.strengths[sources])
    owners, inherited = sources[rows_of(given)], (sources[row], slot)
    rows = clusters[np.concatenate([owners, sources[row]])]
    terms = np.concatenate([given.indices, assigned.terms[inherited]])
    strengths = np.concatenate([given.data, assigned.strengths[inherited]])
    origins = np.concatenate([owners, assigned.origins[inherited]])
    best = best_of_each(rows.astype(np.int64) * inputs.shape[1] + terms, strengths, 1)
    return (
        sparse.csr_array((strengths, (rows, terms)), inputs.shape),
        sparse.csr_array((origins[best], (rows[best], terms[best])), inputs.shape),
    )


def _text_for(members: NDArray, clusters: NDArray, text: sparse.csr_array) -> sparse.csr_array:
    """Each member's own text predictions or, if it has none, the best of its cluster's."""
    own = text[members]
    told = np.diff(own.indptr) > 0
    groups, shape = clusters[members], (text.shape[0], len(members))
    shares = 1 / np.bincount(groups[told])[groups[told]]
    mean = sparse.csr_array((shares, (groups[told], np.flatnonzero(told))), shape) @ own
    silent = np.flatnonzero(~told)
    return own + ones(silent, groups[silent], shape[::-1]) @ _strongest(mean)


def _choose(pool: sparse.csr_array, clusters: NDArray, text: sparse.csr_array) -> sparse.csr_array:
    """Each member's best terms: among its cluster's best, and those that its text lifts."""
    pooled = values_at(pool, clusters[rows_of(text)], text.indices)
    lifted = sparse.csr_array((pooled + text.data, text.indices, text.indptr), text.shape)
    return _strongest(_strongest(pool)[clusters].maximum(keep(lifted, pooled > 0)))


def _strongest(strengths: sparse.csr_array) -> sparse.csr_array:
    strengths.sort_indices()
    return keep(strengths, best_of_each(rows_of(strengths), strengths.data, MAX_TERMS))


def _through(strengths: NDArray, level_error: float) -> NDArray:
    """A transferred term is wrong if its sources are, or if the link misleads."""
    error = np.exp(-strengths)
    return -np.log(np.clip(error + level_error - error * level_error, 1e-12, 1 - 1e-6))

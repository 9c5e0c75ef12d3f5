"""Which significant terms only repeat another, and which term stands for them."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from kg.analysis.statistics import fisher
from kg.graph.ontology.hierarchy import Hierarchy, row_of
from kg.learning.term_sets import Places, sizes

SAME_GENES = 0.5
# A term many times larger is too vague to stand for its descendant.
MOST_BROADER = 10
# A descendant explains a term if it is this surely the richer part, and the rest shows no excess.
RICHER_P = 0.05
NO_EXCESS_P = 0.01


class Overlaps(NamedTuple):
    """Terms of one aspect, by the genes of the list and by those of the background."""

    terms: Places
    in_study: sparse.csr_array
    in_background: sparse.csr_array

    def of(self, terms: Places) -> "Overlaps":
        rows = self.terms.searchsorted(terms)
        return Overlaps(terms, self.in_study[rows], self.in_background[rows])


def heads_by_overlap(
    hierarchy: Hierarchy, overlaps: Overlaps, enriched: bool, largest_p: float
) -> dict[int, int]:
    """Each term's head. The terms are significant in one direction, and the best comes first.

    A term first gives way to a descendant that explains it. The head then takes the relatives that
    have mostly its genes, and the terms that it accounts for. An ancestor, or an unrelated term
    with mostly the same genes, is accounted for if it is not significant outside the head's genes;
    a descendant, if not among them.
    """
    terms, in_study, in_background = overlaps
    drawn, total = in_study.shape[1], in_background.shape[1]
    above = hierarchy.ancestors[terms][:, terms]
    below, side = above.T.tocsr(), "greater" if enriched else "less"
    hits, marked = sizes(in_study), sizes(in_background)
    heads = np.full(len(terms), -1)

    def explaining(term: int) -> int | None:
        parts = np.sort(row_of(below, term))
        parts = parts[(heads[parts] < 0) & (marked[parts] < marked[term])]
        if not len(parts):
            return None
        richer = fisher(hits[parts], marked[parts], hits[term], marked[term], side) <= RICHER_P
        for part in parts[richer]:
            rest = [hits[term] - hits[part]], [marked[term] - marked[part]]
            if fisher(*rest, drawn - hits[part], total - marked[part], side)[0] > NO_EXCESS_P:
                return int(part)
        return None

    for best in range(len(terms)):
        if heads[best] >= 0:
            continue
        head = best
        while (part := explaining(head)) is not None:
            head = part
        heads[[best, head]] = head
        free, own_hits, own_marked = heads < 0, hits[head], marked[head]
        both_hit, both_marked = _shared(in_study, head), _shared(in_background, head)
        shared, size = (both_hit, hits) if enriched else (both_marked, marked)
        alike = shared >= SAME_GENES * (size + size[head] - shared)
        wider, narrower = _marks(above, head), _marks(below, head)
        redundant = alike & (wider | narrower)

        apart = free & (wider | alike) & ~redundant
        rest = drawn - own_hits, total - own_marked
        outside = fisher((hits - both_hit)[apart], (marked - both_marked)[apart], *rest, side)
        redundant[apart] = outside > largest_p
        within = free & narrower & ~redundant & (marked * MOST_BROADER >= own_marked)
        inside = fisher(hits[within], marked[within], own_hits, own_marked, side)
        redundant[within] = inside > largest_p
        heads[free & redundant] = head
    return dict(zip(terms.tolist(), terms[heads].tolist(), strict=True))


def heads_by_leading_edge(
    hierarchy: Hierarchy, terms: Places, edges: sparse.csr_array, counts: Places
) -> dict[int, int]:
    """The same for a ranking, where `edges` are the terms' leading edges and `counts` their sizes.

    A term gives way to a descendant of at most half its size that has most of its leading edge.
    The head takes a relative that has half its leading edge in the head's, and an unrelated term
    if the two share half of what they have.
    """
    above = hierarchy.ancestors[terms][:, terms]
    below, size, heads = above.T.tocsr(), sizes(edges), np.full(len(terms), -1)
    for best in range(len(terms)):
        if heads[best] >= 0:
            continue
        parts = (heads < 0) & _marks(below, best) & (2 * counts <= counts[best])
        parts &= _shared(edges, best) > SAME_GENES * size[best]
        head = int(parts.argmax()) if parts.any() else best
        heads[[best, head]] = head
        shared = _shared(edges, head)
        narrower = _marks(below, head) & (counts * MOST_BROADER >= counts[head])
        related = (_marks(above, head) | narrower) & (shared >= SAME_GENES * size)
        alike = shared >= SAME_GENES * (size + size[head] - shared)
        heads[(heads < 0) & (related | alike)] = head
    return dict(zip(terms.tolist(), terms[heads].tolist(), strict=True))


def _marks(matrix: sparse.csr_array, row: int) -> "np.ndarray":
    marks = np.zeros(matrix.shape[1], bool)
    marks[row_of(matrix, row)] = True
    return marks


def _shared(sets: sparse.csr_array, row: int) -> Places:
    return (sets @ _marks(sets, row)).astype(int)

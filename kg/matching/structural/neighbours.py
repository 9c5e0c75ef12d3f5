"""How far the classes around two classes are matched with each other."""

from collections import Counter
from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.matching.lexical.index import row_products, weigh
from kg.matching.structural.repair import Pair
from kg.matching.terminology import Terminology

STEPS = 3
FADING = 0.5
FEW, LARGEST_FAMILY = 2, 400


def above(source: Terminology) -> list[list[int]]:
    """Each entity's parents, and the classes that its restrictions, domain and range name."""
    return [
        sorted({*e.parents, *e.domain, *e.range, *(link.filler for link in e.links)} - {-1, place})
        for place, e in enumerate(source.entities)
    ]


class Neighbourhood:
    """`up[a, b]` is 1 if b is one step above a, and less for each further step."""

    def __init__(self, source: Terminology) -> None:
        self.above = above(source)
        self.below: list[list[int]] = [[] for _ in self.above]
        for place, steps in enumerate(self.above):
            for step in steps:
                self.below[step].append(place)
        starts = np.cumsum([0, *map(len, self.above)])
        columns = np.array([step for steps in self.above for step in steps], np.int32)
        size = len(source), len(source)
        direct = sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), size)
        self.up = reached = direct
        for step in range(1, STEPS):
            reached = (reached @ direct).sign()
            self.up = self.up.maximum(reached * FADING**step)
        self.up = sparse.csr_array(self.up - sparse.diags_array(self.up.diagonal()))
        self.up.eliminate_zeros()
        self.down = self.up.T.tocsr()

    def is_root(self, place: int) -> bool:
        """Whether most of the source is close below an entity, so that to be there says nothing."""
        start, end = self.down.indptr[place : place + 2]
        return bool(end - start > max(len(self.above) / 2, FEW))

    def family(self, place: int) -> set[int]:
        """An entity and those a few steps below it."""
        start, end = self.down.indptr[place : place + 2]
        return {place, *self.down.indices[start:end].tolist()}


def agreement(
    source: Neighbourhood, target: Neighbourhood, matched: Sequence[Pair], pairs: np.ndarray
) -> NDArray[np.float64]:
    """For each pair, the cosine of its matched neighbours above and below; NaN if it has none.

    A neighbour of many says less than a neighbour of few.
    """
    known = np.array(matched, np.intp).reshape(-1, 2).T
    cosines = []
    for one, other in (source.up, target.up), (source.down, target.down):
        one, other = one[:, known[0]], other[:, known[1]]
        rarity = 1 / np.log2(2 + one.sum(axis=0) + other.sum(axis=0))
        for side in one, other:
            weigh(side, rarity)
        cosines.append(row_products(one, other, pairs))
    return np.array(cosines)


def parents_match(
    source: Terminology, target: Terminology, matched: Sequence[Pair], pairs: Sequence[Pair]
) -> NDArray[np.float64]:
    """For each pair, 1 if a parent of the one is matched with a parent of the other."""
    partner = dict(matched)
    parents = ((source.entities[a].parents, target.entities[b].parents) for a, b in pairs)
    return np.array(
        [any(partner.get(p) in theirs for p in ours) for ours, theirs in parents], float
    )


def relatives(source: Neighbourhood, target: Neighbourhood, matched: Sequence[Pair]) -> set[Pair]:
    """The unmatched pairs directly above or below a matched pair, in families of modest size."""
    taken = {pair[0] for pair in matched}, {pair[1] for pair in matched}
    found: set[Pair] = set()
    for one, other in matched:
        for ours, theirs in (source.above, target.above), (source.below, target.below):
            left = [place for place in ours[one] if place not in taken[0]]
            right = [place for place in theirs[other] if place not in taken[1]]
            if len(left) * len(right) <= LARGEST_FAMILY:
                found.update((a, b) for a in left for b in right)
    return found


def common_parents(
    source: Terminology, target: Terminology, matched: Sequence[Pair]
) -> dict[Pair, tuple[float, int]]:
    """Classes with several children that match each other: the share of those, and the number."""
    shared: Counter[Pair] = Counter()
    counts: tuple[Counter[int], Counter[int]] = Counter(), Counter()
    for one, other in matched:
        ours, theirs = source.entities[one].parents, target.entities[other].parents
        shared.update(product(ours, theirs))
        counts[0].update(ours)
        counts[1].update(theirs)
    # Dice's coefficient, with one child more so that small families score less.
    return {
        (one, other): (2 * count / (counts[0][one] + counts[1][other] + 1), count)
        for (one, other), count in shared.items()
        if count > 1 and source.entities[one].kind == target.entities[other].kind
    }

"""Order terms by expected gain: the chance of a yes times the terms that it would settle."""

import heapq
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kg.curation.ranking.ranker import Pick, best
from kg.graph.ontology.hierarchy import Hierarchy, row_of

EXPLORE_EVERY = 10
LOOK_AHEAD = 20


def reading_order(
    hierarchy: Hierarchy,
    chances: NDArray[Any],
    unsettled: NDArray[np.bool_],
    remote: NDArray[np.bool_],
    answered: int,
    count: int,
    offered: NDArray[np.bool_],
) -> list[Pick]:
    """The best `count` offered terms, each scored by what it adds to those before it.

    Every tenth term of a topic is one of the `remote` ones. The count goes on from the terms
    `answered` so far, so a curator who takes one term at a time explores as well.
    """
    below = hierarchy.descendants
    left = unsettled.astype(np.float32)
    gains = chances * (below @ left)
    queue = [(-gains[term], term) for term in best(gains, offered, LOOK_AHEAD * count).tolist()]
    elsewhere = iter(best(gains, offered & remote, LOOK_AHEAD * count).tolist())
    picks: dict[int, Pick] = {}

    def gain(term: int) -> float:
        return float(chances[term] * left[row_of(below, term)].sum())

    def most_promising() -> int | None:
        # Gains only fall, so one that still leads after an update is the best.
        while queue:
            _, term = heapq.heappop(queue)
            if term in picks:
                continue
            now = -gain(term), term
            if not queue or now <= queue[0]:
                return term
            heapq.heappush(queue, now)
        return None

    while len(picks) < count:
        due = (answered + len(picks) + 1) % EXPLORE_EVERY == 0
        apart = (term for term in elsewhere if term not in picks and left[term] > 0.9)
        far = next(apart, None) if due else None
        term = most_promising() if far is None else far
        if term is None:
            break
        picks[term] = Pick(term, gain(term), far is not None)
        left[row_of(below, term)] *= 1 - chances[term]
    return list(picks.values())

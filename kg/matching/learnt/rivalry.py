"""How a pair stands against the other candidates for its two entities."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kg.matching.learnt.features import Table, as_array
from kg.matching.selection import one_to_one
from kg.matching.structural.repair import Pair

# Log odds beyond this are all as good as certain.
CERTAIN = 8.0
ROUNDS = 8

Places = NDArray[np.intp]
Numbers = NDArray[np.float64]


class Rivalry:
    """The field after a first weighing. `matched` are its likely pairs, one to one.

    If an entity has one partner at most, its candidates share its chance. The shares are found by
    belief propagation. `duplicates` has a number for each entity of each source, and entities
    with the same number are not rivals.
    """

    def __init__(
        self,
        duplicates: Sequence[Sequence[int]],
        pairs: Sequence[Pair],
        log_odds: Numbers,
        known: Sequence[Pair],
    ) -> None:
        self._groups = [np.array(side, np.intp) for side in duplicates]
        scores = dict(zip(pairs, log_odds.clip(-CERTAIN, CERTAIN).tolist(), strict=True))
        self.matched = one_to_one({pair: s for pair, s in scores.items() if s > 0}, known)
        scores |= dict.fromkeys(known, CERTAIN)
        self._field, odds = as_array(list(scores)), np.exp(list(scores.values()))
        self._claims = [odds, odds]
        for side in (0, 1) * ROUNDS:
            self._claims[1 - side] = odds / (1 + self._rivals(side, self._field))

    def _rivals(self, side: int, places: Places) -> Numbers:
        """The odds that each pair's entity on this side belongs with some other partner."""
        return self._others(side, places, self._field, self._claims[side])

    def _others(self, side: int, places: Places, field: Places, values: Numbers) -> Numbers:
        """For each pair, the sum of `values` over its rivals in `field` on this side."""
        both, groups = np.vstack([field, places]), self._groups[1 - side]
        values = np.concatenate([values, np.zeros(len(places))])
        entities = both[:, side]
        alike = np.unique(entities * len(groups) + groups[both[:, 1 - side]], return_inverse=True)[
            1
        ]
        sums = np.bincount(entities, values)[entities] - np.bincount(alike, values)[alike]
        return np.asarray(np.maximum(sums[len(field) :], 0))

    def of_pairs(self, pairs: Sequence[Pair], log_odds: Numbers) -> Table:
        places, own = as_array(pairs), log_odds.clip(-CERTAIN, CERTAIN)
        odds = np.exp(own) / (1 + self._rivals(0, places)) / (1 + self._rivals(1, places))
        taken, others = (
            [self._others(side, places, field, np.ones(len(field))) for side in (0, 1)]
            for field in (as_array(self.matched), self._field)
        )
        return {
            "chance among its rivals": odds / (1 + odds),
            "other candidates": np.log1p(others).sum(axis=0),
            "has another match": np.sign(taken).sum(axis=0),
        }

"""How a pair stands against the other candidates for its two entities."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from kg.matching.learnt.features import Table, as_array
from kg.matching.selection import one_to_one
from kg.matching.structural.repair import Pair

# In log odds: the range within which differences count, and the lead at which a rival is ahead.
FAR, CLEAR = 6.0, 0.5


class Rivalry:
    """The field after a first weighing. `matched` are its likely pairs, one to one.

    A rival counts as far as it is ahead, so that equally good partners do each other no harm.
    """

    def __init__(
        self,
        sizes: tuple[int, int],
        pairs: Sequence[Pair],
        log_odds: NDArray[np.float64],
        known: Sequence[Pair],
    ) -> None:
        odds = dict(zip(pairs, log_odds.clip(-FAR, FAR).tolist(), strict=True))
        assigned = one_to_one(odds, known)
        odds |= dict.fromkeys(known, FAR)
        self.matched = [pair for pair in assigned if odds[pair] > 0]
        self._held = [np.full(size, -FAR) for size in sizes]
        self._best = [np.full(size, -FAR) for size in sizes]
        for side in 0, 1:
            self._held[side][as_array(assigned)[:, side]] = [odds[pair] for pair in assigned]
            np.maximum.at(self._best[side], as_array(list(odds))[:, side], list(odds.values()))

    def of_pairs(self, pairs: Sequence[Pair], log_odds: NDArray[np.float64], table: Table) -> Table:
        """`table` has the other features of these pairs."""
        places, own = as_array(pairs), log_odds.clip(-FAR, FAR)
        held, best = (
            np.array([odds[side][places[:, side]] for side in (0, 1)])
            for odds in (self._held, self._best)
        )
        behind = np.maximum(held - own, 0)
        ahead = np.minimum(behind / CLEAR, 1)
        # A term with the very label and no better partner is a duplicate, unless it lies apart.
        is_duplicate = (table.get("same label", 0) > table["classes above are unrelated"]) & (
            behind.min(axis=0) == 0
        )
        features = {
            "another pair is ahead": ahead.max(axis=0),
            "lead of the other pair": behind.max(axis=0),
            "chance of the other pairs": (ahead / (1 + np.exp(-held))).sum(axis=0),
            "not the first choice": np.clip((best - own) / CLEAR, 0, 1).sum(axis=0),
        }
        return {name: column * ~is_duplicate for name, column in features.items()}

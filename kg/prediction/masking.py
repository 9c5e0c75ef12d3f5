"""Hiding part of a file, so that what is hidden resembles what curators will add later."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kg.prediction.evidence.record import Evidence
from kg.prediction.records import Records

_HIDDEN, _HIDDEN_FAR_BACK = 0.3, 0.65


class Mask(NamedTuple):
    """The rows to hide, and the day after which other organisms' rows are hidden too."""

    hidden: NDArray
    last_day: float = np.inf

    def emptying(self, genes: NDArray, records: Records) -> "Mask":
        return self._replace(hidden=self.hidden | np.isin(records.gene, genes))


def masks_of(records: Records, evidence: Evidence) -> list[Mask]:
    """The first is the one to calibrate on.

    Hiding the newest rows teaches what curators add, hiding batches of undated rows with them
    teaches what pipelines add, and hiding random papers or terms teaches what belongs together.
    """
    drawn = [Mask(records.drawn_papers(_HIDDEN, 1)), Mask(records.drawn_terms(_HIDDEN, 2))]
    if not records.dated:
        return [Mask(records.drawn_terms(_HIDDEN, 0)), *drawn]

    def rolled_back(share: float, seed: int) -> Mask:
        hidden = records.latest(share)
        last_day = records.day[~hidden].max()
        if evidence.borrowed is not None:
            # Pipelines' copies from orthologues have no dates, but they too came bit by bit.
            hidden |= records.copied & (records.day == 0) & records.drawn_papers(share, seed)
        return Mask(hidden, last_day)

    newest = rolled_back(_HIDDEN, 0)
    batches = (records.day == 0) & records.drawn_batches(_HIDDEN, 4)
    everything = newest._replace(hidden=records.latest(_HIDDEN) | batches)
    return [newest, *drawn, rolled_back(_HIDDEN_FAR_BACK, 3), everything]

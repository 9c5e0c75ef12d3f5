"""The running sum of Subramanian et al. (2005), whose extreme is a set's enrichment score."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kg.learning.term_sets import Places

Floats = NDArray[np.float64]


class Peaks(NamedTuple):
    """Each set's score, and at which of its members the running sum is furthest from zero."""

    scores: Floats
    members: Places


def steps(weights: Floats, ranks: Places) -> tuple[Floats, Floats]:
    """The running sum just before and just after each member. A row has one set's sorted ranks."""
    size = ranks.shape[1]
    rises = weights[ranks]
    rises[~rises.any(axis=1)] = 1
    after = rises.cumsum(axis=1)
    totals = after[:, -1:].copy()
    after /= totals
    after -= (ranks - np.arange(size)) / max(1, len(weights) - size)
    rises /= totals
    return after - rises, after


def peaks(weights: Floats, ranks: Places) -> Peaks:
    before, after = steps(weights, ranks)
    rows, top, bottom = np.arange(len(ranks)), after.argmax(axis=1), before.argmin(axis=1)
    high, low = after[rows, top], before[rows, bottom]
    return Peaks(np.where(high > -low, high, low), np.where(high > -low, top, bottom))

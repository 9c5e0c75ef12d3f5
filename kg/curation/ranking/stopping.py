"""How many yeses are left, from a simple random sample of the unread terms.

The interval inverts the hypergeometric distribution, so it owes nothing to the ranker, and
holds even if a whole branch has been missed.
"""

from bisect import bisect_left
from math import ceil, log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kg.curation.ledger.inheritance import UNREAD, UNSURE, YES, Labels, Places, is_open

CONFIDENCE = 0.95
SAMPLE_SIZE = 200
_TAIL = (1 - CONFIDENCE) / 2


class Estimate(NamedTuple):
    """The yeses still to be found, and an interval that holds that number 95 times in 100."""

    remaining: int
    low: int
    high: int


def draw(population: NDArray[np.bool_], size: int, seed: int | None = None) -> Places:
    terms = np.flatnonzero(population)
    return np.random.default_rng(seed).choice(terms, min(size, len(terms)), replace=False)


def bounds(population: int, size: int, yes: int) -> tuple[int, int]:
    """The least and the most yeses that a population can plausibly hold, given a sample."""
    log_factorial = np.concatenate([[0], np.cumsum(np.log(np.arange(1, population + 1)))])

    def ways(of: int, chosen: Places | int) -> NDArray[np.float64]:
        return log_factorial[of] - log_factorial[chosen] - log_factorial[of - chosen]

    # scipy.stats has this distribution, and takes a second to import.
    def at_most(count: int, total: int) -> float:
        hits = np.arange(max(0, size - population + total), min(count, total) + 1)
        logs = ways(total, hits) + ways(population - total, size - hits) - ways(population, size)
        return float(np.exp(logs).sum())

    totals = range(yes, population - (size - yes) + 1)
    low = bisect_left(totals, True, key=lambda total: 1 - at_most(yes - 1, total) > _TAIL)
    beyond = bisect_left(totals, True, key=lambda total: at_most(yes, total) <= _TAIL)
    return totals[low], totals[beyond - 1]


def estimate(
    labels: Labels, population: NDArray[np.bool_], sample: Places, *, unsampled: int = 0
) -> Estimate | None:
    """What is left of the terms that were unread at the draw; None until the sample is read.

    An unsure in the sample counts as a no for the lower bound and as a yes for the upper. Terms
    that became unread later had no chance to be drawn, so all of them may be a yes; `unsampled`
    counts those that `population` includes by mistake.
    """
    drawn = labels[sample]
    if not len(drawn) or (drawn == UNREAD).any():
        return None
    yes, unsure = (int(np.count_nonzero(drawn == answer)) for answer in (YES, UNSURE))
    size = max(int(population.sum()), len(drawn))
    found = int(np.count_nonzero(labels[population] == YES))
    outside = int(np.count_nonzero((labels == UNREAD) & ~population)) + unsampled
    room = int(np.count_nonzero(is_open(labels)))
    point = round(size * yes / max(len(drawn) - unsure, 1))
    low, high = bounds(size, len(drawn), yes)[0], bounds(size, len(drawn), yes + unsure)[1]
    point, low, high = (max(total - found, 0) for total in (min(max(point, low), high), low, high))
    return Estimate(min(point, room), min(low, room), min(high + outside, room))


def sample_needed(unread: int, found: int, recall: float) -> int:
    """A size at which a sample without a yes shows that recall is at least this."""
    tolerated = int(found * (1 - recall) / recall) + 1
    if tolerated >= unread:
        return 0
    return min(ceil(log(_TAIL) / log(1 - tolerated / unread)), unread)

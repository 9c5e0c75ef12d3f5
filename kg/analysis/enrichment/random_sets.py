"""The enrichment scores of random sets, with enough extreme ones to show the tail.

The first sets are drawn evenly. Each later round draws sets that resemble the most extreme so far
(the cross-entropy method), and a set counts for as much less as that made it likelier (importance
sampling). So thousands of sets reach a chance of one in a million, however uneven the weights are.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from kg.analysis.enrichment.running_sum import Floats, peaks
from kg.learning.term_sets import Places

RAREST = 1e-6
_EVEN_SETS = 4_000
# Each round imitates the sets that are this rare among all.
_ROUNDS = (2e-2, 2e-3, 2e-4, 2e-5, 2e-6)
_SETS_PER_ROUND = 900
# A few genes at the very top score high, and so do many a little up. One average fits neither.
_KINDS = 3
_BINS_PER_END = 11
_SHUFFLES = 200
_PRIOR_SETS = 2
_CELLS_AT_ONCE = 50_000


class Sample(NamedTuple):
    """Random sets' scores, and the share of all sets that each stands for."""

    scores: Floats
    shares: Floats


def random_scores(weights: Floats, sizes: Places) -> list[Sample]:
    """A sample for each size. The seed is fixed, so that a ranking always gets the same answer."""
    total, draw = len(weights), np.random.default_rng(0)
    near_end = np.geomspace(1, total / 2, _BINS_PER_END).round().astype(int)
    edges = np.unique(np.r_[0, near_end, total - near_end, total])
    shuffles = np.tile(np.arange(total, dtype=np.int32), (_SHUFFLES, 1))
    for start, end in pairwise(edges):
        shuffles[:, start:end] = draw.permuted(shuffles[:, start:end], axis=1)
    return [_Sampler(weights, size, edges, shuffles).sample() for size in sizes]


class _Sampler:
    """The genes lie in bins, which are finest at the ends. A bin's genes are equally likely.

    Each row of `shuffles` has all ranks, shuffled within their bins.
    """

    def __init__(self, weights: Floats, size: int, edges: Places, shuffles: Places) -> None:
        self._weights, self._size, self._draw = weights, size, np.random.default_rng(size)
        self._starts, self._widths, self._shuffles = edges[:-1], np.diff(edges), shuffles
        self._even = np.full(len(self._widths), size / len(weights))
        self._scores, self._peaks = np.empty(0), np.empty(0, np.intp)
        self._counts = np.empty((0, len(self._widths)))
        # For each draw, the log of how often it gives a set is `counts @ odds + offset`.
        self._odds, self._offsets = list[Floats](), list[float]()

    def sample(self) -> Sample:
        self._add(self._even, _EVEN_SETS)
        for rarity in _ROUNDS:
            shares = self._shares()
            for chances in self._like(1, shares, rarity) + self._like(-1, shares, rarity):
                self._add(chances, _SETS_PER_ROUND // _KINDS)
        return Sample(self._scores, self._shares())

    def _add(self, chances: Floats, wanted: int) -> None:
        """About `wanted` sets, in which a gene of each bin has that chance."""
        counts = self._bin_counts(chances, wanted)
        self._counts = np.vstack([self._counts, counts])
        batches = np.array_split(counts, 1 + len(counts) * self._size // _CELLS_AT_ONCE)
        found = [peaks(self._weights, self._members(batch)) for batch in batches]
        self._scores = np.concatenate([self._scores, *(own.scores for own in found)])
        self._peaks = np.concatenate([self._peaks, *(own.members for own in found)])

    def _bin_counts(self, chances: Floats, wanted: int) -> Places:
        """Binomial counts that add up to the size.

        The bin that varies most takes what is left, and the set is kept as often as that is likely.
        """
        odds, spread = np.log(chances / (1 - chances)), self._widths * chances * (1 - chances)
        last = spread.argmax()
        tries = int(wanted * np.sqrt(spread.sum() / spread[last]))
        counts = self._draw.binomial(self._widths[:, None], chances[:, None], (len(odds), tries)).T
        counts[:, last] += self._size - counts.sum(axis=1)
        held = np.arange(min(self._widths[last], self._size))
        logs = np.r_[0, np.cumsum(np.log((self._widths[last] - held) / (held + 1)) + odds[last])]
        counts = counts[(counts[:, last] >= 0) & (counts[:, last] < len(logs))]
        others = np.delete(self._widths * np.log1p(-chances), last).sum()
        self._odds.append(odds)
        self._offsets.append(np.log(tries) + others - logs.max())
        return counts[self._draw.random(len(counts)) < np.exp(logs - logs.max())[counts[:, last]]]

    def _members(self, counts: Places) -> Places:
        """Sorted ranks. From each bin a set takes neighbours in one of the shuffles."""
        rows = self._draw.integers(_SHUFFLES, size=counts.shape)
        skipped = (self._draw.random(counts.shape) * (self._widths - counts + 1)).astype(int)
        firsts = rows * len(self._weights) + self._starts + skipped
        firsts -= counts.cumsum(axis=1) - counts
        places = firsts.ravel().repeat(counts.ravel()).reshape(-1, self._size)
        return np.sort(self._shuffles.take(places + np.arange(self._size)), axis=1)

    def _shares(self) -> Floats:
        logs = self._counts @ np.transpose(self._odds) + self._offsets
        # The first draw is even, so it gives every set equally often.
        shares = 1 / np.exp(np.clip(logs - logs[:, :1], -50, 500)).sum(axis=1)
        return shares / shares.sum()

    def _like(self, sign: int, shares: Floats, rarity: float) -> list[Floats]:
        """Chances that imitate the sets of a rarity, in kinds from an early peak to a late one."""
        order = np.argsort(-sign * self._scores)
        best = order[: max(10 * _KINDS, shares[order].cumsum().searchsorted(rarity))]
        kinds = []
        for rows in np.array_split(best[np.argsort(self._peaks[best], kind="stable")], _KINDS):
            # Roots keep a few heavy sets from deciding alone.
            own = np.sqrt(shares[rows])
            own *= own.sum() / (own @ own)
            found = own @ self._counts[rows] / self._widths + _PRIOR_SETS * self._even
            kinds.append(found / (own.sum() + _PRIOR_SETS))
        return kinds

"""The enrichment scores of random sets, from which a score gets its p-value.

Sets of a few sizes stand for all sizes. Most are drawn with too many genes from an end of the
ranking, and count for as much less as they are likelier (importance sampling). So thousands of
sets reach a p of one in a million. Beyond that, p falls at the rates of `deviations`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kg.analysis.enrichment.deviations import deviation_rates
from kg.analysis.enrichment.running_sum import Floats, peaks
from kg.analysis.statistics import log_hypergeometric
from kg.learning.term_sets import Places

_EVEN_SETS = 4_000
_SETS_PER_BLOCK = 400
_BLOCKS = 10
_SIZE_STEP = 1.5
_LEVELS = np.geomspace(1, 1e-6, 600)
_RAREST_COUNT = 1e-8
_CELLS_AT_ONCE = 50_000
_ROUNDING = 1e-9


class _Sample(NamedTuple):
    """Random sets' scores, and how much each counts."""

    scores: Floats
    shares: Floats


def significance(
    weights: Floats, sizes: Places, scores: Floats, alternative: str = "two-sided"
) -> tuple[Floats, Floats]:
    """Each set's normalised score and p, both among random sets of its size and sign.

    A one-sided p is among all random sets of the size.
    """
    steps = np.log(sizes.max() / sizes.min()) / np.log(_SIZE_STEP)
    grid = np.unique(np.geomspace(sizes.min(), sizes.max(), int(steps) + 2).round().astype(int))
    sampler = _Sampler(len(weights), grid[-1])
    samples = [sampler.sample(weights, size) for size in grid]
    normalised, p = np.zeros(len(sizes)), np.ones(len(sizes))
    for sign in 1, -1:
        if len(chosen := np.flatnonzero(sign * scores > 0)):
            sides = [_side(sample, sign) for sample in samples]
            means = [float(side.scores @ side.shares) for side in sides]
            normalised[chosen] = scores[chosen] / _between(grid, means, sizes[chosen])
            p[chosen] = _chances(weights[::sign], grid, sides, sizes[chosen], sign * scores[chosen])
            if alternative != "two-sided":
                shares = [np.average(sign * own.scores > 0, weights=own.shares) for own in samples]
                p[chosen] *= _between(grid, shares, sizes[chosen])
                if (alternative == "greater") != (sign > 0):
                    p[chosen] = 1 - p[chosen]
    return normalised, p


class _Sampler:
    """Draws sets evenly, and with extra members from a block of genes at the top or the bottom.

    The seed is fixed, so that a ranking always gets the same answer.
    """

    def __init__(self, total: int, largest: int) -> None:
        self._total, self._draw = total, np.random.default_rng(0)
        self._blocks = np.unique(np.geomspace(1, total / 2, _BLOCKS + 1)[1:].astype(int)).tolist()
        self._even = self._orders(total, largest, _EVEN_SETS)
        self._inside = [self._orders(block, largest, _SETS_PER_BLOCK) for block in self._blocks]
        self._outside = [
            block + self._orders(total - block, largest, _SETS_PER_BLOCK) for block in self._blocks
        ]

    def _orders(self, genes: int, most: int, count: int) -> Places:
        """Rows of distinct genes, so that the start of any row is a random set."""
        rows = [self._draw.choice(genes, min(genes, most), replace=False) for _ in range(count)]
        return np.array(rows, np.int32)

    def sample(self, weights: Floats, size: int) -> _Sample:
        total, columns = self._total, np.arange(size)
        crowded, excesses = [], []
        for block, inside, outside in zip(self._blocks, self._inside, self._outside, strict=True):
            counts, logs = log_hypergeometric(block, size, total)
            usable = (counts >= size * block / total) & (logs > np.log(_RAREST_COUNT))
            usable[logs.argmax()] = True
            drawn = np.resize(counts[usable], _SETS_PER_BLOCK)[:, None]
            pool = np.hstack([inside[:, :size], outside[:, :size]])
            places = np.where(columns < drawn, columns, columns - drawn + min(block, size))
            crowded.append(np.take_along_axis(pool, places, axis=1))
            excess = np.bincount(drawn[:, 0], minlength=size + 1).astype(float)
            excess[counts[usable]] /= np.exp(logs[usable])
            excesses.append(excess)
        ranks = np.vstack([self._even[:, :size], *crowded, *(total - 1 - sets for sets in crowded)])
        ranks.sort(axis=1)
        # How much likelier each set is to be in the sample than to be one even draw.
        likelier = np.full(len(ranks), float(_EVEN_SETS))
        rows = np.arange(len(ranks))[:, None]
        blocks, flat = np.array(self._blocks), (ranks + rows * total).ravel()
        tops = flat.searchsorted(rows * total + blocks) - rows * size
        bottoms = (rows + 1) * size - flat.searchsorted((rows + 1) * total - blocks)
        for excess, top, bottom in zip(excesses, tops.T, bottoms.T, strict=True):
            likelier += excess[top] + excess[bottom]
        batches = np.array_split(ranks, min(len(ranks), 1 + ranks.size // _CELLS_AT_ONCE))
        return _Sample(np.concatenate([peaks(weights, b).scores for b in batches]), 1 / likelier)


def _side(sample: _Sample, sign: int) -> _Sample:
    """The sets of one sign, the most extreme first."""
    order = np.argsort(-sign * sample.scores)
    order = order[: max(1, np.count_nonzero(sign * sample.scores > 0))]
    return _Sample(abs(sample.scores[order]), sample.shares[order] / sample.shares[order].sum())


def _between(grid: Places, values: "Sequence[float] | Floats", sizes: Places) -> Floats:
    """Scores fall about as a power of the size."""
    logs = np.log(np.maximum(values, _ROUNDING))
    return np.exp(np.interp(np.log(sizes), np.log(grid), logs))


def _chances(
    weights: Floats, grid: Places, sides: list[_Sample], sizes: Places, scores: Floats
) -> Floats:
    on_grid = np.array([np.interp(_LEVELS, side.shares.cumsum(), side.scores) for side in sides])
    distinct, size_of = np.unique(sizes, return_inverse=True)
    quantiles = np.array([_between(grid, column, distinct) for column in on_grid.T]).T
    p = np.empty(len(scores))
    for place, own in enumerate(quantiles):
        # Of equal quantiles the likeliest counts, since p includes the sets that tie.
        chosen = size_of == place
        p[chosen] = np.interp(_ROUNDING - scores[chosen], -own[::-1], _LEVELS[::-1])
    if len(far := np.flatnonzero(scores > quantiles[size_of, -1] + _ROUNDING)):
        used, start_of = np.unique(size_of[far], return_inverse=True)
        starts = deviation_rates(weights, distinct[used], quantiles[used, -1])[start_of]
        rates = deviation_rates(weights, sizes[far], scores[far])
        p[far] = _LEVELS[-1] * np.exp(np.minimum(starts - rates, 0))
    # No score is rarer than one set among all of its size.
    total = len(weights)
    one_set = np.exp(np.cumsum(np.log(np.arange(1, grid[-1] + 1) / (total - np.arange(grid[-1])))))
    return np.maximum(p, np.maximum(one_set[sizes - 1], np.finfo(float).tiny))

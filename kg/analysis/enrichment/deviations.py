"""How fast the chance of a high enrichment score falls, by the theory of large deviations.

A set scores `x` at rank `t` if its members up to `t` hold the share `x + misses / (N - size)` of
its weight. That is a bound on a sum over the members, whose chance falls as exp(-rate), where the
rate is the entropy that the set must give up (Chernoff). The likeliest `t` sets the rate of the
score. With equal weights and large sets this is Smirnov's exp(-2 x² size) for the
Kolmogorov-Smirnov statistic.
"""

import numpy as np

from kg.analysis.enrichment.running_sum import Floats
from kg.learning.term_sets import Places

_BINS_PER_END = 22
_NEWTON_STEPS = 40
_SETS_AT_ONCE = 100


def deviation_rates(weights: Floats, sizes: Places, scores: Floats) -> Floats:
    """For each size and positive score; `weights` are in the order of the ranking."""
    total = len(weights)
    # Genes are pooled into bins, which are finest at the ends, where weights differ most.
    near_end = np.geomspace(1, total / 4, _BINS_PER_END)
    edges = np.r_[0, near_end, np.linspace(0, total, 17), total - near_end[::3]]
    edges = np.unique(edges.round().astype(int).clip(0, total))
    counts = np.diff(edges).astype(float)
    means = np.add.reduceat(weights, edges[:-1]) / counts / (weights.mean() or 1) + 1e-9
    batches = range(0, len(sizes), _SETS_AT_ONCE)
    rates = [
        _rates(counts, means, sizes[at : at + _SETS_AT_ONCE], scores[at : at + _SETS_AT_ONCE])
        for at in batches
    ]
    return np.concatenate(rates)


def _rates(counts: Floats, weights: Floats, sizes: Places, scores: Floats) -> Floats:
    total, ends = counts.sum(), counts.cumsum()
    # The sum cannot reach the score after too many misses.
    owner, cut = np.nonzero(ends - sizes[:, None] < ((1 - scores) * (total - sizes))[:, None])
    size, score, rank = sizes[owner].astype(float), scores[owner], ends[cut]
    leading = np.arange(len(counts)) <= cut[:, None]
    hits = np.minimum(rank, size * np.minimum(1, score + rank / total))
    tilt = np.stack([np.zeros(len(size)), np.log(size / (total - size))])
    whole = _entropy(sizes, total)
    best, kept = whole.copy(), np.arange(len(owner))
    # The misses depend on the hits, so the likeliest ranks are solved again with those found.
    for _ in range(3):
        share = np.minimum(score + (rank - hits) / (total - size), 1 - 1e-9)[kept]
        gains = weights * (leading[kept] - share[:, None])
        entropy, tilt[:, kept], members = _most_entropy(counts, gains, size[kept], tilt[:, kept])
        hits[kept] = np.minimum((members * leading[kept]).sum(axis=1), size[kept])
        rates, best = whole[owner[kept]] - entropy, whole.copy()
        np.minimum.at(best, owner[kept], rates)
        kept = kept[rates <= 1.15 * best[owner[kept]] + 0.5]
    return best


def _entropy(sizes: Places, total: float) -> Floats:
    return -sizes * np.log(sizes / total) - (total - sizes) * np.log1p(-sizes / total)


def _most_entropy(
    counts: Floats, gains: Floats, sizes: Floats, tilt: Floats
) -> tuple[Floats, Floats, Floats]:
    """The greatest entropy of a set whose gains add up to 0 or more, by Newton's method.

    A gene is then a member with the log odds `tilt[0] * gain + tilt[1]`. Also gives the tilts and
    each bin's members. An entropy below 0 means that there is no such set.
    """
    entropy, members = np.full(len(sizes), np.inf), np.zeros_like(gains)
    tilt, step, rows = tilt.copy(), np.zeros_like(tilt), np.arange(len(sizes))
    for _ in range(_NEWTON_STEPS):
        tried, gain = tilt[:, rows] + step[:, rows], gains[rows]
        tried[0] = np.maximum(tried[0], 0)
        logits = tried[0, :, None] * gain + tried[1, :, None]
        softplus = np.maximum(logits, 0) + np.log1p(np.exp(-np.minimum(abs(logits), 40)))
        value = softplus @ counts - tried[1] * sizes[rows]
        better = value <= entropy[rows]
        retried, rows = rows[~better], rows[better]
        step[:, retried] /= 4
        entropy[rows], tilt[:, rows], gain = value[better], tried[:, better], gain[better]
        chances = np.exp(np.maximum(logits[better] - softplus[better], -40))
        members[rows] = expected = chances * counts
        spread = expected * (1 - chances) + 1e-12
        surplus, excess = (expected * gain).sum(axis=1), expected.sum(axis=1) - sizes[rows]
        mass = spread.sum(axis=1)
        centre = (spread * gain).sum(axis=1) / mass
        variance = (spread * (gain - centre[:, None]) ** 2).sum(axis=1) + 1e-12
        slope = np.maximum((centre * excess - surplus) / variance, -tilt[0, rows])
        step[:, rows] = slope, -excess / mass - centre * slope
        unsettled = slope**2 * variance + excess**2 / mass > 0.01
        if not len(rows := np.r_[retried, rows[unsettled & (entropy[rows] > 0)]]):
            break
    return entropy, tilt, members

"""An enrichment score's p-value, and its size beside those of random sets.

Random sets of a few sizes stand for all sizes. Beyond the rarest of them, p falls at the rates of
`deviations`.
"""

from collections.abc import Sequence

import numpy as np

from kg.analysis.enrichment.deviations import deviation_rates
from kg.analysis.enrichment.random_sets import RAREST, Sample, random_scores
from kg.analysis.enrichment.running_sum import Floats
from kg.learning.term_sets import Places

_SIZE_STEP = 1.5
_LEVELS = np.geomspace(1, RAREST, 600)
_ROUNDING = 1e-9


def significance(
    weights: Floats, sizes: Places, scores: Floats, alternative: str = "two-sided"
) -> tuple[Floats, Floats]:
    """Each set's normalised score and p, both among random sets of its size and sign.

    A one-sided p is among all random sets of the size.
    """
    steps = np.log(sizes.max() / sizes.min()) / np.log(_SIZE_STEP)
    grid = np.unique(np.geomspace(sizes.min(), sizes.max(), int(steps) + 2).round().astype(int))
    samples = random_scores(weights, grid)
    normalised, p = np.zeros(len(sizes)), np.ones(len(sizes))
    for sign in 1, -1:
        if len(chosen := np.flatnonzero(sign * scores > 0)):
            sides = [_side(sample, sign) for sample in samples]
            means = [float(side.scores @ side.shares) for side in sides]
            normalised[chosen] = scores[chosen] / _between(grid, means, sizes[chosen])
            p[chosen] = _chances(weights[::sign], grid, sides, sizes[chosen], sign * scores[chosen])
            if alternative != "two-sided":
                shares = [own.shares[sign * own.scores > 0].sum() for own in samples]
                p[chosen] *= _between(grid, shares, sizes[chosen])
                if (alternative == "greater") != (sign > 0):
                    p[chosen] = 1 - p[chosen]
    return normalised, p


def _side(sample: Sample, sign: int) -> Sample:
    """The sets of one sign, the most extreme first."""
    order = np.argsort(-sign * sample.scores)
    order = order[: max(1, np.count_nonzero(sign * sample.scores > 0))]
    return Sample(abs(sample.scores[order]), sample.shares[order] / sample.shares[order].sum())


def _between(grid: Places, values: "Sequence[float] | Floats", sizes: Places) -> Floats:
    """The odds of a score, which lies between 0 and 1, fall about as a power of the size."""
    inside = np.clip(values, _ROUNDING / 10, 1 - _ROUNDING / 10)
    logits = np.interp(np.log(sizes), np.log(grid), np.log(inside / (1 - inside)))
    return 1 / (1 + np.exp(-logits))


def _chances(
    weights: Floats, grid: Places, sides: list[Sample], sizes: Places, scores: Floats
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

"""From a learner's log odds to the share of such cases that were right in held-out data."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_TOP_BIN, _GROWTH = 50, 1.5
_FAR = 20.0


@dataclass(frozen=True, eq=False)
class Calibration:
    """A rising line through points of log odds, raw against observed."""

    raw: NDArray
    observed: NDArray

    def __call__(self, log_odds: NDArray) -> NDArray:
        return 1 / (1 + np.exp(-np.interp(log_odds, self.raw, self.observed)))

    @classmethod
    def unchanged(cls) -> "Calibration":
        return cls(np.array([-30.0, 30.0]), np.array([-30.0, 30.0]))

    @classmethod
    def fit(cls, log_odds: NDArray, answers: NDArray) -> "Calibration":
        """Isotonic regression over bins that are narrowest at the top, where results are read.

        Joining the bins' centres keeps the order of cases that a step function would tie.
        """
        from scipy.optimize import isotonic_regression

        order = np.argsort(-log_odds, kind="stable")
        starts = np.unique(np.append(0, _TOP_BIN * _GROWTH ** np.arange(60)).astype(np.int64))
        starts = starts[(starts == 0) | (starts + _TOP_BIN <= len(order))]
        sizes = np.diff(starts, append=len(order))[::-1]
        centres = np.add.reduceat(log_odds[order].astype(float), starts)[::-1] / sizes
        rates = (np.add.reduceat(answers[order].astype(float), starts)[::-1] + 0.5) / (sizes + 1)
        fitted = isotonic_regression(rates, weights=sizes)
        steps = fitted.blocks[:-1]
        raw = np.add.reduceat(centres * sizes, steps) / fitted.weights
        observed = np.log(fitted.x[steps] / (1 - fitted.x[steps]))
        # Past the last bin nothing was observed, so confidence rises only slowly.
        return cls(
            np.concatenate([[raw[0] - _FAR], raw, [raw[-1] + _FAR]]),
            np.concatenate([[observed[0] - _FAR], observed, [observed[-1] + _FAR / 4]]),
        )

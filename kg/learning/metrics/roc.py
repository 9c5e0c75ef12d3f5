"""ROC and precision-recall curves, their areas, and Hanley and McNeil's (1983) test.

Most pairs of a gene and a term score 0, so cases are counted by score and never listed.
"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from kg.learning.metrics.cafa import f_measure
from kg.learning.metrics.scored_terms import rows_of, values_at


@dataclass(frozen=True, eq=False)
class Ranking:
    """How many positive and negative cases got each score, from the highest score down to 0."""

    scores: NDArray
    positives: NDArray
    negatives: NDArray

    @classmethod
    def of(cls, scores: sparse.csr_array, truth: sparse.csr_array, cases: int) -> "Ranking":
        """`cases` counts all pairs that were judged, those that neither matrix holds too."""
        right = values_at(truth, rows_of(scores), scores.indices) > 0
        levels, level = np.unique(np.append(-scores.data, 0), return_inverse=True)
        positives = np.bincount(level[:-1][right], minlength=len(levels))
        negatives = np.bincount(level[:-1][~right], minlength=len(levels))
        positives[-1] += truth.nnz - right.sum()
        negatives[-1] += cases - truth.nnz - (~right).sum()
        return cls(np.abs(levels), positives, negatives)

    def rates(self) -> tuple[NDArray, NDArray]:
        """False and true positive rates, from (0, 0) to (1, 1)."""
        false, true = (np.append(0, np.cumsum(n)) for n in (self.negatives, self.positives))
        return false / max(false[-1], 1), true / max(true[-1], 1)

    def points(self) -> pd.DataFrame:
        """What predicting from each score above 0 upwards would give."""
        hits, misses = np.cumsum(self.positives)[:-1], np.cumsum(self.negatives)[:-1]
        false_rate, recall = (rate[1:-1] for rate in self.rates())
        precision = hits / (hits + misses)
        return pd.DataFrame(
            {
                "score": self.scores[:-1],
                "true_positives": hits,
                "false_positives": misses,
                "precision": precision,
                "recall": recall,
                "false_positive_rate": false_rate,
                "f": f_measure(precision, recall),
            }
        )

    def area(self, up_to: float = 1.0) -> float:
        """The area by trapezoids up to a false positive rate, as a share of the most possible."""
        false, true = self.rates()
        last = np.searchsorted(false, up_to)
        height = np.interp(up_to, false[last - 1 : last + 1], true[last - 1 : last + 1])
        return float(np.trapezoid([*true[:last], height], [*false[:last], up_to]) / up_to)

    def error(self, up_to: float = 1.0) -> float:
        """The area's standard error. A partial area rests on its share of the negatives alone."""
        return standard_error(self.area(up_to), self.positives.sum(), self.negatives.sum() * up_to)

    def placements(self, scores: NDArray, positive: bool, up_to: float) -> NDArray:
        """What cases with these scores each add to the area."""
        false, true = self.rates()
        level = np.searchsorted(-self.scores, -scores)
        if positive:
            return np.maximum(0, 1 - (false[level] + false[level + 1]) / 2 / up_to)
        inside = np.clip((up_to - false[level]) / (false[level + 1] - false[level] + 1e-300), 0, 1)
        height = np.interp(up_to, false, true) - (true[level] + true[level + 1]) / 2
        return inside * height / up_to


def standard_error(area: float, positives: float, negatives: float) -> float:
    positives, negatives = max(positives, 1), max(negatives, 1)
    first, second = area / (2 - area), 2 * area**2 / (1 + area)
    spread = (positives - 1) * (first - area**2) + (negatives - 1) * (second - area**2)
    return math.sqrt(max(area * (1 - area) + spread, 0) / (positives * negatives))


def hanley_mcneil(
    areas: tuple[float, float], errors: tuple[float, float], correlation: float
) -> tuple[float, float]:
    """z and the two-sided p-value for the difference between two areas."""
    variance = errors[0] ** 2 + errors[1] ** 2 - 2 * correlation * errors[0] * errors[1]
    if variance <= 0:
        return (0.0, 1.0) if areas[0] == areas[1] else (math.nan, math.nan)
    z = (areas[0] - areas[1]) / math.sqrt(variance)
    return z, math.erfc(abs(z) / math.sqrt(2))


def area_correlation(
    first: sparse.csr_array,
    second: sparse.csr_array,
    truth: sparse.csr_array,
    cases: int,
    up_to: float = 1.0,
) -> float:
    """The correlation of two areas over the same cases, from each case's part in them.

    This is DeLong's estimate. Hanley and McNeil look it up in a table made for normal scores.
    """
    listed = sparse.csr_array(first + second + truth)
    rows, columns = rows_of(listed), listed.indices
    right = np.append(values_at(truth, rows, columns) > 0, False)
    counts = np.append(np.ones(listed.nnz), cases - listed.nnz)
    both = [
        (Ranking.of(scores, truth, cases), np.append(values_at(scores, rows, columns), 0))
        for scores in (first, second)
    ]
    covariance = np.zeros((2, 2))
    for positive in (True, False):
        group = right == positive
        if (size := counts[group].sum()) > 1:
            parts = [ranking.placements(scores[group], positive, up_to) for ranking, scores in both]
            covariance += np.cov(parts, aweights=counts[group], ddof=0) / size
    scale = math.sqrt(covariance[0, 0] * covariance[1, 1])
    return float(covariance[0, 1] / scale) if scale else 0.0

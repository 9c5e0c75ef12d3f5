"""Tests that run on thousands of terms at once.

scipy.stats is their oracle in the tests. Here it is not used: importing it takes longer than a
whole enrichment's calculation, and its exact test takes one table at a time.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kg.errors import InputError

ALTERNATIVES = ("two-sided", "greater", "less")

# Tables whose probabilities differ only by rounding are equally extreme.
_SAME_LOG_PROBABILITY = 1e-8
_LEAST_EXPECTED = 1.0


def fisher(
    hits: ArrayLike, marked: ArrayLike, drawn: int, total: int, alternative: str = "two-sided"
) -> NDArray[np.float64]:
    """Fisher's exact p for each term: `hits` of `drawn` genes, against `marked` of `total`."""
    if alternative not in ALTERNATIVES:
        choices = ", ".join(ALTERNATIVES)
        raise InputError(f"There is no alternative {alternative!r}. Use one of {choices}.")
    observed, sizes = np.asarray(hits, np.intp), np.asarray(marked, np.intp)
    result = np.empty(len(observed))
    for size in np.unique(sizes):
        terms = np.flatnonzero(sizes == size)
        counts, logs = log_hypergeometric(int(size), drawn, total)
        seen = observed[terms] - counts[0]
        if alternative == "two-sided":
            limits, logs = logs[seen] + _SAME_LOG_PROBABILITY, np.sort(logs)
            seen = np.searchsorted(logs, limits, side="right") - 1
        elif alternative == "greater":
            logs, seen = logs[::-1], len(logs) - 1 - seen
        tails = np.exp(logs).cumsum()
        result[terms] = tails[seen] / tails[-1]
    return result


def log_hypergeometric(
    marked: int, drawn: int, total: int
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """How many of `drawn` genes can be among `marked` of `total`, and each count's log chance."""
    counts = np.arange(max(0, drawn + marked - total), min(marked, drawn) + 1)
    last = counts[:-1].astype(float)
    ratios = (marked - last) * (drawn - last) / (last + 1) / (total - marked - drawn + last + 1)
    logs = np.concatenate([[0], np.log(ratios).cumsum()])
    logs -= logs.max()
    return counts, logs - np.log(np.exp(logs).sum())


def false_discovery_rate(p: NDArray[np.floating], tests: int = 0) -> NDArray[np.float64]:
    """Benjamini and Hochberg's adjustment. `tests` may count further tests, whose p is 1."""
    order = np.argsort(p, kind="stable")
    scaled = p[order] * max(tests, len(p)) / np.arange(1, len(p) + 1)
    result = np.empty(len(p))
    result[order] = np.minimum(np.minimum.accumulate(scaled[::-1])[::-1], 1)
    return result


def chi_square(observed: ArrayLike, expected: ArrayLike) -> tuple[float, int, float]:
    """The goodness-of-fit statistic, its degrees of freedom and p.

    The smallest cells are pooled until each expects a gene; otherwise one gene on a tiny
    chromosome would make any term significant.
    """
    from scipy import special

    order = np.argsort(expected, kind="stable")
    seen, due = np.asarray(observed, float)[order], np.asarray(expected, float)[order]
    pooled = max(
        np.count_nonzero(due < _LEAST_EXPECTED), np.searchsorted(due.cumsum(), _LEAST_EXPECTED) + 1
    )
    cells = [0, *range(pooled, len(due))]
    seen, due = np.add.reduceat(seen, cells), np.add.reduceat(due, cells)
    if len(cells) < 2:
        return 0.0, 0, 1.0
    statistic = float(((seen - due) ** 2 / due).sum())
    return statistic, len(cells) - 1, float(special.chdtrc(len(cells) - 1, statistic))


def check_level(alpha: float) -> None:
    if not 0 < alpha <= 1:
        raise InputError(f"The significance level is {alpha}. Give one in (0, 1], such as 0.05.")

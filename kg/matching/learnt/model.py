"""Two logistic regressions as plain numbers. `python -m benchmarks.matcher_fitting` fits them."""

import json
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kg.matching.learnt.features import Table
from kg.resources import resource

FILE = "matcher-weights.json"
INTERCEPT = "intercept"
# The precision of the prior that holds each weight near its shipped value in a refit.
FIRMNESS = 4.0
NEWTON_STEPS = 25

Weights = dict[str, float]


class Model(NamedTuple):
    """`first` weighs a pair alone. `second` also sees the matches and rivals that this gives."""

    first: Weights
    second: Weights


@cache
def shipped() -> Model:
    return Model(**json.loads(resource("alignment", FILE).read_text(encoding="utf-8")))


def log_odds(weights: Weights, table: Table) -> NDArray[np.float64]:
    # Column by column, so that a pair's sum is the same whichever pairs it is weighed with.
    total = np.full(len(next(iter(table.values()))), weights[INTERCEPT])
    for name in sorted(table):
        total += weights.get(name, 0.0) * table[name]
    return total


def probabilities(weights: Weights, table: Table) -> NDArray[np.float64]:
    return _logistic(log_odds(weights, table))


def refit(weights: Weights, table: Table, answers: NDArray[np.bool_]) -> Weights:
    """The likeliest weights given these answers, with a normal prior around the earlier ones."""
    columns = {INTERCEPT: np.ones(len(answers)), **table}
    rows = np.column_stack(list(columns.values()))
    prior = np.array([weights.get(name, 0.0) for name in columns])

    def loss(fitted: NDArray[np.float64]) -> float:
        misfit = np.logaddexp(0, np.where(answers, -1, 1) * (rows @ fitted)).sum()
        return float(misfit + FIRMNESS / 2 * np.square(fitted - prior).sum())

    fitted = prior
    for _ in range(NEWTON_STEPS):
        chances = _logistic(rows @ fitted)
        slope = rows.T @ (chances - answers) + FIRMNESS * (fitted - prior)
        curvature = (rows.T * chances * (1 - chances)) @ rows + FIRMNESS * np.eye(len(prior))
        step = np.linalg.solve(curvature, slope)
        # A full step overshoots where the answers contradict sure predictions.
        fitted = min((fitted - step / 4**shorter for shorter in range(5)), key=loss)
    return weights | dict(zip(columns, fitted.tolist(), strict=True))


def _logistic(odds: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.exp(-np.logaddexp(0, -odds))

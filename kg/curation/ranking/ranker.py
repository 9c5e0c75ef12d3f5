"""What both methods have in common: labels in, a reading order out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from kg.curation.ledger.inheritance import Labels
from kg.errors import InputError

Extras = Mapping[str, NDArray[np.float32]]


class Pick(NamedTuple):
    term: int
    score: float
    exploring: bool = False


@dataclass(frozen=True)
class Ranking:
    """`scores` and `chances` cover every term, and a method without chances leaves them None.

    `first(count, offered)` puts the best of the offered terms in reading order.
    """

    scores: NDArray[Any]
    chances: NDArray[Any] | None
    first: Callable[[int, NDArray[np.bool_]], list[Pick]]
    why: Callable[[int], str]


class Ranker(Protocol):
    def rank(self, answers: Labels, labels: Labels) -> Ranking: ...


def best(scores: NDArray[Any], offered: NDArray[np.bool_], count: int) -> NDArray[np.intp]:
    """The offered terms with the highest scores; ties go by id."""
    places = np.flatnonzero(offered)
    return places[np.argsort(-scores[places], kind="stable")[:count]]


def estimated_odds(estimator: Any, features: Any, rows: NDArray[np.intp], yes: Any) -> NDArray[Any]:
    """Each term's margin or log odds, by a copy of a scikit-learn classifier trained on `rows`."""
    from sklearn.base import clone

    if not hasattr(estimator, "decision_function") and not hasattr(estimator, "predict_proba"):
        raise InputError(
            f"{estimator!r} cannot rank terms. "
            "Pass a scikit-learn classifier that has decision_function or predict_proba."
        )
    try:
        model = clone(estimator).fit(features[rows], yes)
    except (TypeError, ValueError) as error:
        raise InputError(f"{estimator!r} cannot learn from these features: {error}") from error
    if hasattr(model, "decision_function"):
        return np.asarray(model.decision_function(features), np.float32)
    chance = np.clip(model.predict_proba(features)[:, 1], 1e-9, 1 - 1e-9)
    return np.log(chance / (1 - chance)).astype(np.float32)

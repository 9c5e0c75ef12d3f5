"""Fit the matcher's weights: `python -m benchmarks.matcher_fitting` writes them to `alignment/`."""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cache
from itertools import compress
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.matcher_training import Lesson, lessons, terminology
from kg.formats.triples import without_collection
from kg.matching.clues import Clues
from kg.matching.learnt.features import Features, Table
from kg.matching.learnt.model import FILE, INTERCEPT, Model, Weights
from kg.matching.matcher import Scorer

# scikit-learn's C for each regression. The second leans on the first, so it is held tighter.
FIRST_C, SECOND_C = 3.0, 0.3
# A family counts by this power of its number of true pairs.
SIZE_MATTERS = 0.3
# The features that can only speak for a pair. The others can only speak against it.
FOR = {
    "a word is implied", "background joins them", "both cite", "both cite, under other names",
    "chance among its rivals", "children match", "children match, under other names", "cited",
    "cited by several", "cited, under other names", "classes above agree", "classes below agree",
    "close resemblance", "definitions agree", "ends match", "habitual difference",
    "only relation between its classes", "only reworded", "overlap", "parents match",
    "same abbreviation", "same definition", "same name", "share of names in common",
    "words of the labels in common",
}  # fmt: skip


class Example(NamedTuple):
    """A lesson's candidates: which are `judged`, and the `answers` for those."""

    lesson: Lesson
    features: Features
    judged: np.ndarray
    answers: np.ndarray


def _example(lesson: Lesson) -> Example:
    background = list(map(terminology, lesson.background))
    clues = Clues(lesson.source, lesson.target, background, xrefs=lesson.xrefs)
    judged = np.array([lesson.is_judged(pair) for pair in clues.candidates])
    answers = np.array([pair in lesson.true for pair in clues.candidates])
    return Example(lesson, Features(clues), judged, answers[judged])


@cache
def examples() -> list[Example]:
    with without_collection():
        return list(map(_example, lessons()))


def _regression(given: Sequence[Example], tables: Sequence[Table], strength: float) -> Weights:
    names = sorted({name for table in tables for name in table})
    rows = [
        np.column_stack([table.get(name, np.zeros(len(e.judged))) for name in names])[e.judged]
        for e, table in zip(given, tables, strict=True)
    ]
    true: Counter[str] = Counter()
    for example in given:
        true[example.lesson.family] += example.answers.sum()
    shares = [(true[e.lesson.family] / 1000 or 1) ** (SIZE_MATTERS - 1) for e in given]
    matrix, answers = np.vstack(rows), np.concatenate([e.answers for e in given])
    while True:
        fitted = LogisticRegression(C=strength, solver="newton-cholesky", tol=1e-6)
        fitted.fit(matrix, answers, np.repeat(shares, list(map(len, rows))))
        # A weight against common sense mends the training tasks' quirks, and harms on others.
        sensible = fitted.coef_[0] * [1 if name in FOR else -1 for name in names] >= 0
        if sensible.all():
            numbers = np.round([*fitted.intercept_, *fitted.coef_[0]], 3).tolist()
            return dict(zip([INTERCEPT, *names], numbers, strict=True))
        matrix, names = matrix[:, sensible], list(compress(names, sensible))


@cache
def fitted(without: str = "") -> Model:
    """The model of all lessons, or of those outside one family."""
    given = [example for example in examples() if example.lesson.family != without]
    tables = [e.features.at_first(e.features.clues.candidates) for e in given]
    first = _regression(given, tables, FIRST_C)
    scorers = (Scorer(e.features, Model(first, {})) for e in given)
    return Model(first, _regression(given, [s.table(s.candidates) for s in scorers], SECOND_C))


def held_out(family: str) -> AbstractContextManager[object]:
    """Within this, the product uses a model that was fitted without the family."""
    return patch("kg.matching.learnt.model.shipped", return_value=fitted(family))


if __name__ == "__main__":
    text = json.dumps(fitted()._asdict(), indent=1)
    (Path(__file__).parents[1] / "alignment" / FILE).write_text(text + "\n", encoding="utf-8")

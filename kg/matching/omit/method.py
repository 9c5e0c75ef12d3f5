"""OMIT's alignment (Huang et al. 2014): learn four weights from a few pairs, then cluster.

The paper gives no threshold, linkage or measure between ancestors. Here ancestors are compared
by name, a cluster takes one concept from each source, and the known pairs set the threshold.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kg.errors import InputError
from kg.formats.files import File
from kg.matching.evidence import Candidates, Evidence
from kg.matching.omit.similarity import ASPECTS, CELLS, Places, Scores, Similarities
from kg.matching.selection import one_to_one
from kg.matching.structural.repair import Pair
from kg.progress import log, track

LEARNING_RATE = 0.1
MOST_STEPS = 5000
CONVERGED = 1e-6
THRESHOLD_WITHOUT_SEEDS = 0.75
TOLERANCE = 0.1
# Beyond the paper's sizes, only each concept's nearest names are compared in full.
WHOLE_MATRIX = 1_000_000
NEAREST_NAMES = 20
MOST_PAIRS = 1_000_000_000


@dataclass(frozen=True)
class LearntWeights:
    """The weights before each step and the training error there. The last row is the result."""

    history: NDArray[np.float64]
    errors: NDArray[np.float64]
    threshold: float

    @property
    def weights(self) -> dict[str, float]:
        return dict(zip(ASPECTS, self.history[-1].round(4).tolist(), strict=True))

    @property
    def steps(self) -> int:
        return len(self.history) - 1

    def plot(self, path: File) -> None:
        """The paper's Figure 3: the weights and the error as they converge."""
        from kg.learning.plots import draw_curves, new_figure, save_figure

        figure, steps = new_figure(9, 4), np.arange(len(self.history))
        left, right = figure.subplots(1, 2)
        curves = {aspect: (steps, self.history[:, place]) for place, aspect in enumerate(ASPECTS)}
        few = len(steps) < 30
        draw_curves(left, curves, x="Step", y="Weight", markers=few)
        draw_curves(
            right, {"error": (steps, self.errors)}, x="Step", y="Training error", markers=few
        )
        save_figure(figure, path)


def learn(
    known: Scores, rivals: Sequence[tuple[Scores, Scores]], present: NDArray[np.bool_], rate: float
) -> LearntWeights:
    """The delta rule, which raises each known pair towards the top of its row and its column.

    `known` holds the four similarities of each pair, and `rivals` those of the other pairs
    in its row and in its column.
    """
    weights = present / present.sum()
    history, errors = [], []
    for _ in range(MOST_STEPS + 1):
        outputs = known @ weights
        others = [[(line @ weights).max(initial=0) for line in lines] for lines in rivals]
        nearest = np.array(others).reshape(-1, 2)
        gaps = np.maximum(nearest - outputs[:, None], 0).sum(axis=1)
        history.append(weights)
        errors.append(0.5 * np.sum(gaps**2))
        raised = weights + rate * (gaps @ known) * present
        weights = raised / raised.sum()
        if np.abs(weights - history[-1]).max() < CONVERGED:
            break
    threshold = THRESHOLD_WITHOUT_SEEDS
    if len(outputs):
        # A known pair that the weights cannot find would only drag the threshold down.
        found = outputs[gaps < 1e-3]
        threshold = float(np.median(found) if len(found) else outputs.max()) - TOLERANCE
    return LearntWeights(np.array(history), np.array(errors), round(threshold, 4))


def _front(scores: Scores) -> Scores:
    """The rows that no other row beats in every aspect: only they can top a weighted sum."""
    rest, front = scores[np.argsort(-scores.sum(axis=1))], []
    while len(rest):
        front.append(rest[0])
        rest = rest[(rest > rest[0]).any(axis=1)]
    return np.array(front).reshape(-1, len(ASPECTS))


def _cross(rows: Sequence[int] | Places, columns: Sequence[int] | Places) -> Places:
    return np.column_stack([np.repeat(rows, len(columns)), np.tile(columns, len(rows))])


def _pairs_to_score(similarities: Similarities) -> Places:
    rows, columns = similarities.source.classes, similarities.target.classes
    if len(rows) * len(columns) <= WHOLE_MATRIX or len(columns) <= NEAREST_NAMES:
        return _cross(rows, columns)
    pairs = []
    blocks = np.array_split(rows, min(len(rows), 1 + len(rows) * len(columns) // CELLS))
    for block in track(blocks, "Comparing names"):
        scores = similarities.name_matrix(block, columns)
        nearest = np.argpartition(-scores, NEAREST_NAMES, axis=1)[:, :NEAREST_NAMES]
        pairs.append(np.column_stack([block.repeat(NEAREST_NAMES), columns[nearest.ravel()]]))
    return np.concatenate(pairs)


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MOST_PAIRS:
        raise InputError(
            f"--method omit compares all pairs of names, at most {MOST_PAIRS:,}, and these sources "
            f"have {rows * columns:,}. Use the default method, or `kg extract` a part."
        )


def match(
    similarities: Similarities,
    known: Sequence[Pair],
    identical: Sequence[Pair] = (),
    excluded: Collection[Pair] = (),
    *,
    rate: float = LEARNING_RATE,
    threshold: float | None = None,
) -> tuple[Candidates, LearntWeights]:
    """The equivalent concepts other than the known ones, and how their weights were learnt.

    `identical` pairs have one id: they are taken, but teach nothing.
    """
    if not known:
        log.warning("With no seeds to learn from, the weights stay equal. Give 2 to 5 pairs.")
    rows, columns = similarities.source.classes, similarities.target.classes
    rivals = [
        (
            _front(similarities.of(_cross([one], columns[columns != other]))),
            _front(similarities.of(_cross(rows[rows != one], [other]))),
        )
        for one, other in track(known, "Comparing the known pairs")
    ]
    examples = similarities.of(np.array(known, np.intp).reshape(-1, 2))
    learning = learn(examples, rivals, similarities.present, rate)
    if threshold is not None:
        learning = LearntWeights(learning.history, learning.errors, threshold)
    pairs = _pairs_to_score(similarities)
    parts = similarities.of(pairs)
    totals = parts @ learning.history[-1]
    close = np.flatnonzero(totals >= max(learning.threshold - 1e-6, 1e-6))
    places = {(one, other): p for p, (one, other) in zip(close, pairs[close].tolist(), strict=True)}
    scores = {pair: totals[place] for pair, place in places.items() if pair not in excluded}
    # With one concept from each source in a cluster, merging the nearest clusters is this.
    clusters = one_to_one(scores, [*known, *identical])[len(known) + len(identical) :]
    return {
        pair: Evidence(
            min(float(scores[pair]), 1.0),
            "CompositeMatching",
            _explain(parts[places[pair]], learning),
        )
        for pair in clusters
    }, learning


def _explain(parts: Scores, learning: LearntWeights) -> str:
    terms = zip(learning.weights.items(), parts, strict=True)
    return " + ".join(
        f"{weight:.2f} x {aspect} {part:.2f}" for (aspect, weight), part in terms if weight
    )

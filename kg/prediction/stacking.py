"""Fitting the default predictor: hide annotations, and learn which candidates come back.

Base learners train on several masked copies of the same file. Masking its newest rows teaches what
curators add, and masking random papers or random terms teaches what belongs together. The learners'
mean log odds are calibrated on held-out genes.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.errors import InputError
from kg.graph.ontology.hierarchy import Hierarchy, binary, ones
from kg.learning.blocks import run_blocks
from kg.learning.calibration import Calibration
from kg.learning.metrics.scored_terms import values_at
from kg.learning.network import Network
from kg.prediction.features import candidate_blocks
from kg.prediction.records import Records
from kg.prediction.snapshot import USAGE_TRAITS, Snapshot, take_snapshot
from kg.vocab import PROTEIN_BINDING

BY_DATE = "the newest annotations"
AT_RANDOM = "annotations hidden at random"
UNCALIBRATED = "nothing"

_HIDDEN, _HIDDEN_FAR_BACK = 0.3, 0.65
_TRAINING_GENES, _CALIBRATION_GENES, _CALIBRATION_SHARE = 7000, 3000, 0.2
_NEGATIVES_KEPT = 0.25
_FEWEST_POSITIVES = 20
_DECAY, _EPOCHS = 0.4, 6

Learner = Callable[[NDArray], NDArray]


@dataclass(frozen=True, eq=False)
class Model:
    """`calibrated_on` says which held-out annotations the scores are probabilities of."""

    snapshot: Snapshot
    cue_names: dict[str, list[str]]
    learners: tuple[Network | Learner, ...]
    calibration: Calibration
    calibrated_on: str

    def scores(self, features: NDArray) -> NDArray:
        return self.calibration(_log_odds(self.learners, features))


class _Split(NamedTuple):
    """The rows to hide, the genes to train on, and the genes to calibrate on."""

    seed: int
    hidden: NDArray
    training: NDArray
    held_out: NDArray


class _Fitted(NamedTuple):
    """Learners, if there was enough to learn from, and the held-out cases that calibrate them."""

    learners: list[Learner]
    features: NDArray
    answers: NDArray


def fit(
    records: Records,
    genes: Sequence[str],
    hierarchy: Hierarchy,
    links: sparse.csr_array,
    estimator: Any = None,
) -> Model:
    """`estimator` is a scikit-learn classifier to use in place of the neural networks."""
    if estimator is not None and not hasattr(estimator, "predict_proba"):
        raise InputError(
            f"{type(estimator).__name__} has no predict_proba. Pass a scikit-learn classifier "
            "that has, or wrap it in CalibratedClassifierCV."
        )
    snapshot_of = partial(take_snapshot, records, genes=genes, hierarchy=hierarchy, links=links)
    snapshot = snapshot_of(np.ones(len(records.gene), bool))
    wanted = records.term != hierarchy.index.get(PROTEIN_BINDING, -1)
    stated = ones(records.gene[wanted], records.term[wanted], (len(genes), len(hierarchy)))
    masks = [records.drawn_papers(_HIDDEN, 1), records.drawn_terms(_HIDDEN, 2)]
    if records.dated:
        masks = [records.latest(_HIDDEN), *masks, records.latest(_HIDDEN_FAR_BACK)]
    else:
        masks = [records.drawn_terms(_HIDDEN, 0), *masks]

    voters = np.random.default_rng(0).permutation(np.flatnonzero(snapshot.voters))
    held_count = min(_CALIBRATION_GENES, int(_CALIBRATION_SHARE * len(voters)))
    training, held_out = voters[held_count:], voters[:held_count]
    # Each mask gets its own genes, as far as there are enough.
    shares = (np.roll(training, -n * _TRAINING_GENES)[:_TRAINING_GENES] for n in range(len(masks)))
    splits = [
        _Split(seed, hidden, share, held_out[:0] if seed else held_out)
        for seed, (hidden, share) in enumerate(zip(masks, shares, strict=True))
    ]
    work = partial(_fit_split, snapshot_of, binary(stated @ hierarchy.ancestors), estimator)
    fits = list(run_blocks(work, splits, "Fitting the predictor"))

    learners = tuple(learner for fitted in fits for learner in fitted.learners)
    _, features, answers = fits[0]
    calibration, calibrated_on = Calibration.unchanged(), UNCALIBRATED
    if learners and answers.sum() >= _FEWEST_POSITIVES:
        calibration = Calibration.fit(_log_odds(learners, features), answers)
        calibrated_on = BY_DATE if records.dated else AT_RANDOM
    tagged = {"paper": records.references, "source": records.sources, "name": records.words}
    names = {kind: tags.names for kind, tags in tagged.items()}
    return Model(snapshot, names, learners, calibration, calibrated_on)


def _log_odds(learners: Sequence[Learner], features: NDArray) -> NDArray:
    if not learners or not len(features):
        return features[:, 0]  # How often the term goes with the gene's terms.
    return np.mean([learner(features) for learner in learners], axis=0) + np.log(_NEGATIVES_KEPT)


def _fit_split(
    snapshot_of: Callable[[NDArray], Snapshot],
    truth: sparse.csr_array,
    estimator: Any,
    split: _Split,
) -> _Fitted:
    seed, hidden, training, held_out = split
    masked = snapshot_of(~hidden)
    random = np.random.default_rng(seed)

    def confirmed(genes: NDArray, terms: NDArray) -> NDArray:
        return values_at(truth, genes, masked.terms[terms]) > 0

    def cases(genes: NDArray, negatives: float) -> tuple[NDArray, NDArray]:
        def drawn(genes: NDArray, terms: NDArray) -> NDArray:
            return confirmed(genes, terms) | (random.random(len(terms)) < negatives)

        parts = [
            (np.ascontiguousarray(found.features), confirmed(block[found.rows], found.terms))
            for block, _, found in candidate_blocks(masked, np.sort(genes), drawn)
        ] or [(np.empty((0, 1)), np.empty(0, bool))]
        return np.vstack([part[0] for part in parts]), np.concatenate([part[1] for part in parts])

    learners = _fit_learners(*cases(training, _NEGATIVES_KEPT), estimator, seed)
    return _Fitted(learners, *cases(held_out, 1))


def _fit_learners(features: NDArray, answers: NDArray, estimator: Any, seed: int) -> list[Learner]:
    if min(answers.sum(), (~answers).sum()) < _FEWEST_POSITIVES:
        return []
    if estimator is not None:
        from sklearn.base import clone

        return [partial(_estimator_log_odds, clone(estimator).fit(features, answers))]
    train = partial(Network.fit, answers=answers, seed=seed, decay=_DECAY, most_epochs=_EPOCHS)
    # A term's usage traits can give away which term it is, so a second network does without them.
    return [train(features), train(features[:, :-USAGE_TRAITS]).ignoring(USAGE_TRAITS)]


def _estimator_log_odds(estimator: Any, features: NDArray) -> NDArray:
    chance = np.clip(estimator.predict_proba(features)[:, 1], 1e-4, 1 - 1e-4)
    return np.log(chance / (1 - chance))

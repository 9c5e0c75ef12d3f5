"""Fitting the default predictor: hide annotations, and learn which candidates come back.

Learners train on several masked copies of the same file. Their mean log odds are calibrated on
held-out genes.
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
from kg.prediction.evidence.record import Evidence
from kg.prediction.features import PairFilter, candidate_blocks
from kg.prediction.masking import Mask, masks_of
from kg.prediction.records import Records
from kg.prediction.snapshot import USAGE_TRAITS, Snapshot, take_snapshot
from kg.vocab import PROTEIN_BINDING

BY_DATE = "the newest annotations"
AT_RANDOM = "annotations hidden at random"
UNCALIBRATED = "nothing"

_TRAINING_GENES, _CALIBRATION_GENES, _CALIBRATION_SHARE = 7000, 3000, 0.2
_NEGATIVES_KEPT = 0.25
_FEWEST_POSITIVES = 20
_GENES_TO_A_BARE_ONE = 25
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

    def scores(self, features: NDArray, rough: Sequence[int]) -> NDArray:
        """Without learners, a score is the highest of the `rough` features."""
        if not self.learners or not len(features):
            return self.calibration(features[:, rough].max(axis=1))
        return self.calibration(_log_odds(self.learners, features))


class _Split(NamedTuple):
    """The rows to hide, the genes to train on, and the genes to calibrate on."""

    seed: int
    mask: Mask
    training: NDArray
    held_out: NDArray


class _Fitted(NamedTuple):
    """Learners, if there was enough to learn from, and the held-out cases that calibrate them."""

    learners: list[Learner]
    features: NDArray
    answers: NDArray


@dataclass(frozen=True, eq=False)
class _Inputs:
    records: Records
    genes: Sequence[str]
    hierarchy: Hierarchy
    links: sparse.csr_array
    evidence: Evidence

    def snapshot(self, mask: Mask) -> Snapshot:
        records, lent = self.records, None
        if (borrowed := self.evidence.borrowed) is not None:
            visible = (borrowed.day <= mask.last_day) & ~borrowed.betraying(records, mask.hidden)
            lent = borrowed.lent(visible, self.hierarchy)
        given = lent, self.evidence, self.genes, self.hierarchy, self.links
        return take_snapshot(records, ~mask.hidden, *given)

    def implied(self, rows: NDArray) -> sparse.csr_array:
        """Gene by term: what these rows say, with all terms above."""
        shape = len(self.genes), len(self.hierarchy)
        stated = ones(self.records.gene[rows], self.records.term[rows], shape)
        return binary(stated @ self.hierarchy.ancestors)


def fit(
    records: Records,
    genes: Sequence[str],
    hierarchy: Hierarchy,
    links: sparse.csr_array,
    evidence: Evidence,
    estimator: Any = None,
) -> Model:
    """`estimator` is a scikit-learn classifier to use in place of the neural networks."""
    if estimator is not None and not hasattr(estimator, "predict_proba"):
        raise InputError(
            f"{type(estimator).__name__} has no predict_proba. Pass a scikit-learn classifier "
            "that has, or wrap it in CalibratedClassifierCV."
        )
    inputs = _Inputs(records, genes, hierarchy, links, evidence)
    snapshot = inputs.snapshot(Mask(np.zeros(len(records.gene), bool)))
    work = partial(_fit_split, inputs, estimator)
    fits = list(run_blocks(work, _splits(inputs, snapshot), "Fitting the predictor"))
    learners = tuple(learner for fitted in fits for learner in fitted.learners)
    calibration, calibrated_on = Calibration.unchanged(), UNCALIBRATED
    _, features, answers = fits[0]
    if learners and answers.sum() >= _FEWEST_POSITIVES:
        calibration = Calibration.fit(_log_odds(learners, features), answers)
        calibrated_on = BY_DATE if records.dated else AT_RANDOM
    tagged = {"paper": records.references, "source": records.sources, "name": records.words}
    if evidence.domains is not None:
        tagged["domain"] = evidence.domains
    names = {kind: tags.names for kind, tags in tagged.items()}
    return Model(snapshot, names, learners, calibration, calibrated_on)


def _splits(inputs: _Inputs, snapshot: Snapshot) -> list[_Split]:
    voters = np.random.default_rng(0).permutation(np.flatnonzero(snapshot.voters))
    held_count = min(_CALIBRATION_GENES, int(_CALIBRATION_SHARE * len(voters)))
    training, held_out, splits = voters[held_count:], voters[:held_count], []
    for seed, mask in enumerate(masks_of(inputs.records, inputs.evidence)):
        # Each mask gets its own genes, as far as there are enough.
        share = np.roll(training, -seed * _TRAINING_GENES)[:_TRAINING_GENES]
        # A few genes lose all their rows, to teach what the evidence says on its own.
        bare = share[::_GENES_TO_A_BARE_ONE] if inputs.evidence else share[:0]
        tested = held_out[:0] if seed else held_out
        splits.append(_Split(seed, mask.emptying(bare, inputs.records), share, tested))
    return splits


def _fit_split(inputs: _Inputs, estimator: Any, split: _Split) -> _Fitted:
    seed, mask, training, held_out = split
    records, masked, random = inputs.records, inputs.snapshot(mask), np.random.default_rng(seed)
    truth = inputs.implied(records.term != inputs.hierarchy.index.get(PROTEIN_BINDING, -1))
    # Undated copies come back almost surely, which would make every score too high.
    unfair = inputs.implied(mask.hidden & (records.day == 0) & records.dated)

    def among(pairs: sparse.csr_array, genes: NDArray, terms: NDArray) -> NDArray:
        return values_at(pairs, genes, masked.terms[terms]) > 0

    def drawn(genes: NDArray, terms: NDArray) -> NDArray:
        return among(truth, genes, terms) | (random.random(len(terms)) < _NEGATIVES_KEPT)

    def fair(genes: NDArray, terms: NDArray) -> NDArray:
        return ~among(unfair, genes, terms)

    def cases(genes: NDArray, sample: PairFilter) -> tuple[NDArray, NDArray]:
        parts = [
            (np.ascontiguousarray(found.features), among(truth, block[found.rows], found.terms))
            for block, _, found in candidate_blocks(masked, np.sort(genes), sample)
        ] or [(np.empty((0, 1)), np.empty(0, bool))]
        return np.vstack([part[0] for part in parts]), np.concatenate([part[1] for part in parts])

    learners = _fit_learners(*cases(training, drawn), estimator, seed)
    return _Fitted(learners, *cases(held_out, fair))


def _log_odds(learners: Sequence[Learner], features: NDArray) -> NDArray:
    return np.mean([learner(features) for learner in learners], axis=0) + np.log(_NEGATIVES_KEPT)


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

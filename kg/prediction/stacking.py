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
from kg.prediction.evidence.record import Evidence
from kg.prediction.features import PairFilter, candidate_blocks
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


class _Mask(NamedTuple):
    """The rows to hide, and the day after which other organisms' rows are hidden too."""

    hidden: NDArray
    last_day: float = np.inf


class _Split(NamedTuple):
    """The rows to hide, the genes to train on, and the genes to calibrate on."""

    seed: int
    mask: _Mask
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
    evidence: Evidence,
    estimator: Any = None,
) -> Model:
    """`estimator` is a scikit-learn classifier to use in place of the neural networks."""
    if estimator is not None and not hasattr(estimator, "predict_proba"):
        raise InputError(
            f"{type(estimator).__name__} has no predict_proba. Pass a scikit-learn classifier "
            "that has, or wrap it in CalibratedClassifierCV."
        )
    snapshot_of = partial(_masked_snapshot, records, evidence, genes, hierarchy, links)
    snapshot = snapshot_of(_Mask(np.zeros(len(records.gene), bool)))
    wanted = records.term != hierarchy.index.get(PROTEIN_BINDING, -1)
    stated = ones(records.gene[wanted], records.term[wanted], (len(genes), len(hierarchy)))
    masks = _masks(records, evidence)

    voters = np.random.default_rng(0).permutation(np.flatnonzero(snapshot.voters))
    held_count = min(_CALIBRATION_GENES, int(_CALIBRATION_SHARE * len(voters)))
    training, held_out = voters[held_count:], voters[:held_count]
    # Each mask gets its own genes, as far as there are enough.
    shares = (np.roll(training, -n * _TRAINING_GENES)[:_TRAINING_GENES] for n in range(len(masks)))
    splits = [
        _Split(seed, mask, share, held_out[:0] if seed else held_out)
        for seed, (mask, share) in enumerate(zip(masks, shares, strict=True))
    ]
    if evidence:
        splits = [_with_bare_genes(split, records) for split in splits]
    # Undated copies come back almost surely, which would make every score too high.
    staged = masks[0].hidden & (records.day == 0) & records.dated
    unfair = ones(records.gene[staged], records.term[staged], stated.shape)
    truth, unfair = (binary(pairs @ hierarchy.ancestors) for pairs in (stated, unfair))
    work = partial(_fit_split, snapshot_of, truth, unfair, estimator)
    fits = list(run_blocks(work, splits, "Fitting the predictor"))

    learners = tuple(learner for fitted in fits for learner in fitted.learners)
    _, features, answers = fits[0]
    calibration, calibrated_on = Calibration.unchanged(), UNCALIBRATED
    if learners and answers.sum() >= _FEWEST_POSITIVES:
        calibration = Calibration.fit(_log_odds(learners, features), answers)
        calibrated_on = BY_DATE if records.dated else AT_RANDOM
    tagged = {"paper": records.references, "source": records.sources, "name": records.words}
    if evidence.domains is not None:
        tagged["domain"] = evidence.domains
    names = {kind: tags.names for kind, tags in tagged.items()}
    return Model(snapshot, names, learners, calibration, calibrated_on)


def _masks(records: Records, evidence: Evidence) -> list[_Mask]:
    """The first is the one to calibrate on."""
    drawn = [_Mask(records.drawn_papers(_HIDDEN, 1)), _Mask(records.drawn_terms(_HIDDEN, 2))]
    if not records.dated:
        return [_Mask(records.drawn_terms(_HIDDEN, 0)), *drawn]

    def rolled_back(share: float, seed: int) -> _Mask:
        hidden = records.latest(share)
        last_day = records.day[~hidden].max()
        if evidence.borrowed is not None:
            # Pipelines' copies from orthologues have no dates, but they too came bit by bit.
            hidden |= records.copied & (records.day == 0) & records.drawn_papers(share, seed)
        return _Mask(hidden, last_day)

    return [rolled_back(_HIDDEN, 0), *drawn, rolled_back(_HIDDEN_FAR_BACK, 3)]


def _with_bare_genes(split: _Split, records: Records) -> _Split:
    """A few genes lose all their rows, to teach what the evidence says on its own."""
    bare = np.isin(records.gene, split.training[::_GENES_TO_A_BARE_ONE])
    return split._replace(mask=split.mask._replace(hidden=split.mask.hidden | bare))


def _masked_snapshot(
    records: Records,
    evidence: Evidence,
    genes: Sequence[str],
    hierarchy: Hierarchy,
    links: sparse.csr_array,
    mask: _Mask,
) -> Snapshot:
    lent = None
    if (borrowed := evidence.borrowed) is not None:
        visible = (borrowed.day <= mask.last_day) & ~borrowed.betraying(records, mask.hidden)
        lent = borrowed.lent(visible, hierarchy)
    return take_snapshot(records, ~mask.hidden, lent, evidence, genes, hierarchy, links)


def _log_odds(learners: Sequence[Learner], features: NDArray) -> NDArray:
    return np.mean([learner(features) for learner in learners], axis=0) + np.log(_NEGATIVES_KEPT)


def _fit_split(
    snapshot_of: Callable[[_Mask], Snapshot],
    truth: sparse.csr_array,
    unfair: sparse.csr_array,
    estimator: Any,
    split: _Split,
) -> _Fitted:
    """The `unfair` pairs are learnt from, but not calibrated on."""
    seed, mask, training, held_out = split
    masked = snapshot_of(mask)
    random = np.random.default_rng(seed)

    def confirmed(genes: NDArray, terms: NDArray) -> NDArray:
        return values_at(truth, genes, masked.terms[terms]) > 0

    def drawn(genes: NDArray, terms: NDArray) -> NDArray:
        return confirmed(genes, terms) | (random.random(len(terms)) < _NEGATIVES_KEPT)

    def fair(genes: NDArray, terms: NDArray) -> NDArray:
        return values_at(unfair, genes, masked.terms[terms]) == 0

    def cases(genes: NDArray, sample: PairFilter) -> tuple[NDArray, NDArray]:
        parts = [
            (np.ascontiguousarray(found.features), confirmed(block[found.rows], found.terms))
            for block, _, found in candidate_blocks(masked, np.sort(genes), sample)
        ] or [(np.empty((0, 1)), np.empty(0, bool))]
        return np.vstack([part[0] for part in parts]), np.concatenate([part[1] for part in parts])

    learners = _fit_learners(*cases(training, drawn), estimator, seed)
    return _Fitted(learners, *cases(held_out, fair))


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

"""Fitting the default predictor: hide annotations, and learn which candidates come back.

Learners see several pasts of the same file. Those without its newest rows teach what curators add,
and those without random papers or random terms teach what belongs together. The mean log odds are
calibrated on genes that no learner trained on.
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
from kg.prediction.knowledge import HABITS, Knowledge, gather
from kg.prediction.records import Records
from kg.vocab import PROTEIN_BINDING

BY_DATE = "the newest annotations"
AT_RANDOM = "annotations hidden at random"
UNCALIBRATED = "nothing"

_HIDDEN, _HIDDEN_FAR_BACK = 0.3, 0.65
_TRAINING_GENES, _CALIBRATION_GENES, _CALIBRATION_SHARE = 7000, 3000, 0.2
_NEGATIVES_KEPT = 0.25
_FEWEST_POSITIVES = 20
_DECAY, _EPOCHS = 0.4, 6

Judge = Callable[[NDArray], NDArray]


@dataclass(frozen=True, eq=False)
class Model:
    """`calibrated_on` says which held-out annotations the scores are probabilities of."""

    knowledge: Knowledge
    cue_names: dict[str, list[str]]
    judges: tuple[Network | Judge, ...]
    calibration: Calibration
    calibrated_on: str

    def scores(self, features: NDArray) -> NDArray:
        return self.calibration(_log_odds(self.judges, features))


class _Plan(NamedTuple):
    """The rows to hide, the genes to train on, and the genes to calibrate on."""

    seed: int
    hidden: NDArray
    pupils: NDArray
    testers: NDArray


class _Lesson(NamedTuple):
    """Learners, if there was enough to learn from, and the cases kept back from them."""

    judges: list[Judge]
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
    snapshot = partial(gather, records, genes=genes, hierarchy=hierarchy, links=links)
    knowledge = snapshot(np.ones(len(records.gene), bool))
    wanted = records.term != hierarchy.index.get(PROTEIN_BINDING, -1)
    stated = ones(records.gene[wanted], records.term[wanted], (len(genes), len(hierarchy)))
    pasts = [records.drawn_papers(_HIDDEN, 1), records.drawn_terms(_HIDDEN, 2)]
    if records.dated:
        pasts = [records.latest(_HIDDEN), *pasts, records.latest(_HIDDEN_FAR_BACK)]
    else:
        pasts = [records.drawn_terms(_HIDDEN, 0), *pasts]

    voters = np.random.default_rng(0).permutation(np.flatnonzero(knowledge.voters))
    kept_back = min(_CALIBRATION_GENES, int(_CALIBRATION_SHARE * len(voters)))
    pupils, testers = voters[kept_back:], voters[:kept_back]
    # Each past gets its own genes, as far as there are enough.
    shares = (np.roll(pupils, -n * _TRAINING_GENES)[:_TRAINING_GENES] for n in range(len(pasts)))
    plans = [
        _Plan(seed, hidden, share, testers[:0] if seed else testers)
        for seed, (hidden, share) in enumerate(zip(pasts, shares, strict=True))
    ]
    work = partial(_learn, snapshot, binary(stated @ hierarchy.ancestors), estimator)
    lessons = list(run_blocks(work, plans, "Fitting the predictor"))

    judges = tuple(judge for lesson in lessons for judge in lesson.judges)
    _, features, answers = lessons[0]
    calibration, calibrated_on = Calibration.unchanged(), UNCALIBRATED
    if judges and answers.sum() >= _FEWEST_POSITIVES:
        calibration = Calibration.fit(_log_odds(judges, features), answers)
        calibrated_on = BY_DATE if records.dated else AT_RANDOM
    tagged = {"paper": records.references, "source": records.sources, "name": records.words}
    names = {kind: tags.names for kind, tags in tagged.items()}
    return Model(knowledge, names, judges, calibration, calibrated_on)


def _log_odds(judges: Sequence[Judge], features: NDArray) -> NDArray:
    if not judges or not len(features):
        return features[:, 0]  # How often the term goes with the gene's terms.
    return np.mean([judge(features) for judge in judges], axis=0) + np.log(_NEGATIVES_KEPT)


def _learn(
    snapshot: Callable[[NDArray], Knowledge],
    truth: sparse.csr_array,
    estimator: Any,
    plan: _Plan,
) -> _Lesson:
    seed, hidden, pupils, testers = plan
    past = snapshot(~hidden)
    random = np.random.default_rng(seed)

    def confirmed(genes: NDArray, terms: NDArray) -> NDArray:
        return values_at(truth, genes, past.terms[terms]) > 0

    def cases(genes: NDArray, negatives: float) -> tuple[NDArray, NDArray]:
        def drawn(genes: NDArray, terms: NDArray) -> NDArray:
            return confirmed(genes, terms) | (random.random(len(terms)) < negatives)

        parts = [
            (np.ascontiguousarray(found.features), confirmed(block[found.rows], found.terms))
            for block, _, found in candidate_blocks(past, np.sort(genes), drawn)
        ] or [(np.empty((0, 1)), np.empty(0, bool))]
        return np.vstack([part[0] for part in parts]), np.concatenate([part[1] for part in parts])

    judges = _judges(*cases(pupils, _NEGATIVES_KEPT), estimator, seed)
    return _Lesson(judges, *cases(testers, 1))


def _judges(features: NDArray, answers: NDArray, estimator: Any, seed: int) -> list[Judge]:
    if min(answers.sum(), (~answers).sum()) < _FEWEST_POSITIVES:
        return []
    if estimator is not None:
        from sklearn.base import clone

        return [partial(_estimator_log_odds, clone(estimator).fit(features, answers))]
    train = partial(Network.fit, answers=answers, seed=seed, decay=_DECAY, most_epochs=_EPOCHS)
    # A term's habits can give away which term it is, so a second network does without them.
    return [train(features), train(features[:, :-HABITS]).ignoring(HABITS)]


def _estimator_log_odds(estimator: Any, features: NDArray) -> NDArray:
    chance = np.clip(estimator.predict_proba(features)[:, 1], 1e-4, 1 - 1e-4)
    return np.log(chance / (1 - chance))

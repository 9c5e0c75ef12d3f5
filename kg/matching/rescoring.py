"""Weighing candidate classes by all that surrounds their names."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from kg.matching.evidence import Candidates, Evidence
from kg.matching.lexical.index import cosines
from kg.matching.lexical.lexicon import Lexicon
from kg.matching.lexical.tokens import root
from kg.matching.selection import one_to_one
from kg.matching.structural.neighbours import Neighbourhood, agreement
from kg.matching.structural.repair import Pair

# Each signal moves a score by its weight times its distance from what is usual.
UP, DOWN, USUAL_AGREEMENT = 0.15, 0.2, 0.4
VOCABULARY, USUAL_VOCABULARY = 0.1, 0.7
DEFINITION, USUAL_DEFINITION = 0.2, 0.3
# A pair should lead the next best choice of either class by a margin.
RIVALRY, MARGIN = 0.3, 0.15
ROUNDS = 2


def rescore_classes(
    candidates: Candidates,
    lexicons: Sequence[Lexicon],
    neighbourhoods: tuple[Neighbourhood, Neighbourhood],
    anchors: Sequence[Pair],
    known: Sequence[Pair],
    least: float,
) -> Candidates:
    """The candidates, rescored. Those that reach `least` vouch for their neighbours."""
    if not candidates:
        return {}
    source, target = lexicons
    pairs = np.array(list(candidates))
    names = np.array([evidence.score for evidence in candidates.values()])
    vocabulary = np.nan_to_num(cosines(_vocabularies(source), _vocabularies(target), pairs))
    definitions = np.nan_to_num(cosines(_definitions(source), _definitions(target), pairs))
    texts = names + VOCABULARY * (vocabulary - USUAL_VOCABULARY)
    texts += DEFINITION * np.maximum(definitions - USUAL_DEFINITION, 0)
    matched = anchors
    for _ in range(ROUNDS):
        up, down = agreement(*neighbourhoods, matched, pairs)
        scores = texts + UP * np.nan_to_num(up - USUAL_AGREEMENT)
        scores += DOWN * np.nan_to_num(down - USUAL_AGREEMENT)
        pressure = np.maximum(_best_rivals(pairs, scores) + MARGIN - scores, 0)
        scores -= RIVALRY * pressure
        scored = zip(candidates, scores.tolist(), strict=True)
        matched = one_to_one({pair: score for pair, score in scored if score >= least}, known)
    signals = np.column_stack([scores, up, down, definitions, pressure]).tolist()
    return {
        pair: _explained(evidence, *signal)
        for (pair, evidence), signal in zip(candidates.items(), signals, strict=True)
    }


def _vocabularies(lexicon: Lexicon) -> list[Counter[str]]:
    return [
        Counter([root(word) for bag, name in names.items() if not name.via for word in bag])
        for names in lexicon.of
    ]


def _definitions(lexicon: Lexicon) -> list[dict[str, int]]:
    return [dict.fromkeys(e.definition.lower().split(), 1) for e in lexicon.terminology.entities]


def _best_rivals(pairs: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each pair, the best score of another pair that shares one of its classes."""
    rivals = np.zeros(len(scores))
    for classes in pairs.T:
        order = np.lexsort((-scores, classes))
        groups, ranked = classes[order], scores[order]
        leader = np.searchsorted(groups, groups)
        runner_up = np.append(np.where(groups[1:] == groups[:-1], ranked[1:], 0), 0)
        best = np.where(leader == np.arange(len(order)), runner_up, ranked[leader])
        rivals[order] = np.maximum(rivals[order], best)
    return rivals


def _explained(
    evidence: Evidence, score: float, up: float, down: float, definition: float, pressure: float
) -> Evidence:
    notes = [evidence.reason]
    for where, value in ("above", up), ("below", down):
        if value >= 0:
            notes.append(f"classes {where} agree {value:.0%}")
    if definition > USUAL_DEFINITION:
        notes.append(f"definitions agree {definition:.0%}")
    if pressure > MARGIN / 2:
        notes.append("another class fits about as well")
    return Evidence(score, evidence.justification, "; ".join(notes))

"""The default matcher: shared names first, then reworded names, scored by their surroundings."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

from kg.matching.evidence import Candidates, Evidence, cross_references, pool, shared_names
from kg.matching.lexical.candidates import reworded
from kg.matching.lexical.lexicon import Lexicon
from kg.matching.lexical.name_similarity import NameComparer
from kg.matching.lexical.thesaurus import Thesaurus
from kg.matching.lexical.wordnet import WordNet
from kg.matching.rescoring import rescore_classes
from kg.matching.selection import coherent, one_to_one
from kg.matching.structural.mediation import Mediator, editions_joined
from kg.matching.structural.neighbours import Neighbourhood, common_parents
from kg.matching.structural.properties import Signatures
from kg.matching.structural.repair import Incoherence, Pair
from kg.matching.terminology import CLASS, Terminology
from kg.progress import working

THRESHOLD = 0.75
# Pairs this good teach the thesaurus; better ones need no further candidates.
ANCHOR, SETTLED = 0.8, 0.88
SEPARATED = 0.15
# Above this, scores are squeezed to stay below 1, which is kept for what a person has confirmed.
KNEE = 0.8


class MatchResult(NamedTuple):
    """`matches` leaves out the known pairs. `removed` holds what repair took away, and why."""

    matches: Candidates
    removed: dict[Pair, tuple[Evidence, Incoherence]]


def match(
    source: Terminology,
    target: Terminology,
    background: Sequence[Terminology] = (),
    *,
    known: Sequence[Pair] = (),
    excluded: Collection[Pair] = (),
    xrefs: bool = True,
    wordnet: WordNet | None = None,
    threshold: float = THRESHOLD,
) -> MatchResult:
    """One-to-one, coherent matches. `known` pairs are kept, and `excluded` ones never proposed."""
    with working("Matching", 4) as advance:
        lexicons = Lexicon(source), Lexicon(target)
        neighbourhoods = Neighbourhood(source), Neighbourhood(target)
        found = dict(shared_names(*lexicons))
        if xrefs:
            pool(cross_references(source, target), found)
        mediators = [
            Mediator(Lexicon(other), *lexicons, xrefs) for other in editions_joined(background)
        ]
        bridged: Candidates = {}
        for mediator in mediators:
            pool(mediator.bridges(), bridged)
        pool(bridged.items(), found)
        found = _open(found, known, excluded)
        anchors = one_to_one(_scores(found, ANCHOR), known)
        advance(1)

        thesaurus = Thesaurus([*lexicons, *(m.background for m in mediators)], anchors)
        for mediator in mediators:
            mediator.lend_names()
        settled = [pair for pair in anchors if pair not in found or found[pair].score > SETTLED]
        advance(1)
        comparer = NameComparer(lexicons, neighbourhoods, thesaurus, wordnet)
        _prefer(_open(reworded(comparer, anchors, settled), known, excluded), found)
        _prefer(_open(dict(common_parents(source, target, anchors)), known, excluded), found)
        for pair, (score, justification, reason) in found.items():
            if pair not in bridged and any(mediator.separates(pair) for mediator in mediators):
                reason += "; the background tells them apart"
                found[pair] = Evidence(score - SEPARATED, justification, reason)
        advance(1)

        classes = {p: e for p, e in found.items() if source.entities[p[0]].kind == CLASS}
        rescored = rescore_classes(classes, lexicons, neighbourhoods, anchors, known, THRESHOLD)
        signatures = Signatures(source, target, one_to_one(_scores(rescored, THRESHOLD), known))
        _prefer(_open(dict(signatures.look_alikes()), known, excluded), found)
        rescored.update(signatures.rescore(found))
        rescored = {pair: e._replace(score=_confidence(e.score)) for pair, e in rescored.items()}
        chosen, removed = coherent(source, target, _scores(rescored, threshold), known)
    return MatchResult(
        {pair: rescored[pair] for pair in chosen[len(known) :]},
        {pair: (rescored[pair], conflict) for pair, conflict in removed.items()},
    )


def _open(candidates: Candidates, known: Sequence[Pair], excluded: Collection[Pair]) -> Candidates:
    left, right = {pair[0] for pair in known}, {pair[1] for pair in known}
    return {
        pair: evidence
        for pair, evidence in candidates.items()
        if pair not in excluded and pair[0] not in left and pair[1] not in right
    }


def _prefer(candidates: Candidates, found: Candidates) -> None:
    """Add candidates, where they are new or have stronger evidence."""
    for pair, evidence in candidates.items():
        found[pair] = max(evidence, found.get(pair, evidence))


def _scores(candidates: Candidates, least: float) -> dict[Pair, float]:
    return {pair: e.score for pair, e in candidates.items() if e.score >= least}


def _confidence(score: float) -> float:
    if score > KNEE:
        headroom = 1 - KNEE
        score = KNEE + headroom * math.tanh((score - KNEE) / headroom)
    return round(min(score, 0.9999), 4)

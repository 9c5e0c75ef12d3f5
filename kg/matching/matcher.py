"""The default matcher: a learnt model weighs the evidence for each pair."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from kg.matching.clues import Clues
from kg.matching.evidence import Candidates, Evidence
from kg.matching.learnt import model
from kg.matching.learnt.features import Features, Table
from kg.matching.learnt.reasons import explain
from kg.matching.learnt.rivalry import Rivalry
from kg.matching.lexical.wordnet import WordNet
from kg.matching.selection import coherent
from kg.matching.structural.properties import Signatures
from kg.matching.structural.repair import Incoherence, Pair
from kg.matching.terminology import Terminology
from kg.progress import working

# A pair raises the expected F1 if its chance is above half that F1, which is commonly near 0.8.
THRESHOLD = 0.4
# A term that has a match gets another if that is as likely as this.
FURTHER = 0.6
# 1 is kept for what a person has confirmed.
SUREST = 0.9999


class MatchResult(NamedTuple):
    """`matches` leaves out the known pairs. `removed` holds what repair took away, and why."""

    matches: Candidates
    removed: dict[Pair, tuple[Evidence, Incoherence]]


class Scorer:
    """The probability that two entities are the same, for any pairs of two sources.

    `Scorer.of(source, target).score(pairs)` is all that a caller needs.
    """

    def __init__(self, features: Features, weights: model.Model) -> None:
        self.features, self.clues, self.weights = features, features.clues, weights
        self.candidates = [p for p in self.clues.candidates if p not in self.clues.excluded]

    @classmethod
    def of(
        cls,
        source: Terminology,
        target: Terminology,
        background: Sequence[Terminology] = (),
        *,
        known: Sequence[Pair] = (),
        excluded: Collection[Pair] = (),
        **options: Any,
    ) -> "Scorer":
        """With the shipped model, refitted to the verdicts. The options are those of `Clues`."""

        def features(**verdicts: Any) -> Features:
            return Features(Clues(source, target, background, **verdicts, **options))

        weights, identical = model.shipped(), source.shared_with(target)
        if excluded and (accepted := set(known).difference(identical)):
            # A verdict changes the evidence for its own pair, so that is gathered without them.
            weights = cls(features(known=identical), weights)._refitted(accepted, excluded)
        return cls(features(known=known, excluded=excluded), weights)

    def candidate_chances(self) -> dict[Pair, float]:
        return dict(zip(self.candidates, self.chances(self.candidate_table), strict=True))

    @cached_property
    def candidate_table(self) -> Table:
        return self.table(self.candidates)

    def score(self, pairs: Iterable[Pair]) -> Candidates:
        """The probability of each pair, with its reasons. A pair need not be a candidate."""
        pairs = list(pairs)
        return self.explained(pairs, self.table(pairs))

    def explained(self, pairs: Sequence[Pair], table: Table) -> Candidates:
        signatures = Signatures(self.clues.source, self.clues.target, self._rivalry.matched)
        rows = np.column_stack(list(table.values())).tolist()
        return {
            pair: Evidence(
                chance, *explain(self.clues, signatures, pair, dict(zip(table, row, strict=True)))
            )
            for pair, chance, row in zip(pairs, self.chances(table), rows, strict=True)
        }

    def chances(self, table: Table) -> list[float]:
        return model.probabilities(self.weights.second, table).clip(0, SUREST).round(4).tolist()

    def table(self, pairs: Sequence[Pair]) -> Table:
        """All the features of these pairs."""
        own = self.features.of_pairs(pairs)
        table = own | self.features.of_surroundings(pairs, self._rivalry.matched)
        return table | self._rivalry.of_pairs(pairs, self._first_odds(pairs))

    def _first_odds(self, pairs: Sequence[Pair]) -> np.ndarray:
        return model.log_odds(self.weights.first, self.features.at_first(pairs))

    @cached_property
    def _rivalry(self) -> Rivalry:
        odds = self._first_odds(self.candidates)
        return Rivalry(self.clues.duplicates, self.candidates, odds, self.clues.known)

    def _refitted(self, accepted: Collection[Pair], rejected: Collection[Pair]) -> model.Model:
        """The model, given a curator's verdicts on pairs that the search brings up.

        Answers of one kind alone say more about what was looked at than about what is right.
        """
        pairs = [pair for pair in self.candidates if pair in accepted or pair in rejected]
        answers = np.array([pair in accepted for pair in pairs], bool)
        if answers.all() or not answers.any():
            return self.weights
        second = model.refit(self.weights.second, self.table(pairs), answers)
        return self.weights._replace(second=second)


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
    """Coherent matches. `known` pairs are kept, and `excluded` ones never proposed."""
    with working("Matching", 2) as advance:
        scorer = Scorer.of(
            source, target, background, known=known, excluded=excluded, xrefs=xrefs, wordnet=wordnet
        )
        advance(1)
        return select(scorer, threshold)


def select(scorer: Scorer, threshold: float = THRESHOLD) -> MatchResult:
    clues, table, chances = scorer.clues, scorer.candidate_table, scorer.candidate_chances()
    closed = _closed(clues)
    likely = {
        pair: chance
        for pair, chance in chances.items()
        if chance >= threshold and pair[0] not in closed[0] and pair[1] not in closed[1]
    }
    for pair in clues.known:
        likely.pop(pair, None)
    # Namesakes that lie in unrelated places are homonyms, not duplicates.
    in_place = compress(scorer.candidates, table["classes above differ"] < 1)
    several = {pair for pair in in_place if chances[pair] >= FURTHER}
    chosen, removed = coherent(clues.source, clues.target, likely, clues.known, several=several)
    rows = [row for row, pair in enumerate(scorer.candidates) if pair in likely]
    found = scorer.explained(list(likely), {name: column[rows] for name, column in table.items()})
    return MatchResult(
        {pair: found[pair] for pair in chosen[len(clues.known) :]},
        {pair: (found[pair], conflict) for pair, conflict in removed.items()},
    )


def _closed(clues: Clues) -> tuple[set[int], set[int]]:
    """The entities that both sources declare, which need no mapping."""
    ours, theirs = clues.source.entities, clues.target.entities
    same = [(one, other) for one, other in clues.known if ours[one].iri == theirs[other].iri]
    return {pair[0] for pair in same}, {pair[1] for pair in same}

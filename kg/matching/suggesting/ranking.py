"""Ranking a target's classes for a source's term, as its equivalent or as its parent."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from kg.matching.learnt.features import as_array
from kg.matching.structural.repair import Pair
from kg.matching.suggesting.names import NameSpace
from kg.matching.terminology import Terminology
from kg.progress import working

if TYPE_CHECKING:
    from kg.matching.suggesting.encoder import Encoder

# Each clue is from 0 to 1, and a score is the weighted mean of those that can be had.
SAME = {
    "names": 2,
    "meaning": 4,
    "surroundings": 1,
    "matcher": 2,
    "unmatched": 0.3,
    "definitions": 1,
}
BROADER = {
    "name within": 1,
    "parent of like terms": 2,
    "match of a parent": 0.7,
    "parent of siblings": 2,
    "definitions": 1,
}
# So many candidates beyond those asked for have their definitions compared.
SPARE = 10
# Like terms vote for their parents, and one that is this much less alike has 1 / e of a vote.
VOTERS, VOTE_FALL = 20, 0.1
BLOCK = 64

Clues = dict[str, np.ndarray]


class Candidate(NamedTuple):
    term: int
    score: float
    clues: dict[str, float]


def _matrix(cells: Mapping[Pair, float], rows: int, columns: int) -> csr_array:
    values = np.array(list(cells.values()), np.float32)
    return csr_array((values, tuple(as_array(list(cells)).T)), shape=(rows, columns))


def _upward(side: Terminology, *, by_relations: bool) -> csr_array:
    edges = [(place, parent) for place, e in enumerate(side.entities) for parent in e.parents]
    if by_relations:
        links = ((place, link.filler) for place, e in enumerate(side.entities) for link in e.links)
        edges += [edge for edge in links if edge[1] >= 0]
    return _matrix(dict.fromkeys(edges, 1), len(side), len(side))


def _around(side: Terminology) -> csr_array:
    """The terms within two steps up or down, the nearer counting more."""
    up = _upward(side, by_relations=True)
    line = up + (up @ up).sign() / 2
    return line + line.T


def _scaled(matrix: csr_array, totals: np.ndarray) -> csr_array:
    return csr_array(diags_array(1 / np.maximum(totals, 1e-9)) @ matrix)


def _weighted(clues: Clues, weights: Mapping[str, float]) -> np.ndarray:
    return np.asarray(sum(weights[name] * clue for name, clue in clues.items()))


def _best(scores: np.ndarray, count: int) -> np.ndarray:
    """The places of the highest scores, in order; among equals the first."""
    least = np.partition(scores, -count)[-count] if count < len(scores) else 0
    places = np.flatnonzero((scores >= least) & (scores > 0))
    return places[np.argsort(-scores[places], kind="stable")[:count]]


class Ranker:
    """`matches` are the pairs that are taken as right, which lend their neighbours a place.

    `chances` are the matcher's, for the pairs that it weighed.
    """

    def __init__(
        self,
        source: Terminology,
        target: Terminology,
        matches: Sequence[Pair],
        chances: Mapping[Pair, float],
        encoder: "Encoder | None" = None,
    ) -> None:
        self._source, self._target, self._encoder = source, target, encoder
        self._names = NameSpace(source, target, encoder)
        self._matches = _matrix(dict.fromkeys(matches, 1), len(source), len(target))
        self._chances = _matrix(chances, len(source), len(target))
        self._is_matched = self._matches.sum(axis=0) > 0
        self._our_parents = _upward(source, by_relations=False)
        self._their_parents = _upward(target, by_relations=False)
        ours = _around(source) @ self._matches
        theirs = _around(target) @ diags_array(self._is_matched.astype(np.float32))
        self._around = [_scaled(m, np.sqrt(m.power(2).sum(axis=1))) for m in (ours, theirs)]

    def rank(
        self, terms: list[int], count: int, *, broader: bool, barred: Mapping[int, Collection[int]]
    ) -> dict[int, list[Candidate]]:
        """The best candidates for each term, without those that are `barred` for it."""
        self._names.prepare(terms)
        weights, found = BROADER if broader else SAME, {}
        with working("Ranking candidates", len(terms)) as advance:
            for start in range(0, len(terms), BLOCK):
                block = terms[start : start + BLOCK]
                clues = self._broader(block) if broader else self._same(block)
                scores = _weighted(clues, weights)
                for row, term in enumerate(block):
                    scores[row, list(barred.get(term, ()))] = 0
                    places = _best(scores[row], count + SPARE * bool(self._encoder)).tolist()
                    found[term] = {
                        p: {n: float(c[row, p]) for n, c in clues.items()} for p in places
                    }
                advance(len(block))
        for term, place, likeness in self._definitions(found):
            found[term][place]["definitions"] = likeness

        def candidate(place: int, clues: dict[str, float]) -> Candidate:
            total = sum(weights[name] * clue for name, clue in clues.items())
            return Candidate(place, total / sum(map(weights.__getitem__, clues)), clues)

        return {
            term: sorted(map(candidate, each, each.values()), key=lambda c: -c.score)[:count]
            for term, each in found.items()
        }

    def _alike(self, terms: list[int]) -> Clues:
        clues = {"names": self._names.spelling(terms)}
        if (meaning := self._names.meaning(terms)) is not None:
            clues["meaning"] = meaning.clip(0, 1)
        clues["surroundings"] = (self._around[0][terms] @ self._around[1].T).toarray()
        return clues

    def _same(self, terms: list[int]) -> Clues:
        clues = self._alike(terms) | {"matcher": self._chances[terms].toarray()}
        # Being free supports a candidate, but does not make one.
        return clues | {"unmatched": (sum(clues.values()) > 0) & ~self._is_matched}

    def _broader(self, terms: list[int]) -> Clues:
        clues = self._alike(terms)
        likeness = _weighted(clues, SAME) / sum(SAME[name] for name in clues)
        votes = np.zeros_like(likeness)
        for row, scores in zip(votes, likeness, strict=True):
            if len(voters := _best(scores, VOTERS)):
                row[voters] = np.exp((scores[voters] - scores[voters[0]]) / VOTE_FALL)
                row /= row.sum()
        parents = self._our_parents[terms]
        line = parents.maximum((parents @ self._our_parents).sign() / 2)
        siblings = (parents @ self._our_parents.T).sign() @ self._matches
        siblings = _scaled(siblings, siblings.sum(axis=1) + 1)
        return {
            "name within": self._names.containment(terms) ** 2,
            "parent of like terms": (csr_array(votes) @ self._their_parents).toarray(),
            "match of a parent": (line @ self._matches).toarray().clip(0, 1),
            "parent of siblings": (siblings @ self._their_parents).toarray(),
        }

    def _definitions(
        self, found: Mapping[int, Collection[int]]
    ) -> Iterator[tuple[int, int, float]]:
        """A term's label stands in where it has no definition, so that all are judged alike."""
        if not self._encoder:
            return
        listed = {}
        for term, places in found.items():
            entities = [self._source.entities[term], *(self._target.entities[p] for p in places)]
            if places and any(entity.definition for entity in entities):
                listed[term] = [f"{e.label.replace('_', ' ')}. {e.definition}" for e in entities]
        if listed:
            self._encoder.vectors(sorted({text for texts in listed.values() for text in texts}))
        for term, texts in listed.items():
            own, *others = self._encoder.vectors(texts)
            for place, other in zip(found[term], others, strict=True):
                yield term, place, max(float(own @ other), 0)

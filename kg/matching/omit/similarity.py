"""The four similarities of Huang et al. 2014: names, properties, ancestors and one relation."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist, cpdist
from scipy import sparse

from kg.matching.lexical.tokens import singular, split
from kg.matching.lexical.wordnet import WordNet
from kg.matching.terminology import CLASS, DATA_PROPERTY, Terminology

ASPECTS = "name", "properties", "is_a", "relation"
# The paper counts "matched" properties and related concepts without saying how alike they are.
MATCHED = 0.75
CELLS = 2_000_000

Places = NDArray[np.intp]
Scores = NDArray[np.float32]


class Concepts:
    """One side: its classes' places and, for each aspect, the entities that describe each class."""

    def __init__(self, source: Terminology, relations: Sequence[int]) -> None:
        entities = source.entities
        self.classes = np.array([p for p, e in enumerate(entities) if e.kind == CLASS], np.intp)
        self.phrases = ["_".join(map(singular, split(e.label))) for e in entities]
        named = zip(self.phrases, entities, strict=True)
        self.names = np.array([phrase.replace("_", "") or e.iri for phrase, e in named], object)
        properties: list[set[int]] = [set() for _ in entities]
        related: list[set[int]] = [set() for _ in entities]
        for place, entity in enumerate(entities):
            for link in entity.links:
                if entities[link.relation].kind == DATA_PROPERTY:
                    properties[place].add(link.relation)
                if link.relation in relations and link.filler >= 0:
                    related[place].add(link.filler)
            for owner in entity.domain:
                if entity.kind == DATA_PROPERTY:
                    properties[owner].add(place)
                if place in relations:
                    related[owner].update(entity.range)
        ancestors = [
            source.ancestors(place) if entity.kind == CLASS else []
            for place, entity in enumerate(entities)
        ]
        self.lists = [
            [tuple(sorted(members)) for members in aspect]
            for aspect in (properties, ancestors, related)
        ]


class Similarities:
    def __init__(self, source: Concepts, target: Concepts, wordnet: WordNet | None) -> None:
        self.source, self.target = source, target
        self.synonyms = _synonyms(source.phrases, target.phrases, wordnet)
        both = (any(a) and any(b) for a, b in zip(source.lists, target.lists, strict=True))
        self.present = np.array([True, *both])
        self._marriages = [
            _Marriages(ours, theirs, self.name_matrix)
            for ours, theirs in zip(source.lists, target.lists, strict=True)
        ]

    def name_matrix(self, rows: Places, columns: Places) -> Scores:
        """s1 for every row and column."""
        ours, theirs = self.source.names[rows], self.target.names[columns]
        scores = cdist(ours, theirs, scorer=Levenshtein.normalized_similarity, dtype=np.float32)
        scores[self.synonyms[rows][:, columns].nonzero()] = 1
        return scores

    def of(self, pairs: Places) -> Scores:
        """s1 to s4, one row for each pair."""
        scores = np.zeros((len(pairs), len(ASPECTS)), np.float32)
        if len(pairs):
            ours, theirs = self.source.names[pairs[:, 0]], self.target.names[pairs[:, 1]]
            spelt = cpdist(ours, theirs, scorer=Levenshtein.normalized_similarity)
            scores[:, 0] = np.maximum(spelt, self.synonyms[pairs[:, 0], pairs[:, 1]])
            for aspect in np.flatnonzero(self.present)[1:]:
                mean, share = self._marriages[aspect - 1].outcomes(pairs)
                scores[:, aspect] = mean if ASPECTS[aspect] == "is_a" else share
        return scores


def _synonyms(ours: list[str], theirs: list[str], wordnet: WordNet | None) -> sparse.csr_array:
    pairs: set[tuple[int, int]] = set()
    if wordnet:
        holders = defaultdict(list)
        for column, phrase in enumerate(theirs):
            for sense in wordnet.senses(phrase):
                holders[sense].append(column)
        for row, phrase in enumerate(ours):
            pairs.update((row, c) for sense in wordnet.senses(phrase) for c in holders[sense])
    places = np.array(sorted(pairs), np.intp).reshape(-1, 2).T
    return sparse.csr_array((np.ones(len(pairs)), tuple(places)), (len(ours), len(theirs)))


def marry(scores: Scores) -> Scores:
    """The scores of the stable marriage of each matrix in a stack.

    Both sides rank by the same score, so the one stable marriage takes the best pair first.
    """
    count, rows, columns = scores.shape
    scores, stack = scores.copy(), np.arange(count)
    married = np.zeros((count, min(rows, columns)), np.float32)
    for turn in range(married.shape[1]):
        row, column = np.divmod(scores.reshape(count, -1).argmax(axis=1), columns)
        married[:, turn] = scores[stack, row, column]
        scores[stack, row, :] = scores[stack, :, column] = -1
    return married


class _Lists:
    """The distinct lists of one side, padded into a table of places among their members."""

    def __init__(self, lists: Sequence[tuple[int, ...]]) -> None:
        distinct: dict[tuple[int, ...], int] = {}
        self.of = np.array([distinct.setdefault(members, len(distinct)) for members in lists])
        self.lengths = np.array([len(members) for members in distinct])
        self.members = np.array(sorted({m for members in distinct for m in members}), np.intp)
        self.table = np.zeros((len(distinct), self.lengths.max()), np.intp)
        for row, members in enumerate(distinct):
            self.table[row, : len(members)] = np.searchsorted(self.members, members)


class _Marriages:
    """Lists of equal lengths are married together, and each pair of distinct lists only once."""

    def __init__(
        self,
        ours: Sequence[tuple[int, ...]],
        theirs: Sequence[tuple[int, ...]],
        name_matrix: Callable[[Places, Places], Scores],
    ) -> None:
        self.ours, self.theirs = _Lists(ours), _Lists(theirs)
        self.names = name_matrix(self.ours.members, self.theirs.members)

    def outcomes(self, pairs: Places) -> Scores:
        """For each pair, the mean score of the married, and the share of all that are matched."""
        width = len(self.theirs.lengths)
        codes = self.ours.of[pairs[:, 0]] * width + self.theirs.of[pairs[:, 1]]
        codes, back = np.unique(codes, return_inverse=True)
        left, right = np.divmod(codes, width)
        sizes = np.column_stack([self.ours.lengths[left], self.theirs.lengths[right]])
        results = np.zeros((2, len(codes)), np.float32)
        order = np.lexsort(sizes.T)
        size_changes = np.diff(sizes[order], axis=0).any(axis=1)
        for group in np.split(order, 1 + np.flatnonzero(size_changes)):
            rows, columns = sizes[group[0]]
            if not rows * columns:
                continue
            blocks = min(len(group), 1 + len(group) * rows * columns // CELLS)
            for block in np.array_split(group, blocks):
                ours = self.ours.table[left[block], :rows, None]
                theirs = self.theirs.table[right[block], None, :columns]
                married = marry(self.names[ours, theirs])
                results[0, block] = married.mean(axis=1)
                results[1, block] = 2 * (married >= MATCHED).sum(axis=1) / (rows + columns)
        return results[:, back]

"""Proteins as bags of words, and the two ways in which bags point to terms."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.formats.sequences.literature import Paper
from kg.formats.sequences.protein import Protein
from kg.graph.ontology.hierarchy import ones
from kg.learning.metrics.scored_terms import rows_of

Bags = Sequence[Sequence[str]]

NEIGHBOURS = 40
_WORD = re.compile(r"[a-z0-9]+")
# The L2 of "ribosomal protein L2" and that of "glutathione transferase L2" have nothing in common.
_DESIGNATOR = re.compile(r"~?([a-z]?\d+[a-z]?\d*|[a-z]|[ivx]+)")
_BEFORE_OTHER = {"against", "by", "for", "of", "to"}
_AFTER_OTHER = {
    "activated", "activating", "activator", "associated", "binding", "dependent", "induced",
    "inducible", "inhibitor", "interacting", "interactor", "receptor", "regulated", "substrate",
}  # fmt: skip
_PARTS = {"chain", "component", "homolog", "member", "similar", "subunit"}
_FAMILY_NUMBER = re.compile(r"[\d-]+[a-z]?\d*$")
# Words that a fifth of a large reference shares cost much time and decide nothing.
_COMMON_SHARE, _COMMON_COUNT = 0.2, 1000


def name_words(protein: Protein) -> list[str]:
    """The description's words and pairs of words, the gene's symbol, and its family's."""
    words = _marked(_WORD.findall(protein.description.lower()))
    pairs = [f"{first} {second}" for first, second in pairwise(words)]
    words = [word for word in words if not _DESIGNATOR.fullmatch(word)] + pairs
    if symbol := protein.symbol.lower():
        words += [f"gene:{symbol}", f"family:{_FAMILY_NUMBER.sub('', symbol)}"]
    return words


def _marked(words: list[str]) -> list[str]:
    """The words, with a mark on those that name something else than the protein.

    "Mothers against decapentaplegic" is no decapentaplegic, and an insulin receptor no insulin.
    """
    pairs = enumerate(pairwise(words), 2)
    stop = next((at for at, (a, b) in pairs if b in _BEFORE_OTHER and a not in _PARTS), len(words))
    start = max((at for at, word in enumerate(words[:stop]) if word in _AFTER_OTHER), default=0)
    return [word if start <= at < stop else f"~{word}" for at, word in enumerate(words)]


def paper_words(protein: Protein, papers: Mapping[str, Paper]) -> list[str]:
    words: list[str] = []
    for paper in (papers[name] for name in protein.papers if name in papers):
        words += _WORD.findall(f"{paper.title} {paper.abstract}".lower())
        words += [f"mesh:{heading}" for heading in paper.mesh]
    return words


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Words, the most frequent first, and how many bags held each."""

    words: list[str]
    counts: NDArray

    @classmethod
    def of(cls, bags: Bags, *, least: int = 1, most: int | None = None) -> "Vocabulary":
        counted = Counter(chain.from_iterable(map(set, bags)))
        ranked = sorted((-count, word) for word, count in counted.items() if count >= least)[:most]
        return cls(
            [word for _, word in ranked], -np.array([count for count, _ in ranked], np.int32)
        )

    @cached_property
    def places(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.words)}

    def matrix(self, bags: Bags) -> sparse.csr_array:
        """Bags by the words that they hold."""
        place = self.places.get
        columns = np.array([place(word, -1) for bag in bags for word in bag], np.int32)
        rows = np.repeat(np.arange(len(bags)), np.array([len(bag) for bag in bags], np.intp))
        return ones(rows[columns >= 0], columns[columns >= 0], (len(bags), len(self.words)))


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Finds the reference proteins with the most similar bags, by the cosine of TF-IDF."""

    vocabulary: Vocabulary
    weights: NDArray
    holders: sparse.csr_array

    @classmethod
    def fit(cls, bags: Bags) -> "Neighbours":
        vocabulary, filled = Vocabulary.of(bags), sum(map(bool, bags))
        weights = np.log((filled + 1) / vocabulary.counts).astype(np.float32)
        weights[vocabulary.counts > max(_COMMON_SHARE * filled, _COMMON_COUNT)] = 0
        return cls(vocabulary, weights, _unit_rows(vocabulary.matrix(bags), weights, 0).T.tocsr())

    def shared(self, bags: Bags, rows: NDArray, places: NDArray) -> NDArray:
        """How many telling words each of these bags shares with the reference protein beside it."""
        held = self.vocabulary.matrix(bags)
        used = np.unique(held.indices)
        others = self.holders[used].T.tocsr()[places] > 0
        return held[:, used][rows].multiply(others).sum(axis=1)

    def __call__(self, bags: Bags) -> sparse.csr_array:
        """Bags by reference proteins, with the similarity of the nearest."""
        held = self.vocabulary.matrix(bags)
        unknown = np.array([len(set(bag)) for bag in bags]) - np.diff(held.indptr)
        # Unknown words make a bag less like any other.
        spare = unknown * (self.weights.max(initial=0) / 2) ** 2
        similar = _unit_rows(held, self.weights, spare) @ self.holders
        kept = [
            start + np.argpartition(-similar.data[start:stop], NEIGHBOURS)[:NEIGHBOURS]
            if stop - start > NEIGHBOURS
            else np.arange(start, stop)
            for start, stop in pairwise(similar.indptr)
        ]
        places, starts = np.concatenate(kept), np.cumsum([0, *map(len, kept)], dtype=np.int32)
        return sparse.csr_array(
            (similar.data[places], similar.indices[places], starts), similar.shape
        )


def _unit_rows(
    held: sparse.csr_array, weights: NDArray, spare: NDArray | float
) -> sparse.csr_array:
    lengths = np.sqrt(held @ weights**2 + spare + 1e-9)
    values = (weights[held.indices] / lengths[rows_of(held)]).astype(np.float32)
    unit = sparse.csr_array((values, held.indices.copy(), held.indptr.copy()), held.shape)
    unit.eliminate_zeros()
    return unit

"""GO Engine's text models: the log odds (LOD) of each word with each term, summed over a text."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.formats.sequences.literature import Paper
from kg.formats.sequences.protein import Protein
from kg.learning.metrics.scored_terms import keep, rows_of, score_matrix, values_at
from kg.proteins.vocabulary import Bags, Vocabulary

MIN_LOD, MAX_LOD = 2, 99
TERMS_AN_ASPECT = 5
# Bounds to tune: the fewest proteins that have a word, and the largest share of them.
LOWER_BOUNDS, UPPER_BOUNDS = (5, 10, 20, 40), (0.02, 0.1, 1.0)

_SENTENCE = re.compile(r"(?<=[.!?])\s+")
_NEGATION = re.compile(
    r"\b(?:not?|never|neither|nor|none|cannot|unlikely|unresponsive|unable|unrelated|unaffected"
    r"|fail(?:s|ed)? to)\b|n['\u2019]t\b",
    re.IGNORECASE,
)
_WORD = re.compile(r"[a-z][a-z0-9]+")
_BLOCK = 250


@cache
def _porter() -> Any:
    import snowballstemmer

    return snowballstemmer.stemmer("porter")


@lru_cache(1 << 17)
def _stem(word: str) -> str:
    return _porter().stemWord(word)


@lru_cache(1 << 12)
def stems(text: str) -> tuple[str, ...]:
    """The stemmed words of the sentences that negate nothing."""
    positive = (sentence for sentence in _SENTENCE.split(text) if not _NEGATION.search(sentence))
    return tuple(_stem(word) for sentence in positive for word in _WORD.findall(sentence.lower()))


def texts_of(proteins: Sequence[Protein], papers: Mapping[str, Paper]) -> dict[str, Bags]:
    linked = [[papers[name] for name in protein.papers if name in papers] for protein in proteins]
    return {
        "definition": [stems(protein.description) for protein in proteins],
        "title": [[word for paper in some for word in stems(paper.title)] for some in linked],
        "abstract": [[word for paper in some for word in stems(paper.abstract)] for some in linked],
        "mesh": [[heading for paper in some for heading in paper.mesh] for some in linked],
    }


@dataclass(frozen=True, eq=False)
class WordOdds:
    """`odds` is words by terms: ln P(word, term) / (P(word) P(term)), if seen together."""

    vocabulary: Vocabulary
    odds: sparse.csr_array
    documents: int

    @classmethod
    def fit(cls, bags: Bags, terms: sparse.csr_array) -> "WordOdds":
        vocabulary = Vocabulary.of(bags, least=LOWER_BOUNDS[0])
        words = vocabulary.matrix(bags)
        described, annotated = (np.diff(matrix.indptr) > 0 for matrix in (words, terms))
        words, terms = words[described & annotated], terms[described & annotated]
        odds = (words.T @ terms).tocsr().astype(float)
        by_chance = (words.sum(axis=0)[rows_of(odds)] / words.nnz) * (
            terms.sum(axis=0)[odds.indices] / terms.nnz
        )
        odds.data = np.log(odds.data / odds.data.sum() / by_chance)
        return cls(vocabulary, odds.astype(np.float32), sum(map(bool, bags)))

    def bounded(self, lower: int, upper: float) -> "WordOdds":
        counts = self.vocabulary.counts[rows_of(self.odds)]
        odds = keep(self.odds, (counts >= lower) & (counts <= upper * self.documents))
        return WordOdds(self.vocabulary, odds, self.documents)

    def __call__(
        self, bags: Bags, aspects: NDArray, limit: int = TERMS_AN_ASPECT
    ) -> sparse.csr_array:
        """Bags by their best terms in each aspect, with summed LOD scores above 2, capped at 99."""
        words = self.vocabulary.matrix(bags)
        filled, used = np.flatnonzero(np.diff(words.indptr)), np.unique(self.odds.indices)
        rows, columns, sums = [filled[:0]], [used[:0]], [np.zeros(0)]
        for aspect in np.unique(aspects[used]):
            terms = used[aspects[used] == aspect]
            odds, count = self.odds[:, terms], min(limit, len(terms))
            for at in range(0, len(filled), _BLOCK):
                table = (words[filled[at : at + _BLOCK]] @ odds).toarray()
                best = np.argpartition(-table, count - 1, axis=1)[:, :count]
                rows.append(np.repeat(filled[at : at + _BLOCK], count))
                columns.append(terms[best].ravel())
                sums.append(np.take_along_axis(table, best, axis=1).ravel())
        places = np.concatenate(rows), np.concatenate(columns)
        found = score_matrix(*places, np.concatenate(sums), (len(bags), len(aspects)))
        return keep(found, found.data > MIN_LOD).minimum(MAX_LOD)

    def tune(self, bags: Bags, acceptable: sparse.csr_array, aspects: NDArray) -> tuple[int, float]:
        """The frequency bounds with which most held-out texts get an acceptable best term."""

        def right(bounds: tuple[int, float]) -> float:
            best = self.bounded(*bounds)(bags, aspects, limit=1)
            return values_at(acceptable, rows_of(best), best.indices).sum()

        return max(product(LOWER_BOUNDS, UPPER_BOUNDS[::-1]), key=right)

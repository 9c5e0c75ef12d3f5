"""The default ranker's description of each term: wording, place in the graph, and genes.

Character n-grams make "sterol" resemble "cholesteryl". A term has hundreds of them, so they
are never multiplied out: terms hold words, and words hold n-grams.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.curation.ranking.corpus import Cache, Corpus, uncached
from kg.graph.ontology.hierarchy import binary

WORD = re.compile(r"[^\W_]+")
GRAM_LENGTHS = (3, 4, 5)
NAME, SYNONYMS, DEFINITION = 1.0, 0.6, 0.9
ANCESTORS, GENES = 0.5, 0.3


@dataclass(frozen=True, eq=False)
class Features:
    """`words` is terms by `vocabulary`, `grams` vocabulary by n-grams, the rest terms by things."""

    vocabulary: Sequence[str]
    words: sparse.csr_array
    grams: sparse.csr_array
    ancestors: sparse.csr_array
    genes: sparse.csr_array


def describe(corpus: Corpus, cache: Cache = uncached) -> Features:
    """The features of every term. None depends on a topic, so all topics share the cache."""
    key = "wording", corpus.hierarchy.key, GRAM_LENGTHS, NAME, SYNONYMS, DEFINITION
    wording = cache(key, lambda: _wording(corpus))
    above = corpus.hierarchy.ancestors
    # "Regulation of X" and "part of X" share the ancestors of X.
    above = binary(above + sum(corpus.links.values(), sparse.csr_array(above.shape)) @ above)
    annotations = corpus.annotations
    genes = annotations.direct.T.tocsr() if annotations else sparse.csr_array((len(corpus), 0))
    return Features(
        **wording, ancestors=ANCESTORS * _weighted(above), genes=GENES * _weighted(genes)
    )


def _wording(corpus: Corpus) -> dict[str, Any]:
    texts = [*corpus.hierarchy.labels, *map(" ".join, corpus.synonyms), *corpus.definitions]
    found, vocabulary = _incidence(WORD.findall(text.casefold()) for text in texts)
    size = len(corpus)
    fields = [found[start : start + size] for start in (0, size, 2 * size)]
    uses = binary(sum(fields)).sum(axis=0)
    rarity = _rarity(uses, size)
    weights = NAME, SYNONYMS, DEFINITION
    words = sum(w * _unit(field, rarity) for w, field in zip(weights, fields, strict=True))
    grams, _ = _incidence(map(_grams, vocabulary))
    return {
        "vocabulary": vocabulary,
        "words": _unit(words, np.ones(len(vocabulary))),
        "grams": _unit(grams, _rarity(uses @ grams, size)),
    }


def _grams(word: str) -> list[str]:
    padded = f" {word} "
    return [padded, *(padded[i : i + n] for n in GRAM_LENGTHS for i in range(len(padded) - n + 1))]


def _incidence(rows: Iterable[Iterable[str]]) -> tuple[sparse.csr_array, list[str]]:
    """Which row holds which item, and the items in the order of the columns."""
    columns: dict[str, int] = {}
    places: list[int] = []
    ends = [0]
    for row in rows:
        places += [columns.setdefault(item, len(columns)) for item in dict.fromkeys(row)]
        ends.append(len(places))
    parts = np.ones(len(places), np.float32), np.array(places, np.int32), np.array(ends, np.int32)
    return sparse.csr_array(parts, shape=(len(ends) - 1, len(columns))), list(columns)


def _rarity(uses: NDArray[Any], rows: int) -> NDArray[Any]:
    return np.log1p(rows / np.maximum(uses, 1))


def _weighted(matrix: sparse.csr_array) -> sparse.csr_array:
    return _unit(matrix, _rarity(matrix.sum(axis=0), matrix.shape[0]))


def _unit(matrix: sparse.csr_array, columns: NDArray[Any]) -> sparse.csr_array:
    """The matrix with its columns weighted, and then rows of length one."""
    values = matrix.data * columns[matrix.indices]
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    values /= np.sqrt(np.bincount(rows, values**2))[rows]
    parts = values.astype(np.float32), matrix.indices, matrix.indptr
    return sparse.csr_array(parts, shape=matrix.shape)

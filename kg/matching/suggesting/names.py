"""How near the names of one side's classes are to those of all classes of the other side."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from kg.matching.lexical.tokens import root, split, words
from kg.matching.terminology import CLASS, Terminology

if TYPE_CHECKING:
    from kg.matching.suggesting.encoder import Encoder

# What a name counts that is neither a label nor an exact synonym.
LOOSE = 0.9
_SURE = "label", "exact synonym"


class _Names(NamedTuple):
    """The names of class `i` are the rows from `starts[i]` up to `starts[i + 1]`."""

    texts: list[str]
    weights: np.ndarray
    starts: np.ndarray


def _names(side: Terminology) -> _Names:
    texts, weights, starts = list[str](), list[float](), [0]
    for entity in side.entities:
        found: dict[str, float] = {}
        for text, scope in entity.names if entity.kind == CLASS else ():
            found.setdefault(" ".join(split(text)), 1 if scope in _SURE else LOOSE)
        found = found or {"": 0}
        texts += found
        weights += found.values()
        starts.append(len(texts))
    return _Names(texts, np.array(weights, dtype=np.float32), np.array(starts))


def _roots(text: str) -> list[str]:
    return [root(word) for word in words(text)]


def _pieces(text: str) -> list[str]:
    """A name's roots and its runs of four letters, which find the parts of compound words."""
    padded = [f" {word} " for word in words(text)]
    return _roots(text) + [f"_{w[i : i + 4]}" for w in padded for i in range(len(w) - 3)]


class NameSpace:
    """Each method gives a row for each of some source terms, and a column for each target term."""

    def __init__(self, source: Terminology, target: Terminology, encoder: "Encoder | None") -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer

        self._ours, self._theirs, self._encoder = _names(source), _names(target), encoder
        # The last text keeps the vocabulary from being empty.
        texts, count = [*self._ours.texts, *self._theirs.texts, "term"], len(self._ours.texts)
        pieces = TfidfVectorizer(analyzer=_pieces, binary=True, dtype=np.float32)
        spelt = pieces.fit_transform(texts)
        self._spelt = spelt[:count], spelt[count:-1].T.tocsr()
        roots = TfidfVectorizer(analyzer=_roots, binary=True, norm="l1", dtype=np.float32)
        worded = roots.fit_transform(texts)
        self._worded = worded[:count].sign(), worded[count:-1].T.tocsr()
        self._vectors = encoder.vectors(self._theirs.texts).T if encoder else None

    def prepare(self, terms: list[int]) -> None:
        """Encode the terms' names in one go, which is quicker than a block at a time."""
        if self._encoder and terms:
            self._encoder.vectors([self._ours.texts[row] for row in self._rows(terms)])

    def spelling(self, terms: list[int]) -> np.ndarray:
        ours, theirs = self._spelt
        return self._best(terms, (ours[self._rows(terms)] @ theirs).toarray())

    def meaning(self, terms: list[int]) -> np.ndarray | None:
        if not self._encoder:
            return None
        ours = self._encoder.vectors([self._ours.texts[row] for row in self._rows(terms)])
        return self._best(terms, ours @ self._vectors)

    def containment(self, terms: list[int]) -> np.ndarray:
        """The share of a target's name that is in a term's, as "vein" is in "renal vein"."""
        ours, theirs = self._worded
        return self._best(terms, (ours[self._rows(terms)] @ theirs).toarray())

    def _rows(self, terms: list[int]) -> list[int]:
        return [row for term in terms for row in range(*self._ours.starts[term : term + 2])]

    def _best(self, terms: list[int], by_name: np.ndarray) -> np.ndarray:
        by_name *= self._ours.weights[self._rows(terms), None]
        ends = np.cumsum(np.diff(self._ours.starts)[terms])[:-1]
        by_term = np.array([rows.max(axis=0) for rows in np.split(by_name, ends)])
        return np.maximum.reduceat(by_term * self._theirs.weights, self._theirs.starts[:-1], axis=1)

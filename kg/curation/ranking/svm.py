"""The method of Fan et al. (2014): a linear SVM on keywords and three co-annotation scores.

The paper names no solver or penalty; this is liblinear with scikit-learn's defaults. Until a
topic has a yes and a no, terms rank by their keywords, as the paper's first search did.
"""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kg.curation.ledger.inheritance import YES, Labels, is_open
from kg.curation.ranking.corpus import Corpus
from kg.curation.ranking.ranker import Extras, Pick, Ranking, best, estimated_odds
from kg.graph.annotations.matrix import AnnotationMatrix

ASPECTS = ("BP", "CC", "MF")
BATCHES = (100,) * 5 + (200,) * 5 + (300,) * 5 + (500,) * 10
SINGLE_PASS_BATCHES = (300,) * 20


def batch_after(answered: int) -> int:
    """The size of the paper's batch for the round that this many answers reach into."""
    ends = zip(BATCHES, accumulate(BATCHES), strict=True)
    return next((size for size, end in ends if answered < end), BATCHES[-1])


def gene_weights(annotations: AnnotationMatrix, labels: Labels) -> NDArray[Any]:
    """Genes by aspects: the share of yes among a gene's labelled direct terms, else NaN.

    An ontology without aspects is all in the first column.
    """
    aspects = annotations.hierarchy.aspects
    within = np.column_stack([aspects == aspect for aspect in ASPECTS])
    within[:, 0] |= ~within.any(axis=1)
    yes = annotations.direct @ (within & (labels == YES)[:, None]).astype(np.float32)
    known = annotations.direct @ (within & ~is_open(labels)[:, None]).astype(np.float32)
    return np.divide(yes, known, out=np.full(yes.shape, np.nan), where=known > 0)


def term_scores(annotations: AnnotationMatrix, weights: NDArray[Any]) -> NDArray[Any]:
    """Terms by aspects: the mean defined weight of the genes at or below a term, else 0."""
    both = np.hstack([np.nan_to_num(weights), ~np.isnan(weights)]).astype(np.float32)
    totals, counts = np.hsplit(annotations.propagated.T @ both, 2)
    return totals / np.maximum(counts, 1)


class SvmRanker:
    """`estimator` replaces the SVM, and `extras` are further features by name."""

    def __init__(
        self,
        corpus: Corpus,
        keywords: Sequence[str] = (),
        *,
        estimator: Any = None,
        extras: Extras | None = None,
    ) -> None:
        from sklearn.svm import LinearSVC

        self._annotations, self._keywords = corpus.annotations, list(keywords)
        self._mentions, self._extras = corpus.mentions(keywords), dict(extras or {})
        self._estimator = LinearSVC(dual=False) if estimator is None else estimator

    def features(self, labels: Labels) -> NDArray[Any]:
        """Terms by the keywords, the BP, CC and MF scores, and any extras."""
        scores = np.zeros((len(labels), len(ASPECTS)), np.float32)
        if self._annotations:
            scores = term_scores(self._annotations, gene_weights(self._annotations, labels))
        return np.column_stack([self._mentions, scores, *self._extras.values()])

    def rank(self, answers: Labels, labels: Labels) -> Ranking:
        features, rows = self.features(labels), np.flatnonzero(~is_open(labels))
        yes = labels[rows] == YES
        if yes.any() and not yes.all():
            scores = estimated_odds(self._estimator, features, rows, yes)
        else:
            scores = features.sum(axis=1) - 0.5

        def first(count: int, offered: NDArray[np.bool_]) -> list[Pick]:
            return [
                Pick(term, float(scores[term])) for term in best(scores, offered, count).tolist()
            ]

        return Ranking(scores, None, first, partial(self._why, features))

    def _why(self, features: NDArray[Any], term: int) -> str:
        found = [self._keywords[place] for place in np.flatnonzero(self._mentions[term])]
        names = [*(f"{aspect} score" for aspect in ASPECTS), *self._extras]
        values = zip(names, features[term, len(self._keywords) :], strict=True)
        reasons = ["keywords: " + ", ".join(found)] if found else []
        reasons += [f"{name} {value:.2f}" for name, value in values if value]
        return "; ".join(reasons) or "no keyword, and no gene of a yes"

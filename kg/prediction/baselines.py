"""Simple predictors to compare with.

The decision tree and the Bayesian classifier follow King et al. (2003) in having one model for
each term, whose inputs are the gene's other terms. Here the inputs are the few terms that
correlate most with it, and the Bayesian network is the naive one.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kg.graph.ontology.hierarchy import row_of
from kg.learning.blocks import best_places, even_blocks
from kg.learning.metrics.scored_terms import score_matrix
from kg.prediction.cross_validation import Fold
from kg.prediction.cues import Cues

_INPUTS = 20
_LEAF_GENES = 3
_LEAST_SCORE = 1e-3
_TERMS_PER_GENE = 200
_BLOCK = 256

# From (patterns of inputs, how many genes with each lack and have the term), and test patterns.
Classifier = Callable[[NDArray, NDArray, NDArray], NDArray]


def decision_tree(patterns: NDArray, counts: NDArray, asked: NDArray) -> NDArray:
    from sklearn.tree import DecisionTreeClassifier

    least = min(_LEAF_GENES / counts.sum(), 0.5)
    tree = DecisionTreeClassifier(
        criterion="entropy", min_weight_fraction_leaf=least, random_state=0
    )
    tree.fit(np.vstack([patterns, patterns]), np.repeat([0, 1], len(patterns)), counts.ravel())
    return tree.predict_proba(asked)[:, 1]


def naive_bayes(patterns: NDArray, counts: NDArray, asked: NDArray) -> NDArray:
    totals = counts.sum(axis=1)
    chance = (counts @ patterns + 0.5) / (totals[:, None] + 1)
    likelihood = asked @ np.log(chance).T + (1 - asked) @ np.log(1 - chance).T
    lacks, has = (likelihood + np.log(totals + 0.5)).T
    return np.exp(has - np.logaddexp(lacks, has))


def classifier_scores(classify: Classifier, fold: Fold) -> list[sparse.csr_array]:
    training, tested = fold.training.T.tocsr(), fold.tested.T.tocsr()
    rows, terms, scores = [np.empty(0, int)], [np.empty(0, int)], [np.empty(0)]
    for term, inputs in _inputs(fold, training):
        codes, which = np.unique(_codes(training, inputs), return_inverse=True)
        has = np.bincount(which[row_of(training, term)], minlength=len(codes))
        counts = np.array([np.bincount(which) - has, has])
        asked, which = np.unique(_codes(tested, inputs), return_inverse=True)
        chances = classify(_patterns(codes, inputs), counts, _patterns(asked, inputs))[which]
        rows.append(found := np.flatnonzero(chances >= _LEAST_SCORE))
        terms.append(np.full(len(found), term))
        scores.append(chances[found].round(4))
    return [_joined(rows, terms, scores, fold.tested.shape)]


def _inputs(fold: Fold, holders: sparse.csr_array) -> Iterator[tuple[int, NDArray]]:
    """Each tested term, and the terms that are not hidden and correlate most with it."""
    genes, hidden = fold.training.shape[0], fold.hides.T.tocsr()
    used = np.flatnonzero(np.diff(holders.indptr))
    shares = np.diff(holders.indptr) / genes
    spread = np.sqrt(shares * (1 - shares))[used] + 1e-9
    terms = used[fold.terms[used]]
    for block in (terms[part] for part in even_blocks(len(terms), _BLOCK)):
        together = (holders[block] @ fold.training)[:, used].toarray() / genes
        strengths = np.abs(together - np.outer(shares[block], shares[used])) / spread
        strengths *= hidden[block][:, used].toarray() == 0
        for term, row in zip(block, strengths, strict=True):
            yield term, used[best_places(row, _INPUTS)]


def _codes(holders: sparse.csr_array, inputs: NDArray) -> NDArray:
    """For each gene, which of the inputs it has, as the bits of a number."""
    codes = np.zeros(holders.shape[1], np.int32)
    for bit, term in enumerate(inputs):
        codes[row_of(holders, term)] += 1 << bit
    return codes


def _patterns(codes: NDArray, inputs: NDArray) -> NDArray:
    return (codes[:, None] >> np.arange(max(len(inputs), 1)) & 1).astype(np.float32)


def frequency_scores(known: sparse.csr_array, genes: NDArray) -> sparse.csr_array:
    """Every gene is offered the commonest terms that it lacks. `known` is propagated."""
    shares = np.bincount(known.indices, minlength=known.shape[1]) / known.shape[0]
    return _best_new(known, genes, lambda block: np.tile(shares, (len(genes[block]), 1)))


def cooccurrence_scores(
    direct: sparse.csr_array, known: sparse.csr_array, genes: NDArray
) -> sparse.csr_array:
    """The mean of P(term | each of the gene's terms), with rare terms weighted up."""
    cues = Cues.count(direct[genes], known.T.tocsr(), known, known.shape[0])
    return _best_new(known, genes, lambda block: cues.of(block).mean())


def _best_new(
    known: sparse.csr_array, genes: NDArray, score: Callable[[slice], NDArray]
) -> sparse.csr_array:
    rows, terms, scores = [], [], []
    for block in even_blocks(len(genes), _BLOCK):
        for gene, row in zip(genes[block], score(block), strict=True):
            row[row_of(known, gene)] = 0
            terms.append(best := best_places(row, _TERMS_PER_GENE))
            rows.append(np.full(len(best), gene))
            scores.append(row[best])
    return _joined(rows, terms, scores, known.shape)


def _joined(rows: list, terms: list, scores: list, shape: tuple[int, int]) -> sparse.csr_array:
    return score_matrix(np.concatenate(rows), np.concatenate(terms), np.concatenate(scores), shape)

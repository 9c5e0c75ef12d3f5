import numpy as np
import pytest

from kg.graph.ontology.hierarchy import Hierarchy, ones
from kg.learning.metrics.cafa import information_accretion
from kg.learning.metrics.scored_terms import most_specific, propagate, score_matrix

# 0 is the root of 1 and 2, both parents of 3; 4 is a third child of the root.
PARENTS = ones([1, 2, 3, 3, 4], [0, 0, 1, 2, 0], (5, 5))
ANCESTORS = ones([0, 1, 1, 2, 2, 3, 3, 3, 3, 4, 4], [0, 0, 1, 0, 2, 0, 1, 2, 3, 0, 4], (5, 5))
DIAMOND = Hierarchy("abcde", "abcde", np.array(["BP"] * 5), {"is_a": PARENTS}, ANCESTORS, {})


def scores(**values):
    return score_matrix(
        [0] * len(values), [DIAMOND.index[t] for t in values], [*values.values()], (1, 5)
    )


def test_a_repeated_place_keeps_its_best_score():
    assert score_matrix([0, 0], [1, 1], [0.2, 0.7], (1, 2)).toarray().tolist() == [[0, 0.7]]


def test_ancestors_take_the_best_score_below_them():
    assert propagate(scores(b=0.9, d=0.4), DIAMOND).toarray().tolist() == [[0.9, 0.9, 0.4, 0.4, 0]]


@pytest.mark.parametrize(
    ("threshold", "limit", "terms"), [(0.3, 5, [3, 4]), (0.3, 1, [4]), (0.5, 5, [1, 4]), (1, 5, [])]
)
def test_most_specific(threshold, limit, terms):
    given = scores(a=1, b=0.9, d=0.4, e=0.6)
    assert most_specific(given, DIAMOND, threshold=threshold, limit=limit).indices.tolist() == terms


def test_accretion_counts_the_genes_with_all_parents():
    genes = np.tile([[1, 1, 1, 1, 0], [1, 1, 1, 0, 0], [1, 1, 0, 0, 0]], (500, 1))
    bits = information_accretion(ones(*genes.nonzero(), genes.shape), DIAMOND)
    assert bits == pytest.approx(np.log2([1, 1, 1501 / 1001, 1001 / 501, 1501]))

from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from joblib import parallel_config

from kg.learning.blocks import best_places, nearest, nearest_among, score_rows
from kg.similarity import reciprocal, sets
from kg.similarity.information import descendant_content
from kg.similarity.reciprocal import ReciprocalPairs
from kg.similarity.sets import COMBINATIONS, compare_sets
from kg.similarity.terms import TermSimilarity
from tests.similarity.plain import (
    best_first,
    cut,
    matrix_of,
    random_world,
    reciprocal_pairs,
    reciprocal_score,
    worlds,
)

quick = settings(max_examples=30, deadline=None, derandomize=True)
bounded = st.sampled_from(["lin", "jiang-conrath", "wang", "jaccard"])


def score_matrix(comparison):
    return np.vstack(list(score_rows(comparison)))


def by_definition(world, table, first, second, combine):
    if not first or not second:
        return 0
    part = cut(table, first, second)[0].astype(float)
    if combine == "simgic":
        above = world.closure(first), world.closure(second)
        either = sum(world.content[term] for term in above[0] | above[1])
        return sum(world.content[term] for term in above[0] & above[1]) / either if either else 0
    return {
        "bma": (part.max(0).sum() + part.max(1).sum()) / sum(part.shape),
        "max": part.max(),
        "average": part.mean(),
        "reciprocal": reciprocal_score(*cut(table, first, second), 0.7),
    }[combine]


@pytest.mark.parametrize("combine", COMBINATIONS)
@quick
@given(worlds, bounded)
def test_scores_follow_the_definition_and_are_symmetric_and_bounded(combine, world, measure):
    similarity = TermSimilarity(world.hierarchy, np.array(world.content), measure)
    table, genes = similarity.table(range(len(world.aspects))), world.annotations.direct
    scores = score_matrix(compare_sets(similarity, genes, genes, combine))
    expected = [
        [by_definition(world, table, a, b, combine) for b in world.genes] for a in world.genes
    ]
    np.testing.assert_allclose(scores, expected, atol=2e-6)
    assert (scores == scores.T).all()
    assert 0 <= scores.min() <= scores.max() <= 1
    if combine in ("bma", "max", "reciprocal"):
        assert scores.diagonal().tolist() == [bool(gene) for gene in world.genes]
    for few in 2, 5:
        part = score_matrix(compare_sets(similarity, genes[:few], genes, combine))
        assert (part == scores[:few]).all()


@quick
@given(worlds, st.sampled_from([0, 0.3, 0.7, 1]), st.booleans())
def test_reciprocal_neighbours_and_their_pairs_equal_a_plain_search(world, threshold, by_genes):
    content = np.array(world.content) if by_genes else descendant_content(world.hierarchy)
    similarity = TermSimilarity(world.hierarchy, content)
    table = similarity.table(range(len(world.aspects)))
    hidden = [(own, gene - {term}) for own, gene in enumerate(world.genes) for term in gene]
    queries = matrix_of([terms for _, terms in hidden], len(world.aspects))
    pairs = ReciprocalPairs(similarity, queries, world.annotations.direct, threshold)
    found = nearest(pairs, 3, query_groups=[own for own, _ in hidden])
    for query, (own, terms) in enumerate(hidden):
        scores = [reciprocal_score(*cut(table, terms, gene), threshold) for gene in world.genes]
        best = best_first(scores, 3, {own})
        assert found.places[query].tolist() == [*best, -1, -1, -1][:3]
        assert found.scores[query, : len(best)].tolist() == [scores[gene] for gene in best]
        for gene in best[:1]:
            matched = {match[:2]: match.similarity for match in pairs.matches(query, gene)}
            assert matched == reciprocal_pairs(*cut(table, terms, world.genes[gene]), threshold)


@pytest.mark.parametrize("combine", COMBINATIONS)
def test_blocks_and_workers_change_no_digit(combine, monkeypatch):
    world = random_world(3, terms=30, genes=90)
    similarity = TermSimilarity(world.hierarchy, np.array(world.content))
    genes, folds = world.annotations.direct, np.arange(90) % 4
    whole = score_matrix(compare_sets(similarity, genes, genes, combine))

    monkeypatch.setattr(sets, "_RESULT_CELLS", 900)
    monkeypatch.setattr(reciprocal, "_TABLE_CELLS", 100)
    monkeypatch.setattr(reciprocal, "_ACCEPTED_PAIRS", 200)
    with parallel_config(n_jobs=2):
        comparison = compare_sets(similarity, genes, genes, combine)
        assert len(comparison.blocks()) > 2
        assert (score_matrix(comparison) == whole).all()
        found = nearest(comparison, 5, query_groups=folds, reference_groups=folds)
        mutual = nearest_among(partial(compare_sets, similarity, combine=combine), genes, 5)
    for gene, row in enumerate(whole):
        assert mutual.places[gene].tolist() == [*best_first(row, 5, {gene}), *[-1] * 5][:5]
        best = best_first(row, 5, range(gene % 4, 90, 4))
        assert found.scores[gene, : len(best)].astype("f4").tolist() == row[best].tolist()
        assert combine == "reciprocal" or found.places[gene, : len(best)].tolist() == best


@pytest.mark.parametrize("combine", COMBINATIONS)
def test_no_queries_or_no_terms_give_empty_or_zero_results(combine):
    world = random_world(1)
    similarity = TermSimilarity(world.hierarchy, np.array(world.content))
    genes, bare = world.annotations.direct, matrix_of([set(), set()], 14)
    assert nearest(compare_sets(similarity, genes[:0], genes, combine), 2).places.shape == (0, 2)
    for first, second in (bare, genes), (genes, bare), (bare, bare):
        assert not score_matrix(compare_sets(similarity, first, second, combine)).any()


@pytest.mark.parametrize("k", [1, 60, 900])
def test_the_best_of_a_long_row_with_ties_are_those_of_a_full_sort(k):
    row = np.random.default_rng(k).integers(0, 40, 5000).astype(np.float32)
    assert best_places(row, k).tolist() == best_first(row, k, ())

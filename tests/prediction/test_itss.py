import numpy as np
import pytest

import kg
from kg.learning.metrics.scored_terms import rows_of
from kg.learning.study import Study
from kg.prediction.cross_validation import Trial, itss_scores, shuffled
from kg.prediction.training import Training
from tests.prediction import world
from tests.prediction.plain_itss import PlainItss, tangle


def tangled(folder, seed):
    parents, text, held = tangle(seed)
    lines = [world.row(gene, term) for gene, terms in held.items() for term in terms]
    return parents, held, world.load(folder, text, human=lines)


@pytest.mark.parametrize(("seed", "k", "threshold"), [(0, 4, 0.7), (1, 3, 1.0), (2, 6, 0.3)])
def test_equals_the_paper_in_plain_loops(tmp_path, seed, k, threshold):
    parents, held, graph = tangled(tmp_path, seed)
    table = kg.predict(graph, method="itss", all_terms=True, k=k, threshold=threshold).table
    found = dict(zip(zip(table.gene, table.term, strict=True), table.score, strict=True))
    assert found == pytest.approx(PlainItss(parents, k, threshold).predictions(held))


@pytest.mark.parametrize("relatives", [False, True])
def test_cross_validation_hides_the_link_before_comparing(tmp_path, relatives):
    parents, _, graph = tangled(tmp_path, 3)
    training, plain = Training(Study(graph.view())), PlainItss(parents, 4, 0.7)
    names = training.hierarchy.terms
    trial = Trial.plan(training.study.direct, training.hierarchy, folds=3, hide_relatives=relatives)
    [scores] = trial.run(lambda fold: itss_scores(training.similarity, 0.7, [4], fold), "test")

    held = {gene: set() for gene in np.flatnonzero(trial.genes)}
    for gene, term in zip(rows_of(trial.direct), trial.direct.indices, strict=True):
        held[gene].add(names[term])
    expected = np.zeros(scores.shape)
    for gene, terms in held.items():
        others = {g: held[g] for g in held if trial.folds[g] != trial.folds[gene]}
        for place in np.flatnonzero(trial.terms):
            target = names[place]
            related = {t for t in terms if t in plain.above(target) or target in plain.above(t)}
            clues = terms - (related if relatives else {target})
            expected[gene, place] = plain.score(clues, target, others)
    assert expected.any()
    np.testing.assert_allclose(scores.toarray(), expected)


def test_shuffling_keeps_the_size_of_each_term(tmp_path):
    direct = Study(tangled(tmp_path, 0)[2].view()).direct
    mixed = shuffled(direct, 0)
    assert (mixed.sum(axis=0) == direct.sum(axis=0)).all()
    assert (mixed != direct).nnz > direct.nnz


def test_the_cutoff_and_the_explanation(tmp_path):
    a, b, c = (world.term(0, 0, leaf) for leaf in (1, 2, 3))
    lines = [world.row(world.gene(0, n), term) for n in range(1, 5) for term in (a, b)]
    lines += [world.row(world.gene(0, 0), a), world.row(world.gene(0, 1), c)]
    graph = world.load(tmp_path, world.obo(2), human=lines)

    [call] = kg.predict(graph, "P000000", method="itss").table.itertuples()
    assert (call.term, call.score) == (b, 1)
    assert call.evidence == (
        "4 of its 4 most similar genes have it (GP000002 0.67, GP000003 0.67, GP000004 0.67, "
        "GP000001 0.50); matched on step 1000001"
    )
    loose = kg.predict(graph, "P000000", method="itss", cutoff=0, all_terms=True).table
    assert dict(zip(loose.term, loose.score, strict=True)) == {b: 1, c: 0.25}


def test_one_aspect(tmp_path):
    graph = world.load(tmp_path, world.obo(3), human=world.rows(3, 8, 0.7))
    assert set(kg.predict(graph, method="itss", aspect="mf", all_terms=True).table.aspect) == {"MF"}

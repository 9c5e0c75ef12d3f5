import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kg
from kg.matching.inputs import find_relations
from kg.matching.lexical.wordnet import DEBIAN, WordNet, holds_wordnet
from kg.matching.omit import method as omit
from kg.matching.omit.similarity import Concepts, Similarities, marry
from kg.matching.scoring import measures
from tests.matching.sides import CROP, PLANT, places, side, write_sides

BINDS = """:hasBinding a owl:ObjectProperty .
:A rdfs:subClassOf [ owl:onProperty :hasBinding ; owl:someValuesFrom :Site ] ."""


def similarities(source, target, wordnet=None, relation="hasBinding"):
    sides = (Concepts(each, find_relations(each, [relation])) for each in (source, target))
    return Similarities(*sides, wordnet)


@pytest.fixture
def wordnet(tmp_path):
    (tmp_path / "index.noun").write_text(
        "  1 A licence line.\nseed_coat n 1 1 @ 1 0 00000042\ntesta n 2 0 2 0 00000007 00000042\n"
    )
    return tmp_path


def test_the_four_similarities_by_hand():
    column = ":{} a owl:DatatypeProperty ; rdfs:domain :A .".format
    source = side(
        "a",
        "T = entity\nU = molecule < T\nA = micro-RNAs < U\nSite = site",
        BINDS + column("cellLines") + column("sequence") + column("origin"),
    )
    target = side(
        "b", "U = molecules\nA = micro_DNA < U\nSite = sites", BINDS + column("cell_line")
    )
    [scores] = similarities(source, target).of(np.array(places(source, target, "A A")))
    assert scores == pytest.approx([1 - 1 / 8, 2 * 1 / 4, 1, 1])


def test_wordnet_synonyms_have_a_name_similarity_of_one(wordnet):
    source, target = side("a", PLANT), side("b", CROP)
    pair = np.array(places(source, target, "P6 C6"))
    assert similarities(source, target).of(pair)[0, 0] < 0.5
    assert similarities(source, target, WordNet(wordnet)).of(pair)[0, 0] == 1


@pytest.mark.skipif(not holds_wordnet(DEBIAN), reason="wordnet-base is not installed")
def test_the_real_wordnet():
    real = WordNet(DEBIAN)
    assert real.senses("tumor") & real.senses("neoplasm")
    assert not real.senses("tumor") & real.senses("organ")


@given(st.integers(0, 1000), st.integers(1, 5), st.integers(1, 5))
def test_no_two_would_rather_have_each_other(seed, rows, columns):
    scores = np.random.default_rng(seed).random((1, rows, columns), np.float32)
    married = np.isin(scores[0], marry(scores))
    own = scores[0] * married
    assert married.sum() == min(rows, columns)
    assert not (scores[0] > np.maximum(own.max(1, keepdims=True), own.max(0))).any()


KNOWN = np.array([[1.0, 0.0, 0.2, 0.0]])
RIVAL = np.array([[1.0, 0.0, 0.2, 0.0], [0.6, 0.0, 1.0, 0.0]])


def test_one_step_of_the_delta_rule_by_hand():
    learning = omit.learn(KNOWN, [(RIVAL, KNOWN)], np.ones(4, bool), 0.1)
    # The output is 0.3, its row's top 0.4 and its column's 0.3.
    raised = 0.25 + 0.1 * 0.1 * KNOWN[0]
    assert learning.errors[0] == pytest.approx(0.5 * 0.1**2)
    assert learning.history[1] == pytest.approx(raised / raised.sum())


def test_weights_converge_sooner_at_a_higher_rate_and_absent_aspects_stay_zero():
    present = np.array([True, False, True, False])
    slow, fast = (omit.learn(KNOWN, [(RIVAL, KNOWN)], present, rate) for rate in (0.1, 0.3))
    assert fast.steps < slow.steps < omit.MOST_STEPS
    assert slow.history[-1] == pytest.approx([2 / 3, 0, 1 / 3, 0], abs=1e-3)
    assert slow.history.sum(axis=1) == pytest.approx(1)


def test_comparing_only_the_nearest_names_finds_the_same(monkeypatch):
    source, target = side("a", PLANT), side("b", CROP)
    known = places(source, target, "P2 C2")
    whole, _ = omit.match(similarities(source, target), known)
    monkeypatch.setattr(omit, "WHOLE_MATRIX", 0)
    monkeypatch.setattr(omit, "NEAREST_NAMES", 2)
    assert omit.match(similarities(source, target), known)[0] == whole != {}


def test_table_5():
    assert measures(51, 41, 11)[3:] == pytest.approx([0.8039, 0.7885, 0.7961, 0.5962], abs=1e-4)
    assert measures(56, 49, 9)[3:] == pytest.approx([0.875, 0.8448, 0.8596, 0.7241], abs=1e-4)


def test_a_run_records_its_weights_and_wordnet(tmp_path, wordnet):
    files, graph = write_sides(tmp_path), kg.KnowledgeGraph()
    with_it, without = (
        kg.align(graph, *files, method="omit", seeds=[("P2", "C2")], wordnet=choice)
        for choice in (wordnet, False)
    )
    assert set(with_it.table.object_label) - set(without.table.object_label) == {"Testa"}
    assert with_it.provenance.settings["wordnet"] == str(wordnet)
    assert without.provenance.settings["wordnet"] is False
    assert without.learning.weights == {"name": 0.5, "properties": 0, "is_a": 0.5, "relation": 0}


def test_any_relation_can_stand_for_has_binding():
    more = BINDS.replace("hasBinding", "part_of")
    source = side("a", "A\nSite", more)
    assert not similarities(source, source).present[3]
    assert similarities(source, source, relation="part of").present[3]


def test_too_many_pairs_are_refused():
    with pytest.raises(kg.InputError, match="default method"):
        omit.check_size(50_000, 50_000)

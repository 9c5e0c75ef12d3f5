"""Other graphs may stand in for the default graph only where the answer is the same."""

import pyoxigraph as ox
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kg
from kg.graph.updates.updating import update
from kg.store.local.oxigraph import node
from kg.web.endpoint import hot_copy
from kg.web.endpoint.evaluation import Evaluator
from kg.web.endpoint.hot_copy import HotCopy
from kg.web.endpoint.patterns import read_query

PREFIX = "PREFIX : <urn:> "


@pytest.fixture(scope="module")
def evaluator():
    graph = kg.KnowledgeGraph()
    update(
        graph,
        PREFIX + "INSERT DATA { GRAPH :g { :a :p :b . :b :p :c } "
        "GRAPH :h { :a :q :c . :c a :a . :e :s :e . :a :p :b } "
        "GRAPH graph:hidden { :b :q :a ; :r 'x' . :d a :b } }",
    )
    with graph.edit("hide") as change:
        change.relabel("hidden", reviewed=False)
    return Evaluator(graph.view(), HotCopy())


def test_patterns_are_read_through_groups_filters_and_paths():
    found = read_query(
        PREFIX
        + """SELECT (COUNT(*) AS ?n) { :a :p ?x, "1"^^:t ; ^(:q|:r)+ ?y . # :no :no :no
        VALUES ?x { :v } FILTER (?x < 2 && NOT EXISTS { ?x :s :b }) { SELECT ?z { :c ?p ?z } } }"""
    )
    expected = {"a p -", "- q -", "- r -", "- s b", "c - -"}
    assert {" ".join(term[4:] or "-" for term in pattern) for pattern in found.patterns} == expected


@pytest.mark.parametrize(
    "query",
    [
        "DESCRIBE :a",
        "ASK { ?s !:p ?o }",
        "ASK { ?s :p* ?o }",
        "ASK { ?s :p [ :r ?o ] }",
        "ASK { ?s :p (1 2) }",
        "ASK { GRAPH ?g { ?s :p ?o } }",
        'ASK { ?s :p """a""" }',
        "ASK { ?s <relative> ?o }",
        "ASK { ?s :p ?o",
    ],
)
def test_unusual_queries_are_not_guessed_at(query):
    assert read_query(PREFIX + query) is None


NODES = st.sampled_from(["?x", "?y", "?z", ":a", ":b", ":c", ":e"])
VERBS = st.sampled_from(
    ["?v", "a", ":p", ":q", ":r", ":p+", ":p*", "^:q", ":p/:q", "(:p|a)", "!:p"]
)
TRIPLES = st.builds("{} {} {} .".format, NODES, VERBS, NODES)
JOINS = ["{} {}", "{} OPTIONAL {{ {} }}", "{{ {} }} UNION {{ {} }}", "{} FILTER (!EXISTS {{ {} }})"]
GROUPS = st.recursive(
    TRIPLES, lambda inner: st.builds(str.format, st.sampled_from(JOINS), inner, inner), max_leaves=3
)


def _lines(result):
    return sorted(result.serialize(format=ox.QueryResultsFormat.TSV).splitlines())


@settings(max_examples=400)
@given(GROUPS)
def test_the_shortcut_changes_no_answer(evaluator, group):
    query, view = f"{PREFIX} SELECT * {{ {group} }}", evaluator.view
    plain = view.snapshot.oxigraph.query(query, default_graph=[*map(node, view.default_graphs)])
    assert _lines(evaluator.run(query, "urn:")) == _lines(plain)


def _heated(view, hot, query):
    """An evaluator, once a slow query has paid for a copy of what it reads."""
    (evaluator := Evaluator(view, hot)).run(query, "urn:")
    evaluator.charge(1)
    if hot.copying:
        hot.copying.join()
    return evaluator


def _from_copy(evaluator, query):
    """A query's rows, which must not come from the store."""
    assert evaluator._shortcut(evaluator._scope, read_query(query))[0] is not evaluator._scope.store
    return [[term.value for term in row] for row in evaluator.run(query, "urn:")]


@settings(max_examples=200)
@given(GROUPS)
def test_the_copy_in_memory_changes_no_answer(evaluator, group):
    query = f"{PREFIX} SELECT * {{ {group} }}"
    heated = _heated(evaluator.view, HotCopy(), query)
    assert _lines(heated.run(query, "urn:")) == _lines(evaluator.run(query, "urn:"))


def test_a_commit_costs_the_copy_only_the_graphs_that_it_changed():
    graph, hot = kg.KnowledgeGraph(), HotCopy()
    update(graph, PREFIX + "INSERT DATA { GRAPH :g { :a :p 1 } GRAPH :h { :a :q 2 } }")
    steady, changing = (f"{PREFIX} SELECT ?o {{ :a {p} ?o }}" for p in (":p", ":q"))
    for query in steady, changing:
        _heated(graph.view(), hot, query)
    update(graph, PREFIX + "DELETE DATA { :a :q 2 } ; INSERT DATA { GRAPH :h { :a :q 3 } }")
    later = Evaluator(graph.view(), hot)
    assert _from_copy(later, steady) == [["1"]]
    assert [row[0].value for row in later.run(changing, "urn:")] == ["3"]
    assert _from_copy(_heated(graph.view(), hot, changing), changing) == [["3"]]


def test_blank_nodes_stay_joined_when_a_store_renames_them(tmp_path):
    (file := tmp_path / "a.ttl").write_text(
        "<urn:o> a <http://www.w3.org/2002/07/owl#Ontology> . <urn:a> <urn:q> [ <urn:r> 2 ] ."
    )
    graph, hot = kg.KnowledgeGraph(), HotCopy()
    for query in "SELECT ?o { :a :q ?o }", "SELECT ?o { :a :q/:r ?o }":
        graph.load(file)
        evaluator = _heated(graph.view(), hot, PREFIX + query)
    assert _from_copy(evaluator, PREFIX + query) == [["2"]]


def test_a_full_copy_makes_room_for_what_is_read_now(evaluator, monkeypatch):
    monkeypatch.setattr(hot_copy, "MOST_TRIPLES", 2)
    monkeypatch.setattr(hot_copy, "GUESSED_SIZE", 1)
    hot = HotCopy()
    for predicate, expected in (":p", "urn:b"), (":q", "urn:c"):
        query = f"{PREFIX} SELECT ?o {{ :a {predicate} ?o }}"
        assert _from_copy(_heated(evaluator.view, hot, query), query) == [[expected]]
    assert len(hot._held.store) == 1

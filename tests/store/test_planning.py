"""A plan gives the rows of the query as written, and starts from what is rare."""

import random
import tomllib
from pathlib import Path

import pyoxigraph as ox
import pytest

import kg
from kg.errors import InputError
from kg.graph.reader import DatasetReader
from kg.graph.updates.updating import update
from kg.store.backend import Solutions
from kg.store.local.oxigraph import Database
from kg.store.sparql.planning import chains
from kg.store.sparql.planning.counts import Counts, Usage
from kg.store.sparql.planning.planner import plan
from tests.store import algebra_oracle, random_queries
from tests.store.random_queries import GRAPHS

QUESTIONS = tomllib.loads((Path(__file__).parents[2] / "benchmarks/questions.toml").read_text())


def multiset(result):
    if isinstance(result, bool):
        return result
    return sorted(set(result)) if isinstance(result, list) else (result[0], sorted(result.rows))


def by_name(result):
    """The same whatever the order of the columns."""
    if not isinstance(result, Solutions):
        return multiset(result)
    return sorted(sorted(zip(result.variables, row, strict=True)) for row in result.rows)


def database(update):
    (store := ox.Store()).update(update)
    return Database(store)


def made_up_counts(store, draw):
    """They lead the search to every kind of plan."""
    counts = Counts(store, {}, None)
    counts.usage = lambda *_: Usage(
        size := 10 ** draw.uniform(0, 5), size ** draw.random(), size ** draw.random()
    )
    return counts


def by_the_algebra(query, store):
    return algebra_oracle.answer(query, {graph: list(store.triples(graph)) for graph in GRAPHS})


@pytest.mark.parametrize("seed", range(4))
def test_random_queries_give_the_same_rows_planned_and_as_written(seed, monkeypatch):
    monkeypatch.setattr(chains, "FEW_ROWS", 0)
    draw, answered = random.Random(seed), 0
    for _ in range(20):
        store = database(random_queries.dataset(draw))
        counts = made_up_counts(store, draw)
        for query in [q for q in (random_queries.query(draw) for _ in range(20)) if len(q) < 400]:
            planned = plan(query, counts, GRAPHS, GRAPHS)
            try:
                expected = store.query(query, GRAPHS, GRAPHS)
            except InputError:
                with pytest.raises(InputError):
                    planned.run(store.query)
                continue
            found = store.query(*planned[:3])
            if multiset(found) != multiset(expected):  # Oxigraph may be the one that errs.
                assert by_name(found) == by_name(by_the_algebra(query, store)), query
            answered += bool(getattr(expected, "rows", expected)) and not planned.as_written
    assert answered > 150


@pytest.mark.parametrize(
    "pattern",
    [
        "{ [] :p ?x OPTIONAL { OPTIONAL { ?x :p :e } OPTIONAL { :b :r ?y } } } VALUES ?x { :d :a :e }",
        "{ ?v :s ?x OPTIONAL { MINUS { ?v :r :c } ?v :q ?y } VALUES ?x { :d :a } }",
        "{ ?x :s ?y OPTIONAL { OPTIONAL { [] :r ?v . :a :p ?y } OPTIONAL { ?y :s ?v } ?v :r [] } } VALUES ?y { :d :c }",
    ],
)  # fmt: skip
@pytest.mark.parametrize("columns", ["*", "?x ?y"])
def test_values_stay_out_of_nested_optionals(columns, pattern):
    draw, query = random.Random(0), f"PREFIX : <urn:> SELECT {columns} {pattern}"
    for _ in range(30):
        store = database(random_queries.dataset(draw))
        planned = plan(query, made_up_counts(store, draw), GRAPHS, GRAPHS)
        assert by_name(planned.run(store.query)) == by_name(by_the_algebra(query, store))


def test_a_search_among_the_ends_of_a_path_changes_no_row(monkeypatch):
    monkeypatch.setattr(chains, "FEW_ROWS", 0)
    draw, hinted = random.Random(0), 0
    for _ in range(300):
        store = database(random_queries.dataset(draw))
        path = f"({random_queries.path(draw, 1)}){draw.choice('**+?')}"
        pattern = (
            f"{draw.choice(['?v :p ?x', '?x :q ?v', '?x :r :a', ''])} "
            f"{{ {draw.choice([f'?x {path} ?y', f'?y {path} ?x'])} }} "
            f"FILTER (STRENDS(STR(?y), '{draw.choice('abx')}'))"
        )
        pattern = draw.choice([pattern, f"?x :s ?w OPTIONAL {{ {pattern} }}"])
        columns = draw.choice(["*", "DISTINCT ?v", "(COUNT(DISTINCT *) AS ?n)"])
        query = f"PREFIX : <urn:> SELECT {columns} {{ {pattern} }}"
        planned = plan(query, made_up_counts(store, draw), GRAPHS, GRAPHS)
        assert not planned.as_written
        assert multiset(store.query(*planned[:3])) == multiset(store.query(query, GRAPHS, GRAPHS))
        hinted += planned.text.count("STRENDS") == 2
    assert hinted > 20


def test_a_path_has_a_row_for_each_alternative_that_matches():
    store = database(f"INSERT DATA {{ GRAPH {GRAPHS[0]} {{ <urn:a> <urn:p> 1 ; <urn:q> 1 }} }}")
    query = "SELECT * { ?s <urn:p>|<urn:q>|^<urn:r> ?o }"
    planned = plan(query, made_up_counts(store, random.Random(0)), GRAPHS, GRAPHS)
    assert len(planned.run(store.query).rows) == 2


def test_chosen_graphs_give_a_shared_triple_once(tmp_path):
    graph = kg.KnowledgeGraph()
    for name in "one", "two":
        (file := tmp_path / f"{name}.ttl").write_text(
            f"<urn:a> <urn:p> <urn:b>, <urn:{name}> . <urn:b> <urn:q> <urn:c> ."
        )
        graph.load(file)
    for pattern, count in {
        "?s ?p ?o": 4,
        "?s <urn:p> ?o": 3,
        "?s <urn:p>/<urn:q> ?o": 1,
        "<urn:a> <urn:p> ?o OPTIONAL { ?o <urn:q> ?c }": 3,
        "<urn:a> <urn:p> <urn:b> . ?s <urn:q> ?o": 1,
    }.items():
        assert len(graph.query(f"SELECT * {{ {pattern} }}", graphs=["one", "two"])) == count


@pytest.fixture(scope="module")
def view(sample_graph):
    return sample_graph.view()


def planned(view, query):
    return view.plan(view.complete(query), view.default_graphs, view.named_graphs)


@pytest.mark.parametrize(
    "name", [name for name in QUESTIONS if "LIMIT" not in QUESTIONS[name]["written"]]
)
def test_a_question_has_the_rows_of_its_hand_ordered_form(view, name):
    found, ordered = (planned(view, QUESTIONS[name][form]) for form in ("written", "ordered"))
    assert not found.as_written
    ours, theirs = (multiset(view.snapshot.query(*one[:3])) for one in (found, ordered))
    assert ours == theirs


@pytest.mark.parametrize(
    ("query", "first", "then"),
    [
        ("SELECT * { ?g a ol:Gene ; ol:annotatedWith/ol:is_a* GO:0006281 }", "GO:00", "annotatedW"),
        ("SELECT * { ?g ol:annotatedWith ?t ; ol:symbol ?s FILTER (?s = 'ATM') }", "VALUES", "ol:s"),
        ("SELECT * { ?t rdfs:label ?l OPTIONAL { ?t ol:is_a ?p } GO:0006281 ol:is_a ?t }", "GO:00", "rdfs:l"),
        ("SELECT * { ?g ol:annotatedWith/ol:is_a* ?t FILTER (STRENDS(STR(?t), '6281')) }", "STRENDS", ")+"),
        ("SELECT ?l (COUNT(*) AS ?n) { ?t rdfs:label ?l . ?r ol:term ?t } GROUP BY ?l", "GROUP BY ?t", "rdfs:l"),
        ("SELECT (COUNT(DISTINCT ?g) AS ?n) { ?t rdfs:label ?l . ?g ol:annotatedWith ?t } GROUP BY ?t ?l", "GROUP BY ?t", "rdfs:l"),
    ],
)  # fmt: skip
def test_what_is_rare_comes_first_and_labels_last(view, query, first, then):
    text = planned(view, query).text
    assert text.index(first) < text.index(then)


@pytest.mark.parametrize(
    "pattern", ["?a !ol:is_a ?b", "?a ol:is_a (?b)", "?a ol:is_a ?b FILTER (RAND() < 0.5)"]
)
def test_what_cannot_be_proved_safe_runs_as_written(view, pattern):
    query = view.complete(f"SELECT * {{ {pattern} }}")
    assert planned(view, query).text == query
    assert "as written, because" in planned(view, query).explained()


def test_counts_are_taken_once_and_kept_with_the_store(view, monkeypatch):
    query = "SELECT * { ?r ol:term ?t ; ol:gene ?g }"
    before = planned(view, query)
    monkeypatch.setattr(Counts, "_count", None)
    assert planned(kg.KnowledgeGraph(view.cache.folder.parent).view(), query) == before


REPAIR = "?g ol:symbol ?s ; ol:annotatedWith/ol:is_a* GO:0006281"


def test_explain_shows_the_plan_and_its_estimates(sample_graph, sample_store, run_kg):
    shown = sample_graph.explain(query := f"SELECT ?s {{ {REPAIR} }}")
    assert "LATERAL" in shown
    assert "# ~" in shown
    assert run_kg("query", "--explain", query).out.strip() == shown
    assert sorted(sample_graph.query(shown).s) == sorted(sample_graph.query(query).s)


def test_only_oxigraph_gets_plans_in_queries_and_updates(any_graph, monkeypatch):
    update(any_graph, "INSERT DATA { GRAPH <urn:g> { <urn:a> <urn:p> <urn:b> . <urn:b> <urn:p> <urn:c> } "
           "GRAPH <urn:h> { <urn:x> <urn:q> <urn:a> . <urn:y> <urn:q> <urn:y> } }")  # fmt: skip
    plans, make = [], DatasetReader.plan
    monkeypatch.setattr(
        DatasetReader, "plan", lambda *given: plans.append(make(*given)) or plans[-1]
    )
    pattern = "?s <urn:q>/<urn:p>+ <urn:c>"
    assert list(any_graph.query(f"SELECT ?s {{ {pattern} }}").s) == ["urn:x"]
    update(any_graph, f"INSERT {{ GRAPH <urn:h> {{ ?s <urn:r> 1 }} }} WHERE {{ {pattern} }}")
    snapshot = any_graph.view().snapshot
    assert [not plan.as_written for plan in plans] == [snapshot.is_oxigraph] * 2
    assert snapshot.is_oxigraph == (snapshot.most_values is None)
    assert list(any_graph.query("SELECT ?s { ?s <urn:r> 1 }").s) == ["urn:x"]
    # Oxigraph takes the plan itself, with no second try as written.
    assert multiset(snapshot.query(*plans[0][:3])) == (["s"], [["<urn:x>"]])


def test_an_update_plans_with_what_its_earlier_steps_wrote():
    update(
        graph := kg.KnowledgeGraph(),
        """PREFIX u: <urn:> INSERT DATA { GRAPH u:g { u:a u:p u:b } GRAPH u:h { u:b u:q u:c } } ;
        INSERT { GRAPH u:h { ?z u:p ?x } } WHERE { ?x u:p/u:q ?z } ;
        INSERT { GRAPH u:h { ?x u:r ?z } } WHERE { ?x u:p/u:p ?z }""",
    )
    assert graph.query("SELECT ?x ?z { ?x <urn:r> ?z }").to_numpy().tolist() == [["urn:c", "urn:b"]]

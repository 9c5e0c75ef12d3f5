"""The endpoint's plans, fresh or used again, give the answers of the query as written."""

import pyoxigraph as ox
import pytest

import kg
from kg.errors import InputError
from kg.graph.updates.updating import update
from kg.store.local.oxigraph import node
from kg.web.endpoint.evaluation import Evaluator

PREFIX = "PREFIX u: <urn:> "


@pytest.fixture(scope="module")
def view():
    graph = kg.KnowledgeGraph()
    update(
        graph,
        PREFIX + "INSERT DATA { GRAPH u:g { u:a u:p u:b . u:b u:p u:c . u:a u:r 'x#y', 'z' } "
        "GRAPH u:h { u:a u:q u:c . u:c a u:a . u:a a u:a . u:e u:s u:e . u:a u:p u:b . u:b u:r 'z' } "
        "GRAPH graph:hidden { u:b u:q u:a ; u:r 'x' . u:d a u:b } }",
    )
    with graph.edit("hide") as change:
        change.relabel("hidden", reviewed=False)
    return graph.view()


def lines(result):
    if isinstance(result, ox.QueryTriples):
        return sorted(map(str, result))
    return sorted(result.serialize(format=ox.QueryResultsFormat.TSV).splitlines())


IDS = ["u:a", "u:b", "u:e", "u:d", "<urn:a>", "<urn:c>", '"z"', '"x#y"', '"z"@en', "'z'", "'x#y'"]


@pytest.mark.parametrize(
    ("form", "is_kept"),
    [
        ("SELECT * { ID u:p* ?x OPTIONAL { ?x u:r ?l } } # ID", True),
        ("SELECT * { ?x u:r ID ; a u:a ; u:p ?y }", True),
        ("SELECT (u:a AS ?k) ?x { ID u:p/u:p ?x }", True),
        ("ASK { ID u:p* u:a }", True),
        ("CONSTRUCT WHERE { ID u:p ?x }", True),
        ("CONSTRUCT { u:a u:to ?x } { ID u:p ?x }", False),
        ("CONSTRUCT { ID u:to ?x } { ?x u:p ?y }", True),
        ("SELECT * { ID u:p ?x ; a ?y }", False),
        ("SELECT * { ID u:p ?x } LIMIT 5", False),
        ("SELECT * { u:a ID ?x }", True),
        ("SELECT ('#' AS ?k) (ID AS ?v) { u:a u:p ?x }", False),
    ],
)
def test_a_plan_that_is_used_again_changes_no_answer(view, form, is_kept):
    evaluator, graphs = Evaluator(view), [*map(node, view.default_graphs)]
    for name in IDS[:6] if "u:a ID" in form else IDS:
        query = PREFIX + form.replace("ID", name)
        plain = view.snapshot.oxigraph.query(query, default_graph=graphs)
        assert lines(evaluator.run(query, "urn:")) == lines(plain), query
    assert bool(evaluator._lookups.recall(PREFIX + form.replace("ID", "u:b"))) == is_kept


def test_a_bad_id_in_a_known_lookup_is_an_error(view):
    (evaluator := Evaluator(view)).run("ASK { <urn:a> <urn:p> ?x }", "urn:")
    with pytest.raises(InputError):
        evaluator.run("ASK { <urn:%z> <urn:p> ?x }", "urn:")

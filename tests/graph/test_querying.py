import signal
import subprocess
import sys

import pytest

import kg
from kg.graph.updates.updating import update
from kg.store.sparql.query_files import INTERNAL, query_names, query_text
from kg.store.sparql.text import inputs


@pytest.mark.parametrize("name", query_names())
def test_a_named_query_says_what_it_gives(tiny_graph, name):
    text = query_text(name)
    table = tiny_graph.query(name, values=dict.fromkeys(inputs(text), "GO:0000001"))
    heading = " ".join(line for line in text.splitlines() if line.startswith("#"))
    assert "Columns:" in heading
    assert all(column in heading.partition("Columns:")[2] for column in table)


def test_the_library_lists_all_but_the_internal_queries():
    assert sorted([*kg.named_queries().name, *INTERNAL]) == query_names()


def test_a_query_sent_as_an_update_is_told_so(tiny_graph):
    with pytest.raises(kg.InputError, match="a query, not an update"):
        update(tiny_graph, "SELECT * { ?s ?p ?o }")


def test_annotations_are_queryable_by_evidence_reference_and_date(tiny_graph):
    assert tiny_graph.query("evidence_counts").values.tolist()[0] == ["IDA", 9]
    cited = tiny_graph.query("paper_annotations", values={"reference": '"PMID:1"'})
    assert set(cited.date) == {"2020-01-02"}
    recent = 'SELECT ?row { ?row ol:evidence/ol:date ?d FILTER (?d > "2020-01-01"^^xsd:date) }'
    assert len(tiny_graph.query(recent)) == 11


def test_values_are_bound_and_stay_text(tiny_graph):
    query = "SELECT ?term ?label { ?term rdfs:label ?label } ORDER BY ?term # ?other {"
    assert list(tiny_graph.query(query, values={"label": "cell death"}).term) == ["GO:0000001"]
    both = tiny_graph.query(query, values={"term": ["GO:0000002", "GO:0000005"]})
    assert list(both.label) == ["apoptotic process", "blebbing"]
    assert tiny_graph.query(query, values={"label": 'x" } ?term ?p ?o { "'}).empty
    with pytest.raises(kg.InputError, match=r"no variable \?other"):
        tiny_graph.query(query, values={"other": 1})


def test_literals_come_back_as_python_values(tiny_graph):
    table = tiny_graph.query(
        r'SELECT ?a ?b ?c ?d ?e { VALUES (?a ?b ?c ?d ?e) { (1 2.5 true "a\tb"@en UNDEF) } }'
    )
    assert table.values.tolist() == [[1, 2.5, True, "a\tb", None]]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT ?x { ?x ", "not valid SPARQL"),
        ("SELECT * " + "{" * 9000, "nests brackets"),
        ("DELETE WHERE { ?s ?p ?o }", "update"),
        (" ", "The query is empty"),
        ("ancestors", r"\$start"),
        ("no_such_query", "kg queries"),
        ("missing.rq", "Cannot read"),
    ],
    ids=range(7),
)
def test_mistakes_are_named(tiny_graph, query, message):
    with pytest.raises(kg.KgError, match=message):
        tiny_graph.query(query)


ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"
SESSION = """
import os, signal, sys, threading
import kg
from kg.cli.main import main
from kg.store.local.oxigraph import Database

def query(self, *question, query=Database.query):
    if "COUNT" in question[0]:
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    return query(self, *question)

Database.query, (store, endless) = query, sys.argv[1:]
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    (graph := kg.KnowledgeGraph(store)).query(endless)
except KeyboardInterrupt:
    print(graph.term("GO:0006915").label, flush=True)
"""


def interrupted(program, store):
    command = [sys.executable, "-c", program, store, ENDLESS]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_ctrl_c_gives_a_session_back_and_ends_the_command(sample_store):
    session = interrupted(SESSION, sample_store)
    assert (session.returncode, session.stdout, session.stderr) == (0, "apoptotic process\n", "")
    command = interrupted(SESSION + "main(['--store', store, 'query', endless])", sample_store)
    assert (command.returncode, command.stderr) == (-signal.SIGINT, "")


def test_a_syntax_error_names_the_line_or_the_prefix(tiny_graph):
    with pytest.raises(kg.errors.InputError, match="line 2, column 1: LIMT"):
        tiny_graph.query("SELECT ?x { ?x a owl:Class }\nLIMT 3")
    with pytest.raises(kg.errors.InputError, match="prefix rfds: is not declared"):
        tiny_graph.query("SELECT ?x { ?x rfds:label ?label }")

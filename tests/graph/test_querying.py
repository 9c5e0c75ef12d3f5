import os
import signal
import subprocess
import sys
import threading

import psutil
import pytest

import kg
from kg.graph.updates.updating import update
from kg.store.sparql.query_files import INTERNAL, query_names, query_text
from kg.store.sparql.text import inputs
from tests import tiny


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
        ("term-genes", "Did you mean term_genes"),
        ("missing.rq", "Cannot read"),
    ],
    ids=range(8),
)
def test_mistakes_are_named(tiny_graph, query, message):
    with pytest.raises(kg.KgError, match=message):
        tiny_graph.query(query)


ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i FILTER (?a != ?d || ?a != ?g) }"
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


@pytest.fixture
def hearing_ctrl_c():
    """A shell makes its background jobs ignore it."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, handler)


@pytest.mark.usefixtures("hearing_ctrl_c")
@pytest.mark.parametrize("on_disk", [False, True])
def test_ctrl_c_stops_the_work_itself(tmp_path, on_disk):
    graph = kg.KnowledgeGraph(tmp_path / "store" if on_disk else None)
    graph.load(*tiny.write(tmp_path))
    others, threads = set(psutil.Process().children()), threading.active_count()
    assert len(graph.query("genes")) == 8
    [worker] = set(psutil.Process().children()) - others
    (timer := threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            graph.query(ENDLESS.replace("}", "?j ?k ?l }"))
    finally:
        timer.join()
    assert not worker.is_running()
    assert threading.active_count() <= threads
    assert len(graph.query("genes")) == 8
    graph.drop("human")
    assert graph.query("genes").empty


@pytest.mark.parametrize(
    ("pattern", "note"),
    [
        ("?t ol:part_of GO:0000002", "The relation part_of is BFO:0000050."),
        ("GO:0000003 (ol:is_a|ol:part_of)* ?t", "The relation part_of is BFO:0000050."),
        ("?g ol:symbl ?s", "The nearest that does is ol:symbol."),
        ('?r ol:evidence "IDA"', 'Write ol:evidence/ol:code "IDA".'),
        ('{ SELECT (COUNT(*) AS ?n) { ?r ol:evidence ?e FILTER (?e = "IDA") } }', "ol:code"),
        ('?g ol:symbol "aaa"', 'The nearest value is "AAA".'),
        ('?g rdfs:label "AAA"', "It is a value of ol:symbol."),
        ("?g ol:annotatedWith GO:2", "The nearest that does is GO:0000002."),
        ('?g ol:annotatedWith "GO:0000002"', "Write the id GO:0000002, without quotes."),
        ("?g ol:taxon 9606", "Write the id NCBITaxon:9606"),
        ("?t ol:is_a GO:0000101", "merged or obsolete. Use GO:0000001."),
        ("VALUES ?g { UniProtKB:AAA } ?g ?p ?o", "The nearest that does is UniProtKB:P00001."),
        ("?e ol:reference PMID:1", 'Write it in quotes: "PMID:1".'),
        ('?e ol:date "2020-01-02"', '"2020-01-02"^^xsd:date'),
        ("GO:0000002 ol:annotatedWith ?g", "Swap the two ends."),
        ('?t rdfs:label ?l FILTER (LANG(?l) = "en")', "No rdfs:label has a language tag"),
        ('?t rdfs:label ?label FILTER CONTAINS(?lable, "cell")', "Did you mean ?label?"),
        ("GRAPH graph:mouse { ?s ?p ?o }", "There is no graph"),
        ('?t rdfs:label "cell death"@en', 'The language tag counts: write "cell death".'),
        ('?t rdfs:label|oio:hasRelatedSynonym "Cell Death"', 'The nearest value is "cell death".'),
        ('"AAA" ol:annotatedWith ?t', 'Write ?x ol:symbol "AAA" ; ol:annotatedWith'),
        ("?t a GO:0000001", "write rdfs:subClassOf+."),
        ("?g <http://purl.uniprot.org/core/organism> ?taxon", "Write ol:taxon here."),
        ("?g a ol:Gene ; rdfs:label ?l", "which has no rdfs:label. It has ol:accession, "),
        ('?r ol:gene ?g ; ol:code "IDA"', "none of them also fits `?r ol:gene ?g`"),
        ("?r ol:term GO:0000002 ; ol:code ?c", "The path ol:evidence/ol:code leads to one."),
        ("?g a ol:Gene ; ol:evidence ?e", "The path ^ol:gene/ol:evidence leads to one."),
        ("?g a ol:Gene VALUES () {}", "none of them also fits `VALUES () {}`"),
        ('?g ol:symbol "AAA", "BBB"', 'VALUES ?value { "AAA" "BBB" }'),
        ('?g ol:symbol "AAA" ; ol:annotatedWith GO:0000005', "To include the terms below it"),
        ('?t rdfs:label ?l FILTER CONTAINS(?l, "Death")', "Letter case counts."),
        ('?t rdfs:label ?l FILTER REGEX(?t, "0000001")', "?t is an id, not text."),
        ('?t rdfs:label ?l FILTER (?t = "GO:0000001")', "Write the id GO:0000001, without"),
        ('?t rdfs:label ?l FILTER (?t < "GO:0000002")', "which takes no quotes."),
        ('?e ol:date ?d FILTER (?d > "2001-01-01")', "?d is a date."),
        ("{ SELECT (COUNT(*) AS ?n) { ?g ol:symbol ?s FILTER (?s > 3) } }", "and not a number."),
        ("?t ol:is_a GO:0000001 OPTIONAL { ?t rdfs:lable ?l }", "nearest that does is rdfs:label."),
        ("{ SELECT ?Gene { ?gene a ol:Gene } }", "SELECT reads ?Gene, which no pattern gives"),
    ],
)
def test_an_empty_result_says_why(tiny_graph, caplog, pattern, note):
    caplog.clear()
    tiny_graph.query(f"SELECT * {{ {pattern} }}")
    [said] = caplog.messages
    assert note in said


def test_a_mistyped_variable_is_named_before_it_multiplies_the_rows(sample_graph, caplog):
    query = "SELECT * { ?gene ol:annotatedWith ?term . ?terms rdfs:label ?label } LIMIT 1"
    caplog.clear()
    sample_graph.query(query.replace("?terms", "?term"))
    sample_graph.query("SELECT * { GO:0006915 rdfs:label ?one . GO:0006281 rdfs:label ?other }")
    assert caplog.messages == []
    sample_graph.query(query)
    assert "Nothing links ?gene to ?terms" in caplog.text


def test_a_query_file_may_have_a_bom_and_windows_line_ends(tiny_graph, tmp_path):
    (file := tmp_path / "genes.rq").write_bytes(
        "\ufeff# Genes\r\nSELECT ?g {\r\n ?g a ol:Gene # all\r\n}\r\n".encode()
    )
    assert len(tiny_graph.query(file)) == len(tiny_graph.query(file.read_text("utf-8"))) == 8


def test_what_need_not_match_is_not_blamed(tiny_graph, caplog):
    caplog.clear()
    optional = "OPTIONAL { ?t ol:nothing ?x } FILTER NOT EXISTS { ?t ?p GO:1 }"
    assert tiny_graph.query(f"SELECT * {{ ?t ol:is_a ?t {optional} }}").empty
    assert caplog.messages == []
    tiny_graph.query("SELECT * { ?g ol:symbol ?s }", graphs="go")
    assert "Name it with --graph human" in caplog.text


@pytest.mark.parametrize(
    ("name", "variable", "exact", "typed"),
    [
        ("gene_annotations", "gene", "UniProtKB:P00001", ["AAA", "aaa", "P00001", "uniprot:P00001"]),
        ("term_genes", "start", "GO:0000001", ["GO_0000001", "go:0000001", "GO:0000101", "cell death"]),
        ("ancestors", "start", "GO:0000001", ["GO:0000102"]),
        ("describe", "subject", "UniProtKB:P00001", ["AAA"]),
        ("paper_annotations", "reference", '"PMID:1"', ["PMID:1", "pmid: 1", 1]),
        ("values", "property", "BFO:0000050", ["part_of"]),
    ],
)  # fmt: skip
def test_inputs_go_through_the_resolvers(tiny_graph, name, variable, exact, typed):
    expected = tiny_graph.query(name, values={variable: exact})
    assert len(expected)
    for value in typed:
        assert tiny_graph.query(name, values={variable: value}).equals(expected)


def test_an_input_that_fits_nothing_is_refused(tiny_graph):
    with pytest.raises(kg.NotFoundError, match="no gene ZZZ"):
        tiny_graph.query("gene_annotations", values={"gene": "ZZZ"})


def test_an_own_query_keeps_a_merged_id_and_needs_its_inputs(tiny_graph):
    query = "SELECT ?new { $old ol:resolvesTo ?new }"
    for old in "GO:0000101", "go:0000101", "GO_0000101":
        assert list(tiny_graph.query(query, values={"old": old}).new) == ["GO:0000001"]
    with pytest.raises(kg.InputError, match=r"Give a value for \$old"):
        tiny_graph.query(query)
    assert len(tiny_graph.query("SELECT $g { $g a ol:Gene }")) == 8


def test_standard_spellings_that_oxigraph_lacks_run(tiny_graph):
    table = tiny_graph.query("SELECT ?e ?b { VALUES (?e ?b) { (EC:2.7.11.1 TRUE) } }")
    assert table.values.tolist() == [["EC:2.7.11.1", True]]

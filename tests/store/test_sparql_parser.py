import pickle
import random
import re
from contextlib import suppress

import pyoxigraph as ox
import pytest

import kg
from kg.graph.updates.confinement import ForbiddenError, confine, for_server, stays_inside
from kg.store.sparql.parser import parse
from kg.store.sparql.text import bind

BASE = "http://example.org/"
PREFIX = "PREFIX : <a:> PREFIX xsd: <http://www.w3.org/2001/XMLSchema#> "
QUERIES = r'''
SELECT * { ?s ?p ?o LATERAL { ?s ?p ?x } }
select * where { ?s ?p ?o filter(?o<3&&?o>1) }
SELECT*{?s?p?o}LIMIT1
SELECTDISTINCT?s{?s a?o.?s :p?o.?s :p+1}
SELECT * { << ?s ?p ?o >> ?q <<( ?s ?p ?o )>> . ?s ?p ?o ~ ?r {| ?q ?z |} }
VERSION "1.2" SELECT * { ?s ?p "a"@en--ltr, "b" ^^ :c, 'd' @de }
SELECT (ADJUST(?x,?y) AS ?z) (isTRIPLE(?x) AS ?t) (LANGDIR(?x) AS ?d) {}
SELECT * { ?s :p ?o . FILTERNOTEXISTS{?s :q 1.} GRAPH:g{} FILTERxsd:boolean(?o) }
SELECT * { ?s !(^:p|a)/:q? ?o ; ; :r (1 [ :a 2 ]), [] ; ^(:p|:q)* _:b.c }
SELECT * { ?s :é\~x%20 -1.e3, +.5, true, 'a\u0041', """b "c" #""" }
SELECT (1-1 AS ?x) (1 -1*2 AS ?y) (!true AS ?n) (-?z AS ?m) { BIND(2 AS ?z) }
SELECT (GROUP_CONCAT(DISTINCT ?x;separator='a') AS ?y) {} GROUP BY ?z (1 AS ?k) HAVING(1)(2)
SELECT ?z { {} UNION { SELECT * {} } } ORDER BY DESC(?z) STR(?z) OFFSET 1 LIMIT 1 VALUES () {()}
CONSTRUCT WHERE { ?s ?p ?o }
CONSTRUCT { ?s :p [ :q ?o ] . } FROM :g FROM NAMED :h { ?s ?p ?o OPTIONAL {} MINUS {} }
DESCRIBE :a ?b
ASK { VALUES (?a ?b) { (1 UNDEF) } FILTER(?a NOT IN () || ?b IN (1, 2)) FILTER BOUND(?a) }
'''.strip().splitlines()
UPDATES = """
INSERT DATA { :a :b :c GRAPH :g { :a :b 1 } . :a :b 2 } ; CLEAR SILENT ALL ;
WITH :g DELETE { ?s ?p ?o } INSERT { ?s ?p 1 } USING NAMED :h WHERE { ?s ?p ?o }
COPY DEFAULT TO GRAPH :g ; DROP NAMED ; DELETEWHERE{?s?p?o}
""".strip().splitlines()


def oxigraph_reads(text):
    for run in (ox.Store().query, ox.Store().update):
        with suppress(SyntaxError):
            with suppress(RuntimeError):
                run(text, base_iri=BASE)
            return True
    return False


def mutations(count):
    rng = random.Random(1)
    pieces = [re.findall(r"\w+|\s+|.", text) for text in QUERIES + UPDATES]
    for _ in range(count):
        parts = list(rng.choice(pieces))
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(parts))
            parts[at : at + rng.randint(0, 2)] = rng.sample(rng.choice(pieces), rng.randint(0, 1))
        yield PREFIX + "".join(parts)


@pytest.mark.parametrize("text", QUERIES + UPDATES, ids=range(len(QUERIES + UPDATES)))
def test_what_oxigraph_reads_has_a_tree(text):
    assert oxigraph_reads(PREFIX + text)
    tree = parse(PREFIX + text)
    assert (tree.form is None, tree.undeclared) == (text in UPDATES, {})
    for node in tree.root.walk():
        assert all(node.start <= child.start <= child.end <= node.end for child in node.children)


def test_no_mutation_that_oxigraph_reads_is_refused():
    refused = []
    for text in mutations(4000):
        try:
            parse(text)
        except kg.QuerySyntaxError:
            refused.append(text)
    assert len(refused) > 1000
    assert [text for text in refused if oxigraph_reads(text)] == []


def test_a_tree_has_the_operators_and_paths_in_their_order():
    tree = parse("ASK { ?a ^:p/(:q|:r)* ?b FILTER (!?a || ?b && 1 + 2 * 3 < 4) }")
    [(_, path, _)] = tree.root.patterns()
    assert repr(path) == "sequence(inverse(iri[:p]) repeat[*](alternative(iri[:q] iri[:r])))"
    operators = [tree.source(node) for node in tree.root.walk("operator")]
    assert operators[1:] == ["!?a", "?b && 1 + 2 * 3 < 4", "1 + 2 * 3 < 4", "1 + 2 * 3", "2 * 3"]


@pytest.mark.parametrize(
    ("query", "marked", "cause"),
    [
        ("SELECT ?x {\n  ?x a owl:Class .\n", "{", "a `}` is missing"),
        ("SELECT ?x { ?x a owl:Class\r\nLIMIT 3", "LIMIT", "A `}` is missing"),
        ("SELEC ?x { ?x ?p ?o }", "SELEC", "Did you mean SELECT?"),
        ("SELECT ?x { ?x a owl:Class FILTER(FOO(1)) }", "FOO", "no function FOO"),
        ("ASK { FILTER(STRSTART(?o, 'a')) }", "STRSTART", "Did you mean STRSTARTS?"),
        ("ASK { FILTER(lower(?o)) }", "lower", "Write LCASE"),
        ("ASK { ?x a owl:Class FILTER(CONTAINS(?o)) }", "CONTAINS(?o)", "takes 2 arguments"),
        ("ASK { FILTER(?o = 1 AND ?p = 2) }", "AND", "Write &&"),
        ("ASK { FILTER ?o > 1 }", "FILTER", "takes round brackets"),
        ("SELECT ?x, ?y { ?x ?p ?y }", ",", "no commas"),
        ("SELECT COUNT(?x) { ?x ?p ?y }", "COUNT", "AS ?name"),
        ("SELECT ?x (COUNT(?y) AS ?n) { ?x ol:term ?y }", "?x", "neither grouped nor"),
        ("SELECT * { ?x ?p ?o } ORDER BY ?x DESC", "DESC", "DESC(?x)"),
        ("ASK { ?x ?p ?y\n\t?y ?q ?z }", "?y", "`.` or `;` is missing"),
        ("ASK { ?x ?p 'abc }", "'", "never closed"),
        ("ASK { ?x ?p “abc” }", "“", "straight quotes"),
        ("ASK { GO:1 rfds:label ?l }", "rfds:", "Did you mean rdfs?"),
        ("ASK { ?x ?p GO_0006915 }", "GO_0006915", "GO:0006915"),
        ("ASK { ?x ?p http://example.org/a }", "http:", "in `<` and `>`"),
        (r"ASK { FILTER REGEX(?o, '\d') }", r"'\d'", "written twice"),
        ("ASK { go:0006915 ?p ?o }", "go:", "Did you mean GO?"),
        ("ASK { ?l bif:contains 'a' }", "bif:", "FILTER CONTAINS"),
        ("SELECT * { ?x ?p ?o } LIMIT 3;", ";", "ends without a `;`"),
        ("ASK { ?x ?p ?o } }", "}", "closes nothing"),
    ],
    ids=lambda value: value[:12],
)
def test_a_mistake_is_quoted_marked_and_named(tiny_graph, query, marked, cause):
    with pytest.raises(kg.QuerySyntaxError) as raised:
        tiny_graph.query(query)
    error = pickle.loads(pickle.dumps(raised.value))
    message, quote, marks = str(error).split("\n")
    assert cause in message
    assert quote[marks.index("^") : len(marks)] == marked
    assert query.splitlines()[error.line - 1][error.column - 1 :].startswith(marked)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT ?o { $s ?p ?o FILTER BOUND($s) }",
        "SELECT ?o { SELECT $s ?o { $s ?p ?o } }",
        "CONSTRUCT WHERE { ?s ?p ?o }",
        "DESCRIBE $s",
    ],
)
def test_a_value_binds_in_every_form(query):
    store = ox.Store()
    store.update("INSERT DATA { <a:a> <a:p> 1 . <a:b> <a:p> 2 }")
    [found] = store.query(bind(query, {"s": "<a:b>"}))
    assert (found.object if isinstance(found, ox.Triple) else found["o"]).value == "2"


@pytest.mark.parametrize(
    "pattern",
    [
        "BIND (<bif:length>('a') AS ?n)",
        "BIND (bif:length('a') AS ?n)",
        "?o <bif:contains> 'a'",
        "FILTER (false && :f(1))",
        "FILTER EXISTS { { SELECT ?s { ?s ?p ?o } ORDER BY <sql:f>(?s) } }",
        "BIND (<http://www.opengis.net/def/function/geosparql/sfEquals>(1, 1) AS ?n)",
        "SERVICESILENT:x {}",
    ],
)
def test_a_server_gets_only_standard_functions(pattern):
    with pytest.raises(ForbiddenError):
        for_server(f"{PREFIX} SELECT * {{ {pattern} }}", BASE)


def test_a_server_gets_a_spelling_with_one_reading():
    text = (
        PREFIX
        + r"""ASK{ # bif:f(1)
        ?s a :service FILTER(?s<'>\u0022'^^xsd:string||xsd:integer('''1'''@en))}"""
    )
    xsd = "http://www.w3.org/2001/XMLSchema#"
    assert for_server(text, BASE) == (
        f"BASE <{BASE}> ASK {{ ?s <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <a:service> "
        rf'FILTER ( ?s < ">\""^^<{xsd}string> || <{xsd}integer> ( "1"@en ) ) }}'
    )
    assert all(oxigraph_reads(for_server(PREFIX + query, BASE)) for query in QUERIES)


def test_a_shared_query_may_mention_a_service_but_not_call_one():
    assert stays_inside('ASK { ?t rdfs:label "health service" ; my_own:p 1 FILTER xsd:boolean(1) }')
    assert not stays_inside("ASK { SERVICE ?s {} }")
    assert not stays_inside("ASK { ?t bif:contains 'a' }")


def test_service_is_refused_where_oxigraph_alone_would_see_it():
    with pytest.raises(kg.InputError):
        confine(PREFIX + "ASK { ?s ?p :a.b.SERVICE:x {} }", BASE)

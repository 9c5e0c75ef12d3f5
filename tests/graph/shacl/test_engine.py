"""The compiled shapes against pySHACL."""

import subprocess
import sys

import pytest
from pyoxigraph import RdfFormat, parse

from kg.errors import InputError
from kg.graph.shacl import fallback
from kg.graph.shacl.engine import check
from kg.store.local.memory import MemoryStore

HEAD = """
@prefix : <http://example.org/> . @prefix sh: <http://www.w3.org/ns/shacl#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> . @prefix ol: <https://w3id.org/ontoloom/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
DATA = """
:Sub rdfs:subClassOf :T .
:a a :T ; :p 1, 5 ; :q :b ; :name "Ann", "Anna"@en ; :day "2020-02-03"^^xsd:date .
:b a :Sub ; :p "x" ; :q :c, :a ; :r :c ; :name "bob"@de ; :day "2020-02-31"^^xsd:date .
:c a :T ; :q [ :p 2 ] ; :p "many"^^xsd:integer, 0.5 ; :day "2020" .
:d :p 7 ; :q :d .
[] a :T ; :p true .
"""
PROPERTIES = [
    "sh:path :p ; sh:minCount 2",
    "sh:path :p ; sh:maxCount 1 ; sh:datatype xsd:integer",
    "sh:path :name ; sh:minCount 1 ; sh:maxCount 1 ; sh:minLength 4 ; sh:maxLength 3",
    "sh:path :day ; sh:datatype xsd:date",
    "sh:path (:q :q :p) ; sh:in (1 2)",
    "sh:path :q ; sh:class :T ; sh:nodeKind sh:IRI",
    "sh:path :name ; sh:pattern '^a' ; sh:flags 'i' ; sh:languageIn ('en')",
    "sh:path [ sh:inversePath :q ] ; sh:minCount 1",
    "sh:path [ sh:oneOrMorePath :q ] ; sh:hasValue :a",
    "sh:path [ sh:zeroOrMorePath :q ] ; sh:maxCount 2",
    "sh:path [ sh:alternativePath (:q :r) ] ; sh:maxCount 1",
    "sh:path :q ; sh:disjoint :r",
    "sh:path :q ; sh:node [ sh:property [ sh:path :p ; sh:maxCount 1 ; sh:minCount 1 ] ]",
    "sh:path :q ; sh:qualifiedValueShape [ sh:class :T ] ; sh:qualifiedMinCount 2",
    "sh:path :p ; sh:or ([ sh:datatype xsd:string ] [ sh:datatype xsd:boolean ])",
    "sh:path :p ; sh:sparql [ sh:select 'SELECT $this ?value { $this $PATH ?value }' ]",
]
P, Q = "<http://example.org/p>", "<http://example.org/q>"
QUERIES = [
    f"SELECT $this ?value WHERE {{ $this {P} ?value FILTER(isLiteral(?value)) }} # a {{ note",
    f"SELECT $this WHERE {{ FILTER NOT EXISTS {{ $this {Q} ?any }} }}",
    f"SELECT $this WHERE {{ {{ FILTER(isBlank($this)) }} UNION {{ $this {Q}+ $this }} }}",
    f"SELECT $this WHERE {{ $this {P} ?v }} GROUP BY $this HAVING(COUNT(?v) > 1)",
    f"SELECT $this WHERE {{ OPTIONAL {{ $this {Q} ?v }} FILTER(!BOUND(?v)) }}",
    f"SELECT $this WHERE {{ {{ $this {Q} $this }} UNION {{ ?other {P} 7 }} }}",
    f"SELECT $this WHERE {{ FILTER EXISTS {{ $this {Q}+ $this }} }}",
    f"SELECT $this WHERE {{ FILTER NOT EXISTS {{ $this {Q}+ $this }} }}",
    f"SELECT $this ?value WHERE {{ {{ $this {Q} ?value }} UNION {{ $this {P} ?value }} }}",
]
COMPILED = [
    *(f"sh:targetClass :T ; sh:property [ {constraints} ]" for constraints in PROPERTIES),
    *(f"sh:targetClass :T ; sh:sparql [ sh:select '{query}' ]" for query in QUERIES),
    "sh:targetNode :a, :d ; sh:property [ sh:path :p ; sh:minExclusive 1 ; sh:maxInclusive 5 ]",
    "sh:targetSubjectsOf :p, :q ; sh:class :T ; sh:severity sh:Warning",
    "sh:targetObjectsOf :q ; sh:not [ sh:nodeKind sh:BlankNode ]",
    "sh:targetClass :T ; sh:xone ([ sh:class :Sub ] [ sh:path :q ; sh:minCount 1 ])",
    "sh:targetClass :T ; sh:and ([ sh:nodeKind sh:IRI ] [ sh:path :q ; sh:class :T ])",
    "sh:targetClass :T ; sh:hasValue :a",
]
LEFT_TO_PYSHACL = [
    "sh:targetClass :T ; sh:closed true ; sh:property [ sh:path :p ; sh:maxCount 1 ]",
    "sh:targetClass :T ; sh:property [ sh:path :q ; sh:equals :r ]",
    "sh:targetClass :T ; sh:property [ sh:path :name ; sh:pattern '^(?!A)' ]",
    f"sh:target [ a sh:SPARQLTarget ; sh:select 'SELECT ?this {{ ?this {P} 7 }}' ] ; sh:class :T",
]


def triples_of(turtle):
    quads = parse(HEAD + turtle, RdfFormat.TURTLE)
    return [(str(quad.subject), str(quad.predicate), str(quad.object)) for quad in quads]


def stored(*turtles):
    store = MemoryStore()
    with store.transaction("fill") as change:
        graphs = [f"<urn:g{n}>" for n in range(len(turtles))]
        for graph, turtle in zip(graphs, turtles, strict=True):
            change.create(graph, triples_of(turtle))
    return store.snapshot(), graphs


@pytest.fixture
def shape_file(tmp_path):
    def write(shape):
        (tmp_path / "shape.ttl").write_text(f"{HEAD} :rule a sh:NodeShape ; {shape} .")
        return [tmp_path / "shape.ttl"]

    return write


@pytest.mark.parametrize("shape", COMPILED + LEFT_TO_PYSHACL)
def test_findings_are_those_of_pyshacl(shape, shape_file, monkeypatch, found_by_pyshacl):
    files = shape_file(shape)
    snapshot, graphs = stored(DATA)
    if shape in COMPILED:
        monkeypatch.delattr(fallback, "check_with_pyshacl")
    expected = found_by_pyshacl(snapshot.triples(graphs[0]), files)
    assert expected
    assert {finding._replace(problem="") for finding in check(snapshot, files, graphs)} == expected
    monkeypatch.setattr("kg.graph.shacl.engine.MANY_TARGETS", 0)
    assert {finding._replace(problem="") for finding in check(snapshot, files, graphs)} == expected
    one = "<http://example.org/b>"
    narrowed = {f._replace(problem="") for f in check(snapshot, files, graphs, focus=[one])}
    assert narrowed == {finding for finding in expected if finding.focus == one}


@pytest.mark.parametrize("extra", ["", "; sh:uniqueLang true"])
def test_context_is_read_but_not_checked(extra, shape_file):
    files = shape_file(
        f"sh:targetClass :T ; sh:property [ sh:path :q ; sh:class :U ; sh:maxCount 1 {extra} ]"
    )
    snapshot, (own, other) = stored(
        ":a a :T ; :q :u . :b a :T ; :q :v .", ":u a :U . :a :q :u . :c a :T ; :q :v ."
    )
    findings = check(snapshot, [*files], [own], context=[other])
    assert [finding.focus for finding in findings] == ["<http://example.org/b>"]


def test_a_property_shape_takes_its_wording_from_its_owner(shape_file):
    files = shape_file(
        "sh:targetNode :d ; sh:message '{$this} has {?value}.' ; ol:remedy 'Lower it.' ; "
        "sh:property [ sh:path :p ; sh:maxInclusive 5 ; sh:severity sh:Info ]"
    )
    snapshot, graphs = stored(DATA)
    [found] = check(snapshot, files, graphs)
    assert (found.level, found.rule, found.remedy) == ("INFO", "rule", "Lower it.")
    assert found.problem == "http://example.org/d has 7."


@pytest.mark.parametrize(
    "shape",
    [
        "sh:targetClass",
        "sh:targetClass :T ; sh:sparql [ sh:select 'SELECT $this { $this ?p }' ]",
        "sh:targetClass :T ; sh:property [ sh:minCount 1 ]",
        "sh:targetClass :T ; sh:sparql [ sh:select 'SELECT $this { SERVICE <urn:x> {} }' ]",
    ],
)
def test_a_broken_shape_is_refused_by_file_name(shape, shape_file):
    snapshot, graphs = stored(DATA)
    with pytest.raises(InputError, match=r"shape\.ttl"):
        check(snapshot, shape_file(shape), graphs)


@pytest.mark.parametrize(
    "pattern, cause",
    [
        ("{ SELECT * { FILTER($this = <urn:a>) } }", "does not return"),
        ("$this ?p ?o { SELECT ?other { ?other ?p $this } }", "does not return"),
        ("{ SELECT (COUNT($this) AS ?n) { $this ?p ?o } }", "does not return"),
        ("{ SELECT $this { $this ?p ?o { SELECT ?o { ?o ?q ?r } } } }", "does not return"),
        ("$this ?p ?o minus { ?o ?q ?r }", "MINUS"),
        ("VALUES ?o { 1 } $this ?p ?o", "VALUES"),
        ("BIND(1 AS ?o) BIND(?o AS ?this)", "with AS"),
        ("$this ?p ?o SERVICE ?o { }", "outside the dataset"),
    ],
)
def test_a_query_that_shacl_forbids_is_refused(pattern, cause, shape_file):
    snapshot, graphs = stored(DATA)
    files = shape_file(f"sh:targetNode :a ; sh:sparql [ sh:select 'SELECT $this {{ {pattern} }}' ]")
    with pytest.raises(InputError, match=rf"shape\.ttl.*{cause}"):
        check(snapshot, files, graphs)


@pytest.mark.parametrize(
    "pattern",
    [
        f"{{ SELECT * {{ $this {P} 7 }} }} $this ?p ?o",
        f"{{ SELECT $this (COUNT(?v) AS ?n) {{ $this {P} ?v }} GROUP BY $this }} FILTER(?n = 1)",
        f'$this {P} 7 FILTER("MINUS" != "VALUES")',
        f"GRAPH $shapesGraph {{ $currentShape {Q} ?banned }} $this {P} ?banned",
    ],
)
def test_a_query_that_shacl_allows_is_run(pattern, shape_file):
    snapshot, graphs = stored(DATA)
    select = f"'SELECT $this {{ {pattern} }}'"
    files = shape_file(f"sh:targetNode :a, :d ; :q 7 ; sh:sparql [ sh:select {select} ]")
    assert [found.focus for found in check(snapshot, files, graphs)] == ["<http://example.org/d>"]


def test_the_shapes_graph_is_no_part_of_the_data(shape_file):
    snapshot, graphs = stored(DATA)
    select = f"'SELECT $this {{ FILTER(BOUND($shapesGraph)) $currentShape {Q} 7 }}'"
    files = shape_file(f"sh:targetNode :a ; :q 7 ; sh:sparql [ sh:select {select} ]")
    assert check(snapshot, files, graphs) == []


@pytest.mark.parametrize("flag, findings", [("true", 1), ("'1'^^xsd:boolean", 0), ("false", 0)])
def test_only_the_literal_true_sets_a_flag(flag, findings, shape_file):
    snapshot, graphs = stored(":a :name 'Ann'@en, 'Anne'@en .")
    files = shape_file(f"sh:targetNode :a ; sh:property [ sh:path :name ; sh:uniqueLang {flag} ]")
    assert len(check(snapshot, files, graphs)) == findings


def test_the_engine_imports_no_rdflib():
    code = "import sys, kg.graph.shacl.engine; sys.exit('rdflib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

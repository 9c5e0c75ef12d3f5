"""A statement's annotations go with it, whichever way it is removed."""

import pytest

import kg
from kg.formats.triples import text
from kg.graph.updates.graph_edits import editing
from kg.graph.updates.updating import update
from kg.vocab import OBO, OL

PREFIXES = """PREFIX : <http://purl.obolibrary.org/obo/TST_> PREFIX obo: <http://purl.obolibrary.org/obo/>
PREFIX owl: <http://www.w3.org/2002/07/owl#> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
"""
SOME = "[ a owl:Restriction ; owl:onProperty :part ; owl:someValuesFrom :%d ]"
BOTH = f"[ a owl:Class ; owl:intersectionOf ( :1 {SOME % 2} ) ]"


def axiom(name, source, predicate, target, node="[]", type="Axiom"):
    return f"""{node} a owl:{type} ; owl:annotatedSource {source} ; rdfs:comment "{name}" ;
        owl:annotatedProperty {predicate} ; owl:annotatedTarget {target} ."""


ONTOLOGY = f"""{PREFIXES}
obo:tst.owl a owl:Ontology . :part a owl:ObjectProperty .
:1 a owl:Class ; rdfs:label "one" ; obo:IAO_0000115 "Old." . {axiom("label", ":1", "rdfs:label", '"one"')}
{axiom("def", ":1", "obo:IAO_0000115", '"Old."', "_:def")}
{axiom("nested", "_:def", "rdfs:comment", '"def"', "_:nested", "Annotation")}
{axiom("deeper", "_:nested", "rdfs:comment", '"nested"', "[]", "Annotation")}
:2 a owl:Class ; rdfs:label "two" ; rdfs:subClassOf :1 . {axiom("named", ":2", "rdfs:subClassOf", ":1", ":ax")}
:3 a owl:Class ; rdfs:subClassOf _:r . _:r a owl:Restriction ; owl:onProperty :part ; owl:someValuesFrom :1 .
{axiom("shared", ":3", "rdfs:subClassOf", "_:r")}
:4 a owl:Class ; rdfs:subClassOf {SOME % 1} , {SOME % 2} .
{axiom("copy1", ":4", "rdfs:subClassOf", SOME % 1)} {axiom("copy2", ":4", "rdfs:subClassOf", SOME % 2)}
:5 a owl:Class ; owl:equivalentClass {BOTH} . {axiom("list", ":5", "owl:equivalentClass", BOTH)}
:6 a owl:Class . {SOME % 6} rdfs:subClassOf :1 , :2 .
{axiom("gci1", SOME % 6, "rdfs:subClassOf", ":1")} {axiom("gci2", SOME % 6, "rdfs:subClassOf", ":2")}
"""
DEFINITION = OBO.TST_1, OBO.IAO_0000115, text("Old.")
OF_DEFINITION = {"def", "nested", "deeper"}


def loaded(graph, tmp_path):
    (tmp_path / "tst.ttl").write_text(ONTOLOGY)
    graph.load(tmp_path / "tst.ttl", name="tst")
    return graph


@pytest.fixture
def graph(tmp_path):
    return loaded(kg.KnowledgeGraph(tmp_path / "store"), tmp_path)


def notes(graph):
    return set(graph.query("SELECT ?note { ?axiom rdfs:comment ?note }").note)


@pytest.mark.parametrize(
    ("edit", "lost"),
    [
        ('DELETE DATA { :1 obo:IAO_0000115 "Old." }', OF_DEFINITION),
        ("DELETE WHERE { GRAPH graph:tst { :1 obo:IAO_0000115 ?d } }", OF_DEFINITION),
        ('DELETE WHERE { ?axiom rdfs:comment "def" }', OF_DEFINITION),
        ('DELETE WHERE { ?axiom rdfs:comment "def" ; ?p ?o }', OF_DEFINITION),
        ("DELETE DATA { :2 rdfs:subClassOf :1 }", {"named"}),
        ("DELETE WHERE { :3 rdfs:subClassOf ?r }", {"shared"}),
        ("DELETE WHERE { :3 rdfs:subClassOf ?r . ?r ?p ?o }", {"shared"}),
        ("DELETE WHERE { :4 rdfs:subClassOf ?r . ?r ?p ?o ; owl:someValuesFrom :1 }", {"copy1"}),
        ("DELETE { ?r owl:someValuesFrom :2 } INSERT { ?r owl:someValuesFrom :3 } "
         "WHERE { :5 owl:equivalentClass/owl:intersectionOf/rdf:rest/rdf:first ?r }", {"list"}),
        ("DELETE WHERE { :5 owl:equivalentClass ?c }", {"list"}),
        ("DELETE WHERE { ?r owl:someValuesFrom :6 ; rdfs:subClassOf ?c ; ?p ?o }", {"gci1", "gci2"}),
        ("DELETE { ?r rdfs:subClassOf :2 } WHERE { ?r owl:someValuesFrom :6 }", {"gci2"}),
        ("DELETE { ?t rdfs:label ?l } INSERT { ?t rdfs:label ?l } WHERE { ?t rdfs:label ?l }", set()),
        ("DELETE WHERE { :3 rdfs:subClassOf ?r } ; "
         f"INSERT DATA {{ GRAPH graph:tst {{ :3 rdfs:subClassOf {SOME % 1} }} }}", set()),
        ('DELETE { ?s ?p "Old." } INSERT { ?s ?p "New." } WHERE { ?s ?p "Old." }', set()),
    ],
)  # fmt: skip
def test_an_update_removes_the_annotations_of_what_it_removes(graph, edit, lost):
    before = notes(graph)
    update(graph, PREFIXES + edit)
    assert before - notes(graph) == lost
    view = graph.view()
    assert view.dataset("tst").size == len(list(view.snapshot.triples(OL["graph/tst"])))


def test_an_axioms_copy_of_an_expression_goes_too(graph):
    update(graph, PREFIXES + "DELETE WHERE { :5 owl:equivalentClass ?c }")
    assert len(graph.query("SELECT ?c { ?c owl:intersectionOf ?list }")) == 1


def test_an_amendment_and_a_replaced_graph_do_the_same(graph):
    before, size = notes(graph), graph.view().dataset("tst").size
    with graph.edit("amend") as change:
        change.amend("tst", remove=[DEFINITION])
    assert (before - notes(graph), graph.view().dataset("tst").size) == (OF_DEFINITION, size - 16)
    graph.undo()
    triples = [t for t in graph.view().snapshot.triples(OL["graph/tst"]) if t != DEFINITION]
    renamed = [tuple(term + "x" * (term[0] == "_") for term in triple) for triple in triples]
    with editing(graph, "PUT") as edits:
        edits.replace(OL["graph/tst"], renamed)
    assert (before - notes(graph), graph.view().dataset("tst").size) == (OF_DEFINITION, size - 16)


REDEFINE = """DELETE WHERE { GRAPH graph:tst { :1 obo:IAO_0000115 ?d } } ;
    INSERT DATA { GRAPH graph:tst { :1 obo:IAO_0000115 "New." } }"""
HEADER = {"title": "Test", "description": "A test.", "license": "CC-BY-4.0"}


def test_every_back_end_removes_them(any_graph, tmp_path):
    before = notes(loaded(any_graph, tmp_path))
    update(any_graph, PREFIXES + REDEFINE)
    assert before - notes(any_graph) == OF_DEFINITION
    assert any_graph.term("TST:1").definition == "New."


def test_a_new_definition_is_the_only_one_released(graph, tmp_path):
    update(graph, PREFIXES + REDEFINE)
    kg.build_release(graph, "tst", tmp_path / "out", ignore="missing_label", **HEADER)
    for suffix in ".owl", ".obo", ".json":
        written = (tmp_path / "out" / f"tst{suffix}").read_text()
        assert "New." in written and "Old." not in written


def test_a_definition_that_only_an_axiom_states_counts(tmp_path):
    stale = ONTOLOGY.replace('obo:IAO_0000115 "Old." .', 'obo:IAO_0000115 "New." .')
    (file := tmp_path / "tst.ttl").write_text(stale)
    assert "multiple_definitions" in kg.validate(kg.KnowledgeGraph(), file).rows.column("rule")
    with pytest.raises(kg.ShapeError, match="multiple_definitions"):
        kg.build_release(kg.KnowledgeGraph(), file, tmp_path / "out", **HEADER)
    assert not (tmp_path / "out").exists()

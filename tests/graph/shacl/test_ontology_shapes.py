"""One sound ontology passes every shape, and for each shape one addition fails it."""

import csv

import pytest

import kg
from kg.graph.shacl.shapes import read_shapes
from kg.graph.shacl.validation import shapes_for
from kg.vocab import PREFIXES

HEAD = "".join(f"@prefix {name}: <{base}> .\n" for name, base in PREFIXES.items())
HEAD += "@prefix : <http://purl.obolibrary.org/obo/T_> .\n"
SOUND = """
obo:t.owl a owl:Ontology ; dcterms:title "T" ; dc:description "Tools." ; dcterms:license <urn:cc0> .
rdfs:comment a owl:AnnotationProperty .
:slim a owl:AnnotationProperty ; rdfs:subPropertyOf oio:SubsetProperty .
obo:OMO_0003000 rdfs:subPropertyOf oio:SynonymTypeProperty .
:r a owl:ObjectProperty ; rdfs:label "part of" ; obo:IAO_0000115 "Is in." .
:1 a owl:Class ; rdfs:label "tool" ; obo:IAO_0000115 "A thing." ; rdfs:subClassOf owl:Thing ;
    oio:hasExactSynonym "implement", "TL" ; oio:hasDbXref "WN:1" ; oio:inSubset :slim .
:2 a owl:Class ; rdfs:label "saw" ; obo:IAO_0000115 "It cuts." ; rdfs:subClassOf :1 ;
    oio:hasExactSynonym "TL" ; oio:hasBroadSynonym "implement" ; rdfs:comment "Sharp." .
[] a owl:Axiom ; owl:annotatedSource :2 ; owl:annotatedProperty oio:hasExactSynonym ;
    owl:annotatedTarget "TL" ; oio:hasSynonymType obo:OMO_0003000 .
:3 a owl:Class ; rdfs:label "blade" ; obo:IAO_0000600 "A primitive." ; rdfs:subClassOf :1 ;
    owl:equivalentClass [ owl:intersectionOf
        ( :1 [ a owl:Restriction ; owl:onProperty :r ; owl:someValuesFrom :2 ] ) ] .
:8 a owl:ObjectProperty ; rdfs:label "obsolete near" ; owl:deprecated true .
:9 a owl:Class ; rdfs:label "obsolete saw" ; obo:IAO_0000115 "It cuts." ; owl:deprecated true ;
    obo:IAO_0100001 :2 ; oio:hasExactSynonym "implement" .
"""
SOME = "[ a owl:Restriction ; owl:onProperty {} ; owl:someValuesFrom {} ]".format
IMPORTED = ':6 rdfs:label "tool" ; obo:IAO_0000412 obo:x.owl ; ol:importRecord "x"'
FAULTS = [
    ("is_a_cycle", "ERROR", ":1 rdfs:subClassOf :2"),
    ("broader_cycle", "WARN", ":1 skos:broader :2 . :2 skos:broader :1"),
    ("text_as_class", "ERROR", ':2 rdfs:subClassOf "tool"'),
    ("incomplete_restriction", "ERROR", ":2 rdfs:subClassOf [ a owl:Restriction ]"),
    ("incomplete_axiom", "ERROR", "[] a owl:Axiom ; owl:annotatedSource :2"),
    ("missing_ontology_title", "ERROR", ":o a owl:Ontology"),
    ("missing_ontology_description", "ERROR", ":o a owl:Ontology"),
    ("missing_ontology_license", "ERROR", ':o a owl:Ontology ; dc:license "CC0"'),
    ("missing_subset_declaration", "WARN", ":2 oio:inSubset :other"),
    ("missing_synonymtype_declaration", "WARN", "[] oio:hasSynonymType :other"),
    ("missing_label", "ERROR", ":4 a owl:Class ; rdfs:subClassOf :1"),
    ("multiple_labels", "ERROR", ':2 rdfs:label "handsaw"'),
    ("duplicate_label", "ERROR", ':5 rdfs:label "saw"'),
    ("imported_duplicate", "WARN", IMPORTED),
    ("label_whitespace", "ERROR", ':5 rdfs:label "axe "'),
    ("label_formatting", "ERROR", ':5 rdfs:label "a\\txe"'),
    ("annotation_whitespace", "WARN", ':2 rdfs:comment " Loud."'),
    ("missing_definition", "WARN", ":4 a owl:Class ; rdfs:subClassOf :1"),
    ("multiple_definitions", "ERROR", ':2 obo:IAO_0000115 "It has teeth."'),
    ("duplicate_definition", "ERROR", ':3 obo:IAO_0000115 "It cuts."'),
    ("lowercase_definition", "INFO", ':3 obo:IAO_0000115 "an edge."'),
    ("duplicate_exact_synonym", "WARN", ':3 oio:hasExactSynonym "Implement"'),
    ("duplicate_label_synonym", "WARN", ':3 oio:hasExactSynonym "saw"'),
    ("duplicate_scoped_synonym", "WARN", ':1 oio:hasRelatedSynonym "implement"'),
    ("invalid_xref", "WARN", ':2 oio:hasDbXref "WN: 2"'),
    ("deprecated_boolean_datatype", "ERROR", ':6 owl:deprecated "true"'),
    ("missing_obsolete_label", "WARN", ':7 owl:deprecated true ; rdfs:label "adze"'),
    ("misused_obsolete_label", "ERROR", ':5 rdfs:label "obsolete axe"'),
    ("misused_replaced_by", "ERROR", ":3 obo:IAO_0100001 :2"),
    ("deprecated_class_reference", "ERROR", ":3 rdfs:subClassOf :9"),
    ("deprecated_class_reference", "ERROR", ":9 rdfs:subClassOf :1"),
    ("deprecated_class_reference", "ERROR", f":2 rdfs:subClassOf {SOME(':r', ':9')}"),
    ("deprecated_class_reference", "ERROR", ":2 owl:equivalentClass [ owl:unionOf (:1 :9) ]"),
    ("deprecated_property_reference", "ERROR", f":2 rdfs:subClassOf {SOME(':8', ':1')}"),
    ("deprecated_property_reference", "ERROR", ":2 :8 :1"),
    ("missing_superclass", "INFO", ':10 a owl:Class ; rdfs:label "nail"'),
    ("equivalent_pair", "WARN", ":2 owl:equivalentClass :3"),
    ("equivalent_class_axiom_no_genus", "WARN", f":2 owl:equivalentClass {SOME(':r', ':1')}"),
    ("multiple_equivalent_classes", "WARN", ":3 owl:equivalentClass :2"),
    (
        "multiple_equivalent_class_definitions",
        "ERROR",
        ":3 owl:equivalentClass [ owl:intersectionOf (:1 :2) ]",
    ),
    ("illegal_use_of_built_in_vocabulary", "ERROR", "rdf:type a owl:AnnotationProperty"),
    ("invalid_entity_uri", "WARN", "<https://purl.obolibrary.org/obo/T_4> a owl:Class"),
    ("dangling_reference", "ERROR", ":2 rdfs:subClassOf :404"),
    ("dangling_reference", "ERROR", f":2 rdfs:subClassOf {SOME(':r', ':405')}"),
    ("undefined_term", "WARN", ":2 rdfs:subClassOf obo:BFO_0000040"),
]


def validated(tmp_path, *additions):
    file = tmp_path / "t.ttl"
    file.write_text(HEAD + SOUND + "".join(f"{addition} .\n" for addition in additions))
    graph = kg.KnowledgeGraph()
    graph.load(file)
    return graph.validate("t")


def test_a_sound_ontology_passes_every_shape(tmp_path):
    assert validated(tmp_path).findings == []


def test_every_shape_has_a_failing_example():
    assert {rule for rule, _, _ in FAULTS} == read_shapes(shapes_for("ontology")).rules()


@pytest.mark.parametrize(("rule", "level", "addition"), FAULTS)
def test_a_fault_is_found(rule, level, addition, tmp_path):
    found = [f for f in validated(tmp_path, addition).findings if f.rule == rule]
    assert {finding.level for finding in found} == {level}
    assert all(f.problem and f.remedy and "{" not in f.problem for f in found)


def test_a_parent_from_another_ontology_is_no_error(tmp_path):
    assert validated(tmp_path, ":2 rdfs:subClassOf obo:BFO_0000040").conforms


def test_an_imported_term_may_share_a_label_and_a_definition(tmp_path):
    assert validated(tmp_path, f'{IMPORTED} ; obo:IAO_0000115 "A thing."').conforms


def test_pyshacl_finds_the_same(tmp_path, found_by_pyshacl):
    report = validated(tmp_path, *(addition for _, _, addition in FAULTS))
    triples = report.view.snapshot.triples(report.dataset.graph)
    expected = found_by_pyshacl(triples, shapes_for("ontology"))
    assert {found._replace(problem="") for found in report.findings if found.shape} == expected
    assert {found.rule for found in report.findings if not found.shape} == {"is_a_cycle"}


def test_findings_are_robots(data):
    folder = data / "formats/obo-owl/robot"
    with (folder / "report.tsv").open() as file:
        _, *theirs = csv.reader(file, delimiter="\t")
    report = kg.validate(kg.KnowledgeGraph(), folder / "uberon_fragment.owl.gz")

    def comparable(level, rule, term, value):
        term = term.replace("http://purl.obolibrary.org/obo/", "").removeprefix("obo:")
        return level, rule, term.rpartition(":")[2].rpartition("#")[2], " ".join(value.split())

    ours = [comparable(*row[:3], row[5]) for row in report.rows]
    assert sorted(ours) == sorted(comparable(*row[:3], row[4]) for row in theirs)

import pytest
import rdflib
from rdflib.namespace import SH

import kg
from kg.errors import InputError

OBO = """format-version: 1.2
ontology: t

[Term]
id: T:1
name: tool

[Term]
id: T:2
name: tool
is_a: T:1
"""
OWN = """@prefix sh: <http://www.w3.org/ns/shacl#> .
<urn:rules#needs_comment> sh:targetNode <http://purl.obolibrary.org/obo/T_2> ;
    sh:path <http://www.w3.org/2000/01/rdf-schema#comment> ; sh:minCount 1 .
"""


@pytest.fixture
def graph(tmp_path):
    (tmp_path / "t.obo").write_text(OBO)
    graph = kg.KnowledgeGraph()
    graph.load(tmp_path / "t.obo")
    return graph


def test_the_table_names_the_term_the_problem_and_the_remedy(graph):
    report = graph.validate("t")
    assert not report.conforms
    assert report.table.iloc[0].to_dict() == {
        "level": "ERROR",
        "rule": "duplicate_label",
        "term": "T:1",
        "label": "tool",
        "property": "rdfs:label",
        "value": "tool",
        "problem": "Another term has the same label: T:2.",
        "remedy": "Rename one of them, or merge them.",
    }
    assert report.summary == "5 errors, 2 warnings, 1 note"


def test_the_shacl_report_is_standard(graph, tmp_path):
    report = graph.validate("t")
    report.write(tmp_path / "report.ttl")
    written = rdflib.Graph().parse(tmp_path / "report.ttl")
    assert [value.toPython() for value in written.objects(None, SH.conforms)] == [False]
    results = list(written.objects(None, SH.result))
    assert len(results) == len(report.findings)
    for needed in SH.focusNode, SH.resultSeverity, SH.sourceConstraintComponent:
        assert all(written.value(result, needed) for result in results)


def test_own_shapes_are_added(graph, tmp_path):
    (tmp_path / "own.ttl").write_text(OWN)
    table = graph.validate("t", shapes=[tmp_path / "own.ttl"]).table
    assert list(table[table.rule == "needs_comment"].term) == ["T:2"]


def test_shapes_that_check_nothing_are_refused(graph, tmp_path):
    (tmp_path / "own.ttl").write_text("<urn:a> <urn:b> <urn:c> .")
    with pytest.raises(InputError, match="no shape with a target"):
        graph.validate("t", shapes=[tmp_path / "own.ttl"])


def test_the_nodes_of_synonyms_are_no_duplicates(graph, tmp_path):
    (file := tmp_path / "old.ttl").write_text("""@prefix : <http://example.org/> .
    @prefix oio: <http://www.geneontology.org/formats/oboInOwl#> .
    @prefix owl: <http://www.w3.org/2002/07/owl#> .
    @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
    :a a owl:Class ; rdfs:label "arm" ; oio:hasRelatedSynonym :s1 .
    :b a owl:Class ; rdfs:label "leg" ; oio:hasRelatedSynonym :s2, :s3 .
    :s1 rdfs:label "limb" . :s2 a oio:Synonym ; rdfs:label "limb" .
    :s3 rdfs:label "leg" .""")
    graph.load(file)
    assert "duplicate_label" not in graph.validate("old").rows.column("rule")


def test_a_rule_can_be_left_out_but_not_a_misspelt_one(graph):
    assert "duplicate_label" not in set(
        kg.validate(graph, "t", ignore="duplicate_label").table.rule
    )
    with pytest.raises(InputError, match="duplicate_lable"):
        kg.validate(graph, "t", ignore=["duplicate_lable"])


def test_a_fault_in_an_anonymous_class_is_shown_at_its_term(tmp_path):
    (tmp_path / "t.ttl").write_text(
        "@prefix owl: <http://www.w3.org/2002/07/owl#> . <http://purl.obolibrary.org/obo/T_1> "
        "a owl:Class ; owl:equivalentClass [ a owl:Restriction ] ."
    )
    table = kg.validate(kg.KnowledgeGraph(), tmp_path / "t.ttl").table
    assert set(table[table.rule == "incomplete_restriction"].term) == {"T:1"}

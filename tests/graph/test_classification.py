"""Logical definitions in lookups, checks and the gate, and in stores that 0.2.0 wrote."""

import shutil
from pathlib import Path

import pytest

import kg
from kg.graph.dataset import RULES
from kg.graph.ontology.derivation import Correction
from kg.graph.updates.updating import update
from kg.vocab import OBO, OL

CASES = Path(__file__).with_name("ontologies")
INFERRED = OBO.TST_0000006, OL.is_a, OBO.TST_0000007
PREFIX = "PREFIX TST: <http://purl.obolibrary.org/obo/TST_> "


def loaded(file, location=None):
    (graph := kg.KnowledgeGraph(location)).load(CASES / file, name="d")
    return graph


def errors(source, **options):
    report = kg.validate(kg.KnowledgeGraph(), source, **options)
    return [(row[1], row[2]) for row in report.rows if row[0] == "ERROR"]


def head_cells(graph):
    return list(graph.descendants("TST:0000007", relations="is_a").term)


def test_an_edit_file_is_classified_as_it_loads_and_after_an_edit():
    card = (graph := loaded("defined.obo")).term("TST:0000006")
    assert "TST:0000007" in card.inferred_parents
    assert "'part of' some brain" in card.logical_definitions[0]
    assert ("TST:0000006", "part_of", "TST:0000004") in map(tuple, graph.view().ontology().links())
    update(graph, PREFIX + "INSERT DATA { GRAPH graph:d { TST:0000005 a owl:Class } }")
    assert head_cells(graph) == ["TST:0000006"]
    link = "TST:0000004 rdfs:subClassOf ?r"
    update(
        graph, PREFIX + f"WITH graph:d DELETE {{ {link} }} WHERE {{ {link} FILTER isBlank(?r) }}"
    )
    assert head_cells(graph) == []


def test_what_a_publisher_classified_is_taken_as_it_is(tmp_path):
    text = (CASES / "defined.obo").read_text()
    for genus in ("TST:0000005", "TST:0000002"):
        text = text.replace(f"intersection_of: {genus}", f"is_a: {genus}\nintersection_of: {genus}")
    (file := tmp_path / "published.obo").write_text(text)
    assert head_cells(loaded(file)) == []


@pytest.mark.parametrize(
    ("file", "rule", "terms"),
    [
        ("unsat.obo", "unsatisfiable_class", ["TST:0000009"]),
        ("same_definition.obo", "unasserted_equivalence", ["TST:0000006", "TST:0000008"]),
        ("self_reference.obo", "self_referring_definition", ["TST:0000008"]),
    ],
)
def test_validation_reasons(file, rule, terms):
    assert errors(CASES / file) == [(rule, term) for term in terms]
    assert errors(CASES / file, ignore=rule) == []


def test_the_gate_refuses_only_the_faults_that_an_edit_causes():
    graph, insert = loaded("unsat.obo"), PREFIX + "INSERT DATA {{ GRAPH graph:d {{ {} }} }}"
    update(graph, insert.format("TST:0000010 rdfs:subClassOf TST:0000005"))
    with pytest.raises(kg.ShapeError, match="unsatisfiable_class .1, as at TST:0000010"):
        update(graph, insert.format("TST:0000010 rdfs:subClassOf TST:0000008"))


def test_an_import_is_not_judged():
    assert errors(CASES / "imported/tst-edit.obo") == []


def test_a_projects_queries_and_profile_are_taken(tmp_path):
    file = shutil.copy(CASES / "defined.obo", tmp_path / "tst-edit.obo")
    (tmp_path / "brain-violation.sparql").write_text('SELECT ?term { ?term rdfs:label "brain" }')
    assert errors(file, shapes=tmp_path) == [("brain-violation", "TST:0000004")]
    profile = tmp_path / "profile.txt"
    profile.write_text("\ufefferror\tmissing_superclass\r\nINFO\tfile:./brain-violation.sparql\r\n")
    assert errors(file) == [("missing_superclass", "TST:0000001")]
    profile.write_text("ERROR\tno_such_rule\n")
    with pytest.raises(kg.InputError, match="line 1: no rule is named no_such_rule"):
        errors(file)


def test_older_edges_are_put_right_without_a_write_or_a_step_of_undo(tmp_path, monkeypatch):
    graph = loaded("defined.obo", store := tmp_path / "store")
    with monkeypatch.context() as patch, graph.edit("as 0.2.0 left it") as change:
        change.correct_edges(change.relabel("d", rules=0, key="old"), Correction([], [INFERRED]))
        patch.setattr(change, "_upgrade", lambda: None)
    pointer, graph = (store / "store.json").read_text(), kg.KnowledgeGraph(store)
    assert head_cells(graph) == ["TST:0000006"]
    assert len(graph.query("SELECT ?term { ?term ol:is_a TST:0000007 }")) == 1
    assert (store / "store.json").read_text() == pointer
    graph.load(CASES / "crops-skos.ttl")
    assert graph.view().snapshot is graph.store.snapshot()
    assert graph.view().dataset("d").rules == RULES
    assert graph.undo() == "load crops-skos"
    assert head_cells(graph) == ["TST:0000006"]
    assert graph.undo() == "as 0.2.0 left it"

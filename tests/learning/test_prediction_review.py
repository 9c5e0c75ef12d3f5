import pandas as pd
import pytest

import kg
from kg.graph.updates.updating import update
from kg.learning.prediction_review import DECISIONS, PredictionSet
from tests.web.conftest import toy_graph

ASSERTED = "ASK { UniProtKB:P00004 rdfs:subClassOf/owl:someValuesFrom GO:0000005 }"
PAIR = ("ION1", "GO:0000005")


@pytest.fixture
def calls(tmp_path):
    graph = toy_graph(tmp_path)
    table = pd.DataFrame(
        [
            ("UniProtKB:P00004", "GO:0000005", "lipid transport", "BP", 0.9, "like FAT1"),
            ("UniProtKB:P00001", "GO:0000003", "sterol metabolism", "BP", 0.4, "like FAT2"),
        ],
        columns=["gene", "term", "label", "aspect", "score", "evidence"],
    )
    inputs = list(graph.view().datasets.values())
    graph.save(kg.Predictions(table, kg.Provenance("by a test", inputs)), "calls")
    return PredictionSet(graph)


def test_an_accepted_prediction_is_an_axiom_and_no_annotation(calls):
    graph = calls.graph
    assert not graph.query(ASSERTED).answer[0]
    assert calls.accept([PAIR], curator="first", note='"} sure') == 1
    assert calls.accept([("P00004", "go:0000005")]) == 0
    assert graph.query(ASSERTED).answer[0]
    assert list(graph.query("predictions").score) == [0.9]
    assert "UniProtKB:P00004" not in list(graph.genes("GO:0000005").gene)
    assert calls.table.loc[0, ["symbol", "status", "curator", "note"]].tolist() == [
        "ION1", "accepted", "first", '"} sure',
    ]  # fmt: skip


def test_a_decision_can_be_changed_without_touching_others(calls):
    calls.accept([PAIR])
    calls.accept([("FAT1", "GO:0000003")], curator="second")
    calls.reject([PAIR])
    assert not calls.graph.query(ASSERTED).answer[0]
    assert calls.rows().column("status") == ["rejected", "accepted"]
    calls.reopen([PAIR])
    assert calls.rows("proposed").column("symbol") == ["ION1"]
    assert calls.rows("accepted").column("curator") == ["second"]


def test_decisions_outlive_their_set_and_can_be_exported(calls, tmp_path):
    calls.accept([PAIR])
    calls.graph.drop("calls")
    calls.graph.export(DECISIONS, tmp_path / "accepted.owl")
    assert "like FAT1" in (tmp_path / "accepted.owl").read_text()


def test_an_unknown_pair_changes_nothing(calls):
    with pytest.raises(kg.NotFoundError, match="does not predict GO:0000001 for ION1"):
        calls.accept([PAIR, ("ION1", "GO:0000001")])
    with pytest.raises(kg.InputError, match="pairs"):
        calls.accept(PAIR)
    assert DECISIONS not in calls.graph.view().datasets


@pytest.mark.parametrize(
    ("rule", "triples"),
    [
        ("decision_verdict", "<urn:d> ol:predictedGene <urn:g> ; ol:predictedTerm <urn:t>"),
        ("decision_subject", "<urn:d> ol:verdict 'rejected'"),
        ("unaccepted_axiom", "<urn:d> a owl:Axiom"),
    ],
)
def test_the_shapes_of_decisions(calls, rule, triples):
    calls.accept([PAIR])
    with pytest.raises(kg.ShapeError, match=rule):
        update(calls.graph, f"INSERT DATA {{ GRAPH graph:{DECISIONS} {{ {triples} }} }}")


def test_a_decision_cannot_pose_as_an_annotation(calls):
    calls.accept([PAIR])
    direct = "<urn:g>", "<https://w3id.org/ontoloom/annotatedWith>", "<urn:t>"
    with pytest.raises(kg.ShapeError, match="posing"), calls.graph.edit("pose") as change:
        change.amend(DECISIONS, add=[direct])

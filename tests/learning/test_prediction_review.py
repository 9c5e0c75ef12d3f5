import pandas as pd
import pytest

import kg
from kg.graph.review.prediction_ledger import DECISIONS
from kg.graph.updates.updating import update
from kg.learning.prediction_review import PredictionSet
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


def test_a_sheet_as_a_spreadsheet_saves_it_gives_verdicts_and_notes(calls, tmp_path):
    lines = "My review;;;", "Symbol;GO ID;Verdict;Notes", "ion1;GO:0000005;YES;seen", ";;;"
    text = "\r\n".join([*lines, "FAT1;GO:0000003;no;", ""])
    (sheet := tmp_path / "sheet.csv").write_text(text, "utf-8-sig")
    assert (calls.accept(sheet, note="other"), calls.reject(sheet, note="other")) == (1, 1)
    assert calls.table[["status", "note"]].values.tolist() == [
        ["accepted", "seen"], ["rejected", "other"],
    ]  # fmt: skip


def test_a_new_note_is_kept_until_it_is_recorded(calls, tmp_path):
    calls.accept([PAIR], note="first")
    calls.write(sheet := tmp_path / "sheet.tsv")
    sheet.write_text(sheet.read_text().replace("first", "second"))
    with pytest.raises(kg.ConflictError, match="1 answer not yet recorded"):
        calls.write(sheet)
    assert (calls.accept(sheet), calls.table.note[0]) == (1, "second")
    calls.write(sheet)


def test_accepting_by_score_passes_over_what_was_rejected(calls):
    calls.reject([PAIR])
    assert (calls.accept_above(0.5), calls.accept_above(0.4)) == (0, 1)
    assert calls.rows("Accepted").column("symbol") == ["FAT1"]


def test_the_command(sample_store, run_kg, tmp_path):
    graph = kg.KnowledgeGraph(sample_store)
    graph.save(kg.predict(graph, ["TP53"], method="itss", min_score=0.3), "calls")
    first, second = (kg.PredictionSet(graph).table.iloc[row] for row in (0, 1))
    run_kg("predictions", "reject", "calls", first.symbol, first.term, "--note", "refuted")
    run_kg("predictions", "accept", "calls", second.gene, second.term, "--curator", "me")
    run_kg("predictions", "list", "--status", "rejected", "-o", sheet := tmp_path / "sheet.csv")
    assert [line.split(",")[-1] for line in sheet.read_text().splitlines()] == ["note", "refuted"]
    run_kg("predictions", "reopen", "calls", "--file", sheet)
    table = kg.PredictionSet(graph).table
    assert table[["status", "curator"]].values[:2].tolist() == [
        ["proposed", ""],
        ["accepted", "me"],
    ]

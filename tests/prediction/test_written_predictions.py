import pickle

import pytest
import rdflib

import kg
from tests.prediction import world


@pytest.fixture
def graph(tmp_path):
    return world.load(tmp_path, world.obo(3), tmp_path / "store", human=world.rows(3, 8, 0.8))


@pytest.fixture
def predict(graph, run_kg):
    return lambda *more: run_kg("predict", "--method", "itss", *more)


def test_gaf_marks_every_row_as_a_prediction(predict, tmp_path):
    from goatools.anno.gaf_reader import GafReader

    assert predict("-o", "out.gaf").code == 0
    assert "predict itss, which no curator has reviewed" in (tmp_path / "out.gaf").read_text()
    rows = GafReader(str(tmp_path / "out.gaf")).associations
    marks = {(r.Evidence_Code, r.Assigned_By, *r.DB_Reference, *r.Taxon) for r in rows}
    assert marks == {("IEA", "Ontoloom", "Ontoloom:predict-itss", 9606)}
    listed = {(row["gene"], row["symbol"], row["term"]) for row in predict().rows}
    assert {(f"{r.DB}:{r.DB_ID}", r.DB_Symbol, r.GO_ID) for r in rows} == listed


def test_owl_has_scored_axioms_and_leaves_the_store_alone(graph, tmp_path):
    calls = kg.predict(graph, method="itss")
    calls.write(tmp_path / "out.owl")
    written = rdflib.Graph().parse(tmp_path / "out.owl", format="xml")
    assert len(set(written.subjects(rdflib.RDF.type, rdflib.OWL.Axiom))) == len(calls.table) > 0
    assert not any(predicate.endswith("annotatedWith") for predicate in written.predicates())
    assert set(graph.view().datasets) == {"go", "human"}


def test_results_can_be_sent_to_another_process(graph, tmp_path):
    calls = pickle.loads(pickle.dumps(kg.predict(graph, method="itss")))
    calls.write(tmp_path / "out.gaf")
    assert calls.table.term[0] in (tmp_path / "out.gaf").read_text()
    with pytest.raises(kg.InputError, match="no graph"):
        calls.write(tmp_path / "out.owl")
    assert graph.save(calls, "calls").kind == "predictions"


def test_cafa_has_every_scored_term(predict, tmp_path):
    assert predict("-o", "out.txt", "--format", "cafa").code == 0
    lines = (tmp_path / "out.txt").read_text().splitlines()
    assert (lines[2], lines[-1]) == ("KEYWORDS machine learning.", "END")
    assert len(lines) - 4 == len(predict("--all").rows)


@pytest.mark.parametrize(("options", "code"), [(["-o", "out.docx"], 1), (["--format", "gaf"], 2)])
def test_an_unusable_output_is_refused_before_the_work(predict, options, code):
    outcome = predict(*options)
    assert (outcome.code, outcome.out) == (code, "") and "predictions for" not in outcome.err

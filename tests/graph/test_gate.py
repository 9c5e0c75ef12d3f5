"""The shapes of predictions, annotations and provenance: each passes, and each fails."""

import owlready2
import pandas as pd
import pytest
import rdflib

import kg
from kg.formats.triples import literal, text
from kg.vocab import OBO, OL, OWL, PROV


@pytest.fixture
def calls(tiny_graph):
    row = ["UniProtKB:P00001", "GO:0000003", "phase", "BP", 0.5, "because"]
    table = pd.DataFrame([row], columns=["gene", "term", "label", "aspect", "score", "evidence"])
    return kg.Predictions(table, kg.Provenance("test", [tiny_graph.view().dataset("go")], {"k": 4}))


@pytest.mark.parametrize(
    ("rule", "predicate", "value"),
    [
        ("prediction_score", OL.score, literal(0.0)),
        ("prediction_evidence", OL.eco, OBO.GO_1),
        ("prediction_run", PROV.wasGeneratedBy, OL.nobody),
        ("prediction_gene", OWL.annotatedSource, text("a gene")),
        ("prediction_form", OWL.annotatedTarget, OBO.GO_0000003),
        ("predicted_term_not_live", OWL.someValuesFrom, OBO.GO_0000203),
    ],
)
def test_a_faulty_prediction_is_refused(tiny_graph, calls, rule, predicate, value):
    with pytest.raises(kg.ShapeError, match=rule), tiny_graph.edit("save") as change:
        axioms = [
            (s, p, value if p == predicate else o) for s, p, o in calls.axioms(change.run("c"))
        ]
        change.put("c", "predictions", axioms, calls.provenance)
    assert "c" not in tiny_graph.view().datasets


def test_a_result_never_replaces_what_it_was_made_from(tiny_graph, calls):
    with pytest.raises(kg.ConflictError, match="that this result was made from"):
        tiny_graph.save(calls, "go", replace=True)


RUN, ROW = OL.a_run, OL.a_row


@pytest.mark.parametrize(
    ("rule", "name", "triples"),
    [
        ("prediction_posing_as_annotation", "calls", [(OL.g, OL.annotatedWith, OBO.GO_0000003)]),
        ("run_without_method", "calls", [(RUN, OL.settings, text("{}"))]),
        ("run_without_time", "calls", [(RUN, OL.settings, text("{}"))]),
        ("unidentified_input", "calls", [(RUN, OL.settings, text("{}")), (RUN, PROV.used, OL.x)]),
        ("annotation_gene", "human", [(ROW, OL.term, OBO.GO_0000003)]),
        ("annotation_term", "human", [(ROW, OL.gene, OL.g)]),
        ("annotation_date", "human", [(OL.e, OL.date, text("May"))]),
    ],
)
def test_a_faulty_edit_is_refused(tiny_graph, calls, rule, name, triples):
    before = (
        tiny_graph.save(calls, "calls"),
        set(tiny_graph.view().triples(tiny_graph.view().dataset(name))),
    )
    with tiny_graph.edit("check") as change:
        change.check(change.dataset(name))
    with pytest.raises(kg.ShapeError, match=rule), tiny_graph.edit("amend") as change:
        change.amend(name, add=triples)
    view = tiny_graph.view()
    assert (view.dataset("calls"), set(view.triples(view.dataset(name)))) == before


def test_exported_predictions_open_elsewhere_and_name_their_making(tiny_graph, calls, tmp_path):
    tiny_graph.save(calls, "calls")
    tiny_graph.export("calls", file := tmp_path / "calls.owl")
    world = owlready2.World()
    world.get_ontology(file.as_uri()).load()
    gene = world["http://identifiers.org/uniprot/P00001"]
    assert [r.value.name for r in gene.is_a if isinstance(r, owlready2.Restriction)] == [
        "GO_0000003"
    ]
    values = set(map(str, rdflib.Graph().parse(file, format="xml").objects()))
    assert {"2020-01-01", '{"k": 4}', "0.5", "because"} <= values


def test_predictions_that_name_no_input_are_read_beside_the_current_ontologies(tiny_graph, calls):
    saved = tiny_graph.save(kg.Predictions(calls.table, kg.Provenance("mine")), "mine")
    assert saved.summary == "1 prediction"

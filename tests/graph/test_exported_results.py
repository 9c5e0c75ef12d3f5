"""What kg wrote of its guesses comes back as guesses."""

import pandas as pd
import pytest

import kg

SSSOM = """# curie_map:
#   X: http://purl.obolibrary.org/obo/X_
#   GO: http://purl.obolibrary.org/obo/GO_
subject_id\tpredicate_id\tobject_id\tmapping_justification\tconfidence
X:1\tskos:closeMatch\tGO:0000001\tsemapv:LexicalMatching\t0.9
X:2\tskos:closeMatch\tGO:0000002\tsemapv:LexicalMatching\t0.6
"""
MATCHES = "SELECT * { ?a skos:closeMatch|owl:equivalentClass ?b }"


@pytest.fixture
def graph(tiny_graph, tmp_path):
    (tmp_path / "maps.sssom.tsv").write_text(SSSOM)
    tiny_graph.load(tmp_path / "maps.sssom.tsv")
    row = ["UniProtKB:P00001", "GO:0000003", "phase", "BP", 0.5, "like BBB"]
    table = pd.DataFrame([row], columns=["gene", "term", "label", "aspect", "score", "evidence"])
    tiny_graph.save(kg.Predictions(table, kg.Provenance("test")), "calls")
    return tiny_graph


@pytest.mark.parametrize("suffix", [".owl", ".ttl", ".nt", ".jsonld", ".ofn", ".owx"])
def test_exports_load_as_what_they_are_and_can_be_reviewed(graph, tmp_path, suffix):
    for name in ("maps", "calls"):
        graph.export(name, file := tmp_path / f"{name}2{suffix}")
        graph.load(file)
        [loaded] = graph.load(file)
        assert (loaded.kind, loaded.reviewed) == (graph.view().dataset(name).kind, False)
    assert graph.query(MATCHES).empty
    assert graph.query("predictions").empty
    mappings, calls = kg.MappingSet(graph, "maps2"), kg.PredictionSet(graph, "calls2")
    assert mappings.table.equals(kg.MappingSet(graph, "maps").table)
    assert calls.table.equals(kg.PredictionSet(graph, "calls").table)
    assert mappings.accept_above(0.8) == calls.accept([("P00001", "GO:0000003")]) == 1
    assert len(graph.query(MATCHES)) == 1


def test_results_and_ontologies_do_not_overwrite_each_other(graph, tmp_path):
    graph.export("maps", tmp_path / "maps.owl")
    before = graph.datasets()
    with pytest.raises(kg.ConflictError, match="go holds loaded ontology"):
        graph.load(tmp_path / "maps.owl", name="go")
    with pytest.raises(kg.ConflictError, match="maps holds loaded mappings"):
        graph.load(tmp_path / "go.obo", name="maps")
    assert graph.datasets().equals(before)
    assert graph.term("GO:0000001").label == "cell death"


def test_only_reviewed_mappings_may_be_part_of_an_ontology(graph, tmp_path):
    for name in ("maps", "calls"):
        graph.export(name, file := tmp_path / f"{name}.owl")
        with pytest.raises(kg.InputError, match="would pass for facts"):
            graph.load(tmp_path / "go.obo", file, name="merged")
    kg.MappingSet(graph, "maps").accept_above(0)
    graph.export("maps", file := tmp_path / "accepted.owl")
    assert graph.load(tmp_path / "go.obo", file, name="merged")[0].kind == "ontology"


def test_a_table_of_predictions_is_no_annotation_set(graph, tmp_path):
    graph.export("calls", tmp_path / "table.tsv")
    with pytest.raises(kg.InputError, match="holds predictions"):
        graph.load(tmp_path / "table.tsv")


def test_files_are_validated_beside_the_ontology_that_has_their_terms(graph, tmp_path):
    (tmp_path / "x.obo").write_text("ontology: x\n\n[Term]\nid: X:1\nname: death\n")
    graph.load(tmp_path / "x.obo")
    graph.export("calls", tmp_path / "calls.owl")
    assert kg.validate(graph, tmp_path / "calls.owl").conforms
    report = kg.validate(graph, tmp_path / "human.gaf")
    assert set(report.table.rule) == set(kg.validate(graph, "human").table.rule)
    assert len(report.context) == 1

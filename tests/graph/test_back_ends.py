"""One suite for every back end: memory, a folder, Oxigraph's server and Virtuoso."""

import pandas as pd
import pytest

import kg
from tests import tiny


@pytest.fixture
def graph(any_graph, tmp_path):
    any_graph.load(*tiny.write(tmp_path))
    return any_graph


def predictions(graph, **changes):
    row = {"gene": "UniProtKB:P00001", "term": "GO:0000003", "label": "x", "aspect": "BP"}
    table = pd.DataFrame([row | {"score": 0.123456, "evidence": 'a "b" } \\ \n é'} | changes])
    return kg.Predictions(table, kg.Provenance("test", list(graph.view().datasets.values())))


def names(graph):
    return sorted(graph.datasets().name)


def test_lookups(graph):
    assert list(graph.ancestors("GO:0000003").term) == ["GO:0000001", "GO:0000002", "GO:0008150"]
    assert list(graph.descendants("GO:0000001").term) == ["GO:0000002", "GO:0000003"]
    assert list(graph.genes("GO:0000001").symbol) == ["AAA", "BBB", "CCC", "TWIN"]
    assert list(graph.genes("GO:0000001", evidence="no-IEA", taxon=9606).symbol) == ["AAA", "TWIN"]
    assert list(graph.terms("AAA").reference) == ["PMID:1", "PMID:2"]
    assert graph.search("necro").term[0] == "GO:0000001"
    assert graph.term("GO:0000201").obsolete
    assert [edge.relation for edge in graph.term("GO:0000002").parents] == ["is_a", "has_part"]


def test_queries(graph):
    below = graph.query("SELECT ?term { ?term rdfs:subClassOf+ GO:0000001 }")
    assert list(below.term) == ["GO:0000002"]
    assert graph.query("ASK { GO:0000002 ol:is_a GO:0000001 }").answer[0]
    assert not graph.query("ASK { GO:0000002 ol:is_a GO:0000001 }", graphs="human").answer[0]
    made = graph.query("CONSTRUCT { ?b ol:above GO:0000002 } WHERE { GO:0000002 ol:is_a ?b }")
    assert made.values.tolist() == [["GO:0000001", "ol:above", "GO:0000002"]]
    where = graph.query("SELECT DISTINCT ?g { GRAPH ?g { GO:0000002 rdfs:label ?label } }")
    assert list(where.g) == ["graph:go"]
    for query in ("{ GRAPH graph:go { ?t rdfs:label ?l } }", "FROM graph:go { ?t rdfs:label ?l }"):
        assert "cell death" in set(graph.query(f"SELECT ?l {query}").l)
    assert graph.query("SELECT ?l FROM graph:human { ?t rdfs:label ?l }").empty


def test_files_come_back_as_they_went_in(graph, tmp_path):
    for name, suffix in (("go", ".obo"), ("human", ".gaf")):
        graph.export(name, tmp_path / f"stored{suffix}")
        kg.convert(tmp_path / f"{name}{suffix}", tmp_path / f"direct{suffix}")
        stored, direct = ((tmp_path / f"{way}{suffix}").read_text() for way in ("stored", "direct"))
        assert stored == direct
    assert '"1.50" xsd:decimal' in (tmp_path / "stored.obo").read_text()


def test_saved_results_stay_out_of_the_default_graph(graph):
    graph.save(calls := predictions(graph), "calls")
    assert graph.query("predictions").empty
    saved = graph.query("predictions", graphs="calls")
    assert saved.values.tolist() == calls.table[list(saved)].values.tolist()
    assert list(graph.genes("GO:0000003").symbol) == ["CCC"]
    assert [used.version for used in graph.view().dataset("calls").inputs] == [
        "2020-01-01",
        "2020-06-01",
    ]
    assert graph.validate("calls").conforms


def test_exported_predictions_load_as_guesses(graph, tmp_path):
    graph.save(predictions(graph), "calls")
    graph.export("calls", tmp_path / "again.owl")
    [loaded] = graph.load(tmp_path / "again.owl")
    assert (loaded.kind, loaded.summary) == ("predictions", "1 prediction")
    assert graph.query("predictions").empty
    assert graph.query("predictions", graphs="again").equals(
        graph.query("predictions", graphs="calls")
    )


def test_a_changed_verdict_leaves_nothing_behind_but_its_history(graph):
    first, second = ("P00001", "GO:0000003"), ("P00001", "GO:0000004")
    calls = predictions(graph)
    calls.table = pd.concat([calls.table, predictions(graph, term=second[1]).table])
    graph.save(calls, "calls")
    (review := kg.PredictionSet(graph)).accept([first])

    def held():
        ledger = graph.view().dataset("prediction-decisions")
        triples = [t for t in graph.view().triples(ledger) if "/run/" not in t[0] + t[2]]
        triples = [t for t in triples if "/verdict/" not in t[0]]
        return sorted(tuple("_" if t[0] == "_" else t for t in triple) for triple in triples)

    before = held()
    for decide in (review.accept, review.reject, review.accept, review.reopen):
        assert decide([second]) == 1
    assert held() == before
    review.reject([first])
    assert graph.query("SELECT * { UniProtKB:P00001 rdfs:subClassOf ?restriction }").empty
    assert review.rows().column("status") == ["rejected", "proposed"]


def test_a_refused_save_changes_nothing(graph):
    graph.save(predictions(graph), "calls")
    with pytest.raises(kg.ShapeError, match="prediction_score.*above 0 and at most 1"):
        graph.save(predictions(graph, score=1.5), "calls", replace=True)
    assert list(graph.query("predictions", graphs="calls").score) == [0.123456]
    assert graph.undo() == "save calls"


def test_a_failed_load_changes_nothing(graph, tmp_path):
    (tmp_path / "other.obo").write_text(tiny.OBO)
    (tmp_path / "go.ttl").write_text("@prefix a: <urn:a> . a:b a:c a:d . a:b a:c")
    with pytest.raises(kg.InputError, match="go.ttl"):
        graph.load(tmp_path / "other.obo", tmp_path / "go.ttl")
    assert names(graph) == ["go", "human"]
    assert graph.term("GO:0000001").label == "cell death"


def test_replace_drop_and_undo(graph, tmp_path):
    (tmp_path / "go.obo").write_text(tiny.OBO.replace("name: cell death", "name: demise"))
    graph.load(tmp_path / "go.obo")
    assert graph.search("demise").term[0] == "GO:0000001"
    graph.drop("human")
    assert names(graph) == ["go"]
    assert [graph.undo(), graph.undo()] == ["drop human", "load go"]
    assert graph.term("GO:0000001").label == "cell death"
    assert len(graph.genes("GO:0000001")) == 4
    graph.undo()
    assert names(graph) == []
    with pytest.raises(kg.ConflictError, match="nothing to undo"):
        graph.undo()


def test_the_default_graph_yields_a_triple_once(graph, tmp_path):
    def counts():
        patterns = (
            "GO:0000001 rdfs:label ?o",
            "UniProtKB:P00001 ol:annotatedWith ?o",
            "GO:0000002 ol:is_a ?o",
        )
        return [len(graph.query(f"SELECT ?o {{ {pattern} }}")) for pattern in patterns]

    (tmp_path / "kin.obo").write_text(tiny.OBO.replace("ontology: go", "ontology: kin"))
    graph.load(tmp_path / "kin.obo")
    graph.load(tmp_path / "human.gaf", name="again")
    assert counts() == [1, 1, 1]
    graph.drop("go", "again")
    assert counts() == [1, 1, 1]


def test_copy_and_backup(graph, tmp_path):
    graph.save(predictions(graph), "calls")
    before = graph.view().datasets
    kg.copy_datasets(graph, tmp_path / "backup.nq.gz")
    with pytest.raises(kg.ConflictError, match="--replace"):
        kg.copy_datasets(tmp_path / "backup.nq.gz", graph)
    graph.drop("go", "human", "calls")
    kg.copy_datasets(tmp_path / "backup.nq.gz", graph)
    kg.copy_datasets(graph, other := kg.KnowledgeGraph())
    assert graph.view().datasets == other.view().datasets == before
    assert len(other.genes("GO:0000001")) == 4
    assert list(other.query("predictions", graphs="calls").score) == [0.123456]


def test_curation(graph):
    topic = kg.Topic.create(graph, "death", keywords=["death"])
    topic.label(yes=["GO:0000001"], no=["GO:0000004"])
    with pytest.raises(kg.ConflictError, match="GO:0000001"):
        topic.label(no=["GO:0000002"])
    assert not {"GO:0000001", "GO:0000002", "GO:0000004"} & set(topic.next(50).term)

"""A folder and its backup, as the first release wrote them. Never write the archive again.

They hold `tiny.py`'s files and results made from them. The last two commits, each an answer to the
topic, share a journal. Oxigraph's logs and the older generations were left out.
"""

import tarfile
from pathlib import Path

import pytest

import kg

KINDS = {
    "go": "ontology",
    "human": "annotations",
    "calls": "predictions",
    "prediction-decisions": "decisions",
    "death": "topic",
    "lab": "ontology",
    "lab-go": "mappings",
    "mapping-decisions": "mappings",
}


@pytest.fixture
def folder(tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        for member in (member for member in archive if not member.isdir()):
            (file := tmp_path / member.name).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(archive.extractfile(member).read())
    return tmp_path / "kg-store"


@pytest.fixture(params=["folder", "backup"])
def graph(request, folder):
    if request.param == "folder":
        return kg.KnowledgeGraph(folder)
    kg.copy_datasets(folder.with_name("backup.nq"), restored := kg.KnowledgeGraph())
    return restored


def answers(graph):
    labels = graph.query("topic_labels", values={"name": "death"})
    return dict(labels.values.tolist())


def test_every_dataset_is_whole(graph, folder):
    view, backup = graph.view(), folder.with_name("backup.nq").read_text()
    assert {name: dataset.kind for name, dataset in view.datasets.items()} == KINDS
    for name, dataset in view.datasets.items():
        for part in dataset.graphs:
            assert len(list(view.snapshot.triples(part))) == backup.count(f" {part} .\n") > 0
        assert not dataset.method or graph.validate(name).conforms, name
    assert view.dataset("calls").settings == {"k": 4}
    assert len(graph.query("SELECT ?label { BFO:0000050 rdfs:label ?label }")) == 1


def test_loads_read_as_they_did(graph, tmp_path):
    assert list(graph.genes("GO:0000001").symbol) == ["AAA", "BBB", "CCC", "TWIN"]
    assert list(graph.genes("GO:0000001", evidence="IEA").symbol) == ["BBB"]
    assert (len(table := graph.annotations()), table.negated.sum()) == (11, 2)
    graph.export("go", tmp_path / "go.obo")
    assert '"1.50" xsd:decimal' in (tmp_path / "go.obo").read_text()


def test_decisions_read_as_they_did(graph):
    calls = kg.PredictionSet(graph, "calls").table
    assert calls[["term", "score", "status", "curator", "note"]].values.tolist() == [
        ["GO:0000003", 0.75, "accepted", "curator", "fits"],
        ["GO:0000004", 0.25, "proposed", "", ""],
    ]
    mappings = kg.MappingSet(graph, "lab-go").table
    assert list(mappings.status) == ["accepted", "proposed", "rejected"]
    assert list(kg.Topic(graph, "death").terms().term) == ["GO:0000001", "GO:0000002"]
    assert answers(graph)["GO:0000004"] == "no"


def test_work_goes_on(graph):
    kg.Topic(graph, "death").label(no=["GO:0000005"])
    kg.MappingSet(graph, "lab-go").accept([("LAB:2", "GO:0000002")])
    kg.PredictionSet(graph, "calls").reject([("AAA", "GO:0000004")])
    assert {answers(graph)[term] for term in ("GO:0000004", "GO:0000005")} == {"no"}
    assert len(graph.query("equivalences")) == 2
    assert list(kg.PredictionSet(graph, "calls").table.status) == ["accepted", "rejected"]


def test_the_last_write_can_be_undone(folder):
    graph = kg.KnowledgeGraph(folder)
    assert graph.undo() == "curate label death"
    assert answers(graph) == {"GO:0000001": "yes", "GO:0000002": "yes"}

"""Folders and their backups, as 0.1.0 and 0.2.0 wrote them. Never write the archives again.

They hold `tiny.py`'s files and results made from them. The last two commits, each an answer to the
topic, share a journal. Oxigraph's logs were left out, as were 0.1.0's older generations.
"""

import json
import os
import tarfile
from pathlib import Path

import pytest

import kg
from tests.store.test_damage import copied, files, generation, note, state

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


@pytest.fixture(params=["format-1.tar.xz", "format-1-by-0.2.0.tar.xz"])
def folder(request, tmp_path):
    with tarfile.open(Path(__file__).with_name(request.param)) as archive:
        for member in (member for member in archive if not member.isdir()):
            (file := tmp_path / member.name).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(archive.extractfile(member).read())
            os.utime(file, (member.mtime, member.mtime))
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
    assert list(mappings.sort_values("subject_id").status) == ["accepted", "proposed", "rejected"]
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


def test_a_check_finds_nothing_before_or_after_a_write(folder):
    graph = kg.KnowledgeGraph(folder)
    assert kg.check_store(graph).findings == []
    note(graph, 1)
    assert kg.check_store(graph).findings == []


@pytest.mark.parametrize("share_left", [None, 0, 0.5, 0.95])
def test_damage_shows_without_seals(folder, tmp_path, share_left):
    right, last = state(folder), generation(folder)
    kinds = ("CURRENT", "MANIFEST-*", "*.log", "journal-*")
    for file in [max(last.glob("*.sst")), *(file for kind in kinds for file in last.glob(kind))]:
        copy, content = copied(folder, tmp_path / "copy"), file.read_bytes()
        (target := copy / file.relative_to(folder)).unlink()
        if share_left is not None:
            target.write_bytes(content[: int(len(content) * share_left)])
        before = files(copy)
        try:
            note(kg.KnowledgeGraph(copy), 1)
        except kg.StoreError as error:
            assert "check --repair" in str(error) and files(copy) == before, file.name
            with pytest.raises(kg.StoreError):
                state(copy)
        else:
            assert {quad for quad in state(copy) if quad[0] != "<a:notes>"} == right, file.name


def test_generations_that_an_old_pointer_does_not_name_are_kept(folder):
    last, pointer = generation(folder), json.loads((folder / "store.json").read_text())
    pointer["history"].pop()
    (folder / "store.json").write_text(json.dumps(pointer))
    note(kg.KnowledgeGraph(folder), 1)
    assert (folder / "set-aside" / last.name / "CURRENT").exists()


def test_a_lost_pointer_is_rebuilt_from_the_times_of_files(folder):
    right = state(folder)
    os.utime(next(generation(folder).glob("MANIFEST-*")), (2**32, 2**32))
    (folder / "store.json").unlink()
    with pytest.raises(kg.StoreError, match="store.json is missing"):
        state(folder)
    report = kg.check_store(kg.KnowledgeGraph(folder), repair=True)
    assert "order of their files' times" in report.findings[0].detail
    assert state(folder) == right

"""Only the kinds in the table are written, and each has its shapes."""

import tarfile
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

import kg
from kg.formats.registry import FORMATS
from kg.graph import kinds
from kg.graph.catalogue import CATALOGUE, describe
from kg.graph.updates.graph_edits import editing
from kg.graph.updates.updating import update
from kg.resources import resource
from kg.vocab import OL, PROV

FACT = "<urn:a>", "<urn:b>", "<urn:c>"
GUESS = "<urn:guess>", "<urn:b>", "<urn:c>"


def proposal(kind, *triples):
    return SimpleNamespace(
        kind=kind, table=[], provenance=kg.Provenance("test"), axioms=lambda run: triples
    )


def test_the_table_has_every_loadable_kind_and_every_file_of_shapes():
    assert {format.kind for format in FORMATS.values()} <= kinds.KINDS.keys()
    used = {file.stem for name in kinds.KINDS for file in kinds.shapes_for(name)}
    shipped = {file.stem for file in resource("shapes").glob("*.ttl")}
    assert used | {"provenance", "augmentation"} == shipped
    assert all(kind.gate for kind in kinds.KINDS.values() if kind.is_result)


@pytest.mark.parametrize(
    "kind", ["prediction", "Predictions", "", None, "provenance", "sequences", "annotations"]
)
def test_a_proposal_of_another_kind_is_refused(kind):
    graph = kg.KnowledgeGraph()
    with pytest.raises(kg.InputError, match="predictions, mappings"):
        graph.save(proposal(kind, GUESS), "calls")
    assert not graph.view().datasets


def test_an_edit_cannot_make_an_unknown_kind():
    graph = kg.KnowledgeGraph()
    graph.save(proposal("graph", FACT), "facts")
    for write in (
        lambda change: change.write("calls", "prediction", [GUESS]),
        lambda change: change.put("calls", "prediction", [GUESS], kg.Provenance("test")),
        lambda change: change.relabel("facts", kind="prediction"),
    ):
        with pytest.raises(kg.InputError, match="not a kind"), graph.edit("edit") as change:
            write(change)
    assert [dataset.kind for dataset in graph.view().datasets.values()] == ["graph"]


@pytest.fixture
def old_store(monkeypatch):
    """With a misspelt kind in the default graph, as 0.2.0 could leave it."""
    graph = kg.KnowledgeGraph()
    with monkeypatch.context() as patch:
        patch.setitem(kinds.KINDS, "prediction", replace(kinds.KINDS["graph"], name="prediction"))
        graph.save(proposal("prediction", FACT, GUESS), "calls")
        graph.save(proposal("graph", FACT), "facts")
        assert graph.view().dataset("facts").stand_ins
    graph.view().__dict__.pop("default_graphs", None)
    return graph


def test_a_stored_unknown_kind_is_hidden_and_hides_nothing_else(old_store):
    question = "SELECT ?s { ?s <urn:b> <urn:c> }"
    assert list(old_store.query(question).s) == ["urn:a"]
    assert len(old_store.query(question, graphs="calls")) == 2
    update(old_store, "INSERT DATA { <urn:x> <urn:y> 1 }")
    assert list(old_store.query(question).s) == ["urn:a"]
    old_store.drop("calls")
    assert list(old_store.query(question).s) == ["urn:a"]


def test_a_stored_unknown_kind_is_backed_up_but_not_written(old_store, tmp_path):
    with pytest.raises(kg.InputError, match="not a kind"):
        update(old_store, "INSERT DATA { GRAPH graph:calls { <urn:x> <urn:y> 1 } }")
    with pytest.raises(kg.InputError, match="not a kind"), editing(old_store, "PUT") as edits:
        edits.replace(OL["graph/calls"], [FACT])
    with pytest.raises(kg.InputError, match="not a kind"), old_store.edit("amend") as change:
        change.amend("calls", remove=[FACT])
    backup = tmp_path / "b.nq"
    assert kg.copy_datasets(old_store, backup) == ["calls", "facts"]
    for source in old_store, backup:
        with pytest.raises(kg.InputError, match="unknown kind 'prediction'"):
            kg.copy_datasets(source, target := kg.KnowledgeGraph())
        assert kg.copy_datasets(source, target, ["facts"]) == list(target.view().datasets)


def test_a_catalogue_of_format_1_is_written_as_it_was_read(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "store" / "format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    view = kg.KnowledgeGraph(next(tmp_path.rglob("store.json")).parent).view()
    assert any(dataset.stand_ins for dataset in view.datasets.values())
    written = {triple for dataset in view.datasets.values() for triple in describe(dataset)}
    stored = set(view.snapshot.triples(CATALOGUE))
    assert {predicate for _, predicate, _ in written ^ stored} <= {PROV.endedAtTime}  # Respelt.

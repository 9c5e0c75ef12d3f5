"""Each file of a store missing, empty, cut or stale, under each kind of read and write.

Every outcome must be the right answer, or a refusal that changes nothing. By default each kind of
file meets each fault once; with KG_ALL_FAULTS=1 every file does. `-s` prints the counts.
"""

import json
import os
import re
import shutil
from collections import Counter
from contextlib import suppress
from types import SimpleNamespace

import pytest

import kg
from kg.store.backend import UNDO_DEPTH
from kg.store.local.folder import FolderStore
from tests import tiny

FAULTS = ("missing", "empty", "cut", "cut at a line", "stale")


def note(graph, number):
    with graph.store.transaction(f"note {number}") as draft:
        draft.edit("<a:notes>", [("<a:n>", "<a:saw>", f'"{number}"')], [])


def state(folder):
    """All triples, through a fresh opening."""
    snapshot = FolderStore(folder).snapshot()
    return {(graph, *t) for graph in snapshot.graph_names() for t in snapshot.triples(graph)}


def notes(folder):
    return sorted(int(o.strip('"')) for graph, _, _, o in state(folder) if graph == "<a:notes>")


def files(folder):
    found = (file for file in folder.rglob("*") if file.is_symlink() or file.is_file())
    return {
        str(file.relative_to(folder)): file.readlink() if file.is_symlink() else file.read_bytes()
        for file in found
        if file.name != "writer.lock" and file.parent.name != "cache"
    }


def history(folder):
    return json.loads((folder / "store.json").read_text())["history"]


def generation(folder, place=-1):
    return folder / "generations" / history(folder)[place]["generation"]


def copied(source, target):
    shutil.rmtree(target, ignore_errors=True)
    return shutil.copytree(source, target, symlinks=True)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A load and three journalled writes, and the same store two writes earlier."""
    folder = tmp_path_factory.mktemp("damage")
    graph = kg.KnowledgeGraph(folder / "store")
    graph.load(*tiny.write(folder))
    note(graph, 1)
    copied(folder / "store", folder / "earlier")
    note(graph, 2)
    note(graph, 3)
    look_up(graph)
    shutil.copytree(folder / "store" / "cache", folder / "earlier" / "cache", dirs_exist_ok=True)
    return SimpleNamespace(store=folder / "store", earlier=folder / "earlier")


@pytest.fixture
def store(made, tmp_path):
    return copied(made.store, tmp_path / "store")


def look_up(graph):
    view = graph.view()
    ontology, term = view.find_term("cell death")
    genes = view.annotations().genes(ontology, term, ("is_a", "part_of"))
    return list(genes), list(ontology.descendants(term, ("is_a",)))


def create(graph):
    with graph.store.transaction("create") as draft:
        draft.create("<a:new>", [("<a:s>", "<a:p>", "<a:o>")])


READS = {
    "list": lambda graph: list(graph.view().listing()),
    "query": lambda graph: state(graph.location),
    "look up": look_up,
}
WRITES = {"edit": lambda graph: note(graph, 4), "create": create, "undo": kg.KnowledgeGraph.undo}


def kind_of(store, file):
    roles = {generation(store, n).name: role for n, role in [(-1, "last"), (-2, "previous")]}
    roles[history(store)[-1]["base"]] = "base"
    place = roles.get(file.parent.name, file.parent.name)
    return place, re.sub(r"[0-9a-f]{6,}", "", file.name), file.is_file() and not file.stat().st_size


def targets(store):
    everything = sorted(store.rglob("*"), key=lambda file: (file.stat().st_size, file))
    if os.environ.get("KG_ALL_FAULTS"):
        return everything
    by_kind = {kind_of(store, file): file for file in everything}
    places = ("store", "cache", "tables", "generations", "last")
    return [
        file
        for (place, name, _), file in by_kind.items()
        if (place in places and not re.match("LOG|LOCK|OPTIONS|IDENTITY", name))
        or (place in ("base", "previous") and name in ("MANIFEST-", "seal.json"))
    ]


def stale_content(made, file):
    """The file as it was two writes ago, or else another of its kind."""
    if file.name == "store.json":
        return (made.earlier / file.name).read_bytes()
    content, kind = file.read_bytes(), re.sub(r"[0-9a-f]{6,}", "*", file.name)
    others = (other.read_bytes() for other in sorted(made.earlier.rglob(kind)))
    return next((other for other in others if other and other != content), content)


def inject(made, file, fault):
    """Whether the fault changes anything."""
    if fault == "missing":
        shutil.rmtree(file) if file.is_dir() else file.unlink()
        return True
    if file.is_dir():
        return False
    content = file.read_bytes()
    damaged = {
        "empty": b"",
        "cut": content[: len(content) * 2 // 3],
        "cut at a line": b"".join(content.splitlines(keepends=True)[:-1]),
        "stale": stale_content(made, file),
    }[fault]
    file.unlink()
    file.write_bytes(damaged)
    return damaged != content


def outcome(action, folder):
    graph = kg.KnowledgeGraph(folder)
    if action in READS:
        return READS[action](graph)
    WRITES[action](graph)
    return state(folder)


@pytest.mark.parametrize("fault", FAULTS)
def test_the_right_answer_or_a_refusal_that_changes_nothing(made, tmp_path, monkeypatch, fault):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)  # For speed.
    folder, counts = tmp_path / "store", Counter()
    right = {name: outcome(name, copied(made.store, folder)) for name in READS | WRITES}
    for target in targets(made.store):
        name = target.relative_to(made.store)
        if fault == "cut at a line" and target.suffix not in (".nq", ".json"):
            continue
        damaged = copied(made.store, tmp_path / "damaged")
        if not inject(made, damaged / name, fault):
            continue
        counts["faults"] += 1
        before, was_refused, is_fresh = files(damaged), False, False
        for action in right:
            if not is_fresh:
                copied(damaged, folder)
            try:
                assert outcome(action, folder) == right[action], (name, action)
                counts["right"] += 1
                is_fresh = action in READS
            except kg.StoreError as error:
                assert "check --repair" in str(error), (name, action)
                assert files(folder) == before, (name, action)
                counts["refused"] += 1
                was_refused = is_fresh = True
        if was_refused:
            counts[repaired(damaged, before, right["query"], name)] += 1
    print(fault, dict(counts))
    assert counts["right"] and counts["refused"]


def repaired(folder, before, right, name):
    """A repair brings everything back or says that it did not, and destroys nothing."""
    graph = kg.KnowledgeGraph(folder)
    with suppress(kg.StoreError):
        assert not kg.check_store(graph).whole, name
    assert files(folder) == before, name
    report = kg.check_store(graph, repair=True)
    assert set(before.values()) <= set(files(folder).values()), name
    if report.whole:
        assert state(folder) == right, name
    elif "lost" not in {finding.status for finding in report.findings}:
        assert files(folder) == before, name
        return "beyond repair"
    assert kg.check_store(graph).whole, name
    note(graph, 9)
    return "repaired" if report.whole else "repaired to an earlier write"


def test_a_pointer_many_writes_old_deletes_nothing(store, run_kg, tmp_path):
    old, graph = (store / "store.json").read_bytes(), kg.KnowledgeGraph(store)
    for number in range(4, 6 + UNDO_DEPTH):
        note(graph, number)
    latest = history(store)
    (store / "store.json").write_bytes(old)
    before = files(store)
    refusal = run_kg("load", tiny.write(tmp_path)[0])
    assert refusal.code == 1 and "older than the last write" in refusal.err
    assert run_kg("check").code == 1
    assert files(store) == before
    repair = run_kg("check", "--repair")
    assert repair.code == 0 and "after: note 15." in repair.rows[0]["detail"]
    assert history(store) == latest
    assert (store / "set-aside" / "store.json.old").read_bytes() == old


def test_undo_onto_a_deleted_generation_keeps_the_good_one(store, run_kg):
    for folder in set((store / "generations").iterdir()) - {generation(store)}:
        shutil.rmtree(folder)
    assert run_kg("undo").code == 1
    assert run_kg("check", "--repair").code == 0
    assert notes(store) == [1, 2, 3]
    # The next undo must not take the store for one that had a single write.
    assert "nothing to undo" in run_kg("undo").err


def test_an_undone_write_does_not_come_back(store):
    held = FolderStore(store).snapshot()
    pointer = (store / "store.json").read_bytes()
    kg.KnowledgeGraph(store).undo()
    assert held.folder.exists()
    (store / "store.json").write_bytes(pointer)
    with pytest.raises(kg.StoreError, match="older"):
        state(store)
    assert kg.check_store(kg.KnowledgeGraph(store), repair=True).whole
    assert notes(store) == [1, 2]


def test_a_lost_write_is_named(store, run_kg):
    shutil.rmtree(generation(store))
    repair = run_kg("check", "--repair")
    assert (repair.code, repair.rows[0]["status"], repair.rows[0]["subject"]) == (
        1,
        "lost",
        "note 3",
    )
    assert notes(store) == [1, 2]


def test_a_changed_byte_is_found_and_the_write_replayed(store):
    [own, *_] = {file.resolve() for file in generation(store).glob("*.sst")} - {
        file.resolve() for place in (1, 2, 3) for file in generation(store, place).glob("*.sst")
    }
    own.write_bytes(b"\xff" + own.read_bytes()[1:])
    graph = kg.KnowledgeGraph(store)
    assert list(kg.check_store(graph).table.subject) == ["note 3"]
    assert "rebuilt from its journal" in kg.check_store(graph, repair=True).findings[0].detail
    assert notes(store) == [1, 2, 3]


def test_a_copy_that_left_out_the_links_is_mended(store):
    for link in store.glob("generations/*/*.sst"):
        link.unlink()
    assert kg.check_store(kg.KnowledgeGraph(store), repair=True).whole
    assert notes(store) == [1, 2, 3]


def test_a_check_finds_a_dataset_without_triples_in_any_store(any_graph, tmp_path):
    any_graph.load(*tiny.write(tmp_path))
    assert kg.check_store(any_graph).findings == []
    address = any_graph.view().dataset("human").graph
    with any_graph.store.transaction("behind the catalogue's back") as draft:
        draft.drop(address)
    report = kg.check_store(any_graph)
    assert not report.whole and report.findings[0].detail.startswith("human is in the catalogue")


def test_a_check_makes_no_store(run_kg, tmp_path):
    assert "There is no store" in run_kg("check", "--repair").err
    assert not (tmp_path / "store").exists()

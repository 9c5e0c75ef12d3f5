"""A folder among forks, copies, file systems without links, and power cuts."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from kg.store.backend import select
from kg.store.local.folder import FolderStore

FORKS = """
import multiprocessing, os, sys
import kg
from tests import tiny
from pathlib import Path

folder = Path(sys.argv[1])
tiny.write(folder)
graph = kg.KnowledgeGraph(folder / "store")
graph.load(folder / "go.obo")
assert len(graph.query("SELECT ?s { ?s a owl:Class }"))

def work(name):
    assert len(graph.ancestors("GO:0000002")) == 2
    graph.load(folder / "go.obo", name=name)
    try:
        with graph.store.transaction("bad") as draft:
            draft.create("<a:bad>", [("<not an iri>", "<a:p>", "<a:o>")])
    except kg.InputError:
        with graph.store.transaction("large") as draft:
            draft.create(f"<a:{name}>", ((f"<a:{n}>", "<a:p>", "_:b") for n in range(21_000)))
    return len(list(kg.KnowledgeGraph(folder / "store").view().snapshot.triples(f"<a:{name}>")))

with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map_async(work, ["one", "two"]).get(100))
sys.stdout.flush()
if not (child := os.fork()):
    graph.drop("go")
    sys.exit(3)
assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 3
print(sorted(graph.view().datasets), kg.check_store(graph).findings)
"""


def add(store, graph, size):
    with store.transaction(graph) as draft:
        draft.create(graph, ((f"<a:{n}>", "<a:p>", "_:b") for n in range(size)))


def test_forked_workers_read_and_write(tmp_path):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    command = [sys.executable, "-c", FORKS, tmp_path]
    printed = subprocess.check_output(command, env=environment, text=True, timeout=120)
    assert printed == "[21000, 21000]\n['one', 'two'] []\n"


def test_a_copy_is_no_larger_than_the_store(tmp_path):
    add(store := FolderStore(tmp_path / "store"), "<a:large>", 21_000)
    for number in range(12):
        add(store, f"<a:{number}>", 1)
    subprocess.run(["cp", "-R", store.folder, tmp_path / "copy"], check=True)
    held = [f for f in (tmp_path / "copy").rglob("*.sst") if not f.is_symlink()]
    assert len({file.read_bytes() for file in held}) == len(held) > 0
    shutil.rmtree(store.folder)
    assert len(FolderStore(tmp_path / "copy").snapshot().oxigraph) == 21_012


def test_a_copy_that_follows_links_works_on(tmp_path):
    add(store := FolderStore(tmp_path / "store"), "<a:first>", 3)
    copy = FolderStore(shutil.copytree(store.folder, tmp_path / "copy"))
    add(copy, "<a:second>", 2)
    assert len(copy.snapshot().oxigraph) == 5
    assert copy.check(lambda snapshot: []) == []


def test_tables_leave_the_disk_with_their_last_generation(tmp_path):
    add(store := FolderStore(tmp_path), "<a:first>", 3)
    tables = set((tmp_path / "tables").iterdir())
    add(store, "<a:second>", 3)
    store.undo()
    assert set((tmp_path / "tables").iterdir()) == tables


def test_a_file_system_without_links(tmp_path, monkeypatch):
    def refuse(*arguments, **options):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", refuse)
    monkeypatch.setattr(os, "symlink", refuse)
    monkeypatch.setattr("kg.store.local.draft.QUADS_A_BATCH", 9_000)
    monkeypatch.setattr("kg.store.local.draft.ALWAYS_REMOVE", 5)
    add(store := FolderStore(tmp_path), "<a:large>", 21_000)
    add(store, "<a:small>", 3)
    assert len(select(store.snapshot(), "SELECT DISTINCT ?o { ?s ?p ?o }", ["<a:large>"])) == 1
    with store.transaction("drop") as draft:
        draft.drop("<a:large>")
    assert len(store.snapshot().oxigraph) == 3
    store.undo()
    assert len(store.snapshot().oxigraph) == 21_003
    assert {(f.lstat().st_nlink, f.is_symlink()) for f in tmp_path.rglob("*.sst")} == {(1, False)}


@pytest.mark.parametrize("is_first", [True, False])
def test_all_is_on_disk_before_the_pointer_moves(tmp_path, monkeypatch, is_first):
    store = FolderStore(tmp_path / "store")
    if not is_first:
        add(store, "<a:first>", 3)
    before = {file.stat().st_ino for file in tmp_path.rglob("*.sst")}
    synced, fsync = [], os.fsync
    monkeypatch.setattr(os, "fsync", lambda fd: (synced.append(os.fstat(fd).st_ino), fsync(fd)))
    add(store, "<a:g>", 3)
    generation = store.snapshot().folder
    needed = [generation, generation.parent, store.folder / "tables", *[tmp_path] * is_first]
    for pattern in ("*.sst", "*.log", "CURRENT", "MANIFEST-*", "seal.json"):
        needed += generation.glob(pattern)
    assert {path.stat().st_ino for path in needed} - before <= set(synced[:-2])
    assert synced[-2:] == [(store.folder / name).stat().st_ino for name in ("store.json", ".")]

import json
import random
import shutil
import subprocess
import sys
import threading
import time

import pytest

import kg
from kg.store.backend import UNDO_DEPTH, select
from kg.store.local import draft as drafts
from kg.store.local.folder import FolderStore
from kg.store.local.memory import MemoryStore
from kg.vocab import XSD

# Each commit moves two graphs to the same new number, the first of them through the bulk loader.
WRITER = """
import sys
from pathlib import Path
from kg.store.local.folder import FolderStore

store = FolderStore(Path(sys.argv[1]))
for number in range(int(sys.argv[2])):
    with store.transaction("count") as draft:
        count = len(list(draft.triples("<a:log>"))) + 1
        draft.drop("<a:data>")
        size = int(sys.argv[3])
        draft.create("<a:data>", ((f"<a:{n}>", "<a:count>", f'"{count}"') for n in range(size)))
        draft.edit("<a:log>", [("<a:log>", "<a:saw>", f'"{count}"')], [])
    print(count, flush=True)
"""


def writer(folder, commits, size):
    command = [sys.executable, "-c", WRITER, folder, str(commits), str(size)]
    return subprocess.Popen(command, stdout=subprocess.PIPE)


def commits_in(folder, size):
    snapshot = FolderStore(folder).snapshot()
    count = len(list(snapshot.triples("<a:log>")))
    values = select(snapshot, "SELECT ?o { ?s ?p ?o }", ["<a:data>"])
    assert values == [[f'"{count}"']] * (size if count else 0)
    return count


@pytest.mark.parametrize(("size", "span"), [(10, 0.1), (21_000, 0.6)])
def test_a_killed_writer_leaves_the_state_before_or_after(tmp_path, size, span):
    chance = random.Random(0)
    for _ in range(6):
        with writer(tmp_path, 1000, size) as process:
            process.stdout.readline()
            time.sleep(chance.uniform(0, span))
            process.kill()
            told = [int(line) for line in process.stdout]
        assert commits_in(tmp_path, size) >= max(told, default=1)
    with writer(tmp_path, 1, size) as process:
        assert int(process.stdout.read()) == commits_in(tmp_path, size)
    assert len(list((tmp_path / "generations").iterdir())) <= UNDO_DEPTH + 1


def test_two_writers_both_land_while_a_reader_reads(tmp_path):
    with writer(tmp_path, 15, 10) as first, writer(tmp_path, 15, 10) as second:
        seen = []
        while first.poll() is None or second.poll() is None:
            seen.append(commits_in(tmp_path, 10))
    assert seen == sorted(seen)
    assert commits_in(tmp_path, 10) == 30


def put(store, graph, size=1):
    with store.transaction(graph) as draft:
        draft.create(graph, [(f"<a:{n}>", "<a:p>", f"_:b{n}") for n in range(size)])


def test_threads_take_turns(tmp_path):
    store = FolderStore(tmp_path)
    threads = [threading.Thread(target=put, args=(store, f"<a:{n}>")) for n in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(list(store.snapshot().oxigraph.named_graphs())) == 4


def test_a_generation_is_kept_while_it_is_read_and_small_files_are_merged(tmp_path, monkeypatch):
    monkeypatch.setattr(drafts, "MAX_SMALL_FILES", 20)
    put(store := FolderStore(tmp_path), "<a:first>")
    held = FolderStore(tmp_path).snapshot()
    for number in range(UNDO_DEPTH + 2):
        put(store, f"<a:{number}>")
    assert len(list(held.triples("<a:first>"))) == 1
    assert (folder := held.folder).exists()
    del held
    put(store, "<a:last>")
    assert not folder.exists()
    assert len(list(store.snapshot().folder.glob("*.sst"))) <= 40


def test_small_edits_add_no_files_and_lose_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(drafts, "MAX_JOURNAL", 14)
    put(store := FolderStore(tmp_path), "<a:g>")
    with store.transaction("start") as draft:
        draft.create("<a:n>", [("<a:n>", "<a:is>", '"0"')])
    files = []
    for n in range(1, 21):
        with store.transaction("edit") as draft:
            added = [("<a:n>", "<a:is>", f'"{n}"'), ("_:b", "<a:saw>", f'"{n}"')]
            draft.edit("<a:n>", added, [("<a:n>", "<a:is>", f'"{n - 1}"')])
        files.append(len(list(store.snapshot().folder.glob("*.sst"))))
    assert max(files) < 40
    store.undo()
    put(store, "<a:last>")
    assert select(store.snapshot(), "SELECT ?o { ?s <a:is> ?o }", ["<a:n>"]) == [['"19"']]
    assert len(select(store.snapshot(), "SELECT DISTINCT ?s { ?s <a:saw> ?o }", ["<a:n>"])) == 19


def test_a_journal_agrees_with_memory_however_numbers_are_spelled(tmp_path):
    chance, stores = random.Random(0), (FolderStore(tmp_path), MemoryStore())
    triples = [("<a:n>", "<a:is>", f'"{n}"^^{XSD.integer}') for n in ("1", "01", "+1", "2", "02")]
    for store in stores:
        with store.transaction("start") as draft:
            draft.create("<a:n>", triples[:1])
    for _ in range(30):
        add, remove = (chance.sample(triples, chance.randint(0, 1)) for _ in range(2))
        for store in stores:
            with store.transaction("edit") as draft:
                draft.edit("<a:n>", add, remove)
        on_disk, in_memory = (set(store.snapshot().triples("<a:n>")) for store in stores)
        assert on_disk == in_memory


def test_dropping_most_of_a_store_keeps_the_rest(tmp_path, monkeypatch):
    monkeypatch.setattr(drafts, "ALWAYS_REMOVE", 5)
    put(store := FolderStore(tmp_path), "<a:large>", 50)
    put(store, "<a:small>", 3)
    with store.transaction("drop") as draft:
        draft.drop("<a:large>")
    assert len(store.snapshot().oxigraph) == len(list(store.snapshot().triples("<a:small>"))) == 3


def test_a_small_drop_does_not_count_the_whole_store(tmp_path, monkeypatch):
    put(store := FolderStore(tmp_path), "<a:large>", 50)
    put(store, "<a:small>", 6)
    answers = []
    monkeypatch.setattr(drafts, "ALWAYS_REMOVE", 5)
    monkeypatch.setattr(drafts, "select", lambda *a: answers.append(select(*a)) or answers[-1])
    with store.transaction("drop") as draft:
        draft.drop("<a:small>")
    assert [count.split('"')[1] for [[count]] in answers] == ["6", "18"]
    assert len(store.snapshot().oxigraph) == 50


def test_reading_creates_nothing(tmp_path):
    assert kg.KnowledgeGraph(tmp_path / "new").datasets().empty
    assert not (tmp_path / "new").exists()


def test_foreign_newer_and_damaged_folders_are_refused(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(kg.StoreError, match="not a store"):
        put(FolderStore(tmp_path), "<a:g>")
    put(FolderStore(folder := tmp_path / "store"), "<a:g>")
    shutil.rmtree(folder / "generations")
    with pytest.raises(kg.StoreError, match="damaged"):
        FolderStore(folder).snapshot()
    (folder / "store.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(kg.StoreError, match="format 99.*Upgrade"):
        FolderStore(folder).snapshot()

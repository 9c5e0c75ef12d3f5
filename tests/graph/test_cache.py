import os
import time

import numpy as np
import pytest

import kg
from kg.graph import cache as caches
from tests import tiny


def test_what_was_used_longest_ago_goes_unless_it_may_be_open(tmp_path, monkeypatch):
    (graph := kg.KnowledgeGraph(tmp_path / "store")).load(tiny.write(tmp_path)[0])
    cache = graph.view().cache
    cache.stored("old", lambda: {"zeros": np.zeros(10_000)})
    for name, days in (("stale", 3), ("running", 0.5)):
        (index := cache.workspace("searches") / name).mkdir()
        (index / "index").write_bytes(bytes(80_000))
        os.utime(index, (time.time() - days * 86_400,) * 2)
    monkeypatch.setattr(caches, "MAX_BYTES", 100_000)
    cache.stored("new", lambda: {"zeros": np.zeros(10_000)})
    assert [index.name for index in cache.workspace("searches").iterdir()] == ["running"]
    fresh = kg.KnowledgeGraph(graph.location).view().cache
    assert (fresh.holds("old"), fresh.holds("new")) == (False, True)


def test_what_other_code_computed_is_computed_again(tmp_path, monkeypatch):
    (graph := kg.KnowledgeGraph(tmp_path / "store")).load(tiny.write(tmp_path)[0])

    def stored(value):
        return kg.KnowledgeGraph(graph.location).view().cached("model", lambda: {"value": value})

    assert stored(1) == stored(2) == {"value": 1}
    (queries := tmp_path / "queries").mkdir()
    (queries / "closure.rq").write_text("ASK {}")
    monkeypatch.setattr(caches, "resource", lambda _: queries)
    monkeypatch.setattr(caches, "_code_digest", caches._code_digest.__wrapped__)
    assert stored(3) == {"value": 3}


@pytest.mark.parametrize("name", ["index", "checksums.json"])
@pytest.mark.parametrize("damage", [os.remove, lambda file: file.write_text("ACGA")])
def test_a_damaged_folder_is_made_again(tmp_path, name, damage):
    folder, made = tmp_path / "search", []

    def fill(empty):
        made.append((empty / "index").write_text("ACGT"))

    caches.ensure_folder(folder, fill)
    caches.ensure_folder(folder, fill)
    assert len(made) == 1
    damage(folder / name)
    caches.ensure_folder(folder, fill)
    assert (len(made), (folder / "index").read_text()) == (2, "ACGT")

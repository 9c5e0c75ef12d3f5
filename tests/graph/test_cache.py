import os
import time

import numpy as np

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

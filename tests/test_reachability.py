import random

import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path

from kg.reachability import (
    along,
    beyond,
    distances,
    leading_to_cycles,
    most_specific,
    nearest,
    predecessors,
    reachable,
)

DIAMOND = along({"leaf": ["left", "right"], "left": ["root"], "right": ["mid"], "mid": ["root"]})


@pytest.mark.parametrize("seed", range(25))
def test_walks_agree_with_scipy_on_graphs_with_cycles(seed):
    draw, size = random.Random(seed), 12
    edges = sorted({(draw.randrange(size), draw.randrange(size)) for _ in range(16)})
    steps = along({node: [h for t, h in edges if t == node] for node in range(size)})
    matrix = np.zeros((size, size))
    matrix[tuple(zip(*edges, strict=True))] = 1
    distance = shortest_path(matrix)
    leads = np.isfinite(distance)

    for start in range(size):
        assert reachable([start], steps) == set(np.flatnonzero(leads[start]))
        found = beyond(start, steps)
        assert list(distance[start, found]) == sorted(distance[start, leads[start]])[1:]
        assert distances(start, steps) == {n: distance[start, n] for n in [start, *found]}
        came_from = predecessors([start], steps)
        assert all(distance[start, came_from[n]] == distance[start, n] - 1 for n in found)
    on_cycles = [tail for tail, head in edges if leads[head, tail]]
    assert leading_to_cycles(edges) == [e for e in edges if leads[e[1], on_cycles].any()]


def test_nearest_stops_at_the_first_wanted_node_of_each_path():
    assert nearest("leaf", DIAMOND, {"leaf", "left", "mid", "root"}.__contains__) == {"left", "mid"}
    assert nearest("leaf", DIAMOND, {"left", "root"}.__contains__) == {"left", "root"}


def test_most_specific_drops_what_the_others_imply():
    assert most_specific({"left", "mid", "root"}, DIAMOND) == {"left", "mid"}


def test_depth_is_not_limited_by_the_call_stack():
    assert len(beyond(20_000, lambda node: [node - 1] if node else [])) == 20_000

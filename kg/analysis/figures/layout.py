"""Terms laid out in rows, from the roots down, with few crossing edges."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from statistics import fmean
from typing import NamedTuple

from kg.graph.ontology.hierarchy import Hierarchy, row_of

SWEEPS = 4


class Layout(NamedTuple):
    """Each node's row and its centre in it, and each link's name and nodes from child to parent."""

    depths: dict[int, int]
    places: dict[int, float]
    routes: list[tuple[str, list[int]]]


def lay_out(
    hierarchy: Hierarchy,
    terms: list[int],
    links: Sequence[tuple[str, int, int]],
    widths: Mapping[int, float],
    gap: float,
) -> Layout:
    depths = _depths(hierarchy, terms, links)
    # An edge that skips rows passes through a point, numbered below zero, in each of them.
    routes = []
    for relation, child, parent in links:
        if depths[child] > depths[parent]:
            skipped = range(depths[child] - 1, depths[parent], -1)
            points = {-len(depths) - place: row for place, row in enumerate(skipped)}
            depths |= points
            routes.append((relation, [child, *points, parent]))
    steps = [step for _, route in routes for step in pairwise(route)]
    return Layout(depths, _places(depths, steps, widths, gap), routes)


def _depths(
    hierarchy: Hierarchy, terms: list[int], links: Sequence[tuple[str, int, int]]
) -> dict[int, int]:
    """The longest way down from a root. A term has more ancestors than any parent has, unless the
    two lie on a cycle."""
    parents = defaultdict(list)
    for _, child, parent in links:
        parents[child].append(parent)
    depths: dict[int, int] = {}
    for term in sorted(terms, key=lambda term: len(row_of(hierarchy.ancestors, term))):
        depths[term] = 1 + max((depths.get(parent, -1) for parent in parents[term]), default=-1)
    return depths


def _places(
    depths: dict[int, int],
    steps: Sequence[tuple[int, int]],
    widths: Mapping[int, float],
    gap: float,
) -> dict[int, float]:
    """Each node's centre: sweeps down and up move it towards its neighbours in the last row."""
    above, below, rows = (defaultdict[int, list[int]](list) for _ in range(3))
    for lower, upper in steps:
        above[lower].append(upper)
        below[upper].append(lower)
    for node, depth in depths.items():
        rows[depth].append(node)
    xs = dict.fromkeys(depths, 0.0)
    both = {node: above[node] + below[node] for node in depths}
    for neighbours in [*[above, below] * SWEEPS, above, both, both]:
        for depth in sorted(rows, reverse=neighbours is below):
            wanted = {n: fmean([xs[other] for other in neighbours[n] or [n]]) for n in rows[depth]}
            rows[depth].sort(key=wanted.__getitem__)
            xs |= _apart(rows[depth], wanted, widths, gap)
    return xs


def _apart(
    row: list[int], wanted: dict[int, float], widths: Mapping[int, float], gap: float
) -> dict[int, float]:
    """The places nearest to those wanted at which nothing overlaps, by pooling neighbours."""
    gaps = ((widths.get(a, 0) + widths.get(b, 0)) / 2 + gap for a, b in pairwise(row))
    offsets = list(accumulate(gaps, initial=0.0))
    pools: list[list[float]] = []
    for node, offset in zip(row, offsets, strict=True):
        pools.append([wanted[node] - offset])
        while len(pools) > 1 and fmean(pools[-2]) > fmean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    starts = [start for pool in pools for start in [fmean(pool)] * len(pool)]
    return {node: start + offset for node, start, offset in zip(row, starts, offsets, strict=True)}

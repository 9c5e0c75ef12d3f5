"""A term's ancestors laid out in rows, with the roots on top and few crossing edges."""

import textwrap
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import fmean
from typing import NamedTuple

from kg.graph.ontology.hierarchy import Hierarchy, row_of

WIDTH, HEIGHT = 150, 56
GAP, LANE, ROW = 10, 10, 92
MARGIN = 4
LETTERS, LINES = 20, 3
SWEEPS = 4


class Box(NamedTuple):
    term: str
    label: str
    lines: list[str]
    x: int
    y: int


class Drawing(NamedTuple):
    """`edges` are a relation and an SVG path from a term up to its parent."""

    width: int
    height: int
    boxes: list[Box]
    edges: list[tuple[str, str]]


def draw(hierarchy: Hierarchy, term: int) -> Drawing:
    terms = row_of(hierarchy.ancestors, term).tolist()
    links = [
        (relation, child, parent)
        for relation, matrix in hierarchy.edges.items()
        for child in terms
        for parent in row_of(matrix, child).tolist()
    ]
    depths = _depths(hierarchy, terms, links)
    # An edge that skips rows passes through a point, numbered below zero, in each of them.
    routes = []
    for relation, child, parent in links:
        if depths[child] > depths[parent]:
            skipped = range(depths[child] - 1, depths[parent], -1)
            points = {-len(depths) - place: row for place, row in enumerate(skipped)}
            depths |= points
            routes.append((relation, [child, *points, parent]))
    xs = _places(depths, [step for _, route in routes for step in pairwise(route)])
    left = min(xs[node] - _width(node) / 2 for node in xs) - MARGIN
    spots = {node: (round(xs[node] - left), depths[node] * ROW + MARGIN) for node in xs}
    boxes = [
        Box(hierarchy.terms[t], hierarchy.labels[t], _lines(hierarchy.labels[t]), *spots[t])
        for t in terms
    ]
    width = max(x + _width(node) // 2 for node, (x, _) in spots.items()) + MARGIN
    edges = [(relation, _path([spots[node] for node in route])) for relation, route in routes]
    return Drawing(width, max(y for _, y in spots.values()) + HEIGHT + MARGIN, boxes, edges)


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


def _width(node: int) -> int:
    return WIDTH if node >= 0 else LANE - GAP


def _places(depths: dict[int, int], steps: Sequence[tuple[int, int]]) -> dict[int, float]:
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
            xs |= _apart(rows[depth], wanted)
    return xs


def _apart(row: list[int], wanted: dict[int, float]) -> dict[int, float]:
    """The places nearest to those wanted at which nothing overlaps, by pooling neighbours."""
    gaps = ((_width(a) + _width(b)) / 2 + GAP for a, b in pairwise(row))
    offsets = list(accumulate(gaps, initial=0.0))
    pools: list[list[float]] = []
    for node, offset in zip(row, offsets, strict=True):
        pools.append([wanted[node] - offset])
        while len(pools) > 1 and fmean(pools[-2]) > fmean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    starts = [start for pool in pools for start in [fmean(pool)] * len(pool)]
    return {node: start + offset for node, start, offset in zip(row, starts, offsets, strict=True)}


def _path(spots: Sequence[tuple[int, int]]) -> str:
    pieces = ["M{} {}".format(*spots[0])]
    for (x, y), (next_x, top) in pairwise(spots):
        middle = (y + top + HEIGHT) // 2
        pieces.append(f"V{y}C{x} {middle} {next_x} {middle} {next_x} {top + HEIGHT}")
    return "".join(pieces)


def _lines(label: str) -> list[str]:
    return textwrap.wrap(label, LETTERS, max_lines=LINES, placeholder="…")

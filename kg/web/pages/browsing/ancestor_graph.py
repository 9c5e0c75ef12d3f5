"""A term's ancestors laid out in rows, with the roots on top and few crossing edges."""

import textwrap
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from kg.analysis.figures.layout import lay_out
from kg.graph.ontology.hierarchy import Hierarchy, row_of

WIDTH, HEIGHT = 150, 56
GAP, ROW = 10, 92
MARGIN = 4
LETTERS, LINES = 20, 3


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
    depths, xs, routes = lay_out(hierarchy, terms, links, dict.fromkeys(terms, WIDTH), GAP)
    left = min(xs[node] - _width(node) / 2 for node in xs) - MARGIN
    spots = {node: (round(xs[node] - left), depths[node] * ROW + MARGIN) for node in xs}
    boxes = [
        Box(hierarchy.terms[t], hierarchy.labels[t], _lines(hierarchy.labels[t]), *spots[t])
        for t in terms
    ]
    width = max(x + _width(node) // 2 for node, (x, _) in spots.items()) + MARGIN
    edges = [(relation, _path([spots[node] for node in route])) for relation, route in routes]
    return Drawing(width, max(y for _, y in spots.values()) + HEIGHT + MARGIN, boxes, edges)


def _width(node: int) -> int:
    return WIDTH if node >= 0 else 0


def _path(spots: Sequence[tuple[int, int]]) -> str:
    pieces = ["M{} {}".format(*spots[0])]
    for (x, y), (next_x, top) in pairwise(spots):
        middle = (y + top + HEIGHT) // 2
        pieces.append(f"V{y}C{x} {middle} {next_x} {middle} {next_x} {top + HEIGHT}")
    return "".join(pieces)


def _lines(label: str) -> list[str]:
    return textwrap.wrap(label, LETTERS, max_lines=LINES, placeholder="…")

"""Significant terms on their ontology's graph, with the broadest at the left."""

from itertools import combinations, pairwise
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from kg.analysis.figures.layout import lay_out
from kg.analysis.figures.panels import axes_at
from kg.graph.ontology.hierarchy import Hierarchy, row_of
from kg.learning.plots import wrapped

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LETTERS, _POINTS = 25, 7
# Inches.
_BOX, _COLUMN, _LINE, _GAP, _MARGIN, _KEY = 1.5, 1.78, 0.115, 0.09, 0.1, 0.65
_MOST_ANCESTORS = 10


def term_graph(chosen: pd.DataFrame, tested: pd.DataFrame, hierarchy: Hierarchy) -> "Figure":
    """The chosen terms, their best significant ancestors, and the terms where their lines meet."""
    from matplotlib import colormaps
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import Normalize
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
    from matplotlib.patches import FancyBboxPatch, PathPatch
    from matplotlib.path import Path

    significant = tested[tested.significant & (tested.direction != "depleted")].sort_values("p")
    results = pd.concat([chosen, significant]).drop_duplicates("place").set_index("place")
    picked = chosen.place.tolist()
    terms, links = _subgraph(hierarchy, picked, results.index.tolist())
    texts = {term: _text(hierarchy, term, results) for term in terms}
    heights = {term: _LINE * (text.count("\n") + 1) + 0.1 for term, text in texts.items()}
    layout = lay_out(hierarchy, terms, links, heights, _GAP)
    start = min(y - heights.get(node, 0) / 2 for node, y in layout.places.items())
    end = max(y + heights.get(node, 0) / 2 for node, y in layout.places.items())
    wide = max(5.2, max(layout.depths.values()) * _COLUMN + _BOX + 2 * _MARGIN)
    high = end - start + 2 * _MARGIN
    figure = Figure(figsize=(wide, high + _KEY))
    axes = axes_at(figure, 0, _KEY, wide, high)
    axes.set(xlim=(-_MARGIN, wide - _MARGIN), ylim=(end + _MARGIN, start - _MARGIN))
    axes.set_axis_off()

    spots = {node: (layout.depths[node] * _COLUMN, y) for node, y in layout.places.items()}
    for style, route in layout.routes:
        points, codes = [spots[route[0]]], [Path.MOVETO]
        for (x, y), (next_x, next_y) in pairwise(spots[node] for node in route):
            middle = (x + next_x + _BOX) / 2
            points += [(x, y), (middle, y), (middle, next_y), (next_x + _BOX, next_y)]
            codes += [Path.LINETO, *[Path.CURVE4] * 3]
        axes.add_patch(PathPatch(Path(points, codes), fill=False, ec="0.45", lw=0.7, ls=style))
    strengths = -np.log10(results.fdr[results.significant & results.index.isin(terms)].clip(1e-300))
    # The darkest third of the map would hide the text.
    palette = colormaps["YlOrRd"].from_list("pale", colormaps["YlOrRd"]([0.05, 0.25, 0.45, 0.6]))  # type: ignore[attr-defined]
    colours = ScalarMappable(Normalize(0, max([2, *strengths])), palette)
    for term in terms:
        (x, y), height = spots[term], heights[term]
        fill = colours.to_rgba(strengths[term]) if term in strengths else "white"
        edge, thickness = ("black", 1.2) if term in picked else ("0.6", 0.6)
        shape = "round,pad=0,rounding_size=0.05"
        corner = x, y - height / 2
        axes.add_patch(FancyBboxPatch(corner, _BOX, height, shape, fc=fill, ec=edge, lw=thickness))
        axes.text(x + _BOX / 2, y, texts[term], size=_POINTS, ha="center", va="center")

    bar = figure.colorbar(colours, axes_at(figure, 0.2, 0.4, 1.5, 0.1), orientation="horizontal")
    bar.set_label("\N{MINUS SIGN}log₁₀ FDR", size=_POINTS, labelpad=1)
    bar.ax.tick_params(labelsize=_POINTS)
    figure.legend(
        [Line2D([], [], color="0.45", linewidth=0.7, linestyle=style) for style in ("-", "--")],
        ["parent", "more distant ancestor"],
        loc="center left",
        bbox_to_anchor=(2 / wide, 0.4 / (high + _KEY)),
        ncols=2,
        frameon=False,
        fontsize=_POINTS,
    )
    return figure


def _subgraph(
    hierarchy: Hierarchy, picked: list[int], significant: list[int]
) -> tuple[list[int], list[tuple[str, int, int]]]:
    """The terms, and a line's style from each to the nearest of them above it."""

    def above(term: int) -> set[int]:
        return set(row_of(hierarchy.ancestors, term).tolist())

    def lowest(terms: set[int]) -> set[int]:
        return terms.difference(*(above(term) - {term} for term in terms))

    lines = {term: above(term) for term in picked}
    ancestors = set[int]().union(*lines.values()) - {*picked}
    shown = {*picked, *[term for term in significant if term in ancestors][:_MOST_ANCESTORS]}
    shown |= {term for term in ancestors if len(above(term)) == 1}
    # Each term meets its closest relative.
    meetings: dict[int, set[int]] = {term: set() for term in picked}
    for one, other in combinations(picked, 2):
        for term in one, other:
            meetings[term] |= (lines[one] & lines[other]) - {term}
    shown |= {max(sorted(met), key=lambda t: len(above(t))) for met in meetings.values() if met}
    links = [
        ("-" if parent in row_of(hierarchy.parents, term) else "--", term, parent)
        for term in sorted(shown)
        for parent in sorted(lowest(above(term) & shown - {term}))
    ]
    return sorted(shown), links


def _text(hierarchy: Hierarchy, term: int, results: pd.DataFrame) -> str:
    label = wrapped(hierarchy.labels[term] or hierarchy.terms[term], _LETTERS)
    if term not in results.index:
        return label
    row = results.loc[term]
    where = " ".join(filter(None, (row["list"], row.direction if "nes" in row else "")))
    return label + "\n" + wrapped(f"{where}, " * bool(where) + f"FDR {row.fdr:.1g}", _LETTERS)

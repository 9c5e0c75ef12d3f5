"""A similarity matrix drawn with like rows and columns side by side."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial import distance

from kg.errors import InputError
from kg.learning.plots import new_figure, plain
from kg.learning.term_sets import Scores

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_ROWS = 5000

_MOST_LABELS = 100
_MOST_ORDERED = 500


def check_size(shape: tuple[int, int]) -> None:
    if max(shape) > MOST_ROWS:
        raise InputError(
            f"A heat map holds at most {MOST_ROWS:,} rows and columns, not {max(shape):,}. "
            "Compare fewer, or leave out the plot."
        )


def heat_map(
    scores: Scores, rows: Sequence[str], columns: Sequence[str], *, square: bool, title: str
) -> "Figure":
    """Clustered by average linkage: on 1 - similarity if square, else on rows' distances."""
    highest = max(1.0, float(scores.max()))
    if square:
        row_tree = column_tree = _tree(distance.squareform(highest - scores, checks=False))
    else:
        row_tree, column_tree = _tree(_distances(scores)), _tree(_distances(scores.T))
    down, across = (
        [0] if tree is None else hierarchy.leaves_list(tree) for tree in (row_tree, column_tree)
    )
    rows, columns = ([plain(name, 40) for name in names] for names in (rows, columns))
    (height, beside), (width, beneath) = _inches(rows), _inches(columns)
    figure = new_figure(width + beside + 1.2, height + beneath + 1.5)
    (corner, top), (left, main) = figure.subplots(
        2, 2, width_ratios=[0.9, width], height_ratios=[0.9, height]
    )
    figure.get_layout_engine().set(w_pad=0.02, h_pad=0.02, wspace=0, hspace=0)  # type: ignore[union-attr, call-arg]
    image = main.imshow(scores[np.ix_(down, across)], vmin=0, vmax=highest, aspect="auto")
    main.yaxis.tick_right()
    for axis, names, order, angle in (main.yaxis, rows, down, 0), (main.xaxis, columns, across, 90):
        labels = [names[place] for place in order] if len(names) <= _MOST_LABELS else []
        axis.set_ticks(range(len(labels)), labels, fontsize=8, rotation=angle)
    main.tick_params(length=0)
    _draw_tree(top, column_tree, sideways=False)
    _draw_tree(left, row_tree, sideways=True)
    corner.set_axis_off()
    bar = figure.colorbar(image, cax=corner.inset_axes((0.45, 0.1, 0.15, 0.8)), location="left")
    bar.ax.tick_params(labelsize=8)
    figure.suptitle(plain(title, 80), fontsize=11)
    return figure


def _inches(names: Sequence[str]) -> tuple[float, float]:
    """The length of the matrix along these names, and the room that they need."""
    if len(names) > _MOST_LABELS:
        return 8, 0
    return max(3, 0.15 * len(names)), 0.07 * max(map(len, names))


def _distances(profiles: Scores) -> Scores:
    products = profiles.astype(np.float64) @ profiles.T.astype(np.float64)
    squares = products.diagonal()[:, None] + products.diagonal() - 2 * products
    return np.sqrt(distance.squareform(squares, checks=False).clip(0))


def _tree(distances: Scores) -> Scores | None:
    if not len(distances):
        return None
    small = len(distances) < _MOST_ORDERED**2 / 2
    return hierarchy.linkage(distances, "average", optimal_ordering=small)


def _draw_tree(axes: "Axes", tree: Scores | None, *, sideways: bool) -> None:
    """Drawn here because scipy's dendrogram recurses, and overflows on many equal rows."""
    from matplotlib.collections import LineCollection

    axes.set_axis_off()
    if tree is None:
        return
    count = len(tree) + 1
    places = np.argsort(hierarchy.leaves_list(tree)).tolist()
    heights = [0.0] * count
    joins = []
    for first, second, height, _ in tree:
        a, b = int(first), int(second)
        xs = [places[a], places[a], places[b], places[b]]
        ys = [heights[a], height, height, heights[b]]
        joins.append(np.column_stack([ys, xs] if sideways else [xs, ys]))
        places.append((places[a] + places[b]) / 2)
        heights.append(height)
    axes.add_collection(LineCollection(joins, colors="0.3", linewidths=0.8 if count < 200 else 0.3))
    tallest = max(heights[-1], 1e-6) * 1.03
    if sideways:
        axes.set(xlim=(tallest, 0), ylim=(count - 0.5, -0.5))
    else:
        axes.set(xlim=(-0.5, count - 0.5), ylim=(0, tallest))

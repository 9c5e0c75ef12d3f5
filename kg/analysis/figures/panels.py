"""A column of panels, one for each aspect, with a whole label for each term."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from kg.learning.plots import tidy, wrapped

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

ASPECTS = {"BP": "Biological process", "MF": "Molecular function", "CC": "Cellular component"}
LABEL_POINTS = 8

_LETTERS = 50
_ROW_INCHES, _LINE_INCHES, _TITLE_INCHES = 0.2, 0.125, 0.32


class Panel(NamedTuple):
    """`heights` are the places of the rows on the y axis."""

    axes: "Axes"
    rows: pd.DataFrame
    heights: "np.ndarray"


def term_panels(
    table: pd.DataFrame, width: float, *, right: float, bottom: float = 0.5, least: float = 0
) -> tuple["Figure", list[Panel]]:
    """Sizes are inches: of a panel, of the margins, and the `least` height of the figure.

    The places are worked out here, since matplotlib's own layout draws everything twice.
    """
    from matplotlib.figure import Figure

    order = {aspect: place for place, aspect in enumerate(ASPECTS)}
    groups = sorted(table.groupby("aspect"), key=lambda group: order.get(str(group[0]), len(order)))
    labels = [
        [wrapped(r.label or r.term, _LETTERS) for _, r in rows.iterrows()] for _, rows in groups
    ]
    spans = [np.array([_ROW_INCHES + _LINE_INCHES * t.count("\n") for t in own]) for own in labels]
    left = 0.2 + max(text_inches(label, LABEL_POINTS) for own in labels for label in own)
    top = max(least, bottom + sum(span.sum() + 0.1 + _TITLE_INCHES for span in spans))
    figure, panels = Figure(figsize=(left + width + right, top)), list[Panel]()
    for (aspect, rows), own, span in zip(groups, labels, spans, strict=True):
        top -= _TITLE_INCHES + (height := span.sum() + 0.1)
        axes = axes_at(figure, left, top, width, height)
        heights = span.cumsum() - span / 2
        axes.set_ylim(height - 0.05, -0.05)
        # Ticks cost many times what plain text does.
        axes.set_yticks([])
        for label, y in zip(own, heights, strict=True):
            text = axes.text(-0.06 / width, y, label, size=LABEL_POINTS, linespacing=1.05)
            text.set(transform=axes.get_yaxis_transform(), ha="right", va="center")
        axes.hlines(
            heights, 0, 1, transform=axes.get_yaxis_transform(), color="0.92", lw=0.6, zorder=0
        )
        title = wrapped(ASPECTS.get(str(aspect), str(aspect)), _LETTERS)
        axes.set_title(title, loc="left", fontsize=9, weight="bold", y=1, pad=4)
        axes.tick_params(labelsize=LABEL_POINTS, labelbottom=len(panels) == len(groups) - 1)
        tidy(axes)
        panels.append(Panel(axes, rows, heights))
    return figure, panels


def axes_at(figure: "Figure", left: float, bottom: float, width: float, height: float) -> "Axes":
    wide, high = figure.get_size_inches()
    return figure.add_axes((left / wide, bottom / high, width / wide, height / high))


def text_inches(text: str, points: float) -> float:
    """The width of the longest line."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    font, measure = FontProperties(size=points), text_to_path.get_text_width_height_descent
    return max(measure(line, font, ismath=False)[0] for line in text.split("\n")) / 72

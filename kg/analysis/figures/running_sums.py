"""The running sums of a few terms, above their genes' ranks and the ranking's scores."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from kg.analysis.enrichment.rankings import Ranking
from kg.analysis.enrichment.running_sum import steps
from kg.learning.plots import line_style, new_figure, tidy, wrapped

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SCORE_POINTS = 2_000


def running_sum_plot(chosen: pd.DataFrame, rankings: Mapping[str, Ranking]) -> "Figure":
    """Aspects rank different genes, so terms of several are drawn by the share of the ranking."""
    rows = chosen.to_dict("records")
    ranked = [rankings[row["list"]].of_term(row["place"]) for row in rows]
    is_one_ranking = len({(row["list"], row["aspect"]) for row in rows}) == 1
    length = len(ranked[0][0]) if is_one_ranking else 100
    labels = [
        wrapped(f"{row['list']}: " * bool(row["list"]) + (row["label"] or row["term"]), 70)
        + f" (NES {row['nes']:.2f}, FDR {row['fdr']:.2g})".replace("-", "\N{MINUS SIGN}")
        for row in rows
    ]
    strips = 0.16 * len(rows)
    figure = new_figure(6.5, 3.9 + strips + 0.18 * sum(1 + text.count("\n") for text in labels))
    sums, ticks, bars = figure.subplots(3, sharex=True, height_ratios=[2.4, strips, 0.9])
    lines = []
    for place, (scores, ranks) in enumerate(ranked):
        before, after = steps(abs(scores), ranks[None])
        xs, style = (ranks + 1) * length / len(scores), line_style(place)
        heights = np.column_stack([before[0], after[0]]).ravel()
        lines += sums.plot([0, *xs.repeat(2), length], [0, *heights, 0], linewidth=1.4, **style)
        ticks.vlines(xs, place + 0.08, place + 0.92, color=style["color"], linewidth=0.5)
    for scores in {len(scores): scores for scores, _ in ranked}.values():
        shown = np.linspace(0, len(scores) - 1, _SCORE_POINTS).astype(int)
        bars.fill_between((shown + 1) * length / len(scores), scores[shown], color="0.65", lw=0)
    sums.axhline(0, color="0.4", linewidth=0.6)
    sums.set_ylabel("Running enrichment score", fontsize=9)
    ticks.set(ylim=(len(rows), 0), yticks=[])
    ticks.spines[:].set_visible(False)
    ticks.tick_params(length=0)
    bars.set_xlim(0, length)
    bars.set_ylabel("Gene's score", fontsize=9)
    bars.set_xlabel("Rank" if is_one_ranking else "Rank (% of the genes)", fontsize=9)
    bars.xaxis.set_major_formatter("{x:,.0f}")
    for axes in sums, bars:
        axes.tick_params(labelsize=8)
        tidy(axes)
    figure.legend(lines, labels, loc="outside upper left", frameon=False, fontsize=8)
    return figure

"""The bars of a slim and the heat map of chromosomes."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from kg.analysis.distribution import Distribution
from kg.analysis.figures.panels import term_panels
from kg.analysis.term_table import without_roots
from kg.learning.plots import COLOURS, new_figure, notice, plain

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BARS_PER_ASPECT = 30
HEAT_MAP_ROWS = 40
HEAT_MAP_COLUMNS = 60

_ROW_INCHES = 0.22


def slim_bars(table: pd.DataFrame) -> "Figure":
    """Genes under the largest slim terms, a panel for each aspect."""
    shown = without_roots(table[table.genes > 0]).groupby("aspect").head(BARS_PER_ASPECT)
    if shown.empty:
        return notice("No gene is under the slim's terms")
    figure, panels = term_panels(shown, 3.6, right=0.3, bottom=0.8)
    several = (shown.genes > 1.05 * shown.symbols).any()
    for axes, rows, heights in panels:
        bars = axes.barh(heights, rows.genes, 0.16, color=COLOURS[5 if several else 0])
        axes.bar_label(bars, fmt="{:,.0f}", padding=3, fontsize=8)
        axes.set_xlim(0, shown.genes.max() * 1.15)
        axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
        if several:
            inner = axes.barh(heights, rows.symbols, 0.16, color=COLOURS[0])
    if several:
        keys, names = [bars[0], inner[0]], ["Gene products", "Distinct symbols"]
        figure.legend(keys, names, loc="lower center", ncols=2, fontsize=8, frameon=False)
    axes.set_xlabel("Genes at or below the term", fontsize=9)
    return figure


def chromosome_heat_map(result: Distribution, names: list[str]) -> "Figure":
    """Observed against expected genes for the least even terms, without near copies."""
    rows = _distinct_rows(result.observed)
    columns = np.sort(np.argsort(-result.expected.sum(axis=0), kind="stable")[:HEAT_MAP_COLUMNS])
    observed, expected = result.observed[rows][:, columns], result.expected[rows][:, columns]
    # The extra gene on both sides keeps small counts from looking dramatic.
    ratios = np.log2((observed + 1) / (expected + 1))
    figure = new_figure(5.5 + 0.27 * len(columns), 1.2 + _ROW_INCHES * max(len(rows), 4))
    axes = figure.add_subplot()
    limit = max(1, np.abs(ratios).max())
    image = axes.imshow(ratios, cmap="RdBu_r", vmin=-limit, vmax=limit, aspect="auto")
    shown = result.table.iloc[rows].iterrows()
    labels = [f"{plain(row.label or row.term, 50)} ({row.genes:,})" for _, row in shown]
    axes.set_yticks(range(len(rows)), labels, fontsize=9)
    upright = max(len(names[column]) for column in columns) < 3
    ticks = [plain(names[column], 20) for column in columns]
    axes.set_xticks(range(len(columns)), ticks, fontsize=9, rotation=0 if upright else 90)
    axes.set(xlabel="Chromosome", title="Terms whose genes spread least evenly")
    axes.tick_params(length=0)
    shrink = min(1, 2.5 / figure.get_figheight())
    figure.colorbar(image, label=r"$\log_2$ observed / expected genes", shrink=shrink, pad=0.02)
    return figure


def _distinct_rows(counts: np.ndarray) -> list[int]:
    """The first rows whose counts differ from each earlier one's by over a fifth."""
    kept = [0]
    for row, own in enumerate(counts):
        alike = np.minimum(counts[kept], own).sum(1) / np.maximum(counts[kept], own).sum(1)
        if alike.max() < 0.8:
            kept.append(row)
        if len(kept) == HEAT_MAP_ROWS:
            break
    return kept

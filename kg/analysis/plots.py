"""The dot plot of an enrichment, the bars of a slim and the heat map of chromosomes."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from kg.analysis.distribution import Distribution
from kg.analysis.term_table import without_roots
from kg.learning.plots import COLOURS, new_figure, plain, tidy

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

ROWS_PER_ASPECT = 12
BARS_PER_ASPECT = 30
HEAT_MAP_ROWS = 40
HEAT_MAP_COLUMNS = 60

_ROW_INCHES = 0.22
_ASPECTS = {"BP": "Biological process", "MF": "Molecular function", "CC": "Cellular component"}


def dot_plot(table: pd.DataFrame) -> "Figure":
    """The best enriched terms of each aspect: fold across, genes as area, FDR as colour."""
    from matplotlib.ticker import LogLocator, NullFormatter

    shown = table[table.direction == "enriched"].groupby("aspect").head(ROWS_PER_ASPECT)
    if shown.empty:
        return _notice("No term is enriched")
    shown = shown.assign(strength=-np.log10(shown.fdr.clip(lower=1e-300)))
    figure, panels = _panels(shown.sort_values("fold", ascending=False, kind="stable"))
    largest = shown.study.max()
    for axes, rows in panels:
        dots = axes.scatter(
            rows.fold,
            range(len(rows)),
            s=_area(rows.study, largest),
            c=rows.strength,
            vmin=0,
            vmax=max(shown.strength.max(), 1),
            cmap="viridis_r",
            edgecolors="0.25",
            linewidths=0.4,
        )
    axes.set(xscale="log", xlim=(1, max(shown.fold.max() * 1.4, 2.2)), xlabel="Fold enrichment")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if shown.fold.max() < 300 else (1,)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    every = [axes for axes, _ in panels]
    shrink = min(1, 2.2 / figure.get_figheight())
    figure.colorbar(dots, ax=every, label=r"$-\log_{10}$ FDR", shrink=shrink, aspect=14)
    counts = sorted({max(1, round(largest * part)) for part in (0.1, 0.5, 1)})
    keys = [axes.scatter([], [], s=_area(count, largest), color="0.6") for count in counts]
    names = [f"{count:,} gene{'s' * (count > 1)}" for count in counts]
    figure.legend(keys, names, loc="outside lower center", ncols=3, frameon=False)
    return figure


def slim_bars(table: pd.DataFrame) -> "Figure":
    """Genes under the largest slim terms, a panel for each aspect."""
    shown = without_roots(table[table.genes > 0]).groupby("aspect").head(BARS_PER_ASPECT)
    if shown.empty:
        return _notice("No gene is under the slim's terms")
    figure, panels = _panels(shown)
    several = (shown.genes > 1.05 * shown.symbols).any()
    for axes, rows in panels:
        bars = axes.barh(range(len(rows)), rows.genes, color=COLOURS[5 if several else 0])
        axes.bar_label(bars, fmt="{:,.0f}", padding=3, fontsize=8)
        axes.grid(False, axis="y")
        if several:
            inner = axes.barh(range(len(rows)), rows.symbols, color=COLOURS[0])
    if several:
        keys, names = [bars[0], inner[0]], ["Gene products", "Distinct symbols"]
        figure.legend(keys, names, loc="outside lower center", ncols=2, frameon=False)
    axes.set(xlabel="Genes at or below the term", xlim=(0, shown.genes.max() * 1.12))
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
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


def _panels(table: pd.DataFrame) -> "tuple[Figure, list[tuple[Axes, pd.DataFrame]]]":
    """One panel for each aspect, with a labelled line for each row."""
    groups = list(table.groupby("aspect"))
    figure = new_figure(9, 1.3 + 0.45 * len(groups) + _ROW_INCHES * max(len(table), 4))
    heights = [len(rows) + 0.6 for _, rows in groups]
    column = figure.subplots(len(groups), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for axes, (aspect, rows) in zip(column, groups, strict=True):
        labels = [plain(row.label or row.term, 55) for _, row in rows.iterrows()]
        axes.set_yticks(range(len(rows)), labels, fontsize=9)
        axes.set_ylim(len(rows) - 0.2, -0.8)
        axes.set_title(_ASPECTS.get(aspect, plain(aspect)), loc="left", fontsize=10, weight="bold")
        axes.tick_params(axis="y", length=0)
        tidy(axes)
    return figure, [(axes, rows) for axes, (_, rows) in zip(column, groups, strict=True)]


def _area(genes: "pd.Series | int", largest: int) -> "pd.Series | float":
    return 12 + 170 * genes / largest


def _notice(text: str) -> "Figure":
    figure = new_figure(6, 2)
    figure.text(0.5, 0.5, text, ha="center", va="center")
    return figure

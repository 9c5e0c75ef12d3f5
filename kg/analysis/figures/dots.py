"""The dot plot of an enrichment: one list along its effect, or several side by side."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from kg.analysis.figures.panels import LABEL_POINTS, axes_at, term_panels, text_inches
from kg.learning.plots import wrapped

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_KEY_INCHES = 1.25
_COLUMN_INCHES = 0.36


def dot_plot(chosen: pd.DataFrame, tested: pd.DataFrame, alpha: float) -> "Figure":
    """Area is the number of genes. Colour is the FDR, or where rankings are compared the NES."""
    lists, is_ranked = list(dict.fromkeys(tested["list"].tolist())), "nes" in tested
    effect, count = ("nes", "leading_size") if is_ranked else ("fold", "study")
    names = [wrapped(name, 24) for name in lists]
    if is_compared := len(lists) > 1:
        dots = tested[tested.term.isin(chosen.term) & (tested.direction != "depleted")]
        dots = dots[(dots.significant | dots.index.isin(chosen.index)) & (dots[count] > 0)]
        longest = max(text_inches(name, LABEL_POINTS) for name in names)
        is_upright = longest < 0.55 and len(lists) * (longest + 0.08) < 4
        width = len(lists) * max(_COLUMN_INCHES, longest + 0.08 if is_upright else 0)
        width, bottom = max(width, 1.4), 0.4 if is_upright else 0.3 + longest
    else:
        dots = chosen = chosen.sort_values(effect, ascending=False, kind="stable")
        width, bottom = 2.4, 0.5
    figure, panels = term_panels(chosen, width, right=_KEY_INCHES, bottom=bottom, least=3.2)
    by_score = is_compared and is_ranked
    strength = dots.nes if by_score else -np.log10(dots.fdr.clip(lower=1e-300))
    limit = max(1.0, strength.abs().max(), -np.log10(alpha) + 1) if len(dots) else 1
    scale: dict[str, Any] = {"cmap": "RdBu_r", "vmin": -limit, "vmax": limit}
    if not by_score:
        scale |= {"cmap": "viridis_r", "vmin": min(-np.log10(alpha), strength.min())}
    largest = max(1, dots[count].max()) if len(dots) else 1
    for axes, rows, heights in panels:
        own = dots[dots.term.isin(rows.term)]
        marks = axes.scatter(
            own["list"].map(lists.index) if is_compared else own[effect],
            own.term.map(dict(zip(rows.term, heights, strict=True))),
            s=_area(own[count], largest),
            c=strength[own.index],
            edgecolors="0.2",
            linewidths=0.4,
            clip_on=False,
            zorder=3,
            **scale,
        )
        if is_compared:
            axes.set_xticks(range(len(lists)), names, rotation=0 if is_upright else 90)
            axes.set_xlim(-0.6, len(lists) - 0.4)
        else:
            _effect_axis(axes, dots[effect], is_ranked)
    if not is_compared:
        name = "Normalised enrichment score" if is_ranked else "Fold enrichment"
        axes.set_xlabel(f"{name} ({names[0]})" if lists[0] else name, fontsize=9)
    wide, high = figure.get_size_inches()
    key = axes_at(figure, wide - _KEY_INCHES + 0.3, high - 1.6, 0.13, 1.15)
    figure.colorbar(marks, cax=key).outline.set_linewidth(0.4)
    key.set_title("NES" if by_score else "\N{MINUS SIGN}log₁₀ FDR", fontsize=8, loc="left", y=1)
    key.tick_params(labelsize=LABEL_POINTS)
    counts = sorted({max(1, int(float(f"{largest * part:.1g}"))) for part in (0.1, 0.4, 0.9)})
    figure.legend(
        [axes.scatter([], [], s=_area(number, largest), color="0.6") for number in counts],
        [f"{number:,}" for number in counts],
        title="Leading genes" if is_ranked else "Genes",
        loc="upper left",
        bbox_to_anchor=(1 - (_KEY_INCHES - 0.18) / wide, 1 - 1.75 / high),
        alignment="left",
        frameon=False,
        fontsize=LABEL_POINTS,
        title_fontsize=8,
        labelspacing=0.9,
    )
    return figure


def _effect_axis(axes: "Axes", effects: pd.Series, is_ranked: bool) -> None:
    if is_ranked:
        axes.set_xlim(min(0, effects.min() - 0.4), max(0, effects.max() + 0.4))
        axes.axvline(0, color="0.5", linewidth=0.6)
    elif effects.min() < 1 or effects.max() < 10:
        axes.set_xlim(0 if effects.min() < 1 else 1, max(2, effects.max() * 1.1))
    else:
        axes.set(xscale="log", xlim=(1, end := effects.max() * 1.4))
        steps = (1, 2, 5) if end < 300 else (1,)
        ticks = [step * 10**power for power in range(6) for step in steps if step * 10**power < end]
        axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
        axes.minorticks_off()


def _area(genes: "pd.Series | int", largest: int) -> "pd.Series | float":
    return 10 + 130 * genes / largest

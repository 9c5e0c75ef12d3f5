"""What an evaluation of annotation prediction hands back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from kg.errors import InputError
from kg.formats.annotations.evidence import choices
from kg.formats.files import File
from kg.graph.proposal import ShownAsTable
from kg.learning.plots import draw_curves, new_figure, save_figure

LOW_FALSE_POSITIVE_RATE = 0.001


@dataclass(repr=False, eq=False)
class Evaluation(ShownAsTable):
    """How well annotations were predicted. It displays as its table.

    Attributes:
        table: The figures, with a row for each method or aspect.
        curves: Precision and recall by score. The first column names the curve.
        by_size: A cross-validation's results by the number of genes that a term has, and otherwise
            None.
    """

    table: pd.DataFrame
    curves: pd.DataFrame
    by_size: pd.DataFrame | None = None

    def plot(self, path: File) -> None:
        """Draw precision against recall, and ROC curves where there are any.

        Args:
            path: A PNG, SVG or PDF file.

        Examples:
            >>> kg.rollback(graph, before="2016-01-01", methods="frequency").plot("rollback.svg")
        """
        groups = list(self.curves.groupby(self.curves.columns[0], sort=False))
        has_roc = "false_positive_rate" in self.curves
        figure = new_figure(13.5 if has_roc else 6.4, 4.5)
        panels = figure.subplots(1, 3 if has_roc else 1, squeeze=False)[0]
        lines = {str(name): (curve.recall, curve.precision) for name, curve in groups}
        few = self.curves.shape[0] < 25 * len(groups)
        draw_curves(panels[0], lines, x="Recall", y="Precision", markers=few)
        panels[0].set(xlim=(0, None), ylim=(0, 1.02))
        roc = {
            str(name): ([0, *curve.false_positive_rate, 1], [0, *curve.recall, 1])
            for name, curve in (groups if has_roc else ())
        }
        for panel, end in zip(panels[1:], (1, LOW_FALSE_POSITIVE_RATE), strict=False):
            draw_curves(panel, roc, x="False positive rate", y="True positive rate")
            panel.set(xlim=(0, end), ylim=(0, 1.02))
        save_figure(figure, path)


def chosen_methods(methods: Iterable[str] | str, available: Sequence[str]) -> list[str]:
    """Method names as a list or separated by commas; `all` is every one."""
    names = [name.lower() for name in choices(methods)]
    if "all" in names:
        return list(available)
    if unknown := [name for name in names if name not in available]:
        raise InputError(
            f"There is no method {unknown[0]} here. Use {', '.join(available)} or all."
        )
    return list(dict.fromkeys(names))


def labelled(tables: dict[str, pd.DataFrame], column: str) -> pd.DataFrame:
    """The tables below one another, with their names in a first column."""
    return pd.concat(tables, names=[column]).reset_index(level=0).reset_index(drop=True)

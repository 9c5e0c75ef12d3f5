"""The tables and figures of Fan et al. (2014), from simulated runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kg.curation.ledger.inheritance import NO, UNREAD, YES, Labels, settle
from kg.curation.ranking.corpus import Corpus
from kg.curation.simulation.curator import Run
from kg.errors import InputError
from kg.formats.files import File
from kg.formats.tables.writer import write_table
from kg.learning.plots import draw_curves, new_figure, save_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Case(NamedTuple):
    start: int
    features: str
    iterative: bool
    keep_negative: bool


RANK_TEST_CASE = Case(1, "all", True, False)
RANK_TEST_ROUNDS = (0, 8, 16, 25)


def cases() -> list[Case]:
    """Six starts with all features, and the ablation at the first two; each both ways."""
    both = True, False
    efficiency = product(range(1, 7), ["all"], both, [False])
    ablation = product((1, 2), ("all", "keywords"), both, both)
    return [Case(*case) for case in dict.fromkeys([*efficiency, *ablation])]


def keyword_table(key: Labels, has_keyword: NDArray[np.bool_]) -> pd.DataFrame:
    """Tables 4 and 5: the key's noes and yeses, without a keyword and with one."""
    rows = [
        (word, int((~has_keyword[key == answer]).sum()), int(has_keyword[key == answer].sum()))
        for word, answer in (("no", NO), ("yes", YES))
    ]
    return pd.DataFrame(rows, columns=["answer", "without_keyword", "with_keyword"])


def rank_test(key: Labels, run: Run) -> pd.DataFrame:
    """Table 6: do the yeses that were never found rise among the terms that were never read?"""
    from scipy.stats import rankdata, wilcoxon

    left = (key != UNREAD) & (run.labels == UNREAD)
    missed = key[left] == YES
    ranks = {n: rankdata(-scores[left])[missed] for n, scores in run.scores.items() if missed.any()}
    rows = []
    for earlier, later in combinations(ranks, 2):
        moved = ranks[earlier] - ranks[later]
        p = wilcoxon(moved, alternative="greater").pvalue if moved.any() else 1.0
        rows.append((earlier, later, len(moved), ranks[earlier].mean(), ranks[later].mean(), p))
    columns = "earlier_round later_round missed earlier_mean_rank later_mean_rank p_value"
    return pd.DataFrame(rows, columns=columns.split())


def _curves(runs: Mapping[Case, Run]) -> pd.DataFrame:
    rows = []
    for case, run in runs.items():
        for batch, effort in enumerate(run.batch_ends, 1):
            hits, misses = (run.hits[effort - 1], run.misses[effort - 1]) if effort else (0, 0)
            measures = hits / run.hidden, hits / (hits + misses) if effort else None
            rows.append((*case, batch, effort, hits, run.hidden, *measures))
    measured = "batch", "effort", "hits", "hidden", "recall", "precision"
    return pd.DataFrame(rows, columns=[*Case._fields, *measured])


def tables(
    corpus: Corpus,
    keywords: Sequence[str],
    key: Labels,
    starts: Mapping[int, Labels],
    runs: Mapping[Case, Run],
) -> dict[str, pd.DataFrame]:
    conditions = []
    for number, answers in starts.items():
        labels = settle(corpus.hierarchy, answers)
        shares = (100 * np.mean(labels[key == answer] == answer) for answer in (YES, NO))
        hidden = key[labels == UNREAD]
        conditions.append((number, *shares, np.sum(hidden == YES), np.count_nonzero(hidden)))
    columns = "start", "yes_known_percent", "no_known_percent", "hidden_yes", "hidden_terms"
    own = corpus.mentions(keywords).sum(axis=1) > 0
    return {
        "table2": pd.DataFrame(conditions, columns=columns),
        "table4": keyword_table(key, own),
        "table5": keyword_table(key, corpus.hierarchy.ancestors @ own > 0),
        "table6": rank_test(key, runs[RANK_TEST_CASE]),
        "curves": _curves(runs),
    }


@dataclass(frozen=True)
class PaperResults:
    """`tables` are table2, table4, table5, table6, curves and, if asked for, cross_check."""

    tables: Mapping[str, pd.DataFrame]

    def summary(self) -> pd.DataFrame:
        """Where each run that drops negative scores ended."""
        curves = self.tables["curves"]
        ends = curves[~curves.keep_negative.astype(bool)].groupby(list(Case._fields)).tail(1)
        return ends.drop(columns=["keep_negative", "batch"]).reset_index(drop=True)

    def figure1(self) -> "Figure":
        """Hits against effort from each start, iterative and single-pass."""
        figure = new_figure(12, 7.5)
        for start, axes in enumerate(figure.subplots(2, 3).flat, 1):
            self._draw(axes, start, ["all"], "effort", "hits")
        return figure

    def figure2(self) -> "Figure":
        """The keyword ablation from start 2: efficiency, and precision against recall."""
        figure = new_figure(11, 4.5)
        efficiency, precision = figure.subplots(1, 2)
        self._draw(efficiency, 2, ["all", "keywords"], "effort", "hits")
        self._draw(precision, 2, ["all", "keywords"], "recall", "precision")
        return figure

    def _draw(self, axes: "Axes", start: int, features: Sequence[str], x: str, y: str) -> None:
        table, curves = self.tables["curves"], {}
        table = table[(table.start == start) & (table.keep_negative == (x == "recall"))]
        for chosen, iterative in product(features, (True, False)):
            rows = table[(table.features == chosen) & (table.iterative == iterative)]
            name = "iterative" if iterative else "single pass"
            curves[name + ", keywords only" * (chosen != "all")] = rows[x], rows[y]
        names = {"effort": "Terms read", "hits": "Yes terms found"}
        x_name, y_name = (names.get(name, name.capitalize()) for name in (x, y))
        draw_curves(axes, curves, x=x_name, y=y_name, title=f"Start {start}", markers=True)
        if x == "effort" and len(table):
            axes.axhline(table.hidden.max(), color="0.4", linestyle=":")
            axes.axline((0, 0), slope=1, color="0.8", zorder=0)
            axes.legend(axes.lines[: len(curves)], list(curves), frameon=False, loc="lower right")

    def write(self, folder: File) -> None:
        """Each table as TSV, and both figures as PNG."""
        try:
            Path(folder).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error
        for name, table in self.tables.items():
            write_table(table, Path(folder, f"{name}.tsv"))
        save_figure(self.figure1(), Path(folder, "figure1.png"))
        save_figure(self.figure2(), Path(folder, "figure2.png"))

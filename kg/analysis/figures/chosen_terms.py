"""Which terms a figure of an enrichment shows."""

import numpy as np
import pandas as pd

from kg.errors import InputError, NotFoundError
from kg.formats.tables.reader import TERM_COLUMN
from kg.graph.ontology.hierarchy import Hierarchy
from kg.learning.names import Names, is_file, listed

# How many terms each kind of figure shows, unless the user picks them.
KINDS = {"dots": 30, "running-sum": 4, "graph": 10}
MOST_PICKED = {"dots": 200, "running-sum": 14, "graph": 60}
_MOST_PER_PANEL = 15


def check_kind(kind: str, *, is_ranked: bool = True, has_graph: bool = True) -> None:
    if kind not in KINDS:
        raise InputError(f"There is no figure {kind!r}. Use one of {', '.join(KINDS)}.")
    if kind == "running-sum" and not is_ranked:
        raise InputError("A running sum needs a ranking. Give a .rnk file, or --ranked.")
    if kind == "graph" and not has_graph:
        raise InputError("Plain sets have no graph. Draw dots, or leave out --sets.")


def chosen_rows(
    tested: pd.DataFrame, kind: str, terms: Names | None, hierarchy: Hierarchy, *, fold: bool
) -> pd.DataFrame:
    """A row for each term. Lists, aspects and directions take turns to give their best."""
    if terms is not None:
        return _picked(tested, kind, terms, hierarchy)
    rows = tested[tested.significant & (tested.direction != "depleted")]
    rows = rows[rows.folded_into == ""] if fold else rows
    if kind == "graph" and len(rows):
        aspect = "BP" if (rows.aspect == "BP").any() else rows.aspect[rows.p.idxmin()]
        rows = rows[rows.aspect == aspect]
    sides = ["list", "direction"]
    turn = rows.groupby(sides if kind == "running-sum" else [*sides, "aspect"]).cumcount()
    # Processes are what most readers look for, so they get two turns for the others' one.
    if kind != "running-sum":
        turn = turn[turn < _MOST_PER_PANEL] * np.where(
            rows.aspect[turn < _MOST_PER_PANEL].isin(["MF", "CC"]), 2, 1
        )
    best = rows.assign(turn=turn).dropna(subset="turn").sort_values(["turn", "p"], kind="stable")
    count = max(KINDS[kind], 2 * rows["list"].nunique() * (kind == "dots"))
    return best.drop_duplicates("term").head(count).sort_index()


def _picked(tested: pd.DataFrame, kind: str, terms: Names, hierarchy: Hierarchy) -> pd.DataFrame:
    """Ids or labels. A term of several lists is drawn from the one where it is best."""
    best = tested.sort_values("p", kind="stable").drop_duplicates("term")
    rows = {
        name.casefold(): row for column in (best.label, best.term) for row, name in column.items()
    }
    picked = []
    for given in listed(terms, (*TERM_COLUMN, "label")):
        # A label may hold commas itself.
        is_one = is_file(terms) or given.casefold() in rows
        for name in [given] if is_one else filter(None, map(str.strip, given.split(","))):
            live = (hierarchy.terms[place].casefold() for place in hierarchy.live(name))
            if (key := next((k for k in (name.casefold(), *live) if k in rows), None)) is None:
                raise NotFoundError(
                    f"Cannot draw {name}, which was not tested. --all lists the terms that were, "
                    "and --min-size and --max-size let in others."
                )
            picked.append(rows[key])
    if len(picked := list(dict.fromkeys(picked))) > MOST_PICKED[kind]:
        raise InputError(f"This figure holds at most {MOST_PICKED[kind]} terms. Pick fewer.")
    return best.loc[picked]

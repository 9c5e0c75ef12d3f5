"""The table of an enrichment, whichever test filled it."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from kg.analysis.enrichment.gene_sets import GeneSets
from kg.analysis.statistics import false_discovery_rate
from kg.analysis.term_table import term_table
from kg.graph.ontology.hierarchy import Hierarchy
from kg.learning.term_sets import sizes
from kg.vocab import ROOTS


def joined_names(members: sparse.csr_array, names: "np.ndarray") -> list[str]:
    cells = names[members.indices].tolist()
    return [",".join(cells[start:end]) for start, end in pairwise(members.indptr.tolist())]


def tested_table(
    sets: GeneSets,
    parts: Sequence[Mapping[str, Any]],
    columns: Sequence[str],
    last: Callable[[pd.DataFrame], Any] = lambda table: np.zeros(len(table)),
) -> pd.DataFrame:
    """The aspects' tests, adjusted together and sorted by p. `last` marks the rows that go last.

    The columns `place` and `significant` are for the code that follows, not for users.
    """
    hierarchy, frames = sets.annotations.hierarchy, [pd.DataFrame(dict(part)) for part in parts]
    table = pd.concat(frames) if frames else pd.DataFrame(columns=["place", *columns])
    places, p = table.place.to_numpy(np.intp), table.p.to_numpy(float)
    # Among terms with the same genes, the most specific comes first and stands for the rest.
    order = np.lexsort((-sizes(hierarchy.ancestors)[places], p, last(table)))
    table = table.iloc[order].reset_index(drop=True)
    table.insert(list(table).index("p") + 1, "fdr", false_discovery_rate(p[order]))
    table = pd.concat([term_table(hierarchy, places[order]), table], axis=1)
    # A root's excess only says that the genes are well studied.
    is_root = table.term.isin(ROOTS.values())
    return table.assign(significant=(table.fdr <= sets.options.alpha) & ~is_root)


def folded_into(
    table: pd.DataFrame, heads: Mapping[int, int], hierarchy: Hierarchy, before: str
) -> pd.DataFrame:
    cells = [
        hierarchy.terms[heads[t]] if heads.get(t, t) != t else "" for t in table.place.tolist()
    ]
    table.insert(list(table).index(before), "folded_into", pd.Series(cells, dtype=str))
    return table


def fold_rows(table: pd.DataFrame) -> pd.DataFrame:
    """Only the terms that stand for themselves, each listing those that it stands for."""
    folded: dict[str, list[str]] = {}
    for term, head in zip(table.term.tolist(), table.folded_into.tolist(), strict=True):
        folded.setdefault(head, []).append(term)
    kept = table[table.folded_into == ""].rename(columns={"folded_into": "folded"})
    return kept.assign(folded=[",".join(folded.get(term, ())) for term in kept.term])

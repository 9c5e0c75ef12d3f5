"""The table that `predict` and `annotate` return."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kg.graph.ontology.hierarchy import Hierarchy
from kg.graph.proposal import Provenance
from kg.learning.prediction_output import Product, unanswered
from kg.progress import counted, log

_NAMED = 20


def texts_at(values: Sequence[str] | NDArray, places: NDArray) -> Any:
    """A column of text, for which each value is converted once."""
    used, which = np.unique(places, return_inverse=True)
    return pd.array([str(values[place]) for place in used], "str").take(which)


def term_columns(hierarchy: Hierarchy, terms: NDArray) -> dict[str, Any]:
    return {
        "term": texts_at(hierarchy.terms, terms),
        "label": texts_at(hierarchy.labels, terms),
        "aspect": texts_at(hierarchy.aspects, terms),
    }


def finished(
    table: pd.DataFrame, asked: Sequence[Product], provenance: Provenance, all_terms: bool
) -> pd.DataFrame:
    """Tell how many genes or proteins got a term, and which none. A short list names its run."""
    ids = table.iloc[:, 0]
    covered = f"{ids.nunique():,} of {counted(len(asked), str(ids.name))}"
    log.info("%s for %s, by %s.", counted(len(table), "prediction"), covered, provenance)
    if names := [product.symbol or product.id for product in unanswered(asked, ids)]:
        more = f" and {len(names) - _NAMED:,} more" if names[_NAMED:] else ""
        log.info("Nothing for %s%s.", ", ".join(names[:_NAMED]), more)
    return table if all_terms else table.assign(run=str(provenance))

"""The tables of Xie et al. (2002), and Fmax by identity, from calls and known terms."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from kg.evaluation.result import labelled
from kg.graph.ontology.hierarchy import Hierarchy, binary
from kg.learning.metrics.cafa import best_points, cafa_curves
from kg.learning.metrics.scored_terms import best_of_each, keep, rows_of, values_at
from kg.proteins.go_engine.error_scores import acceptable_terms, in_aspect, judged
from kg.proteins.go_engine.levels import BANDS, bands_of

IDENTITY_BANDS = {
    "no hit": -1,
    "below 30%": 0,
    "30-50%": 30,
    "50-70%": 50,
    "70-90%": 70,
    "90-100%": 90,
}
LOD_BINS = np.array([2, 4, 6, 8, 10, 15, 20, 30, 50, 99])


def _aspects(truth: sparse.csr_array, hierarchy: Hierarchy) -> list[str]:
    return np.unique(hierarchy.aspects[truth.indices]).tolist()


def _best(scores: sparse.csr_array) -> sparse.csr_array:
    return keep(scores, best_of_each(rows_of(scores), scores.data, 1))


def accuracy(
    listed: sparse.csr_array, truth: sparse.csr_array, hierarchy: Hierarchy
) -> pd.DataFrame:
    """Table 4C. `on_path` also accepts a best term that is any ancestor or descendant."""
    rows = []
    for aspect in _aspects(truth, hierarchy):
        calls, known = (in_aspect(matrix, hierarchy, aspect) for matrix in (listed, truth))
        best, right = judged(_best(calls), acceptable_terms(known, hierarchy))
        above, below = _related(best, known, hierarchy)
        total, made = np.count_nonzero(np.diff(known.indptr)), max(best.nnz, 1)
        shares = best.nnz / total, right.sum() / made, (above | below).sum() / made
        rows.append((aspect, total, best.nnz, int(right.sum()), *shares))
    columns = ["aspect", "total", "predicted", "accurate", "coverage", "accuracy", "on_path"]
    return pd.DataFrame(rows, columns=columns)


def _related(
    terms: sparse.csr_array, others: sparse.csr_array, hierarchy: Hierarchy
) -> tuple[NDArray, NDArray]:
    """Whether each term is at or above one of its row's others, and whether at or below one."""
    rows, others = rows_of(terms), binary(others)
    above = values_at(binary(others @ hierarchy.ancestors), rows, terms.indices) > 0
    return above, hierarchy.ancestors[terms.indices].multiply(others[rows]).sum(axis=1) > 0


def by_level(
    calls: pd.DataFrame, listed: sparse.csr_array, truth: sparse.csr_array, hierarchy: Hierarchy
) -> pd.DataFrame:
    """Table 4B: the proteins annotated in each band of homology, and how accurately."""
    rows = []
    for aspect in _aspects(listed, hierarchy):
        inside = calls[hierarchy.aspects[calls.term] == aspect].drop_duplicates("query")
        bands = np.full(listed.shape[0], -1)
        bands[inside["query"]] = bands_of(inside.level.to_numpy())
        made, known = (in_aspect(matrix, hierarchy, aspect) for matrix in (listed, truth))
        best, right = judged(_best(made), acceptable_terms(known, hierarchy))
        for band, name in enumerate(BANDS):
            verdicts = right[bands[rows_of(best)] == band]
            rows.append(
                (aspect, name, np.sum(bands == band), verdicts.mean() if len(verdicts) else None)
            )
    return pd.DataFrame(rows, columns=["aspect", "level", "proteins", "accuracy"])


def comparison(
    listed: sparse.csr_array, truth: sparse.csr_array, hierarchy: Hierarchy
) -> pd.DataFrame:
    """Each curated term against the calls, and each best call against the curated terms."""
    rows = []
    for aspect in _aspects(truth, hierarchy):
        calls, known = (in_aspect(matrix, hierarchy, aspect) for matrix in (listed, truth))
        for name, terms, others in (
            ("curated terms", known, calls),
            ("best calls", _best(calls), known),
        ):
            above, below = _related(terms, others, hierarchy)
            exact = values_at(others, rows_of(terms), terms.indices) > 0
            alone = np.diff(others.indptr)[rows_of(terms)] == 0
            cases = np.select([exact, above, below, ~alone], range(4), 4)
            rows.append((name, aspect, *np.bincount(cases, minlength=5)))
    columns = ["counted", "aspect", "exact", "parent", "child", "incompatible", "no_counterpart"]
    return pd.DataFrame(rows, columns=columns)


def by_lod(
    scores: Mapping[str, sparse.csr_array], truth: sparse.csr_array, hierarchy: Hierarchy
) -> pd.DataFrame:
    """Figure 2: the accuracy of each text model's calls, from each LOD score to the next."""
    rows, acceptable = [], acceptable_terms(truth, hierarchy)
    for source, calls in scores.items():
        for aspect in _aspects(truth, hierarchy):
            made, right = judged(
                *(in_aspect(matrix, hierarchy, aspect) for matrix in (calls, acceptable))
            )
            bins = LOD_BINS[np.searchsorted(LOD_BINS, made.data, "right") - 1]
            rows += [
                (source, aspect, lod, np.sum(bins == lod), right[bins == lod].mean())
                for lod in np.unique(bins)
            ]
    return pd.DataFrame(rows, columns=["source", "aspect", "lod", "calls", "accuracy"])


def by_identity(
    scores: sparse.csr_array, truth: sparse.csr_array, hits: pd.DataFrame, hierarchy: Hierarchy
) -> pd.DataFrame:
    """CAFA's measures, without the roots, overall and by the identity of the best hit."""
    best = hits.drop_duplicates("query")
    identities = np.full(truth.shape[0], -1.0)
    identities[best["query"]] = best.identity
    bands = np.searchsorted(list(IDENTITY_BANDS.values()), identities, "right") - 1
    groups = {"all": bands >= 0} | {name: bands == band for band, name in enumerate(IDENTITY_BANDS)}
    tables = {
        name: best_points(cafa_curves(truth[inside], scores[inside], hierarchy))
        for name, inside in groups.items()
        if name == "all" or truth[inside].nnz
    }
    return labelled(tables, "identity").rename(columns={"genes": "proteins"})

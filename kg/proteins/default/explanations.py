"""Why the default method lists a term: the homolog, domain, name, paper or feature behind it."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from kg.graph.ontology.hierarchy import Hierarchy, binary
from kg.learning.metrics.scored_terms import keep, rows_of, score_matrix, values_at
from kg.proteins.default.signals import Signals
from kg.proteins.reference import Vocabularies
from kg.proteins.search.hits import MAX_HITS

ONLY_PRIOR = "frequent in related proteins and species"

SIMILAR_TEXT = 0.3
STRONG_RULE = 0.4
# How far the sequence's features must raise a term above its frequency to be named.
SEQUENCE_LIFT = 1.5


def explain(
    signals: Signals,
    chosen: sparse.csr_array,
    hierarchy: Hierarchy,
    vocabularies: Vocabularies,
    ids: Sequence[str],
    titles: Sequence[str],
) -> pd.DataFrame:
    """The calls of one block. `ids` and `titles` are those of the reference's proteins."""
    digest, hits, rows = signals.digest, signals.hits, rows_of(chosen)
    column_of = np.zeros(len(hierarchy), np.intp)
    column_of[digest.terms] = np.arange(len(digest.terms))
    columns = column_of[chosen.indices]
    labels = digest.labels["any"].terms

    def first(owners: NDArray, terms: sparse.csr_array) -> NDArray:
        return _first_with_term(owners, terms, rows, columns, chosen.shape[0])

    subjects = hits.subject.to_numpy()
    hit = first(hits["query"].to_numpy(), labels[subjects])
    identities = hits.identity.to_numpy()
    reasons = [(hit, lambda at: f"homolog {titles[subjects[at]]}, {identities[at]:.0f}% identical")]

    xrefs = [xref for protein in signals.proteins for xref in protein.xrefs]
    owners = np.repeat(np.arange(chosen.shape[0]), [len(p.xrefs) for p in signals.proteins])
    xref = first(owners, _implied(xrefs, signals, hierarchy, vocabularies))
    reasons.append((xref, xrefs.__getitem__))

    def alike(kind: str) -> NDArray:
        """The most similar reference protein that has the term, or -1."""
        near = keep(signals.neighbours[kind], signals.neighbours[kind].data >= SIMILAR_TEXT)
        places = near.indices[np.lexsort((near.indices, -near.data, rows_of(near)))]
        return np.append(places, np.int64(-1))[first(rows_of(near), labels[places])]

    by_name, by_papers = alike("name"), alike("paper")
    reasons.append((by_name, lambda at: f"named like {titles[at]}"))
    reasons.append((by_papers, lambda at: f"papers like those on {titles[at]}"))

    lifted = signals.shares["sequence"] > SEQUENCE_LIFT * signals.shares["prior trusted"] + 0.05
    shape = chosen.shape[0], len(digest.terms)
    features = score_matrix(signals.rows[lifted], signals.columns[lifted], lifted[lifted], shape)
    reasons.append((np.where(_at(features, rows, columns), 0, -1), lambda at: "sequence features"))

    # A term that the homolog or a domain supports needs no weaker source in with/from.
    supported = (hit >= 0) | (xref >= 0)
    sources = [(hit, lambda at: ids[subjects[at]]), (xref, xrefs.__getitem__)]
    sources += [(np.where(supported, -1, found), ids.__getitem__) for found in (by_name, by_papers)]
    return pd.DataFrame(
        {
            "query": rows,
            "term": chosen.indices,
            "score": chosen.data,
            "evidence": _joined(reasons, "; ", ONLY_PRIOR),
            "with_from": _joined(sources, "|", ""),
            "hit": np.append(hits.index, -1)[hit],
        }
    )


def _implied(
    xrefs: Sequence[str], signals: Signals, hierarchy: Hierarchy, vocabularies: Vocabularies
) -> sparse.csr_array:
    """Cross-references by the terms that a mapping or a strong rule gives them."""
    digest = signals.digest
    singly = [[xref] for xref in xrefs]
    rules = digest.neighbours["xref"].vocabulary.matrix(singly) @ digest.rules["xref any"]
    mapped = vocabularies.translate(singly, len(hierarchy)) @ hierarchy.ancestors
    return binary(keep(rules, rules.data >= STRONG_RULE) + mapped[:, digest.terms])


def _at(matrix: sparse.csr_array, rows: NDArray, columns: NDArray) -> NDArray:
    matrix.sort_indices()
    return values_at(matrix, rows, columns)


def _first_with_term(
    owners: NDArray, terms: sparse.csr_array, rows: NDArray, columns: NDArray, count: int
) -> NDArray:
    """For each row and column, the first of that row's items that has the term, or -1.

    Items are sorted by owner. Each weighs a quarter of the one before, so the size of a sum of
    weights tells the first of them.
    """
    starts = np.searchsorted(owners, np.arange(count + 1))
    ranks = np.arange(len(owners)) - starts[owners]
    weights = np.where(ranks < 5 * MAX_HITS, 0.25 ** np.minimum(ranks, 5 * MAX_HITS), 0)
    items = sparse.csr_array((weights, np.arange(len(owners)), starts), (count, len(owners)))
    sums = _at(items @ terms, rows, columns)
    return np.where(sums > 0, starts[rows] + (1 - np.frexp(sums)[1]) // 2, -1)


def _joined(
    parts: Sequence[tuple[NDArray, Callable[[int], str]]], separator: str, otherwise: str
) -> NDArray:
    """Each row's texts, worded once for each combination that occurs."""
    codes = np.zeros(len(parts[0][0]), np.int64)
    for found, _ in parts:
        codes = pd.factorize(codes * (found.max(initial=0) + 2) + found + 1)[0]
    examples = np.unique(codes, return_index=True)[1]
    worded = [
        [word(at) if at >= 0 else "" for at in found[examples].tolist()] for found, word in parts
    ]
    texts = [
        separator.join(dict.fromkeys(filter(None, some))) or otherwise
        for some in zip(*worded, strict=True)
    ]
    return np.array(texts, object)[codes]

"""Why the default method lists a term: the homolog, domain, name, paper or feature behind it."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from kg.graph.ontology.hierarchy import Hierarchy, binary
from kg.learning.metrics.scored_terms import keep, rows_of, values_at
from kg.proteins.default.signals import SOURCES, Candidates, Signals
from kg.proteins.reference import Vocabularies
from kg.proteins.search.hits import MAX_HITS

ONLY_PRIOR, ONLY_SEQUENCE = "frequent in related proteins and species", "sequence features"
UNSUPPORTED = (ONLY_PRIOR, ONLY_SEQUENCE)

# The least share of a score that a source must account for to be named.
LEAST_EFFECT = 0.1
SIMILAR_TEXT = 0.3
# Beside a homolog, or against homologs that all lack a term, a name must be nearly the same.
SAME_NAME = 0.6
STRONG_RULE = 0.4
# How far the sequence's features must raise a term above its frequency to be named.
SEQUENCE_LIFT = 1.5
MOST_OF_LENGTH = 0.7

_BITS = {source: 1 << place for place, source in enumerate([*SOURCES, "sequence"][::-1])}
_CAVEATS = (
    "",
    " (by inference or a screen)",
    " (most homologs lack it)",
    " (by inference or a screen, and most homologs lack it)",
)


def movers(
    candidates: Candidates, scores: NDArray, score: Callable[[Candidates], NDArray]
) -> NDArray:
    """For each candidate, a bit for each source that raised its score.

    A source's effect is the mean of what is lost without it and what it adds by itself, so that
    two sources that agree do not hide each other.
    """
    shares = candidates.shares
    bare = score(candidates.without(SOURCES))
    moved = _BITS["sequence"] * (
        shares["sequence"] > SEQUENCE_LIFT * shares["prior trusted"] + 0.05
    )
    for source, names in SOURCES.items():
        places = np.flatnonzero(sum(shares[name] for name in names))
        some, whole = candidates.at(places), scores[places]
        lost = whole - score(some.without([source]))
        added = score(some.without(SOURCES.keys() - {source})) - bare[places]
        moved[places] += _BITS[source] * ((lost + added) / 2 >= LEAST_EFFECT * whole)
    return moved


def explain(
    signals: Signals,
    chosen: sparse.csr_array,
    moved: NDArray,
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

    def terms_of(owners: NDArray, places: NDArray, kind: str = "any") -> sparse.csr_array:
        return signals.exclusions.implied(owners, digest.labels[kind].direct[places])

    def first(source: str, owners: NDArray, terms: sparse.csr_array) -> NDArray:
        found = _first_with_term(owners, terms, rows, columns, chosen.shape[0])
        return np.where(moved & _BITS[source], found, -1)

    queries, subjects = hits["query"].to_numpy(), hits.subject.to_numpy()
    hit = first("homolog", queries, terms_of(queries, subjects))
    agreeing = _at(signals.votes["closest any"], rows, columns)
    caveats, cited = 2 * (agreeing < 0.5), hit >= 0
    caveats[cited] += _at(digest.labels["trusted"].terms, subjects[hit[cited]], columns[cited]) == 0
    homolog = cache(_homolog_wording(signals, titles))
    reasons = [
        (
            np.where(cited, hit * len(_CAVEATS) + caveats, -1),
            lambda code: homolog(code // len(_CAVEATS)) + _CAVEATS[code % len(_CAVEATS)],
        )
    ]

    xrefs = [xref for protein in signals.proteins for xref in protein.xrefs]
    owners = np.repeat(np.arange(chosen.shape[0]), [len(p.xrefs) for p in signals.proteins])
    xref = first("xref", owners, _implied(xrefs, owners, signals, hierarchy, vocabularies))
    reasons.append((xref, xrefs.__getitem__))

    def alike(kind: str, least: NDArray | float) -> NDArray:
        """The most similar reference protein that has the term, or -1."""
        near = keep(signals.neighbours[kind], signals.neighbours[kind].data >= SIMILAR_TEXT)
        words = digest.neighbours[kind].shared(signals.bags[kind], rows_of(near), near.indices)
        near = keep(near, (words > 1) | (near.data >= SAME_NAME))
        order = np.lexsort((near.indices, -near.data, rows_of(near)))
        found = first(kind, rows_of(near), terms_of(rows_of(near), near.indices[order]))
        places = np.append(near.indices[order], np.int64(-1))[found]
        return np.where(np.append(near.data[order], 0)[found] >= least, places, -1)

    contradicted = np.isin(rows, queries) & (agreeing == 0)
    by_name = alike("name", np.where(contradicted | cited, SAME_NAME, SIMILAR_TEXT))
    by_papers = alike("paper", SIMILAR_TEXT)
    reasons.append((by_name, lambda at: f"named like {titles[at]}"))
    reasons.append((by_papers, lambda at: f"papers like those on {titles[at]}"))

    # A term that the homolog or a domain supports needs no weaker source in with/from.
    supported = cited | (xref >= 0)
    sources = [(hit, lambda at: ids[subjects[at]]), (xref, xrefs.__getitem__)]
    sources += [(np.where(supported, -1, found), ids.__getitem__) for found in (by_name, by_papers)]
    unexplained = ~supported & (by_name < 0) & (by_papers < 0)
    by_sequence = np.where(unexplained & (moved & _BITS["sequence"] > 0), 0, -1)
    reasons.append((by_sequence, lambda at: ONLY_SEQUENCE))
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


def _homolog_wording(signals: Signals, titles: Sequence[str]) -> Callable[[int], str]:
    """An identity would mislead without the length of a short alignment."""
    queries, subjects, identities, lengths = (
        signals.hits[name].tolist() for name in ("query", "subject", "identity", "length")
    )

    def word(at: int) -> str:
        own, other = (
            len(signals.proteins[queries[at]].sequence),
            signals.digest.lengths[subjects[at]],
        )
        is_partial = lengths[at] < MOST_OF_LENGTH * max(own, other)
        extent = f" over {lengths[at]} residues" if is_partial else ""
        return f"homolog {titles[subjects[at]]}, {identities[at]:.0f}% identical{extent}"

    return word


def _implied(
    xrefs: Sequence[str],
    owners: NDArray,
    signals: Signals,
    hierarchy: Hierarchy,
    vocabularies: Vocabularies,
) -> sparse.csr_array:
    """Cross-references by the terms that a mapping or a strong rule gives them."""
    digest = signals.digest
    singly = [[xref] for xref in xrefs]
    rules = digest.neighbours["xref"].vocabulary.matrix(singly) @ digest.rules["xref any"]
    strengths = rules.data * signals.possible[owners[rows_of(rules)], rules.indices]
    mapped = vocabularies.translate(singly, len(hierarchy))[:, digest.terms]
    return binary(
        keep(rules, strengths >= STRONG_RULE) + signals.exclusions.implied(owners, mapped)
    )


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

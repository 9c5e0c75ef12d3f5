"""Which terms a list of genes has more, or less, often than its background."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from kg.analysis.statistics import false_discovery_rate, fisher
from kg.analysis.term_table import gene_names, term_table, without_roots
from kg.graph.annotations.matrix import AnnotationMatrix
from kg.graph.ontology.hierarchy import Hierarchy, row_of
from kg.learning.term_sets import Places, sizes

SAME_GENES = 0.5
# A term many times larger is too vague to stand for its descendant.
MOST_BROADER = 10


class GeneList(NamedTuple):
    """Rows of the annotation matrix. `size` also counts members that have no row."""

    rows: Places
    size: int


def enrichment_table(
    annotations: AnnotationMatrix,
    study: GeneList,
    background: GeneList,
    terms: Places,
    *,
    alternative: str = "two-sided",
    alpha: float = 0.05,
) -> pd.DataFrame:
    """Every one of `terms` that the background has: enriched ones first, then by p."""
    in_background = annotations.propagated[background.rows].T.tocsr()
    terms = terms[sizes(in_background)[terms] > 0]
    in_study = annotations.propagated[study.rows].T.tocsr()
    hits, marked = sizes(in_study)[terms], sizes(in_background)[terms]
    p = fisher(hits, marked, study.size, background.size, alternative)
    enriched = hits.astype(np.int64) * background.size > marked.astype(np.int64) * study.size
    # Among terms with the same genes, the most specific comes first and stands for the rest.
    order = np.lexsort((-sizes(annotations.hierarchy.ancestors)[terms], p, ~enriched))
    terms, hits, marked = terms[order], hits[order], marked[order]
    p, enriched = p[order], enriched[order]
    fdr = false_discovery_rate(p)

    table = term_table(annotations.hierarchy, terms)
    significant = significant_rows(table.assign(fdr=fdr), alpha).index.to_numpy()
    heads = np.arange(len(terms))
    members = annotations.propagated[:, terms[significant]].T.tocsr()
    largest_p = alpha * len(significant) / max(1, len(terms))
    folder = _Folder(annotations.hierarchy, members, study, background, largest_p)
    heads[significant] = significant[folder.heads(terms[significant], enriched[significant])]

    ids, names = annotations.hierarchy.terms, np.array(gene_names(annotations), object)[study.rows]
    expected = marked * (study.size / background.size)
    return table.assign(
        direction=np.where(enriched, "enriched", np.where(hits < expected, "depleted", "even")),
        study=hits,
        study_size=study.size,
        background=marked,
        background_size=background.size,
        fold=hits / expected,
        p=p,
        fdr=fdr,
        folded_into=["" if head == row else ids[terms[head]] for row, head in enumerate(heads)],
        genes=[",".join(sorted(names[row_of(in_study, term)])) for term in terms],
    )


def significant_rows(table: pd.DataFrame, alpha: float) -> pd.DataFrame:
    """Without GO's roots, whose excess only says that the list is well studied."""
    return without_roots(table[table.fdr <= alpha])


def fold_rows(table: pd.DataFrame) -> pd.DataFrame:
    """Only the terms that stand for themselves, each listing those that it stands for."""
    folded = table.groupby("folded_into").term.agg(",".join)
    kept = table[table.folded_into == ""].rename(columns={"folded_into": "folded"})
    return kept.assign(folded=[folded.get(term, "") for term in kept.term])


class _Folder:
    """Finds, for each significant term in turn, an earlier one that says the same thing.

    That is one of its aspect and direction that is a relative with mostly the same genes, or that
    accounts for it. An ancestor, or an unrelated term with mostly the same genes, is accounted
    for if it is not significant outside the other's genes; a descendant, if not among them.
    """

    def __init__(
        self,
        hierarchy: Hierarchy,
        members: sparse.csr_array,
        study: GeneList,
        background: GeneList,
        largest_p: float,
    ) -> None:
        self._hierarchy, self._largest_p = hierarchy, largest_p
        self._in_study, self._in_background = members[:, study.rows], members[:, background.rows]
        self._drawn, self._total = study.size, background.size

    def heads(self, terms: Places, enriched: NDArray[np.bool_]) -> Places:
        places = np.arange(len(terms))
        heads, aspects = places.copy(), self._hierarchy.aspects[terms]
        above = self._hierarchy.ancestors[terms][:, terms]
        below = above.T.tocsr()
        hits, marked = sizes(self._in_study), sizes(self._in_background)
        for head, up in enumerate(enriched):
            if heads[head] != head:
                continue
            same_kind = (aspects == aspects[head]) & (enriched == up)
            free = same_kind & (heads == places) & (places > head)
            side, own_hits, own_marked = "greater" if up else "less", hits[head], marked[head]
            both_hit, both_marked = (
                (genes @ genes[[head]].toarray()[0]).astype(int)
                for genes in (self._in_study, self._in_background)
            )
            shared, size = (both_hit, hits) if up else (both_marked, marked)
            alike = shared >= SAME_GENES * (size + size[head] - shared)
            wider = np.isin(places, row_of(above, head))
            narrower = np.isin(places, row_of(below, head))
            redundant = alike & (wider | narrower)

            apart = free & (wider | alike) & ~redundant
            rest = self._drawn - own_hits, self._total - own_marked
            outside = fisher((hits - both_hit)[apart], (marked - both_marked)[apart], *rest, side)
            redundant[apart] = outside > self._largest_p
            within = free & narrower & ~redundant & (marked * MOST_BROADER >= own_marked)
            inside = fisher(hits[within], marked[within], own_hits, own_marked, side)
            redundant[within] = inside > self._largest_p
            heads[free & redundant] = head
        return heads

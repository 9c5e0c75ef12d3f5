"""Genes summed up under a few broad terms."""

import numpy as np
import pandas as pd
from scipy import sparse

from kg.analysis.term_table import term_table
from kg.graph.annotations.matrix import AnnotationMatrix
from kg.graph.ontology.hierarchy import Hierarchy, binary, row_of
from kg.learning.metrics.scored_terms import rows_of
from kg.learning.term_sets import Places, aspect_members, sizes


def major_terms(hierarchy: Hierarchy, depth: int = 1) -> Places:
    """The terms that are at most `depth` steps below a root, without the roots."""
    roots = sizes(hierarchy.ancestors) == 1
    reached = roots
    for _ in range(min(depth, sizes(hierarchy.ancestors).max(initial=0))):
        reached = reached | (hierarchy.parents @ reached > 0)
    return np.flatnonzero(reached & ~roots)


def slim_counts(annotations: AnnotationMatrix, genes: Places, slim: Places) -> pd.DataFrame:
    """Genes at or below each slim term, as in Figure 4 of Xie et al. (2002).

    `share` is of the genes that have any term in that aspect.
    """
    hierarchy = annotations.hierarchy
    members = annotations.propagated[genes][:, slim].T.tocsr()
    names = [annotations.symbols[gene] or annotations.genes[gene] for gene in genes]
    symbols = np.unique(names, return_inverse=True)[1]
    present, aspect = aspect_members(annotations)
    totals = present[genes].sum(axis=0)[aspect[slim]]
    table = term_table(hierarchy, slim).assign(
        genes=sizes(members),
        symbols=[len(np.unique(symbols[row_of(members, row)])) for row in range(len(slim))],
        share=sizes(members) / np.maximum(totals, 1),
    )
    return table.sort_values(["aspect", "genes", "term"], ascending=[True, False, True])


def nearest_slim_terms(hierarchy: Hierarchy, slim: Places) -> sparse.csr_array:
    """Term by slim term: the most specific slim terms at or above each term."""
    above = hierarchy.ancestors[:, slim]
    among = above[slim]
    return binary(above - above @ binary(among - among.T))


def slim_mapping(annotations: AnnotationMatrix, genes: Places, slim: Places) -> pd.DataFrame:
    """For each gene, the nearest slim terms of each of its annotations."""
    mapped = binary(annotations.direct[genes] @ nearest_slim_terms(annotations.hierarchy, slim))
    rows = genes[rows_of(mapped)]
    table = term_table(annotations.hierarchy, slim).iloc[mapped.indices]
    table.insert(0, "gene", [annotations.genes[row] for row in rows])
    table.insert(1, "symbol", [annotations.symbols[row] for row in rows])
    return table

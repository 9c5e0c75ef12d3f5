"""How the analyses name terms and genes in their tables."""

from collections import Counter

import pandas as pd

from kg.graph.annotations.matrix import AnnotationMatrix
from kg.graph.ontology.hierarchy import Hierarchy
from kg.learning.term_sets import Places
from kg.vocab import ROOTS


def term_table(hierarchy: Hierarchy, terms: Places) -> pd.DataFrame:
    """The columns `term`, `label` and `aspect`."""
    rows = [(hierarchy.terms[t], hierarchy.labels[t], str(hierarchy.aspects[t])) for t in terms]
    return pd.DataFrame(rows, columns=["term", "label", "aspect"])


def without_roots(table: pd.DataFrame) -> pd.DataFrame:
    return table[~table.term.isin(ROOTS.values())]


def gene_names(annotations: AnnotationMatrix) -> list[str]:
    """Each gene's symbol where that names it alone, and otherwise its id."""
    uses = Counter(annotations.symbols)
    pairs = zip(annotations.genes, annotations.symbols, strict=True)
    return [symbol if symbol and uses[symbol] == 1 else gene for gene, symbol in pairs]

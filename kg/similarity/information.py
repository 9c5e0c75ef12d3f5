"""Information content: -ln of the share of genes, or of terms, at or below a term."""

import numpy as np
from numpy.typing import NDArray

from kg.graph.annotations.matrix import AnnotationMatrix
from kg.graph.ontology.hierarchy import Hierarchy
from kg.learning.term_sets import aspect_members


def gene_counts(annotations: AnnotationMatrix) -> NDArray[np.intp]:
    """Distinct genes at or below each term."""
    return np.bincount(annotations.propagated.indices, minlength=len(annotations.hierarchy))


def descendant_counts(hierarchy: Hierarchy) -> NDArray[np.intp]:
    """Terms at or below each term."""
    return np.bincount(hierarchy.ancestors.indices, minlength=len(hierarchy))


def annotation_content(annotations: AnnotationMatrix) -> NDArray[np.float64]:
    """-ln(genes at or below the term / genes in its aspect); infinite for a term without genes."""
    present, aspect = aspect_members(annotations)
    return _content(gene_counts(annotations), present.sum(axis=0)[aspect])


def descendant_content(hierarchy: Hierarchy) -> NDArray[np.float64]:
    """-ln((1 + descendants) / terms in the aspect), as in Tao et al. (2007)."""
    _, aspect, sizes = np.unique(hierarchy.aspects, return_inverse=True, return_counts=True)
    return _content(descendant_counts(hierarchy), sizes[aspect])


def _content(counts: NDArray[np.intp], totals: NDArray[np.intp]) -> NDArray[np.float64]:
    return np.log(np.divide(totals, counts, out=np.full(len(counts), np.inf), where=counts > 0))

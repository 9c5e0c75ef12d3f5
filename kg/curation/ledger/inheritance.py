"""The inheritance constraint: a yes holds for all below it, a no for all above it.

Answers and labels are arrays over a hierarchy's terms. `answers` hold what a curator decided,
and `labels` what follows from that.
"""

import numpy as np
from numpy.typing import NDArray

from kg.graph.ontology.hierarchy import Hierarchy, row_of

Labels = NDArray[np.int8]
Places = NDArray[np.intp]

YES, NO, UNSURE, UNREAD = 1, -1, 2, 0
CODES = {"yes": YES, "no": NO, "unsure": UNSURE}
WORDS = {YES: "yes", NO: "no", UNSURE: "unsure", UNREAD: ""}


def settle(hierarchy: Hierarchy, answers: Labels) -> Labels:
    """The labels that consistent answers imply. An inherited label outranks "unsure"."""
    labels = answers.copy()
    labels[hierarchy.descendants @ (answers == NO).astype(np.float32) > 0] = NO
    labels[hierarchy.ancestors @ (answers == YES).astype(np.float32) > 0] = YES
    return labels


def reach(hierarchy: Hierarchy, term: int, answer: int) -> NDArray[np.int32]:
    """The terms that a yes or a no holds for, the term among them."""
    return row_of(hierarchy.descendants if answer == YES else hierarchy.ancestors, term)


def ancestor_counts(hierarchy: Hierarchy, terms: NDArray[np.int32]) -> NDArray[np.int32]:
    """The more ancestors a term has, the more specific it is."""
    ends = hierarchy.ancestors.indptr
    return ends[terms + 1] - ends[terms]


def contradictions(hierarchy: Hierarchy, yes: Places, no: Places) -> list[tuple[int, int]]:
    """Each pair of a yes and a no at or below it."""
    upper, lower = hierarchy.descendants[yes][:, no].nonzero()
    return sorted(zip(yes[upper].tolist(), no[lower].tolist(), strict=True))


def is_open(labels: Labels) -> NDArray[np.bool_]:
    """Which terms are neither yes nor no."""
    return (labels != YES) & (labels != NO)


def highest(hierarchy: Hierarchy, chosen: NDArray[np.bool_]) -> Places:
    """The chosen terms that have no chosen parent."""
    return np.flatnonzero(chosen & (hierarchy.parents @ chosen.astype(np.float32) == 0))

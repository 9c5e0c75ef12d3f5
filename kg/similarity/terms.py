"""Similarity between terms, which are given by their places in a hierarchy."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from kg.errors import InputError
from kg.graph.ontology.hierarchy import Hierarchy, row_of
from kg.learning.metrics.scored_terms import rows_of
from kg.learning.term_sets import Places, Scores, overlap, ratio, sizes, used_terms
from kg.similarity.wang import contributions, edge_weights

CONTENT_MEASURES = ("lin", "resnik", "jiang-conrath", "simrel")
MEASURES = (*CONTENT_MEASURES, "wang", "jaccard")

_STRIP_CELLS = 1 << 16
_PAIRS_AT_ONCE = 1 << 15


class TermSimilarity:
    """One measure over one hierarchy. Holds only arrays, so it travels to workers cheaply.

    `content` is each term's information content, which Wang and Jaccard do without. `weights`
    overrides Wang's weights by relation. Terms of different aspects score 0, and so does a
    pair for which the measure is undefined. A term scores 1 with itself, except by Resnik and
    SimRel, which say how informative it is.
    """

    def __init__(
        self,
        hierarchy: Hierarchy,
        content: Scores | None = None,
        measure: str = "lin",
        weights: Mapping[str, float] | None = None,
    ) -> None:
        if measure not in MEASURES:
            raise InputError(f"There is no measure {measure!r}. Use one of {', '.join(MEASURES)}.")
        if content is None and measure in CONTENT_MEASURES:
            raise InputError(f"The measure {measure} needs each term's information content.")
        self.measure = measure
        self.content = np.asarray(np.zeros(len(hierarchy)) if content is None else content, "f4")
        self.aspects = np.unique(hierarchy.aspects, return_inverse=True)[1].astype(np.int16)
        self.ancestors = hierarchy.ancestors
        self._parents = edge_weights(hierarchy, weights) if measure == "wang" else hierarchy.parents

    def table(self, rows: ArrayLike, columns: ArrayLike | None = None) -> Scores:
        """Every row term against every column term, in float32."""
        first = np.asarray(rows, np.intp)
        second = first if columns is None else np.asarray(columns, np.intp)
        if self.measure in CONTENT_MEASURES:
            distinct, order = np.unique(first, return_inverse=True)
            shared = self._best_ancestor_content(distinct, second)
            shared = shared if np.array_equal(distinct, first) else shared[order]
            own, other = self.content[first], self.content[second]
        else:
            above, other_above = self._profiles(first), self._profiles(second)
            shared = overlap(above, self.ancestors[second])
            if self.measure == "wang":
                shared += overlap(self.ancestors[first], other_above)
            own, other = _totals(above), _totals(other_above)
        step = max(1, _STRIP_CELLS // max(1, len(second)))
        for start in range(0, len(first), step):
            strip = slice(start, start + step)
            self._finish(shared[strip], own[strip, None] + other, first[strip, None], second)
        return shared

    def pairs(self, first: ArrayLike, second: ArrayLike) -> Scores:
        """Each term of `first` against the term at the same place in `second`."""
        left, right = np.asarray(first, np.intp), np.asarray(second, np.intp)
        result = np.empty(len(left), np.float32)
        for start in range(0, len(left), _PAIRS_AT_ONCE):
            part = slice(start, start + _PAIRS_AT_ONCE)
            result[part] = self._pairs(left[part], right[part])
        return result

    def _pairs(self, first: Places, second: Places) -> Scores:
        above, other_above = self._profiles(first), self._profiles(second)
        common = above.multiply(self.ancestors[second]).tocsr()
        if self.measure in CONTENT_MEASURES:
            shared = np.zeros(len(first), np.float32)
            np.maximum.at(shared, rows_of(common), finite(self.content)[common.indices])
            both = self.content[first] + self.content[second]
        else:
            shared, both = _totals(common), _totals(above) + _totals(other_above)
            if self.measure == "wang":
                shared += _totals(other_above.multiply(self.ancestors[first]))
        self._finish(shared, both, first, second)
        return shared

    def _finish(self, shared: Scores, both: Scores, first: Places, second: Places) -> None:
        """Turn what two terms share, and the sum of what each has, into the measure, in place."""
        if self.measure == "resnik":
            return
        if self.measure == "simrel":
            shared *= -2 * np.expm1(-shared)
            ratio(shared, both)
            return
        if self.measure == "lin":
            shared += shared
            ratio(shared, both)
        elif self.measure == "jiang-conrath":
            np.divide(self.aspects[first] == self.aspects[second], both - 2 * shared + 1, shared)
        else:
            ratio(shared, both - shared if self.measure == "jaccard" else both)
        shared[first.astype(np.int32) == second.astype(np.int32)] = 1

    def _profiles(self, terms: Places) -> sparse.csr_array:
        """Each term's ancestors, weighted as the measure weights them."""
        above = self.ancestors[terms]
        return contributions(terms, above, self._parents) if self.measure == "wang" else above

    def _best_ancestor_content(self, rows: Places, columns: Places) -> Scores:
        """The content of the most informative common ancestor, filled in from the roots down.

        A term shares with a column the best that its parents do, or itself if it is above it.
        """
        table = np.empty((len(rows), len(columns)), np.float32)
        needed = used_terms(self.ancestors[rows])
        depth = sizes(self.ancestors)
        needed = needed[np.argsort(depth[needed], kind="stable")]
        below = self.ancestors[columns][:, needed].T.tocsr()
        below_columns = below.indices.astype(np.intp)
        parents = self._parents[needed]
        children = needed[rows_of(parents)]
        cyclic = set(children[depth[parents.indices] == depth[children]])
        targets = dict(zip(rows.tolist(), table, strict=True))
        filled: dict[int, Scores] = {}
        parent_list = parents.indices.tolist()
        for term, content, (first, last), (start, stop) in zip(
            needed.tolist(),
            finite(self.content)[needed].tolist(),
            pairwise(parents.indptr.tolist()),
            pairwise(below.indptr.tolist()),
            strict=True,
        ):
            above = parent_list[first:last]
            if term in cyclic:
                above = [a for a in row_of(self.ancestors, term) if depth[a] < depth[term]]
            if term not in targets and len(above) == 1 and not (content and stop > start):
                filled[term] = filled[above[0]]
                continue
            row = filled[term] = targets[term] if term in targets else np.empty(len(columns), "f4")
            if len(above) > 1:
                np.maximum(filled[above[0]], filled[above[1]], out=row)
                for parent in above[2:]:
                    np.maximum(row, filled[parent], out=row)
            else:
                row[:] = filled[above[0]] if above else 0
            if content:
                row[below_columns[start:stop]] = content
        return table


def finite(content: Scores) -> Scores:
    """Information content with 0 for the terms that have none."""
    return np.where(np.isfinite(content), content, 0)


def _totals(profiles: sparse.csr_array) -> Scores:
    return profiles @ np.ones(profiles.shape[1], np.float32)

"""The one closure: a SPARQL property path over direct edges, turned into a sparse matrix."""

from collections.abc import Sequence

import numpy as np
import pyoxigraph as ox
from scipy import sparse

from kg.errors import InputError
from kg.graph.ontology.hierarchy import ones
from kg.store.sparql import text as sparql_text
from kg.store.sparql.query_files import query_text

# A closure grows with the square of the depth. These limits keep it linear in the terms.
MAX_LEVELS = 1_000
MAX_MEAN_ANCESTORS = 200
FREE_PAIRS = 1_000_000

_UP = "<x:up>"
_ADVICE = "Check its edges, follow fewer relations, or load a part of it."


class ClosureLimitError(InputError):
    """The terms have too many ancestors to list them all."""


def closure(edges: Sequence[tuple[int, int]], size: int) -> sparse.csr_array:
    """Row `t` holds `t` and all that edges lead to from it. Cycles are harmless.

    The path runs on a copy of the edges in memory, six times quicker than on disk.
    """
    if _is_too_deep(edges, size):
        raise ClosureLimitError(
            f"The ontology is more than {MAX_LEVELS:,} levels deep, counting every term of a "
            f"cycle, which is the limit for this job. {_ADVICE}"
        )
    scratch = ox.Store()
    lines = "".join(f"<x:{term}> {_UP} <x:{parent}> .\n" for term, parent in edges)
    scratch.load(lines, ox.RdfFormat.N_TRIPLES, lenient=True)
    most = max(FREE_PAIRS, MAX_MEAN_ANCESTORS * size)
    solutions = scratch.query(
        f"{sparql_text.follow(query_text('closure'), [_UP])} LIMIT {most + 1}"
    )
    assert isinstance(solutions, ox.QuerySolutions)
    rows = (solutions.serialize(format=ox.QueryResultsFormat.CSV) or b"").partition(b"\n")[2]
    if rows.count(b"\n") > most:
        raise ClosureLimitError(
            f"The ontology's terms have more than {MAX_MEAN_ANCESTORS} ancestors each on average, "
            f"which is the limit for this job. {_ADVICE}"
        )
    numbers = np.fromstring(rows.replace(b",", b" ").translate(None, b"x:"), np.int32, sep=" ")
    own = np.arange(size)
    return ones(np.r_[own, numbers[0::2]], np.r_[own, numbers[1::2]], (size, size))


def _is_too_deep(edges: Sequence[tuple[int, int]], size: int) -> bool:
    """Whether some way up passes over `MAX_LEVELS` terms. One that meets a cycle passes it all."""
    if size <= MAX_LEVELS:
        return False
    # It brings in SciPy's linear algebra, which a job with a cached closure has no use for.
    from scipy.sparse.csgraph import connected_components

    terms, parents = np.array(edges, np.int32).reshape(-1, 2).T
    _, cycle = connected_components(ones(terms, parents, (size, size)), connection="strong")
    leaves_cycle = cycle[terms] != cycle[parents]
    lower, upper = cycle[terms[leaves_cycle]], cycle[parents[leaves_cycle]]
    members = np.bincount(cycle)
    levels = members.copy()
    while levels.max() <= MAX_LEVELS:
        through = members[lower] + levels[upper]
        if (through <= levels[lower]).all():
            return False
        np.maximum.at(levels, lower, through)
    return True

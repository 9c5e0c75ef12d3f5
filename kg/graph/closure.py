"""The one closure: a SPARQL property path over direct edges, turned into a sparse matrix."""

from collections.abc import Sequence

import numpy as np
import pyoxigraph as ox
from scipy import sparse

from kg.graph.hierarchy import ones
from kg.store import sparql_text
from kg.store.query_files import query_text

_UP = "<x:up>"


def closure(edges: Sequence[tuple[int, int]], size: int) -> sparse.csr_array:
    """Row `t` holds `t` and all that edges lead to from it. Cycles are harmless.

    The path runs on a copy of the edges in memory, six times quicker than on disk.
    """
    scratch = ox.Store()
    lines = "".join(f"<x:{term}> {_UP} <x:{parent}> .\n" for term, parent in edges)
    scratch.load(lines, ox.RdfFormat.N_TRIPLES, lenient=True)
    solutions = scratch.query(sparql_text.follow(query_text("closure"), [_UP]))
    assert isinstance(solutions, ox.QuerySolutions)
    rows = (solutions.serialize(format=ox.QueryResultsFormat.CSV) or b"").partition(b"\n")[2]
    numbers = np.fromstring(rows.replace(b",", b" ").translate(None, b"x:"), np.int32, sep=" ")
    own = np.arange(size)
    return ones(np.r_[own, numbers[0::2]], np.r_[own, numbers[1::2]], (size, size))

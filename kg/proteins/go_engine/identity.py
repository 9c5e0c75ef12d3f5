"""GO Engine's global identity: Needleman-Wunsch with BLOSUM62, by Opal's SIMD aligner."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kg.learning.blocks import run_blocks
from kg.proteins.search.batches import searchable

GAP_OPEN, GAP_EXTEND = 11, 1
# Tracing an alignment back costs ten times as much as scoring it. So scores are multiplied by
# this, and each column to be counted adds 1: the count is then the remainder of the score.
SCALE = 8192
QUERIES_A_BLOCK = 200

Task = tuple[str, list[str]]


def global_identities(
    sequences: Sequence[str], first: NDArray, second: NDArray, floor: float = 0
) -> NDArray:
    """Percent of the alignment's columns, gaps included, that score zero or more.

    Pairs should be grouped by `first`. A pair that cannot reach `floor` percent gets 0, and so
    does one in which both sequences have over 8,191 residues.
    """
    lengths = np.array([len(residues) for residues in sequences])
    shorter, longer = np.sort([lengths[first], lengths[second]], axis=0)
    pairs = np.flatnonzero((100 * shorter >= floor * longer) & (shorter < SCALE))
    bounds = [*np.flatnonzero(np.diff(first[pairs], prepend=-1)), len(pairs)]
    tasks = [
        (sequences[first[pairs[start]]], [sequences[other] for other in second[pairs[start:stop]]])
        for start, stop in pairwise(bounds)
    ]
    blocks = [tasks[at : at + QUERIES_A_BLOCK] for at in range(0, len(tasks), QUERIES_A_BLOCK)]
    identities = np.zeros(len(first))
    identities[pairs] = [
        value for block in run_blocks(_block, blocks, "Aligning") for value in block
    ]
    return np.where(identities >= floor, identities, 0)


@cache
def _aligners() -> list[Any]:
    """One counts the columns that score zero or more, the other all without a gap."""
    from pyopal import Aligner
    from scoring_matrices import ScoringMatrix

    blosum = ScoringMatrix.from_name("BLOSUM62")
    scores = np.array(blosum)
    matrices = (
        ScoringMatrix(scores * SCALE + counted, alphabet=blosum.alphabet)
        for counted in (scores >= 0, 1)
    )
    gaps = {"gap_open": GAP_OPEN * SCALE, "gap_extend": GAP_EXTEND * SCALE}
    return [Aligner(matrix, **gaps) for matrix in matrices]


def _block(tasks: Sequence[Task]) -> list[float]:
    from pyopal import Database

    identities: list[float] = []
    for query, others in tasks:
        database = Database(list(map(searchable, others)), alphabet=_aligners()[0].alphabet)
        similar, paired = (
            np.array(
                [
                    found.score
                    for found in aligner.align(searchable(query), database, algorithm="nw")
                ]
            )
            % SCALE
            for aligner in _aligners()
        )
        columns = len(query) + np.array([len(other) for other in others]) - paired
        identities.extend(100 * similar / columns)
    return identities

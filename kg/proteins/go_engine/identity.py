"""GO Engine's global identity: Needleman-Wunsch with BLOSUM62, by Biopython's aligner."""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kg.learning.blocks import even_blocks, run_blocks
from kg.proteins.search.batches import searchable

GAP_OPEN, GAP_EXTEND = 11, 1
# Tracing an alignment back is slow, and needs memory for each pair of residues. So columns are
# counted in two digits of this base, below the score's own digits.
BASE = 8192
PAIRS_A_BLOCK = 1000


def global_identities(
    sequences: Sequence[str], first: NDArray, second: NDArray, floor: ArrayLike = 0
) -> NDArray:
    """Whole percent of the alignment's columns, gaps included, that score zero or more.

    A pair that does not reach `floor` percent gets 0, and so does one in which both sequences
    have over 8,191 residues. Each pair may have a floor of its own, and a high one saves time.
    """
    floors = np.broadcast_to(floor, len(first)).tolist()
    # The order within a pair makes no difference, so mutual hits are aligned once.
    pairs = [
        (min(sequences[one], sequences[other]), max(sequences[one], sequences[other]), least)
        for one, other, least in zip(first, second, floors, strict=True)
    ]
    distinct = list(dict.fromkeys(pairs))
    blocks = [distinct[block] for block in even_blocks(len(distinct), PAIRS_A_BLOCK)]
    found = chain.from_iterable(run_blocks(_identities, blocks, "Aligning"))
    identities = dict(zip(distinct, found, strict=True))
    return np.array([identities[pair] for pair in pairs], int)


def _identities(pairs: Sequence[tuple[str, str, float]]) -> list[int]:
    return [_identity(searchable(one), searchable(other), floor) for one, other, floor in pairs]


def _identity(first: str, second: str, floor: float) -> int:
    """Among the best alignments: the most similar columns, over the fewest columns."""
    shorter, longer = sorted((len(first), len(second)))
    if 100 * shorter < floor * longer or shorter >= BASE:
        return 0
    similar, paired = _columns(first, second, count_similar=True)
    identity, at_most = 100 * similar // (shorter + longer - paired), 100 * similar // longer
    # An equally good alignment may pair more residues. It is sought only if that could matter.
    if at_most > identity and at_most >= floor:
        _, paired = _columns(first, second, count_similar=False)
        identity = 100 * similar // (shorter + longer - paired)
    return identity if identity >= floor else 0


def _columns(first: str, second: str, *, count_similar: bool) -> tuple[int, int]:
    """How many columns of a best alignment score zero or more, and how many have no gap."""
    return divmod(int(_aligner(count_similar).score(first, second)) % BASE**2, BASE)


@cache
def _aligner(count_similar: bool) -> Any:
    from Bio.Align import PairwiseAligner, substitution_matrices

    blosum = substitution_matrices.load("BLOSUM62")
    similar = (np.asarray(blosum) >= 0) & count_similar
    return PairwiseAligner(
        mode="global",
        substitution_matrix=blosum * BASE**2 + similar * BASE + 1,
        open_gap_score=-GAP_OPEN * BASE**2,
        extend_gap_score=-GAP_EXTEND * BASE**2,
    )

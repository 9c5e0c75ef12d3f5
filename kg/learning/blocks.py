"""Running a comparison of many queries with many references, in independent blocks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from kg.errors import InputError
from kg.learning.term_sets import Places, Scores, transposed
from kg.progress import track

T = TypeVar("T")

BLOCK_ROWS = 2048

_BLOCKS_A_WORKER = 3
_PAIRS_AT_ONCE = 512
# A pair that is scored in a small batch costs about as much as this many cells of a large matrix.
_CELLS_A_PAIR = 1024


class Comparison(Protocol):
    """Scores of queries (rows) against references (columns)."""

    shape: tuple[int, int]

    def blocks(self) -> Sequence[slice]:
        """Ranges of queries, each of which fits in memory."""

    def strips(self, block: slice) -> Iterator[Scores]:
        """A block's rows, a few at a time."""


class Neighbours(NamedTuple):
    """Query by rank, best first. Ranks that no reference fills hold place -1 and score 0."""

    places: Places
    scores: Scores


def _unfilled(count: int, k: int) -> Neighbours:
    return Neighbours(np.full((count, k), -1, np.intp), np.zeros((count, k)))


def even_blocks(count: int, most: int) -> list[slice]:
    """The fewest ranges of at most `most` rows, alike in size."""
    parts = -(-count // max(1, most))
    return [slice(count * part // parts, count * (part + 1) // parts) for part in range(parts)]


def blocks_within(
    sets: sparse.csr_array, costs: ArrayLike, budget: int, most: int = BLOCK_ROWS
) -> list[slice]:
    """Ranges of sets whose distinct terms together cost no more than the budget."""
    prices = np.broadcast_to(costs, sets.shape[1])
    blocks = []
    pending = even_blocks(sets.shape[0], most)[::-1]
    while pending:
        block = pending.pop()
        terms = np.unique(sets.indices[sets.indptr[block.start] : sets.indptr[block.stop]])
        middle = (block.start + block.stop) // 2
        if middle == block.start or prices[terms].sum() <= budget:
            blocks.append(block)
        else:
            pending += [slice(middle, block.stop), slice(block.start, middle)]
    return blocks


def run_blocks(
    work: Callable[..., T], blocks: Sequence[object], description: str, *, large: bool = False
) -> Iterator[T]:
    """Each block's result, in order, from the workers that joblib is configured with.

    joblib does not wait for a slow reader, so `large` results are asked for a few at a time.
    """
    if len(blocks) < 2:
        # Importing joblib would cost a small job more than its work.
        return map(work, blocks)
    from joblib import Parallel, delayed, effective_n_jobs

    wave = _BLOCKS_A_WORKER * effective_n_jobs(None) if large else len(blocks)
    results = (
        result
        for start in range(0, len(blocks), wave)
        for result in Parallel(return_as="generator")(
            map(delayed(work), blocks[start : start + wave])
        )
    )
    return track(results, description, len(blocks))


def score_rows(comparison: Comparison) -> Iterator[Scores]:
    """The whole matrix in float32, a block of rows at a time."""
    work = partial(_block_scores, comparison)
    return run_blocks(work, comparison.blocks(), "Comparing", large=True)


def score_pairs(
    compare: Callable[..., Comparison], sets: sparse.csr_array, first: Places, second: Places
) -> Scores:
    """Each set of `first` against that of `second`; in batches, unless the pairs fill a matrix."""
    cells = len(np.unique(first)) * len(np.unique(second))
    size = len(first) if cells <= _CELLS_A_PAIR * len(first) else _PAIRS_AT_ONCE
    order = np.argsort(first, kind="stable")
    batches = [(first[order[part]], second[order[part]]) for part in even_blocks(len(first), size)]
    found = run_blocks(partial(_batch_scores, compare, sets), batches, "Comparing")
    return np.concatenate(list(found))[np.argsort(order)]


def _batch_scores(
    compare: Callable[..., Comparison], sets: sparse.csr_array, pairs: tuple[Places, Places]
) -> Scores:
    """Read off the matrix of first sets by second sets, a block at a time."""
    (rows, down), (columns, across) = (np.unique(side, return_inverse=True) for side in pairs)
    scores, done = np.empty(len(down), np.float32), 0
    for block in score_rows(compare(sets[rows], sets[columns])):
        inside = (down >= done) & (down < done + len(block))
        scores[inside] = block[down[inside] - done, across[inside]]
        done += len(block)
    return scores


def nearest(
    comparison: Comparison,
    k: int,
    *,
    query_groups: ArrayLike | None = None,
    reference_groups: ArrayLike | None = None,
) -> Neighbours:
    """Each query's `k` best references among those that score above 0; the earlier wins a tie.

    A reference is never the neighbour of a query in its own group. By default every reference
    is a group of its own, numbered by its row, so `query_groups` alone names one reference to
    leave out for each query. Pass both to leave out a whole fold.
    """
    if k < 1:
        raise InputError(f"Cannot list {k} neighbours. Ask for at least 1.")
    count, width = comparison.shape
    own = np.full(count, -1) if query_groups is None else np.asarray(query_groups)
    groups = np.arange(width) if reference_groups is None else np.asarray(reference_groups)
    work = partial(_block_neighbours, comparison, k, own, groups)
    found, blocks = _unfilled(count, k), comparison.blocks()
    for block, part in zip(blocks, run_blocks(work, blocks, "Finding neighbours"), strict=True):
        found.places[block], found.scores[block] = part
    return found


def nearest_among(
    compare: Callable[[sparse.csr_array, sparse.csr_array], Comparison],
    sets: sparse.csr_array,
    k: int,
) -> Neighbours:
    """`nearest` of each set among the others, with each pair scored once: scores are symmetric."""
    count, blocks = sets.shape[0], compare(sets, sets).blocks()
    found = _unfilled(count, k)
    parts = run_blocks(partial(_later_neighbours, compare, sets, k), blocks, "Finding neighbours")
    for block, part in zip(blocks, parts, strict=True):
        later = slice(block.start, count)
        places, scores = (np.hstack([a[later], b]) for a, b in zip(found, part, strict=True))
        best = np.argsort(-scores, axis=1, kind="stable")[:, :k]
        found.places[later] = np.take_along_axis(places, best, axis=1)
        found.scores[later] = np.take_along_axis(scores, best, axis=1)
    return found


def _later_neighbours(
    compare: Callable[..., Comparison], sets: sparse.csr_array, k: int, block: slice
) -> Neighbours:
    """For a block's sets, the best from the block on; for later sets, the best in the block."""
    size, later = block.stop - block.start, sets[block.start :]
    scores = _block_scores(
        compare(later if size == later.shape[0] else sets[block], later), slice(0, size)
    )
    np.fill_diagonal(scores, 0)
    found = _best_of(chain(scores, transposed(scores[:, size:])), later.shape[0], k)
    found.places[found.places >= 0] += block.start
    return found


def _block_scores(comparison: Comparison, block: slice) -> Scores:
    result, done = np.empty((block.stop - block.start, comparison.shape[1]), np.float32), 0
    for strip in comparison.strips(block):
        result[done : (done := done + len(strip))] = strip
    return result


def _block_neighbours(
    comparison: Comparison, k: int, own: Places, groups: Places, block: slice
) -> Neighbours:
    order = np.argsort(groups, kind="stable")
    starts, stops = (np.searchsorted(groups[order], own[block], side) for side in ("left", "right"))

    def rows() -> Iterator[Scores]:
        for query, row in enumerate(chain.from_iterable(comparison.strips(block))):
            row[order[starts[query] : stops[query]]] = 0
            yield row

    return _best_of(rows(), block.stop - block.start, k)


def _best_of(rows: Iterable[Scores], count: int, k: int) -> Neighbours:
    found = _unfilled(count, k)
    for query, row in enumerate(rows):
        best = best_places(row, k)
        found.places[query, : len(best)], found.scores[query, : len(best)] = best, row[best]
    return found


def best_places(row: Scores, k: int) -> Places:
    """Where the `k` highest positive scores are, best first; the earlier wins a tie."""
    # The k-th best of every eighth score is a cheap floor under the k-th best of all.
    sample = row[::8]
    floor = np.partition(sample, -k)[-k] if len(sample) >= k else 0
    candidates = np.flatnonzero(row >= floor if floor > 0 else row > 0)
    if len(candidates) > k:
        values = row[candidates]
        candidates = candidates[values >= np.partition(values, -k)[-k]]
    return candidates[np.argsort(-row[candidates], kind="stable")[:k]]

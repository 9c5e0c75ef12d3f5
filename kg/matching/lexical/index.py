"""Finding the few names worth comparing, so that no step scores all pairs."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy import sparse

BLOCK = 1000

Features = Mapping[str, float]


def _matrix(rows: Sequence[Features], columns: dict[str, int]) -> sparse.csr_array:
    places = [columns.setdefault(feature, len(columns)) for row in rows for feature in row]
    values = np.array([value for row in rows for value in row.values()], np.float32)
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((values, np.array(places, np.int32), starts), (len(rows), 1 << 30))


def tf_idf(
    left: Sequence[Features], right: Sequence[Features]
) -> tuple[sparse.csr_array, sparse.csr_array]:
    """The rows of both sides as unit vectors, in which rare features count most."""
    columns: dict[str, int] = {}
    sides = _matrix(left, columns), _matrix(right, columns)
    counts = sum(np.bincount(side.indices, minlength=len(columns)) for side in sides)
    rarity = np.log1p((len(left) + len(right)) / counts).astype(np.float32)
    for side in sides:
        side.resize((side.shape[0], len(columns)))
        weigh(side, rarity)
    return sides


def weigh(matrix: sparse.csr_array, weights: np.ndarray) -> None:
    """Scale the columns by their weights and then the rows to unit length, in place."""
    matrix.data *= weights[matrix.indices]
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    matrix.data /= np.repeat(lengths, np.diff(matrix.indptr))


def row_products(left: sparse.csr_array, right: sparse.csr_array, pairs: np.ndarray) -> np.ndarray:
    """The dot product of each pair of rows; NaN where either row is empty."""
    blocks = np.array_split(pairs, 1 + len(pairs) // 20_000)
    products = [left[block[:, 0]].multiply(right[block[:, 1]]).sum(axis=1) for block in blocks]
    filled = (np.diff(left.indptr)[pairs[:, 0]] > 0) & (np.diff(right.indptr)[pairs[:, 1]] > 0)
    return np.where(filled, np.concatenate(products), np.nan)


def nearest(
    left: Sequence[Features], right: Sequence[Features], *, most: int, least: float
) -> Iterator[tuple[int, int]]:
    """For each row of either side, the `most` rows of the other with a TF-IDF cosine of `least`."""
    if not (left and right):
        return
    sides = tf_idf(left, right)
    transposed = sides[1].T.tocsr()
    blocks = []
    for start in range(0, len(left), BLOCK):
        block = (sides[0][start : start + BLOCK] @ transposed).tocoo()
        close = block.data >= least
        rows, others, scores = block.row[close] + start, block.col[close], block.data[close]
        best = _leading(rows, others, scores, most)
        blocks.append((rows[best], others[best], scores[best]))
    rows, others, scores = map(np.concatenate, zip(*blocks, strict=True))
    best = _leading(rows, others, scores, most)
    yield from zip(rows[best].tolist(), others[best].tolist(), strict=True)


def _leading(rows: np.ndarray, columns: np.ndarray, values: np.ndarray, most: int) -> np.ndarray:
    """Which cells are among the `most` highest of their row or of their column."""
    leading = np.zeros(len(values), bool)
    for groups, ties in (rows, columns), (columns, rows):
        order = np.lexsort((ties, -values, groups))
        ranks = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
        leading[order[ranks < most]] = True
    return leading

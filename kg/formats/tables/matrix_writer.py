"""Writing a matrix of scores as it is computed, without pandas and without holding it whole."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from kg.errors import InputError
from kg.formats.files import File, extension, write_bytes
from kg.formats.tables.rows import Rows
from kg.formats.tables.writer import TABLE_EXTENSIONS, write_csv, write_table, write_tsv

if TYPE_CHECKING:
    import pandas as pd

MOST_CELLS_AS_TABLE = 4_000_000

_TEXT = {"": "\t", ".tsv": "\t", ".txt": "\t", ".csv": ","}
_STREAMED = (*_TEXT, ".npy", ".parquet")
_SHEET_COLUMNS = 16_383
_CELLS_AT_ONCE = 1 << 16


@dataclass(frozen=True)
class Matrix:
    """`blocks` yields consecutive rows of scores from 0 to 1,000. `corner` heads the row ids."""

    corner: str
    rows: Sequence[str]
    columns: Sequence[str]
    blocks: Callable[[], Iterable[NDArray[np.floating]]]

    def array(self) -> NDArray[np.float32]:
        result = np.empty((len(self.rows), len(self.columns)), np.float32)
        for place, block in self.numbered_blocks():
            result[place] = block
        return result

    def numbered_blocks(self) -> Iterator[tuple[slice, NDArray[np.floating]]]:
        done = 0
        for block in self.blocks():
            yield slice(done, done := done + len(block)), block

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        index = pd.Index(self.rows, name=self.corner)
        return pd.DataFrame(self.array(), index, pd.Index(self.columns), copy=False)

    def top_left(self, height: int, width: int) -> "Matrix":
        """The top left part. Later blocks are not computed."""
        strips: list[NDArray[np.floating]] = []
        for place, block in self.numbered_blocks():
            strips.append(block[: height - place.start, :width])
            if place.stop >= height:
                break
        return Matrix(self.corner, self.rows[:height], self.columns[:width], lambda: strips)

    def table(self) -> Rows:
        values = self.array().astype(float).round(6).tolist()
        rows = [(name, *row) for name, row in zip(self.rows, values, strict=True)]
        return Rows([self.corner, *self.columns], rows)


def write_matrix(matrix: Matrix, path: File) -> None:
    """All or nothing, by extension. An `.npy` has its ids beside it, in `NAME.ids.tsv`."""
    suffix, cells = extension(path), len(matrix.rows) * len(matrix.columns)
    if suffix not in (*_STREAMED, *TABLE_EXTENSIONS):
        choices = " ".join((*TABLE_EXTENSIONS, ".npy"))
        raise InputError(f"A matrix cannot be written as {suffix}. Use {choices}.")
    if suffix not in _STREAMED:
        if cells > MOST_CELLS_AS_TABLE or len(matrix.columns) > _SHEET_COLUMNS:
            raise InputError(f"The matrix is too large for {suffix}. Use .tsv, .parquet or .npy.")
        write_table(matrix.table(), path)
        return
    with write_bytes(path) as stream:
        if suffix == ".npy":
            _write_npy(matrix, stream)
            _write_ids(matrix, Path(path))
        elif suffix == ".parquet":
            _write_parquet(matrix, stream)
        else:
            write_matrix_text(matrix, stream, _TEXT[suffix], guarded=suffix == ".tsv")


def write_matrix_text(
    matrix: Matrix, stream: IO[bytes], separator: str = "\t", *, guarded: bool = False
) -> None:
    """Six decimals, looked up three digits at a time: formatting each number takes far longer."""

    def line(*cells: str) -> bytes:
        text = io.StringIO()
        if separator == "\t":
            write_tsv(Rows(cells, []), text, guarded=guarded)
        else:
            write_csv(Rows(cells, []), text)
        return text.getvalue().rstrip("\r\n").encode()

    blocks = matrix.numbered_blocks()
    stream.write(line(matrix.corner, *matrix.columns) + b"\n")
    tails = np.array([b"%03d" % digits for digits in range(1000)], "S4")
    step = max(1, _CELLS_AT_ONCE // len(matrix.columns))
    for place, block in blocks:
        thousandths = range(int(block.max() * 1000) + 2)
        heads = np.array([f"{separator}{n / 1000:.3f}".encode() for n in thousandths])
        layout = np.dtype([("head", heads.dtype), ("tail", "S3")])
        names = iter(matrix.rows[place])
        for start in range(0, len(block), step):
            millionths = np.rint(block[start : start + step] * np.float64(1e6)).astype(np.int32)
            cells = np.empty(millionths.shape, layout)
            high = millionths // 1000
            cells["head"], cells["tail"] = heads.take(high), tails.take(millionths - high * 1000)
            for row in cells:
                # Where some scores reach 10, the shorter ones are padded with zero bytes.
                stream.write(line(next(names)) + row.tobytes().replace(b"\0", b"") + b"\n")


def _write_npy(matrix: Matrix, stream: IO[bytes]) -> None:
    shape = len(matrix.rows), len(matrix.columns)
    header = {"descr": "<f4", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(stream, header)
    for block in matrix.blocks():
        stream.write(np.ascontiguousarray(block, "<f4").data)


def _write_ids(matrix: Matrix, path: Path) -> None:
    axes = {"row": matrix.rows, "column": matrix.columns}
    ids = [(axis, place, name) for axis, names in axes.items() for place, name in enumerate(names)]
    beside = path.with_name(path.name.removesuffix(".gz")).with_suffix(".ids.tsv")
    write_table(Rows(["axis", "index", matrix.corner], ids), beside)


def _write_parquet(matrix: Matrix, stream: IO[bytes]) -> None:
    from kg.formats.tables.parquet import write_scores

    blocks = ((matrix.rows[place], block) for place, block in matrix.numbered_blocks())
    write_scores([matrix.corner, *matrix.columns], blocks, stream)

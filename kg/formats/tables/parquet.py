"""Writing Parquet: a table, or a matrix block by block."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any, cast

import numpy as np
from arro3.core import Array, DataType, Field, RecordBatch, RecordBatchReader, Schema
from arro3.io import write_parquet
from numpy.typing import NDArray

from kg.formats.tables.rows import Rows

# A row group is held in memory until it is full.
_CELLS_IN_ROW_GROUP = 1 << 24


def _column(values: Sequence[Any]) -> Array:
    """Truth values and numbers keep their type. Any other column is text."""
    types = set(map(type, values)) - {type(None)}

    def holds(*kinds: type) -> bool:
        return bool(types) and all(issubclass(held, kinds) for held in types)

    if holds(bool, np.bool_):
        return Array([None if v is None else bool(v) for v in values], DataType.bool())
    if holds(int, np.integer):
        if all(value is None or abs(value) < 1 << 63 for value in values):
            return Array(values, DataType.int64())
    elif holds(int, float, np.number):
        return Array([None if v != v else v for v in values], DataType.float64())
    return Array([None if v is None or v != v else str(v) for v in values], DataType.string())


def write_rows(rows: Rows, stream: IO[bytes]) -> None:
    columns = [_column([row[place] for row in rows]) for place in range(len(rows.columns))]
    schema = Schema([Field(n, c.type) for n, c in zip(rows.columns, columns, strict=True)])
    _Writer(stream).write_batches(schema, [columns])


def write_scores(
    header: Sequence[str],
    blocks: Iterable[tuple[Sequence[str], NDArray[np.floating]]],
    stream: IO[bytes],
) -> None:
    """A column of names and then the scores as float32. Each block comes with its rows' names."""
    scores = [Field(name, DataType.float32()) for name in header[1:]]
    batches = (
        [
            Array(list(names), DataType.string()),
            *map(Array.from_numpy, np.ascontiguousarray(block.T, np.float32)),
        ]
        for names, block in blocks
    )
    _Writer(stream).write_batches(
        Schema([Field(header[0], DataType.string()), *scores]),
        batches,
        dictionary_enabled=False,
        max_row_group_size=max(1, _CELLS_IN_ROW_GROUP // len(header)),
    )


class _Writer(io.RawIOBase):
    """Keeps exceptions out of arro3, which panics at a full disk and garbles an interrupt."""

    def __init__(self, stream: IO[bytes]) -> None:
        super().__init__()
        self._stream = stream
        self._failure: BaseException | None = None

    def write_batches(self, schema: Schema, batches: Iterable[list[Array]], **options: Any) -> None:
        def until_failure() -> Iterator[RecordBatch]:
            with self._failure_kept():
                for columns in batches:
                    if self._failure:
                        return
                    yield RecordBatch(columns, schema=schema)

        reader = RecordBatchReader.from_batches(schema, until_failure())
        write_parquet(reader, cast(IO[bytes], self), compression="snappy", **options)
        if self._failure:
            raise self._failure

    def write(self, data: Any) -> int:
        with self._failure_kept():
            self._stream.write(data)
        return len(data)

    @contextmanager
    def _failure_kept(self) -> Iterator[None]:
        try:
            yield
        except (Exception, KeyboardInterrupt) as error:
            self._failure = self._failure or error

"""Writing tables. Text stays text, also where a spreadsheet would take it for a formula."""

import csv
import io
import json
import math
import re
from collections.abc import Callable, Iterable
from itertools import islice
from typing import IO, TYPE_CHECKING, Any

from kg.errors import InputError
from kg.formats.files import File, extension, write_bytes, write_text
from kg.formats.tables.reader import FORMULA
from kg.formats.tables.rows import Rows
from kg.formats.xml_output import NOT_XML

if TYPE_CHECKING:
    import pandas as pd

XLSX_ROWS = 1_048_575
XLSX_CELL = 32_767
WIDEST_COLUMN = 60

_BREAK = re.compile(r"[\t\r\n\0]+")
_SIGN_OR_NUMBER = re.compile(r"[+-](\d+(\.\d*)?([eE][+-]?\d+)?)?")
_MARKUP = re.compile(r"[\\|<>\[\]*`&]")


def cell_text(value: Any) -> str:
    """A value on one line. Seven digits are all that the single-precision scores hold."""
    if isinstance(value, str):
        return value if value.isprintable() else _BREAK.sub(" ", value)
    if isinstance(value, float):
        return f"{value:.7g}" if abs(value) < 1e4 else repr(value)
    if isinstance(value, list | tuple):
        return "|".join(map(cell_text, value))
    return "" if value is None else str(value)


def _tsv_text(value: Any) -> str:
    """Only a cell that starts with a quote needs quotes of its own to be read back as it is."""
    text = cell_text(value)
    return '"' + text.replace('"', '""') + '"' if text.lstrip(" ")[:1] == '"' else text


def _guarded_tsv_text(value: Any) -> str:
    """Programs read TSV too, so a strand's `-` and numbers stay as they are."""
    text = _tsv_text(value)
    is_formula = FORMULA.match(text) and not isinstance(value, float)
    return f"'{text}" if is_formula and not _SIGN_OR_NUMBER.fullmatch(text) else text


def _column_texts(column: "pd.Series", text: Callable[[Any], str]) -> list[str]:
    """Each distinct value is formatted once: results repeat their genes, terms and labels."""
    import numpy as np

    try:
        codes, values = column.factorize()
    except TypeError:  # Lists cannot be hashed.
        return list(map(text, column))
    return np.array([*map(text, values.tolist()), ""], object)[codes].tolist()


def write_tsv(table: "Rows | pd.DataFrame", stream: IO[str], *, guarded: bool = False) -> None:
    """`guarded` is for a file, which a spreadsheet may open. A pipe gets every text as it is."""
    text = _guarded_tsv_text if guarded else _tsv_text
    lines: Iterable[Iterable[str]]
    if isinstance(table, Rows):
        lines = (map(text, row) for row in table)
    else:
        lines = zip(*(_column_texts(column, text) for _, column in table.items()), strict=True)
    stream.write("\t".join(map(text, table.columns)) + "\n")
    rest = map("\t".join, lines)
    while block := list(islice(rest, 10_000)):
        stream.write("\n".join(block) + "\n")


def write_csv(rows: Rows, stream: IO[str]) -> None:
    def guarded(value: Any) -> str:
        if not isinstance(value, str | list | tuple):
            return cell_text(value)
        text = value if isinstance(value, str) else cell_text(value)
        return f"'{text}" if FORMULA.match(text) else text

    csv.writer(stream).writerows(map(guarded, row) for row in (rows.columns, *rows))


def write_markdown(rows: Rows, stream: IO[str]) -> None:
    for row in (rows.columns, ["---"] * len(rows.columns), *rows):
        cells = (_MARKUP.sub(r"\\\g<0>", cell_text(value)) for value in row)
        stream.write(f"| {' | '.join(cells)} |\n")


def _finite(value: Any) -> Any:
    """JSON and xlsx have no number for infinity, which an odds ratio can be, or for NaN."""
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value


def _write_json(rows: Rows, stream: IO[str]) -> None:
    records = [dict(zip(rows.columns, map(_finite, row), strict=True)) for row in rows]
    json.dump(records, stream, ensure_ascii=False, indent=1, default=str)
    stream.write("\n")


def _write_xlsx(rows: Rows, stream: IO[bytes]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    if len(rows) > XLSX_ROWS:
        raise InputError(f"A sheet holds {XLSX_ROWS:,} rows, not {len(rows):,}. Write a .tsv.")
    # openpyxl would cut it short without a word.
    if any(len(cell_text(value)) > XLSX_CELL for row in rows for value in row):
        raise InputError(f"A cell holds {XLSX_CELL:,} characters, and one has more. Write a .tsv.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"
    for place, column in enumerate(zip(rows.columns, *rows.values[:200], strict=True), 1):
        width = max(len(cell_text(value)) for value in column) + 2
        sheet.column_dimensions[get_column_letter(place)].width = min(width, WIDEST_COLUMN)

    def cell(value: Any) -> Any:
        if value is None or isinstance(value, int | float):
            return value
        written = value if isinstance(value, str) else cell_text(value)
        text = WriteOnlyCell(sheet, NOT_XML.sub(" ", written))
        text.data_type = "s"
        return text

    for row in (rows.columns, *rows):
        sheet.append([cell(_finite(value)) for value in row])
    # openpyxl leaves its archive open if a write fails.
    book.save(archive := io.BytesIO())
    stream.write(archive.getbuffer())


def _write_parquet(rows: Rows, stream: IO[bytes]) -> None:
    from kg.formats.tables.parquet import write_rows

    write_rows(rows, stream)


_TEXT: dict[str, Callable[[Rows, IO[str]], None]] = {
    ".csv": write_csv,
    ".md": write_markdown,
    ".json": _write_json,
}
_BINARY = {".xlsx": _write_xlsx, ".parquet": _write_parquet}
TABLE_EXTENSIONS = (".tsv", ".txt", *_TEXT, *_BINARY)


def check_table_path(path: File) -> None:
    if (suffix := extension(path)) and suffix not in TABLE_EXTENSIONS:
        raise InputError(
            f"A table cannot be written as {suffix}. Use {' '.join(TABLE_EXTENSIONS)}."
        )


def write_table(table: "Rows | pd.DataFrame", path: File) -> None:
    """Write a table, all or nothing, in the format that the extension names."""
    check_table_path(path)
    if (suffix := extension(path)) in _BINARY:
        with write_bytes(path) as stream:
            _BINARY[suffix](Rows.of(table), stream)
        return
    with write_text(path) as text:
        if suffix in _TEXT:
            _TEXT[suffix](Rows.of(table), text)
        else:
            write_tsv(table, text, guarded=suffix == ".tsv")

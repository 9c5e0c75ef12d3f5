"""Tables of curators' answers: `term` and `answer`, and perhaps `rule` and `note`."""

from os import PathLike
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from kg.errors import InputError
from kg.formats.files import File
from kg.formats.tables.reader import TERM_COLUMN, read_table
from kg.formats.tables.rows import Rows
from kg.progress import counted, log

if TYPE_CHECKING:
    import pandas as pd

    Table: TypeAlias = File | pd.DataFrame

SPELLINGS = {
    **dict.fromkeys(("yes", "y", "1", "1.0", "true", "+", "positive"), "yes"),
    **dict.fromkeys(("no", "n", "0", "0.0", "-1", "false", "-", "negative"), "no"),
    **dict.fromkeys(("unsure", "u", "?", "maybe", "not sure"), "unsure"),
}
_COLUMNS = {
    "term": (*TERM_COLUMN, "id"),
    # A key often calls its answers labels. In a sheet from `next`, that column holds names.
    "answer": ("answers", "decision", "included", "label"),
    "rule": (),
    "note": ("notes", "comment"),
}


class Answered(NamedTuple):
    """`where` names the row in messages, and `answer` is yes, no or unsure."""

    where: str
    term: str
    answer: str
    rule: str
    note: str


def table_name(table: "Table") -> str:
    return str(table) if isinstance(table, str | PathLike) else "The table"


def answered_rows(table: "Table") -> list[Answered]:
    """The rows that have an answer."""
    rows, answered = _rows(table), []
    for row in rows:
        if row.answer and row.answer.casefold() not in SPELLINGS:
            raise InputError(
                f"{row.where}: {row.answer[:60]!r} is not an answer. "
                "Write yes, no or unsure in a column named answer, or leave the cell empty."
            )
        if row.answer and not row.term:
            raise InputError(f"{row.where}: an answer has no term.")
        if row.answer:
            answered.append(row._replace(answer=SPELLINGS[row.answer.casefold()]))
    if not answered:
        raise InputError(
            f"{table_name(table)} has no answers. Fill its answer column, and save it."
        )
    if blank := len(rows) - len(answered):
        log.info("%s: left out %s without an answer.", table_name(table), counted(blank, "row"))
    return answered


def _rows(table: "Table") -> list[Answered]:
    if isinstance(table, str | PathLike):
        lines = read_table(table, _COLUMNS, required=("term", "answer"))
        return [Answered(f"{table}, line {line}", *row) for *row, line in lines]
    if not hasattr(table, "columns"):
        raise InputError("Give a file or a DataFrame of answers, or terms as yes=[...].")
    if missing := [name for name in ("term", "answer") if name not in table.columns]:
        raise InputError(f"The table has no column {missing[0]}. It needs term and answer.")
    values = Rows.of(table.reindex(columns=list(_COLUMNS)))
    cells = ([("" if cell is None else str(cell).strip()) for cell in row] for row in values)
    return [Answered(f"Row {number}", *row) for number, row in enumerate(cells, 1)]

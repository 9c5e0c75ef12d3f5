"""Tables for the reader at hand: drawn on a terminal, TSV in a pipe, or a file."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from kg.formats.tables.rows import Rows
from kg.formats.tables.writer import cell_text, write_table, write_tsv
from kg.progress import counted, log

if TYPE_CHECKING:
    import pandas as pd

MAX_DRAWN = 500


def show(
    table: "Rows | pd.DataFrame", output: Path | None = None, *, brief: Sequence[str] = ()
) -> None:
    """A terminal gets only the `brief` columns of a wide table."""
    if output is not None:
        write_table(table, output)
        log.info("Wrote %s to %s.", counted(len(table), "row"), output)
    elif sys.stdout.isatty():
        rows = Rows.of(table)
        _draw(rows, brief or rows.columns)
    else:
        write_tsv(table, sys.stdout)


def printable(text: str) -> str:
    """A file's text must not steer the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def _draw(rows: Rows, columns: Sequence[str]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def drawn(value: object) -> str:
        return f"{value:.4g}" if isinstance(value, float) else cell_text(value)

    places = [list(rows.columns).index(name) for name in columns]
    shown = [[drawn(row[place]) for place in places] for row in rows.values[:MAX_DRAWN]]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, name in enumerate(columns):
        is_id = all(" " not in row[place] and len(row[place]) < 25 for row in shown)
        table.add_column(Text(name), overflow="fold", no_wrap=is_id and len(columns) < 10)
    for row in shown:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console().print(table)
    if shown and len(columns) < len(rows.columns):
        log.info("A pipe or -o gives all %s columns.", len(rows.columns))
    if len(rows) > MAX_DRAWN:
        log.warning("%s of %s rows shown. Pipe them, or use -o.", MAX_DRAWN, f"{len(rows):,}")

"""The tables of DESeq2, Seurat and their like, ranked lists and plain lists of genes."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

import numpy as np
from numpy.typing import NDArray

from kg.errors import InputError
from kg.formats.files import File
from kg.formats.tables.reader import (
    GENE_COLUMN,
    MISSING,
    headed,
    header_key,
    item_columns,
    read_cells,
)
from kg.formats.tables.result_layouts import (
    MINUS_LOG,
    PERSEUS_TYPE,
    ROLES,
    Cells,
    block_headings,
    long_table,
)

_NAMES_TRIED = 300
_DESEQ2 = ("gene", "baseMean", "log2FoldChange", "lfcSE", "stat", "pvalue", "padj")


@dataclass(frozen=True)
class Experiment:
    """Columns of text. `genes` are those that may name the genes, and `roles` places the others."""

    source: str
    header: Sequence[str]
    columns: Sequence[Sequence[str]]
    genes: Sequence[int]
    roles: Mapping[str, int]

    def heading(self, role: str) -> str:
        return self.header[self.roles[role]] or f"column {self.roles[role] + 1}"

    def gene_column(self, is_gene: Callable[[str], bool]) -> int:
        """Of several columns of genes, the one whose names fit best."""

        def fitting(place: int) -> int:
            cells = self.columns[place]
            sample = cells[:: 1 + len(cells) // _NAMES_TRIED]
            return sum(is_gene(name) for name in sample if name not in MISSING)

        return max(self.genes, key=fitting) if self.genes[1:] else self.genes[0]

    def other_columns(self) -> list[int]:
        """Those that hold something, and have no role."""
        taken = {*self.genes, *self.roles.values()}
        return [n for n, cells in enumerate(self.columns) if n and n not in taken and any(cells)]

    def with_role(self, role: str, place: int) -> "Experiment":
        return replace(self, roles={**self.roles, role: place})

    def numbers(self, role: str) -> NDArray[np.float64]:
        """NaN where a cell is empty. A decimal comma and a bound such as `<1e-16` are read."""
        try:
            values = np.array(list(map(_number, self.columns[self.roles[role]])))
        except ValueError as error:
            cell = str(error).partition(": ")[2][:50]
            raise InputError(
                f"{self.source}: {self.heading(role)} holds {cell}, which is not a number. "
                f"Correct it, or name another column with --column {role}=NAME."
            ) from None
        if role in ("p", "padj") and MINUS_LOG.match(self.heading(role)):
            return 10 ** -abs(values)
        if role in ("p", "padj") and ((values < 0) | (values > 1)).any():
            raise InputError(
                f"{self.source}: {self.heading(role)} has values outside 0 to 1, so they are not "
                f"p-values. Name another column with --column {role}=NAME."
            )
        return values


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        if cell in MISSING:
            return math.nan
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-").lstrip("<>"))


def read_experiment(
    path: File, columns: Mapping[str, str] | None = None, sheet: str | None = None
) -> Experiment:
    """`columns` gives the heading or the number of a role's column, or `none`."""
    lines = read_cells(path, sheet=sheet)
    # No gene's name has a space, so a file of one column whose rows end in numbers has several.
    if lines and len(last := lines[-1][1]) == 1 and re.search(r" (\S*\d|NA)$", last[0]):
        lines = read_cells(path, spaces=True, sheet=sheet)
    labelled = [heading for _, cells in lines[:3] for heading in block_headings(cells)]
    named = [name for name in (columns or {}).values() if not name.isdecimal()]
    known = [*GENE_COLUMN, *(name for name in chain(*ROLES.values()) if len(name) > 2)]
    header, rows = headed(lines, [*known, *named, *labelled])
    if not header and len(rows) == 1:
        rows = [[cell] for cell in rows[0]]
    elif not header and rows and _is_deseq2(rows[0]):
        header = list(_DESEQ2)
    return experiment(str(path), header, rows, columns)


def _is_deseq2(row: list[str]) -> bool:
    """Galaxy saves DESeq2's table without a header. Its statistic is the change over its error."""
    try:
        _, change, error, statistic, _, _ = map(_number, row[1:])
    except ValueError:
        return False
    return bool(change) and math.isclose(change, error * statistic, rel_tol=1e-3)


def experiment(
    source: str, header: list[str], rows: Cells, columns: Mapping[str, str] | None = None
) -> Experiment:
    header, rows, roles = long_table(source, header, rows, columns := columns or {})
    if not rows:
        raise InputError(f"{source} lists no gene. Write one a line.")
    cells = list(zip_longest(*rows, fillvalue=""))
    genes = item_columns(header, rows, GENE_COLUMN)
    header = header + [""] * (len(cells) - len(header))
    for role, name in columns.items():
        if role != "gene" and role not in ROLES:
            raise InputError(f"A column cannot be the {role}. Use gene, {', '.join(ROLES)}.")
        if name == "none" and role != "gene":
            roles.pop(role, None)
        elif role == "gene":
            genes = [_place(source, header, name)]
        else:
            roles[role] = _place(source, header, name)
    if not genes:
        raise InputError(
            f"{source} has row numbers, but no column of genes. Save it with the genes' names, "
            "or name their column with --column gene=NAME."
        )
    return Experiment(source, header, cells, genes, roles)


def _place(source: str, header: list[str], name: str) -> int:
    keys, name = list(map(header_key, header)), PERSEUS_TYPE.sub("", name)
    if name in header:
        return header.index(name)
    if header_key(name) in keys:
        return keys.index(header_key(name))
    if name.isdecimal() and 0 < int(name) <= len(header):
        return int(name) - 1
    held = ", ".join(heading or str(number) for number, heading in enumerate(header, 1))
    raise InputError(f"{source} has no column {name}. It has {held[:300]}.")

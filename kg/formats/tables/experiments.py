"""The tables of DESeq2, edgeR, limma, Seurat and Scanpy, ranked lists and plain lists of genes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

import numpy as np
from numpy.typing import NDArray

from kg.errors import InputError
from kg.formats.files import File
from kg.formats.tables.reader import (
    ADJUSTED_P_COLUMN,
    CLUSTER_COLUMN,
    GENE_COLUMN,
    headed,
    header_key,
    item_columns,
    read_cells,
)

CONTRAST_COLUMN = ("contrast", "comparison")
ROLES = {
    "padj": ADJUSTED_P_COLUMN,
    "p": ("p value", "p val", "pvals", "p"),
    "change": (
        "log2 fold change", "log fc", "avg log2 fc", "avg log fc", "log fold changes", "log2 fc",
        "log fold change", "lfc", "avg diff", "summary log fc",
    ),
    "score": ("stat", "t", "scores", "score", "statistic", "metric"),
    "list": (*CLUSTER_COLUMN, *CONTRAST_COLUMN),
}  # fmt: skip
MISSING = frozenset(("", "NA", "NaN", "nan", "N/A", "#N/A", "NULL", "None", "<NA>", "-", "."))

# Scanpy's tutorials save a block of columns for each cluster: `0_names`, `0_pvals_adj`, or `0_n`.
_BLOCK_COLUMN = re.compile(r"(.+?)_(names|scores|logfoldchanges|pvals_adj|pvals|[nslp])")
_INITIALS = {"n": "names", "s": "scores", "l": "logfoldchanges", "p": "pvals"}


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

    def other_columns(self) -> list[int]:
        """Those that hold something, and have no role."""
        taken = {*self.genes, *self.roles.values()}
        return [n for n, cells in enumerate(self.columns) if n and n not in taken and any(cells)]

    def with_role(self, role: str, place: int) -> "Experiment":
        return replace(self, roles={**self.roles, role: place})

    def numbers(self, role: str) -> NDArray[np.float64]:
        """NaN where a cell is empty. A decimal comma and a bound such as `<1e-16` are read."""
        cells = self.columns[self.roles[role]]
        try:
            values = np.array(
                [np.nan if c in MISSING else float(c.replace(",", ".").lstrip("<")) for c in cells]
            )
        except ValueError as error:
            cell = str(error).partition(": ")[2][:50]
            raise InputError(
                f"{self.source}: {self.heading(role)} holds {cell}, which is not a number. "
                f"Correct it, or name another column with --column {role}=NAME."
            ) from None
        if role in ("p", "padj") and ((values < 0) | (values > 1)).any():
            raise InputError(
                f"{self.source}: {self.heading(role)} has values outside 0 to 1, so they are not "
                f"p-values. Name another column with --column {role}=NAME."
            )
        return values


def read_experiment(
    path: File, columns: Mapping[str, str] | None = None, sheet: str | None = None
) -> Experiment:
    """`columns` gives the heading or the number of a role's column, or `none`."""
    lines = read_cells(path, sheet=sheet)
    # No gene's name has a space, so a file of one column whose rows end in numbers has several.
    if lines and len(last := lines[-1][1]) == 1 and re.search(r" (\S*\d|NA)$", last[0]):
        lines = read_cells(path, spaces=True, sheet=sheet)
    blocks = [cell for _, cells in lines[:3] for cell in cells if cell.endswith(("_names", "_n"))]
    named = [name for name in (columns or {}).values() if not name.isdecimal()]
    known = [*GENE_COLUMN, *(name for name in chain(*ROLES.values()) if len(name) > 2)]
    header, rows = headed(lines, [*known, *named, *blocks])
    if not header and len(rows) == 1:
        rows = [[cell] for cell in rows[0]]
    return experiment(str(path), header, rows, columns)


def experiment(
    source: str, header: list[str], rows: list[list[str]], columns: Mapping[str, str] | None = None
) -> Experiment:
    header, rows = _stacked(header, rows)
    if not rows:
        raise InputError(f"{source} lists no gene. Write one a line.")
    cells = list(zip_longest(*rows, fillvalue=""))
    cells += [("",) * len(rows)] * (len(header) - len(cells))
    genes = item_columns(header, rows, GENE_COLUMN)
    header = header + [""] * (len(cells) - len(header))
    keys = list(map(header_key, header))
    roles = {
        role: places[0]
        for role, headings in ROLES.items()
        if (places := [keys.index(key) for key in map(header_key, headings) if key in keys])
    }
    for role, name in (columns or {}).items():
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
    keys = list(map(header_key, header))
    if name in header:
        return header.index(name)
    if header_key(name) in keys:
        return keys.index(header_key(name))
    if name.isdecimal() and 0 < int(name) <= len(header):
        return int(name) - 1
    held = ", ".join(heading or str(number) for number, heading in enumerate(header, 1))
    raise InputError(f"{source} has no column {name}. It has {held[:300]}.")


def _stacked(header: list[str], rows: list[list[str]]) -> tuple[list[str], list[list[str]]]:
    """A table with a block of columns for each cluster, as one with a column `cluster`."""
    blocks: dict[str, dict[str, int]] = {}
    for place, heading in enumerate(header):
        if found := _BLOCK_COLUMN.fullmatch(heading):
            blocks.setdefault(found[1], {})[_INITIALS.get(found[2], found[2])] = place
    fields = list(next(iter(blocks.values()), ()))
    if len(blocks) < 2 or "names" not in fields or any([*b] != fields for b in blocks.values()):
        return header, rows
    return [*fields, "cluster"], [
        [*(row[place] if place < len(row) else "" for place in block.values()), cluster]
        for cluster, block in blocks.items()
        for row in rows
    ]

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
    CLUSTER_COLUMN,
    GENE_COLUMN,
    MISSING,
    headed,
    header_key,
    item_columns,
    read_cells,
)
from kg.formats.tables.result_columns import (
    CONTRAST_COLUMN,
    MINUS_LOG,
    ROLES,
    Block,
    comparisons,
    has_p,
    scanpy_clusters,
)

MOST_LISTS = 200
_NAMES_TRIED = 300
_DIRECTION = re.compile(r"(?:up|down)(?:[\W_]?regulated)?", re.IGNORECASE)
# Perseus writes a column's type before its name.
_PERSEUS_TYPE = re.compile(r"^[CEMNT]: ")
_NOT_PROTEINS = ("reverse", "potentialcontaminant", "contaminant")
_UNTESTED = ("NOTEST", "LOWDATA", "HIDATA", "FAIL")
_DESEQ2 = ("gene", "baseMean", "log2FoldChange", "lfcSE", "stat", "pvalue", "padj")

Cells = list[list[str]]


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
    labelled = [
        cells[place]
        for _, cells in lines[:3]
        for name, block in (scanpy_clusters(cells) or comparisons(cells)).items()
        for place in block.values()
        if name
    ]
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
    header, columns = [_PERSEUS_TYPE.sub("", heading) for heading in header], columns or {}
    for row in rows:
        row += [""] * (len(header) - len(row))
    header, rows, roles = _lined_up(source, header, _tested(header, rows), columns)
    if not rows:
        raise InputError(f"{source} lists no gene. Write one a line.")
    cells = list(zip_longest(*rows, fillvalue=""))
    genes = item_columns(header, rows, GENE_COLUMN)
    header = header + [""] * (len(cells) - len(header))
    # A table that was made for a volcano plot may call the direction its group.
    is_split = "list" in roles and "change" in roles and has_p(roles)
    if is_split and any(map(_DIRECTION.fullmatch, set(cells[roles["list"]]))):
        del roles["list"]
    if len(parts := _list_columns(header, cells)) > 1 and "list" not in columns:
        roles["list"], header = len(header), [*header, "comparison"]
        joint = " vs " if header_key(header[parts[0]]) == "sample2" else " "
        cells.append(tuple(map(joint.join, zip(*(cells[place] for place in parts), strict=True))))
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


def _tested(header: list[str], rows: Cells) -> Cells:
    """Without the genes that Cuffdiff did not test, and MaxQuant's decoys and contaminants."""
    keys = list(map(header_key, header))
    if "testid" in keys and "status" in keys:
        status = keys.index("status")
        rows = [row for row in rows if row[status].upper() not in _UNTESTED]
    for place in (place for place, key in enumerate(keys) if key in _NOT_PROTEINS):
        rows = [row for row in rows if row[place] != "+"]
    return rows


def _lined_up(
    source: str, header: list[str], rows: Cells, columns: Mapping[str, str]
) -> tuple[list[str], Cells, Block]:
    """Blocks of columns that stand side by side, one below the other, and the columns' roles."""
    blocks, kind = scanpy_clusters(header), "cluster"
    if not blocks:
        blocks, kind = comparisons(header), "contrast"
        # Naming a column picks its comparison.
        keys = {header_key(_PERSEUS_TYPE.sub("", name)) for name in columns.values()}
        named = {n for n, name in enumerate(header) if keys & {header_key(name), str(n + 1)}}
        picked = [block for block in blocks.values() if named & set(block.values())]
        if picked or len(blocks) == 1:
            return header, rows, comparisons(header).get("", {}) | [*picked, *blocks.values()][0]
    if len(blocks) > MOST_LISTS:
        raise InputError(f"{source} has {len(blocks):,} {kind}s, and the most is {MOST_LISTS}.")
    first = next(iter(blocks.values()))
    fields = [field for field in first if all(field in block for block in blocks.values())]
    titles, *others = (
        [_title(field, header[block[field]]) for field in fields] for block in blocks.values()
    )
    if any(own != titles for own in others) or (has_p(first) and not has_p(fields)):
        raise InputError(
            f"{source} writes its comparisons' p-values in different ways. "
            "Pick one comparison with --column p=NAME or --column padj=NAME."
        )
    own = {place for block in blocks.values() for place in block.values()}
    wanted = set(map(header_key, (*GENE_COLUMN, *CLUSTER_COLUMN, *columns.values())))
    shared = [n for n, name in enumerate(header) if n == 0 or header_key(name) in wanted]
    shared = [place for place in shared if place not in own and kind == "contrast"]
    stacked = [
        [*(row[place] for place in shared), *(row[block[field]] for field in fields), name]
        for name, block in blocks.items()
        for row in rows
    ]
    header = [*(header[place] for place in shared), *titles, kind]
    return header, stacked, comparisons(header)[""]


def _title(field: str, heading: str) -> str:
    title = ROLES[field][0] if field in ROLES else field
    return f"-log10 {title}" if field in ("p", "padj") and MINUS_LOG.match(heading) else title


def _list_columns(header: list[str], cells: Sequence[Sequence[str]]) -> list[int]:
    """Those that only together name a list: Cuffdiff's two samples, or clusters and contrasts."""
    keys = list(map(header_key, header))
    if {"testid", "sample1", "sample2"} <= set(keys):
        places = [keys.index("sample2"), keys.index("sample1")]
        return places if any(len(set(cells[place])) > 1 for place in places) else []
    kinds = (set(map(header_key, names)) for names in (CLUSTER_COLUMN, CONTRAST_COLUMN))
    return [min(map(keys.index, found)) for names in kinds if (found := names.intersection(keys))]


def _place(source: str, header: list[str], name: str) -> int:
    keys, name = list(map(header_key, header)), _PERSEUS_TYPE.sub("", name)
    if name in header:
        return header.index(name)
    if header_key(name) in keys:
        return keys.index(header_key(name))
    if name.isdecimal() and 0 < int(name) <= len(header):
        return int(name) - 1
    held = ", ".join(heading or str(number) for number, heading in enumerate(header, 1))
    raise InputError(f"{source} has no column {name}. It has {held[:300]}.")

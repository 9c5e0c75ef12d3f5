"""Tables and lists as people save them: any separator, a title above the header, or xlsx."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import chain, dropwhile, islice, takewhile

from kg.errors import InputError
from kg.formats.files import File, extension, open_bytes
from kg.formats.identifiers import normalise_term
from kg.formats.tables.rows import Rows
from kg.progress import log

Line = tuple[int, list[str]]

HEADER_WITHIN = 30
FAULTS_FORGIVEN = 5
MAX_WORKBOOK_BYTES = 2 << 30
GENE_COLUMN = (
    "gene", "genes", "gene id", "gene ids", "gene list", "protein", "protein id", "accession",
    "uniprot", "uniprot id", "entry", "db object id", "id", "symbol", "gene symbol", "gene name",
    "ensembl gene id", "ensembl id", "ensembl", "gene stable id", "entrez id", "entrez gene id",
    "entrez", "ncbi gene id", "hgnc symbol", "mgi symbol", "external gene name", "locus tag",
    "majority protein ids", "protein ids", "gene names", "names", "feature", "ext gene", "ens gene",
    "target id", "entrezgene", "entrezgene id", "ensembl gene id version", "protein group",
    "protein groups", "pg protein groups", "pg genes", "tracking id", "gene short name",
)  # fmt: skip
TERM_COLUMN = ("term", "terms", "term id", "go", "go id", "go ids", "go term", "go terms", "class")
ADJUSTED_P_COLUMN = (
    "padj", "p adj", "fdr", "adj p val", "p val adj", "pvals adj", "p adjust", "adj p",
    "adj p value", "adjusted p", "adjusted p value", "p value adj", "fdr p value", "q value",
    "q val",
)  # fmt: skip
CLUSTER_COLUMN = ("cluster", "cluster id", "group", "cell type", "list", "module")
_FAILED_FORMULAS = ("#N/A", "#REF!", "#NAME?", "#VALUE!", "#DIV/0!", "#NUM!")
# What R, pandas, databases and spreadsheets write in a cell that has no value.
MISSING = frozenset(
    ("", "NA", "NaN", "nan", "N/A", "n/a", "NULL", "null", "None", "<NA>", "-", ".", "---")
).union(_FAILED_FORMULAS)

# What R, readr and pandas call a column of row names when they read it back, or merge on it.
_ROW_NAMES = ("", "X", "...1", "Unnamed: 0", "Row.names", "row", "rowname", "rn", "index")
# What they call the column of a vector that has no name.
_UNNAMED = ("x", "V1", "0", "value")
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|na|nan|-?inf|true|false|", re.I)
# R's write.table separates by spaces, and quotes the row's name.
_R_ROW = re.compile(r'"[^"]*" \S')
_SEPARATORS = "\t;,|"
# A spreadsheet runs what starts like this, unless an apostrophe comes first.
FORMULA = re.compile(r"'*[=+\-@\t\r]")


def decode(data: bytes) -> str:
    """Text as spreadsheets save it: UTF-8, UTF-16 with a byte-order mark, or Windows-1252."""
    from ftfy import guess_bytes

    return guess_bytes(data)[0].lstrip("\ufeff")


def read_cells(
    path: File, *, spaces: bool = False, sheet: str | None = None, keep_margin: bool = False
) -> list[Line]:
    """Numbered rows of trimmed cells, without the empty ones. `spaces` may separate cells too.

    A workbook's `sheet` is given by its name or its number, and is otherwise the first. Empty
    columns on the left are dropped, unless `keep_margin`.
    """
    with open_bytes(path) as stream:
        data = stream.read()
        if data.startswith(b"\xd0\xcf\x11\xe0"):
            raise InputError(f"{path} is in Excel's old format. Save it as .xlsx or CSV.")
        is_workbook = data.startswith(b"PK\x03\x04")
        if sheet is not None and not is_workbook:
            raise InputError(f"{path} is not an xlsx workbook, so it has no sheet {sheet}.")
        rows = _workbook(data, path, sheet) if is_workbook else _text(data, path, spaces)
    trim = str.strip if data.isascii() else _trimmed
    lines = [(n, cells) for n, row in rows if any(cells := list(map(trim, row)))]
    margin = 0
    while lines and not keep_margin and not any(cells[margin] for _, cells in lines):
        margin += 1
    return [(number, cells[margin:]) for number, cells in lines] if margin else lines


def _trimmed(cell: str) -> str:
    return cell.strip().strip("\ufeff\u200b").strip().replace("\xa0", " ")


def unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and FORMULA.match(cell) else cell


def _text(data: bytes, path: File, spaces: bool) -> Iterable[Line]:
    text = decode(data).rstrip("\x1a")
    if "\0" in text:
        raise InputError(f"{path} is not text. Save it as CSV (UTF-8), TSV or xlsx.")
    if re.match(r"\s*<(!doctype html|html)", text, re.IGNORECASE):
        raise InputError(f"{path} is an HTML page, not a table. Did a download fail?")
    lines = io.StringIO(text, newline=None).readlines()
    lines = ["\n" if line.startswith("```") else line for line in lines]
    if lines and re.fullmatch(r'sep=[^"\n]\s*', lines[0]):
        separator, lines[0] = lines[0][4], ""
    else:
        separator = _separator(lines)
    if not separator and _R_ROW.match(text.rstrip().rpartition("\n")[2]):
        separator = " "
    if not separator and spaces:
        return enumerate(([cell.strip('"') for cell in line.split()] for line in lines), 1)
    try:
        reader = csv.reader(lines, delimiter=separator or "\t", skipinitialspace=True)
        guarded = "'" in text
        rows = [(reader.line_num, list(map(unguarded, row)) if guarded else row) for row in reader]
    except csv.Error as error:
        raise InputError(
            f"{path}, line {reader.line_num}: {error}. Is a quote left open?"
        ) from None
    ends = [0, *(number for number, _ in rows)]
    for before, (end, cells) in zip(ends, rows, strict=False):
        # A cell of several lines that holds tabs, or that the file ends in, has swallowed rows.
        if end - before > 1 and (
            (end == len(lines) and '"' not in lines[-1])
            or (separator == "\t" and any("\n" in cell and "\t" in cell for cell in cells))
        ):
            raise InputError(f"{path}, line {before + 1}: a quote is opened and never closed.")
    return rows


def _separator(lines: list[str]) -> str:
    """The one that gives most lines the same number of cells; none for a single column."""
    sample = list(islice((line for line in lines if line.strip() and line[0] not in "#!"), 200))
    best, agreeing = "", len(sample) / 2 - 0.1
    for separator in _SEPARATORS:
        try:
            widths = Counter(len(row) for row in csv.reader(sample, delimiter=separator))
        except csv.Error:
            continue
        widths.pop(1, None)
        # Tabs are seldom text, so they count even where rows differ in length.
        count = widths.total() if separator == "\t" else max(widths.values(), default=0)
        if count > agreeing:
            best, agreeing = separator, count
    return best


def _workbook(data: bytes, path: File, name: str | None) -> list[Line]:
    from zipfile import ZipFile

    from openpyxl import load_workbook

    try:
        if (
            sum(part.file_size for part in ZipFile(io.BytesIO(data)).infolist())
            > MAX_WORKBOOK_BYTES
        ):
            raise ValueError("it unpacks to over 2 GB")
        # openpyxl warns of each style and extension that it would not write back.
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in sheets:
                sheet.reset_dimensions()
            filled = [sheet for sheet in sheets if any(map(any, sheet.values))]
            chosen = (
                filled
                if name is None
                else [
                    *(sheet for sheet in sheets if sheet.title.casefold() == name.casefold()),
                    *(sheet for number, sheet in enumerate(sheets, 1) if str(number) == name),
                ]
            )
            rows = [list(map(_cell_text, row)) for sheet in chosen[:1] for row in sheet.values]
    except Exception as error:  # It has no error of its own for a damaged file.
        raise InputError(
            f"{path} cannot be read as an xlsx workbook ({error}). Save it again, or as CSV."
        ) from error
    if name is not None and not chosen:
        titles = ", ".join(sheet.title for sheet in sheets)
        raise InputError(f"{path} has no sheet {name}. Its sheets are {titles}.")
    if name is None and len(filled) > 1:
        _tell_sheet(str(path), filled[0].title)
    return list(enumerate(rows, 1))


@lru_cache(1)
def _tell_sheet(path: str, title: str) -> None:
    """Once, though a file is read first for its format and then for its rows."""
    log.warning("%s has several sheets, and only the first, %s, was read.", path, title)


def _cell_text(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat().removesuffix("T00:00:00")
    return "" if value is None else str(value)


def header_key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold()


def _places(cells: list[str], columns: Mapping[str, Sequence[str]]) -> dict[str, int]:
    # Blast2GO's `#GOs` counts the terms in its `GOs`.
    keys = ["" if cell[:1] == "#" and cell[1:] in cells else header_key(cell) for cell in cells]
    places: dict[str, int] = {}
    for name, aliases in columns.items():
        known = (keys.index(key) for key in map(header_key, (name, *aliases)) if key in keys)
        if (place := next((p for p in known if p not in places.values()), None)) is not None:
            places[name] = place
    return places


def read_table(
    path: File,
    columns: Mapping[str, Sequence[str]],
    *,
    required: Sequence[str] | None = None,
    needs_header: bool = False,
) -> Rows:
    """The columns, as text, and then `line`. `columns` gives each one's other headings.

    Without a header, the file's columns are the required ones, in order. By default all are.
    """
    required = list(columns) if required is None else required
    lines = read_cells(path, spaces=len(required) > 1)
    if not lines:
        raise InputError(f"{path} is empty. It should have the columns {', '.join(required)}.")
    comments = len(list(takewhile(lambda line: line[1][0].startswith("#"), lines)))
    for start, (_, cells) in enumerate(lines[: comments + HEADER_WITHIN], 1):
        if (places := _places(cells, columns)).keys() >= set(required):
            header, body = cells, lines[start:]
            break
    else:
        if needs_header:
            raise InputError(f"{path} has no header with the columns {', '.join(required)}.")
        header, body = [], _without_title(path, lines, columns, required)
        places = {name: place for place, name in enumerate(required)}
        if len(columns) > len(places) and any(any(cells[len(places) :]) for _, cells in body):
            log.warning("%s has no header, so only %s were read.", path, " and ".join(required))
    for _, cells in body:
        if cells[0] in _FAILED_FORMULAS:  # A cell without a value, and not a comment.
            cells[0] = ""
    order = [places.get(name, -1) for name in columns]
    rows = [
        (*(cells[place] if 0 <= place < len(cells) else "" for place in order), number)
        for number, cells in body
        if cells != header and not cells[0].startswith("#")
    ]
    return Rows([*columns, "line"], rows)


def _without_title(
    path: File, lines: list[Line], columns: Mapping[str, Sequence[str]], required: Sequence[str]
) -> list[Line]:
    def is_title(line: Line) -> bool:
        return line[1][0][:1] in ("#", "!") or sum(map(bool, line[1])) < len(required)

    body = list(dropwhile(is_title, lines))
    number, first = (body or lines)[0]
    if not body or _places(first, columns):
        missing = [name for name in required if name not in _places(first, columns)]
        raise InputError(
            f"{path} has no column {', '.join(missing)}: line {number} has "
            f"{', '.join(first)[:200]}. It needs {', '.join(required)}."
        )
    if titles := [n for n, cells in lines if n < number and cells[0][:1] not in ("#", "!")]:
        log.warning("%s: skipped line %s, which is not a whole row.", path, titles[0])
    return body


def check_mostly_fit(path: File, fit: int, unfit: set[str], row: str) -> None:
    """Refuse a file in which a few rows only happen to fit. `unfit` has the values that did not.

    They count once each, because a sound table may have `NA` in most of its rows.
    """
    if len(unfit) > max(fit, FAULTS_FORGIVEN):
        raise InputError(
            f"{path} is in no format that kg reads: most of its rows are not {row}. "
            "If it is such a table, name its columns in a header and delete the other rows."
        )


def headed(lines: list[Line], known: Sequence[str]) -> tuple[list[str], list[list[str]]]:
    """A header and the rows below it, lined up. R writes no heading above its row names.

    The header has a `known` heading, or stands above row names. Without one it is empty.
    """
    rows, keys = [cells for _, cells in lines], set(map(header_key, known))
    comments = len(list(takewhile(lambda cells: cells[0].startswith("#"), rows)))
    top = rows[: comments + HEADER_WITHIN]
    width = len(rows[-1]) if rows else 0

    def is_header(cells: list[str]) -> bool:
        is_title = len(cells) == 1 and width > (1 if cells[0].startswith("#") else 2)
        return not (is_title or keys.isdisjoint(map(header_key, cells)))

    named = (n for n, cells in enumerate(top) if is_header(cells))
    unnamed = (
        n
        for n, cells in enumerate(top[: comments + 3])
        if (cells[0] in _ROW_NAMES and len(cells) > 1 and (n == comments or len(rows[n - 1]) == 1))
        or (len(cells) == 1 and cells[0] in _UNNAMED[:2])
    )
    if (start := next(chain(named, unnamed), None)) is None:
        body = [cells for cells in rows if not cells[0].startswith("#")]
        # Above numbered rows, a line that is one cell short can only be their header.
        if not (body[2:] and len(body[0]) + 1 == len(body[1]) and _counts_rows(body[1:])):
            return [], body
        start = rows.index(body[0])
    header = rows[start]
    body = [cells for cells in rows[start + 1 :] if cells != header and cells[0][:1] != "#"]
    longer = all(len(cells) == len(header) + 1 for cells in body) and any(c[-1] for c in body)
    if longer and (len(header) > 1 or all(cells[0].isdecimal() for cells in body)):
        header = ["", *header]
    return header, body


def _counts_rows(rows: list[list[str]]) -> bool:
    """Whether the first column counts up from 0 or 1."""
    first = 0 if rows and rows[0][0] == "0" else 1
    return all(cells[0] == str(number) for number, cells in enumerate(rows, first))


def item_columns(header: list[str], rows: list[list[str]], headings: Sequence[str]) -> list[int]:
    """The columns that may name a table's items, the likeliest first. Row numbers never do."""
    keys = list(map(header_key, header))
    named = [keys.index(key) for key in dict.fromkeys(map(header_key, headings)) if key in keys]
    if len(rows) > 2 and _counts_rows(rows) and len(rows[0]) > 1:
        named = [place for place in named if place]
    # Numbers as row names are those of rows that were filtered or sorted, or else Entrez ids.
    elif not (header and header[0] in _ROW_NAMES and all(row[0].isdecimal() for row in rows)):
        return named if named and header[0] not in _ROW_NAMES else [*named, 0]

    def holds_names(place: int) -> bool:
        cells = [row[place] for row in rows[:200] if len(row) > place]
        words = {cell for cell in cells if not _NUMBER.fullmatch(cell)}
        if 2 * len(words) > len(cells) or (header[place:] and header[place] in _UNNAMED):
            return True
        return _counts_rows(rows) and all(map(str.isdecimal, cells))

    others = range(1, max(map(len, rows[:200]), default=0))
    return named or [*islice(filter(holds_names, others), 1)] or ([] if _counts_rows(rows) else [0])


def read_list(path: File, headings: Sequence[str] = GENE_COLUMN) -> list[str]:
    """Items, one a line or all on one line, each once. Of a table, the column with a heading."""
    header, rows = headed(read_cells(path), (*headings, *ADJUSTED_P_COLUMN))
    if not header and len(rows) == 1:
        items = rows[0]
    else:
        places = item_columns(header, rows, headings)[:1]
        items = [row[place] for place in places for row in rows if len(row) > place]
    if not (found := list(dict.fromkeys(item for item in items if item and item[0] != "#"))):
        raise InputError(f"{path} lists no {headings[0]}. Write one a line.")
    if headings == GENE_COLUMN and (
        extension(path) == ".rnk" or _places(header, {"p": (*ADJUSTED_P_COLUMN, "cluster")})
    ):
        log.warning(
            "%s has scores or clusters, but all its genes are taken as one list. To take only "
            "some, save their rows as a file of their own.",
            path,
        )
    return found


def read_terms(path: File) -> list[str]:
    """The ids in a list of terms, as ROBOT's term files have them: a label may follow an id."""

    def is_id(word: str) -> bool:
        return ":" in normalise_term(word)

    items = read_list(path, ("term id", "go id", "curie", "iri", *TERM_COLUMN, "id"))
    # In a file of one line, the label comes as further items.
    if sum(not cells[0].startswith("#") for _, cells in read_cells(path)) == 1:
        items = [item for item in items if is_id(item.split()[0])] or items
    lines = (re.sub(r"^(\w+:) ", r"\1", item).split() for item in items)
    return [word for first, *rest in lines for word in (first, *takewhile(is_id, rest))]

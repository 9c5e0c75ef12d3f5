"""A template as it was saved: its columns, each with a template string, and its rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from kg.errors import InputError
from kg.formats.files import File
from kg.formats.tables.reader import HEADER_WITHIN, Line, read_cells

ANNOTATIONS = ("A", "AT", "AL", "AI")
# Each of these says what the row's C, P or I columns state.
SWITCHES = ("CLASS_TYPE", "PROPERTY_TYPE", "INDIVIDUAL_TYPE")
_ALONE = ("ID", "LABEL", "TYPE", "DOMAIN", "RANGE", "CHARACTERISTIC", "CI", "PI", *SWITCHES)
_WITH_PATTERN = ("C", "SC", "EC", "DC", "P", "SP", "EP", "DP", "IP", "TI", "SI", "DI")
_STRING = re.compile(r"(>*)\s*([A-Za-z_]+)(?:\s+(.*?))??(?:\s+SPLIT=(.*))?", re.DOTALL | re.I)


@dataclass
class Column:
    """`notes` are the columns to its right that annotate what it states."""

    place: int
    heading: str
    keyword: str = ""
    argument: str = ""
    separator: str = ""
    notes: list["Column"] = field(default_factory=list)

    def __str__(self) -> str:
        return f"column {self.place + 1}" + f" ({self.heading})" * bool(self.heading)

    def values(self, cells: list[str]) -> list[str]:
        cell = cells[self.place] if self.place < len(cells) else ""
        if not self.separator:
            return [cell] * bool(cell)
        mark = self.separator
        # A backslash keeps a separator as text. Trimming has cost `SPLIT=, ` its space.
        parts = re.split(rf"(?<!\\){re.escape(mark)}", cell)
        return list(
            dict.fromkeys(filter(None, (p.replace(f"\\{mark}", mark).strip() for p in parts)))
        )


@dataclass
class Sheet:
    """`line` is that of the template strings. `problems` gathers what is wrong, each once."""

    path: File
    line: int
    rows: list[Line]
    columns: list[Column] = field(default_factory=list)
    problems: dict[tuple[int, int], str] = field(default_factory=dict)

    def refuse(self, row: int, column: Column, problem: object) -> None:
        self.problems.setdefault(
            (row, column.place), f"{self.path}, row {row}, {column}: {problem}"
        )

    def of(self, *keywords: str) -> Iterator[Column]:
        return (column for column in self.columns if column.keyword in keywords)


def read_sheet(path: File) -> Sheet:
    lines = read_cells(path, keep_margin=True)
    scores = [(_likeness(cells), place) for place, (_, cells) in enumerate(lines[:HEADER_WITHIN])]
    score, place = max(scores, default=(0, 0))
    if not score:
        raise InputError(
            f"{path} has no row of template strings. Below the headings, add one with ID or LABEL "
            "and, for each other column, a string such as 'A rdfs:comment' or 'SC %'."
        )
    (number, strings), headings = lines[place], lines[place - 1][1] if place else []
    first = min(next(at for at, cell in enumerate(cells) if cell) for _, cells in lines)
    rows = [
        (row, cells)
        for row, cells in lines[place + 1 :]
        if cells not in (strings, headings) and not cells[first].startswith("#")
    ]
    sheet, chain = Sheet(path, number, rows), list[Column]()
    for at, string in enumerate(strings):
        if string:
            column = Column(at, " ".join("".join(headings[at : at + 1]).split()) or string)
            try:
                depth = _read_string(string, column)
                if depth > len(chain) or (depth and chain[0].keyword in ("ID", *SWITCHES)):
                    raise InputError(
                        f"{string!r} annotates the column on its left, which states nothing."
                    )
                if column.keyword in ("ID", "TYPE", *SWITCHES) and any(sheet.of(column.keyword)):
                    raise InputError(f"There is a column of {column.keyword} already.")
            except InputError as error:
                sheet.refuse(number, column, error)
                continue
            (chain[depth - 1].notes if depth else sheet.columns).append(column)
            chain[depth:] = [column]
    return sheet


def _likeness(cells: list[str]) -> int:
    """How many of a row's cells are template strings, if it has one that identifies terms."""
    keywords = []
    for cell in cells:
        try:
            _read_string(cell, column := Column(0, ""))
            keywords.append(column.keyword)
        except InputError:
            continue
    return len(keywords) if {"ID", "LABEL"} & set(keywords) else 0


def _read_string(string: str, column: Column) -> int:
    """Fills in the column, and returns how many `>` its string starts with."""
    found = _STRING.fullmatch(re.sub(r"\s+", " ", string))
    arrows, keyword, argument, separator = found.groups("") if found else ("",) * 4
    keyword = "A" if arrows and keyword.upper() == "C" else keyword.upper()
    if keyword in (*ANNOTATIONS, "I") and argument:
        needed = {"AT": "^^", "AL": "@"}.get(keyword, "")
        if needed not in argument:
            example = "AT rdfs:comment^^xsd:string" if keyword == "AT" else "AL rdfs:label@en"
            raise InputError(f"{string!r} lacks {needed}, as in {example!r}.")
    elif keyword in _WITH_PATTERN and argument:
        if "%" not in argument and keyword in ("SI", "DI"):
            raise InputError(f"{string!r} lacks the % that stands for a cell.")
    elif keyword not in _ALONE or argument not in ("", "%"):
        raise InputError(
            f"{string!r} is not a template string, such as LABEL, 'A rdfs:comment' or 'SC %'."
        )
    if arrows and keyword not in ANNOTATIONS:
        raise InputError(f"Only {', '.join(ANNOTATIONS)} can follow >, and {keyword} cannot.")
    if found and found[4] is not None and not separator.strip():
        raise InputError("SPLIT= needs a separator that is not a space, as in SPLIT=|.")
    column.keyword = {"CI": "C", "PI": "P"}.get(keyword, keyword)
    column.argument, column.separator = argument or "%", separator.strip()
    return len(arrows)

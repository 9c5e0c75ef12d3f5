"""The tables that SQL text or a SQLite file defines. Nothing in the text is run.

A dump does not name its dialect, and holds vendors' words that a full parser such as sqlglot
refuses. So only names, types, keys and comments are picked out, and the rest is passed over.
"""

import re
import sqlite3
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

from kg.errors import InputError
from kg.formats.files import File, open_bytes, open_text
from kg.formats.report import Report

_TOKEN = re.compile(
    r"""(?P<remark>--[^\n]*|\#(?=\s|\#)[^\n]*|/\*.*?\*/)
      | (?P<data>^COPY\s[^\n]*FROM\sstdin;.*?^\\\.$)
      | (?P<text>'[^'\\]*(?:(?:''|\\'(?=\s*[,)]\s*$)|\\.)[^'\\]*)*'|\$(?P<tag>\w*)\$.*?\$(?P=tag)\$)
      | (?P<name>"(?:[^"]|"")+"|`[^`]+`|\[[^\]\d][^\]]*\])
      | (?P<word>[\w$]+)
      | (?P<mark>\S)""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_CONSTRAINTS = "CONSTRAINT", "PRIMARY", "FOREIGN", "UNIQUE", "CHECK", "FULLTEXT", "SPATIAL", "LIKE"


@dataclass
class Column:
    name: str
    type: str = ""
    comment: str = ""


class ForeignKey(NamedTuple):
    columns: list[str]
    table: str


@dataclass
class Table:
    name: str
    columns: list[Column] = field(default_factory=list)
    primary_key: list[str] = field(default_factory=list)
    foreign_keys: list[ForeignKey] = field(default_factory=list)
    comment: str = ""


class _Token(NamedTuple):
    kind: str
    text: str
    start: int
    # The remark that ends the line on which the token stands.
    remark: str = ""

    @property
    def keyword(self) -> str:
        return self.text.upper() if self.kind in ("word", "mark") else ""


_Clause = list[_Token]


def _statements(sql: str) -> Iterator[_Clause]:
    statement: _Clause = []
    for found in _TOKEN.finditer(sql):
        kind, text = str(found.lastgroup), found[0]
        if kind == "remark":
            for back in range(len(statement) - 1, -1, -1):
                if "\n" in sql[statement[back].start : found.start()]:
                    break
                statement[back] = statement[back]._replace(remark=text.strip("-#/* \t\r"))
        elif text == ";" or (kind == "word" and text.upper() == "CREATE"):
            yield statement
            statement = [] if text == ";" else [_Token(kind, text, found.start())]
        elif kind != "data" and not (statement and statement[0].keyword == "INSERT"):
            if kind in ("name", "text"):
                text = text[1:-1].replace(text[0] * 2, text[0])
            statement.append(_Token(kind, text, found.start()))
    yield statement


def _split(tokens: _Clause) -> tuple[list[_Clause], _Clause | None]:
    """The comma-separated clauses up to an unmatched `)`, and what follows it if there is one."""
    clauses: list[_Clause] = [[]]
    depth = 0
    for place, token in enumerate(tokens):
        depth += (token.keyword == "(") - (token.keyword == ")")
        if depth < 0:
            return clauses, tokens[place + 1 :]
        if depth == 0 and token.keyword == ",":
            clauses.append([])
        else:
            clauses[-1].append(token)
    return clauses, None


def _after(tokens: _Clause, keyword: str) -> _Clause:
    places = (place for place, token in enumerate(tokens) if token.keyword == keyword)
    return tokens[next(places, len(tokens)) + 1 :]


def _unconditional(tokens: _Clause) -> _Clause:
    return list(dropwhile(lambda token: token.keyword in ("IF", "NOT", "EXISTS", "ONLY"), tokens))


def _name(tokens: _Clause) -> tuple[list[str], _Clause]:
    """The parts of a dotted name, and the rest."""
    tokens, end = _unconditional(tokens), 1
    while end < len(tokens) and tokens[end].keyword == ".":
        end += 2
    return [token.text for token in tokens[:end:2]] or [""], tokens[end:]


def _listed(tokens: _Clause) -> list[str]:
    return [clause[0].text for clause in _split(_after(tokens, "("))[0] if clause]


def _comment(tokens: _Clause) -> str:
    return next((token.text for token in _after(tokens, "COMMENT") if token.kind == "text"), "")


def _is_index(clause: _Clause) -> bool:
    """MySQL's `KEY name (column)`, as against a column that is named key."""
    inside = _listed(clause)
    return clause[0].keyword in ("KEY", "INDEX") and bool(inside) and not inside[0].isdigit()


def _define(table: Table, clause: _Clause) -> None:
    if not clause or _is_index(clause):
        return
    if clause[0].keyword in _CONSTRAINTS:
        columns = _listed(clause)
    else:
        kind = clause[1].text if len(clause) > 1 else ""
        table.columns.append(
            Column(clause[0].text, kind, _comment(clause[1:]) or clause[-1].remark)
        )
        columns = [clause[0].text]
    if _after(clause, "PRIMARY"):
        table.primary_key = columns
    if target := _after(clause, "REFERENCES"):
        table.foreign_keys.append(ForeignKey(columns, _name(target)[0][-1]))


def read_ddl(path: File, report: Report) -> list[Table]:
    """CREATE TABLE, ALTER TABLE ... ADD and COMMENT ON, in the common dialects."""
    with open_text(path) as stream:
        sql = unicodedata.normalize("NFC", stream.read())
    tables: dict[str, Table] = {}
    line, counted_to = 1, 0
    for statement in _statements(sql):
        opening = [token.keyword for token in statement[:4]]
        if opening[:1] == ["CREATE"] and "TABLE" in opening:
            parts, rest = _name(_after(statement, "TABLE"))
            line += sql.count("\n", counted_to, statement[0].start)
            counted_to = statement[0].start
            if not rest or rest[0].keyword != "(":
                report.warn("skipped a table that lists no columns", parts[-1], line=line)
                continue
            clauses, options = _split(rest[1:])
            if options is None:
                raise InputError(f"{path}, line {line}: the columns of {parts[-1]} lack their `)`.")
            if parts[-1].lower() in tables:
                report.warn("kept the last of two tables with one name", parts[-1], line=line)
            table = tables[parts[-1].lower()] = Table(parts[-1], comment=_comment(options))
            for clause in clauses:
                _define(table, clause)
        elif opening[:2] == ["ALTER", "TABLE"]:
            parts, rest = _name(statement[2:])
            for clause in _split(rest)[0] if parts[-1].lower() in tables else ():
                added = _after(clause, "ADD")
                _define(tables[parts[-1].lower()], _unconditional(_after(added, "COLUMN") or added))
        elif opening[:2] == ["COMMENT", "ON"] and statement[-1].kind == "text":
            _attach_comment(tables, statement)
    return list(tables.values())


def _attach_comment(tables: dict[str, Table], statement: _Clause) -> None:
    parts = [part.lower() for part in _name(statement[3:])[0]]
    if statement[2].keyword == "TABLE" and parts[-1] in tables:
        tables[parts[-1]].comment = statement[-1].text
    elif statement[2].keyword == "COLUMN" and len(parts) > 1 and parts[-2] in tables:
        for column in tables[parts[-2]].columns:
            if column.name.lower() == parts[-1]:
                column.comment = statement[-1].text


def read_sqlite(path: File) -> list[Table]:
    with open_bytes(path) as stream:
        if stream.read(16) != b"SQLite format 3\0":
            raise InputError(f"{path} is not a SQLite database.")
    try:
        address = Path(path).resolve().as_uri() + "?mode=ro"
        with closing(sqlite3.connect(address, uri=True)) as database:
            listing = "SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE TABLE%' ORDER BY name"
            names = [name for (name,) in database.execute(listing)]
            return [_sqlite_table(database, n) for n in names if not n.startswith("sqlite_")]
    except sqlite3.Error as error:
        raise InputError(f"Cannot read {path}: {error}. If it is zipped, unzip it.") from error


def _sqlite_table(database: sqlite3.Connection, name: str) -> Table:
    table = Table(name)
    for _, column, kind, _, _, key in database.execute(
        "SELECT * FROM pragma_table_info(?)", [name]
    ):
        table.columns.append(Column(column, kind))
        if key:
            table.primary_key.append(column)
    keys: dict[int, ForeignKey] = {}
    links = database.execute("SELECT * FROM pragma_foreign_key_list(?)", [name])
    for number, _, target, column, *_ in links:
        keys.setdefault(number, ForeignKey([], target)).columns.append(column)
    table.foreign_keys = list(reversed(keys.values()))  # SQLite lists the last key first.
    return table

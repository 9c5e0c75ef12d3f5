"""Database schemas as ontologies: from SQL, a SQLite file, or the header of a table.

A table is a class and a column a data property. A foreign key is an object property, or is_a if it
is also the primary key, and a table of nothing but two foreign keys is one object property. Flat
tables keep their concepts in columns, so a column such as `gene_symbol` also gives a class, gene.
"""

import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from urllib.parse import quote

from kg.errors import InputError
from kg.formats.files import File
from kg.formats.report import Report
from kg.formats.tables.reader import HEADER_WITHIN, read_cells
from kg.formats.tables.sql_tables import Column, Table, read_ddl, read_sqlite
from kg.formats.triples import Triple, text
from kg.vocab import DCTERMS, DEFINITION, OL, OWL, RDF, RDFS, XSD

SCHEMAS = OL.base + "schema/"
SAMPLE_ROWS = 200

_DATATYPES = {
    r"bool|bit\b": XSD.boolean,
    r"(tiny|small|medium|big)?(int(eger)?\d*\b|serial)": XSD.integer,
    r"dec|num": XSD.decimal,
    r"real|float|double": XSD.double,
    r"datetime|timestamp": XSD.dateTime,
    r"date": XSD.date,
}
_IDENTIFYING = re.compile(
    r"(?:[\s_.-]+(?i:u?ids?|names?|symbols?|acc|accessions?|codes?|identifiers?|descriptions?)"
    r"|(?<=[a-z])(?:Id|ID|Name|Symbol|Accession))+$"
)
_BOOKKEEPING = re.compile(
    r"pk|u?id|key|name|title|label|description|comments?|notes?|type|status|url|link|version"
    r"|value|score|rank|start|end|stop|date|.{0,2}",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+([eE][-+]?\d+)?")


def read(path: File, format: str, report: Report) -> Iterator[Triple]:
    name = re.sub(r"\W+", "_", Path(Path(path).name.removesuffix(".gz")).stem, flags=re.ASCII)
    if format == "headers":
        tables = [_header_table(path, name)]
    else:
        tables = read_sqlite(path) if format == "sqlite" else read_ddl(path, report)
    if not tables:
        raise InputError(f"{path} defines no table. A schema needs CREATE TABLE statements.")
    report.prefixes[name if name[0].isalpha() else f"db{name}"] = f"{SCHEMAS}{name}#"
    report.read["tables"] += len(tables)
    return iter(_Schema(name, tables, report).triples)


def _header_table(path: File, name: str) -> Table:
    """The header is the first row that is about as full as the rows of data."""
    rows = [cells for _, cells in read_cells(path)[: HEADER_WITHIN + SAMPLE_ROWS]]
    if not rows:
        raise InputError(f"{path} is empty. A schema needs a row of column names.")
    widest = max(sum(map(bool, cells)) for cells in rows)
    start = next(n for n, cells in enumerate(rows) if sum(map(bool, cells)) >= _enough(widest))
    header, body = rows[start], rows[start + 1 :]
    if any(_NUMBER.fullmatch(cell) for cell in header[:3]) or _mostly_numbers(header):
        raise InputError(f"{path} starts with data. Put a row of column names above it.")
    if body and _is_subheader(header, body[0]):
        header, body = _joined(header, body[0]), body[1:]
    elif len(body) > 1 and _is_banner(header, body[0], body[1]):
        header, body = body[0], body[1:]
    columns = zip(header, zip_longest(header, *body, fillvalue=""), strict=False)
    return Table(
        name, [Column(top.lstrip("# "), _type(cells[1:])) for top, cells in columns if top]
    )


def _enough(widest: int) -> int:
    return min(widest, max(2, (widest + 2) // 3))


def _mostly_numbers(cells: list[str]) -> bool:
    return 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > len(cells)


def _is_subheader(header: list[str], row: list[str]) -> bool:
    """Whether a row names the columns under headings that span several."""
    cells = list(zip_longest(header, row, fillvalue=""))
    fills_gaps = any(low and not top for top, low in cells[1:])
    return fills_gaps and not all(row) and not any(map(_NUMBER.fullmatch, row))


def _is_banner(top: list[str], names: list[str], values: list[str]) -> bool:
    """Whether a row only groups the columns, which the next row names in full."""
    spans = len(top) < len(names) or not all(top[1:])
    numbers = [any(map(_NUMBER.fullmatch, row)) for row in (names, values)]
    return spans and all(names) and numbers == [False, True]


def _joined(header: list[str], subheader: list[str]) -> list[str]:
    names, spanning = [], ""
    for top, low in zip_longest(header, subheader, fillvalue=""):
        spanning = top or spanning
        names.append(f"{spanning} {low}".strip() if low else top)
    return names


def _type(cells: tuple[str, ...]) -> str:
    values = [cell for cell in cells if cell.upper() not in ("", "NA", "N/A", "NULL", "NAN", "-")]
    # Numbers often come with a few remarks, such as "< 0.1".
    if not _mostly_numbers(values):
        return "text"
    return "integer" if all(value.lstrip("+-").isdigit() for value in values) else "double"


def _datatype(column: Column) -> str:
    found = (to for kind, to in _DATATYPES.items() if re.match(kind, column.type, re.IGNORECASE))
    return next(found, XSD.string)


def _concept(column: Column) -> str:
    """What a column's values name, if anything: gene for `gene_id`, and nothing for `score`."""
    plain = re.sub(r"\s*\(.*\)", "", column.name).strip(" _")
    concept = _IDENTIFYING.sub("", plain)
    names_things = concept != plain or _datatype(column) == XSD.string
    return concept if names_things and not _BOOKKEEPING.fullmatch(concept) else ""


def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold().removesuffix("s")


class _Schema:
    def __init__(self, name: str, tables: list[Table], report: Report) -> None:
        self.base, self.report = f"{SCHEMAS}{name}", report
        self.triples: dict[Triple, None] = {}
        self._say(f"<{self.base}>", RDF.type, OWL.Ontology)
        self._say(f"<{self.base}>", DCTERMS.title, text(f"Schema of {name}"))
        self._minted: dict[str, str] = {}
        targets = {key.table.lower() for table in tables for key in table.foreign_keys}
        links = [t for t in tables if _only_links(t) and t.name.lower() not in targets]
        self.tables = {
            table.name.lower(): self._declare(OWL.Class, table.name, table.comment, table.name)
            for table in tables
            if table not in links
        }
        self.concepts = {_key(name): term for name, term in self.tables.items()}
        for table in tables:
            if table in links:
                self._link_table(table)
            else:
                self._table(table)

    def _say(self, subject: str, predicate: str, value: str) -> None:
        self.triples[subject, predicate, value] = None

    def _declare(self, kind: str, label: str, comment: str, *path: str) -> str:
        local = ".".join(quote(re.sub(r"\s+", "_", part), safe="") for part in path)
        while self._minted.setdefault(local, kind) != kind:
            local += "_"
        term = f"<{self.base}#{local}>"
        self._say(term, RDF.type, kind)
        self._say(term, RDFS.label, text(label))
        if comment:
            self._say(DEFINITION, RDF.type, OWL.AnnotationProperty)
            self._say(term, DEFINITION, text(comment))
        return term

    def _class_of(self, table: str) -> str:
        if table.lower() not in self.tables:
            self.report.warn("kept as a stub, a table that is only referred to", table)
            self.tables[table.lower()] = self._declare(OWL.Class, table, "", table)
        return self.tables[table.lower()]

    def _signature(self, term: str, domain: str, range: str) -> None:
        self._say(term, RDFS.domain, domain)
        self._say(term, RDFS.range, range)

    def _relate(self, table: Table, name: str, target: str) -> None:
        spaced = name.replace("_", " ")
        term = self._declare(OWL.ObjectProperty, f"has {spaced}", "", table.name, f"has_{name}")
        self._signature(term, self._class_of(table.name), target)

    def _link_table(self, table: Table) -> None:
        term = self._declare(OWL.ObjectProperty, table.name, table.comment, table.name)
        self._signature(term, *(self._class_of(key.table) for key in table.foreign_keys))

    def _table(self, table: Table) -> None:
        own = self._class_of(table.name)
        for key in table.foreign_keys:
            target = self._class_of(key.table)
            if _lower(key.columns) == _lower(table.primary_key) and target != own:
                self._say(own, RDFS.subClassOf, target)
            else:
                single = len(key.columns) == 1 and _concept(Column(key.columns[0]))
                self._relate(table, single or key.table, target)
        keys = {name for key in table.foreign_keys for name in _lower(key.columns)}
        for column in table.columns:
            if column.name.lower() in keys:
                continue
            term = self._declare(
                OWL.DatatypeProperty, column.name, column.comment, table.name, column.name
            )
            self._signature(term, own, _datatype(column))
            if concept := _concept(column):
                if _key(concept) not in self.concepts:
                    self.concepts[_key(concept)] = self._declare(OWL.Class, concept, "", concept)
                if self.concepts[_key(concept)] != own:
                    self._relate(table, concept, self.concepts[_key(concept)])


def _lower(names: list[str]) -> set[str]:
    return {name.lower() for name in names}


def _only_links(table: Table) -> bool:
    keys = {name for key in table.foreign_keys for name in _lower(key.columns)}
    return len(table.foreign_keys) == 2 and keys == _lower([c.name for c in table.columns])

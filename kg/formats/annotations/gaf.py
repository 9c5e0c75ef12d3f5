"""GAF 1.0 to 2.2 in, and GAF 2.2 out."""

import datetime
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain
from operator import attrgetter

from kg.formats.annotations.dates import gaf_dates
from kg.formats.annotations.gaf_names import ANY_PRODUCT, EXTENSION_RELATIONS, PRODUCT_TYPES
from kg.formats.annotations.lines import tabbed_lines
from kg.formats.annotations.record import Annotation, is_negated, iso_date, qualifier_parts
from kg.formats.files import File, write_text
from kg.formats.report import Report
from kg.formats.tables.writer import cell_text
from kg.vocab import ROOTS

COLUMNS = 17
LETTERS = {"BP": "P", "MF": "F", "CC": "C"}
COMPLEX = "GO:0032991"

_DEFAULT_RELATIONS = {"F": "enables", "P": "acts_upstream_of_or_within", "C": "located_in"}
_ROOT_RELATIONS = {ROOTS["BP"]: "involved_in", ROOTS["CC"]: "is_active_in"}
_REQUIRED = ("database", "symbol", "references", "evidence", "aspect", "type", "taxon", "date")
_RELATION_ID = re.compile(r"(?<![^,|\s])\w+:\d+(?=\()")
_OWN_HEADERS = ("gaf-version", "gpa-version", "gpad-version", "generated-by", "date-generated")


def read_gaf(path: File, report: Report, comments: list[str] | None = None) -> Iterator[Annotation]:
    blank = [""] * len(Annotation._fields)
    # GAF 1.0 has 15 columns, and real files drop the empty ones at the end.
    for number, cells in tabbed_lines(path, report, least=13, whole=15, comments=comments):
        if not cells[1] or ":" not in cells[4]:
            report.warn("skipped rows without a gene or a term id", " ".join(cells), line=number)
            continue
        if len(cells) > COLUMNS:
            if any(cells[COLUMNS:]):
                report.warn("ignored cells after column 17", cells[COLUMNS], line=number)
            del cells[COLUMNS:]
        annotation = Annotation._make(cells + blank[len(cells) :])
        if annotation.date and not iso_date(annotation.date):
            if day := gaf_dates([annotation.date]).get(annotation.date):
                annotation = annotation._replace(date=day)
            else:
                report.warn("kept rows with a broken date", annotation.date, line=number)
        yield annotation


def write_gaf(
    annotations: Iterable[Annotation],
    path: File,
    *,
    date: str = "",
    comments: Sequence[str] = (),
    complexes: Container[str] = (COMPLEX,),
) -> None:
    """Write sorted rows. GAF 2.2 demands a relation, so a row without one gets GO's default.

    `complexes` are the terms at or below protein-containing complex, which default to part_of.
    Without a `date` the file is dated by its newest row, so that equal input gives equal bytes.
    """
    lines, gaps, required = set(), Report(str(path)), attrgetter(*_REQUIRED)
    newest = ""
    for row in annotations:
        newest = max(newest, iso_date(row.date))
        if not all(required(row)):
            empty = ", ".join(name for name in _REQUIRED if not getattr(row, name))
            gaps.warn(f"wrote rows without columns that GAF requires: {empty}", row.gene)
        if ":" in row.type or row.extensions:
            row = _with_names(row, gaps)
        cells = (*row[:3], _qualifier(row, complexes), *row[4:COLUMNS])
        lines.add("\t".join(map(cell_text, cells)) + "\n")
    header = [
        "!gaf-version: 2.2",
        "!generated-by: Ontoloom",
        f"!date-generated: {date or newest or datetime.date.today()}",
    ]
    header += [
        "!" + cell_text(comment.removeprefix("!"))
        for comment in comments
        if not comment.lstrip("! ").startswith(_OWN_HEADERS)
    ]
    with write_text(path) as stream:
        stream.writelines(chain((line + "\n" for line in header), sorted(lines)))
    gaps.tell()


def _with_names(row: Annotation, gaps: Report) -> Annotation:
    """GAF names the type and the extensions' relations, for which GPAD and GPI 2.0 give ids."""

    def relation(found: re.Match[str]) -> str:
        if found[0] not in EXTENSION_RELATIONS:
            gaps.warn("kept the ids of extension relations whose names are unknown", found[0])
        return EXTENSION_RELATIONS.get(found[0], found[0])

    kind = row.type
    if ":" in kind:
        named = (PRODUCT_TYPES[curie] for curie in kind.split("|") if curie in PRODUCT_TYPES)
        if not (kind := next(named, "")):
            gaps.warn(f"wrote {ANY_PRODUCT} for types whose names are unknown", row.type)
            kind = ANY_PRODUCT
    return row._replace(type=kind, extensions=_RELATION_ID.sub(relation, row.extensions))


def _qualifier(row: Annotation, complexes: Container[str]) -> str:
    relations = [part for part in qualifier_parts(row.qualifier) if part.upper() != "NOT"]
    if not relations:
        if row.aspect == "C" and row.term in complexes:
            relations = ["part_of"]
        elif default := _ROOT_RELATIONS.get(row.term) or _DEFAULT_RELATIONS.get(row.aspect):
            relations = [default]
    return "|".join(["NOT"] * is_negated(row.qualifier) + relations)

"""Pairs that users bring: seeds, references and lists of decisions, in any mapping format."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from collections.abc import Mapping as Table
from functools import cached_property
from typing import TYPE_CHECKING, Union

from kg.errors import InputError
from kg.formats import registry
from kg.formats.files import File, extension, open_bytes
from kg.formats.identifiers import USUAL, normalise_term
from kg.formats.mappings import oaei, sssom
from kg.formats.mappings.predicates import SAMENESS, predicate_named
from kg.formats.mappings.record import PROPOSED, UNDECIDED, Curies, Mapping, from_triples
from kg.formats.owl.vocabulary import local_name
from kg.formats.report import Report
from kg.formats.tables.reader import decode, read_table
from kg.formats.tables.rows import Rows
from kg.progress import counted, log
from kg.vocab import SKOS

if TYPE_CHECKING:
    import pandas as pd

Pairs = Union[File, Iterable[tuple[str, str]], Iterable[Mapping], "pd.DataFrame"]
OWL_EXTENSIONS = ".owl", ".ttl", ".nt", ".jsonld", ".ofn", ".owx"

PAIR_COLUMNS = {
    "subject_id": ("subject", "source", "source id", "SrcEntity", "entity1", "term1", "from"),
    "object_id": ("object", "target", "target id", "TgtEntity", "entity2", "term2", "to"),
    "subject_label": (),
    "predicate_id": ("predicate",),
    "predicate_modifier": (),
    "confidence": (),
    "comment": (),
    sssom.REVIEWER: (),
    sssom.NOTE: sssom.NOTE_HEADINGS,
    "status": sssom.STATUS_HEADINGS,
}
_ENDS = "subject_id", "object_id"
_SLOTS = "predicate_modifier", "confidence", sssom.REVIEWER, sssom.NOTE


def read_pairs(pairs: Pairs) -> list[Mapping]:
    """Mappings whose ends are IRI terms where the input declares them, and else as written.

    In a file that has statuses, what is neither accepted nor rejected is `UNDECIDED`.
    So is a suggestion in any file, unless it is marked.
    """
    if isinstance(pairs, str | os.PathLike):
        found = _read_file(pairs, report := Report(str(pairs)))
        report.tell()
        return [
            m._replace(status=UNDECIDED) if m.is_suggestion and m.status == PROPOSED else m
            for m in found
        ]
    if hasattr(pairs, "columns"):
        if not set(_ENDS) <= set(pairs.columns):
            raise InputError(f"A table of mappings needs the columns {' and '.join(_ENDS)}.")
        # Its rows were picked in Python, so they are meant, as those of a list are.
        rows = list(_tabled(Rows.of(pairs), report := Report("The table")))
        report.tell()
        return [m.proposed() if m.status == UNDECIDED else m for m in rows]
    return [pair if isinstance(pair, Mapping) else Mapping(*_two(pair)) for pair in pairs]


def read_decided(pairs: Pairs) -> list[Mapping]:
    """The pairs without the rows that a review sheet leaves open."""
    found = read_pairs(pairs)
    decided = [pair for pair in found if pair.status != UNDECIDED]
    if left := len(found) - len(decided):
        rows = counted(left, "row")
        log.warning("%s: left out %s whose status is not accepted or rejected.", pairs, rows)
    return decided


def _read_file(path: File, report: Report) -> list[Mapping]:
    if extension(path) in (".rdf", ".xml"):
        return oaei.read_mappings(path, report)[0]
    if extension(path) in OWL_EXTENSIONS:
        return _read_axioms(path, report)
    with open_bytes(path) as stream:
        head = decode(stream.read(1 << 16))
    if re.search(r"#\s*curie_map:", head):
        return sssom.read_mappings(path, report)[0]
    return list(_tabled(read_table(path, PAIR_COLUMNS, required=_ENDS), report))


def _read_axioms(path: File, report: Report) -> list[Mapping]:
    try:
        found = from_triples(registry.detect(path).read(path, report)).mappings.values()
    except KeyError as error:
        raise InputError(f"{path}: a mapping lacks its {error.args[0]}.") from error
    if not found:
        raise InputError(f"{path} holds no mappings that kg wrote. Give SSSOM, OAEI or a table.")
    return [m._replace(status=UNDECIDED) if m.status == PROPOSED else m for m in found]


def _tabled(table: Rows, report: Report) -> Iterator[Mapping]:
    is_sheet = "status" in table.columns and any(table.column("status"))
    for number, cells in enumerate(table, 1):
        row = {k: str(v) for k, v in zip(table.columns, cells, strict=True) if v is not None}
        line = int(row.get("line", number))
        if not all(map(row.get, _ENDS)):
            report.warn("skipped, lacks a subject or an object", line=line)
            continue
        stated = row.get("predicate_id") or SKOS.closeMatch
        mapping = Mapping(
            row["subject_id"],
            row["object_id"],
            predicate_named(stated) or USUAL.expand(stated),
            subject_label=row.get("subject_label", ""),
            comment=row.get("comment", ""),
            slots={k: row[k] for k in _SLOTS if row.get(k)},
            is_chosen=stated.lower() == "close",
        )
        try:
            yield sssom.judged(mapping, row.get("status", "") if is_sheet else None, report)
        except ValueError as error:
            raise InputError(f"{report.file}, line {line}: {error}.") from error


def _two(pair: object) -> tuple[str, str]:
    match pair:
        case (str(subject), str(target)):
            return subject, target
    raise InputError(f"{pair!r} is not a pair of ids, such as ('MA:0000072', 'UBERON:0000948').")


def is_about_sameness(mapping: Mapping) -> bool:
    return mapping.predicate in SAMENESS


class Identifiers:
    """Finds an IRI term by its IRI, CURIE, local name or label, where only one fits."""

    def __init__(self, labels: Table[str, str], prefixes: Table[str, str]) -> None:
        self._labels = labels
        self._exact = {curie: term for term, curie in Curies(labels, prefixes).of.items()}
        for term in labels:
            self._exact[term] = self._exact[term[1:-1]] = term

    @cached_property
    def _loose(self) -> dict[str, set[str]]:
        terms = defaultdict(set)
        for term, label in self._labels.items():
            for name in local_name(term), label:
                terms[_fold(name)].add(term)
        return terms

    def find(self, text: str) -> str | None:
        text = text.strip()
        if term := self._exact.get(text) or self._exact.get(normalise_term(text)):
            return term
        fitting = self._loose.get(_fold(text), ()) if text else ()
        return next(iter(fitting)) if len(fitting) == 1 else None


def _fold(name: str) -> str:
    return re.sub(r"[\s_:]+", " ", name).casefold()

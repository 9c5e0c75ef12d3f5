"""SSSOM, the Simple Standard for Sharing Ontological Mappings: a YAML header over a table."""

import csv
import hashlib
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from collections.abc import Mapping as Table
from pathlib import Path
from typing import IO, Any

from kg.errors import InputError
from kg.formats.files import File, open_bytes, open_text, write_text
from kg.formats.identifiers import is_absolute
from kg.formats.mappings import record as model
from kg.formats.mappings.predicates import EQUIVALENCES, predicate_named
from kg.formats.mappings.record import (
    ACCEPTED,
    PROPOSED,
    REJECTED,
    UNDECIDED,
    Curies,
    Mapping,
)
from kg.formats.report import Report
from kg.formats.tables.answers import SPELLINGS
from kg.formats.tables.reader import FORMULA, decode, unguarded
from kg.formats.tables.rows import Rows
from kg.formats.triples import Triple, iri
from kg.vocab import OL, PREFIXES, SEMAPV, SKOS, SSSOM

BUILT_IN = {
    prefix: PREFIXES[prefix] for prefix in ("owl", "rdf", "rdfs", "skos", "xsd", "sssom", "semapv")
} | {"linkml": "https://w3id.org/linkml/", model.LITERAL_PREFIX: model.LITERALS}
NO_LICENSE = SSSOM.base + "license/unspecified"
# The slots that say who gave a verdict, and why.
REVIEWER, NOTE = "reviewer_label", "reviewer_note"
NOTE_HEADINGS = "note", "notes"
STATUS_HEADINGS = "status", "answer", "decision", "verdict"

_STATUSES = {"yes": ACCEPTED, "no": REJECTED, "unsure": UNDECIDED}
ANSWERS = {
    **{spelling: _STATUSES[answer] for spelling, answer in SPELLINGS.items()},
    **dict.fromkeys((ACCEPTED, "accept"), ACCEPTED),
    **dict.fromkeys((REJECTED, "reject"), REJECTED),
    **dict.fromkeys((PROPOSED, "", "-"), UNDECIDED),
}
_REQUIRED = "subject_id", "predicate_id", "object_id"
_KNOWN = (
    *_REQUIRED, "subject_label", "object_label", "subject_type", "object_type",
    "predicate_modifier", "mapping_justification", REVIEWER, NOTE,
)  # fmt: skip
_ENDS = "subject", "object"
# What R and pandas write into the empty cells of a table that they have read.
_MISSING = "NA", "NaN", "nan", "<NA>"
_STATUS_SLOT = {"slot_name": "status", "property": "ol:mappingStatus"}
_OLD_MATCH_TYPES = {
    "Lexical": "LexicalMatching",
    "Logical": "LogicalReasoning",
    "HumanCurated": "ManualMappingCuration",
    "Complex": "CompositeMatching",
    "SemanticSimilarity": "SemanticSimilarityThresholdMatching",
}


def read(path: File, format: str, report: Report) -> Iterator[Triple]:
    mappings, metadata = read_mappings(path, report)
    mappings = list(map(_as_stored, mappings))
    return model.to_triples(mappings, metadata, repr(mappings))


def _as_stored(mapping: Mapping) -> Mapping:
    """A reviewer changes a row's status, and its predicate has to follow."""
    is_chosen, mapping = mapping.is_chosen, mapping._replace(is_chosen=False)
    if mapping.status == ACCEPTED and mapping.predicate == SKOS.closeMatch and not is_chosen:
        return mapping.accepted(mapping.on_acceptance)
    return mapping.proposed() if mapping.status == UNDECIDED else mapping


def write(triples: Iterable[Triple], path: File, format: str, report: Report) -> None:
    mappings, metadata = model.from_triples(triples)
    write_mappings(list(mappings.values()), metadata, report.prefixes, path)


def read_mappings(path: File, report: Report) -> tuple[list[Mapping], dict[str, Any]]:
    with open_bytes(path) as stream:
        lines = io.StringIO(decode(stream.read()), newline=None).readlines()
    lines = ["\n" if line.startswith("```") else line for line in lines]
    start = next((n for n, line in enumerate(lines) if "predicate_id" in _bare(line)), None)
    if start is None:
        raise InputError(f"{path} is not SSSOM: no header row names {', '.join(_REQUIRED)}.")
    delimiter = max("\t,;", key=lines[start].count)
    metadata = _metadata(path, lines[:start], delimiter)
    declared = metadata.pop("curie_map", None) or {}
    if not isinstance(declared, dict):
        raise InputError(f"{path}: curie_map must list one `prefix: namespace` a line.")
    report.prefixes |= {str(prefix): str(base) for prefix, base in declared.items()}
    report.version = str(metadata.get("mapping_set_version", ""))
    table = csv.reader(lines[start:], delimiter=delimiter, strict=True)
    mappings = []
    namespaces = report.prefixes | BUILT_IN
    try:
        header = [_heading(name) for name in next(table)]
        # A literal stands in the label's column, so a set of literals needs no column of ids.
        typed = {f"{end}_id" for end in _ENDS if f"{end}_type" in (*header, *metadata)}
        if missing := [name for name in _REQUIRED if name not in (*header, *typed)]:
            raise ValueError(f"this is not SSSOM, as the header row lacks {', '.join(missing)}")
        marks = next((name for name in STATUS_HEADINGS if name in header), None)
        for cells in table:
            cells = list(map(unguarded, cells)) if marks else cells
            if any(cell.strip() for cell in cells[len(header) :]):
                raise ValueError(f"the row has more cells than the header's {len(header)}")
            row = {k: v.strip() for k, v in zip(header, cells, strict=False) if k and v.strip()}
            if row:
                row |= _literal_sides(metadata | row)
                answer = row.pop(marks, "") if marks else None
                mappings.append(judged(_mapping(row, namespaces), answer, report))
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}, line {start + table.line_num}: {error}.") from error
    report.read["mappings"] += len(mappings)
    return mappings, metadata


def _literal_sides(slots: Table[str, Any]) -> dict[str, str]:
    """A literal stands in the label's column. It gets an id here, which is never written."""
    cells: dict[str, str] = {}
    for end in _ENDS:
        if str(slots.get(f"{end}_type")).lower() == model.LITERAL:
            if not isinstance(label := slots.get(f"{end}_label"), str):
                raise ValueError(f"the {end} is a literal, but {end}_label is empty")
            identifier = slots.get(f"{end}_id") or model.literal_id(label)[1:-1]
            cells |= {f"{end}_id": str(identifier), f"{end}_type": model.LITERAL}
    return cells


def _bare(line: str) -> str:
    return "" if line.lstrip('"').startswith("#") else line.lower().replace(" ", "_")


def _heading(cell: str) -> str:
    """The columns that SSSOM requires, or that a review reads, may be written as words."""
    name = cell.strip().lower()
    return spaced if (spaced := name.replace(" ", "_")) in _KNOWN else name


def _metadata(path: File, lines: Sequence[str], delimiter: str) -> dict[str, Any]:
    """From the comment lines, which a spreadsheet may have quoted and padded, or a sidecar."""
    import yaml

    comments = []
    for line in lines:
        if line.startswith('"#'):
            line = delimiter.join(next(csv.reader([line], delimiter=delimiter)))
        if line.startswith("#"):
            comments.append(line[1:].rstrip("\r\n" + delimiter))
    stem = re.sub(r"\.[^.]*$", "", str(path).removesuffix(".gz"))
    sidecars = [Path(stem + ending) for ending in (".yml", ".yaml")]
    if not comments and (sidecar := next(filter(Path.exists, sidecars), None)):
        with open_text(sidecar) as stream:
            comments = stream.read().splitlines()
    header = "\n".join(comments)
    try:
        if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(header)):
            raise InputError(f"{path}: SSSOM allows no YAML aliases in the metadata.")
        metadata = yaml.load(header, yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError) as error:
        problem = " ".join(str(error).split())
        raise InputError(
            f"{path}: the # lines above the table are not YAML ({problem})."
        ) from error
    return metadata if isinstance(metadata, dict) else {"comment": str(metadata)}


def _expand(identifier: str, namespaces: Table[str, str]) -> str:
    if not identifier.isprintable():
        raise ValueError(f"{identifier!r} has a line break, a tab or another hidden character")
    if is_absolute(identifier):
        return iri(identifier)
    prefix, colon, local = identifier.partition(":")
    if not colon:
        raise ValueError(f"{identifier} is not a CURIE such as GO:0006915")
    if prefix not in namespaces:
        raise ValueError(f"the prefix of {identifier} is not declared. Add it to curie_map")
    return iri(namespaces[prefix] + local)


def _mapping(row: dict[str, str], namespaces: Table[str, str]) -> Mapping:
    if empty := [name for name in _REQUIRED if name not in row]:
        raise ValueError(f"{empty[0]} is empty")
    row["predicate_id"] = (predicate_named(row["predicate_id"]) or row["predicate_id"]).strip("<>")
    subject, predicate, target = (_expand(row.pop(name), namespaces) for name in _REQUIRED)
    justification = SEMAPV[_OLD_MATCH_TYPES.get(row.pop("match_type", ""), "UnspecifiedMatching")]
    if "mapping_justification" in row:
        justification = _expand(row.pop("mapping_justification"), namespaces)
    return Mapping(
        subject,
        target,
        predicate,
        justification,
        subject_label=row.pop("subject_label", ""),
        object_label=row.pop("object_label", ""),
        comment=row.pop("comment", ""),
        slots=row,
    )


def judged(mapping: Mapping, answer: str | None, report: Report) -> Mapping:
    """A row with its confidence and modifier taken from its slots, and the status that it has.

    `answer` is its cell in the status column, if the table has one. The name of a predicate there
    accepts the row with it. Raises `ValueError`.
    """
    slots = {name: cell for name, cell in mapping.slots.items() if filled(cell)}
    answer = answer and filled(answer)
    modifier, confidence = slots.pop("predicate_modifier", ""), slots.pop("confidence", "")
    if modifier.lower() not in ("", "not"):
        raise ValueError(f"predicate_modifier is {modifier}, but may only be Not or empty")
    if answer and (chosen := predicate_named(answer)):
        mapping, answer = mapping.accepted(chosen)._replace(is_chosen=True), ACCEPTED
        slots = {k: v for k, v in mapping.slots.items() if k in slots or k == model.PROPOSED_AS}
    if answer is None:
        status = ACCEPTED if mapping.predicate in EQUIVALENCES else PROPOSED
    elif (status := status_in_sheet(answer, report)) == ACCEPTED and modifier:
        raise ValueError(f"the status is {answer}, but predicate_modifier is Not. Change one")
    status = REJECTED if modifier else status
    return mapping._replace(status=status, confidence=_confidence(confidence), slots=slots)


def filled(cell: str) -> str:
    return "" if cell in _MISSING else cell


def status_in_sheet(answer: str, report: Report) -> str:
    if answer.lower() not in ANSWERS:
        report.warn("left undecided, as the status is not accepted, rejected or proposed", answer)
    return ANSWERS.get(answer.lower(), UNDECIDED)


def _confidence(cell: str) -> float | None:
    if not cell:
        return None
    if re.fullmatch(r"\d*[.,]?\d+([eE]-?\d+)?", cell):
        number = float(cell.replace(",", "."))
        if number <= 1:
            return number
    raise ValueError(f"confidence is {cell}, but must be a number from 0 to 1")


def for_review(
    mappings: Sequence[Mapping], metadata: Table[str, Any]
) -> tuple[list[Mapping], dict[str, Any]]:
    """The set with a column `status` to fill in, declared as SSSOM's extensions must be."""
    others = [e for e in metadata.get("extension_definitions", ()) if e != _STATUS_SLOT]
    return [m._replace(slots={"status": _answer(m), **m.slots}) for m in mappings], {
        **metadata,
        "curie_map": {**metadata.get("curie_map", {}), "ol": OL.base},
        "extension_definitions": [*others, _STATUS_SLOT],
    }


def _answer(mapping: Mapping) -> str:
    """A close match that is merely `accepted` would be read as an equivalence."""
    is_close = (mapping.status, mapping.predicate) == (ACCEPTED, SKOS.closeMatch)
    return "close" if is_close else mapping.status


def tabulate(mappings: Sequence[Mapping], prefixes: Table[str, str]) -> tuple[Rows, dict[str, str]]:
    """The SSSOM table, and the prefixes that it uses."""
    curies = Curies(
        (term for mapping in mappings for term in mapping[:4]), {**prefixes, **BUILT_IN}
    )
    slots = list(dict.fromkeys(slot for mapping in mappings for slot in mapping.slots))
    negated = ["predicate_modifier"] * any(m.status == REJECTED for m in mappings)
    columns = [
        *("subject_id", "subject_label", "predicate_id", *negated, "object_id", "object_label"),
        *("mapping_justification", "confidence", "comment", *slots),
    ]
    rows = [
        (
            *(curies.of[m.subject], m.subject_label, curies.of[m.predicate]),
            *["Not" if m.status == REJECTED else ""] * len(negated),
            *(curies.of[m.object], m.object_label, curies.of[m.justification]),
            *(m.confidence, m.comment, *(m.slots.get(slot, "") for slot in slots)),
        )
        for m in mappings
    ]
    return Rows(columns, rows), curies.used


def print_mappings(
    mappings: Sequence[Mapping],
    metadata: Table[str, Any],
    prefixes: Table[str, str],
    stream: IO[str],
) -> None:
    import yaml

    # Only an equivalence says by itself that it was accepted.
    if any(m.status == ACCEPTED and m.predicate not in EQUIVALENCES for m in mappings):
        mappings, metadata = for_review(mappings, metadata)
    metadata = dict(metadata)
    prefixes = {**prefixes, **metadata.pop("curie_map", {})}
    table, used = tabulate(mappings, prefixes)
    if used.pop(model.LITERAL_PREFIX, None):
        ends = [table.columns.index(f"{end}_id") for end in _ENDS]
        table = Rows(
            table.columns, [_without(row, ends, f"{model.LITERAL_PREFIX}:") for row in table]
        )
    if "status" in table.columns:  # A sheet to review, which a spreadsheet will open.
        table = Rows(table.columns, [tuple(map(_guarded, row)) for row in table])
    body = io.StringIO()
    csv.writer(body, delimiter="\t", lineterminator="\n").writerows([table.columns, *table])
    others = {cell for mapping in mappings for cell in mapping.slots.values()}
    mentioned = set(re.findall(r"([A-Za-z_][\w.-]*):", f"{others} {dict(metadata)}"))
    used = {prefix: base for prefix, base in prefixes.items() if prefix in mentioned} | used
    digest = hashlib.sha256(body.getvalue().encode()).hexdigest()[:24]
    header = {
        "curie_map": dict(sorted(used.items())),
        "mapping_set_id": f"{OL.base}mappings/{digest}",
        "license": NO_LICENSE,
        **metadata,
    }
    lines = yaml.safe_dump(header, sort_keys=False, allow_unicode=True, width=1 << 20).split("\n")
    stream.writelines(f"#{line}\n" for line in lines[:-1])
    stream.write(body.getvalue())


def _without(row: Sequence[Any], places: Sequence[int], start: str) -> list[Any]:
    return ["" if n in places and cell.startswith(start) else cell for n, cell in enumerate(row)]


def _guarded(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def write_mappings(
    mappings: Sequence[Mapping], metadata: Table[str, Any], prefixes: Table[str, str], path: File
) -> None:
    with write_text(path) as stream:
        print_mappings(mappings, metadata, prefixes, stream)

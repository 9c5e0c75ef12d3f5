"""Which of an ontology's statements were imported, from where, and under what limits.

The ledger is part of the ontology, so it travels in OWL and OBO files. A term has one
`ol:importRecord` for each source, with a digest of each statement that came from there. Whatever
has no digest is the user's, even on an imported term.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from kg.backbone.document import Document, Statement
from kg.formats.triples import text, value_of
from kg.matching.terminology import CLASS, DATA_PROPERTY, OBJECT_PROPERTY
from kg.vocab import OL, OWL, RDF, RDFS

INSTANCE = "instance"
DECLARATIONS = {
    CLASS: OWL.Class,
    OBJECT_PROPERTY: OWL.ObjectProperty,
    DATA_PROPERTY: OWL.DatatypeProperty,
    INSTANCE: OWL.NamedIndividual,
}
_KINDS = {declaration: kind for kind, declaration in DECLARATIONS.items()} | {RDFS.Class: CLASS}


def kind_in(statements: Iterable[Statement]) -> str:
    """What the statements declare their subject to be; "" if nothing."""
    types = (s.value for s in statements if s.predicate == RDF.type and isinstance(s.value, str))
    return min((_KINDS[kind] for kind in types if kind in _KINDS), default="")


class ImportLedger:
    """A backbone as one source sees it.

    By subject, `imported` holds what came from that source, `rest` what would stay without it,
    and `own` what came from no source.
    """

    def __init__(self, backbone: Document, origin: str) -> None:
        self.origin = origin
        self.imported: dict[str, list[Statement]] = defaultdict(list)
        self.rest: dict[str, list[Statement]] = defaultdict(list)
        self.own: dict[str, list[Statement]] = defaultdict(list)
        self.entries: list[Statement] = []
        self.settings: dict[str, Any] = {}
        for subject in backbone.said:
            if subject[0] == "<":
                self._sort(subject, backbone.statements(subject))
        self.kinds = {term: kind for term, said in self.rest.items() if (kind := kind_in(said))}

    def _sort(self, subject: str, statements: list[Statement]) -> None:
        ours, others, claims = set[str](), set[str](), []
        for statement in statements:
            if statement.predicate not in (OL.importRecord, OL.importSettings):
                claims.append(statement)
                continue
            source, _, entry = value_of(str(statement.value)).partition(" ")
            if is_ours := source == value_of(self.origin):
                self.entries.append(statement)
            if statement.predicate == OL.importRecord:
                (ours if is_ours else others).update(entry.split())
            elif is_ours:
                self.settings = _settings(entry)
        for statement in claims:
            digest = statement.digest if ours or others else ""
            if digest in ours:
                self.imported[subject].append(statement)
            if digest in others or digest not in ours:
                self.rest[subject].append(statement)
            if digest not in others and digest not in ours:
                self.own[subject].append(statement)

    def new_entries(
        self, imported: dict[str, list[Statement]], header: str, settings: dict[str, Any]
    ) -> Iterator[Statement]:
        source = value_of(self.origin)
        yield Statement(header, OL.importSettings, text(f"{source} {json.dumps(settings)}"))
        for subject, statements in imported.items():
            if digests := sorted({statement.digest for statement in statements}):
                yield Statement(subject, OL.importRecord, text(" ".join([source, *digests])))


def _settings(entry: str) -> dict[str, Any]:
    try:
        found = json.loads(entry)
    except ValueError:
        return {}
    return found if isinstance(found, dict) else {}

"""What the rows of templates state, as OWL."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import NamedTuple

from kg.errors import InputError, KgError
from kg.formats.owl.constructs import CHARACTERISTICS
from kg.formats.owl.entity_names import NOUNS, EntityNames
from kg.formats.owl.manchester import Expressions, in_language, typed
from kg.formats.rdf.statements import Statements
from kg.formats.triples import AXIOM_PARTS, Triple, text
from kg.reachability import reachable
from kg.release.templates.sheet import ANNOTATIONS, Column, Sheet
from kg.vocab import OWL, RDF, RDFS

PROBLEMS_SHOWN = 20

_PROPERTIES = OWL.ObjectProperty, OWL.DatatypeProperty, OWL.AnnotationProperty
_TYPES = {
    **{noun.replace(" ", ""): kind for kind, noun in NOUNS.items()},
    "datatypeproperty": OWL.DatatypeProperty,
    "namedindividual": OWL.NamedIndividual,
}
_TRAITS = {trait.lower(): kind for kind, trait in CHARACTERISTICS.items()}
# A keyword's predicate, and the kinds of row that may use it.
_LINKS = {
    "SC": (RDFS.subClassOf, [OWL.Class]),
    "EC": (OWL.equivalentClass, [OWL.Class]),
    "DC": (OWL.disjointWith, [OWL.Class]),
    "SP": (RDFS.subPropertyOf, _PROPERTIES),
    "EP": (OWL.equivalentProperty, _PROPERTIES[:2]),
    "DP": (OWL.propertyDisjointWith, _PROPERTIES[:2]),
    "IP": (OWL.inverseOf, _PROPERTIES[:1]),
    "DOMAIN": (RDFS.domain, _PROPERTIES),
    "RANGE": (RDFS.range, _PROPERTIES),
    "CHARACTERISTIC": (RDF.type, _PROPERTIES[:2]),
    "TI": (RDF.type, [OWL.NamedIndividual]),
    "SI": (OWL.sameAs, [OWL.NamedIndividual]),
    "DI": (OWL.differentFrom, [OWL.NamedIndividual]),
    "I": ("", [OWL.NamedIndividual]),
}
# For a keyword that leaves its meaning to the row: the column that decides, and its values.
_SWITCHED = {
    "C": ("CLASS_TYPE", {"subclass": "SC", "equivalent": "EC", "disjoint": "DC"}),
    "P": (
        "PROPERTY_TYPE",
        {"subproperty": "SP", "equivalent": "EP", "disjoint": "DP", "inverse": "IP"},
    ),
    "I": ("INDIVIDUAL_TYPE", {"named": "I", "same": "SI", "different": "DI"}),
}


class Term(NamedTuple):
    """What one row is about."""

    entity: str
    kind: str
    label: str
    sheet: Sheet
    row: int
    cells: list[str]


@dataclass
class Stated:
    """`used` has the entities that the rows refer to, with their kinds."""

    terms: list[Term]
    triples: list[Triple]
    used: dict[str, str]


def state(sheets: Sequence[Sheet], names: EntityNames, said: Statements) -> Stated:
    """A row may use the label of any other row. `said` is what the ontology says."""
    rows = [(sheet, row, cells) for sheet in sheets for row, cells in sheet.rows]
    # The rows with an id come first, so that a row with only a label can refer to them.
    rows.sort(key=lambda row: not _first(row[0], "ID", row[2]))
    terms = [term for row in rows if (term := _term(names, *row))]
    terms.sort(key=lambda term: (list(map(id, sheets)).index(id(term.sheet)), term.row))
    # A sheet that was run before keeps its meaning when an import brings a second use of a label.
    values = (o for term in terms for _, o in said.get(term.entity, ()))
    names.familiar = reachable(values, lambda n: (o for _, o in said.get(n, ()) if n[0] == "_"))
    built = Expressions(names)
    for term in terms:
        _Row(term, built).state()
    problems = [problem for sheet in sheets for _, problem in sorted(sheet.problems.items())]
    if problems:
        more = len(problems) - PROBLEMS_SHOWN
        raise InputError(
            "\n".join(problems[:PROBLEMS_SHOWN] + [f"And {more:,} more."] * (more > 0))
        )
    return Stated(terms, built.triples, built.used)


@contextmanager
def _reporting(sheet: Sheet, row: int, column: Column) -> Iterator[None]:
    try:
        yield
    except KgError as error:
        sheet.refuse(row, column, error)


def _first(sheet: Sheet, keyword: str, cells: list[str]) -> str:
    return next((value for column in sheet.of(keyword) for value in column.values(cells)), "")


def _key(word: str) -> str:
    """`owl:ObjectProperty`, its IRI and `object property` alike."""
    for start in (OWL.base, RDFS.base, "owl:", "rdfs:"):
        word = word.removeprefix(start)
    return "".join(filter(str.isalnum, word.lower()))


def _term(names: EntityNames, sheet: Sheet, row: int, cells: list[str]) -> Term | None:
    identifier, label = _first(sheet, "ID", cells), _first(sheet, "LABEL", cells)
    if not (identifier or label):
        return None
    with _reporting(sheet, row, next(sheet.of("ID" if identifier else "LABEL"))):
        if not identifier and not names.knows(label):
            raise InputError(f"No term is named {label!r}, and a new one needs an ID.")
        entity = names.identified(identifier) if identifier else names.find(label)[0]
        declared = names.kinds.setdefault(entity, set())
        if given := _first(sheet, "TYPE", cells):
            kind = _TYPES.get(_key(given), OWL.NamedIndividual)
        else:
            kind = next((kind for kind in NOUNS if kind in declared), OWL.Class)
        declared.add(kind)
        labels = [c for c in sheet.of("A", "AL") if c.argument.split("@")[0] == "rdfs:label"]
        texts = [value for column in labels for value in column.values(cells)]
        for name in ([label] if label else []) + texts if identifier else ():
            names.name(entity, name)
        return Term(entity, kind, label or "".join(texts[:1]), sheet, row, cells)
    return None


class _Row:
    def __init__(self, term: Term, built: Expressions) -> None:
        self.term, self.built = term, built
        self._defining: list[tuple[str, Column]] = []

    def state(self) -> None:
        term, built = self.term, self.built
        built.triples.append((term.entity, RDF.type, term.kind))
        for column in term.sheet.columns:
            for value in column.values(term.cells):
                with _reporting(term.sheet, term.row, column):
                    self._state_cell(column, value)
        if self._defining:
            whole = built.joined(OWL.intersectionOf, [operand for operand, _ in self._defining])
            notes = {id(n): n for _, column in self._defining for n in column.notes}
            self._add((term.entity, OWL.equivalentClass, whole), list(notes.values()), OWL.Axiom)

    def _state_cell(self, column: Column, value: str) -> None:
        term, keyword = self.term, self._meaning(column)
        if keyword == "LABEL":
            if not _first(term.sheet, "ID", term.cells):
                return  # It only says which term is meant, and may differ from its label in case.
            said = RDFS.label, text(value)
        elif keyword in ANNOTATIONS:
            said = self._annotation(column, value)
        elif keyword == "TYPE" and _key(value) not in _TYPES:
            said = RDF.type, self.built.of_class(value)
        elif keyword in _LINKS:
            if term.kind not in _LINKS[keyword][1]:
                raise InputError(
                    f"{keyword} cannot be used in a row of the TYPE {NOUNS[term.kind]}."
                )
            said = self._link(keyword, column, value)
        else:
            return
        if keyword == "EC":
            self._defining.append((said[1], column))
        else:
            self._add((term.entity, *said), column.notes, OWL.Axiom)

    def _meaning(self, column: Column) -> str:
        if column.keyword not in _SWITCHED:
            return column.keyword
        (switch, meanings), term = _SWITCHED[column.keyword], self.term
        chosen = _first(term.sheet, switch, term.cells).lower() or next(iter(meanings))
        if chosen not in meanings:
            problem = f"{chosen!r} is none of {', '.join(meanings)}."
            term.sheet.refuse(term.row, next(term.sheet.of(switch)), problem)
            return ""
        return "I" if column.keyword == "I" and column.argument != "%" else meanings[chosen]

    def _link(self, keyword: str, column: Column, value: str) -> tuple[str, str]:
        built, kind, predicate = self.built, self.term.kind, _LINKS[keyword][0]
        if keyword == "I":
            relation, relation_kind = built.entity(column.argument, *_PROPERTIES[:2])
            if relation_kind == OWL.DatatypeProperty:
                return relation, self._data(value)
            return relation, built.entity(value, OWL.NamedIndividual)[0]
        if keyword == "CHARACTERISTIC":
            usable = ["functional"] if kind == OWL.DatatypeProperty else list(_TRAITS)
            if (trait := _key(value).removesuffix("property")) not in usable:
                listed = ", ".join(usable).replace("inverse", "inverse ")
                raise InputError(f"{value!r} is none of {listed}. For several, add SPLIT=|.")
            return predicate, _TRAITS[trait]
        if keyword in ("SI", "DI"):
            return predicate, built.entity(value, OWL.NamedIndividual)[0]
        if keyword in ("SP", "EP", "DP", "IP"):
            return predicate, built.of_property(value, kind, column.argument)
        if kind == OWL.AnnotationProperty:
            return predicate, built.entity(value, OWL.Class, RDFS.Datatype)[0]
        if keyword == "RANGE" and kind == OWL.DatatypeProperty:
            return predicate, built.of_data(value)
        return predicate, built.of_class(value, column.argument)

    def _data(self, value: str) -> str:
        """As in ROBOT, a cell is text unless it names its datatype, as `3^^xsd:integer` does."""
        words, marked, datatype = value.rpartition("^^")
        if not marked:
            return text(value)
        return typed(words.strip('"'), self.built.entity(datatype, RDFS.Datatype)[0])

    def _annotation(self, column: Column, value: str) -> tuple[str, str]:
        built, name, suffix = self.built, column.argument, ""
        if column.keyword in ("AT", "AL"):
            name, _, suffix = name.rpartition("^^" if column.keyword == "AT" else "@")
        predicate = RDFS.comment
        # A fault of the template string is told once, at its own row.
        with _reporting(self.term.sheet, self.term.sheet.line, column):
            predicate, _ = built.entity(name.strip(), OWL.AnnotationProperty)
            if column.keyword == "AL":
                return predicate, in_language(value, suffix.strip())
            if column.keyword == "AT":
                suffix, _ = built.entity(suffix.strip(), RDFS.Datatype)
        if column.keyword == "AI":
            if " " not in value:
                with suppress(InputError):
                    return predicate, built.names.identified(value)
            return predicate, built.entity(value)[0]
        return predicate, typed(value, suffix) if suffix[:1] == "<" else text(value)

    def _add(self, triple: Triple, notes: Sequence[Column], kind: str) -> None:
        self.built.triples.append(triple)
        term, node = self.term, ""
        for column in notes:
            for value in column.values(term.cells):
                with _reporting(term.sheet, term.row, column):
                    said = self._annotation(column, value)
                    node = node or self.built.node(
                        (RDF.type, kind), *zip(AXIOM_PARTS, triple, strict=True)
                    )
                    self._add((node, *said), column.notes, OWL.Annotation)

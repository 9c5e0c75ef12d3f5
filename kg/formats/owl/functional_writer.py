"""Axioms in OWL functional syntax, by the W3C mapping from RDF.

Horned-OWL's RDF reader drops what it cannot place without saying so; this says what is left out.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from kg.formats.obo.tags import is_reserved
from kg.formats.owl.constructs import (
    ATOMS,
    BINARY,
    BOUNDS,
    CHARACTERISTICS,
    DECLARATIONS,
    FACETS,
    GROUPS,
    OPERATORS,
    QUANTIFIERS,
    SWRL,
)
from kg.formats.owl.functional_layout import order
from kg.formats.owl.model import MAX_DEPTH, Axiom, Note, OwlGraph
from kg.formats.rdf.blank_nodes import referrers, stable_labels
from kg.formats.report import Report
from kg.formats.triples import parse_literal, value_of
from kg.vocab import OWL, RDF, RDFS

_MAX_PARTS = 100_000
# As in "@english". The codes of languages have two or three letters, and Horned-OWL reads no other.
_NO_LANGUAGE = re.compile(r'"@[a-z]{4}[a-z0-9-]*\Z')
_WHOLE_NODES = {*GROUPS, OWL.NegativePropertyAssertion, SWRL.Imp}
_PARTS_OF_OTHERS = {*ATOMS, SWRL.Variable}
# What holds an atom's predicate, the sort of that, and the kind of each argument.
_ATOM_PARTS = {
    SWRL.ClassAtom: (SWRL.classPredicate, "Class", "Object"),
    SWRL.DataRangeAtom: (SWRL.dataRange, "Range", "Data"),
    SWRL.IndividualPropertyAtom: (SWRL.propertyPredicate, "Object", "Object", "Object"),
    SWRL.DatavaluedPropertyAtom: (SWRL.propertyPredicate, "Data", "Object", "Data"),
    SWRL.SameIndividualAtom: ("", "", "Object", "Object"),
    SWRL.DifferentIndividualsAtom: ("", "", "Object", "Object"),
}
_FILLERS = {"Object": "Class", "Data": "Range"}
_RANGE_NAMES = (
    "DatatypeRestriction",
    "DataComplementOf",
    *(f"Data{o}" for o in OPERATORS.values()),
)


class NotOwlError(ValueError):
    """The triples are not an OWL 2 axiom."""


class FunctionalWriter:
    def __init__(self, graph: OwlGraph, report: Report) -> None:
        self.graph, self.report = graph, report
        self._parts = 0
        self._labels: dict[str, str] = {}

    def lines(self, axioms: Iterable[Axiom]) -> list[str]:
        """The axioms, sorted, declarations first."""
        return sorted(self.written(axioms), key=lambda line: (line[:11] != "Declaration", line))

    def written(self, axioms: Iterable[Axiom]) -> dict[str, Axiom]:
        """Each axiom by its line. Those that OWL 2 lacks are reported."""
        lines: dict[str, Axiom] = {}
        for axiom in axioms:
            self._parts = 0
            try:
                lines.update(dict.fromkeys(self._axiom(axiom), axiom))
            except (NotOwlError, KeyError):
                self.report.warn("left out statements that are no OWL 2 axiom", axiom.sketch())
        return lines

    def annotations(self, notes: Iterable[Note]) -> list[str]:
        lines = [
            _call("Annotation", *self.annotations(note.notes), note.predicate, self._plain(note[1]))
            for note in notes
        ]
        return sorted(sorted(lines), key=order) if lines[1:] else lines

    def _axiom(self, axiom: Axiom) -> Iterator[str]:
        subject, predicate, value, notes = axiom
        types = set(self.graph.values(subject, RDF.type))
        if subject[0] == "_" and types & _WHOLE_NODES:
            if value in _WHOLE_NODES:
                yield self._whole_node(subject, value)
        elif not (types & _PARTS_OF_OTHERS or (subject[0] == "_" and predicate in FACETS)):
            name, *arguments = self._statement(subject, predicate, value)
            yield _call(name, *self.annotations(notes), *arguments)

    def _statement(self, subject: str, predicate: str, value: str) -> list[str]:
        show, kind = self._show, self.graph.property_kind(subject)
        if predicate == RDF.type:
            if value in DECLARATIONS and subject[0] == "<":
                return ["Declaration", _call(DECLARATIONS[value], subject)]
            if value in CHARACTERISTICS:
                trait = CHARACTERISTICS[value]
                _require(kind == "Object" or (kind, trait) == ("Data", "Functional"))
                return [f"{trait}{kind}Property", show(subject, kind)]
            _require(not is_reserved(value) or value in (OWL.Thing, OWL.Nothing))
            return ["ClassAssertion", show(value), self._individual(subject)]
        if predicate in (OWL.sameAs, OWL.differentFrom):
            return [BINARY[predicate], self._individual(subject), self._individual(value)]
        if predicate == OWL.equivalentClass and self.graph.is_data(subject):
            return ["DatatypeDefinition", self._named(subject), show(value, "Range")]
        if predicate in BINARY and "{}" not in BINARY[predicate]:
            return [BINARY[predicate], show(subject), show(value)]
        if predicate in BINARY:
            _require(kind == "Object" or predicate != OWL.inverseOf)
            _require(kind != "Annotation" or predicate.startswith(f"<{RDFS.base}"))
            sort = kind
            if predicate in (RDFS.domain, RDFS.range) and kind != "Annotation":
                sort = "Range" if (predicate, kind) == (RDFS.range, "Data") else "Class"
            return [BINARY[predicate].format(kind), show(subject, kind), show(value, sort)]
        if predicate == OWL.propertyChainAxiom:
            links = (show(link, "Object") for link in self._members(value, 2))
            return [
                "SubObjectPropertyOf",
                _call("ObjectPropertyChain", *links),
                show(subject, "Object"),
            ]
        if predicate == OWL.disjointUnionOf:
            return ["DisjointUnion", self._named(subject), *map(show, self._members(value, 2))]
        if predicate == OWL.hasKey:
            keys = self._members(value, 1)
            groups = (
                [show(k, of) for k in keys if self.graph.property_kind(k) == of]
                for of in ("Object", "Data")
            )
            return ["HasKey", show(subject), *(_call("", *group) for group in groups)]
        if predicate in OPERATORS or predicate == OWL.complementOf:
            shown = self._expression({predicate: value}, 0)
            name = "DatatypeDefinition" if shown.startswith(_RANGE_NAMES) else "EquivalentClasses"
            return [name, self._named(subject), shown]
        _require(not is_reserved(predicate))
        kind = self.graph.property_kinds.get(predicate, "Annotation")
        if kind != "Annotation" and (kind == "Data") == (value[0] == '"'):
            return [f"{kind}PropertyAssertion", predicate, *map(self._plain, (subject, value))]
        return ["AnnotationAssertion", predicate, self._plain(subject), self._plain(value)]

    def _whole_node(self, node: str, kind: str) -> str:
        """An axiom that RDF writes as a blank node of its own, with its annotations on it."""
        pairs = self.graph.statements[node]
        said = dict(pairs)
        notes = self.annotations(
            Note(p, o) for p, o in pairs if not is_reserved(p) and p not in (SWRL.body, SWRL.head)
        )
        if kind == SWRL.Imp:
            sides = (
                _call(side, *map(self._atom, self._members(said[SWRL[side.lower()]], 0)))
                for side in ("Body", "Head")
            )
            return _call("DLSafeRule", *notes, *sides)
        if kind == OWL.NegativePropertyAssertion:
            target = said.get(OWL.targetIndividual) or said[OWL.targetValue]
            sort = "Data" if target[0] == '"' else "Object"
            ends = self._individual(said[OWL.sourceIndividual]), self._plain(target)
            relation = self._show(said[OWL.assertionProperty], sort)
            return _call(f"Negative{sort}PropertyAssertion", *notes, relation, *ends)
        members = self._members(said.get(OWL.members) or said[OWL.distinctMembers], 2)
        if kind == OWL.AllDifferent:
            return _call(GROUPS[kind], *notes, *map(self._individual, members))
        sort = "Class" if kind == OWL.AllDisjointClasses else self.graph.property_kind(members[0])
        _require(sort != "Annotation")
        return _call(GROUPS[kind].format(sort), *notes, *(self._show(m, sort) for m in members))

    def _atom(self, node: str) -> str:
        said = dict(self.graph.statements[node])
        kind = said[RDF.type]
        if kind == SWRL.BuiltinAtom:
            head = [self._named(said[SWRL.builtin])]
            arguments = self._members(said[SWRL.arguments], 1)
            sorts = ["Data"] * len(arguments)
        else:
            key, sort, *sorts = _ATOM_PARTS[kind]
            head = [self._show(said[key], sort)] if key else []
            # Horned-OWL cannot read a data atom about a named individual.
            variable = SWRL.Variable in self.graph.values(said[SWRL.argument1], RDF.type)
            _require(variable or kind != SWRL.DatavaluedPropertyAtom)
            arguments = [said[SWRL[f"argument{n + 1}"]] for n in range(len(sorts))]
        shown = (
            _call("Variable", self._named(term))
            if SWRL.Variable in self.graph.values(term, RDF.type)
            else self._value(term, sort)
            for term, sort in zip(arguments, sorts, strict=True)
        )
        return _call(ATOMS[kind], *head, *shown)

    def _show(self, term: str, sort: str = "Class", depth: int = 0) -> str:
        """A term in a place for a "Class", a "Range" of data, or a property of some kind."""
        if term[0] == "<":
            _require(sort != "Class" or not self.graph.is_data(term))
            return term
        self._parts += 1
        _require(term[0] == "_" and depth < MAX_DEPTH and self._parts < _MAX_PARTS)
        shown = self._expression(self.graph.parts(term), depth + 1)
        found = "Range" if shown.startswith(_RANGE_NAMES) else "Class"
        _require(shown[0] == "<" or sort == ("Object" if "InverseOf(" in shown[:16] else found))
        return shown

    def _expression(self, parts: dict[str, str], depth: int) -> str:
        if OWL.onProperty in parts:
            return self._restriction(parts, depth)
        if OWL.onDatatype in parts:
            members = self._members(parts[OWL.withRestrictions], 1)
            limits = [limit for member in members for limit in self.graph.statements[member]]
            _require(all(facet in FACETS for facet, _ in limits))
            facets = (f"{facet} {self._value(value, 'Data')}" for facet, value in limits)
            return _call("DatatypeRestriction", self._named(parts[OWL.onDatatype]), *facets)
        _require(len(parts) == 1)
        [(operator, value)] = parts.items()
        if operator == OWL.inverseOf:
            return _call("ObjectInverseOf", self._named(value))
        if operator in (OWL.complementOf, OWL.datatypeComplementOf):
            kind = "Object" if operator == OWL.complementOf else "Data"
            return _call(f"{kind}ComplementOf", self._show(value, _FILLERS[kind], depth))
        members = self._members(value, 1)
        kind = "Data" if any(map(self.graph.is_data, members)) else "Object"
        if operator == OWL.oneOf:
            return _call(f"{kind}OneOf", *(self._value(member, kind) for member in members))
        shown = sorted((self._show(member, _FILLERS[kind], depth) for member in members), key=order)
        return _call(kind + OPERATORS[operator], *shown) if len(shown) > 1 else shown[0]

    def _restriction(self, parts: dict[str, str], depth: int) -> str:
        filler = parts.get(OWL.onClass) or parts.get(OWL.onDataRange)
        _require(len(parts) == (3 if filler else 2))
        fillers = (value for key, value in parts.items() if key in QUANTIFIERS)
        data = OWL.onDataRange in parts or any(map(self.graph.is_data, fillers))
        kind = (
            "Data"
            if data or self.graph.property_kind(parts[OWL.onProperty]) == "Data"
            else "Object"
        )
        relation, sort = self._show(parts[OWL.onProperty], kind, depth), _FILLERS[kind]
        for key, value in parts.items():
            if key == OWL.hasValue:
                return _call(f"{kind}HasValue", relation, self._value(value, kind))
            if key in QUANTIFIERS:
                return _call(kind + QUANTIFIERS[key], relation, self._show(value, sort, depth))
            if key in BOUNDS:
                _require(re.fullmatch("[0-9]{1,9}", value_of(value)) is not None)
                qualified = [self._show(filler, sort, depth)] if filler else []
                return _call(
                    f"{kind}{BOUNDS[key]}Cardinality", value_of(value), relation, *qualified
                )
        _require(OWL.hasSelf in parts)
        return _call("ObjectHasSelf", relation)

    def _individual(self, term: str) -> str:
        return self._value(term, "Object")

    def _value(self, term: str, kind: str) -> str:
        _require((term[0] == '"') == (kind == "Data"))
        return self._plain(term)

    def _named(self, term: str) -> str:
        _require(term[0] == "<")
        return term

    def _plain(self, term: str) -> str:
        """An IRI, a literal or an anonymous individual."""
        if term[0] == "<":
            return term
        if term[0] == "_":
            _require(not self.graph.parts(term))
            if term not in self._labels:
                self._labels.update(stable_labels([term], self.graph.statements, self._pointing))
            return self._labels[term]
        if term[-1] != '"' and (tag := _NO_LANGUAGE.search(term)):
            self.report.warn("dropped language tags that name no language", tag[0][2:])
            term = term[: tag.start() + 1]
        if "\\" not in term:
            return term
        escaped = parse_literal(term).text.replace("\\", "\\\\").replace('"', '\\"')
        return '"' + escaped + term[term.rindex('"') :]

    def _members(self, node: str, least: int) -> list[str]:
        members = self.graph.members(node)
        _require(len(members) >= least and (bool(members) or node == RDF.nil))
        return members

    @cached_property
    def _pointing(self) -> dict[str, list[tuple[str, str]]]:
        return referrers(self.graph.statements)


def _call(name: str, *arguments: str) -> str:
    return f"{name}({' '.join(arguments)})"


def _require(condition: bool) -> None:
    if not condition:
        raise NotOwlError

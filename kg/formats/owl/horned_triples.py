"""Horned-OWL's axioms as triples, by the W3C mapping to RDF.

Its own RDF writers lose property chains, n-ary disjointness and anonymous individuals.
"""

from collections.abc import Iterable
from typing import Any

from kg.formats.obo.axioms import Axioms
from kg.formats.obo.syntax import Pair
from kg.formats.obo.tags import BUILT_IN_ANNOTATIONS
from kg.formats.owl.constructs import (
    ATOMS,
    BINARY,
    CHARACTERISTICS,
    COUNTS,
    DECLARATIONS,
    GROUPS,
    OPERATORS,
    QUANTIFIERS,
    SWRL,
)
from kg.formats.owl.masked_iris import unmasked
from kg.formats.rdf.terms import valid_language
from kg.formats.triples import iri, literal, text
from kg.vocab import OWL, RDF, RDFS, XSD

_KINDS = ("Object", "Data", "Annotation")
_BINARY = {name.format(kind): term for term, name in BINARY.items() for kind in _KINDS}
_GROUPS = {name.format(kind): term for term, name in GROUPS.items() for kind in _KINDS}
_TYPES = {f"Declare{name}": term for term, name in DECLARATIONS.items()} | {
    f"{trait}{kind}Property": term for term, trait in CHARACTERISTICS.items() for kind in _KINDS
}
_OPERATORS = {name: term for term, name in OPERATORS.items()}
_QUANTIFIERS = {name: term for term, name in QUANTIFIERS.items()}
_ATOMS = {name: term for term, name in ATOMS.items()}
_RENAMED = {"from": "source", "to": "target"}
_ATOM_HEADS = {
    SWRL.ClassAtom: SWRL.classPredicate,
    SWRL.DataRangeAtom: SWRL.dataRange,
    SWRL.BuiltinAtom: SWRL.builtin,
    SWRL.IndividualPropertyAtom: SWRL.propertyPredicate,
    SWRL.DatavaluedPropertyAtom: SWRL.propertyPredicate,
}


def _fields(value: Any) -> list[Any]:
    return [getattr(value, _RENAMED.get(name, name)) for name in value.__match_args__]


class TripleBuilder:
    def __init__(self, axioms: Axioms) -> None:
        self.axioms = axioms
        self.declared = set(BUILT_IN_ANNOTATIONS)
        self._anonymous: dict[str, str] = {}
        self._mentioned = {
            "Class": axioms.classes,
            "ObjectProperty": axioms.relations,
            "DataProperty": axioms.data_properties,
            "AnnotationProperty": axioms.properties,
            "NamedIndividual": axioms.individuals,
            "Datatype": set[str](),
        }

    def header(self, ontology: Any) -> str:
        name, version = ontology.get_iri(), ontology.get_version_iri()
        subject = self._term(name) if name else self.axioms.blank()
        self.axioms.add(subject, RDF.type, OWL.Ontology)
        if version:
            self.axioms.add(subject, OWL.versionIRI, self._term(version))
        return subject

    def add(self, components: Iterable[Any], ontology: str) -> None:
        for each in components:
            self._axiom(each.component, each.ann, ontology)

    def _axiom(self, axiom: Any, notes: set[Any], ontology: str) -> None:
        name, fields, term = type(axiom).__name__, _fields(axiom), self._term
        first = fields[0]
        if name in ("AnnotationAssertion", "OntologyAnnotation"):
            subject, said = term(first) if fields[1:] else ontology, fields[-1]
            self._state(subject, term(said.ap), term(said.av), notes | said.ann)
        elif name in _TYPES:
            self._state(subject := term(first), RDF.type, _TYPES[name], notes)
            self.declared.update([subject] * name.startswith("Declare"))
        elif name == "SubObjectPropertyOf" and isinstance(first, list):
            self._state(term(fields[1]), OWL.propertyChainAxiom, term(first), notes)
        elif name in _GROUPS and len(first) > 2:
            listed = OWL.distinctMembers if name == "DifferentIndividuals" else OWL.members
            self._note(self.axioms.node((RDF.type, _GROUPS[name]), (listed, term(first))), notes)
        elif name in _BINARY:
            members = [term(member) for member in (first if isinstance(first, list) else fields)]
            if isinstance(first, list):
                members.sort(key=lambda member: member[0] != "<")
            for other in members[1:]:
                self._state(members[0], _BINARY[name], other, notes)
        elif name == "ClassAssertion":
            self._state(term(fields[1]), RDF.type, term(first), notes)
        elif name.startswith("Negative"):
            target = OWL.targetValue if "Data" in name else OWL.targetIndividual
            roles = OWL.assertionProperty, OWL.sourceIndividual, target
            parts = zip(roles, map(term, fields), strict=True)
            self._note(self.axioms.node((RDF.type, OWL.NegativePropertyAssertion), *parts), notes)
        elif name.endswith("PropertyAssertion"):
            if type(first).__name__ == "InverseObjectProperty":
                fields = [first.first, fields[2], fields[1]]
            self._state(term(fields[1]), term(fields[0]), term(fields[2]), notes)
        elif name in ("DisjointUnion", "HasKey", "DatatypeDefinition"):
            predicates = {"DisjointUnion": OWL.disjointUnionOf, "HasKey": OWL.hasKey}
            self._state(
                term(first), predicates.get(name, OWL.equivalentClass), term(fields[1]), notes
            )
        elif name == "Rule":
            sides = (SWRL.head, term(axiom.head)), (SWRL.body, term(axiom.body))
            self._note(self.axioms.node((RDF.type, SWRL.Imp), *sides), notes)
        elif name == "Import":
            self.axioms.add(ontology, OWL.imports, term(first))

    def _state(self, subject: str, predicate: str, value: str, notes: set[Any]) -> None:
        node = self.axioms.add(subject, predicate, value, [self._pair(note) for note in notes])
        self._note_notes(node, notes)

    def _note(self, node: str, notes: set[Any]) -> None:
        for note in notes:
            self.axioms.add(node, *self._pair(note))
        self._note_notes(node, notes)

    def _note_notes(self, node: str, notes: set[Any]) -> None:
        for note in notes:
            if inner := note.ann:
                triple = node, *self._pair(note)
                at = self.axioms.annotate_annotation(triple, map(self._pair, inner))
                self._note_notes(at, inner)

    def _pair(self, note: Any) -> Pair:
        return self._term(note.ap), self._term(note.av)

    def _term(self, value: Any) -> str:
        """The RDF term of an entity, literal, list or expression."""
        name, axioms = type(value).__name__, self.axioms
        if name == "IRI":
            return iri(unmasked(str(value)))
        if name in self._mentioned:
            self._mentioned[name].add(entity := iri(unmasked(str(value.first))))
            return entity
        if name.endswith("Literal"):
            language = valid_language(value.lang) if name == "LanguageLiteral" else ""
            datatype = self._term(value.datatype_iri) if name == "DatatypeLiteral" else XSD.string
            if datatype in (XSD.string, RDF.PlainLiteral, RDF.langString):
                return text(value.literal) + (f"@{language}" if language else "")
            return literal(value.literal, datatype)
        if name == "list":
            return axioms.sequence([self._term(member) for member in value])
        if name == "AnonymousIndividual":
            return self._anonymous.setdefault(value.first.removeprefix("_:"), axioms.blank())
        if name == "Variable":
            axioms.add(variable := self._term(value.first), RDF.type, SWRL.Variable)
            return variable
        if name == "FacetRestriction":
            facet = str(value.f).rpartition(".")[2]
            namespace = RDF if facet == "LangRange" else XSD
            return axioms.node((namespace[facet[0].lower() + facet[1:]], self._term(value.l)))
        if name in _ATOMS:
            return self._atom(_ATOMS[name], _fields(value))
        return axioms.node(*self._expression(name, _fields(value)))

    def _expression(self, name: str, fields: list[Any]) -> list[Pair]:
        data = name.startswith("Data")
        form = name.removeprefix("Data").removeprefix("Object")
        terms = [self._term(field) for field in fields if not isinstance(field, int)]
        typed = RDF.type, RDFS.Datatype if data else OWL.Class
        restriction = [(RDF.type, OWL.Restriction), (OWL.onProperty, terms[0])]
        if name == "InverseObjectProperty":
            return [(OWL.inverseOf, terms[0])]
        if name == "DatatypeRestriction":
            return [typed, (OWL.onDatatype, terms[0]), (OWL.withRestrictions, terms[1])]
        if form == "ComplementOf":
            return [typed, (OWL.datatypeComplementOf if data else OWL.complementOf, terms[0])]
        if form in _OPERATORS:
            return [typed, (_OPERATORS[form], terms[0])]
        if form in _QUANTIFIERS:
            return [*restriction, (_QUANTIFIERS[form], terms[1])]
        if form == "HasSelf":
            return [*restriction, (OWL.hasSelf, literal(True))]
        plain, qualified = COUNTS[form.removesuffix("Cardinality")]
        count = literal(fields[0], XSD.nonNegativeInteger)
        if terms[1] in (OWL.Thing, RDFS.Literal):
            return [*restriction, (plain, count)]
        return [
            *restriction,
            (qualified, count),
            (OWL.onDataRange if data else OWL.onClass, terms[1]),
        ]

    def _atom(self, kind: str, fields: list[Any]) -> str:
        pairs = [(RDF.type, kind)]
        if kind in _ATOM_HEADS:
            pairs.append((_ATOM_HEADS[kind], self._term(fields.pop(0))))
        if kind == SWRL.BuiltinAtom:
            return self.axioms.node(*pairs, (SWRL.arguments, self._term(fields[0])))
        arguments = fields[0] if isinstance(fields[0], tuple | list) else fields
        roles = SWRL.argument1, SWRL.argument2
        return self.axioms.node(*pairs, *zip(roles, map(self._term, arguments), strict=False))

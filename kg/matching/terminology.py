"""One side of an alignment: the names and axioms that matching uses, from any OWL triples."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

from kg.formats.owl import model
from kg.formats.owl.vocabulary import (
    BROADER,
    CLASS_TYPES,
    DEFINITIONS,
    LABELS,
    NARROWER,
    SYNONYMS,
    can_be_term,
    first_text,
    is_built_in,
    local_name,
    preference,
)
from kg.formats.triples import Triple, value_of
from kg.reachability import beyond
from kg.reasoning.reading import PREDICATES
from kg.vocab import OIO, OWL, RDF, RDFS, SKOS, XSD

CLASS, OBJECT_PROPERTY, DATA_PROPERTY = "class", "object property", "data property"

_KINDS = {
    **dict.fromkeys(CLASS_TYPES, CLASS),
    OWL.ObjectProperty: OBJECT_PROPERTY,
    OWL.TransitiveProperty: OBJECT_PROPERTY,
    OWL.SymmetricProperty: OBJECT_PROPERTY,
    OWL.InverseFunctionalProperty: OBJECT_PROPERTY,
    OWL.DatatypeProperty: DATA_PROPERTY,
}
_SCOPES = dict.fromkeys(LABELS, "label") | {
    predicate: f"{scope} synonym"
    for scope in ("exact", "related", "broad", "narrow")
    for predicate in SYNONYMS
    if SYNONYMS[predicate] == scope
}
_XREFS = OIO.hasDbXref, SKOS.exactMatch
_FILLERS = OWL.someValuesFrom, OWL.allValuesFrom, OWL.onClass
_AT_LEAST = (
    OWL.minCardinality,
    OWL.cardinality,
    OWL.minQualifiedCardinality,
    OWL.qualifiedCardinality,
)
_READ = {
    *model.CLASS_PROPERTIES, *PREDICATES, *_SCOPES, *DEFINITIONS, *_XREFS, *_FILLERS, *_AT_LEAST,
}  # fmt: skip
_OPAQUE = re.compile(r"[A-Za-z]*[_:]?[A-Za-z]?\d{3,}")


class Name(NamedTuple):
    text: str
    scope: str


class Link(NamedTuple):
    """A restriction. `filler` is -1 if unnamed; `required` says that a value must exist."""

    relation: int
    filler: int
    required: bool


@dataclass(slots=True)
class Entity:
    """A class or property. Numbers are places in its source; a domain or range is a union."""

    iri: str
    kind: str
    label: str = ""
    names: list[Name] = field(default_factory=list)
    definition: str = ""
    xrefs: list[str] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    equals: list[int] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    domain: list[int] = field(default_factory=list)
    range: list[int] = field(default_factory=list)
    inverses: list[int] = field(default_factory=list)
    datatype: str = ""


@dataclass(eq=False)
class Terminology:
    """The live classes and properties of an ontology or schema, in the order of their IRIs."""

    entities: list[Entity]
    iri: str = ""
    # The triples of its logical axioms, for repair.
    logic: Iterable[Triple] = ()

    def __len__(self) -> int:
        return len(self.entities)

    @cached_property
    def index(self) -> dict[str, int]:
        return {entity.iri: place for place, entity in enumerate(self.entities)}

    @cached_property
    def children(self) -> list[list[int]]:
        below: list[list[int]] = [[] for _ in self.entities]
        for place, entity in enumerate(self.entities):
            for parent in entity.parents:
                below[parent].append(place)
        return below

    def add_parents(self, links: Iterable[tuple[str, str]]) -> None:
        for term, parent in links:
            if term in self.index and parent in self.index:
                entity = self.entities[self.index[term]]
                entity.parents = sorted({*entity.parents, self.index[parent]})

    def shared_with(self, other: "Terminology") -> list[tuple[int, int]]:
        """The places, here and there, of each id that both declare."""
        return [
            (place, other.index[iri]) for iri, place in self.index.items() if iri in other.index
        ]

    def ancestors(self, place: int) -> list[int]:
        """All above an entity by is_a, nearest first."""
        return beyond(place, lambda other: self.entities[other].parents)


def read_terminology(triples: Iterable[Triple]) -> Terminology:
    return _Reader(triples).source()


class _Reader:
    def __init__(self, triples: Iterable[Triple]) -> None:
        self.values: dict[str, dict[str, list[str]]] = {key: defaultdict(list) for key in _READ}
        axiom = OWL.Axiom
        for subject, predicate, value in triples:
            if (table := self.values.get(predicate)) is not None and value != axiom:
                table[subject].append(value)
        self._pairs = {
            key: [
                (subject, value) for subject, found in self.values[key].items() for value in found
            ]
            for key in model.CLASS_PROPERTIES
        }
        self._scopes = [
            (n, *pair) for n, pair in enumerate(_SCOPES.items()) if self.values[pair[0]]
        ]
        self.entities = [Entity(iri, kind) for iri, kind in sorted(self._declared().items())]
        self.index = {entity.iri: place for place, entity in enumerate(self.entities)}

    def source(self) -> Terminology:
        for place, entity in enumerate(self.entities):
            self._describe(entity)
            if entity.kind == CLASS:
                self._class_axioms(place, entity)
            else:
                self._property_axioms(place, entity)
        for term, above in model.superclasses(self._pairs):
            if term in self.index:
                self._place_under(self.index[term], above)
        for place, entity in enumerate(self.entities):
            entity.parents = sorted(set(entity.parents) - {place})
            entity.links = sorted(set(entity.links))
        logic = [
            (subject, key, value)
            for key in PREDICATES
            for subject, found in self.values[key].items()
            for value in found
            if not (key in (RDFS.subClassOf, RDF.type) and self._is_known(subject, value))
        ]
        return Terminology(self.entities, min(self._of_type(OWL.Ontology), default=""), logic)

    def _is_known(self, subject: str, value: str) -> bool:
        """Whether a type or a parent is of no use to repair, or is among the entities' already."""
        return value in (OWL.Class, OWL.Restriction) or (
            subject in self.index and value in self.index
        )

    def _get(self, subject: str, *predicates: str) -> list[str]:
        found: list[str] = []
        for key in predicates:
            if subject in (table := self.values[key]):
                found += table[subject]
        return found

    def _of_type(self, kind: str) -> list[str]:
        return [node for node, types in self.values[RDF.type].items() if kind in types]

    def _declared(self) -> dict[str, str]:
        kinds = {term: CLASS for key in BROADER for term in self.values[key]}
        kinds |= {term: CLASS for _, term in self._pairs[NARROWER]}
        for node in self._of_type(RDF.Property):
            holds_text = any(map(is_built_in, self._get(node, RDFS.range)))
            kinds[node] = DATA_PROPERTY if holds_text else OBJECT_PROPERTY
        for node, types in self.values[RDF.type].items():
            if declared := [_KINDS[kind] for kind in types if kind in _KINDS]:
                kinds[node] = min(declared)
        obsolete = model.obsolete(self._pairs)
        return {
            node: kind for node, kind in kinds.items() if can_be_term(node) and node not in obsolete
        }

    def _literals(self, subject: str, *predicates: str) -> Iterator[str]:
        """Old OBO exports put each synonym and definition on a node with a label of its own."""
        for value in self._get(subject, *predicates):
            yield from [value] if value[0] == '"' else self._get(value, RDFS.label)

    def _describe(self, entity: Entity) -> None:
        found = [
            (rank, is_foreign, text.strip(), scope)
            for rank, predicate, scope in self._scopes
            if entity.iri in self.values[predicate]
            for _, is_foreign, text in map(preference, self._literals(entity.iri, predicate))
        ]
        entity.names = [Name(text, scope) for _, _, text, scope in sorted(found) if text]
        if not entity.names or entity.names[0].scope != "label":
            own = local_name(entity.iri)
            if not _OPAQUE.fullmatch(own):
                entity.names.insert(0, Name(own, "label"))
        entity.label = entity.names[0].text if entity.names else ""
        entity.definition = first_text(DEFINITIONS, partial(self._literals, entity.iri))
        cited = self._literals(entity.iri, *_XREFS)
        linked = (to for to in self._get(entity.iri, *_XREFS, OWL.equivalentClass) if to[0] == "<")
        entity.xrefs = sorted({value_of(xref) for xref in (*cited, *linked)})

    def _members(self, node: str, predicate: str) -> list[str]:
        if node not in self.values[predicate]:
            return []
        return [m for cell in self._get(node, predicate) for m in model.list_items(cell, self._get)]

    def _places(self, nodes: Iterable[str]) -> list[int]:
        return [self.index[node] for node in nodes if node in self.index]

    def _alternatives(self, nodes: Iterable[str]) -> list[int]:
        members = (m for node in nodes for m in [node, *self._members(node, OWL.unionOf)])
        return sorted(set(self._places(members)))

    def _place_under(self, place: int, above: str) -> None:
        entity = self.entities[place]
        if above in self.index:
            entity.parents.append(self.index[above])
        elif entity.kind == CLASS:
            entity.links += self._restriction(above)

    def _class_axioms(self, place: int, entity: Entity) -> None:
        """An equal class and a union count as parents too."""
        equals = self._get(entity.iri, OWL.equivalentClass)
        for other in self._places(equals):
            entity.parents.append(other)
            entity.equals.append(other)
            self.entities[other].equals.append(place)
        parts = self._places(self._members(entity.iri, OWL.disjointUnionOf))
        for member in parts + self._alternatives([entity.iri, *equals]):
            self.entities[member].parents.append(place)

    def _restriction(self, node: str) -> Iterator[Link]:
        for relation in self._places(self._get(node, OWL.onProperty)):
            counts = map(value_of, self._get(node, *_AT_LEAST))
            required = node in self.values[OWL.someValuesFrom] or any(n != "0" for n in counts)
            for filler in self._places(self._get(node, *_FILLERS)) or [-1]:
                yield Link(relation, filler, required)

    def _property_axioms(self, place: int, entity: Entity) -> None:
        entity.parents += self._places(self._get(entity.iri, RDFS.subPropertyOf))
        entity.domain = self._alternatives(self._get(entity.iri, RDFS.domain))
        ranges = self._get(entity.iri, RDFS.range)
        entity.range = self._alternatives(ranges)
        entity.datatype = min((to for to in ranges if to.startswith("<" + XSD.base)), default="")
        for other in self._places(self._get(entity.iri, OWL.inverseOf)):
            entity.inverses.append(other)
            self.entities[other].inverses.append(place)

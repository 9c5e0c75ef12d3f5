"""One side of an alignment: the names and axioms that matching uses, from any OWL triples."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from kg.formats.triples import Triple, parse_literal, value_of
from kg.vocab import DEFINITION, OBO, OIO, OWL, RDF, RDFS, SKOS, XSD

CLASS, OBJECT_PROPERTY, DATA_PROPERTY = "class", "object property", "data property"

_KINDS = {
    OWL.Class: CLASS,
    RDFS.Class: CLASS,
    SKOS.Concept: CLASS,
    OWL.ObjectProperty: OBJECT_PROPERTY,
    OWL.TransitiveProperty: OBJECT_PROPERTY,
    OWL.SymmetricProperty: OBJECT_PROPERTY,
    OWL.InverseFunctionalProperty: OBJECT_PROPERTY,
    OWL.DatatypeProperty: DATA_PROPERTY,
}
_SCOPES = {
    RDFS.label: "label",
    SKOS.prefLabel: "label",
    OIO.hasExactSynonym: "exact synonym",
    SKOS.altLabel: "exact synonym",
    OBO.IAO_0000111: "exact synonym",
    OBO.IAO_0000118: "exact synonym",
    OIO.hasSynonym: "related synonym",
    OIO.hasRelatedSynonym: "related synonym",
    OIO.hasBroadSynonym: "broad synonym",
    OIO.hasNarrowSynonym: "narrow synonym",
}
_DEFINITIONS = DEFINITION, SKOS.definition, OIO.hasDefinition
_XREFS = OIO.hasDbXref, SKOS.exactMatch
_PARENTS = RDFS.subClassOf, RDFS.subPropertyOf, SKOS.broader
_FILLERS = OWL.someValuesFrom, OWL.allValuesFrom, OWL.onClass
_AT_LEAST = OWL.minCardinality, OWL.cardinality
_AT_LEAST_QUALIFIED = OWL.minQualifiedCardinality, OWL.qualifiedCardinality
_READ = {
    *_SCOPES, *_DEFINITIONS, *_XREFS, *_PARENTS, *_FILLERS, *_AT_LEAST, *_AT_LEAST_QUALIFIED,
    RDF.type, RDF.first, RDF.rest, RDFS.domain, RDFS.range, OWL.deprecated, OWL.onProperty,
    OWL.equivalentClass, OWL.disjointWith, OWL.members, OWL.unionOf, OWL.intersectionOf,
    OWL.disjointUnionOf, OWL.complementOf, OWL.inverseOf,
}  # fmt: skip
_BUILT_IN = tuple("<" + space.base for space in (OWL, RDF, RDFS, XSD, OIO))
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
    links: list[Link] = field(default_factory=list)
    disjoint: list[int] = field(default_factory=list)
    domain: list[int] = field(default_factory=list)
    range: list[int] = field(default_factory=list)
    inverses: list[int] = field(default_factory=list)
    datatype: str = ""


@dataclass(eq=False)
class Terminology:
    """The live classes and properties of an ontology or schema, in the order of their IRIs."""

    entities: list[Entity]
    iri: str = ""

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

    def ancestors(self, place: int) -> list[int]:
        """All above an entity by is_a, nearest first."""
        found = {place: None}
        queue = [place]
        for current in queue:
            for parent in self.entities[current].parents:
                if parent not in found:
                    found[parent] = None
                    queue.append(parent)
        return queue[1:]


def local_name(iri: str) -> str:
    """What follows the last `#` or `/` of an IRI."""
    return unquote(re.split(r"[#/]", iri.strip("<>").rstrip("/#"))[-1])


def read_terminology(triples: Iterable[Triple]) -> Terminology:
    return _Reader(triples).source()


class _Reader:
    def __init__(self, triples: Iterable[Triple]) -> None:
        self.values: dict[str, dict[str, list[str]]] = {key: defaultdict(list) for key in _READ}
        axiom = OWL.Axiom
        for subject, predicate, value in triples:
            if (table := self.values.get(predicate)) is not None and value != axiom:
                table[subject].append(value)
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
        for group in self._of_type(OWL.AllDisjointClasses):
            self._separate(self._places(self._members(group, OWL.members)))
        for place, entity in enumerate(self.entities):
            entity.parents = sorted(set(entity.parents) - {place})
            entity.links = sorted(set(entity.links))
        return Terminology(self.entities, min(self._of_type(OWL.Ontology), default=""))

    def _get(self, subject: str, *predicates: str) -> list[str]:
        found: list[str] = []
        for key in predicates:
            if subject in (table := self.values[key]):
                found += table[subject]
        return found

    def _of_type(self, kind: str) -> list[str]:
        return [node for node, types in self.values[RDF.type].items() if kind in types]

    def _declared(self) -> dict[str, str]:
        kinds = dict.fromkeys(self.values[RDFS.subClassOf], CLASS)
        for node in self._of_type(RDF.Property):
            holds_text = any(to.startswith(_BUILT_IN) for to in self._get(node, RDFS.range))
            kinds[node] = DATA_PROPERTY if holds_text else OBJECT_PROPERTY
        for node, types in self.values[RDF.type].items():
            if declared := [_KINDS[kind] for kind in types if kind in _KINDS]:
                kinds[node] = min(declared)
        return {
            node: kind
            for node, kind in kinds.items()
            if node[0] == "<" and not node.startswith(_BUILT_IN) and self._is_live_name(node)
        }

    def _is_live_name(self, node: str) -> bool:
        return not (
            any(value_of(flag) in ("true", "1") for flag in self._get(node, OWL.deprecated))
            or OIO.ObsoleteClass in self._get(node, RDFS.subClassOf)
            # A store may have given the blank nodes of class expressions IRIs.
            or "/.well-known/genid/" in node
        )

    def _literals(self, subject: str, *predicates: str) -> Iterator[str]:
        """Old OBO exports put each synonym and definition on a node with a label of its own."""
        for value in self._get(subject, *predicates):
            yield from [value] if value[0] == '"' else self._get(value, RDFS.label)

    def _describe(self, entity: Entity) -> None:
        found = [
            (rank, language[:2] not in ("", "en"), text.strip(), scope)
            for rank, predicate, scope in self._scopes
            if entity.iri in self.values[predicate]
            for text, _, language in map(parse_literal, self._literals(entity.iri, predicate))
        ]
        entity.names = [Name(text, scope) for _, _, text, scope in sorted(found) if text]
        if not entity.names or entity.names[0].scope != "label":
            own = local_name(entity.iri)
            if not _OPAQUE.fullmatch(own):
                entity.names.insert(0, Name(own, "label"))
        entity.label = entity.names[0].text if entity.names else ""
        entity.definition = value_of(min(self._literals(entity.iri, *_DEFINITIONS), default='""'))
        cited = self._literals(entity.iri, *_XREFS)
        linked = (to for to in self._get(entity.iri, *_XREFS, OWL.equivalentClass) if to[0] == "<")
        entity.xrefs = sorted({value_of(xref) for xref in (*cited, *linked)})

    def _members(self, node: str, predicate: str) -> list[str]:
        if node not in self.values[predicate]:
            return []
        members, seen, cells = [], set(), self._get(node, predicate)
        while cells and (cell := cells.pop()) not in seen:
            seen.add(cell)
            members += self._get(cell, RDF.first)
            cells += self._get(cell, RDF.rest)
        return members

    def _places(self, nodes: Iterable[str]) -> list[int]:
        return [self.index[node] for node in nodes if node in self.index]

    def _alternatives(self, nodes: Iterable[str]) -> list[int]:
        members = (m for node in nodes for m in [node, *self._members(node, OWL.unionOf)])
        return sorted(set(self._places(members)))

    def _separate(self, places: list[int]) -> None:
        for place in places:
            self.entities[place].disjoint += [other for other in places if other != place]

    def _class_axioms(self, place: int, entity: Entity) -> None:
        equals = self._get(entity.iri, OWL.equivalentClass)
        above = [*self._get(entity.iri, *_PARENTS), *equals]
        above += self._members(entity.iri, OWL.intersectionOf)
        for node in above:
            if node in self.index:
                entity.parents.append(self.index[node])
                continue
            above += [m for m in self._members(node, OWL.intersectionOf) if m not in above]
            entity.links += self._restriction(node)
            for other in self._places(self._get(node, OWL.complementOf)):
                self._separate([place, other])
        parts = self._places(self._members(entity.iri, OWL.disjointUnionOf))
        self._separate(parts)
        for member in parts + self._alternatives([entity.iri, *equals]):
            self.entities[member].parents.append(place)
        for other in self._places(self._get(entity.iri, OWL.disjointWith)):
            self._separate([place, other])

    def _restriction(self, node: str) -> Iterator[Link]:
        for relation in self._places(self._get(node, OWL.onProperty)):
            counts = map(value_of, self._get(node, *_AT_LEAST, *_AT_LEAST_QUALIFIED))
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

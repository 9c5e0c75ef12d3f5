"""From triples to logical axioms, by OWL 2's mapping to RDF."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from kg.errors import InputError
from kg.formats.owl.constructs import BINARY, BOUNDS, CHARACTERISTICS, GROUPS, SWRL
from kg.formats.owl.model import MAX_DEPTH, list_items
from kg.formats.owl.vocabulary import can_be_term, is_built_in, is_named, is_true
from kg.formats.triples import Triple, value_of
from kg.reasoning.axioms import NOTHING, THING, Axiom, Expression
from kg.vocab import OWL, RDF, RDFS, XSD

MAX_PARTS = 100_000

_BOUND_WORDS = {"Exact": "exactly", "Min": "min", "Max": "max"}
_OPERATORS = {OWL.intersectionOf: "and", OWL.unionOf: "or", OWL.oneOf: "or"}
_CLASS_CONSTRUCTORS = (*_OPERATORS, OWL.complementOf)
_PARTS = (
    *(*_CLASS_CONSTRUCTORS, *BOUNDS, RDF.first, RDF.rest, OWL.onProperty, OWL.onClass),
    *(OWL.someValuesFrom, OWL.allValuesFrom, OWL.hasValue, OWL.hasSelf, OWL.onDataRange),
    *(OWL.inverseOf, OWL.onDatatype, OWL.members, OWL.distinctMembers, OWL.sourceIndividual),
    *(OWL.assertionProperty, OWL.targetIndividual, OWL.targetValue),
)
# What axioms are written with, apart from the relations between individuals.
PREDICATES = tuple(
    dict.fromkeys((*_PARTS, *BINARY, RDF.type, OWL.disjointUnionOf, OWL.propertyChainAxiom))
)
_DENYING_PREDICATES = {
    *(OWL.disjointWith, OWL.disjointUnionOf, OWL.complementOf),
    *(OWL.differentFrom, OWL.sourceIndividual),
}
_DENYING_VALUES = {NOTHING, OWL.bottomObjectProperty, OWL.AllDisjointClasses, OWL.AllDifferent}
_BUILT_IN_DATA = (f"<{XSD.base}", f"<{RDF.base}", RDFS.Literal, OWL.real, OWL.rational)


def denies(triples: Iterable[Triple]) -> bool:
    """Whether they rule anything out. If not, no class can be unsatisfiable in EL."""
    return any(p in _DENYING_PREDICATES or value in _DENYING_VALUES for _, p, value in triples)


def _named_first(expression: Expression) -> tuple[bool, str]:
    return not isinstance(expression, str), str(expression)


class AxiomReader:
    """`classes` has the declared classes, and those in the axioms that have been read."""

    def __init__(self, triples: Iterable[Triple]) -> None:
        self._pairs: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for subject, predicate, value in triples:
            self._pairs[predicate].append((subject, value))
        self._typed: dict[str, dict[str, None]] = defaultdict(dict)
        for subject, kind in self._pairs[RDF.type]:
            self._typed[kind][subject] = None
        self._parts: dict[str, dict[str, str]] = defaultdict(dict)
        for predicate in _PARTS:
            for node, value in self._pairs[predicate]:
                self._parts[node][predicate] = value
        self._read: dict[str, Expression] = {THING: THING, NOTHING: NOTHING}
        self._sizes: dict[str, int] = {}
        self._parts_read = 0
        self.classes = set(filter(can_be_term, [*self._typed[OWL.Class], *self._typed[RDFS.Class]]))

    def axioms(self) -> list[Axiom]:
        """Each logical axiom once."""
        found = *self._about_classes(), *self._about_relations(), *self._about_individuals()
        return list(dict.fromkeys(found))

    def expression(self, node: str, depth: int = 0) -> Expression:
        """The class expression that a node stands for."""
        if node in self._read:
            self._parts_read += self._sizes.get(node, 1)
            return self._read[node]
        found: Expression
        if self._is_data(node) and (node[0] == '"' or is_named(node)):
            found = THING if node == RDFS.Literal else ("data", node)
        elif is_named(node):
            found = node
            if can_be_term(node):
                self.classes.add(node)
        else:
            before = self._parts_read
            found = self._built(node, self._parts.get(node, {}), depth + 1)
            self._sizes[node] = self._parts_read - before + 1
            if self._sizes[node] > MAX_PARTS:
                raise InputError(f"A class expression has more than {MAX_PARTS:,} parts.")
        self._parts_read += 1
        self._read[node] = found
        return found

    def _built(self, node: str, parts: dict[str, str], depth: int) -> Expression:
        if depth > MAX_DEPTH:
            raise InputError(
                f"A class expression contains itself, or is nested more than {MAX_DEPTH} deep."
            )
        if OWL.onProperty in parts:
            return self._restriction(node, parts, depth)
        if self._is_data(node):
            return "data", node
        for predicate, operator in _OPERATORS.items():
            if predicate in parts and (items := self._items(parts[predicate])):
                if predicate == OWL.oneOf:
                    operands = {self._individual(item) for item in items}
                else:
                    operands = {self.expression(item, depth) for item in items}
                return (
                    (operator, *sorted(operands, key=_named_first)) if items[1:] else operands.pop()
                )
        if OWL.complementOf in parts:
            return "not", self.expression(parts[OWL.complementOf], depth)
        return "unknown", node

    def _restriction(self, node: str, parts: dict[str, str], depth: int) -> Expression:
        relation = self._relation(parts[OWL.onProperty])
        if OWL.someValuesFrom in parts:
            return "some", relation, self.expression(parts[OWL.someValuesFrom], depth)
        if OWL.hasValue in parts:
            return "some", relation, self._individual(parts[OWL.hasValue])
        if OWL.hasSelf in parts and is_true(parts[OWL.hasSelf]):
            return "self", relation
        if OWL.allValuesFrom in parts:
            return "only", relation, self.expression(parts[OWL.allValuesFrom], depth)
        for predicate in parts.keys() & BOUNDS.keys():
            filler = self.expression(
                parts.get(OWL.onClass, parts.get(OWL.onDataRange, THING)), depth
            )
            count = value_of(parts[predicate]) or "0"
            return _BOUND_WORDS[BOUNDS[predicate]], relation, count, filler
        return "unknown", node

    def _items(self, cell: str) -> list[str]:
        def values(node: str, predicate: str) -> list[str]:
            return [value] if (value := self._parts[node].get(predicate)) else []

        return list_items(cell, values)

    def _is_data(self, node: str) -> bool:
        declared = node in self._typed[RDFS.Datatype] or node in self._typed[OWL.DataRange]
        return declared or node[0] == '"' or node.startswith(_BUILT_IN_DATA)

    def _relation(self, node: str) -> Expression:
        return node if is_named(node) else ("inverse", self._parts[node].get(OWL.inverseOf, node))

    def _individual(self, node: str) -> Expression:
        return "data" if node[0] == '"' else "one", node

    def _sort_of(self, relation: str) -> str:
        """Object, Data or Annotation. One that is not declared relates objects."""
        if relation not in self._typed[OWL.ObjectProperty]:
            if relation in self._typed[OWL.DatatypeProperty]:
                return "Data"
            if relation in self._typed[OWL.AnnotationProperty] or (
                is_named(relation) and not can_be_term(relation)
            ):
                return "Annotation"
        return "Object"

    def _about_classes(self) -> Iterator[Axiom]:
        read = self.expression
        for predicate in (RDFS.subClassOf, OWL.equivalentClass, OWL.disjointWith):
            kind = BINARY[predicate]
            for left, right in self._pairs[predicate]:
                yield Axiom(kind, (read(left), read(right)))
        # OWL 1 puts a definition on the class itself.
        for predicate in (*_CLASS_CONSTRUCTORS, OWL.onProperty):
            for term, value in self._pairs[predicate]:
                if is_named(term):
                    parts = self._parts[term] if predicate == OWL.onProperty else {predicate: value}
                    yield Axiom("EquivalentClasses", (read(term), self._built(term, parts, 1)))
        for term, cell in self._pairs[OWL.disjointUnionOf]:
            if items := self._items(cell):
                yield Axiom(
                    "DisjointUnion", (read(term), *sorted(map(read, items), key=_named_first))
                )
        for members in self._groups(OWL.AllDisjointClasses):
            yield Axiom("DisjointClasses", tuple(map(read, members)))
        for term, cell in self._pairs[OWL.hasKey]:
            yield Axiom("HasKey", (read(term), *map(self._relation, self._items(cell))))
        for rule in self._typed[SWRL.Imp]:
            yield Axiom("DLSafeRule", (("unknown", rule),))

    def _groups(self, kind: str) -> Iterator[list[str]]:
        for node in self._typed[kind]:
            parts = self._parts[node]
            if members := self._items(parts.get(OWL.members, parts.get(OWL.distinctMembers, ""))):
                yield members

    def _about_relations(self) -> Iterator[Axiom]:
        relation = self._relation
        between = RDFS.subPropertyOf, OWL.equivalentProperty, OWL.propertyDisjointWith
        for predicate in (*between, OWL.inverseOf, RDFS.domain, RDFS.range):
            read = self.expression if predicate in (RDFS.domain, RDFS.range) else relation
            for left, right in self._pairs[predicate]:
                sort = self._sort_of(left)
                if sort != "Annotation" and (predicate != OWL.inverseOf or is_named(left)):
                    if predicate == RDFS.range and self._is_data(right):
                        sort = "Data"
                    yield Axiom(BINARY[predicate].format(sort), (relation(left), read(right)))
        for above, cell in self._pairs[OWL.propertyChainAxiom]:
            if chain := self._items(cell):
                yield Axiom("SubObjectPropertyOf", tuple(map(relation, [*chain, above])))
        for kind, trait in CHARACTERISTICS.items():
            for node in self._typed[kind]:
                sort = "Data" if self._sort_of(node) == "Data" else "Object"
                yield Axiom(f"{trait}{sort}Property", (relation(node),))
        for members in self._groups(OWL.AllDisjointProperties):
            kind = GROUPS[OWL.AllDisjointProperties].format(self._sort_of(members[0]))
            yield Axiom(kind, tuple(map(relation, members)))

    def _about_individuals(self) -> Iterator[Axiom]:
        one = self._individual
        for kind, members in list(self._typed.items()):
            is_class = can_be_term(kind) if is_named(kind) else kind[0] != '"'
            if kind == NOTHING or (is_class and not kind.startswith(f"<{SWRL.base}")):
                for member in members:
                    yield Axiom("ClassAssertion", (one(member), self.expression(kind)))
        for sort, declared in (("Object", OWL.ObjectProperty), ("Data", OWL.DatatypeProperty)):
            for relation in self._typed[declared]:
                if (
                    not is_built_in(relation)
                    and relation not in self._typed[OWL.AnnotationProperty]
                ):
                    for subject, value in self._pairs.get(relation, ()):
                        if (value[0] == '"') == (sort == "Data"):
                            operands = one(subject), relation, one(value)
                            yield Axiom(f"{sort}PropertyAssertion", operands)
        for predicate in (OWL.sameAs, OWL.differentFrom):
            for left, right in self._pairs[predicate]:
                yield Axiom(BINARY[predicate], (one(left), one(right)))
        for group in self._groups(OWL.AllDifferent):
            yield Axiom("DifferentIndividuals", tuple(map(one, group)))
        for node, source in self._pairs[OWL.sourceIndividual]:
            parts = self._parts[node]
            target = parts.get(OWL.targetIndividual, parts.get(OWL.targetValue))
            if target and OWL.assertionProperty in parts:
                sort = "Data" if target[0] == '"' else "Object"
                denied = one(source), self._relation(parts[OWL.assertionProperty]), one(target)
                yield Axiom(f"Negative{sort}PropertyAssertion", denied)

"""An ontology's statements as the logical axioms that locality judges, and a module's triples."""

from collections.abc import Collection, Iterable, Iterator
from itertools import count
from typing import Any

from kg.errors import InputError
from kg.formats.owl.constructs import BOUNDS, CHARACTERISTICS, DECLARATIONS, GROUPS, SWRL
from kg.formats.owl.model import MAX_DEPTH, Axiom, OwlGraph
from kg.formats.owl.vocabulary import BROADER, can_be_term, is_built_in
from kg.formats.triples import AXIOM_PARTS, Triple, value_of
from kg.reachability import predecessors
from kg.release.modules import locality
from kg.release.modules.locality import FIXED, Expression, Logical
from kg.vocab import OIO, OWL, RDF, RDFS

_FORMS = {
    **dict.fromkeys((*BROADER, RDFS.subPropertyOf, RDFS.domain, RDFS.range), "included"),
    **dict.fromkeys((OWL.equivalentClass, OWL.equivalentProperty, OWL.inverseOf), "equivalent"),
    **dict.fromkeys((OWL.disjointWith, OWL.propertyDisjointWith), "disjoint"),
}
_OPERATORS = {OWL.intersectionOf: "and", OWL.unionOf: "or"}
# OWL 1 puts these on the class that they define.
_DEFINING = {*_OPERATORS, OWL.complementOf, OWL.oneOf}
_IDENTITIES = {OWL.sameAs, OWL.differentFrom}
_LOGICAL = {*_FORMS, *_DEFINING, *_IDENTITIES, OWL.propertyChainAxiom, OWL.disjointUnionOf}
_LOGICAL |= {RDF.type, OWL.hasKey}
# Axioms that are a node with all that is said of it.
_NODES = {*GROUPS, OWL.NegativePropertyAssertion, SWRL.Imp}
_SWRL = f"<{SWRL.base}"
_GROUPINGS = OIO.inSubset, OIO.hasSynonymType


class ModuleCutter:
    def __init__(self, graph: OwlGraph) -> None:
        self._graph = graph
        self._asserted = {p for p, kind in graph.property_kinds.items() if kind != "Annotation"}
        self._expressions: dict[str, Expression] = {}
        self._numbers = count()
        self._stated: list[Triple] = []
        self._logical: list[Logical] = []
        self._identities: list[Triple] = []
        logical = _LOGICAL | self._asserted
        for subject, pairs in graph.statements.items():
            built_with = graph.parts(subject)
            for predicate, value in pairs:
                if predicate in logical and predicate not in built_with:
                    self._note((subject, predicate, value))

    def cut(self, seeds: Collection[str], method: str) -> tuple[set[str], list[Triple]]:
        """A module's names, and its axioms with the declarations and annotations of those names."""
        places = locality.module(self._logical, seeds, method)
        names = {*seeds, *(name for place in places for name in self._logical[place].signature)}
        stated = [self._stated[place] for place in places]
        identities = [triple for triple in self._identities if self._signature(triple) & names]
        mentioned = names.union(*map(self._signature, identities))
        triples = self._with_notes(stated + identities)
        # The properties that annotate an axiom are among its names.
        names |= {p for _, p, _ in triples} & self._graph.property_kinds.keys()
        described = [triple for name in names for triple in self._descriptions(name)]
        described += [triple for name in mentioned - names for triple in self._declarations(name)]
        triples += self._with_notes(described)
        triples += self._with_notes(self._vocabulary(triples, names))
        return set(filter(can_be_term, mentioned)), list(dict.fromkeys(triples))

    def _note(self, triple: Triple) -> None:
        if triple[1] in _IDENTITIES or triple[1:] == (RDF.type, OWL.AllDifferent):
            self._identities.append(triple)
        elif found := self._form(*triple):
            self._stated.append(triple)
            self._logical.append(Logical(*found, self._signature(triple)))

    def _form(self, subject: str, predicate: str, value: str) -> tuple[str, list[Any]] | None:
        graph, read = self._graph, self._expression
        if predicate in _FORMS:
            if graph.property_kinds.get(subject) == "Annotation" or graph.is_data(subject):
                return None
            return _FORMS[predicate], [read(subject), read(value)]
        if predicate == RDF.type:
            return self._typed(subject, value)
        if predicate == OWL.propertyChainAxiom:
            return "included", [*map(read, graph.members(value)), read(subject)]
        if predicate == OWL.disjointUnionOf:
            return "empty", [subject, *map(read, graph.members(value))]
        if predicate in _DEFINING:
            return "equivalent", [subject, self._built({predicate: value}, 0)]
        return ("universal", [predicate]) if predicate in self._asserted else None

    def _typed(self, subject: str, kind: str) -> tuple[str, list[Any]] | None:
        graph, read = self._graph, self._expression
        if trait := CHARACTERISTICS.get(kind):
            either = "equivalent" if trait in ("Transitive", "Symmetric") else "empty"
            return "universal" if trait == "Reflexive" else either, [read(subject)]
        if kind in GROUPS:
            lists = graph.values(subject, OWL.members)
            return "disjoint", [read(member) for cell in lists for member in graph.members(cell)]
        if kind == OWL.NegativePropertyAssertion:
            return "empty", list(map(read, graph.values(subject, OWL.assertionProperty)))
        if kind == SWRL.Imp:
            return "rule", []
        is_class = kind[0] == "_" or (can_be_term(kind) and not kind.startswith(_SWRL))
        return ("universal", [read(kind)]) if is_class else None

    def _expression(self, node: str, depth: int = 0) -> Expression:
        if node[0] != "_":
            is_datatype = node != RDFS.Literal and is_built_in(node) and self._graph.is_data(node)
            return FIXED if is_datatype else node
        if depth > MAX_DEPTH:
            raise InputError(f"An expression is nested over {MAX_DEPTH} deep, or contains itself.")
        if node not in self._expressions:
            self._expressions[node] = self._built(self._graph.parts(node), depth + 1)
        return self._expressions[node]

    def _built(self, parts: dict[str, str], depth: int) -> Expression:
        def read(node: str) -> Expression:
            return self._expression(node, depth)

        if OWL.onProperty not in parts:
            for predicate in parts.keys() & _OPERATORS.keys():
                return (_OPERATORS[predicate], *map(read, self._graph.members(parts[predicate])))
            if OWL.complementOf in parts:
                return "not", read(parts[OWL.complementOf])
            return read(parts[OWL.inverseOf]) if OWL.inverseOf in parts else FIXED
        relation = read(parts[OWL.onProperty])
        if filler := parts.get(OWL.someValuesFrom):
            # A built-in datatype has values, so the relation alone decides.
            is_datatype = filler[0] == "<" and read(filler) == FIXED
            return "min", 1, relation, OWL.Thing if is_datatype else read(filler)
        if filler := parts.get(OWL.allValuesFrom):
            return "not", ("min", 1, relation, ("not", read(filler)))
        for predicate in parts.keys() & BOUNDS.keys():
            number = value_of(parts[predicate])
            filler = parts.get(OWL.onClass) or parts.get(OWL.onDataRange) or OWL.Thing
            operands = int(number) if number.isdecimal() else 1, relation, read(filler)
            least, most = ("min", *operands), ("max", *operands)
            return {"Min": least, "Max": most}.get(BOUNDS[predicate], ("and", least, most))
        return "min", 1, relation, OWL.Thing  # A value, or Self.

    def _signature(self, triple: Triple) -> set[str]:
        subject, predicate, value = triple
        if subject[0] == value[0] == "<" and predicate in _FORMS:
            return {subject, value}
        terms = {o for _, p, o in self._parts(triple) if p != RDF.type and _builds(p)}
        terms |= {subject, value, *[predicate] * (predicate in self._asserted)}
        return {term for term in terms if term[0] == "<"}

    def _parts(self, triple: Triple) -> list[Triple]:
        """What builds the anonymous nodes of a statement, and all of an axiom that is a node."""
        graph, (subject, predicate, value) = self._graph, triple
        is_node = predicate == RDF.type and value in _NODES
        starts = [node for node in (subject, value) if node[0] == "_"] + [subject] * is_node
        if not starts:
            return []

        def said(node: str) -> list[tuple[str, str]]:
            pairs = graph.statements.get(node, [])
            if parts := graph.parts(node):
                return [(p, o) for p, o in pairs if p in parts or _is_marker(p, o)]
            return pairs

        nodes = predecessors(starts, lambda node: (o for _, o in said(node) if o[0] == "_"))
        return [(node, *pair) for node in nodes for pair in said(node)]

    def _declarations(self, name: str) -> list[Triple]:
        kinds = self._graph.values(name, RDF.type)
        return [(name, RDF.type, k) for k in kinds if k in DECLARATIONS or k == SWRL.Variable]

    def _descriptions(self, name: str) -> list[Triple]:
        pairs = self._graph.statements.get(name, ())
        notes = [(name, p, o) for p, o in pairs if p not in _LOGICAL and p not in self._asserted]
        return self._declarations(name) + notes

    def _vocabulary(self, triples: list[Triple], names: set[str]) -> Iterator[Triple]:
        """The annotation properties, subsets and synonym types in use, which OBO must declare."""
        graph = self._graph
        groupings = {value for _, predicate, value in triples if predicate in _GROUPINGS}
        used = {p for _, p, _ in triples if not is_built_in(p) and not p.startswith(_SWRL)}
        for name in used - names - self._asserted | {g for g in groupings if g[0] == "<"}:
            yield name, RDF.type, OWL.AnnotationProperty
        for name in groupings | (names & graph.property_kinds.keys() - self._asserted):
            for predicate in (RDFS.label, RDFS.comment, RDFS.subPropertyOf, OIO.hasScope):
                for value in graph.values(name, predicate):
                    yield name, predicate, value
                    if predicate == RDFS.subPropertyOf:
                        yield value, RDF.type, OWL.AnnotationProperty

    def _with_notes(self, stated: Iterable[Triple]) -> list[Triple]:
        wanted, triples = set(stated), list[Triple]()
        for subject in sorted({subject for subject, _, _ in wanted}):
            for axiom in self._graph.axioms(subject):
                if (triple := axiom[:3]) in wanted:
                    triples += (triple, *self._parts(triple), *self._notes(axiom, OWL.Axiom))
        return triples

    def _notes(self, axiom: Axiom, kind: str) -> Iterator[Triple]:
        if axiom.notes:
            node = f"_:note{next(self._numbers)}"
            yield node, RDF.type, kind
            yield from ((node, *pair) for pair in zip(AXIOM_PARTS, axiom[:3], strict=True))
            for note in axiom.notes:
                yield node, note.predicate, note.value
                yield from self._parts((OWL.Thing, note.predicate, note.value))
                yield from self._notes(Axiom(node, *note), OWL.Annotation)


def _builds(predicate: str) -> bool:
    return predicate.startswith((f"<{OWL.base}", f"<{RDF.base}", _SWRL))


def _is_marker(predicate: str, value: str) -> bool:
    is_kind = is_built_in(value) and value not in CHARACTERISTICS
    return predicate == RDF.type and (is_kind or value == SWRL.AtomList)

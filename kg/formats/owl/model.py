"""What triples mean as an ontology: which classes are obsolete, their parents, and the axioms.

The rules for classes read `Pairs`, which a loader can gather while the triples stream past.
`OwlGraph` holds every axiom with its annotations, for the writers.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple

from kg.formats.owl.constructs import BOUNDS
from kg.formats.owl.vocabulary import (
    BROADER,
    LABELS,
    NARROWER,
    can_be_term,
    first_text,
    is_named,
    is_true,
)
from kg.formats.rdf.statements import by_subject
from kg.formats.triples import AXIOM_PARTS, Triple
from kg.reachability import spread
from kg.vocab import OIO, OL, OWL, RDF, RDFS, XSD

# For each property, its subjects with their values.
Pairs = Mapping[str, Sequence[tuple[str, str]]]

# The properties that `obsolete`, `superclasses` and `edges` read.
CLASS_PROPERTIES = (
    *(*BROADER, NARROWER, OWL.equivalentClass, OWL.intersectionOf, RDF.first, RDF.rest),
    *(OWL.onProperty, OWL.someValuesFrom, OWL.deprecated),
)
MAX_DEPTH = 60

_DATA_RANGES = {RDFS.Literal, RDF.PlainLiteral, RDF.XMLLiteral, OWL.real, OWL.rational}
_REIFICATIONS = {OWL.Axiom, OWL.Annotation}
_EXPRESSION_TYPES = {OWL.Class, OWL.Restriction, RDFS.Class, RDFS.Datatype, OWL.DataRange, RDF.List}
_CONSTRUCTORS = {
    OWL[name]
    for name in (
        *("intersectionOf", "unionOf", "complementOf", "oneOf", "onProperty", "onClass"),
        *("someValuesFrom", "allValuesFrom", "hasValue", "hasSelf", "onDataRange", "inverseOf"),
        *("onDatatype", "withRestrictions", "datatypeComplementOf"),
    )
} | {RDF.first, RDF.rest, *BOUNDS}


def obsolete(pairs: Pairs) -> set[str]:
    """What is deprecated or, as in old OBO exports, filed under `ObsoleteClass`."""
    filed = {term for term, parent in pairs[RDFS.subClassOf] if parent == OIO.ObsoleteClass}
    return filed | {term for term, flag in pairs[OWL.deprecated] if is_true(flag)}


def superclasses(pairs: Pairs) -> list[tuple[str, str]]:
    """Each named class with each class or restriction that it is said to lie under.

    A conjunction counts as its parts, so a definition gives its genus and its differentiae.
    """
    stated, conjuncts = _stated_and_conjuncts(pairs)
    return stated + conjuncts


def unclassified(pairs: Pairs) -> set[str]:
    """The defined classes without an asserted parent: the mark of a file that awaits a reasoner."""
    if not pairs[OWL.equivalentClass] and not pairs[OWL.intersectionOf]:
        return set()
    built = {node for node, _ in (*pairs[OWL.intersectionOf], *pairs[OWL.onProperty])}
    defined = {term for term, node in pairs[OWL.equivalentClass] if node in built}
    defined |= {term for node, term in pairs[OWL.equivalentClass] if node in built}
    defined |= {term for term, _ in pairs[OWL.intersectionOf]}
    placed = {t for t, up in pairs[RDFS.subClassOf] if t in defined and can_be_term(up)}
    return set(filter(can_be_term, defined - placed))


def edges(pairs: Pairs, inferred: Iterable[tuple[str, str]] = ()) -> list[Triple]:
    """The superclasses as `term ol:is_a parent` and, for `R some C`, as `term R C`.

    A part of a conjunction is left out where other edges lead to it already. A release that a
    reasoner has classified so keeps its paths and depths: a far genus is no shortcut in it.
    `inferred` are further terms with their parents, which count as stated.
    """
    relations, fillers = dict(pairs[OWL.onProperty]), dict(pairs[OWL.someValuesFrom])
    is_a, datatypes = OL.is_a, f"<{XSD.base}"

    def as_edges(found: list[tuple[str, str]]) -> Iterator[Triple]:
        for term, above in found:
            if above in fillers:
                relation, filler = relations.get(above, "_"), fillers[above]
                if relation[0] == "<" and is_named(filler) and not filler.startswith(datatypes):
                    yield term, relation, filler
            elif is_named(above):
                yield term, is_a, above

    said, parts = _stated_and_conjuncts(pairs)
    stated, conjuncts = (dict.fromkeys(as_edges(found)) for found in ([*said, *inferred], parts))
    return [*stated, *_not_implied([edge for edge in conjuncts if edge not in stated], stated)]


def _stated_and_conjuncts(pairs: Pairs) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """The superclasses that are given one by one, and those that are parts of a conjunction."""
    first, rest = dict(pairs[RDF.first]), dict(pairs[RDF.rest])
    lists = {node: cell for node, cell in pairs[OWL.intersectionOf] if not is_named(node)}
    above = [
        *chain.from_iterable(pairs[predicate] for predicate in BROADER),
        *((term, broader) for broader, term in pairs[NARROWER]),
        *(pair for pair in pairs[OWL.equivalentClass] if not is_named(pair[1])),
        *((term, node) for node, term in pairs[OWL.equivalentClass] if not is_named(node)),
    ]
    conjunctions = [(term, lists[node]) for term, node in above if node in lists]
    # OWL 1 puts the conjunction on the class itself.
    conjunctions += pairs[OWL.intersectionOf]
    conjuncts = []
    for term, start in conjunctions:
        cells, seen = [start] * is_named(term), set()
        for cell in cells:
            while cell in first and cell not in seen:
                seen.add(cell)
                if (part := first[cell]) in lists:
                    cells.append(lists[part])
                elif part != term:
                    conjuncts.append((term, part))
                cell = rest.get(cell, "")
    return [pair for pair in above if pair[1] not in lists and is_named(pair[0])], conjuncts


def _not_implied(doubtful: list[Triple], stated: Iterable[Triple]) -> list[Triple]:
    """Those that no stated path gives: one of is_a, or for R one of is_a and R with an R in it."""
    if not doubtful:
        return []
    below: dict[str, dict[str, list[str]]] = {OL.is_a: defaultdict(list)}
    below |= {relation: defaultdict(list) for _, relation, _ in doubtful}
    for term, relation, parent in stated:
        if relation in below:
            below[relation][parent].append(term)

    def led_to(relation: str, target: str) -> set[str]:
        kinds = spread([target], below[OL.is_a])
        if relation == OL.is_a:
            return kinds
        related = below[relation]
        starts = [term for kind in related.keys() & kinds for term in related[kind]]
        return spread(starts, below[OL.is_a], related)

    groups = defaultdict(list)
    for edge in doubtful:
        groups[edge[1:]].append(edge)
    kept = list[Triple]()
    for ends in sorted(groups):
        implied = led_to(*ends)
        kept += (edge for edge in groups[ends] if edge[0] not in implied)
    return kept


def list_items(cell: str, values: Callable[[str, str], Sequence[str]]) -> list[str]:
    """The items of an RDF list, given a node's values of a property; none if it is not sound."""
    items: dict[str, str] = {}
    while cell != RDF.nil:
        if cell in items or not (first := values(cell, RDF.first)):
            return []
        if not (rest := values(cell, RDF.rest)):
            return []
        items[cell], cell = first[-1], rest[-1]
    return list(items.values())


class Descriptions:
    """`said` has each subject's properties and values."""

    said: dict[str, list[tuple[str, str]]]

    def values(self, subject: str, predicate: str) -> list[str]:
        return [value for other, value in self.said.get(subject, ()) if other == predicate]

    def members(self, cell: str) -> list[str]:
        return list_items(cell, self.values)

    def label(self, term: str) -> str:
        return first_text(LABELS, partial(self.values, term))


class Note(NamedTuple):
    """An annotation of an axiom, with its own annotations."""

    predicate: str
    value: str
    notes: tuple["Note", ...] = ()


class Axiom(NamedTuple):
    subject: str
    predicate: str
    value: str
    notes: tuple[Note, ...] = ()

    def sketch(self) -> str:
        return shorten(" ".join("[]" if term[0] == "_" else term for term in self[:3]))


class OwlGraph:
    def __init__(self, triples: Iterable[Triple]) -> None:
        self.statements = by_subject(triples)
        self.predicates = {pair[0] for pairs in self.statements.values() for pair in pairs}
        self._keys: dict[str, str] = {}
        self._first_copies: dict[Hashable, str] = {}
        self._nodes: dict[Hashable, dict[Hashable, list[str]]] = defaultdict(dict)
        self._bodies: dict[str, list[tuple[str, str]]] = {}
        self._index_annotations()

    def _index_annotations(self) -> None:
        a, found = RDF.type, []
        markers = {(a, kind) for kind in _REIFICATIONS}
        for node, pairs in self.statements.items():
            if not markers.isdisjoint(pairs):
                parts = dict(pairs)
                if all(part in parts for part in AXIOM_PARTS):
                    found.append((node, *[parts[part] for part in AXIOM_PARTS]))
        for node, *_ in found:
            pairs = self.statements.pop(node)
            self._bodies[node] = [p for p in pairs if p[0] not in AXIOM_PARTS and p not in markers]
        for node, source, predicate, target in found:
            self._nodes[self._key(source)].setdefault((predicate, self._key(target)), []).append(
                node
            )
        stated: dict[Hashable, set[Hashable]] = defaultdict(set)
        for subject, pairs in [*self.statements.items(), *self._bodies.items()]:
            if (key := self._key(subject)) in self._nodes:
                stated[key].update([(p, o if o[0] != "_" else self._key(o)) for p, o in pairs])
        # An annotation states its axiom even where the plain triple was left out.
        completed = set()
        for _, source, predicate, target in found:
            if (pair := (predicate, self._key(target))) not in stated[self._key(source)]:
                stated[self._key(source)].add(pair)
                owner = self._bodies if source in self._bodies else self.statements
                owner.setdefault(source, []).append((predicate, target))
                completed.add(source)
        for source in completed & self.statements.keys():
            self.statements[source].sort()  # `values` bisects them.

    def _key(self, term: str) -> str:
        """One node for all copies of an expression, which older tools wrote in `owl:Axiom`.

        Each node is keyed once, by its parts' keys, so a list costs no more than its length.
        """
        if term[0] != "_":
            return term
        keys = self._keys
        waiting: list[tuple[str, dict[str, str]]] = [(term, {})]
        while waiting:
            node, parts = waiting.pop()
            if parts:
                build = frozenset([(p, keys.get(o, o)) for p, o in parts.items()])
                keys[node] = self._first_copies.setdefault(build, node)
            elif node not in keys:
                keys[node] = node  # Until its parts are keyed, which ends a cycle.
                if parts := self.parts(node):
                    waiting.append((node, parts))
                    waiting += [(part, {}) for part in parts.values() if part[0] == "_"]
        return keys[term]

    def values(self, subject: str, predicate: str) -> list[str]:
        pairs = self.statements.get(subject, ())
        start, end = bisect_left(pairs, (predicate,)), bisect_left(pairs, (predicate + " ",))
        return [value for _, value in pairs[start:end]]

    def parts(self, node: str) -> dict[str, str]:
        """How a blank node is built, if it is a class, property or data expression."""
        if node[0] != "_":
            return {}
        return {p: value for p, value in self.statements.get(node, ()) if p in _CONSTRUCTORS}

    def members(self, node: str) -> list[str]:
        return list_items(node, self.values)

    def axioms(self, subject: str) -> Iterator[Axiom]:
        """What is said of a subject: each statement once for each set of annotations on it."""
        pairs = self.statements.get(subject, [])
        if self.parts(subject):
            pairs = [(p, o) for p, o in pairs if p not in _CONSTRUCTORS and not _is_marker(p, o)]
        annotated = self._nodes.get(self._key(subject), {})
        for predicate, value in pairs:
            if annotated and (nodes := annotated.get((predicate, self._key(value)))):
                for notes in sorted({self.notes(node) for node in nodes}):
                    yield Axiom(subject, predicate, value, notes)
            else:
                yield Axiom(subject, predicate, value)

    def notes(self, node: str, depth: int = 0) -> tuple[Note, ...]:
        inner = self._nodes.get(node)
        if not inner or depth > 3:
            return tuple([Note(*pair) for pair in self._bodies[node]])
        return tuple(
            Note(*pair, tuple(sorted(n for at in nodes for n in self.notes(at, depth + 1))))
            for pair in self._bodies[node]
            for nodes in [inner.get(pair, ())]
        )

    def ontology(self) -> str:
        """The ontology that the document is, rather than one that it imports; or ""."""
        marker = RDF.type, OWL.Ontology
        nodes = [subject for subject, pairs in self.statements.items() if marker in pairs]
        imported = {other for node in nodes for other in self.values(node, OWL.imports)}
        return min(nodes, key=lambda node: (node in imported, node), default="")

    def is_data(self, term: str) -> bool:
        """Whether a term is a literal or a range of literals."""
        types = self.values(term, RDF.type)
        named = term in _DATA_RANGES or term.startswith((f"<{XSD.base}", '"'))
        return named or RDFS.Datatype in types or OWL.DataRange in types

    def property_kind(self, relation: str) -> str:
        """Object, Data or Annotation. The range decides for one that is not declared."""
        undeclared = (
            "Data" if any(map(self.is_data, self.values(relation, RDFS.range))) else "Object"
        )
        return self.property_kinds.get(relation, undeclared)

    @cached_property
    def property_kinds(self) -> dict[str, str]:
        kinds = {OWL.topDataProperty: "Data"}
        for kind in ("Annotation", "Datatype", "Object"):
            marker = RDF.type, OWL[f"{kind}Property"]
            declared = (name for name, pairs in self.statements.items() if marker in pairs)
            kinds.update(dict.fromkeys(declared, kind.removesuffix("type")))
        return kinds

    def existential(self, node: str) -> tuple[str, str] | None:
        """The relation and filler of `R some C`, where both are named."""
        parts = self.parts(node)
        relation, filler = parts.get(OWL.onProperty, "_"), parts.get(OWL.someValuesFrom, "_")
        return (relation, filler) if len(parts) == 2 and relation[0] == filler[0] == "<" else None

    def operands(self, node: str, operator: str) -> list[str]:
        parts = self.parts(node)
        return self.members(parts[operator]) if parts.keys() == {operator} else []


def _is_marker(predicate: str, value: str) -> bool:
    return predicate == RDF.type and (
        value in _EXPRESSION_TYPES or value == OWL.ObjectProperty or value.endswith("#AtomList>")
    )


def shorten(text: str) -> str:
    """The start of a text with each IRI cut to its last part, as an example in a report."""
    return re.sub(r"<[^<> ]*[/#]([^<> ]+)>", r"\1", text[:1000])

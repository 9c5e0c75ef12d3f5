"""Keeping two sources coherent when they are joined by equivalences.

The EL reasoner judges what a pair would make unsatisfiable. It is given both sources' axioms, and
what follows within EL from their inverses, cardinalities and unions.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple, cast

from kg.formats.owl.vocabulary import local_name
from kg.matching.terminology import CLASS, Terminology
from kg.reachability import predecessors
from kg.reasoning.axioms import THING, Axiom, conjuncts, is_readable, subclass
from kg.reasoning.joining import Clash, Joiner
from kg.reasoning.reading import AxiomReader, denies
from kg.reasoning.wording import sentence

Pair = tuple[int, int]


class Incoherence(NamedTuple):
    """Why a pair cannot be added, and the earlier pairs that take part."""

    reason: str
    others: list[Pair]


class Merger:
    """The two sources as one ontology, to which pairs are added while it stays coherent."""

    def __init__(self, source: Terminology, target: Terminology) -> None:
        self._entities = [*source.entities, *target.entities]
        self._labels = {entity.iri: entity.label for entity in self._entities}
        self._offset = len(source)
        self._is_a = [
            [offset + above for above in entity.parents + entity.equals]
            for offset, side in ((0, source), (self._offset, target))
            for entity in side.entities
        ]
        self._twins: dict[int, dict[int, Pair]] = defaultdict(dict)
        watched = [
            term
            for entity in self._entities
            for term in ([entity.iri] if entity.kind == CLASS else _ends(entity.iri))
        ]
        # Where nothing is denied, nothing can clash.
        sides = (source, target) if denies(source.logic) or denies(target.logic) else ()
        self._joiner = Joiner[Pair](chain(*map(_axioms, sides)), watched) if sides else None

    def clear(self) -> None:
        """Take back every pair."""
        self._twins.clear()
        if self._joiner:
            self._joiner.clear()

    def add(self, pair: Pair, *, force: bool = False) -> Incoherence | None:
        """Join a pair, unless it causes a conflict. A forced pair is joined even then."""
        one, other = pair[0], self._offset + pair[1]
        if not force and (cycle := self._cycle(one, other)):
            return cycle
        if self._joiner and (
            clash := self._joiner.join(pair, self._equivalences(one, other), force=force)
        ):
            return Incoherence(
                self._reason(clash), sorted(set(cast(list[Pair], clash.joins)) - {pair})
            )
        self._twins[one][other] = self._twins[other][one] = pair
        return None

    def _equivalences(self, one: int, other: int) -> list[Axiom]:
        first, second = self._entities[one], self._entities[other]
        if first.kind != CLASS and second.kind != CLASS:
            ends = zip(_ends(first.iri), _ends(second.iri), strict=True)
            same = Axiom("EquivalentObjectProperties", (first.iri, second.iri))
            return [*(Axiom("EquivalentClasses", pair) for pair in ends), same]
        # A property that is matched with a class stands for its subjects.
        terms = (e.iri if e.kind == CLASS else _ends(e.iri)[0] for e in (first, second))
        return [Axiom("EquivalentClasses", tuple(terms))]

    def _reason(self, clash: Clash) -> str:
        def denied(axiom: Axiom) -> str:
            terms = [term for term in axiom.operands if isinstance(term, str)]
            if axiom.kind == "DisjointClasses" and len(terms) == len(axiom.operands):
                return " and ".join(map(self._name, terms)) + " are disjoint"
            return sentence(axiom, lambda term: self._labels.get(term) or local_name(term))

        cause = f": {denied(clash.denial)}" if clash.denial else ""
        return f"makes {self._name(clash.term)} unsatisfiable{cause}"

    def _name(self, term: str) -> str:
        term, _, end = term.partition(" ")
        return f"the {end} of " * bool(end) + f"'{self._labels.get(term) or term}'"

    def _ascend(self, start: int) -> dict[int, int]:
        """Every node above `start`, with the node from which it was first reached."""
        return predecessors([start], lambda node: (*self._is_a[node], *self._twins.get(node, ())))

    def _pairs_on_path(self, came_from: dict[int, int], node: int) -> Iterator[Pair]:
        while (previous := came_from[node]) != node:
            if pair := self._twins.get(previous, {}).get(node):
                yield pair
            node = previous

    def _cycle(self, one: int, other: int) -> Incoherence | None:
        """A cycle is no contradiction, but it would merge terms that a source keeps apart."""
        for low, high in (one, other), (other, one):
            came_from = self._ascend(low)
            if high in came_from and low not in self._ascend(high):
                below, above = (self._name(self._entities[node].iri) for node in (low, high))
                steps = list(self._pairs_on_path(came_from, high))
                return Incoherence(f"closes an is_a cycle: {below} is below {above}", steps)
        return None


def _ends(relation: str) -> tuple[str, str]:
    """Names for two classes: the subjects of a property, and its values."""
    return f"{relation} domain", f"{relation} range"


def _axioms(source: Terminology) -> Iterator[Axiom]:
    iris = [entity.iri for entity in source.entities]
    for entity in source.entities:
        term = entity.iri
        if entity.kind == CLASS:
            yield from (subclass(term, iris[parent]) for parent in entity.parents)
            continue
        subjects, values = _ends(term)
        yield Axiom("EquivalentClasses", (subjects, ("some", term, THING)))
        yield Axiom("ObjectPropertyRange", (term, values))
        yield from (subclass(subjects, iris[above]) for above in _common(source, entity.domain))
        yield from (subclass(values, iris[above]) for above in _common(source, entity.range))
        yield from (subclass(values, _ends(iris[parent])[1]) for parent in entity.parents)
        for inverse in entity.inverses:
            yield Axiom("EquivalentClasses", (values, _ends(iris[inverse])[0]))
    for axiom in AxiomReader(source.logic).axioms():
        if axiom.kind in ("SubClassOf", "EquivalentClasses"):
            yield from _at_least_one(axiom)
        if axiom.kind != "ClassAssertion":
            yield axiom


def _at_least_one(axiom: Axiom) -> Iterator[Axiom]:
    """The parts of a superclass one by one, with `some` for a count that requires a value."""
    below, above = axiom.operands
    if isinstance(below, str) and not is_readable(above):
        for part in conjuncts(above):
            is_required = part[0] in ("min", "exactly") and part[2] != "0"
            yield subclass(below, ("some", part[1], part[3]) if is_required else part)


def _common(source: Terminology, union: list[int]) -> list[int]:
    """The classes that hold all of a union."""
    if len(union) < 2:
        return union
    return sorted(set.intersection(*({place, *source.ancestors(place)} for place in union)))

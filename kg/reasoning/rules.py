"""Axioms as rules between numbered concepts, in the form that saturation applies.

An expression is numbered in two ways. Where an axiom concludes it, it is taken apart into the
concepts that it implies. Where an axiom asks for it, it gets a concept that marks its members.
So a conjunction or an existential that has been derived is never taken apart again.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from copy import copy

from kg.reachability import along, reachable
from kg.reasoning.axioms import (
    NOTHING,
    THING,
    Axiom,
    Expression,
    disjoint_operands,
    inclusions,
    is_readable,
    relation_inclusions,
    subclass,
)
from kg.vocab import OWL

TOP, BOTTOM = 0, 1
Relation = Hashable


class Rules:
    def __init__(self, axioms: Iterable[Axiom]) -> None:
        self.numbers: dict[Hashable, int] = {}
        self.keys: list[Hashable] = []
        self.named: dict[int, str] = {}
        # What each concept is stated to imply.
        self.told: dict[int, list[int]] = defaultdict(list)
        # Concepts with subsumers of their own: classes, individuals, links and their targets.
        self.contexts: set[int] = set()
        self.individuals: dict[int, Expression] = {}
        # A link is "related by this relation to a member of that context".
        self.links: dict[int, tuple[Relation, int]] = {}
        # One operand, the other operand, and their conjunction.
        self.conjunctions: dict[int, dict[int, int]] = defaultdict(dict)
        # A filler, a relation, and the concept that marks `relation some filler`.
        self.existentials: dict[int, dict[Relation, int]] = defaultdict(dict)
        # The relations in chains, and in existentials that have a filler.
        self.asked_for: set[Relation] = set()
        self.loops: dict[int, Relation] = {}
        self.disjoint: dict[int, list[set[int]]] = defaultdict(list)
        # The axioms that are used in part or not at all.
        self.left_out: list[Axiom] = []

        self._above: dict[Relation, list[Relation]] = defaultdict(list)
        # The first steps of a longer chain stand for a relation of their own.
        self._beginnings: dict[tuple[Relation, Relation], Relation] = {}
        self._chains: list[tuple[Relation, Relation, Relation]] = []
        self._with_range: set[Relation] = set()
        self._all_above: dict[Relation, set[Relation]] = {}
        self._composed: dict[tuple[Relation, Relation], list[Relation]] = {}
        self._denials: dict[int, Axiom] = {}
        # The axiom that is being added, and whether all of it can be used.
        self._axiom, self._whole = subclass(NOTHING, NOTHING), True
        self._context(THING)
        self._context(NOTHING)
        self._add(list(axioms))

    def relations_above(self, relation: Relation) -> set[Relation]:
        """The relation itself, and all that it implies."""
        if relation not in self._all_above:
            self._all_above[relation] = reachable([relation], along(self._above))
        return self._all_above[relation]

    def composed(self, first: Relation, second: Relation) -> list[Relation]:
        """The relations that hold across one step of each."""
        if (found := self._composed.get((first, second))) is None:
            firsts, seconds = self.relations_above(first), self.relations_above(second)
            implied = (whole for a, b, whole in self._chains if a in firsts and b in seconds)
            found = self._composed[first, second] = list(dict.fromkeys(implied))
        return found

    def denial(self, concepts: set[int]) -> Axiom | None:
        """An axiom by which nothing can belong to all of these concepts."""
        for concept in sorted(concepts):
            if concept in self._denials:
                return self._denials[concept]
            for group in self.disjoint.get(concept, ()):
                both = [self.named[at] for at in sorted(group & concepts) if at in self.named][:2]
                if len(both) == 2:
                    return Axiom("DisjointClasses", tuple(both))
        return None

    def with_own_relations(self) -> "Rules":
        """The same rules, but for the subrelations that are added to either from now on."""
        other = copy(self)
        other._above = defaultdict(list, {r: list(above) for r, above in self._above.items()})
        other._all_above, other._composed = {}, {}
        return other

    def add_subrelation(self, pair: tuple[Relation, Relation]) -> None:
        self._above[pair[0]].append(pair[1])
        self._all_above, self._composed = {}, {}

    def remove_subrelation(self, pair: tuple[Relation, Relation]) -> None:
        self._above[pair[0]].remove(pair[1])
        self._all_above, self._composed = {}, {}

    def is_condition(self, concept: int) -> bool:
        """Whether some rule asks for the concept."""
        return (
            concept == BOTTOM
            or concept in self.conjunctions
            or concept in self.existentials
            or concept in self.disjoint
            or (concept in self.links and bool(self._chains))
        )

    def link(self, relation: Relation, target: int) -> int:
        number = self._context(("link", relation, target))
        self.links[number] = relation, target
        return number

    def context(self, expression: Expression) -> int:
        """The concept whose subsumers are those of the expression."""
        if isinstance(expression, str):
            return self._context(expression)
        return self._context_of(self._implied(expression))

    def is_auxiliary(self, concept: int) -> bool:
        """Whether a concept only stands for others, and says nothing itself."""
        key = self.keys[concept]
        return isinstance(key, tuple) and key[0] in ("all of", "range")

    def _add(self, axioms: list[Axiom]) -> None:
        # Links take in the ranges of their relations, so relations come first.
        about_relations = set()
        unreadable = {axiom for axiom in axioms if not all(map(is_readable, axiom.operands))}
        self.left_out += filter(unreadable.__contains__, axioms) if unreadable else ()
        axioms = [axiom for axiom in axioms if axiom not in unreadable] if unreadable else axioms
        for axiom in axioms:
            if axiom.kind == "ObjectPropertyRange":
                self._with_range.add(axiom.operands[0])
            elif axiom.kind != "SubClassOf":
                for chain, above in relation_inclusions(axiom):
                    self._add_chain(chain, above)
                    about_relations.add(axiom)
        for axiom in axioms:
            self._axiom, self._whole = axiom, True
            if axiom.kind == "SubClassOf":
                self._include(*axiom.operands)
            elif axiom not in about_relations:
                self._add_other(axiom)
            if not self._whole:
                self.left_out.append(axiom)
        self.told[self._marker(("some", OWL.bottomObjectProperty, THING))].append(BOTTOM)
        for relation in list(self.loops.values()):
            for one in self.individuals.values():
                self._include(("and", one, ("some", relation, one)), ("self", relation))

    def _add_chain(self, chain: tuple[Expression, ...], above: Relation) -> None:
        if len(chain) == 1:
            self._above[chain[0]].append(above)
        start: Relation = chain[0]
        for length, step in enumerate(chain[1:], 2):
            begun = self._beginnings.setdefault((start, step), ("chain", len(self._beginnings)))
            whole = above if length == len(chain) else begun
            self._chains.append((start, step, whole))
            self.asked_for |= {start, step}
            start = whole

    def _add_other(self, axiom: Axiom) -> None:
        stated, apart = inclusions(axiom), disjoint_operands(axiom)
        for below, above in stated:
            self._include(below, above)
        members = set[int]()
        for number in map(self._marker, apart):
            if number in members:
                self._deny(number)
            members.add(number)
        if len(members) == 2:
            self._deny(self._conjunction(*members))
        else:
            for number in members:
                self.disjoint[number].append(members)
        if axiom.kind == "ObjectPropertyRange":
            self._check(axiom.operands[0])
            implied = self._implied(axiom.operands[1])
            self.told[self._number(("range", axiom.operands[0]))] += implied
        elif not stated and not apart:
            self._whole = False

    def _include(self, below: Expression, above: Expression) -> None:
        implied = self._implied(above)
        self.told[self._marker(below)] += implied
        if BOTTOM in implied:
            self._denials[self._marker(below)] = self._axiom

    def _deny(self, concept: int) -> None:
        self.told[concept].append(BOTTOM)
        self._denials[concept] = self._axiom

    def _number(self, key: Hashable) -> int:
        if (number := self.numbers.get(key)) is None:
            number = self.numbers[key] = len(self.keys)
            self.keys.append(key)
        return number

    def _context(self, key: Hashable) -> int:
        self.contexts.add(number := self._number(key))
        if number > BOTTOM and isinstance(key, str):
            self.named[number] = key
        return number

    def _context_of(self, concepts: list[int]) -> int:
        if len(concepts) == 1 and concepts[0] in self.contexts and concepts[0] not in self.links:
            return concepts[0]
        number = self._context(("all of", frozenset(concepts)))
        self.told[number] = concepts
        return number

    def _check(self, relation: Expression) -> None:
        if relation == OWL.topObjectProperty:
            self._whole = False

    def _implied(self, expression: Expression) -> list[int]:
        """The concepts that every member of the expression belongs to."""
        if isinstance(expression, str):
            return [self._context(expression)]
        match expression[0]:
            case "and":
                return [number for part in expression[1:] for number in self._implied(part)]
            case "some":
                _, relation, filler = expression
                self._check(relation)
                target = self._implied(filler) + self._range_concepts(relation)
                return [self.link(relation, self._context_of(target))]
            case "not":
                number = self._number(expression)
                self._deny(self._conjunction(number, self._marker(expression[1])))
                return [number]
            case "or":
                self._whole = False
        return [self._marker(expression)]

    def _range_concepts(self, relation: Relation) -> list[int]:
        """Ranges have concepts of their own, since a range may mention its relation."""
        ranged = self.relations_above(relation) & self._with_range
        return [self._number(("range", other)) for other in ranged]

    def _marker(self, expression: Expression) -> int:
        """The concept that saturation gives to whatever it finds to be in the expression."""
        if isinstance(expression, str):
            return self._context(expression)
        match expression[0]:
            case "and":
                number, *others = sorted(map(self._marker, expression[1:]))
                for other in others:
                    number = self._conjunction(number, other)
                return number
            case "some":
                _, relation, filler = expression
                self._check(relation)
                if (marked := self._marker(filler)) != TOP:
                    self.asked_for.add(relation)
                number = self.existentials[marked][relation] = self._number(expression)
                return number
            case "or":
                number = self._number(expression)
                for part in expression[1:]:
                    self.told[self._marker(part)].append(number)
                return number
            case "one":
                number = self._context(expression)
                self.individuals[number] = expression
                return number
            case "self":
                self._check(expression[1])
                return self._loop(expression[1])
        # A literal, say, counts as a class of its own, which is sound but may miss something.
        self._whole = False
        return self._number(expression)

    def _conjunction(self, one: int, other: int) -> int:
        number = self._number(("both", min(one, other), max(one, other)))
        self.conjunctions[one][other] = self.conjunctions[other][one] = number
        return number

    def _loop(self, relation: Relation) -> int:
        if (number := self._number(("self", relation))) not in self.loops:
            self.loops[number] = relation
            self.told[number] += self._range_concepts(relation)
            self.told[number] += [self._loop(above) for above in self._above.get(relation, ())]
        return number

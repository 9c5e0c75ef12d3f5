"""What follows from an ontology in OWL 2 EL. Terms are N-Triples terms, such as `<http://…>`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from kg.formats.triples import Triple, without_collection
from kg.reachability import reachable
from kg.reasoning.axioms import NOTHING, Axiom, Expression, conjuncts, inclusions
from kg.reasoning.explaining import Relevance, minimal
from kg.reasoning.reading import AxiomReader
from kg.reasoning.rules import BOTTOM, TOP, Rules
from kg.reasoning.saturation import Saturation


class Reasoner:
    """Reasons over triples, and over any `axioms` given as data.

    It works out only what a question needs, and keeps that for the next. Every answer is sound.
    An answer may be incomplete only where it depends on an axiom in `left_out`.

    Attributes:
        classes: The named classes of the triples, without `owl:Thing` and `owl:Nothing`.
        axioms: The logical axioms. `wording.sentence` puts one into words.
        left_out: Those of them that lie outside EL, and are used in part or not at all.
    """

    def __init__(self, triples: Iterable[Triple] = (), axioms: Iterable[Axiom] = ()) -> None:
        with without_collection():
            self._reader = AxiomReader(triples)
            self.axioms = [*self._reader.axioms(), *axioms]
            self._rules = Rules(self.axioms)
        self.classes = self._reader.classes
        self.left_out = self._rules.left_out
        self._named = self._rules.named
        # The contexts that `_suppose_member` has seen, and those that it need not follow again.
        self._settled: set[int] = set()
        self._plain: set[int] = set()

    def expression(self, node: str) -> Expression:
        """The class expression that a node of the triples stands for, be it named or blank."""
        return self._reader.expression(node)

    @cached_property
    def consistent(self) -> bool:
        """Whether the axioms can all be true. If not, every class is unsatisfiable."""
        inhabited = TOP, *self._rules.individuals
        return not any(BOTTOM in self._saturation.of(context) for context in inhabited)

    def is_satisfiable(self, expression: Expression) -> bool:
        return self.consistent and BOTTOM not in self._subsumers(expression)

    def unsatisfiable(self) -> set[str]:
        """The classes that can have no member."""
        with without_collection():
            return {term for term in self.classes if not self.is_satisfiable(term)}

    def superclasses(self, expression: Expression) -> set[str]:
        """The named classes above or equivalent to an expression, but for itself and `owl:Thing`.

        An unsatisfiable one has `owl:Nothing` alone. An individual is `("one", term)`.
        """
        if not self.is_satisfiable(expression):
            return {NOTHING}
        return self._names(self._subsumers(expression)) - {expression}

    def equivalents(self, term: str) -> set[str]:
        """The other named classes with the same members. None for an unsatisfiable class."""
        if not self.is_satisfiable(term):
            return set()
        own, subsumers = self._rules.context(term), self._saturation.subsumers
        return {self._named[at] for at in self._above(own) if at != own and own in subsumers[at]}

    def parents(self, expression: Expression) -> set[str]:
        """The nearest named classes strictly above; for an unsatisfiable one, `owl:Nothing`.

        Parents that are equivalent to each other are all given. `owl:Thing` never is.
        """
        if not self.is_satisfiable(expression):
            return {NOTHING}
        own, subsumers = self._rules.context(expression), self._saturation.subsumers
        above = self._above(own)
        found = set()
        # A class has more subsumers than any class that is strictly above it.
        for at in sorted(above, key=lambda at: -len(subsumers[at])):
            if at in above and own not in subsumers[at]:
                covered = above & subsumers[at]
                found.update([self._named[same] for same in covered if at in subsumers[same]])
                above -= covered
        return found

    def direct_parents(self) -> dict[str, set[str]]:
        """Every class with its `parents`."""
        with without_collection():
            return {term: self.parents(term) for term in self.classes}

    def stated_parents(self) -> dict[str, set[str]]:
        """The named classes that an axiom puts each class under, alone or in a conjunction."""
        stated: dict[str, set[str]] = defaultdict(set)
        for axiom in self.axioms:
            if axiom.kind == "SubClassOf":
                for below, above in inclusions(axiom):
                    if isinstance(below, str):
                        stated[below].update(p for p in conjuncts(above) if isinstance(p, str))
        return dict(stated)

    def related(self, expression: Expression, relation: str) -> set[str]:
        """Every named C such that the expression is under `relation some C`, if satisfiable."""
        if not self.is_satisfiable(expression):
            return set()
        targets = self._targets(self._rules.context(expression), relation)
        return self._names(set[int]().union(*map(self._saturation.of, targets)))

    def edges(self, relation: str) -> Iterator[tuple[str, str]]:
        """Every class with each class that it is `related` to, in order."""
        for term in sorted(self.classes):
            for filler in sorted(self.related(term, relation)):
                yield term, filler

    def is_subclass(self, below: Expression, above: Expression) -> bool:
        """Whether every member of one class expression is a member of another."""
        return not self.is_satisfiable(below) or self._holds(self._rules.context(below), above)

    def explain(self, below: Expression, above: Expression = NOTHING) -> list[Axiom] | None:
        """A minimal set of axioms that puts one expression under another; None if none does.

        By default it explains why `below` is unsatisfiable, and for `owl:Thing` why the ontology
        is inconsistent.
        """
        if not self.is_subclass(below, above):
            return None
        with without_collection():
            return minimal(
                self._relevance.nearest_first(below),
                lambda axioms: Reasoner(axioms=axioms).is_subclass(below, above),
            )

    @cached_property
    def _relevance(self) -> Relevance:
        return Relevance(self.axioms)

    @cached_property
    def _saturation(self) -> Saturation:
        saturation = Saturation(self._rules)
        saturation.inhabit([TOP, *self._rules.individuals])
        return saturation

    def _above(self, context: int) -> set[int]:
        """The named classes among a context's subsumers, each with its own subsumers complete."""
        above = self._named.keys() & self._subsumers_of(context)
        for at in above if self._rules.individuals else ():
            self._subsumers_of(at)
        return above

    def _names(self, concepts: set[int]) -> set[str]:
        return {self._named[at] for at in self._named.keys() & concepts}

    def _subsumers(self, expression: Expression) -> set[int]:
        return self._subsumers_of(self._rules.context(expression))

    def _subsumers_of(self, context: int) -> set[int]:
        if self._rules.individuals and context not in self._settled:
            self._settled.add(context)
            self._suppose_member(context)
        return self._saturation.of(context)

    def _suppose_member(self, context: int) -> None:
        """A member of `r some ({a} and C)` would make `a` a C, but only if there is one.

        So such a context is worked out apart, and what follows for it alone is kept.
        """
        saturation, individuals = self._saturation, self._rules.individuals

        def unsettled(at: int) -> set[int]:
            return set(saturation.targets(at)) - self._plain

        reach = reachable([context], unsettled)
        if not any(
            self._tells_more(saturation.of(reached) - saturation.of(individual))
            for reached in reach
            for individual in individuals.keys() & saturation.of(reached)
        ):
            self._plain |= reach
            return
        supposed = Saturation(self._rules)
        supposed.inhabit([context, TOP, *individuals])
        if any(BOTTOM in supposed.of(at) for at in individuals):
            saturation.add(context, [BOTTOM])
        saturation.add(context, supposed.of(context))

    def _tells_more(self, concepts: set[int]) -> bool:
        return not all(map(self._rules.is_auxiliary, concepts))

    def _targets(self, context: int, relation: Expression) -> list[int]:
        links, above = self._rules.links, self._rules.relations_above
        steps = (links[link] for link in links.keys() & self._saturation.of(context))
        return [target for step, target in steps if relation in above(step)]

    def _holds(self, context: int, expression: Expression) -> bool:
        if self._rules.numbers.get(expression) in self._saturation.of(context):
            return True
        match expression:
            case ("and", *parts):
                return all(self._holds(context, part) for part in parts)
            case ("or", *parts):
                return any(self._holds(context, part) for part in parts)
            case ("some", relation, filler):
                return any(self._holds(at, filler) for at in self._targets(context, relation))
        return False

"""The subclass axioms of a release: reasoned, relaxed and reduced, as ROBOT's commands do it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import count

from kg.formats.owl.constructs import CHARACTERISTICS
from kg.formats.owl.selection import Selection
from kg.formats.triples import Triple, apart, value_of
from kg.reachability import predecessors
from kg.reasoning.axioms import Axiom, Expression, subclass
from kg.reasoning.reasoner import Reasoner
from kg.vocab import OWL, RDF, RDFS

# A class expression, and one that it lies under.
Link = tuple[Expression, Expression]

_TRAITS = {f"{trait}ObjectProperty" for trait in CHARACTERISTICS.values()}


class Classification:
    """An ontology with its inferred parents, and each part of a definition as a superclass.

    Attributes:
        asserted: The statements of the source.
        others: Those of them that are no subclass axiom.
        links: The subclass axioms, asserted or not, before any is reduced.
    """

    def __init__(self, triples: Sequence[Triple]) -> None:
        self.graph = Selection(triples)
        self._reasoner = reasoner = Reasoner(triples)
        self.asserted = list(self.graph.stated())
        self.others = [triple for triple in self.asserted if triple[1] != RDFS.subClassOf]
        self._stated: dict[Link, list[Triple]] = defaultdict(list)
        for below, predicate, above in self.asserted:
            if predicate == RDFS.subClassOf:
                link = reasoner.expression(below), reasoner.expression(above)
                self._stated[link].append((below, predicate, above))
        self._added: dict[Link, list[Triple]] = {}
        self._labels = map("r{}".format, count()).__next__
        for term, parents in reasoner.direct_parents().items():
            for parent in parents - {OWL.Nothing}:
                self.add_parent(term, parent)
        for term, part in self._parts_of_definitions():
            self._relax(term, part)
        self.links = [*self._stated, *(link for link in self._added if link not in self._stated)]

    def add_parent(self, term: str, parent: str) -> Link:
        self._added[term, parent] = [(term, RDFS.subClassOf, parent)]
        return term, parent

    def _parts_of_definitions(self) -> Iterator[tuple[str, str]]:
        graph = self.graph

        def operands(node: str) -> list[str]:
            return graph.operands(node, OWL.intersectionOf)

        for subject, predicate, value in self.others:
            if predicate == OWL.equivalentClass and subject[0] != value[0]:
                term, definition = sorted((subject, value))
                starts = [] if graph.is_data(term) else [definition]
            elif predicate == OWL.intersectionOf and subject[0] == "<":
                term, starts = subject, graph.members(value)
            else:
                continue
            yield from ((term, part) for part in predecessors(starts, operands) if part != term)

    def _relax(self, term: str, part: str) -> None:
        parts, expression = self.graph.parts(part), self._reasoner.expression
        least = parts.get(OWL.minQualifiedCardinality) or parts.get(OWL.qualifiedCardinality, '"0"')
        filler = parts.get(OWL.onClass) if value_of(least).strip("0") else None
        if part[0] == "<":
            self.add_parent(term, part)
        elif filler := filler or parts.get(OWL.someValuesFrom):
            relation = parts.get(OWL.onProperty, "")
            if not relation or self.graph.property_kind(relation) == "Data":
                return
            build = {OWL.onProperty: relation, OWL.someValuesFrom: filler}
            # OWL's mapping to RDF lets no two axioms share an expression.
            copy = self.graph.whole([("_:", *pair) for pair in build.items()], notes=False)
            copy += [("_:", RDF.type, OWL.Restriction), (term, RDFS.subClassOf, "_:")]
            link = term, ("some", expression(relation), expression(filler))
            self._added[link] = list(apart(copy, self._labels()))

    def reduced(self, links: Iterable[Link]) -> list[Link]:
        """Without each that a more specific superclass of the same class implies.

        Only the links and the traits of relations count here. So a reader with no reasoner, who
        follows is_a and transitive relations, still finds all that was left out.
        """
        plain = {link: (_as_classes(link[0]), _as_classes(link[1])) for link in links}
        traits = [axiom for axiom in self._reasoner.axioms if axiom.kind in _TRAITS]
        above = defaultdict(list)
        for below, superclass in plain.values():
            above[below].append(superclass)
        implied = set(_implied(above, _reasoner_for(plain.values(), traits)))
        if implied:
            # In a cycle, a link may seem implied only thanks to itself.
            rest = _reasoner_for((link for link in plain.values() if link not in implied), traits)
            lost = defaultdict(set)
            for below, superclass in implied:
                if not rest.is_subclass(below, superclass):
                    lost[superclass].add(below)
            for superclass, classes in lost.items():
                implied -= {(top, superclass) for top in _most_general(classes, rest)}
        return [link for link in plain if plain[link] not in implied]

    def triples(self, statements: Iterable[Triple], links: Sequence[Link]) -> list[Triple]:
        """The whole axioms of some of the source's statements, and of some links."""
        stated = (triple for link in links for triple in self._stated.get(link, ()))
        added = (
            triple for link in links if link not in self._stated for triple in self._added[link]
        )
        return [*self.graph.whole(self.graph.distinct([*statements, *stated])), *added]


def _as_classes(expression: Expression) -> Expression:
    """With each individual read as a class, which is sound and spares the reasoner much work."""
    if isinstance(expression, str):
        return expression
    if expression[0] == "one":
        return f"<individual:{expression[1]}>"
    return tuple(map(_as_classes, expression))


def _reasoner_for(links: Iterable[Link], traits: list[Axiom]) -> Reasoner:
    return Reasoner(axioms=[*(subclass(*link) for link in links), *traits])


def _most_general(classes: set[Expression], reasoner: Reasoner) -> Iterator[Expression]:
    for below in classes:
        above = classes & reasoner.superclasses(below)
        if all(reasoner.is_subclass(other, below) for other in above):
            yield below


def _implied(above: Mapping[Expression, list[Expression]], reasoner: Reasoner) -> Iterator[Link]:
    is_subclass = cache(reasoner.is_subclass)
    for below, superclasses in above.items():
        rivals = (
            superclasses if isinstance(below, str) else [*superclasses, *reasoner.parents(below)]
        )
        if rivals[1:] and reasoner.is_satisfiable(below):
            for superclass in superclasses:
                if any(
                    is_subclass(rival, superclass) and not is_subclass(superclass, rival)
                    for rival in rivals
                    if rival != superclass
                ):
                    yield below, superclass

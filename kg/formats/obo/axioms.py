"""Building the triples of OWL axioms, and the declarations that they need."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from operator import itemgetter

from kg.formats.obo import tags
from kg.formats.obo.syntax import ClauseError, Pair
from kg.formats.owl.constructs import SWRL
from kg.formats.triples import AXIOM_PARTS, Triple, annotated, literal, text
from kg.vocab import OIO, OWL, RDF, RDFS, XSD

_NEVER_DECLARED = "_:", f"<{XSD.base}", f"<{SWRL.base}"


class Axioms:
    """Collects triples. `classes` and `relations` are those mentioned, declared or not."""

    def __init__(self, label: str = "o") -> None:
        self.triples: list[Triple] = []
        self.classes: set[str] = set()
        self.relations: set[str] = set()
        self.properties: set[str] = set()
        self.unlabelled: set[str] = set()
        self.data_properties: set[str] = set()
        self.individuals: set[str] = set()
        self.blank = map(f"_:{label}{{}}".format, count(1)).__next__

    def take(self) -> list[Triple]:
        """The triples collected since the last call."""
        taken = self.triples[:]
        self.triples.clear()
        self.properties.update(map(itemgetter(1), taken))
        return taken

    def add(self, subject: str, predicate: str, value: str, notes: Sequence[Pair] = ()) -> str:
        """State a triple. Returns the node that carries its annotations, if it has any."""
        if not notes:
            self.triples.append((subject, predicate, value))
            return ""
        node = self.blank()
        self.triples += annotated((subject, predicate, value), node, dict.fromkeys(notes))
        return node

    def keep_plain_copies(self, start: int) -> None:
        """RDF has one triple for an axiom that is stated both with and without annotations.

        For each such axiom after the first `start` triples, an empty `owl:Axiom` keeps the second.
        """
        stated = self.triples[start:]
        if len(set(stated)) == len(stated):
            return
        annotations = Counter(
            (source[2], stated[index + 1][2], stated[index + 2][2])
            for index, source in enumerate(stated)
            if source[1] == OWL.annotatedSource and source[0][0] == "_"
        )
        for triple, times in Counter(stated).items():
            if times > annotations[triple] > 0:
                self.triples += annotated(triple, self.blank(), ())

    def annotate_annotation(self, triple: Triple, notes: Iterable[Pair]) -> str:
        return self.node((RDF.type, OWL.Annotation), *zip(AXIOM_PARTS, triple, strict=True), *notes)

    def node(self, *pairs: Pair) -> str:
        node = self.blank()
        self.triples.extend([(node, predicate, value) for predicate, value in pairs])
        return node

    def sequence(self, members: Sequence[str]) -> str:
        rest = RDF.nil
        for member in reversed(members):
            rest = self.node((RDF.first, member), (RDF.rest, rest))
        return rest

    def combination(self, operator: str, members: Sequence[str]) -> str:
        return self.node((RDF.type, OWL.Class), (operator, self.sequence(members)))

    def restriction(self, relation: str, *pairs: Pair) -> str:
        self.relations.add(relation)
        return self.node((RDF.type, OWL.Restriction), (OWL.onProperty, relation), *pairs)

    def some(self, relation: str, filler: str) -> str:
        self.classes.add(filler)
        return self.restriction(relation, (OWL.someValuesFrom, filler))

    def quantified(self, relation: str, filler: str, logic: dict[str, str]) -> str:
        """The class expression of a relationship with these logical qualifiers."""
        bounds = {key: logic[key] for key in tags.CARDINALITIES if key in logic}
        if not all(value.isascii() and value.isdigit() for value in bounds.values()):
            raise ClauseError("a cardinality is not a whole number")
        self.classes.add(filler)
        if "0" in (bounds.get("cardinality"), bounds.get("maxCardinality")):
            others = self.node((RDF.type, OWL.Class), (OWL.complementOf, filler))
            return self.restriction(relation, (OWL.allValuesFrom, others))
        parts = [
            self.restriction(
                relation,
                (tags.CARDINALITIES[key], literal(value, XSD.nonNegativeInteger)),
                (OWL.onClass, filler),
            )
            for key, value in bounds.items()
        ]
        only = logic.get("all_only") == "true"
        if not parts and (not only or logic.get("all_some") == "true"):
            parts.append(self.some(relation, filler))
        if only:
            parts.append(self.restriction(relation, (OWL.allValuesFrom, filler)))
        return parts[0] if len(parts) == 1 else self.combination(OWL.intersectionOf, parts)

    def declarations(self, declared: set[str]) -> Iterator[Triple]:
        """Types for all that is mentioned but not `declared`."""
        properties = self.properties - self.relations - self.data_properties
        for kind, entities in (
            (OWL.Class, self.classes - declared),
            (OWL.ObjectProperty, self.relations - declared),
            (OWL.DatatypeProperty, self.data_properties - declared),
            (OWL.AnnotationProperty, (properties | self.unlabelled) - declared),
            (OWL.NamedIndividual, self.individuals),
        ):
            for entity in sorted(entities):
                if not (tags.is_reserved(entity) or entity.startswith(_NEVER_DECLARED)):
                    yield entity, RDF.type, kind

    def vocabulary_labels(self, described: set[str]) -> Iterator[Triple]:
        for entity in sorted((self.properties - described) & tags.LABELS.keys()):
            yield entity, RDFS.label, text(tags.LABELS[entity])

    def xrefs(self, xrefs: Iterable[str]) -> list[Pair]:
        return [(OIO.hasDbXref, text(xref)) for xref in xrefs]

"""Lookups in one stored ontology, each a SPARQL query that costs as much as its answer."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from kg.errors import InputError
from kg.formats.annotations.evidence import Choice, choices
from kg.formats.identifiers import Prefixes, normalise_term
from kg.formats.owl.vocabulary import is_named, local_name, preferred
from kg.formats.tables.rows import Rows
from kg.formats.triples import value_of
from kg.graph.dataset import Dataset
from kg.graph.ontology.term_ids import TermResolver
from kg.graph.reader import DatasetReader
from kg.progress import log
from kg.reachability import along, beyond
from kg.store.sparql.text import Binding
from kg.vocab import DEFAULT_RELATIONS, OL, OWL, PART_OF, RDF, RDFS

PROPERTY_TYPES = {OWL.ObjectProperty, OWL.DatatypeProperty, OWL.AnnotationProperty, RDF.Property}


class StoredOntology:
    def __init__(self, view: DatasetReader, dataset: Dataset) -> None:
        self.view, self.dataset = view, dataset
        self.prefixes = Prefixes(dataset.prefixes)

    def solve(
        self, query: str, relations: Sequence[str] = (), **values: Binding
    ) -> list[list[str]]:
        return self.view.solve(query, [self.dataset], relations=relations, **values).rows

    def values(self, *properties: str) -> dict[str, list[str]]:
        values = defaultdict(list)
        for predicate in properties:
            for subject, value in self.solve("values", property=predicate):
                values[subject].append(value)
        return values

    def live(self) -> list[str]:
        return [term for [term] in self.solve("live_terms")]

    def retired(self) -> list[list[str]]:
        """Obsolete and merged ids, each with nothing and with every term that it stands for."""
        return self.solve("retired_terms")

    def facts(self, subject: str) -> dict[str, list[str]]:
        facts = defaultdict(list)
        for predicate, value in self.solve("describe", subject=subject):
            facts[predicate].append(value)
        return facts

    @property
    def resolver(self) -> TermResolver:
        return TermResolver(self._meaning, self.dataset.name)

    def _meaning(self, identifier: str) -> list[str] | None:
        if ":" not in identifier or not _is_plain(identifier):
            return None
        facts = self.facts(self.prefixes.expand(identifier))
        if OL.Term in facts[RDF.type]:
            return [identifier]
        if OL.RetiredTerm in facts[RDF.type] or facts[OL.resolvesTo]:
            return sorted(map(self.prefixes.contract, facts[OL.resolvesTo]))
        return None

    def __contains__(self, identifier: str) -> bool:
        return self.resolver.find(identifier) is not None or bool(self.relation(identifier))

    def relation(self, identifier: str) -> str:
        """The IRI term of the property with that id; "" if it is a class's id, or nothing's."""
        for spelling in dict.fromkeys((identifier.strip(), normalise_term(identifier))):
            if ":" in spelling and _is_plain(spelling):
                kinds = self.facts(term := self.prefixes.expand(spelling))[RDF.type]
                if OL.Term not in kinds and not PROPERTY_TYPES.isdisjoint(kinds):
                    return term
        return ""

    def superrelations(self, relation: str) -> list[str]:
        above = beyond(relation, along(self.values(RDFS.subPropertyOf)))
        return list(filter(is_named, above))

    def subrelations(self, relation: str) -> list[str]:
        below = defaultdict(list)
        for child, parent in self.solve("values", property=RDFS.subPropertyOf):
            below[parent].append(child)
        return list(filter(is_named, beyond(relation, along(below))))

    def labelled(self, terms: Sequence[str]) -> Rows:
        rows = ((self.prefixes.contract(term), label) for term, label in self.labels(terms).items())
        return Rows(("term", "label"), sorted(rows))

    def look_up(self, identifier: str) -> tuple[str, dict[str, list[str]]]:
        """The IRI term of an id, live or not, and its facts."""
        spelling, _ = self.resolver.require(identifier)
        return (term := self.prefixes.expand(spelling)), self.facts(term)

    def resolve(self, identifier: str) -> str:
        """The IRI term of the live term that an id stands for."""
        live = self.resolver.one(identifier)
        if live != identifier and OL.RetiredTerm in self.look_up(identifier)[1][RDF.type]:
            log.warning("%s is merged or obsolete; using %s.", identifier, live)
        return self.prefixes.expand(live)

    @cached_property
    def relation_names(self) -> dict[str, list[str]]:
        """Each relation's names, the one to show first."""
        names: dict[str, list[str]] = {OL.is_a: ["is_a"], PART_OF: ["part_of"]}
        for relation, name in sorted(self.solve("relations"), key=lambda row: (":" in row[1], row)):
            names.setdefault(relation, []).extend([_relation_key(value_of(name))] if name else [])
        for relation, known in names.items():
            known.append(_relation_key(local_name(relation)))
        return names

    def relation_name(self, relation: str) -> str:
        return self.relation_names.get(relation, [self.prefixes.contract(relation)])[0]

    def relations(self, names: Choice = DEFAULT_RELATIONS) -> dict[str, list[str]]:
        """The IRI terms of relations given by name or id."""
        found = {}
        for name in choices(names):
            key = _relation_key(name)
            relations = [r for r, known in self.relation_names.items() if key in known]
            if not relations and ":" in name and self.prefixes.expand(name) in self.relation_names:
                relations = [self.prefixes.expand(name)]
            if not relations:
                usable = sorted({known[0] for known in self.relation_names.values()})
                raise InputError(
                    f"{self.dataset.name} has no relation {name}. It has {', '.join(usable[:40])}."
                )
            found[self.relation_name(relations[0])] = relations
        if not found:
            raise InputError("Name at least one relation, such as is_a.")
        return dict(sorted(found.items()))

    def path(self, names: Choice = DEFAULT_RELATIONS) -> list[str]:
        """The relations as `View.select` takes them."""
        return [relation for terms in self.relations(names).values() for relation in terms]

    def worded(self, values: Sequence[str]) -> list[str]:
        """Old OWL files make a synonym a node with a label."""
        labels = self.labels([value for value in values if value[0] == "<"])
        return [labels[v] if v in labels else value_of(v) for v in values if v[0] != "_"]

    def labels(self, terms: Sequence[str]) -> dict[str, str]:
        """The label of each IRI term; empty where it has none."""
        found: dict[str, list[str]] = {term: [] for term in terms}
        for term, label in self.solve("labels", term=list(found)) if found else ():
            found[term].append(label)
        return {term: preferred(labels) for term, labels in found.items()}

    def ancestors(self, identifier: str, relations: Choice = DEFAULT_RELATIONS) -> Rows:
        if relation := self.relation(identifier):
            return self.labelled(self.superrelations(relation))
        start = self.resolve(identifier)
        labels = defaultdict(list)
        for term, label in self.solve("ancestors", self.path(relations), start=start):
            labels[term].append(label)
        labels.pop(start, None)
        rows = sorted((self.prefixes.contract(t), preferred(known)) for t, known in labels.items())
        return Rows(("term", "label"), rows)


def _relation_key(name: str) -> str:
    return name.strip().lower().replace(" ", "_").replace("-", "_")


def _is_plain(identifier: str) -> bool:
    """Whether it can stand in an IRI, as search text such as `a: b#c#d` cannot."""
    return identifier.isprintable() and " " not in identifier and identifier.count("#") < 2

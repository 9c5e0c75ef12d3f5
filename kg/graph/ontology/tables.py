"""Reading a whole ontology into the tables that are cached for search and for the learners."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, Protocol

from kg.formats.identifiers import Prefixes
from kg.formats.owl.vocabulary import DEFINITIONS, LABELS, SYNONYMS, preferred
from kg.formats.triples import Triple, value_of
from kg.graph.ontology.search import Name, searchable
from kg.graph.ontology.stored import StoredOntology
from kg.vocab import ASPECTS, OIO, OL, PART_OF, RDF, SKOS

TABLE_PROPERTIES = (*LABELS, OIO.hasOBONamespace, OL.is_a, PART_OF)


class Statements(Protocol):
    """What the tables are made from: a stored `Ontology`, or the triples of one being written."""

    prefixes: Prefixes

    def values(self, *properties: str) -> dict[str, list[str]]: ...

    def live(self) -> list[str]: ...

    def retired(self) -> Sequence[Sequence[str]]: ...


class LoadedStatements:
    """The statements that a load has in memory, which are far quicker to read than the store."""

    def __init__(
        self,
        pairs: Mapping[str, list[tuple[str, str]]],
        derived: list[Triple],
        prefixes: Mapping[str, str],
    ) -> None:
        self.prefixes = Prefixes(prefixes)
        self._pairs = defaultdict(list, {p: list(pairs[p]) for p in TABLE_PROPERTIES})
        for subject, predicate, value in derived:
            self._pairs[predicate].append((subject, value))

    def values(self, *properties: str) -> dict[str, list[str]]:
        values = defaultdict(list)
        for predicate in properties:
            for subject, value in self._pairs[predicate]:
                values[subject].append(value)
        return values

    def live(self) -> list[str]:
        return [term for term, kind in self._pairs[RDF.type] if kind == OL.Term]

    def retired(self) -> Sequence[Sequence[str]]:
        terms = [(term, "") for term, kind in self._pairs[RDF.type] if kind == OL.RetiredTerm]
        return terms + self._pairs[OL.resolvesTo]


def term_table(ontology: Statements) -> dict[str, Any]:
    """Live `terms` with their `iris`, `labels` and `aspects`, and others' `replacements`."""
    contract = ontology.prefixes.contract
    live = sorted((contract(term), term) for term in ontology.live())
    labels, namespaces = _first_of(ontology, LABELS), ontology.values(OIO.hasOBONamespace)
    aspect = cache(lambda *names: ASPECTS.get(preferred(names), ""))
    replacements: dict[str, list[str]] = {}
    for old, new in sorted(map(tuple, ontology.retired())):
        heirs = [contract(new)] if new else []
        if heirs != [contract(old)]:  # Another IRI for a live term's CURIE retires nothing.
            replacements.setdefault(contract(old), []).extend(heirs)
    return {
        "terms": [curie for curie, _ in live],
        "iris": [term for _, term in live],
        "labels": [preferred(labels.get(term, ())) for _, term in live],
        "aspects": [aspect(*namespaces.get(term, ())) for _, term in live],
        "replacements": replacements,
        "retired_labels": {
            old: preferred(labels.get(ontology.prefixes.expand(old), ())) for old in replacements
        },
    }


def _first_of(ontology: Statements, properties: Sequence[str]) -> dict[str, list[str]]:
    """Each subject's values of the first of the properties that it has."""
    found: dict[str, list[str]] = {}
    for predicate in reversed(properties):
        found |= ontology.values(predicate)
    return found


def text_table(ontology: StoredOntology, terms: Mapping[str, Any]) -> dict[str, Any]:
    """The `synonyms` and `definitions` of the live terms."""
    definitions, iris = _first_of(ontology, DEFINITIONS), terms["iris"]
    return {
        "synonyms": _synonyms(ontology, iris),
        "definitions": [preferred(definitions.get(term, ())) for term in iris],
    }


def _synonyms(ontology: StoredOntology, iris: Sequence[str]) -> list[list[str]]:
    found = ontology.values(*SYNONYMS)
    return [sorted(set(ontology.worded(found.get(term, ())))) for term in iris]


def name_table(ontology: StoredOntology, table: Mapping[str, Any]) -> dict[str, Any]:
    """Every name to search, those of obsolete terms too."""
    names = [Name(0, *pair) for pair in zip(table["terms"], table["labels"], strict=True)]
    for term, synonyms in zip(table["terms"], _synonyms(ontology, table["iris"]), strict=True):
        names += (Name(1, term, synonym) for synonym in synonyms)
    in_each_language = ontology.values(SKOS.prefLabel)
    for term, iri, label in zip(table["terms"], table["iris"], table["labels"], strict=True):
        others = set(map(value_of, in_each_language.get(iri, ()))) - {label}
        names += (Name(1, term, other) for other in others)
    names += (Name(2, *pair) for pair in table["retired_labels"].items())
    return searchable(name for name in names if name.text)


def edge_table(ontology: Statements, terms: Mapping[str, Any], relation: str) -> dict[str, Any]:
    """The two ends of a relation's edges, `terms` and `parents`, as places among the live terms."""
    places = {term: place for place, term in enumerate(terms["iris"])}
    edges = [
        (places[term], places[parent])
        for term, parents in ontology.values(relation).items()
        for parent in parents
        if term in places and parent in places and parent != term
    ]
    return {"terms": [term for term, _ in edges], "parents": [parent for _, parent in edges]}

"""Reading a whole ontology into the tables that are cached for search and for the learners."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol

from kg.formats.identifiers import Prefixes
from kg.formats.owl.vocabulary import DEFINITIONS, LABELS, SYNONYMS, preferred
from kg.formats.triples import Triple
from kg.graph.ontology.search import Name, searchable
from kg.vocab import ASPECTS, OIO, OL, PART_OF, RDF

if TYPE_CHECKING:
    from kg.graph.ontology.ontology import Ontology

USUAL_PATH = {"is_a": [OL.is_a], "part_of": [PART_OF]}
TABLE_PROPERTIES = (*LABELS, OIO.hasOBONamespace, OL.is_a, PART_OF)
# In derived triples. A smaller ontology is read back at once, and a larger one's closure would hold
# its load up.
PREPARED_SIZES = range(10_000, 300_000)


class Statements(Protocol):
    """What the tables are made from: a stored `Ontology`, or the triples of one being written."""

    prefixes: Prefixes

    def values(self, *properties: str) -> dict[str, list[str]]: ...

    def live(self) -> list[str]: ...

    def retired(self) -> Sequence[Sequence[str]]: ...


class _InHand:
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


def prepared_tables(
    pairs: Mapping[str, list[tuple[str, str]]], derived: list[Triple], prefixes: Mapping[str, str]
) -> tuple[dict[str, Any], dict[str, Any] | None] | None:
    """What nearly every job starts with: the terms and, of a GO release, the usual hierarchy."""
    if len(derived) < PREPARED_SIZES.start:
        return None
    terms = term_table(statements := _InHand(pairs, derived, prefixes))
    if not any(terms["aspects"]) or len(derived) not in PREPARED_SIZES:
        return terms, None
    from kg.graph.ontology.closure import ClosureLimitError

    try:
        return terms, edge_matrices(statements, terms["iris"], USUAL_PATH)
    except ClosureLimitError:
        # Lookups and exports need no closure, and a job that does will say why it has none.
        return terms, None


def term_table(ontology: Statements) -> dict[str, Any]:
    """Live `terms` with their `iris`, `labels` and `aspects`, and others' `replacements`."""
    contract = ontology.prefixes.contract
    live = sorted((contract(term), term) for term in ontology.live())
    labels, namespaces = ontology.values(*LABELS), ontology.values(OIO.hasOBONamespace)
    aspect = cache(lambda *names: ASPECTS.get(preferred(names), ""))
    replacements: dict[str, list[str]] = {}
    for old, new in sorted(map(tuple, ontology.retired())):
        replacements.setdefault(contract(old), []).extend([contract(new)] if new else [])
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


def text_table(ontology: "Ontology") -> dict[str, Any]:
    """The `synonyms` and `definitions` of the live terms."""
    definitions, iris = ontology.values(*DEFINITIONS), ontology.terms()["iris"]
    return {
        "synonyms": _synonyms(ontology),
        "definitions": [preferred(definitions.get(term, ())) for term in iris],
    }


def _synonyms(ontology: "Ontology") -> list[list[str]]:
    found = ontology.values(*SYNONYMS)
    return [sorted(set(ontology.worded(found.get(term, ())))) for term in ontology.terms()["iris"]]


def name_table(ontology: "Ontology") -> dict[str, Any]:
    """Every name to search, those of obsolete terms too."""
    table = ontology.terms()
    names = [Name(0, *pair) for pair in zip(table["terms"], table["labels"], strict=True)]
    for term, synonyms in zip(table["terms"], _synonyms(ontology), strict=True):
        names += (Name(1, term, synonym) for synonym in synonyms)
    names += (Name(2, *pair) for pair in table["retired_labels"].items())
    return searchable(name for name in names if name.text)


def edge_matrices(
    ontology: Statements, terms: Sequence[str], chosen: Mapping[str, list[str]]
) -> dict[str, Any]:
    """Over the IRI `terms`, a matrix for each relation, and under the empty name their closure."""
    from kg.graph.ontology.closure import closure
    from kg.graph.ontology.hierarchy import ones

    places, size = {term: place for place, term in enumerate(terms)}, len(terms)
    edges = {
        name: [
            (places[term], places[parent])
            for term, parents in ontology.values(*predicates).items()
            for parent in parents
            if term in places and parent in places and parent != term
        ]
        for name, predicates in chosen.items()
    }
    return {
        "": closure([edge for pairs in edges.values() for edge in pairs], size),
        **{n: ones([t for t, _ in e], [p for _, p in e], (size, size)) for n, e in edges.items()},
    }

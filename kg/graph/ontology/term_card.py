"""What there is to know about one term."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

from kg.errors import InputError
from kg.formats.owl.vocabulary import (
    DEFINITIONS,
    LABELS,
    SYNONYMS,
    first_text,
    is_named,
    is_true,
    local_name,
    preferred,
)
from kg.formats.tables.rows import Rows
from kg.formats.triples import value_of
from kg.graph.ontology.stored import StoredOntology
from kg.vocab import ASPECTS, OIO, OL, OWL, RDF, RDFS, REPLACED_BY


class Edge(NamedTuple):
    relation: str
    term: str
    label: str

    def __str__(self) -> str:
        return f"{self.relation} {self.term} {self.label}".strip()


class Synonym(NamedTuple):
    text: str
    scope: str

    def __str__(self) -> str:
        return f"{self.text} ({self.scope})"


@dataclass(frozen=True)
class TermCard:
    """What there is to know about one term.

    Attributes:
        term: Its CURIE.
        label: Its name.
        aspect: BP, MF or CC in GO, and empty elsewhere.
        obsolete: Whether it is retired.
        replaced_by: The terms that take a retired term's place.
        consider: Terms that might do so.
        definition: Its definition.
        comment: Its editors' comment.
        synonyms: Each has a `text` and a `scope`.
        parents: The edges that lead up from it, each with a `relation`, a `term` and a `label`.
        children: The edges that lead up to it.
        alt_ids: The ids that were merged into it.
        xrefs: Its cross-references.
        subsets: The subsets that it is in, by their short names.
        ontology: The dataset and release that it was read from.
        logical_definitions: The expressions that it is equivalent to, in Manchester syntax.
        inferred_parents: The CURIEs of those parents that the reasoner found.
    """

    term: str
    label: str
    aspect: str
    obsolete: bool
    replaced_by: list[str]
    consider: list[str]
    definition: str
    comment: str
    synonyms: list[Synonym]
    parents: list[Edge]
    children: list[Edge]
    alt_ids: list[str]
    xrefs: list[str]
    subsets: list[str]
    ontology: str
    logical_definitions: list[str]
    inferred_parents: list[str]

    def rows(self) -> Rows:
        """Give the card as a table.

        Returns:
            One row, in which a field with several values is a list of texts.

        Examples:
            >>> graph.term("GO:0006915").rows().column("label")
            ['apoptotic process']
        """
        names = [field.name for field in fields(self)]
        values = (getattr(self, name) for name in names)
        return Rows(names, [[list(map(str, v)) if isinstance(v, list) else v for v in values]])


def card_of(ontology: StoredOntology, term: str, facts: Mapping[str, list[str]]) -> TermCard:
    """The card of an IRI term, from its values by property."""

    def shown(*predicates: str) -> list[str]:
        values = (value for predicate in predicates for value in facts[predicate])
        return sorted(
            {ontology.prefixes.contract(v) if v[0] == "<" else value_of(v) for v in values}
        )

    def edges(pairs: Iterable[Sequence[str]]) -> list[Edge]:
        pairs = [pair for pair in pairs if pair[0] in ontology.relation_names]
        labels = ontology.labels([other for _, other in pairs])
        found = {
            Edge(ontology.relation_name(r), ontology.prefixes.contract(t), labels[t])
            for r, t in pairs
        }
        return sorted(found, key=lambda edge: (edge.relation != "is_a", edge))

    up = [(p, v) for p, values in facts.items() for v in values if v[0] == "<"]
    namespace = preferred(facts[OIO.hasOBONamespace])
    synonyms = (
        Synonym(text, scope)
        for predicate, scope in SYNONYMS.items()
        for text in sorted(ontology.worded(facts[predicate]))
    )
    return TermCard(
        term=ontology.prefixes.contract(term),
        label=first_text(LABELS, facts.__getitem__),
        aspect=ASPECTS.get(namespace, ""),
        obsolete=OL.RetiredTerm in facts[RDF.type],
        replaced_by=shown(OL.resolvesTo) or shown(REPLACED_BY),
        consider=shown(OIO.consider),
        definition=first_text(DEFINITIONS, facts.__getitem__),
        comment=preferred(facts[RDFS.comment]),
        synonyms=list(dict.fromkeys(synonyms)),
        parents=edges([*up, *ontology.solve("term_links", term=term)]),
        children=edges(ontology.solve("children", parent=term)),
        alt_ids=shown(OIO.hasAlternativeId),
        xrefs=shown(OIO.hasDbXref),
        subsets=sorted(map(local_name, facts[OIO.inSubset])),
        ontology=ontology.dataset.release,
        logical_definitions=_logical_definitions(ontology, term, facts),
        inferred_parents=shown(OL.inferredParent),
    )


def _logical_definitions(
    ontology: StoredOntology, term: str, facts: Mapping[str, list[str]]
) -> list[str]:
    if not (facts[OWL.equivalentClass] or facts[OWL.intersectionOf] or facts[OWL.unionOf]):
        return []
    from kg.reasoning.reading import AxiomReader
    from kg.reasoning.wording import sentence, words

    stated = ontology.solve("definitions", term=term)
    try:
        axioms = AxiomReader((s, p, o) for s, p, o in stated).axioms()
    except InputError:  # It contains itself, which `kg validate` reports.
        return []
    axioms = [a for a in axioms if a.kind == "EquivalentClasses" and a.operands[0] == term]
    labels = ontology.labels(sorted({w for axiom in axioms for w in words(axiom) if w[0] == "<"}))

    contract = ontology.prefixes.contract
    # The term's own name is left off.
    unnamed = (axiom._replace(operands=(OWL.Thing, axiom.operands[1])) for axiom in axioms)
    texts = (sentence(axiom, lambda node: labels.get(node) or contract(node)) for axiom in unnamed)
    return sorted(text.partition(" EquivalentTo ")[2] for text in texts)


def relation_card(ontology: StoredOntology, relation: str) -> TermCard:
    """Its parents are the relations that it is a kind of, its inverse, its domain and its range."""
    facts = ontology.facts(relation)
    about = {"property": [RDFS.subPropertyOf, OWL.inverseOf], "value": [relation]}
    pointing = ontology.solve("statements_about", **about)

    def edges(name: str, terms: Iterable[str]) -> list[Edge]:
        return [Edge(name, *row) for row in ontology.labelled(list(filter(is_named, terms)))]

    inverses = [*facts[OWL.inverseOf], *(s for s, p, _ in pointing if p == OWL.inverseOf)]
    return replace(
        card_of(ontology, relation, facts),
        obsolete=any(map(is_true, facts[OWL.deprecated])),
        parents=[
            *edges("is_a", facts[RDFS.subPropertyOf]),
            *edges("inverse_of", inverses),
            *edges("domain", facts[RDFS.domain]),
            *edges("range", facts[RDFS.range]),
        ],
        children=edges("is_a", (s for s, p, _ in pointing if p == RDFS.subPropertyOf)),
    )

"""One ontology: its lookups, and the tables for search and the learners, built once and cached."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from kg.formats.annotations.evidence import Choice
from kg.formats.owl.vocabulary import local_name
from kg.formats.tables.rows import Rows
from kg.formats.triples import value_of
from kg.graph.cache import fingerprint
from kg.graph.default_graph import visible
from kg.graph.ontology.search import NameIndex, folded
from kg.graph.ontology.stored import PROPERTY_TYPES, StoredOntology
from kg.graph.ontology.tables import Statements, edge_table, name_table, term_table, text_table
from kg.graph.ontology.term_card import TermCard, card_of, relation_card
from kg.graph.reader import DatasetReader, only_one
from kg.progress import log, working
from kg.reachability import along, beyond
from kg.vocab import DEFAULT_RELATIONS, OIO, OL, PART_OF, RDFS

if TYPE_CHECKING:
    from kg.graph.ontology.hierarchy import Hierarchy

TERMS_SAMPLED = 20


class Texts(NamedTuple):
    """The words of the live terms, in the hierarchy's order."""

    terms: list[str]
    labels: list[str]
    synonyms: list[list[str]]
    definitions: list[str]


class Ontology(StoredOntology):
    def card(self, identifier: str) -> TermCard:
        """An obsolete term is shown as it is; a merged id shows the term that it joined."""
        if relation := self.relation(identifier):
            return relation_card(self, relation)
        term, facts = self.look_up(identifier)
        if len(facts[OL.resolvesTo]) == 1:
            primary = self.facts(facts[OL.resolvesTo][0])
            alternatives = map(value_of, primary[OIO.hasAlternativeId])
            if not facts[RDFS.label] or self.prefixes.contract(term) in alternatives:
                term, facts = facts[OL.resolvesTo][0], primary
                log.info("%s stands for %s.", identifier, self.prefixes.contract(term))
        return card_of(self, term, facts)

    def descendants(self, identifier: str, relations: Choice = DEFAULT_RELATIONS) -> Rows:
        """Walks the cached edges: for a broad branch, a path in the store is many times slower."""
        if relation := self.relation(identifier):
            return self.labelled(self.subrelations(relation))
        start, path, table = self.resolve(identifier), self.path(relations), self.terms()

        def build() -> dict[int, list[int]]:
            children = defaultdict(list)
            for relation in path:
                for term, parent in zip(*self._edges(relation), strict=True):
                    children[parent].append(term)
            return children

        children = self.view.remembered(("children", self.dataset.key, path), build)
        below = sorted(beyond(table["iris"].index(start), along(children)))
        return Rows(("term", "label"), [(table["terms"][t], table["labels"][t]) for t in below])

    def links(self) -> Rows:
        """`term relation target` for every relation but is_a, across aspects too."""
        contract = self.prefixes.contract

        def build() -> dict[str, Any]:
            rows = self.solve("links")
            return {
                "rows": sorted(
                    (contract(t), self.relation_name(r), contract(o)) for t, r, o in rows
                )
            }

        return Rows(("term", "relation", "target"), self._cached("links", build)["rows"])

    def subsets(self) -> Mapping[str, list[str]]:
        """The CURIEs in each OBO subset, by its short name in lower case."""

        def build() -> dict[str, Any]:
            members = defaultdict(set)
            for term, subset in self.solve("values", property=OIO.inSubset):
                members[local_name(subset).lower()].add(self.prefixes.contract(term))
            return {"subsets": {name: sorted(terms) for name, terms in members.items()}}

        return self._cached("subsets", build)["subsets"]

    def _cached(self, what: object, build: Callable[[], Mapping[str, Any]]) -> Mapping[str, Any]:
        return self.view.cached((what, self.dataset.key), build)

    def terms(self) -> Mapping[str, Any]:
        """Live `terms` with their `iris`, `labels` and `aspects`, and others' `replacements`."""
        return self._cached("terms", lambda: term_table(self))

    def texts(self) -> Texts:
        terms = self.terms()
        return Texts(
            terms["terms"],
            terms["labels"],
            **self._cached("texts", lambda: text_table(self, terms)),
        )

    def search(self, text: str, limit: int = 20) -> Rows:
        """Terms by name or synonym, best first. A relation is found by its whole name."""
        index = self.view.remembered(
            ("name index", self.dataset.key),
            lambda: NameIndex(**self._cached("names", lambda: name_table(self, self.terms()))),
        )
        hits = index.search(text, limit)
        rows = [(term, *self.summary(term)[:2], name, self.summary(term)[2]) for term, name in hits]
        if not any(folded(row[1]) == folded(text) for row in rows):
            rows[:0] = self._relations_named(text)
        return Rows(("term", "label", "aspect", "matched", "obsolete"), rows[:limit])

    def _relations_named(self, text: str) -> list[tuple[str, str, str, str, bool]]:
        def build() -> dict[str, Any]:
            named = defaultdict(set)
            for relation, name in self.solve("relations"):
                if name and relation[0] == "<":
                    named[folded(value_of(name))].add(relation)
            return {"named": {name: sorted(relations) for name, relations in named.items()}}

        named = self._cached("relations by name", build)["named"].get(folded(text), [])
        cards = (relation_card(self, relation) for relation in named)
        return [(card.term, card.label, "", card.label, card.obsolete) for card in cards]

    def relation_labels(self) -> Mapping[str, str]:
        """The label of each declared property, by its CURIE."""

        def build() -> dict[str, str]:
            typed = self.solve("entity_types")
            found = sorted(
                {term for term, kind in typed if kind in PROPERTY_TYPES and term[0] == "<"}
            )
            return {self.prefixes.contract(r): label for r, label in self.labels(found).items()}

        return self._cached("relation labels", lambda: {"labels": build()})["labels"]

    def _places(self) -> dict[str, int]:
        return self.view.remembered(
            ("places", self.dataset.key),
            lambda: {term: place for place, term in enumerate(self.terms()["terms"])},
        )

    def has_term(self, term: str) -> bool:
        """Whether a CURIE, spelt exactly so, is a live or retired term. It takes no query."""
        return term in self._places() or term in self.terms()["replacements"]

    def summary(self, term: str) -> tuple[str, str, bool]:
        """A CURIE's label and aspect, and whether it is retired."""
        terms, places = self.terms(), self._places()
        if term in places:
            return terms["labels"][places[term]], terms["aspects"][places[term]], False
        return terms["retired_labels"].get(term, ""), "", term in terms["replacements"]

    def hierarchy(self, relations: Choice = DEFAULT_RELATIONS) -> "Hierarchy":
        import numpy as np

        from kg.graph.ontology.closure import closure
        from kg.graph.ontology.hierarchy import Hierarchy, ones

        chosen = self.relations(relations)
        key = fingerprint("hierarchy", self.dataset.key, chosen)

        def follow_edges() -> dict[str, Any]:
            with working(f"Following the edges of {self.dataset.name}"):
                size = len(self.terms()["terms"])
                edges = {
                    name: np.hstack([self._edges(relation) for relation in predicates])
                    for name, predicates in chosen.items()
                }
                return {
                    "": closure(np.hstack(list(edges.values())).T.astype(int).tolist(), size),
                    **{name: ones(ends[0], ends[1], (size, size)) for name, ends in edges.items()},
                }

        def build() -> Hierarchy:
            terms, edges = self.terms(), dict(self.view.cached(key, follow_edges))
            ancestors, aspects = edges.pop(""), np.array(terms["aspects"], "U2")
            return Hierarchy(
                terms["terms"],
                terms["labels"],
                aspects,
                edges,
                ancestors,
                terms["replacements"],
                key,
                self.dataset.release,
            )

        return self.view.remembered(key, build)

    def _edges(self, relation: str, statements: Statements | None = None) -> list[list[int]]:
        def build() -> dict[str, Any]:
            return edge_table(statements or self, self.terms(), relation)

        edges = self._cached(("edges", relation), build)
        return [edges["terms"], edges["parents"]]

    def keep_tables(self, loaded: Statements) -> None:
        """Spare the first job reading back the terms and edges that a load had in hand."""
        self._cached("terms", lambda: term_table(loaded))
        for relation in (OL.is_a, PART_OF):
            self._edges(relation, loaded)


def ontology_of(view: DatasetReader, terms: Sequence[str], *, newest: bool = False) -> Ontology:
    """The ontology that has most of the terms.

    Of several such the user must name one, unless all but the `newest` are older releases.
    """
    held, sample = view.of_kind("ontology"), terms[:: len(terms) // TERMS_SAMPLED + 1]
    candidates = (Ontology(view, dataset) for dataset in (visible(held) if newest else held))
    fitting = [o.dataset for o in candidates if 2 * sum(t in o for t in sample) > len(sample)]
    return Ontology(view, only_one(fitting or held, "ontology"))

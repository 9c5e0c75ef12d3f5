"""Questions to one ontology. Lookups run as SPARQL; what learners need is built once and cached."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from kg.errors import AmbiguousError, InputError, NotFoundError
from kg.formats.annotations.evidence import Choice, choices
from kg.formats.identifiers import Prefixes, normalise_term
from kg.formats.owl.vocabulary import local_name, preferred
from kg.formats.tables.rows import Rows
from kg.formats.triples import value_of
from kg.graph.cache import fingerprint
from kg.graph.dataset import Dataset
from kg.graph.ontology.search import NameIndex
from kg.graph.ontology.tables import USUAL_PATH, edge_matrices, name_table, term_table, text_table
from kg.graph.ontology.term_card import TermCard, card_of
from kg.progress import log, working
from kg.store.sparql.text import Binding
from kg.vocab import DEFAULT_RELATIONS, OIO, OL, PART_OF, RDF, RDFS

if TYPE_CHECKING:
    from kg.graph.ontology.hierarchy import Hierarchy
    from kg.graph.view import View

BROAD = 200


class Texts(NamedTuple):
    """The words of the live terms, in the hierarchy's order."""

    terms: list[str]
    labels: list[str]
    synonyms: list[list[str]]
    definitions: list[str]


class Ontology:
    def __init__(self, view: "View", dataset: Dataset) -> None:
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

    def _find(self, identifier: str) -> tuple[str, dict[str, list[str]]] | None:
        for spelling in dict.fromkeys([identifier.strip(), normalise_term(identifier)]):
            if ":" in spelling and _is_plain(spelling):
                facts = self.facts(term := self.prefixes.expand(spelling))
                if {OL.Term, OL.RetiredTerm} & set(facts[RDF.type]) or facts[OL.resolvesTo]:
                    return term, facts
        return None

    def __contains__(self, identifier: str) -> bool:
        return self._find(identifier) is not None

    def _require(self, identifier: str) -> tuple[str, dict[str, list[str]]]:
        if found := self._find(identifier):
            return found
        raise NotFoundError(
            f"{self.dataset.name} has no term {identifier}. Search for it with `kg term TEXT`."
        )

    def resolve(self, identifier: str) -> str:
        """The IRI term of the live term that an id stands for."""
        term, facts = self._require(identifier)
        if OL.Term in facts[RDF.type]:
            return term
        names = sorted(map(self.prefixes.contract, facts[OL.resolvesTo]))
        if len(names) > 1:
            raise AmbiguousError(
                f"{identifier} is obsolete and was split. Use one of {', '.join(names)}."
            )
        if not names:
            raise NotFoundError(
                f"{identifier} is obsolete and has no replacement. See `kg term {identifier}`."
            )
        if OL.RetiredTerm in facts[RDF.type]:
            log.warning("%s is merged or obsolete; using %s.", identifier, names[0])
        return facts[OL.resolvesTo][0]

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

    def card(self, identifier: str) -> TermCard:
        """An obsolete term is shown as it is; a merged id shows the term that it joined."""
        term, facts = self._require(identifier)
        if len(facts[OL.resolvesTo]) == 1:
            primary = self.facts(facts[OL.resolvesTo][0])
            alternatives = map(value_of, primary[OIO.hasAlternativeId])
            if not facts[RDFS.label] or self.prefixes.contract(term) in alternatives:
                term, facts = facts[OL.resolvesTo][0], primary
                log.info("%s stands for %s.", identifier, self.prefixes.contract(term))
        return card_of(self, term, facts)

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
        return self._lineage("ancestors", self.resolve(identifier), relations)

    def descendants(self, identifier: str, relations: Choice = DEFAULT_RELATIONS) -> Rows:
        start = self.resolve(identifier)
        if not self._is_quicker_from_closure(start, relations):
            return self._lineage("descendants", start, relations)
        hierarchy = self.hierarchy(relations)
        place = hierarchy.index[self.prefixes.contract(start)]
        below = hierarchy.ancestors[:, [place]].nonzero()[0].tolist()
        rows = [(hierarchy.terms[term], hierarchy.labels[term]) for term in below if term != place]
        return Rows(("term", "label"), rows)

    def _is_quicker_from_closure(self, start: str, relations: Choice) -> bool:
        """A path costs a lookup for each term, and the closure costs the import of SciPy."""
        return (
            self.view.cache.holds(self._hierarchy_key(self.relations(relations)))
            and len(self.solve("great_grandchildren", self.path(relations), start=start)) >= BROAD
        )

    def _lineage(self, query: str, start: str, relations: Choice) -> Rows:
        labels = defaultdict(list)
        for term, label in self.solve(query, self.path(relations), start=start):
            labels[term].append(label)
        labels.pop(start, None)
        rows = sorted((self.prefixes.contract(t), preferred(known)) for t, known in labels.items())
        return Rows(("term", "label"), rows)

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

    def _cached(self, what: object, build: Any) -> Mapping[str, Any]:
        return self.view.cached((what, self.dataset.key), build)

    def terms(self) -> Mapping[str, Any]:
        """Live `terms` with their `iris`, `labels` and `aspects`, and others' `replacements`."""
        return self._cached("terms", lambda: term_table(self))

    def texts(self) -> Texts:
        terms = self.terms()
        return Texts(
            terms["terms"], terms["labels"], **self._cached("texts", lambda: text_table(self))
        )

    def search(self, text: str, limit: int = 20) -> Rows:
        """Terms by name or synonym, best first."""
        index = self.view.remembered(
            ("name index", self.dataset.key),
            lambda: NameIndex(**self._cached("names", lambda: name_table(self))),
        )
        hits = index.search(text, limit)
        return Rows(
            ("term", "label", "aspect", "matched", "obsolete"),
            [(term, *self.summary(term)[:2], name, self.summary(term)[2]) for term, name in hits],
        )

    def summary(self, term: str) -> tuple[str, str, bool]:
        """A CURIE's label and aspect, and whether it is retired."""
        terms = self.terms()
        places = self.view.remembered(
            ("places", self.dataset.key),
            lambda: {t: place for place, t in enumerate(terms["terms"])},
        )
        if term in places:
            return terms["labels"][places[term]], terms["aspects"][places[term]], False
        return terms["retired_labels"].get(term, ""), "", term in terms["replacements"]

    def hierarchy(self, relations: Choice = DEFAULT_RELATIONS) -> "Hierarchy":
        import numpy as np

        from kg.graph.ontology.hierarchy import Hierarchy

        chosen = self.relations(relations)
        key = self._hierarchy_key(chosen)

        def follow_edges() -> dict[str, Any]:
            with working(f"Following the edges of {self.dataset.name}"):
                return edge_matrices(self, self.terms()["iris"], chosen)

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

    def _hierarchy_key(self, chosen: Mapping[str, list[str]]) -> str:
        return fingerprint("hierarchy", self.dataset.key, chosen)

    def keep_tables(self, terms: Mapping[str, Any], edges: Mapping[str, Any] | None) -> None:
        """Spare the first job reading back what `prepared_tables` made during the load."""
        self._cached("terms", lambda: terms)
        if edges is not None:
            self.view.cached(self._hierarchy_key(USUAL_PATH), lambda: edges)


def _relation_key(name: str) -> str:
    return name.strip().lower().replace(" ", "_").replace("-", "_")


def _is_plain(identifier: str) -> bool:
    """Whether it can stand in an IRI, as search text such as `a: b#c#d` cannot."""
    return identifier.isprintable() and " " not in identifier and identifier.count("#") < 2

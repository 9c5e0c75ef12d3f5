"""What happened to each term between two releases."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from kg.formats.identifiers import Prefixes
from kg.formats.owl import model
from kg.formats.owl.vocabulary import BROADER, CLASS_TYPES, DEFINITIONS, LABELS, NARROWER
from kg.formats.triples import Triple, value_of
from kg.vocab import OBO, OIO, OL, OWL, RDF, RDFS, REPLACED_BY

KINDS = (
    *("added", "obsoleted", "merged", "removed", "restored"),
    *("renamed", "redefined", "moved", "relinked"),
    *("sourced", "general", "other", "annotated"),
)

_ENTITIES = {*CLASS_TYPES, OWL.ObjectProperty, OWL.DatatypeProperty, OWL.NamedIndividual}
# Stands for all the ways of giving a class a parent or a restriction.
_UNDER = "under"
_PARENTS = _UNDER, RDFS.subPropertyOf
# Tags that only repeat the id, and that OWL-first releases leave out.
_UNSAID = {OIO.id, OWL.deprecated}
_HIERARCHY = {*BROADER, NARROWER}
_TEXTS = dict.fromkeys(LABELS, "renamed") | dict.fromkeys(DEFINITIONS, "redefined")
_LOGIC = f"<{OWL.base}", f"<{RDF.base}", RDFS.domain, RDFS.range
_WORDS = {
    OWL.someValuesFrom: "some",
    OWL.allValuesFrom: "only",
    OWL.hasValue: "value",
    OWL.intersectionOf: "and",
    OWL.unionOf: "or",
}


class Change(NamedTuple):
    change: str
    term: str
    label: str
    old: str
    new: str


class Edition(model.Descriptions):
    """One release's statements, by subject. `share_names` readies it for comparison."""

    def __init__(self, triples: Iterable[Triple]) -> None:
        self.said = defaultdict(list)
        self.prefixes = Prefixes()
        self.curie = self.prefixes.contract
        self.relation_ids: dict[str, str] = {}
        pairs: dict[str, list[tuple[str, str]]] = {
            predicate: [] for predicate in (*model.CLASS_PROPERTIES, OIO.hasAlternativeId)
        }
        declared, axiom, a = set(), "", RDF.type
        for subject, predicate, value in triples:
            # Annotations on axioms are half of a file, and come in runs.
            if subject is axiom:
                continue
            if predicate in pairs:
                pairs[predicate].append((subject, value))
                if predicate in _HIERARCHY:
                    continue
            elif predicate == a:
                if value == OWL.Axiom:
                    axiom = subject
                elif value in _ENTITIES and subject[0] == "<":
                    declared.add(subject)
            self.said[subject].append((predicate, value))
        parents = [(term, up) for term, relation, up in model.edges(pairs) if relation == OL.is_a]
        # A definition is compared whole, and not once more part by part.
        stated = model.superclasses(pairs | {OWL.equivalentClass: []})
        for term, above in parents + [pair for pair in stated if pair[1][0] != "<"]:
            self.said[term].append((_UNDER, above))
        self.obsolete, self._alternatives = model.obsolete(pairs), pairs[OIO.hasAlternativeId]
        for term in declared:
            if (a, OWL.ObjectProperty) in self.said[term]:
                for name in self.values(term, OIO.id) + self.values(term, OIO.shorthand):
                    if ":" not in value_of(name):
                        self.relation_ids[term] = value_of(name)
        # What is only declared belongs to another ontology.
        self.stubs = {term for term in declared if all(p == a for p, _ in self.said[term])}
        self.live = declared - self.stubs - self.obsolete

    def merges(self) -> dict[str, str]:
        """The term that each merged id went into."""
        merges = {
            old: self.values(old, REPLACED_BY)[0]
            for old in self.obsolete
            if OBO.IAO_0000227 in self.values(old, OBO.IAO_0000231)
            and self.values(old, REPLACED_BY)
        }
        for term, written in self._alternatives:
            merges[self.prefixes.expand(value_of(written))] = term
        return merges

    def facts(self, term: str, known: Iterable[tuple[str, str]] = ()) -> dict[str, set[str]]:
        """What is said of a term and is not `known`, under the kind of change that it makes."""
        facts = defaultdict(set)
        for predicate, value in set(self.said[term]).difference(known):
            if predicate in _UNSAID or (predicate == RDF.type and value in _ENTITIES):
                continue
            if predicate in _TEXTS:
                facts[_TEXTS[predicate]].add(self.show(value))
            elif predicate in _PARENTS:
                if value != OWL.Thing:
                    facts["moved" if value[0] == "<" else "relinked"].add(self.show(value))
            else:
                kind = "relinked" if predicate.startswith(_LOGIC) else "annotated"
                facts[kind].add(f"{self.show(predicate)} {self.show(value)}")
        return facts

    def show(self, node: str, depth: int = 0) -> str:
        """A CURIE, a text, or a class expression in words, whatever its node's label."""
        if node[0] == "<":
            return self.relation_ids.get(node) or self.curie(node)
        if node[0] == '"' or depth > model.MAX_DEPTH:
            return value_of(node) if node[0] == '"' else "…"
        said = {p: value for p, value in self.said.get(node, ()) if p != RDF.type}
        if RDF.first in said:
            return " ".join(self.show(member, depth + 1) for member in self.members(node))
        words = [self.show(said.pop(OWL.onProperty), depth + 1)] if OWL.onProperty in said else []
        for predicate, value in sorted(said.items()):
            word = _WORDS.get(predicate) or self.show(predicate)
            if word in ("and", "or"):
                parts = sorted(self.show(member, depth + 1) for member in self.members(value))
                words.append(f"({f' {word} '.join(parts)})")
            else:
                words += [word, self.show(value, depth + 1)]
        return " ".join(words)


def share_names(old: Edition, new: Edition, prefixes: Prefixes) -> None:
    """Make both call a thing by one name. `part_of` is `part_of` even if it got another IRI."""
    old.prefixes = new.prefixes = prefixes
    old.curie = new.curie = cache(prefixes.contract)
    old.relation_ids = new.relation_ids = old.relation_ids | new.relation_ids


def changes(old: Edition, new: Edition) -> list[Change]:
    return [*_arrivals(old, new), *_departures(old, new), *_edits(old, new)]


def in_order(found: Iterable[Change]) -> list[Change]:
    """In the order of `KINDS`, then by term, with one row for each kind of change to a term."""
    rows: dict[tuple[int, str], Change] = {}
    for row in found:
        if first := rows.get(key := (KINDS.index(row.change), row.term)):
            old, new = (joined(filter(None, both)) for both in zip(first[3:], row[3:], strict=True))
            row = row._replace(old=old, new=new)
        rows[key] = row
    return [rows[key] for key in sorted(rows)]


def _arrivals(old: Edition, new: Edition) -> Iterator[Change]:
    retired = old.obsolete | old.merges().keys()
    for term in new.live - old.live:
        if term in old.stubs and not new.label(term):
            continue
        kind = "restored" if term in retired else "added"
        yield Change(kind, new.curie(term), new.label(term), "", joined(new.facts(term)["moved"]))


def _departures(old: Edition, new: Edition) -> Iterator[Change]:
    merges = new.merges()
    for term in old.live - new.live:
        if term in new.stubs and not old.label(term):
            continue
        if term in merges:
            kind, successors = "merged", [new.show(merges[term])]
        else:
            kind = "obsoleted" if term in new.obsolete else "removed"
            successors = [new.show(value) for value in new.values(term, REPLACED_BY)]
            successors += [f"consider {new.show(v)}" for v in new.values(term, OIO.consider)]
        yield Change(kind, old.curie(term), old.label(term), "", joined(successors))


def _edits(old: Edition, new: Edition) -> Iterator[Change]:
    for term in old.live & new.live:
        shared = {pair for pair in old.said[term] if pair[1][0] != "_"}.intersection(new.said[term])
        if len(shared) == len(old.said[term]) == len(new.said[term]):
            continue
        before, after = old.facts(term, shared), new.facts(term, shared)
        for kind in before.keys() | after.keys():
            if before[kind] != after[kind]:
                lost, gained = before[kind] - after[kind], after[kind] - before[kind]
                yield Change(kind, new.curie(term), new.label(term), joined(lost), joined(gained))


def joined(values: Iterable[str]) -> str:
    return " | ".join(sorted(values))

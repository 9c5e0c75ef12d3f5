"""The axioms that one release has and another lacks, whatever their blank nodes are called.

`changes` words what happened to each term. This is exact, and so finds all that it passes over.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from kg.formats.obo import tags
from kg.formats.owl import model
from kg.formats.owl.constructs import BINARY, DECLARATIONS, OPERATORS, SYMMETRIC
from kg.formats.rdf.statements import respelled
from kg.formats.triples import AXIOM_PARTS, Triple, text, value_of
from kg.release.diffs.changes import Change, Edition, joined
from kg.vocab import DEFINITION, OIO, OWL, RDF, RDFS

Pair = tuple[str, str]

_OF_CLASSES = {*BINARY, OWL.hasKey} - {OWL.inverseOf}
_UNORDERED = {*OPERATORS, OWL.members, OWL.distinctMembers, OWL.disjointUnionOf, OWL.hasKey}
_MARKERS = {
    (RDF.type, kind)
    for kind in (OWL.Axiom, OWL.Annotation, OWL.Class, OWL.Restriction, RDF.List, RDFS.Datatype)
}
_PARTS, _parts_of = set(AXIOM_PARTS), itemgetter(*AXIOM_PARTS)
_TAGS = {*tags.LABELS, *tags.PROPERTIES.values()}


class Statement(NamedTuple):
    """`notes` is the node of its annotations. An axiom that is one node has only a subject."""

    subject: str
    predicate: str = ""
    value: str = ""
    notes: str = ""


class Forms:
    """One name for each blank node of a given build, shared by both releases."""

    def __init__(self) -> None:
        self._names: dict[frozenset[Pair], str] = {}

    def name(self, pairs: Iterable[Pair]) -> str:
        build = frozenset(pairs)
        if build not in self._names:
            self._names[build] = f"_:f{len(self._names)}"
        return self._names[build]

    def said(self) -> dict[str, list[Pair]]:
        return {name: list(build) for build, name in self._names.items()}


class _Reading(model.Descriptions):
    """A release's triples as statements, without its header."""

    def __init__(self, triples: Iterable[Triple], forms: Forms) -> None:
        self.said = defaultdict(list)
        self.plain: set[tuple[str, ...]] = set()
        self._forms, self._names, self._used = forms, dict[str, str](), set[str]()
        self.headers, pointing, named, ontology = set[str](), [], [], OWL.Ontology
        for triple in triples:
            subject, predicate, value = triple
            if subject[0] == "_":
                self.said[subject].append((predicate, value))
            elif value[0] == "_":
                pointing.append(triple)
            elif value[0] == '"' and (spelled := respelled(value, predicate)) is not value:
                named.append((subject, predicate, spelled))
            else:
                named.append(triple)
                if value == ontology:
                    self.headers.add(subject)
        self.plain.update(named, [(s, p, self._name(o, p)) for s, p, o in pointing])
        self._read_blank_subjects()

    def _read_blank_subjects(self) -> None:
        others, annotations = [], []
        for node, pairs in self.said.items():
            if (parts := dict(pairs)).keys() >= _PARTS:
                annotations.append((node, *_parts_of(parts)))
            elif (RDF.type, OWL.Ontology) in pairs:
                self.plain.update(("", p, o) for p, o in pairs if p == OWL.imports)
            else:
                others.append(node)
        self._inner = defaultdict(list)
        for node, source, predicate, target in annotations:
            self._inner[source].append((node, predicate, target))
        nested = {node for node, *_ in annotations}
        for node, source, predicate, target in annotations:
            if source not in nested:
                stated = self._name(source), predicate, self._name(target, predicate)
                self.plain.add(stated)
                if notes := self._notes(node, 0):
                    self.plain.add((*stated, self._forms.name(notes)))
        for node in others:
            for predicate, value in self.said[node]:
                if predicate in _OF_CLASSES:
                    self.plain.add((self._name(node), predicate, self._name(value, predicate)))
        inside = {value for node in others for _, value in self.said[node]}
        # What is still unused after the outermost nodes lies in a cycle, or too deep.
        for node in sorted(others, key=inside.__contains__):
            if node not in self._used:
                self.plain.add((self._name(node),))

    def _notes(self, node: str, depth: int) -> list[Pair]:
        notes = [
            (p, self._name(o, p))
            for p, o in self.said[node]
            if p not in _PARTS and (p, o) not in _MARKERS
        ]
        for inner, predicate, target in (
            self._inner.get(node, ()) if depth < model.MAX_DEPTH else ()
        ):
            about = predicate, self._name(target, predicate)
            notes.append((predicate, self._forms.name([about, *self._notes(inner, depth + 1)])))
        return notes

    def _name(self, term: str, predicate: str = "", depth: int = 0) -> str:
        if term[0] != "_":
            return respelled(term, predicate)
        if term in self._names or depth > model.MAX_DEPTH:
            return self._names.get(term, "_:deep")
        self._names[term] = "_:cycle"
        self._used.add(term)
        if members := self.members(term):
            cell = term
            while cell != RDF.nil:
                self._used.add(cell := self.values(cell, RDF.rest)[-1])
            names = [self._name(member, "", depth + 1) for member in members]
            name = RDF.nil
            for member in sorted(set(names)) if predicate in _UNORDERED else reversed(names):
                name = self._forms.name([(RDF.first, member), (RDF.rest, name)])
        else:
            build = (pair for pair in self.said.get(term, ()) if pair not in _MARKERS)
            name = self._forms.name(
                [(p, self._name(o, p, depth + 1)) for p, o in build if p not in _OF_CLASSES]
            )
        self._names[term] = name
        return name

    def beyond(self, other: "_Reading") -> set[Statement]:
        """Its statements that the other does not make."""
        found = set()
        for parts in self.plain - other.plain:
            subject, predicate, value, notes = Statement(*parts)
            if predicate == OWL.imports:
                subject = ""
            elif subject in self.headers or _is_said_by_obo(subject, predicate, value):
                continue
            elif predicate in SYMMETRIC:
                if (value, predicate, subject, *parts[3:]) in other.plain:
                    continue
                subject, value = sorted((subject, value))
            found.add(Statement(subject, predicate, value, notes))
        return found


def _is_said_by_obo(subject: str, predicate: str, value: str) -> bool:
    """Whether it is something that reading any OBO file adds: an id, or the label of a tag."""
    if predicate == OIO.id:
        return True
    return predicate == RDFS.label and value == text(tags.LABELS.get(subject, "\0"))


class AxiomDifference:
    def __init__(self, old: list[Triple], new: list[Triple]) -> None:
        self._forms = Forms()
        before, after = _Reading(old, self._forms), _Reading(new, self._forms)
        lost, gained = before.beyond(after), after.beyond(before)
        implied = _implied_declarations(lost - gained, gained - lost, chain(old, new))
        self.lost, self.gained = lost - gained - implied, gained - lost - implied

    def changes(self, old: Edition, new: Edition, worded: list[Change]) -> Iterator[Change]:
        """What differs and has no row among those already `worded`."""
        rows = defaultdict(set)
        for row in worded:
            rows[row.term].add(row.change)
        whole = {"added", "obsoleted", "merged", "removed", "restored"}
        # Such an id only echoes an `alt_id` of its heir.
        bare_ids = {t for t in old.merges() | new.merges() if not (old.label(t) or new.label(t))}
        sides: dict[tuple[str, str], list[list[Statement]]] = defaultdict(lambda: [[], []])
        for side, statements in enumerate((self.lost, self.gained)):
            restated = {statement[:3] for statement in statements if not statement.notes}
            for statement in statements:
                term = statement.subject if statement.subject[:1] == "<" else ""
                kinds = rows.get(new.curie(term), set()) if term else set()
                if kinds & whole or (statement.notes and statement[:3] in restated):
                    continue
                if not term:
                    kind = "general"
                elif statement.notes:
                    kind = "sourced" if statement.predicate == DEFINITION else "annotated"
                elif kinds:
                    continue
                else:
                    kind = "annotated" if term in bare_ids else "other"
                sides[kind, term][side].append(statement)
        speaker = Edition([])
        speaker.said, speaker.curie = self._forms.said(), new.curie

        def worded_as(both: list[list[Statement]], *, exact: bool, ids: bool) -> list[str]:
            speaker.relation_ids = new.relation_ids if ids else {}
            return [joined(_words(s, speaker, exact=exact) for s in side) for side in both]

        for (kind, term), both in sides.items():
            for exact, ids in (False, True), (True, True), (True, False):
                if len(set(words := worded_as(both, exact=exact, ids=ids))) > 1:
                    break
            # A relation that got another IRI has its own rows, and changes none of its users.
            if not ids and words[0] != words[1] and worded:
                continue
            label = new.label(term) or old.label(term) if term else ""
            yield Change(kind, term and new.curie(term), label, *words)


def _implied_declarations(
    lost: set[Statement], gained: set[Statement], triples: Iterable[Triple]
) -> set[Statement]:
    """Formats differ in whether they declare what they use. Another type is a change, though."""
    before, after = (
        {s for s in side if s.predicate == RDF.type and s.value in DECLARATIONS and not s.notes}
        for side in (lost, gained)
    )
    if not (before or after):
        return set()
    retyped = {s.subject for s in before} & {s.subject for s in after}
    declared, a = {s.subject for s in before | after} - retyped, RDF.type
    mentions = chain(_TAGS, chain.from_iterable(t if t[1] != a else t[2:] for t in triples))
    used = declared.intersection(mentions)
    return {s for s in before | after if s.subject in used}


def _words(statement: Statement, speaker: Edition, *, exact: bool = False) -> str:
    subject, predicate, value, notes = statement

    def show(term: str) -> str:
        return term if exact and term[0] == '"' else speaker.show(term)

    said = [subject] * (subject[:1] == "_") + [predicate, value] * bool(predicate)
    if not notes:
        return " ".join(map(show, said))
    pairs = sorted(speaker.said[notes])
    remarks = (value_of(o) if p == OIO.hasDbXref and o[0] == '"' and not exact
               else f"{show(p)} {show(o)}" for p, o in pairs)  # fmt: skip
    return " ".join([*map(show, said * (predicate != DEFINITION)), f"[{', '.join(remarks)}]"])

"""The statements that a source gives a backbone, with no cycle and nothing left dangling."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain

from kg.backbone.document import Document, Statement, names_in, renamed
from kg.backbone.growth import Growth
from kg.backbone.import_ledger import DECLARATIONS, INSTANCE, ImportLedger, kind_in
from kg.backbone.inputs import Placement
from kg.backbone.lineage import Lineage, parent_in
from kg.formats.mappings.predicates import CROSS_SPECIES, EQUIVALENCES
from kg.formats.owl.vocabulary import is_built_in, local_name, preference
from kg.formats.triples import text, value_of
from kg.matching.terminology import CLASS, DATA_PROPERTY, Terminology
from kg.reachability import beyond, nearest
from kg.reasoning.reasoner import Reasoner
from kg.vocab import DEFINITION, IMPORTED_FROM, OIO, OL, OWL, RDF, RDFS, SKOS

_NOTES = {RDFS.label, RDFS.comment, RDFS.seeAlso, RDFS.isDefinedBy, OWL.versionInfo}
SINGLE = RDFS.label, DEFINITION, RDFS.comment, OIO.hasOBONamespace, IMPORTED_FROM
_NEVER = {OL.importRecord, OIO.id, OWL.deprecated}
_RELATING = RDFS.subClassOf, OWL.equivalentClass, RDFS.range


class Graft:
    """`matches` give the backbone's term for each matched term of the source, which it stands for.
    Only equivalences, by their `predicates`, pass relations on: another's may hold in one species.

    By the backbone's terms, `statements` is the import, and `reasons` say why each term is in it.
    `skipped` pairs a term with something that was left out. `displaced` are ids that stood in
    for labels, which this source gives.
    """

    def __init__(
        self,
        ledger: ImportLedger,
        document: Document,
        source: Terminology,
        matches: Mapping[str, str],
        predicates: Mapping[str, str],
        placements: Sequence[Placement],
        growth: Growth,
        related: bool,
        show: Callable[[str], str],
    ) -> None:
        self._ledger, self._document, self._source = ledger, document, source
        self._matches, self._growth, self._related, self._show = matches, growth, related, show
        self._predicates = predicates
        self._equivalent = {term for term, said in predicates.items() if said in EQUIVALENCES}
        self._placed = {p.theirs: p.ours for p in placements if p.is_below}
        self.statements: dict[str, list[Statement]] = defaultdict(list)
        self.skipped: list[tuple[str, str]] = []
        self.displaced: set[Statement] = set()
        self.lineage = Lineage(chain.from_iterable(ledger.rest.values()))
        types = document.pairs(RDF.type)
        # Some files declare an annotation a data property as well, which OWL forbids.
        remarks = {term for term, kind in types if kind == OWL.AnnotationProperty}
        remarks &= {entity.iri for entity in source.entities if entity.kind == DATA_PROPERTY}
        remarks -= matches.keys()
        self._kinds = {e.iri: e.kind for e in source.entities if e.iri not in remarks}
        self._members = [pair for pair in types if pair[1] in self._kinds]
        self._kinds = dict.fromkeys((member for member, _ in self._members), INSTANCE) | self._kinds

        self._reasons = {
            term: self._why(term, *way) for term, way in growth.grown.items() if term in self._kinds
        }
        self._add_belongings()
        self._whole = set(self._reasons)
        for theirs, ours, is_below in placements:
            if not is_below and theirs in self._kinds and theirs not in growth.barred:
                self._reasons.setdefault(theirs, f"broader match of {show(ours)}")
        self._add_mentioned()
        self._add_roots()
        for term in sorted(matches):
            self._reasons.setdefault(term, self._why(term, term, 0))
        for term in self._reasons:
            self._copy(term)
        for term in self._reasons:
            self._attach(term)
        self.reasons = {self._name(term): why for term, why in reversed(self._reasons.items())}
        for placement in placements:
            if placement.theirs in self._reasons:
                self._place(placement)

    def classify(self, reasoner: Reasoner) -> bool:
        """Give each imported class its parents in the grown ontology. Whether any was new."""
        is_changed = False
        for term in sorted(self.reasons.keys() & reasoner.classes):
            if not reasoner.is_satisfiable(term):
                self.skipped.append((term, "unsatisfiable, so its parents are those stated"))
            elif not kind_in(self._ledger.own.get(term, ())):
                for parent in sorted(reasoner.parents(term) - self.lineage.above(term)):
                    if self.lineage.link(term, parent):
                        self._say(Statement(term, RDFS.subClassOf, parent))
                        is_changed = True
        return is_changed

    def _name(self, term: str) -> str:
        return self._matches.get(term, term)

    def _has(self, term: str) -> bool:
        return term in self._reasons or term in self._matches or term in self._ledger.kinds

    def _why(self, term: str, start: str, level: int) -> str:
        if term in self._matches:
            return "in both" if self._name(term) == term else f"matches {self._show(term)}"
        if term in self._placed:
            return f"its broader match is {self._show(self._placed[term])}"
        where = self._show(self._name(start))
        if level > 0:
            return f"{level} level{'s' * (level > 1)} below {where}"
        return f"above the branch {where}" if level else "a branch that was asked for"

    def _can_come(self, term: str) -> bool:
        """A relation always comes with its use, but what it points to only if that is wanted."""
        if self._has(term):
            return True
        if term not in self._kinds or term in self._growth.barred:
            return False
        return self._related or self._kinds[term] not in (CLASS, INSTANCE)

    def _add_belongings(self) -> None:
        grown, entities = self._growth.grown, self._source.entities
        for entity in entities:
            owners = [entities[place].iri for place in entity.domain]
            owner = next(filter(grown.__contains__, owners), "")
            if not owner or entity.iri in self._matches or not self._can_come(entity.iri):
                continue
            if lacking := [
                entities[p].iri for p in entity.range if not self._can_come(entities[p].iri)
            ]:
                self._leave_out(entity.iri, "the property", lacking)
            else:
                self._reasons.setdefault(entity.iri, f"property of {self._show(self._name(owner))}")
        for member, kind in sorted(self._members):
            is_live = self._kinds[member] == INSTANCE and not self._document.is_obsolete(member)
            if kind in grown and is_live:
                self._reasons.setdefault(member, f"instance of {self._show(self._name(kind))}")

    def _add_mentioned(self) -> None:
        for term in list(self._reasons):
            for statement in filter(self._relates, self._offered(term)):
                if all(map(self._can_come, needed := self._needs(statement))):
                    why = f"in a relation of {self._show(self._name(term))}"
                    for other in needed:
                        # What another source brought is claimed too, so that it cannot go.
                        if other in self._kinds and not kind_in(self._ledger.own.get(other, ())):
                            self._reasons.setdefault(other, why)

    def _add_roots(self) -> None:
        """A class with no ancestor in the backbone brings the most general one that may come."""
        for term in list(self._reasons):
            if self._kinds[term] == CLASS and term not in self._matches:
                above = beyond(term, self._parents)
                if term not in self._placed and not any(map(self._has, above)):
                    free = [other for other in above if other not in self._growth.barred]
                    tops = [other for other in free if set(self._parents(other)).isdisjoint(free)]
                    for top in tops[:1]:
                        self._reasons[top] = f"above {self._show(term)}, which has no other parent"

    def _is_note(self, statement: Statement) -> bool:
        predicate = statement.predicate
        return predicate in _NOTES or not (is_built_in(predicate) or predicate in self._kinds)

    def _relates(self, statement: Statement) -> bool:
        is_relating = statement.predicate in _RELATING or statement.predicate in self._kinds
        return is_relating and not parent_in(statement)

    def _needs(self, statement: Statement) -> list[str]:
        if self._is_note(statement):
            return []
        return names_in(statement.predicate) + names_in(statement.value)

    def _offered(self, term: str) -> Iterator[Statement]:
        """The user's term takes no other's name or definition, and only a grown term relations."""
        is_merged = self._name(term) != term
        is_own = bool(kind_in(self._ledger.own.get(term, ())))
        is_class = self._kinds[term] == CLASS
        for statement in self._document.statements(term):
            if statement.predicate in _NEVER or parent_in(statement):
                continue
            if self._is_note(statement) or statement.predicate == RDF.type:
                is_wanted = not is_merged
            elif is_class and (is_merged or is_own):
                is_same = not is_merged or term in self._equivalent
                is_relation = statement.predicate == RDFS.subClassOf
                is_wanted = is_same and is_relation and term in self._growth.grown
            else:
                is_wanted = not is_merged and (not is_class or term in self._growth.grown)
            if is_wanted and statement.value != OWL.Thing:
                yield statement

    def _copy(self, term: str) -> None:
        name, offered = self._name(term), list(self._offered(term))
        if name != term:
            is_across = self._predicates.get(term) == CROSS_SPECIES
            offered.append(Statement(term, CROSS_SPECIES if is_across else SKOS.exactMatch, term))
        else:
            place = self._source.index.get(term)
            label = (
                self._document.label(term) if place is None else self._source.entities[place].label
            )
            if not label and not any(
                s.predicate == RDFS.label for s in self._ledger.rest.get(term, ())
            ):
                self.skipped.append((term, "the source has no label for it, so its id stands in"))
            offered.sort(key=lambda statement: preference(str(statement.value)))
            offered += [
                Statement(term, RDF.type, DECLARATIONS[self._kinds[term]]),
                Statement(term, RDFS.label, text(label or local_name(term))),
                Statement(term, IMPORTED_FROM, self._ledger.origin),
            ]
        chosen: dict[str, Statement] = {}
        for statement in offered:
            if lacking := [other for other in self._needs(statement) if not self._has(other)]:
                if self._relates(statement) and term in self._whole:
                    self._leave_out(name, "a relation", lacking)
            elif statement.predicate in SINGLE:
                first = chosen.setdefault(statement.predicate, statement)
                if first.value == statement.value and (first is statement or statement.notes):
                    self._say(_tidied(statement))
            elif self._is_note(statement):
                self._say(statement._replace(subject=name))
            else:
                value, predicate = renamed(statement.value, self._name), statement.predicate
                if value != name or predicate in self._kinds:
                    self._say(Statement(name, self._name(predicate), value, statement.notes))

    def _say(self, statement: Statement) -> None:
        """Unless the user has said so, or anyone has given the one label or definition."""
        subject, predicate, claim = statement.subject, statement.predicate, statement.claim
        own = [s for s in self._ledger.own.get(subject, ()) if s.predicate == predicate]
        if any(s.claim == claim for s in own):
            return
        held = self._ledger.rest.get(subject, ()) if predicate in SINGLE else ()
        rivals = [s for s in held if s.predicate == predicate and s.digest != statement.digest]
        if rivals and not own and all(s.claim == (RDFS.label, local_name(subject)) for s in rivals):
            self.displaced.update(rivals)
            self.statements[subject].append(statement)
        elif rivals:
            if predicate == RDFS.label and (label := self._document.label(subject)):
                self.skipped.append((subject, f"the source names it {label}"))
        elif statement not in self.statements[subject]:
            self.statements[subject].append(statement)

    def _parents(self, term: str) -> list[str]:
        entities, place = self._source.entities, self._source.index.get(term)
        return [] if place is None else [entities[p].iri for p in entities[place].parents]

    def _attach(self, term: str) -> None:
        """Under its parents, or where a parent stays behind, under the nearest that are here."""
        name, is_new = self._name(term), term not in self._matches
        if not is_new and term not in self._growth.grown:
            return
        direct = set(filter(self._has, self._parents(term)))
        if name != term and term not in self._equivalent:
            direct &= self._matches.keys()
        further = nearest(term, self._parents, self._has) - direct if is_new else set()
        index = self._source.index
        implied = {p for other in direct | further for p in self._source.ancestors(index[other])}
        stated = {parent_in(s): s.notes for s in self._document.statements(term)}
        predicate = RDFS.subClassOf if self._kinds[term] == CLASS else RDFS.subPropertyOf
        for parent in sorted(direct | {other for other in further if index[other] not in implied}):
            above = self._name(parent)
            if above == name or (not is_new and above in self.lineage.above(name)):
                continue
            if self.lineage.link(name, above):
                self._say(Statement(name, predicate, above, stated.get(parent, ())))
            else:
                self.skipped.append((name, f"is_a {self._show(above)} would close a cycle"))

    def _place(self, placement: Placement) -> None:
        child, parent = placement._replace(theirs=self._name(placement.theirs)).child_and_parent
        if parent in self.lineage.above(child):
            return
        if self.lineage.link(child, parent):
            is_class = self._kinds[placement.theirs] == CLASS
            self._say(Statement(child, RDFS.subClassOf if is_class else RDFS.subPropertyOf, parent))
            self.reasons.setdefault(child, f"its broader match is {self._show(parent)}")
        else:
            self.skipped.append((child, f"is_a {self._show(parent)} would close a cycle"))

    def _leave_out(self, term: str, what: str, lacking: list[str]) -> None:
        cause = self._show(min(lacking, key=self._can_come))
        self.skipped.append((term, f"{what} needs {cause}, which is not imported"))


def _tidied(statement: Statement) -> Statement:
    """Stray white space in a label would keep the backbone from being released."""
    written = value_of(str(statement.value))
    if statement.predicate != RDFS.label or written == (tidy := " ".join(written.split())):
        return statement
    return statement._replace(value=text(tidy))

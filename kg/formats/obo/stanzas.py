"""Sorting the axioms of a graph into OBO stanzas, and those that fit in none."""

from collections import defaultdict

from kg.formats.obo import tags
from kg.formats.obo.from_owl import Clause, Clauses
from kg.formats.obo.ids import Ids, naming_xref
from kg.formats.owl.model import Axiom, OwlGraph
from kg.formats.owl.vocabulary import preference
from kg.formats.report import Report
from kg.formats.triples import text, value_of
from kg.vocab import OIO, OWL, RDF, RDFS, REPLACED_BY

_KINDS = {
    OWL.Class: "Term",
    RDFS.Class: "Term",
    OWL.ObjectProperty: "Typedef",
    OWL.TransitiveProperty: "Typedef",
    OWL.SymmetricProperty: "Typedef",
    OWL.AnnotationProperty: "Metadata",
}
_SINGLE = {"name", "def", "comment", "namespace", "created_by", "creation_date", *tags.FLAGS}
_SINGLE_AXIOMS = {"domain", "range", "inverse_of"}
# These are tags in OBO, not typedefs.
_TAG_PROPERTIES = {*tags.LABELS, *tags.PROPERTIES.values(), *tags.BUILT_IN_ANNOTATIONS}
_MERGED = tags.OBSOLESCENCE_REASON, tags.TERMS_MERGED
_IN_HEADER = {(RDFS.subPropertyOf, OIO[f"{kind}Property"]) for kind in ("Subset", "SynonymType")}


class Stanzas:
    """`stanzas` has the clauses of each entity that needs one; `leftover` has all else."""

    def __init__(self, graph: OwlGraph, ids: Ids, report: Report, ontology: str) -> None:
        self.graph, self.ids, self.report = graph, ids, report
        self.clauses = Clauses(graph, ids, report)
        self.kinds = self.clauses.kinds
        self.stanzas: dict[str, list[Clause]] = defaultdict(list)
        self.leftover: list[Axiom] = []
        self.in_header: list[str] = []
        self._ontology = ontology
        self._classify()

    def _classify(self) -> None:
        clauses = self.clauses
        for subject, pairs in self.graph.statements.items():
            if subject[0] != "<" or subject == self._ontology:
                continue
            said = dict(pairs)
            types = self.graph.values(subject, RDF.type)
            kinds = [_KINDS[kind] for kind in _KINDS if kind in types]
            if not _IN_HEADER.isdisjoint(pairs):
                self.in_header.append(subject)
                kinds = [kind for kind in kinds if kind != "Metadata"]
            if subject in _TAG_PROPERTIES and said.keys().isdisjoint((OIO.id, OIO.is_metadata_tag)):
                kinds = []
            if kinds:
                self.kinds[subject] = kinds[0]
            elif not types and not said.keys().isdisjoint(tags.CLASS_AXIOMS.values()):
                self.kinds[subject] = "Term"
            elif OWL.NamedIndividual in types and OIO.id in said:
                self.kinds[subject] = "Instance"
            if RDFS.label in said:
                label = min(self.graph.values(subject, RDFS.label), key=preference)
                if label[0] == '"' and (name := " ".join(value_of(label).split())):
                    clauses.names[subject] = name
        typedefs = sorted(s for s, kind in self.kinds.items() if kind in ("Typedef", "Metadata"))
        for typedef in typedefs:
            self._announce(typedef, self.graph.statements[typedef])
        for subject in self.kinds:
            for value in self.graph.values(subject, OIO.id):
                if self._reads_as(value_of(value), subject):
                    clauses.preferred.setdefault(subject, value_of(value))
        for typedef in typedefs:
            if not self._reads_as(self.ids.contract(typedef), typedef):
                clauses.preferred.setdefault(typedef, typedef[1:-1])

    def _announce(self, typedef: str, pairs: list[tuple[str, str]]) -> None:
        clauses, ids = self.clauses, self.ids
        if (OIO.is_class_level, tags.TRUE) in pairs:
            clauses.class_level.add(typedef)
        if (OIO.is_metadata_tag, tags.TRUE) in pairs and self.kinds[typedef] == "Metadata":
            clauses.metadata.add(typedef)
        for value in (
            *self.graph.values(typedef, OIO.shorthand),
            *self.graph.values(typedef, OIO.id),
        ):
            name = value_of(value)
            free = name not in clauses.preferred.values() and ids.expand(name) not in self.kinds
            if name.strip() and free and self._named_by_xref(name, typedef) == typedef:
                ids[name], clauses.preferred[typedef] = typedef, name
                return

    def _named_by_xref(self, identifier: str, typedef: str) -> str | None:
        values = self.graph.values(typedef, OIO.hasDbXref)
        xrefs = sorted((value_of(value) for value in values if value[0] == '"'), key=str.lower)
        named = [xref for xref in xrefs if self.ids[xref] == typedef]
        # The xref that names the typedef is written first or last, whichever makes it count.
        target = naming_xref(identifier, [*named, *xrefs, *named])
        return self.ids[target] if target else None

    def _reads_as(self, identifier: str, subject: str) -> bool:
        """Whether a stanza with this id would be read as this subject, its xrefs considered."""
        if not identifier.strip() or self.ids[identifier] != subject:
            return False
        typedef = self.kinds[subject] in ("Typedef", "Metadata")
        return not typedef or self._named_by_xref(identifier, subject) in (None, subject)

    def fill(self) -> None:
        """Give every axiom of the graph a place, but those that belong to the header."""
        graph, declarations = self.graph, list[Axiom]()
        in_header = {self._ontology, *self.in_header}
        for subject in graph.statements:
            if subject in self.kinds:
                self._entity(subject, declarations)
            elif subject[0] == "_":
                self.leftover += [a for a in graph.axioms(subject) if not self._general(a)]
            elif subject in _TAG_PROPERTIES:
                label = RDFS.label, text(tags.LABELS.get(subject, "")), ()
                implied = label, (RDF.type, OWL.AnnotationProperty, ())
                self.leftover += [a for a in graph.axioms(subject) if a[1:] not in implied]
            elif subject not in in_header:
                for axiom in graph.axioms(subject):
                    bare = axiom[1:] == (RDF.type, OWL.NamedIndividual, ())
                    (declarations if bare else self.leftover).append(axiom)
        for subject, clauses in self.stanzas.items():
            if self.kinds[subject] == "Metadata" and subject not in self.clauses.metadata:
                clauses[:] = [clause for clause in clauses if clause.tag != "is_metadata_tag"]
                clauses.append(Clause("is_metadata_tag", "true"))
        self.leftover += [a for a in declarations if a.subject not in self.clauses.individuals]

    def _entity(self, subject: str, declarations: list[Axiom]) -> None:
        kind, clauses = self.kinds[subject], self.clauses
        axioms = list(self.graph.axioms(subject))
        if _MERGED in self.graph.statements[subject]:
            axioms = self._without_merge(subject, axioms)
        own = clauses.preferred.get(subject, ":")
        shorthand = text(own) if ":" not in own and self.ids.expand(own) != subject else None
        found: list[Clause] = []
        single: dict[str, list[Axiom]] = defaultdict(list)
        identified = False
        for axiom in axioms:
            _, predicate, value, notes = axiom
            if predicate == RDF.type and not notes:
                if _KINDS.get(value) == kind and value not in tags.CHARACTERISTICS.values():
                    continue
                if value == OWL.NamedIndividual:
                    declarations += [axiom] * (kind != "Instance")
                    continue
            if predicate == OIO.id and not notes and self.ids[value_of(value)] == subject:
                identified = True
            elif predicate == OIO.shorthand and value == shorthand:
                continue
            elif (tag := clauses.tag(predicate)) in _SINGLE:
                single[tag].append(axiom)
            elif not self._place(axiom, kind, found):
                self.leftover.append(axiom)
        for tag, rivals in single.items():
            self._choose(tag, rivals, kind, found)
        if found or identified:
            self.stanzas[subject] += found

    def _place(self, axiom: Axiom, kind: str, found: list[Clause]) -> bool:
        clauses = self.clauses
        if not tags.is_reserved(axiom.predicate):
            clause = clauses.annotation(axiom, kind) or clauses.property_value(axiom, kind)
        elif kind == "Term":
            clause = clauses.class_axiom(axiom, [])
            if not clause and axiom.predicate == OWL.equivalentClass:
                return self._define(axiom, found)
        elif kind == "Instance":
            named = axiom.predicate == RDF.type and axiom.value[0] == "<"
            qualifiers = clauses.qualifiers(axiom.notes) if named else []
            clause = clauses.reference("instance_of", [axiom.value], qualifiers) if named else None
        else:
            clause = clauses.property_axiom(axiom, kind)
            if clause and clause.tag in _SINGLE_AXIOMS and clause.tag in dict(found):
                return False
        found += [clause] if clause else []
        return clause is not None

    def _define(self, axiom: Axiom, found: list[Clause]) -> bool:
        """A stanza holds one definition of each kind: of several, the first in sorted order."""
        if not (lines := sorted(self.clauses.definition(axiom))):
            return False
        tag = lines[0].tag
        others = [a for a in self.graph.axioms(axiom.subject) if a[1] == axiom[1] and a != axiom]
        rivals = [sorted(self.clauses.definition(other)) for other in others]
        if any(rival and rival[0].tag == tag and rival < lines for rival in rivals):
            return False
        found += lines
        return True

    def _choose(self, tag: str, rivals: list[Axiom], kind: str, found: list[Clause]) -> None:
        """One value gets the tag. The others stay, in a form that OBO allows more of."""
        if len(rivals) > 1:
            rivals.sort(key=lambda axiom: (preference(axiom.value), not axiom.notes, axiom.notes))
        chosen = None
        for axiom in rivals:
            if not chosen and (chosen := self.clauses.annotation(axiom, kind)):
                found.append(chosen)
                continue
            if chosen:
                problem = f"OBO allows one {tag}, so others went into property_value or owl-axioms"
                self.report.warn(problem, f"{self.clauses.id(axiom.subject)} {axiom.value}")
            exact = axiom.value[-1] in '">' and not any(note.notes for note in axiom.notes)
            if exact and (clause := self.clauses.property_value(axiom, kind)):
                found.append(clause)
            else:
                self.leftover.append(axiom)

    def _without_merge(self, old: str, axioms: list[Axiom]) -> list[Axiom]:
        """The axioms of a merged entity, less those that its successors' `alt_id`s imply."""
        heirs = self.graph.values(old, REPLACED_BY)
        implied = {_MERGED, (OWL.deprecated, tags.TRUE), *((REPLACED_BY, heir) for heir in heirs)}
        rest = [a for a in axioms if (a[1:3] not in implied or a.notes) and a[1] != RDF.type]
        listing = [
            heir
            for heir in heirs
            if heir in self.kinds
            for value in self.graph.values(heir, OIO.hasAlternativeId)
            if self.ids[value_of(value)] == old
        ]
        if (
            rest
            or not heirs
            or any(self.kinds.get(h) != self.kinds[old] or h == old for h in heirs)
        ):
            return [axiom for axiom in axioms if axiom[1:] != (*_MERGED, ()) or not listing]
        identifier = self.clauses.id(old)
        for heir in set(heirs).difference(listing):
            self.stanzas[heir].append(Clause("alt_id", identifier))
        return []

    def _general(self, axiom: Axiom) -> bool:
        """Place `(C and R some D) subClassOf ...` in the stanza of C."""
        members = sorted(self.graph.operands(axiom.subject, OWL.intersectionOf))
        if len(members) != 2 or self.kinds.get(members[0]) != "Term":
            return False
        if not (where := self.graph.existential(members[1])):
            return False
        ids = [self.clauses.preferred.get(term) or self.ids.contract(term) for term in where]
        context = [("gci_relation", ids[0]), ("gci_filler", ids[1])]
        if clause := self.clauses.class_axiom(axiom, context):
            for term in where:
                self.clauses.id(term)
            self.stanzas[members[0]].append(clause)
        return clause is not None

"""Putting an import in the place of the last one, without harm to the user's own statements."""

from collections.abc import Callable, Iterator, Mapping
from itertools import chain

from kg.backbone.document import Document, Statement, names_in, renamed
from kg.backbone.grafting import SINGLE, Graft
from kg.backbone.import_ledger import ImportLedger, kind_in
from kg.backbone.lineage import Lineage, parent_in
from kg.formats.owl.vocabulary import is_built_in, local_name
from kg.formats.triples import Triple, text
from kg.reachability import along, most_specific, nearest
from kg.vocab import DEFINITION, IMPORTED_FROM, OIO, OL, OWL, RDF, RDFS

# What a passage through OBO adds to every term.
_INCIDENTAL = OIO.id, OIO.hasOBONamespace
_FAMILIES = {OIO.inSubset: OIO.SubsetProperty, OIO.hasSynonymType: OIO.SynonymTypeProperty}
_OURS = {
    IMPORTED_FROM: ("imported from", "The ontology from which a term was taken."),
    OL.importRecord: ("import record", "A source, and digests of the statements from it."),
    OL.importSettings: ("import settings", "A source, and the version and limits of its import."),
}


class Reimport:
    """`gone` are the terms that leave, and `moved` says how the user's terms were led past them.

    A term that the user has described, or refers to other than as a parent, is kept instead,
    unless `successors` names a term that replaces it. `removed` and `added` are the user's edits.
    """

    def __init__(
        self,
        backbone: Document,
        ledger: ImportLedger,
        graft: Graft,
        successors: Mapping[str, str],
        show: Callable[[str], str],
    ) -> None:
        self._ledger, self._graft, self._show = ledger, graft, show
        self.gone = {
            term
            for term, said in ledger.imported.items()
            if kind_in(said) and term not in ledger.kinds and term not in graft.reasons
        }
        present = ledger.kinds.keys() | graft.reasons.keys()
        self._successors = {t: successors[t] for t in self.gone if successors.get(t) in present}
        self._before = Lineage(chain(*ledger.rest.values(), *ledger.imported.values()))
        self.moved: dict[str, str] = {}
        self.removed = set(graft.displaced)
        self.added: list[Statement] = []
        for term in ledger.imported.keys() & ledger.kinds.keys() - graft.reasons.keys():
            if not kind_in(ledger.own.get(term, ())):
                # Another source holds the term, and gave way to this one's name and definition.
                held = {statement.predicate for statement in ledger.rest[term]}
                lacking = set(SINGLE) - held
                graft.statements[term] += [
                    s for s in ledger.imported[term] if s.predicate in lacking
                ]
        if self.gone:
            self._keep_needed(backbone)
            for subject, statements in ledger.rest.items():
                for statement in statements:
                    if subject in self.gone:
                        self.removed.add(statement)
                    elif lost := sorted(self.gone.intersection(_mentions(statement))):
                        self._redirect(statement, lost[0])

    def _keep_needed(self, backbone: Document) -> None:
        needed = dict.fromkeys(self.gone & _in_general_axioms(backbone), "an axiom refers to it")
        for subject, statements in self._ledger.rest.items():
            for statement in statements:
                if subject in self.gone and statement.predicate not in _INCIDENTAL:
                    needed[subject] = "the backbone says more of it"
                if not parent_in(statement):
                    for term in self.gone.intersection(_mentions(statement)):
                        if term not in self._successors:
                            needed.setdefault(term, f"{self._show(subject)} refers to it")
        self.gone -= needed.keys()
        for term, why in sorted(needed.items()):
            self._graft.skipped.append((term, f"no longer imported, but kept because {why}"))
            self._graft.reasons[term] = f"kept because {why}"
            for statement in self._ledger.imported[term]:
                if parent_in(statement):
                    self._graft.statements[term] += self._reattached(statement)
                elif self.gone.isdisjoint(_mentions(statement)):
                    self._graft.statements[term].append(statement)

    def _reattached(self, statement: Statement) -> Iterator[Statement]:
        old, lineage = parent_in(statement), self._graft.lineage
        if old not in self.gone:
            parents = [old]
        elif old in self._successors:
            parents = [self._successors[old]]
        else:
            staying = nearest(old, along(self._before.parents), lambda term: term not in self.gone)
            parents = sorted(most_specific(staying, along(lineage.parents)))
        for parent in parents:
            if lineage.link(statement.subject, parent):
                yield statement._replace(value=parent)

    def _redirect(self, statement: Statement, lost: str) -> None:
        def successor(term: str) -> str:
            return self._successors.get(term, term) if term in self.gone else term

        self.removed.add(statement)
        if parent_in(statement):
            self.added += self._reattached(statement)
        else:
            value = renamed(statement.value, successor)
            self.added.append(
                statement._replace(predicate=successor(statement.predicate), value=value)
            )
        fate = f"is now {self._show(successor(lost))}" if lost in self._successors else "is gone"
        self.moved[statement.subject] = f"{self._show(lost)} {fate}"


def _mentions(statement: Statement) -> list[str]:
    return [statement.predicate, *names_in(statement.value)]


def _in_general_axioms(backbone: Document) -> set[str]:
    """What is named by axioms that belong to no term, such as a list of disjoint classes."""
    used = {value for _, _, value in backbone.triples() if value[0] == "_"}
    roots = [node for node in backbone.said if node[0] == "_" and node not in used]
    return {
        name
        for node in roots
        if not backbone.values(node, OWL.annotatedSource)
        for statement in backbone.statements(node)
        for name in names_in(statement.value)
    }


def vocabulary(
    statements: list[Statement], backbone: Document, source: Document
) -> Iterator[Triple]:
    """Declarations of the annotation properties, subsets and synonym types that are new."""
    pairs = {pair for s in statements for pair in ((s.predicate, s.value), *s.notes)}
    families = {
        name: _FAMILIES[p] for p, value in pairs if p in _FAMILIES for name in names_in(value)
    }
    used = {predicate for predicate, _ in pairs} | families.keys()
    for term in sorted(used - {statement.subject for statement in statements}):
        if is_built_in(term) or backbone.values(term, RDF.type):
            continue
        yield term, RDF.type, OWL.AnnotationProperty
        label, definition = _OURS.get(term, (source.label(term), ""))
        if definition:
            yield term, DEFINITION, text(definition)
            yield DEFINITION, RDF.type, OWL.AnnotationProperty
        if family := families.get(term):
            yield term, RDFS.subPropertyOf, family
            yield family, RDF.type, OWL.AnnotationProperty
            yield from ((term, RDFS.comment, c) for c in source.values(term, RDFS.comment))
        if family == OIO.SynonymTypeProperty:
            label = label or local_name(term)
        if label and not backbone.label(term):
            yield term, RDFS.label, text(label)

"""The faults that only reasoning finds, as findings beside those of the shapes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from kg.formats.triples import Triple, without_collection
from kg.graph.shacl.finding import Finding
from kg.progress import working
from kg.reachability import spread
from kg.reasoning.axioms import conjuncts, inclusions, names
from kg.reasoning.reasoner import Reasoner
from kg.vocab import OWL, RDFS

INCONSISTENT, UNSATISFIABLE = "inconsistent_ontology", "unsatisfiable_class"
UNASSERTED, SELF_REFERRING = "unasserted_equivalence", "self_referring_definition"
LOGICAL_RULES = frozenset({INCONSISTENT, UNSATISFIABLE, UNASSERTED, SELF_REFERRING})
CYCLE = "is_a_cycle"
SAME_AS_ANCESTOR = "The reasoner finds that the class is the same as its own parent or child."
_SAME_AS_ANOTHER = "The reasoner finds that the class is the same as another, and no axiom says so."


def inconsistency(ontology: str) -> Finding:
    problem = "The ontology contradicts itself."
    remedy = "Look for an individual that belongs to disjoint or unsatisfiable classes."
    return Finding("ERROR", INCONSISTENT, ontology, "", "", problem, remedy)


def unsatisfiability(term: str, parent: str) -> Finding:
    """`parent` is one that is unsatisfiable too, if there is any."""
    problem = "Nothing can belong to the class" + (", nor to its parent." if parent else ".")
    remedy = "Mend the parent first." if parent else "`kg reason --explain` names the axioms."
    path = RDFS.subClassOf if parent else ""
    return Finding("ERROR", UNSATISFIABLE, term, path, parent, problem, remedy)


def logical_faults(reasoner: Reasoner, ontology: str = "") -> list[Finding]:
    """`ontology` is the address of the ontology, if it has one."""
    with working("Reasoning"), without_collection():
        if not reasoner.consistent:
            return [inconsistency(f"<{ontology}>" if ontology else OWL.Thing)]
        empty, stated = reasoner.unsatisfiable(), reasoner.stated_parents()
        return [
            *(
                unsatisfiability(term, min(stated.get(term, set()) & empty - {term}, default=""))
                for term in sorted(empty)
            ),
            *_unasserted_equivalences(reasoner),
            *_self_references(reasoner),
        ]


def caused(faults: Sequence[Finding], before: Iterable[Triple]) -> list[Finding]:
    """Those of the faults that the statements `before` did not have, and did not hide."""
    if not (earlier := Reasoner(before)).consistent:
        return []
    old = {(fault.rule, fault.focus) for fault in _self_references(earlier)}

    def is_old(fault: Finding) -> bool:
        if fault.rule in (UNASSERTED, CYCLE):
            pair = fault.focus, fault.value
            return earlier.is_subclass(*pair) and earlier.is_subclass(*reversed(pair))
        if fault.rule == UNSATISFIABLE:
            return fault.focus in earlier.classes and not earlier.is_satisfiable(fault.focus)
        return (fault.rule, fault.focus) in old

    return [fault for fault in faults if not is_old(fault)]


def _unasserted_equivalences(reasoner: Reasoner) -> Iterator[Finding]:
    """Classes that are the same although no `EquivalentClasses` says so."""
    classes = sorted(reasoner.classes)
    if not (same := {term: others for term in classes if (others := reasoner.equivalents(term))}):
        return
    is_a, asserted, parts = (defaultdict[str, list[str]](list) for _ in range(3))
    for axiom in reasoner.axioms:
        if axiom.kind in ("SubClassOf", "EquivalentClasses"):
            whole = is_a if axiom.kind == "SubClassOf" else asserted
            for below, above in inclusions(axiom):
                if isinstance(below, str):
                    named = (part for part in conjuncts(above) if isinstance(part, str))
                    (whole if isinstance(above, str) else parts)[below] += named
    ancestors = cache(lambda term: spread([term], is_a))
    told = cache(lambda term: spread([term], is_a, asserted, parts))
    for term, others in same.items():
        # The shape of `is_a_cycle` finds a ring of plain links.
        in_ring = {other for other in others & ancestors(term) if term in ancestors(other)}
        if not (others := others - in_ring - spread([term], asserted)):
            continue
        links = {other: (other in told(term)) + (term in told(other)) for other in others}
        if circling := [other for other in others if links[other] == 2]:
            problem = "The term is its own ancestor, through a definition or an equivalence."
            remedy = "Remove the link that points down the hierarchy."
            yield Finding("ERROR", CYCLE, term, RDFS.subClassOf, min(circling), problem, remedy)
            continue
        other = min(others, key=lambda other: (links[other], other))
        problem = SAME_AS_ANCESTOR if links[other] else _SAME_AS_ANOTHER
        remedy = "Merge them, or let their definitions differ."
        yield Finding("ERROR", UNASSERTED, term, OWL.equivalentClass, other, problem, remedy)


def _self_references(reasoner: Reasoner) -> Iterator[Finding]:
    circular = {
        term
        for kind, operands in reasoner.axioms
        if kind == "EquivalentClasses"
        for term, definition in (operands, operands[::-1])
        if isinstance(term, str) and not isinstance(definition, str) and term in names(definition)
    }
    problem = "The logical definition uses the term that it defines."
    for term in sorted(circular):
        remedy = "Define it by other terms."
        yield Finding("ERROR", SELF_REFERRING, term, OWL.equivalentClass, "", problem, remedy)

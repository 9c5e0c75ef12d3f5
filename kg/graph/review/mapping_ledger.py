"""Verdicts on mappings, as the dataset `mapping-decisions` holds them: status and curator.

A verdict is about a proposal's claim. One that accepts may give it another predicate.
"""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from kg.formats.mappings.predicates import SAMENESS, inverse
from kg.formats.mappings.record import (
    ACCEPTED,
    DECLARATIONS,
    PROPOSED,
    REJECTED,
    Curies,
    Mapping,
    MappingFile,
    by_confidence,
    declarations,
    describe,
    from_triples,
    node_for,
)
from kg.graph.dataset import Dataset
from kg.graph.default_graph import visible
from kg.graph.proposal import Provenance
from kg.graph.review.verdicts import Decision, Ledger, Verdict
from kg.vocab import OWL, SKOS

if TYPE_CHECKING:
    from kg.graph.change import Change
    from kg.graph.view import View

DECISIONS = "mapping-decisions"


def stored_mappings(view: "View", dataset: Dataset) -> MappingFile:
    return view.remembered(("mappings", dataset.key), lambda: from_triples(view.triples(dataset)))


def decided_mappings(view: "View") -> list[Mapping]:
    """What was accepted or rejected in this store, or in a mapping file loaded into it."""
    latest_last = sorted(view.of_kind("mappings"), key=lambda d: (d.name == DECISIONS, d.created))
    found = {
        mapping.proposed().claim: mapping
        for dataset in latest_last
        for mapping in stored_mappings(view, dataset).mappings.values()
        if mapping.status != PROPOSED
    }
    return list(found.values())


def decisions(view: "View") -> list[Mapping]:
    """Whether two terms are the same. Those accepted as something else, such as broader, aren't."""
    found: dict[frozenset[str], Mapping] = {}
    for mapping in decided_mappings(view):
        if mapping.predicate in SAMENESS:
            found[mapping.pair] = mapping
        elif mapping.status == ACCEPTED:
            unlike = mapping.proposed()._replace(predicate=SKOS.closeMatch, status=REJECTED)
            if mapping.child_and_parent or mapping.proposed().says_same:
                found.setdefault(mapping.pair, unlike)
    return list(found.values())


@dataclass
class MappingLedger(Ledger[Mapping]):
    """`prefixes` are those of the set under review, which the ledger takes over.

    An item to accept has the predicate that it is to get, and is `proposed` unless it is in force.
    """

    prefixes: dict[str, str]

    def key(self, item: Mapping) -> Hashable:
        return item.proposed().claim

    def standing(self, view: "View", keys: Iterable[Hashable]) -> list[Verdict]:
        ledger = view.datasets.get(DECISIONS)
        held = stored_mappings(view, ledger).mappings.values() if ledger else ()
        found = {self.key(m): Verdict(m.status, m.slots.get("reviewer_label", "")) for m in held}
        return [found.get(key, Verdict()) for key in keys]

    def is_outdated(self, item: Mapping, status: str) -> bool:
        return item.status != status

    def write(self, change: "Change", decisions: Sequence[Decision[Mapping]]) -> None:
        """Write the decisions, and bring every set that holds one of the pairs up to date."""
        mappings = [decision.item for decision in decisions]
        verdicts = {self.key(decision.item): decision.verdict for decision in decisions}
        items = {self.key(mapping): mapping for mapping in mappings}
        pairs = {mapping.pair for mapping in mappings}
        ontologies = [d for d in visible(change.datasets.values()) if d.kind == "ontology"]
        terms = sorted({term for mapping in mappings for term in mapping.pair})
        declared = change.solve("entity_types", ontologies, entity=terms).rows if ontologies else []
        names = {declaration: name for name, declaration in DECLARATIONS.items()}
        types = {entity: names[kind] for entity, kind in declared}

        def decided(mapping: Mapping) -> Mapping:
            status, curator, *_ = verdicts[key := self.key(mapping)]
            slots = {name: cell for name, cell in mapping.slots.items() if name != "reviewer_label"}
            for side, entity in ("subject_type", mapping.subject), ("object_type", mapping.object):
                slots |= {side: types[entity]} if entity in types else {}
            slots |= {"reviewer_label": curator} if curator else {}
            mapping = mapping._replace(slots=slots).proposed()
            if status != ACCEPTED:
                return mapping._replace(status=status)
            chosen, is_turned = items[key].predicate, items[key].subject != mapping.subject
            return mapping.accepted(inverse(chosen) if is_turned else chosen)

        if DECISIONS not in change.datasets:
            change.put(DECISIONS, "mappings", [], Provenance("review mappings"), reviewed=True)
        ledger = change.pick("mappings", DECISIONS)
        earlier = stored_mappings(change, ledger).mappings
        change.relabel(
            DECISIONS,
            inputs=tuple(ontology.as_input() for ontology in ontologies),
            prefixes=Curies(terms, self.prefixes).used | dict(ledger.prefixes),
            reviewed=True,
        )
        kept = [mapping for mapping in mappings if verdicts[self.key(mapping)].status != PROPOSED]
        for dataset in sorted(change.of_kind("mappings"), key=lambda d: d.name != DECISIONS):
            held = stored_mappings(change, dataset).mappings
            old = {n: m for n, m in held.items() if m.pair in pairs and self.key(m) in verdicts}
            if dataset.name != DECISIONS:
                new = {node: decided(mapping) for node, mapping in old.items()}
            else:
                new = {node_for(*mapping.proposed().claim): decided(mapping) for mapping in kept}
            if old or new:
                _rewrite(change, dataset, old, new)
        count = len(set(map(self.key, earlier.values())) - verdicts.keys()) + len(kept)
        change.relabel(DECISIONS, summary=f"{count:,} decisions")
        if earlier and any(verdict.status == ACCEPTED for verdict in verdicts.values()):
            # A new axiom can also make unsatisfiable what was accepted below it.
            ledger = change.dataset(DECISIONS)
            below = change.solve("equivalences_below", [ledger, *ontologies], term=terms).rows
            accepted = {
                node
                for node, m in earlier.items()
                if m.status == ACCEPTED and self.key(m) not in verdicts
            }
            if affected := sorted(accepted.intersection(axiom for (axiom,) in below)):
                change.check(ledger, affected)


def _rewrite(
    change: "Change", dataset: Dataset, old: dict[str, Mapping], new: dict[str, Mapping]
) -> None:
    fresh = {triple for node, mapping in new.items() for triple in describe(node, mapping)}
    # Classes are declared by their ontologies. Repeating that would slow every later write.
    fresh.update(triple for triple in declarations(new.values()) if triple[2] != OWL.Class)
    held, metadata = stored_mappings(change, dataset)
    pairs = {m.pair for m in old.values()}
    others = (m for node, m in held.items() if node not in old and m.pair in pairs)
    statements = {statement for m in old.values() for statement in m.statements}
    statements.difference_update(*(m.statements for m in others))
    subjects = sorted({*old, *(triple[0] for triple in fresh | statements)})
    # The store respells numbers, so what goes is taken from it rather than described again.
    rows = change.solve("statements_about", [dataset], subject=subjects).rows
    stored = {(subject, predicate, value) for subject, predicate, value in rows}
    gone = {triple for triple in stored if triple[0] in old or triple in statements}
    amended = change.amend(dataset.name, remove=sorted(gone - fresh), add=sorted(fresh - stored))
    # Reading the whole set back would cost more than the decision.
    now = {node: m for node, m in held.items() if node not in old} | from_triples(fresh).mappings
    change.remembered(("mappings", amended.key), lambda: MappingFile(by_confidence(now), metadata))

"""Verdicts on mappings, as the dataset `mapping-decisions` holds them, with their history.

A verdict is about a proposal's claim. One that accepts may give it another predicate.
"""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from kg.formats.mappings.predicates import EQUIVALENCES, SAMENESS, inverse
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
from kg.formats.mappings.sssom import NOTE, REVIEWER
from kg.formats.triples import Triple, text
from kg.graph.dataset import Dataset
from kg.graph.default_graph import visible
from kg.graph.proposal import Provenance
from kg.graph.review.history import Verdict, stored_history
from kg.graph.review.verdicts import Decision, Ledger
from kg.progress import counted
from kg.vocab import OL, OWL, SKOS, SSSOM

if TYPE_CHECKING:
    from kg.graph.change import Change
    from kg.graph.view import View

DECISIONS = "mapping-decisions"


def stored_mappings(view: "View", dataset: Dataset) -> MappingFile:
    if not (kept := _kept(view, dataset)):
        kept.append(from_triples(view.triples(dataset)))
    return kept[0]


def _kept(view: "View", dataset: Dataset) -> list[MappingFile]:
    """The whole set, if this process has read it."""
    return view.remembered(("mappings", dataset.key), list)


def mappings_among(view: "View", dataset: Dataset, terms: Collection[str]) -> dict[str, Mapping]:
    """The mappings between any two of some terms, without reading the rest of the set."""
    ends = set(terms)
    if kept := _kept(view, dataset):
        found = kept[0].mappings
    else:
        naming = _statements(view, dataset, value=ends)
        nodes = {node for node, key, _ in naming if key in (OWL.annotatedSource, SSSOM.subject_id)}
        found = from_triples(_statements(view, dataset, subject=nodes)).mappings
    return {node: m for node, m in found.items() if m.subject in ends and m.object in ends}


def stored_metadata(view: "View", dataset: Dataset) -> dict[str, Any]:
    def read() -> dict[str, Any]:
        homes = [home for home, _, _ in _statements(view, dataset, value=[SSSOM.MappingSet])]
        return from_triples(_statements(view, dataset, subject=homes)).metadata

    return view.remembered(("mapping metadata", dataset.key), read)


def _statements(view: "View", dataset: Dataset, **chosen: Collection[str]) -> list[Triple]:
    """The triples with some values of `subject`, `property` or `value`."""
    values = {place: sorted(terms) for place, terms in chosen.items()}
    rows = view.solve("statements_about", [dataset], **values).rows if all(values.values()) else []
    return [(subject, key, value) for subject, key, value in rows]


def decided_mappings(view: "View", among: Collection[str] | None = None) -> list[Mapping]:
    """What was accepted or rejected in this store, or in a mapping file loaded into it."""
    found: dict[tuple[str, ...], Mapping] = {}
    for dataset in sorted(view.of_kind("mappings"), key=lambda d: (d.name == DECISIONS, d.created)):
        if among is None:
            held = stored_mappings(view, dataset).mappings
        else:
            held = mappings_among(view, dataset, among)
        found |= {m.proposed().claim: m for m in held.values() if m.status != PROPOSED}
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
    """`prefixes` are those of the set under review, which the ledger takes over. That set,
    `set_name`, gains the decided mappings that it lacks.

    An item to accept has the predicate that it is to get, and is `proposed` unless it is in force.
    """

    prefixes: dict[str, str]
    set_name: str

    name = DECISIONS

    def claim(self, item: Mapping) -> str:
        return " ".join(item.proposed().claim)

    def predicate(self, item: Mapping) -> str:
        """With a `^` if it is read from the second of the two IRIs, and the direction matters."""
        if item.predicate in EQUIVALENCES:
            return OWL.equivalentClass
        is_turned = item.subject > item.object and inverse(item.predicate) != item.predicate
        return "^" * is_turned + item.predicate

    def standing(self, view: "View", claims: Collection[str]) -> dict[str, Verdict]:
        def verdict(m: Mapping) -> Verdict:
            curator, note = (m.slots.get(slot, "") for slot in (REVIEWER, NOTE))
            predicate = self.predicate(m) if m.status == ACCEPTED else ""
            return Verdict(m.status, curator, "", note, predicate)

        terms = {term for claim in claims for term in claim.split(" ")}
        return {self.claim(m): verdict(m) for m in decided_mappings(view, terms)}

    def outdated(self, view: "View", items: Collection[Mapping], status: str) -> set[str]:
        """Those whose set says otherwise, or whose verdict only a loaded file holds."""
        ledger = view.datasets.get(DECISIONS)
        held = mappings_among(view, ledger, _terms(items)) if ledger else {}
        return {
            self.claim(m)
            for m in items
            if m.status != status or (status != PROPOSED and _node(m) not in held)
        }

    def pack(self, item: Mapping) -> str:
        return json.dumps(item._replace(slots=dict(item.slots))._asdict())

    def reopened(self, view: "View") -> list[Mapping]:
        """The mappings that a reopening once took out of the ledger."""
        trails = stored_history(view, DECISIONS).trails.values()
        return [Mapping(**json.loads(e.item)) for trail in trails for e in trail if e.item]

    def write(
        self, change: "Change", decisions: Sequence[Decision[Mapping]], history: Sequence[Triple]
    ) -> None:
        """Write the decisions, and bring every set that holds one of the pairs up to date."""
        mappings = [decision.item for decision in decisions]
        verdicts = {self.claim(decision.item): decision.verdict for decision in decisions}
        ontologies = [d for d in visible(change.datasets.values()) if d.kind == "ontology"]
        terms = sorted(_terms(mappings))
        declared = change.solve("entity_types", ontologies, entity=terms).rows if ontologies else []
        names = {declaration: name for name, declaration in DECLARATIONS.items()}
        types = {entity: names[kind] for entity, kind in declared}

        def decided(mapping: Mapping) -> Mapping:
            verdict = verdicts[self.claim(mapping)]
            signed = {REVIEWER: verdict.curator, NOTE: verdict.note}
            slots = {name: cell for name, cell in mapping.slots.items() if name not in signed}
            for side, entity in ("subject_type", mapping.subject), ("object_type", mapping.object):
                slots |= {side: types[entity]} if entity in types else {}
            slots |= {name: cell for name, cell in signed.items() if cell}
            mapping = mapping._replace(slots=slots).proposed()
            if verdict.status != ACCEPTED:
                return mapping._replace(status=verdict.status)
            return mapping.accepted(chosen_in(verdict, mapping))

        if DECISIONS not in change.datasets:
            change.put(DECISIONS, "mappings", [], Provenance("review mappings"), reviewed=True)
        ledger = change.pick("mappings", DECISIONS)
        earlier = _statements(change, ledger, property=[OL.mappingStatus])
        change.relabel(
            DECISIONS,
            inputs=tuple(ontology.as_input() for ontology in ontologies),
            prefixes=Curies(terms, self.prefixes).used | dict(ledger.prefixes),
            reviewed=True,
        )
        kept = [mapping for mapping in mappings if verdicts[self.claim(mapping)].status != PROPOSED]
        standing = {node: status for node, _, status in earlier}
        for dataset in sorted(change.of_kind("mappings"), key=lambda d: d.name != DECISIONS):
            near = mappings_among(change, dataset, terms)
            old = {node: m for node, m in near.items() if self.claim(m) in verdicts}
            if dataset.name == DECISIONS:
                _rewrite(change, dataset, near, old, {_node(m): decided(m) for m in kept}, history)
                standing = {node: status for node, status in standing.items() if node not in old}
                continue
            known = set(map(self.claim, old.values()))
            added = [
                m for m in kept if dataset.name == self.set_name and self.claim(m) not in known
            ]
            if changed := old | {_node(m): m for m in added}:
                _rewrite(change, dataset, near, old, {n: decided(m) for n, m in changed.items()})
            if added:
                held = _statements(
                    change, change.dataset(dataset.name), property=[OL.mappingStatus]
                )
                change.relabel(dataset.name, summary=counted(len(held), "mapping"))
        change.relabel(DECISIONS, summary=counted(len(standing) + len(kept), "decision"))
        accepted = {node for node, status in standing.items() if status == text(ACCEPTED)}
        if accepted and any(verdict.status == ACCEPTED for verdict in verdicts.values()):
            # A new axiom can also make unsatisfiable what was accepted below it.
            ledger = change.dataset(DECISIONS)
            below = change.solve("equivalences_below", [ledger, *ontologies], term=terms).rows
            if affected := sorted(accepted.intersection(axiom for (axiom,) in below)):
                change.check(ledger, affected)


def chosen_in(verdict: Verdict, mapping: Mapping) -> str:
    """The predicate that a verdict accepts, read from the mapping's subject."""
    is_turned = verdict.predicate.startswith("^") != (mapping.subject > mapping.object)
    predicate = verdict.predicate.removeprefix("^")
    return inverse(predicate) if is_turned else predicate


def _terms(mappings: Iterable[Mapping]) -> set[str]:
    return {term for mapping in mappings for term in mapping[:2]}


def _node(mapping: Mapping) -> str:
    return node_for(*mapping.proposed().claim)


def _rewrite(
    change: "Change",
    dataset: Dataset,
    near: dict[str, Mapping],
    old: dict[str, Mapping],
    new: dict[str, Mapping],
    history: Sequence[Triple] = (),
) -> None:
    """Put `new` in the place of `old`. What other mappings `near` them also state stays."""
    fresh = {triple for node, mapping in new.items() for triple in describe(node, mapping)}
    # Classes are declared by their ontologies. Repeating that would slow every later write.
    fresh.update(triple for triple in declarations(new.values()) if triple[2] != OWL.Class)
    others = (m for node, m in near.items() if node not in old)
    statements = {statement for m in old.values() for statement in m.statements}
    statements.difference_update(*(m.statements for m in others))
    subjects = {*old, *(triple[0] for triple in fresh | statements)}
    # The store respells numbers, so what goes is taken from it rather than described again.
    stored = set(_statements(change, dataset, subject=subjects))
    gone = {triple for triple in stored if triple[0] in old or triple in statements}
    added = [*sorted(fresh - stored), *history]
    amended = change.amend(dataset.name, remove=sorted(gone - fresh), add=added)
    # Reading the whole set back would cost more than the decision.
    for held, metadata in _kept(change, dataset)[:1]:
        now = {n: m for n, m in held.items() if n not in old} | from_triples(fresh).mappings
        _kept(change, amended).append(MappingFile(by_confidence(now), metadata))

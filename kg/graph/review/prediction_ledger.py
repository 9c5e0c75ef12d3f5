"""Verdicts on predictions, as the dataset `prediction-decisions` holds them."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from kg.formats.mappings.record import PROPOSED, REJECTED
from kg.formats.triples import Triple, annotated, literal, text, value_of
from kg.graph.change import Change
from kg.graph.dataset import Dataset
from kg.graph.default_graph import visible
from kg.graph.proposal import Provenance
from kg.graph.review.history import Verdict, history_triples
from kg.graph.review.verdicts import Decision, Ledger
from kg.graph.view import View
from kg.progress import counted
from kg.store.local.oxigraph import Database
from kg.vocab import OL, OWL, PROV, RDF, RDFS, XSD

DECISIONS = "prediction-decisions"

Pair = tuple[str, str]


class Call(NamedTuple):
    """One prediction, in N-Triples terms. The last four are set once it has been reviewed."""

    gene: str
    term: str
    relation: str
    score: str
    eco: str
    run: str
    explanation: str
    status: str = ""
    curator: str = ""
    note: str = ""
    time: str = ""

    @property
    def verdict(self) -> Verdict:
        return Verdict(*map(_text, (self.status, self.curator, self.time, self.note)))

    def signed(self, verdict: Verdict) -> "Call":
        return self._replace(
            status=text(verdict.status),
            curator=text(verdict.curator),
            note=text(verdict.note) if verdict.note else "",
            time=literal(verdict.time, XSD.dateTime),
        )


_PREDICATES = Call(
    OL.predictedGene, OL.predictedTerm, OL.predictedRelation, OL.score, OL.eco,
    PROV.wasDerivedFrom, OL.explanation, OL.verdict, OL.reviewer, RDFS.comment,
    PROV.generatedAtTime,
)  # fmt: skip


def _nodes(triples: Iterable[Triple]) -> dict[str, dict[str, str]]:
    nodes: dict[str, dict[str, str]] = defaultdict(lambda: defaultdict(str))
    for subject, predicate, value in triples:
        nodes[subject][predicate] = value
    return nodes


def stored_predictions(
    view: View, dataset: Dataset, genes: Collection[str] | None = None
) -> tuple[dict[Pair, Call], dict[str, str]]:
    """A set's predictions, or those for some genes, best first, and the labels of their terms."""
    chosen = {} if genes is None else {"gene": sorted(genes)}
    rows = view.solve("predictions_of", [dataset], **chosen).rows if all(chosen.values()) else []
    calls = [Call(*(cell or "" for cell in row[:-1])) for row in rows]
    calls.sort(key=lambda call: (-float(value_of(call.score)), call))
    return {(c.gene, c.term): c for c in calls}, {row[1]: _text(row[-1]) for row in rows}


def decided_calls(view: View) -> dict[Pair, Call]:
    """What was accepted or rejected in this store, by gene and term as IRI terms."""
    if DECISIONS not in view.datasets:
        return {}
    ledger = view.pick("decisions", DECISIONS)

    def read() -> dict[Pair, Call]:
        nodes = (said for said in _nodes(view.triples(ledger)).values() if OL.verdict in said)
        calls = (Call(*(said[predicate] for predicate in _PREDICATES)) for said in nodes)
        return {(call.gene, call.term): call for call in calls}

    return view.remembered(("prediction decisions", ledger.key), read)


def _text(term: str) -> str:
    return value_of(term) if term else ""


class PredictionLedger(Ledger[Call]):
    name = DECISIONS

    def claim(self, item: Call) -> str:
        return f"{item.gene} {item.term}"

    def standing(self, view: View, claims: Collection[str]) -> dict[str, Verdict]:
        ledger = view.datasets.get(DECISIONS)
        return view.remembered(
            ("prediction verdicts", ledger and ledger.key),
            lambda: {self.claim(call): call.verdict for call in decided_calls(view).values()},
        )

    def write(
        self, change: Change, decisions: Sequence[Decision[Call]], history: Sequence[Triple]
    ) -> None:
        pairs = {(call.gene, call.term) for call, _ in decisions}
        decided = [call.signed(new) for call, new in decisions if new.status != PROPOSED]
        standing = decided_calls(change)
        ontologies = visible(change.of_kind("ontology"))
        kept = [call for pair, call in standing.items() if pair not in pairs]
        old = _describe([standing[pair] for pair in pairs if pair in standing])
        blanks = {node: value for node, p, value in old if p == OWL.annotatedTarget}
        if DECISIONS in change.datasets and (not blanks or isinstance(change.snapshot, Database)):
            if blanks:
                ledger, nodes = change.dataset(DECISIONS), list(blanks)
                rows = change.solve("statements_about", [ledger], subject=nodes).rows
                stored = {
                    blanks[node]: value for node, p, value in rows if p == OWL.annotatedTarget
                }
                old = [(stored.get(s, s), p, stored.get(o, o)) for s, p, o in old]
            shared = {triple for call in kept for triple in _declarations(call)}
            before, after = set(old) - shared, {*_describe(decided), *history} - shared
            change.relabel(DECISIONS, inputs=tuple(ontology.as_input() for ontology in ontologies))
            change.amend(DECISIONS, add=sorted(after - before), remove=sorted(before - after))
        else:  # An accepted prediction has a blank node, which a server cannot take out by name.
            provenance = Provenance("review predictions", ontologies)
            triples = [*_describe([*kept, *decided]), *history_triples(change, DECISIONS), *history]
            change.put(DECISIONS, "decisions", triples, provenance, replace=True)
        change.relabel(DECISIONS, summary=counted(len(kept) + len(decided), "reviewed prediction"))


def _declarations(call: Call) -> list[Triple]:
    declared = [(call.gene, RDF.type, OWL.Class), (call.relation, RDF.type, OWL.ObjectProperty)]
    return [] if call.status == text(REJECTED) else declared


def _describe(calls: list[Call]) -> list[Triple]:
    """Only an accepted prediction is asserted, and never by the direct gene-to-term triple."""
    triples: list[Triple] = []
    for call in calls:
        digest = hashlib.sha256(repr(call[:2]).encode()).hexdigest()[:24]
        node, restriction = OL[f"decision/{digest}"], f"_:restriction{digest}"
        notes = [(p, value) for p, value in zip(_PREDICATES, call, strict=True) if value]
        if call.status == text(REJECTED):
            triples += ((node, *note) for note in notes)
            continue
        triples += [
            *_declarations(call),
            (restriction, RDF.type, OWL.Restriction),
            (restriction, OWL.onProperty, call.relation),
            (restriction, OWL.someValuesFrom, call.term),
            *annotated((call.gene, RDFS.subClassOf, restriction), node, notes),
        ]
    return list(dict.fromkeys(triples))

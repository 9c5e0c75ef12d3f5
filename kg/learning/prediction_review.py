"""Reviewing saved predictions. Decisions are kept apart from the sets, and outlive them."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from kg.errors import AmbiguousError, InputError, NotFoundError
from kg.formats.identifiers import USUAL, gene_iri, normalise_term
from kg.formats.mappings.record import ACCEPTED, PROPOSED, REJECTED
from kg.formats.tables.rows import Rows
from kg.formats.triples import Triple, annotated, literal, text, value_of
from kg.graph.annotations.gene_ids import GeneIndex
from kg.graph.change import Change
from kg.graph.dataset import Dataset
from kg.graph.default_graph import visible
from kg.graph.knowledge_graph import KnowledgeGraph
from kg.graph.proposal import Provenance, ShownAsTable, curator_name
from kg.graph.view import View
from kg.progress import counted
from kg.store.local.oxigraph import Database
from kg.vocab import OL, OWL, PROV, RDF, RDFS, XSD

if TYPE_CHECKING:
    import pandas as pd

DECISIONS = "prediction-decisions"
STATUSES = PROPOSED, ACCEPTED, REJECTED
COLUMNS = ("gene", "symbol", "term", "label", "score", "status", "evidence", "curator", "note")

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


def _predictions(view: View, dataset: Dataset) -> tuple[dict[Pair, Call], dict[str, str]]:
    """A set's predictions, best first, and the labels of their terms."""

    def read() -> tuple[dict[Pair, Call], dict[str, str]]:
        nodes, calls = _nodes(view.triples(dataset)), []
        for said in [said for said in nodes.values() if OL.score in said]:
            target = nodes[said[OWL.annotatedTarget]]
            ends = said[OWL.annotatedSource], target[OWL.someValuesFrom], target[OWL.onProperty]
            notes = (said[p] for p in (OL.score, OL.eco, PROV.wasGeneratedBy, OL.explanation))
            calls.append(Call(*ends, *notes))
        calls.sort(key=lambda call: (-float(value_of(call.score)), call))
        labels = {call.term: _text(nodes[call.term][RDFS.label]) for call in calls}
        return {(call.gene, call.term): call for call in calls}, labels

    return view.remembered(("predictions", dataset.key), read)


def decisions(view: View) -> dict[Pair, Call]:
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


class PredictionSet(ShownAsTable):
    """A saved set of predictions. The name may be left out when there is only one.

    A pair is a gene, by id or symbol, and a term. Each call is one write, and returns how many
    predictions it changed. An accepted prediction is an axiom of the default graph; it never
    becomes an annotation, and no learner trains on it. `curator` signs a decision, and defaults to
    $KG_CURATOR or the login name.
    """

    def __init__(self, graph: KnowledgeGraph, name: str | None = None) -> None:
        view = graph.view()
        names = [dataset.name for dataset in view.of_kind("predictions")]
        if name is None and len(names) > 1:
            raise AmbiguousError(
                f"There are several prediction sets: {', '.join(names)}. Name one."
            )
        if name is None and not names:
            raise NotFoundError(
                "The store holds no predictions. Add some with `kg predict --save`."
            )
        self.graph, self.name = graph, view.pick("predictions", name).name

    def _symbols(self, view: View) -> dict[str, str]:
        used = {used.name for used in view.dataset(self.name).inputs}
        sets = [view.annotations(d.name) for d in view.of_kind("annotations") if d.name in used]
        return {gene: symbol for held in sets for gene, symbol, _ in held.all_genes()}

    def _undecided(self, view: View) -> dict[Pair, tuple]:
        dataset = view.pick("predictions", self.name)

        def build() -> dict[Pair, tuple]:
            (calls, labels), symbols = _predictions(view, dataset), self._symbols(view)
            rows = {}
            for pair, call in calls.items():
                gene, term = USUAL.contract(call.gene), view.prefixes.contract(call.term)
                named = gene, symbols.get(gene, ""), term, labels[call.term]
                score, evidence = float(value_of(call.score)), _text(call.explanation)
                rows[pair] = (*named, score, PROPOSED, evidence, "", "")
            return rows

        return view.remembered(("prediction rows", dataset.key), build)

    def rows(self, status: str | None = None) -> Rows:
        """The predictions, best first, each `proposed`, `accepted` or `rejected`."""
        if status not in (None, *STATUSES):
            raise InputError(f"There is no status {status}. Use {', '.join(STATUSES)}.")
        view = self.graph.view()
        ledger = view.datasets.get(DECISIONS)
        keys = view.pick("predictions", self.name).key, ledger and ledger.key
        rows = view.remembered(("reviewed predictions", keys), lambda: self._decided(view))
        return Rows(COLUMNS, [row for row in rows if row[5] == status] if status else rows)

    def _decided(self, view: View) -> list[tuple]:
        rows = dict(self._undecided(view))
        for pair, call in decisions(view).items():
            if row := rows.get(pair):
                verdict, curator, note = map(_text, (call.status, call.curator, call.note))
                rows[pair] = (*row[:5], verdict, row[6], curator, note)
        return list(rows.values())

    @property
    def table(self) -> "pd.DataFrame":
        return self.rows().frame()

    def accept(self, pairs: Iterable[Pair], *, curator: str | None = None, note: str = "") -> int:
        return self._decide(ACCEPTED, pairs, curator, note)

    def reject(self, pairs: Iterable[Pair], *, curator: str | None = None, note: str = "") -> int:
        return self._decide(REJECTED, pairs, curator, note)

    def reopen(self, pairs: Iterable[Pair]) -> int:
        """Forget the decisions on the pairs."""
        return self._decide(PROPOSED, pairs, None, "")

    def _find(self, view: View, pairs: Iterable[Pair]) -> Iterator[Call]:
        calls, symbols = (
            _predictions(view, view.pick("predictions", self.name))[0],
            self._symbols(view),
        )
        genes = list(symbols)
        index = GeneIndex(genes, list(symbols.values()))
        for pair in pairs:
            if isinstance(pair, str) or len(pair) != 2:
                raise InputError(f"Give a list of (gene, term) pairs, not one with {pair!r}.")
            gene, term = pair[0].strip(), view.prefixes.expand(normalise_term(pair[1]))
            if (gene_iri(gene), term) not in calls and index.matches(gene):
                gene = genes[index.locate([gene])[0]]
            if not (call := calls.get((gene_iri(gene), term))):
                raise NotFoundError(f"{self.name} does not predict {pair[1]} for {pair[0]}.")
            yield call

    def _decide(self, status: str, pairs: Iterable[Pair], curator: str | None, note: str) -> int:
        view = self.graph.view()
        standing = {pair: _text(call.status) for pair, call in decisions(view).items()}
        chosen = {call[:2]: call for call in self._find(view, pairs)}
        changing = {p: call for p, call in chosen.items() if standing.get(p, PROPOSED) != status}
        if changing:
            verb = {ACCEPTED: "accept", REJECTED: "reject", PROPOSED: "reopen"}[status]
            with self.graph.edit(f"{verb} {len(changing):,} of {self.name}") as change:
                said = status, curator_name(curator), note.strip()
                signed = [text(words) if words else "" for words in said]
                signed.append(literal(change.now, XSD.dateTime))
                decided = [Call(*call[:7], *signed) for call in changing.values()]
                _record(change, changing, decided if status != PROPOSED else [])
        return len(changing)


def _record(change: Change, pairs: Mapping[Pair, Call], decided: list[Call]) -> None:
    standing = decisions(change)
    ontologies = visible(change.of_kind("ontology"))
    kept = [call for pair, call in standing.items() if pair not in pairs]
    old = _describe([standing[pair] for pair in pairs if pair in standing])
    blanks = {node: value for node, p, value in old if p == OWL.annotatedTarget}
    if DECISIONS in change.datasets and (not blanks or isinstance(change.snapshot, Database)):
        if blanks:
            ledger, nodes = change.dataset(DECISIONS), list(blanks)
            rows = change.solve("statements_about", [ledger], subject=nodes).rows
            stored = {blanks[node]: value for node, p, value in rows if p == OWL.annotatedTarget}
            old = [(stored.get(s, s), p, stored.get(o, o)) for s, p, o in old]
        shared = {triple for call in kept for triple in _declarations(call)}
        before, after = set(old) - shared, set(_describe(decided)) - shared
        change.relabel(DECISIONS, inputs=tuple(ontology.as_input() for ontology in ontologies))
        change.amend(DECISIONS, add=sorted(after - before), remove=sorted(before - after))
    else:  # An accepted prediction has a blank node, which a server cannot take out by name.
        provenance = Provenance("review predictions", ontologies)
        change.put(DECISIONS, "decisions", _describe([*kept, *decided]), provenance, replace=True)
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

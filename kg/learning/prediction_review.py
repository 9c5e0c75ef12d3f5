"""`PredictionSet`: a saved set of predictions, to list and to review."""

import os
from collections.abc import Iterator, Sequence

from kg.errors import InputError
from kg.formats.files import File
from kg.formats.identifiers import USUAL, gene_iri, normalise_term
from kg.formats.mappings.record import ACCEPTED, PROPOSED
from kg.formats.mappings.sssom import NOTE_HEADINGS, STATUS_HEADINGS, filled, status_in_sheet
from kg.formats.report import Report
from kg.formats.tables.reader import GENE_COLUMN, TERM_COLUMN, read_table
from kg.formats.tables.rows import Rows
from kg.formats.triples import value_of
from kg.graph.annotations.annotation_set import AnnotationSet
from kg.graph.review.prediction_ledger import (
    DECISIONS,
    Call,
    Pair,
    PredictionLedger,
    decided_calls,
    stored_predictions,
)
from kg.graph.review.reviewed_set import Names, Pairs, ReviewedSet, check_confidence, known_status
from kg.graph.review.sheets import (
    Answer,
    status_marked,
)
from kg.graph.view import View

COLUMNS = ("gene", "symbol", "term", "label", "score", "status", "evidence", "curator", "note")
_ENDS = "gene", "term"
_SHEET = {
    "gene": GENE_COLUMN,
    "term": TERM_COLUMN,
    "status": STATUS_HEADINGS,
    "note": (*NOTE_HEADINGS, "comment"),
    "curator": (),
}


class PredictionSet(ReviewedSet[Call]):
    """A saved set of predictions. Each verdict, on however many pairs, is one write.

    An accepted prediction is an axiom of the default graph. It never becomes an annotation, and
    no learner trains on it.

    Args:
        graph: The graph that holds the set.
        name: The set's name, which may be left out when there is only one.
    """

    noun, _made_by, _ledger_name = "prediction", "kg predict", DECISIONS
    _sides = COLUMNS[:4]

    def rows(self, status: str | None = None) -> Rows:
        """List the predictions, without pandas.

        Args:
            status: Only those that are `proposed`, `accepted` or `rejected`.

        Returns:
            `gene symbol term label score status evidence curator note`, the best first.

        Examples:
            >>> found = kg.predict(graph, ["TP53"], method="itss", min_score=0.3)
            >>> _ = graph.save(found, "calls")
            >>> calls = kg.PredictionSet(graph)
            >>> set(calls.rows().column("status")), len(calls.rows("accepted"))
            ({'proposed'}, 0)
        """
        status, view = known_status(status), self.graph.view()
        ledger = view.datasets.get(DECISIONS)
        keys = view.pick("predictions", self.name).key, ledger and ledger.key
        rows = view.remembered(("reviewed predictions", keys), lambda: self._decided(view))
        return Rows(COLUMNS, [row for row in rows if row[5] == status] if status else rows)

    def accept_above(self, confidence: float, *, curator: str | None = None, note: str = "") -> int:
        """Accept every prediction of at least some score that has no verdict yet.

        Args:
            confidence: The least score, from 0 to 1.
            curator: Who signs the verdict. The default is $KG_CURATOR, or else the login name.
            note: The reason.

        Returns:
            How many predictions changed.

        Examples:
            >>> found = kg.predict(graph, ["TP53"], method="itss", min_score=0.3)
            >>> _ = graph.save(found, "calls")
            >>> calls = kg.PredictionSet(graph)
            >>> calls.accept_above(0.9) == sum(calls.table.score >= 0.9)
            True
        """
        check_confidence(confidence)
        view = self.graph.view()
        decided = decided_calls(view)
        confident = (
            (call, note)
            for pair, call in self._stored(view)[0].items()
            if pair not in decided and float(value_of(call.score)) >= confidence
        )
        return self._record(ACCEPTED, confident, curator)

    def _ledger(self) -> PredictionLedger:
        return PredictionLedger()

    def _named(self, view: View) -> dict[str, tuple[Names, Call]]:
        def build() -> dict[str, tuple[Names, Call]]:
            claim, rows = self._ledger().claim, self._undecided(view)
            return {claim(call): (rows[p][:4], call) for p, call in self._stored(view)[0].items()}

        return view.remembered(("named predictions", view.dataset(self.name).key), build)

    def _stored(self, view: View) -> tuple[dict[Pair, Call], dict[str, str]]:
        dataset = view.pick("predictions", self.name)
        return view.remembered(
            ("predictions", dataset.key), lambda: stored_predictions(view, dataset)
        )

    def _annotations(self, view: View) -> list[AnnotationSet]:
        used = {used.name for used in view.dataset(self.name).inputs}
        return [view.annotations(d.name) for d in view.of_kind("annotations") if d.name in used]

    def _symbols(self, view: View) -> dict[str, str]:
        sets = self._annotations(view)
        return {gene: symbol for held in sets for gene, symbol, _ in held.all_genes()}

    def _undecided(self, view: View) -> dict[Pair, tuple]:
        dataset = view.pick("predictions", self.name)

        def build() -> dict[Pair, tuple]:
            (calls, labels), symbols = self._stored(view), self._symbols(view)
            rows = {}
            for pair, call in calls.items():
                gene, term = USUAL.contract(call.gene), view.prefixes.contract(call.term)
                named = gene, symbols.get(gene, ""), term, labels[call.term]
                score, evidence = float(value_of(call.score)), value_of(call.explanation or '""')
                rows[pair] = (*named, score, PROPOSED, evidence, "", "")
            return rows

        return view.remembered(("prediction rows", dataset.key), build)

    def _decided(self, view: View) -> list[tuple]:
        rows = dict(self._undecided(view))
        for pair, call in decided_calls(view).items():
            if row := rows.get(pair):
                status, curator, _, note, _ = call.verdict
                rows[pair] = (*row[:5], status, row[6], curator, note)
        return list(rows.values())

    def _answers(self, pairs: Pairs) -> list[Answer]:
        if isinstance(pairs, str | os.PathLike):
            return _read_sheet(pairs)
        if hasattr(pairs, "columns"):
            if not set(_ENDS) <= set(pairs.columns):
                raise InputError("A table of predictions needs the columns gene and term.")
            # Its rows were picked in Python, so they are meant, as those of a list are.
            rows = Rows.of(pairs)
            pairs = zip(rows.column("gene"), rows.column("term"), strict=True)
        return list(map(_answer, pairs))

    def _cells(self, sheet: File) -> list[Answer]:
        rows = read_table(sheet, _SHEET, required=_ENDS, needs_header=True)
        return [
            Answer(gene, term, status_marked(mark), filled(note), filled(curator))
            for gene, term, mark, note, curator, _ in rows
        ]

    def _locate(
        self, view: View, answers: Sequence[Answer], *, or_decided: bool = False
    ) -> Iterator[tuple[Answer, list[Call]]]:
        dataset, written = view.pick("predictions", self.name), {a.first.strip() for a in answers}
        calls = stored_predictions(view, dataset, set(map(gene_iri, written)))[0]
        calls |= decided_calls(view) if or_decided else {}
        genes = {name: gene_iri(name) for name in written}
        # What is not the id of a gene in the set may be a symbol or a synonym.
        predicted = {gene for gene, _ in calls}
        if names := [name for name in written if genes[name] not in predicted]:
            for index in (held.index() for held in reversed(self._annotations(view))):
                for name in filter(index.matches, names):
                    genes[name] = gene_iri(index.genes[index.locate([name])[0]])
            calls = stored_predictions(view, dataset, {genes[name] for name in names})[0] | calls
        for answer in answers:
            term = view.prefixes.expand(normalise_term(answer.second))
            call = calls.get((genes[answer.first.strip()], term))
            yield answer, [call] if call else []

    def _lacks(self, answer: Answer) -> str:
        return f"{self.name} does not predict {answer.second} for {answer.first}."


def _answer(pair: object) -> Answer:
    match pair:
        case (str(gene), str(term)):
            return Answer(gene, term)
    raise InputError(f"Give a list of (gene, term) pairs, not one with {pair!r}.")


def _read_sheet(path: File) -> list[Answer]:
    table, report, given = read_table(path, _SHEET, required=_ENDS), Report(str(path)), []
    is_marked = any(table.column("status"))
    for gene, term, answer, note, curator, line in table:
        if gene and term:
            status = status_in_sheet(filled(answer), report) if is_marked else PROPOSED
            given.append(Answer(gene, term, status, filled(note), filled(curator)))
        else:
            report.warn("skipped, lacks a gene or a term", line=line)
    report.tell()
    return given

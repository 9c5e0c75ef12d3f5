"""`PredictionSet`: a saved set of predictions, to list and to review."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple, Union

from kg.errors import AmbiguousError, InputError, NotFoundError
from kg.formats.files import File
from kg.formats.identifiers import USUAL, gene_iri, normalise_term
from kg.formats.mappings.record import ACCEPTED, PROPOSED, REJECTED
from kg.formats.mappings.sssom import NOTE_HEADINGS, STATUS_HEADINGS, status_in_sheet
from kg.formats.report import Report
from kg.formats.tables.reader import GENE_COLUMN, TERM_COLUMN, read_table
from kg.formats.tables.rows import Rows
from kg.formats.tables.writer import write_table
from kg.formats.triples import value_of
from kg.graph.annotations.annotation_set import AnnotationSet
from kg.graph.review.history import in_force, is_among
from kg.graph.review.prediction_ledger import (
    DECISIONS,
    Call,
    Pair,
    PredictionLedger,
    decided_calls,
    stored_predictions,
)
from kg.graph.review.reviewed_set import Names, ReviewedSet, check_confidence, known_status
from kg.graph.review.sheets import (
    is_overtaken,
    protect_answers,
    rows_meant,
    status_marked,
    warn_overtaken,
)
from kg.graph.view import View

if TYPE_CHECKING:
    import pandas as pd

Pairs = Union[File, Iterable[Pair], "pd.DataFrame"]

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

    def write(self, path: File, status: str | None = None) -> None:
        """Write `rows` as a sheet, in which a curator fills in `status` and `note`.

        Args:
            path: A table, in the format that its extension names.
            status: Only those that are `proposed`, `accepted` or `rejected`.

        Raises:
            ConflictError: The file is a sheet with answers that have not been recorded.

        Examples:
            >>> found = kg.predict(graph, ["TP53"], method="itss", min_score=0.3)
            >>> _ = graph.save(found, "calls")
            >>> calls = kg.PredictionSet(graph)
            >>> calls.write("sheet.csv")
            >>> open("sheet.csv").readline().strip()
            'gene,symbol,term,label,score,status,evidence,curator,note'
        """
        rows = self.rows(status)
        advice = f"`kg predictions accept {self.name} --file` and `reject --file`"
        protect_answers(path, lambda: self._unrecorded(path), advice)
        write_table(rows, path)

    def accept(
        self,
        pairs: Pairs,
        *,
        curator: str | None = None,
        note: str = "",
        based_on: str | None = None,
    ) -> int:
        """Make the predictions axioms, which queries then see.

        Args:
            pairs: A file, rows of `table`, or a gene's id or symbol and a term each.
            curator: Who signs the verdict. The default is $KG_CURATOR, or else the login name.
            note: The reason, for each pair to which a file gives none.
            based_on: The `revision` at which the pairs were read. If one has since been given
                another verdict, nothing is recorded and `ConflictError` is raised.

        Returns:
            How many predictions changed.

        Raises:
            NotFoundError: The set does not predict one of the pairs.

        Examples:
            >>> found = kg.predict(graph, ["TP53"], method="itss", min_score=0.3)
            >>> _ = graph.save(found, "calls")
            >>> calls = kg.PredictionSet(graph)
            >>> calls.accept(calls.table.head(2), curator="me", note="fits the literature")
            2
        """
        return self._record(ACCEPTED, self._find(pairs, ACCEPTED, note), curator, based_on)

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
            for pair, call in self._calls(view).items()
            if pair not in decided and float(value_of(call.score)) >= confidence
        )
        return self._record(ACCEPTED, confident, curator)

    def reject(
        self,
        pairs: Pairs,
        *,
        curator: str | None = None,
        note: str = "",
        based_on: str | None = None,
    ) -> int:
        """Record that the predictions are wrong.

        Args:
            pairs: A file, rows of `table`, or a gene's id or symbol and a term each.
            curator: Who signs the verdict. The default is $KG_CURATOR, or else the login name.
            note: The reason, for each pair to which a file gives none.
            based_on: The `revision` at which the pairs were read. If one has since been given
                another verdict, nothing is recorded and `ConflictError` is raised.

        Returns:
            How many predictions changed.

        Examples:
            >>> found = kg.predict(graph, ["TP53"], method="itss", min_score=0.3)
            >>> _ = graph.save(found, "calls")
            >>> calls = kg.PredictionSet(graph)
            >>> best = calls.table.iloc[0]
            >>> calls.reject([(best.symbol, best.term)], note="another tissue")
            1
        """
        return self._record(REJECTED, self._find(pairs, REJECTED, note), curator, based_on)

    def reopen(
        self,
        pairs: Pairs,
        *,
        curator: str | None = None,
        note: str = "",
        based_on: str | None = None,
    ) -> int:
        """Withdraw the verdicts on the pairs. They stay in the history.

        Args:
            pairs: A file, rows of `table`, or a gene's id or symbol and a term each.
            curator: Who signs this. The default is $KG_CURATOR, or else the login name.
            note: The reason.
            based_on: As for `accept`.

        Returns:
            How many predictions changed.

        Examples:
            >>> found = kg.predict(graph, ["TP53"], method="itss", min_score=0.3)
            >>> _ = graph.save(found, "calls")
            >>> calls = kg.PredictionSet(graph)
            >>> calls.reject(calls.table.head(2)), calls.reopen(calls.table)
            (2, 2)
        """
        noted = ((call, note) for call, _ in self._find(pairs, PROPOSED))
        return self._record(PROPOSED, noted, curator, based_on)

    def _ledger(self) -> PredictionLedger:
        return PredictionLedger()

    def _named(self, view: View) -> dict[str, tuple[Names, Call]]:
        def build() -> dict[str, tuple[Names, Call]]:
            claim, rows = self._ledger().claim, self._undecided(view)
            return {claim(call): (rows[p][:4], call) for p, call in self._calls(view).items()}

        return view.remembered(("named predictions", view.dataset(self.name).key), build)

    def _calls(self, view: View) -> dict[Pair, Call]:
        return stored_predictions(view, view.pick("predictions", self.name))[0]

    def _annotations(self, view: View) -> list[AnnotationSet]:
        used = {used.name for used in view.dataset(self.name).inputs}
        return [view.annotations(d.name) for d in view.of_kind("annotations") if d.name in used]

    def _symbols(self, view: View) -> dict[str, str]:
        sets = self._annotations(view)
        return {gene: symbol for held in sets for gene, symbol, _ in held.all_genes()}

    def _undecided(self, view: View) -> dict[Pair, tuple]:
        dataset = view.pick("predictions", self.name)

        def build() -> dict[Pair, tuple]:
            (calls, labels), symbols = stored_predictions(view, dataset), self._symbols(view)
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

    def _finder(self, view: View, calls: dict[Pair, Call]) -> Callable[[str, str], Call | None]:
        """Finds a prediction by its gene's id or symbol, and its term."""
        indexes = [held.index() for held in self._annotations(view)]

        def find(gene: str, term: str) -> Call | None:
            gene, term = gene.strip(), view.prefixes.expand(normalise_term(term))
            for index in indexes:
                if (gene_iri(gene), term) not in calls and index.matches(gene):
                    gene = index.genes[index.locate([gene])[0]]
            return calls.get((gene_iri(gene), term))

        return find

    def _find(self, pairs: Pairs, status: str, note: str = "") -> Iterator[tuple[Call, str]]:
        view = self.graph.view()
        find, is_file = self._finder(view, self._calls(view)), isinstance(pairs, str | os.PathLike)
        ledger, overtaken = self._ledger(), 0
        for row in rows_meant(_read(pairs), status, is_file=is_file):
            if not (call := find(row.gene, row.term)):
                raise NotFoundError(f"{self.name} does not predict {row.term} for {row.gene}.")
            if row.curator and is_overtaken(
                ledger.trail(view, call), status, row.curator, row.note
            ):
                overtaken += 1
            else:
                yield call, row.note or note
        warn_overtaken(overtaken)

    def _unrecorded(self, sheet: File) -> Iterator[Pair]:
        view = self.graph.view()
        ledger, find = self._ledger(), self._finder(view, self._calls(view) | decided_calls(view))
        for gene, term, answer, note, curator, _ in read_table(
            sheet, _SHEET, required=_ENDS, needs_header=True
        ):
            if (marked := status_marked(answer)) or note:
                try:
                    call = find(gene, term)
                except (AmbiguousError, InputError):
                    call = None
                trail = ledger.trail(view, call) if call else ()
                is_noted = is_among(note, (entry.verdict.note for entry in trail))
                is_known = marked in ("", in_force(trail).status)
                if not (is_noted and (is_known or is_overtaken(trail, marked, curator, note))):
                    yield gene, term


class _Given(NamedTuple):
    gene: str
    term: str
    status: str = PROPOSED
    note: str = ""
    curator: str = ""


def _read(pairs: Pairs) -> list[_Given]:
    if isinstance(pairs, str | os.PathLike):
        return _read_sheet(pairs)
    if hasattr(pairs, "columns"):
        if not set(_ENDS) <= set(pairs.columns):
            raise InputError("A table of predictions needs the columns gene and term.")
        # Its rows were picked in Python, so they are meant, as those of a list are.
        rows = Rows.of(pairs)
        pairs = zip(rows.column("gene"), rows.column("term"), strict=True)
    return [_Given(*_two(pair)) for pair in pairs]


def _two(pair: Pair) -> Pair:
    if isinstance(pair, str) or len(pair) != 2 or not all(isinstance(end, str) for end in pair):
        raise InputError(f"Give a list of (gene, term) pairs, not one with {pair!r}.")
    return pair


def _read_sheet(path: File) -> list[_Given]:
    table, report, given = read_table(path, _SHEET, required=_ENDS), Report(str(path)), []
    is_marked = any(table.column("status"))
    for gene, term, answer, note, curator, line in table:
        if gene and term:
            status = status_in_sheet(answer, report) if is_marked else PROPOSED
            given.append(_Given(gene, term, status, note, curator))
        else:
            report.warn("skipped, lacks a gene or a term", line=line)
    report.tell()
    return given

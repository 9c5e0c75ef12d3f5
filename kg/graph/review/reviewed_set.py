"""What a set of mappings and a set of predictions have in common."""

import os
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeAlias

from kg.errors import AmbiguousError, InputError, NotFoundError
from kg.formats.files import File
from kg.formats.mappings.record import ACCEPTED, PROPOSED, REJECTED
from kg.formats.tables.rows import Rows
from kg.formats.tables.writer import write_table
from kg.graph.proposal import ShownAsTable, curator_name
from kg.graph.review.history import (
    Entry,
    Trail,
    Verdict,
    concurring,
    in_force,
    is_among,
    stored_history,
)
from kg.graph.review.sheets import (
    Answer,
    answers_meant,
    is_overtaken,
    protect_answers,
    warn_overtaken,
)
from kg.graph.review.verdicts import VERBS, Item, Ledger, StaleError, record
from kg.progress import counted

if TYPE_CHECKING:
    import pandas as pd

    from kg.graph.knowledge_graph import KnowledgeGraph
    from kg.graph.view import View

# An id and a name for each side of a pair.
Names = tuple[str, str, str, str]
Pairs: TypeAlias = "File | Iterable[tuple[Any, ...]] | pd.DataFrame"


class ReviewedSet(ShownAsTable, ABC, Generic[Item]):
    """A dataset of proposals, each `proposed`, `accepted` or `rejected`."""

    noun: ClassVar[str]
    _made_by: ClassVar[str]
    _ledger_name: ClassVar[str]
    _sides: ClassVar[tuple[str, ...]]

    def __init__(self, graph: "KnowledgeGraph", name: str | None = None) -> None:
        view, kind = graph.view(), f"{self.noun}s"
        names = [d.name for d in view.of_kind(kind) if d.name != self._ledger_name]
        if not name and len(names) > 1:
            raise AmbiguousError(
                f"There are several {self.noun} sets: {', '.join(names)}. Name one."
            )
        if not name and not names:
            raise NotFoundError(
                f"The store holds no {kind}. Add some with `{self._made_by} --save NAME`."
            )
        self.graph, self.name = graph, view.pick(kind, name or names[0]).name

    @property
    def table(self) -> "pd.DataFrame":
        """All of `rows`, as a DataFrame."""
        return self.rows().frame()

    @abstractmethod
    def rows(self, status: str | None = None) -> Rows:
        """Each row starts with an id and a name for both of its sides. The surest come first."""

    def write(self, path: File, status: str | None = None) -> None:
        """Write `rows` as a sheet, in which a curator fills in each status and note.

        Args:
            path: A table, in the format that its extension names. For mappings, `.tsv` is SSSOM,
                `.rdf` is the OAEI format, and `.owl` and `.ttl` are axioms.
            status: Only those that are `proposed`, `accepted` or `rejected`.

        Raises:
            ConflictError: The file is a sheet with answers that have not been recorded.

        Examples:
            >>> _ = graph.save(kg.predict(graph, ["TP53"], method="itss", min_score=0.3), "calls")
            >>> calls = kg.PredictionSet(graph)
            >>> calls.write("sheet.csv")
            >>> open("sheet.csv").readline().strip()
            'gene,symbol,term,label,score,status,evidence,curator,note'
        """
        advice = f"`kg {self.noun}s accept {self.name} --file` and `reject --file`"
        protect_answers(path, lambda: self._unrecorded(path), advice)
        self._write(path, status)

    def accept(
        self,
        pairs: Pairs,
        *,
        curator: str | None = None,
        note: str = "",
        based_on: str | None = None,
    ) -> int:
        """Make the pairs axioms, which queries then see.

        Args:
            pairs: A file, rows of `table`, or the ids or names of each pair's two sides.
            curator: Who signs this. The default is $KG_CURATOR, or else the login name.
            note: The reason, for each pair to which a file gives none.
            based_on: The `revision` at which the pairs were read. If one has since been given
                another verdict, nothing is recorded and `ConflictError` is raised.

        Returns:
            How many pairs changed.

        Raises:
            NotFoundError: The set does not have one of the pairs.

        Examples:
            >>> _ = graph.save(kg.predict(graph, ["TP53"], method="itss", min_score=0.3), "calls")
            >>> calls = kg.PredictionSet(graph)
            >>> calls.accept(calls.table.head(2), curator="me", note="fits the literature")
            2
        """
        noted = ((items[0], row.note or note) for row, items in self._meant(pairs, ACCEPTED))
        return self._record(ACCEPTED, noted, curator, based_on)

    def reject(
        self,
        pairs: Pairs,
        *,
        curator: str | None = None,
        note: str = "",
        based_on: str | None = None,
    ) -> int:
        """Record that the pairs are wrong. Later alignments do not propose a rejected mapping.

        Args:
            pairs: A file, rows of `table`, or the ids or names of each pair's two sides.
            curator: Who signs this. The default is $KG_CURATOR, or else the login name.
            note: The reason, for each pair to which a file gives none.
            based_on: The `revision` at which the pairs were read. If one has since been given
                another verdict, nothing is recorded and `ConflictError` is raised.

        Returns:
            How many pairs changed.

        Raises:
            NotFoundError: The set does not have one of the pairs.

        Examples:
            >>> _ = graph.save(kg.predict(graph, ["TP53"], method="itss", min_score=0.3), "calls")
            >>> calls = kg.PredictionSet(graph)
            >>> best = calls.table.iloc[0]
            >>> calls.reject([(best.symbol, best.term)], note="another tissue")
            1
        """
        noted = ((items[0], row.note or note) for row, items in self._meant(pairs, REJECTED))
        return self._record(REJECTED, noted, curator, based_on)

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
            pairs: A file, rows of `table`, or the ids or names of each pair's two sides.
            curator: Who signs this. The default is $KG_CURATOR, or else the login name.
            note: The reason.
            based_on: The `revision` at which the pairs were read. If one has since been given
                another verdict, nothing is recorded and `ConflictError` is raised.

        Returns:
            How many pairs changed.

        Raises:
            NotFoundError: The set does not have one of the pairs.

        Examples:
            >>> _ = graph.save(kg.predict(graph, ["TP53"], method="itss", min_score=0.3), "calls")
            >>> calls = kg.PredictionSet(graph)
            >>> calls.reject(calls.table.head(2)), calls.reopen(calls.table)
            (2, 2)
        """
        noted = ((items[0], note) for _, items in self._meant(pairs, PROPOSED))
        return self._record(PROPOSED, noted, curator, based_on)

    @abstractmethod
    def accept_above(
        self, confidence: float, *, curator: str | None = None, note: str = ""
    ) -> int: ...

    @property
    def revision(self) -> str:
        """The state of the review now, for a later verdict's `based_on`."""
        return stored_history(self.graph.view(), self._ledger_name).revision

    def history(self, *names: str) -> Rows:
        """List every verdict on the set's pairs, also those that were replaced or undone.

        Args:
            *names: Only the pairs that have each of these as the id or the name of a side.

        Returns:
            Both sides as in `rows`, and `verdict curator time note state`, the oldest first.
            `state` is `in force`, `agrees`, `replaced` or `undone`.

        Examples:
            >>> _ = graph.save(kg.predict(graph, ["TP53"], method="itss", min_score=0.3), "calls")
            >>> calls = kg.PredictionSet(graph)
            >>> calls.accept(calls.table.head(1)), calls.reject(calls.table.head(1))
            (1, 1)
            >>> calls.history("TP53").column("state")
            ['replaced', 'in force']
        """
        view, wanted = self.graph.view(), {name.strip().casefold() for name in names}
        named = self._named(view)
        claims: Collection[str] = named
        for name in wanted:
            claims = [c for c in claims if name in map(str.casefold, named[c][0])]
        rows = []
        for claim, trail in self._ledger().trails(view, claims).items():
            (sides, item), latest = named[claim], ""
            for (verdict, *_), state in zip(trail, _states(trail), strict=True):
                time, latest = verdict.time and verdict.time[:19] + "Z", max(latest, verdict.time)
                said = self._worded(item, verdict), verdict.curator, time, verdict.note, state
                rows.append((latest, (*sides, *said)))
        columns = *self._sides, "verdict", "curator", "time", "note", "state"
        return Rows(columns, [row for _, row in sorted(rows, key=lambda row: row[0])])

    def undoable(self, curator: str | None = None) -> Rows:
        """List what `undo` would take back.

        Args:
            curator: Whose verdicts. The default is $KG_CURATOR, or else the login name.

        Returns:
            Both sides as in `rows`, and `verdict note`.

        Examples:
            >>> _ = graph.save(kg.predict(graph, ["TP53"], method="itss", min_score=0.3), "calls")
            >>> calls = kg.PredictionSet(graph)
            >>> calls.reject(calls.table.head(2), curator="me"), len(calls.undoable("me"))
            (2, 2)
        """
        view = self.graph.view()
        named = self._named(view)
        rows = [
            (*named[claim][0], self._worded(named[claim][1], entry.verdict), entry.verdict.note)
            for claim, entry in self._last_step(view, curator_name(curator)).items()
        ]
        return Rows((*self._sides, "verdict", "note"), rows)

    def undo(self, *, curator: str | None = None, based_on: str | None = None) -> str:
        """Take back a curator's last write on the set's pairs. Each call goes one further back.

        The verdict that it replaced is in force again, with its own author, time and note. What
        another curator has said since stays.

        Args:
            curator: Whose write. The default is $KG_CURATOR, or else the login name.
            based_on: A `revision`, if the write must be the one that was the last then.

        Returns:
            What happened, in a sentence or two.

        Raises:
            NotFoundError: The curator has nothing to take back.
            ConflictError: The curator has written since `based_on`.

        Examples:
            >>> _ = graph.save(kg.predict(graph, ["TP53"], method="itss", min_score=0.3), "calls")
            >>> calls = kg.PredictionSet(graph)
            >>> _ = calls.accept(calls.table.head(1), curator="first")
            >>> _ = calls.reject(calls.table.head(1), curator="second")
            >>> calls.undo(curator="second")
            'Took back “rejected”: TP53 and ... It is accepted by first.'
        """
        ledger, signature = self._ledger(), curator_name(curator)
        with self.graph.edit(f"take back verdicts of {self.name}") as change:
            history, named = stored_history(change, ledger.name), self._named(change)
            if based_on is not None and any(
                entry.verdict.curator == signature and max(entry.step, entry.undone) > based_on
                for claim in named.keys() & history.trails.keys()
                for entry in history.trails[claim]
            ):
                raise StaleError(f"Nothing was undone: {signature} has written since, elsewhere.")
            if not (step := self._last_step(change, signature)):
                raise NotFoundError(f"{signature} has no verdict on {self.name} to take back.")
            time, before = history.after(change.now), ledger.trails(change, step)
            after = {
                claim: tuple(e._replace(undone=time) if e == step[claim] else e for e in trail)
                for claim, trail in before.items()
            }
            ledger.extend(change, {claim: named[claim][1] for claim in step}, after, time)
        claim, entry = next(iter(step.items()))
        if len(step) > 1:
            decided = sum(in_force(trail).status != PROPOSED for trail in after.values())
            rest = f" Another verdict is in force on {decided:,}." if decided else ""
            verb = VERBS[entry.verdict.status]
            return f"Took back “{verb}ed”: {counted(len(step), self.noun)}.{rest}"
        (sides, item), now = named[claim], in_force(after[claim])
        by = f" by {now.curator}" if now.curator else ""
        state = "has no verdict" if now.status == PROPOSED else f"is {self._worded(item, now)}{by}"
        return f"Took back “{self._worded(item, entry.verdict)}”: {title_of(sides)}. It {state}."

    @abstractmethod
    def _ledger(self) -> Ledger[Item]: ...

    @abstractmethod
    def _named(self, view: "View") -> dict[str, tuple[Names, Item]]:
        """The set's items by their claims."""

    @abstractmethod
    def _answers(self, pairs: Pairs) -> list[Answer]: ...

    @abstractmethod
    def _cells(self, sheet: File) -> list[Answer]:
        """A sheet's rows. A status that cannot be read stays as it was typed, or empty."""

    @abstractmethod
    def _locate(
        self, view: "View", answers: Sequence[Answer], *, or_decided: bool = False
    ) -> Iterable[tuple[Answer, list[Item]]]:
        """Each answer with the items that it may mean, the likeliest first.

        `or_decided` also looks among the verdicts on other sets.
        """

    @abstractmethod
    def _lacks(self, answer: Answer) -> str:
        """The message for a pair that is not in the set."""

    def _write(self, path: File, status: str | None) -> None:
        write_table(self.rows(status), path)

    def _repeats(self, answer: Answer, item: Item, verdict: Verdict) -> bool:
        return answer.status == verdict.status

    def _own_notes(self, item: Item) -> Iterable[str]:
        """What a sheet shows as a note, though no verdict came with it."""
        return ()

    def _meant(self, pairs: Pairs, status: str) -> list[tuple[Answer, list[Item]]]:
        """The rows that a verdict takes, each with the items that it may mean."""
        view, ledger = self.graph.view(), self._ledger()
        given = answers_meant(self._answers(pairs), status, is_file=is_file(pairs))
        found = [
            (answer, items) if items else self._unproposed(view, answer, status)
            for answer, items in self._locate(view, given)
        ]
        trails = ledger.trails(view, {ledger.claim(items[0]) for a, items in found if a.curator})
        meant = [
            (answer, items)
            for answer, items in found
            if not is_overtaken(trails.get(ledger.claim(items[0]), ()), answer, status)
        ]
        warn_overtaken(len(found) - len(meant))
        return meant

    def _unproposed(self, view: "View", answer: Answer, status: str) -> tuple[Answer, list[Item]]:
        """What a verdict on a pair that the set lacks is about, if it may be given at all."""
        raise NotFoundError(self._lacks(answer))

    def _unrecorded(self, sheet: File) -> Iterator[Answer]:
        view, ledger = self.graph.view(), self._ledger()
        filled = [answer for answer in self._cells(sheet) if answer.status or answer.note]
        found = list(self._locate(view, filled, or_decided=True))
        trails = ledger.trails(view, {ledger.claim(item) for _, items in found for item in items})
        for answer, items in found:
            held = [(item, trails[ledger.claim(item)]) for item in items]
            notes = [entry.verdict.note for _, trail in held for entry in trail]
            notes += [note for item in items for note in self._own_notes(item)]
            is_known = not answer.status or any(
                self._repeats(answer, item, in_force(trail))
                or is_overtaken(trail, answer, answer.status)
                for item, trail in held
            )
            if not (is_known and is_among(answer.note, notes)):
                yield answer

    def _worded(self, item: Item, verdict: Verdict) -> str:
        return f"{VERBS[verdict.status]}ed"

    def _last_step(self, view: "View", curator: str) -> dict[str, Entry]:
        named = self._named(view)
        own = [
            (claim, entry)
            for claim, trail in stored_history(view, self._ledger_name).trails.items()
            for entry in trail
            if entry.verdict.curator == curator and entry.step and not entry.undone
            if claim in named
        ]
        last = max((entry.step for _, entry in own), default="")
        return {claim: entry for claim, entry in own if entry.step == last}

    def _record(
        self,
        status: str,
        noted: Iterable[tuple[Item, str]],
        curator: str | None,
        based_on: str | None = None,
    ) -> int:
        graph, ledger = self.graph, self._ledger()
        return record(
            graph, ledger, status, noted, curator=curator, set_name=self.name, based_on=based_on
        )


def is_file(pairs: Pairs) -> bool:
    return isinstance(pairs, str | os.PathLike)


def title_of(row: Sequence[Any]) -> str:
    """A pair in words, from a row that starts with its sides."""
    return f"{row[1] or row[0]} and {row[3] or row[2]}"


def _states(trail: Trail) -> list[str]:
    same = concurring(trail)
    held = in_force(trail) if same and same[0].status != PROPOSED else next(iter(same), None)
    states = dict.fromkeys(same, "agrees") | {held: "in force"}
    return ["undone" if e.undone else states.get(e.verdict, "replaced") for e in trail]


def known_status(status: str | None) -> str | None:
    """A status in any letter case, or None for all."""
    if status is not None and (status := status.lower()) not in VERBS:
        raise InputError(f"There is no status {status}. Use {', '.join(VERBS)}.")
    return status


def check_confidence(confidence: float) -> None:
    if not 0 <= confidence <= 1:
        raise InputError(f"A confidence is from 0 to 1, not {confidence:g}.")

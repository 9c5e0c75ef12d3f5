"""Every verdict that was ever given, as its ledger keeps it beside those in force.

The history only grows: an undo marks a verdict, and removes nothing.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from kg.formats.mappings.record import PROPOSED
from kg.formats.triples import Triple, literal, text, value_of
from kg.vocab import OL, PROV, RDF, RDFS, XSD

if TYPE_CHECKING:
    from kg.graph.view import View

_NODES = OL["verdict/"][:-1]
# One for each field of a `Verdict`, and then of an `Entry`.
_PROPERTIES = (
    OL.givenVerdict, OL.reviewer, PROV.generatedAtTime, RDFS.comment, OL.chosenPredicate,
    OL.reviewedAt, PROV.invalidatedAtTime, OL.reopenedItem,
)  # fmt: skip
_TIMES = PROV.generatedAtTime, OL.reviewedAt, PROV.invalidatedAtTime
HISTORY_PROPERTIES = OL.reviewedClaim, *_PROPERTIES


class Verdict(NamedTuple):
    """What was said, by whom, when and why. The default stands for no verdict.

    `predicate` is what an accepted mapping says of its terms, in its ledger's spelling.
    """

    status: str = PROPOSED
    curator: str = ""
    time: str = ""
    note: str = ""
    predicate: str = ""

    def agrees(self, other: "Verdict") -> bool:
        return (self.status, self.predicate) == (other.status, other.predicate)


class Entry(NamedTuple):
    """A verdict in the history.

    `step` is the time of the write that gave it, which is how an undo finds all of that write. A
    verdict that came from a file, or from before there was a history, has none. `undone` is when
    it was taken back. `item` is what a reopening took out of the ledger.
    """

    verdict: Verdict
    step: str = ""
    undone: str = ""
    item: str = ""


Trail = tuple[Entry, ...]


class History(NamedTuple):
    """Each claim's entries, the oldest first, and the time of the last write."""

    trails: dict[str, Trail]
    revision: str = ""

    def after(self, now: str) -> str:
        """The time for the next write, even if another machine's clock is ahead of this one."""
        if now > self.revision:
            return now
        return _spelt(datetime.fromisoformat(self.revision) + timedelta(microseconds=1))


def concurring(trail: Sequence[Entry]) -> list[Verdict]:
    """The last verdict, and those before it that say the same, the newest first."""
    live = [entry.verdict for entry in reversed(trail) if not entry.undone]
    return list(takewhile(lambda verdict: verdict.agrees(live[0]), live))


def in_force(trail: Sequence[Entry]) -> Verdict:
    """Agreeing with a verdict leaves it its author's, unless a note comes with it."""
    same = concurring(trail)
    if not same or same[0].status == PROPOSED:
        return Verdict()
    noted, signed = (v for v in same if v.note), (v for v in reversed(same) if v.curator)
    return next(noted, None) or next(signed, same[-1])


def is_among(note: str, notes: Iterable[str]) -> bool:
    """Whether a note adds nothing. A sheet brings its notes back, each on one line."""
    return not note or any(note.split() == other.split() for other in notes)


def as_of(trail: Trail, revision: str) -> Trail:
    """The entries as they were then."""
    return tuple(
        entry._replace(undone="") if entry.undone > revision else entry
        for entry in trail
        if entry.step <= revision
    )


def history_triples(view: "View", ledger: str) -> list[Triple]:
    if ledger not in view.datasets:
        return []
    return [t for t in view.triples(view.datasets[ledger]) if t[0].startswith(_NODES)]


def stored_history(view: "View", ledger: str) -> History:
    if ledger not in view.datasets:
        return History({})
    key = "review history", view.datasets[ledger].key
    return view.remembered(key, lambda: _read(history_triples(view, ledger)))


def remember(view: "View", ledger: str, history: History) -> None:
    """Reading it back after a write would cost more than the write."""
    view.remembered(("review history", view.datasets[ledger].key), lambda: history)


def describe_growth(claim: str, old: Trail, new: Trail) -> Iterator[Triple]:
    """The triples that make the one trail the other."""
    digest = hashlib.sha256(claim.encode()).hexdigest()[:24]
    for number, entry in enumerate(new):
        node = f"{_NODES}{digest}/{number}>"
        had = _values(claim, old[number]) if number < len(old) else []
        yield from ((node, *said) for said in _values(claim, entry) if said not in had)


def _values(claim: str, entry: Entry) -> list[tuple[str, str]]:
    cells = zip(HISTORY_PROPERTIES, (claim, *entry.verdict, *entry[1:]), strict=True)
    return [(RDF.type, OL.Verdict)] + [
        (key, literal(cell, XSD.dateTime) if key in _TIMES else text(cell))
        for key, cell in cells
        if cell
    ]


def _read(triples: Iterable[Triple]) -> History:
    nodes: dict[str, dict[str, str]] = defaultdict(lambda: defaultdict(str))
    for node, key, value in triples:
        cell = value_of(value)
        # Stores respell times, and these are compared as text.
        nodes[node][key] = _spelt(datetime.fromisoformat(cell)) if key in _TIMES else cell
    trails: dict[str, Trail] = {}
    revision, split = "", len(Verdict._fields)
    for node in sorted(nodes, key=lambda node: (len(node), node)):
        claim, *cells = (nodes[node][key] for key in HISTORY_PROPERTIES)
        entry = Entry(Verdict(*cells[:split]), *cells[split:])
        trails[claim] = (*trails.get(claim, ()), entry)
        revision = max(revision, entry.step, entry.undone)
    return History(trails, revision)


def _spelt(time: datetime) -> str:
    return time.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")

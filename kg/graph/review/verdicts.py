"""Recording verdicts. They are kept apart from the sets that were reviewed, and outlive them."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar, Generic, NamedTuple, TypeVar

from kg.errors import ConflictError
from kg.formats.mappings.record import ACCEPTED, PROPOSED, REJECTED
from kg.formats.triples import Triple
from kg.graph.proposal import curator_name
from kg.graph.review.history import (
    Entry,
    History,
    Trail,
    Verdict,
    as_of,
    concurring,
    describe_growth,
    in_force,
    is_among,
    remember,
    stored_history,
)

if TYPE_CHECKING:
    from kg.graph.change import Change
    from kg.graph.knowledge_graph import KnowledgeGraph
    from kg.graph.view import View

Item = TypeVar("Item")

# Each status, and the verb that gives it.
VERBS = {PROPOSED: "reopen", ACCEPTED: "accept", REJECTED: "reject"}


class StaleError(ConflictError):
    """What a write was based on has changed since."""


class Decision(NamedTuple, Generic[Item]):
    """A mapping or a prediction, and the verdict that is to be in force on it."""

    item: Item
    verdict: Verdict


class Ledger(ABC, Generic[Item]):
    """How the verdicts on one kind of item are stored. Only `extend` writes to a ledger."""

    name: ClassVar[str]

    @abstractmethod
    def claim(self, item: Item) -> str:
        """What a verdict is about, in whichever set the item is proposed."""

    @abstractmethod
    def standing(self, view: "View", claims: Collection[str]) -> Mapping[str, Verdict]:
        """The verdicts in force on at least these claims."""

    @abstractmethod
    def write(
        self, change: "Change", decisions: Sequence[Decision[Item]], history: Sequence[Triple]
    ) -> None:
        """Put the decisions in force, and add the triples of `history` to the ledger."""

    def predicate(self, item: Item) -> str:
        """The `Verdict.predicate` that accepting the item gives."""
        return ""

    def outdated(self, view: "View", items: Collection[Item], status: str) -> set[str]:
        """The claims that need a write even if their verdict stays, as a set's status may lag."""
        return set()

    def pack(self, item: Item) -> str:
        """The item as text, if an undo may have no set left to take it from."""
        return ""

    def trails(self, view: "View", claims: Collection[str]) -> dict[str, Trail]:
        """The history of each claim, with the verdict in force even if a file brought it."""
        stored, standing = stored_history(view, self.name).trails, self.standing(view, claims)
        found = {}
        for claim in claims:
            trail, held = stored.get(claim, ()), standing.get(claim, Verdict())
            is_known = in_force(trail)._replace(time="") == held._replace(time="")
            found[claim] = trail if is_known else (*trail, Entry(held))
        return found

    def extend(
        self, change: "Change", items: Mapping[str, Item], trails: Mapping[str, Trail], time: str
    ) -> None:
        """Store some claims' longer trails, and put in force what each comes to."""
        old = stored_history(change, self.name).trails
        added = [t for c, new in trails.items() for t in describe_growth(c, old.get(c, ()), new)]
        self.write(change, [Decision(items[c], in_force(new)) for c, new in trails.items()], added)
        remember(change, self.name, History({**old, **trails}, time))


def record(
    graph: "KnowledgeGraph",
    ledger: Ledger[Item],
    status: str,
    noted: Iterable[tuple[Item, str]],
    *,
    curator: str | None,
    set_name: str,
    based_on: str | None = None,
) -> int:
    """Give a status to items, each with its note, in one write. Returns how many it records.

    With `based_on`, a revision, the curator has looked at the items. A verdict that only agrees
    is then recorded too, so that each undo takes back what that curator did last.
    """
    chosen = {ledger.claim(item): (item, note.strip()) for item, note in noted}
    items, signature = {claim: item for claim, (item, _) in chosen.items()}, curator_name(curator)

    def lengthened(view: "View", time: str) -> dict[str, Trail]:
        outdated, found = ledger.outdated(view, items.values(), status), {}
        for claim, trail in ledger.trails(view, chosen).items():
            (item, note), old = chosen[claim], in_force(trail)
            predicate = ledger.predicate(item) if status == ACCEPTED else ""
            new = Verdict(status, signature, time, note, predicate)
            if based_on is not None:
                if not old.agrees(new) and old != in_force(as_of(trail, based_on)):
                    by = f" by {old.curator}" if old.curator else ""
                    raise StaleError(
                        f"Nothing was recorded: a pair has been {VERBS[old.status]}ed{by} since "
                        "you read it. See its history."
                    )
            elif old.agrees(new) and is_among(note, (v.note for v in concurring(trail))):
                if claim not in outdated:
                    continue
                new = new._replace(note="")  # The note is another's.
            kept = ledger.pack(item) if status == PROPOSED else ""
            found[claim] = (*trail, Entry(new, time, item=kept))
        return found

    # A call that changes nothing takes no lock, and leaves nothing to undo.
    if not (made := lengthened(graph.view(), "")):
        return 0
    with graph.edit(f"{VERBS[status]} {len(made):,} of {set_name}") as change:
        # Read again under the lock, since another curator may have come between.
        time = stored_history(change, ledger.name).after(change.now)
        if made := lengthened(change, time):
            ledger.extend(change, items, made, time)
    return len(made)

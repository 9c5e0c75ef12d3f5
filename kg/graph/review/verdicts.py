"""Recording verdicts. They are kept apart from the sets that were reviewed, and outlive them."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from kg.formats.mappings.record import ACCEPTED, PROPOSED, REJECTED
from kg.graph.proposal import curator_name

if TYPE_CHECKING:
    from kg.graph.change import Change
    from kg.graph.knowledge_graph import KnowledgeGraph
    from kg.graph.view import View

Item = TypeVar("Item")

# Each status, and the verb that gives it.
VERBS = {PROPOSED: "reopen", ACCEPTED: "accept", REJECTED: "reject"}


class Verdict(NamedTuple):
    """What was said, by whom, when and why. The default stands for no verdict."""

    status: str = PROPOSED
    curator: str = ""
    time: str = ""
    note: str = ""


class Decision(NamedTuple, Generic[Item]):
    """A verdict on a mapping or a prediction, and the one whose place it takes."""

    item: Item
    verdict: Verdict
    replaced: Verdict


class Ledger(ABC, Generic[Item]):
    """How the verdicts on one kind of item are stored. Only `record` writes to a ledger."""

    @abstractmethod
    def key(self, item: Item) -> Hashable:
        """What a verdict is about, in whichever set the item is proposed."""

    @abstractmethod
    def standing(self, view: "View", keys: Iterable[Hashable]) -> list[Verdict]:
        """The verdict in force on each key."""

    @abstractmethod
    def write(self, change: "Change", decisions: Sequence[Decision[Item]]) -> None: ...

    def is_outdated(self, item: Item, status: str) -> bool:
        """Whether the item's set holds a status of its own, and another than this."""
        return False


def record(
    graph: "KnowledgeGraph",
    ledger: Ledger[Item],
    status: str,
    noted: Iterable[tuple[Item, str]],
    *,
    curator: str | None,
    set_name: str,
) -> int:
    """Give a status to items, each with its note, in one write. Returns how many it changes."""
    chosen = {ledger.key(item): (item, note.strip()) for item, note in noted}
    signature = "" if status == PROPOSED else curator_name(curator)

    def decisions(view: "View", time: str) -> list[Decision[Item]]:
        standing = zip(chosen.values(), ledger.standing(view, chosen), strict=True)
        return [
            Decision(item, Verdict(status, signature, time, note), old)
            for (item, note), old in standing
            if old.status != status
            or note not in ("", old.note)
            or ledger.is_outdated(item, status)
        ]

    # A call that changes nothing takes no lock, and leaves nothing to undo.
    if not (made := decisions(graph.view(), "")):
        return 0
    with graph.edit(f"{VERBS[status]} {len(made):,} of {set_name}") as change:
        # Read again under the lock, since another curator may have come between.
        if made := decisions(change, change.now):
            ledger.write(change, made)
    return len(made)

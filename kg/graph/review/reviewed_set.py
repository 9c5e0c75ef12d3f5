"""What a set of mappings and a set of predictions have in common."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar

from kg.errors import AmbiguousError, InputError, NotFoundError
from kg.formats.files import File
from kg.formats.tables.rows import Rows
from kg.graph.proposal import ShownAsTable
from kg.graph.review.verdicts import VERBS

if TYPE_CHECKING:
    import pandas as pd

    from kg.graph.knowledge_graph import KnowledgeGraph


class ReviewedSet(ShownAsTable, ABC):
    """A dataset of proposals, each `proposed`, `accepted` or `rejected`."""

    _noun: ClassVar[str]
    _made_by: ClassVar[str]
    _ledger_name: ClassVar[str]

    def __init__(self, graph: "KnowledgeGraph", name: str | None = None) -> None:
        view, kind = graph.view(), f"{self._noun}s"
        names = [d.name for d in view.of_kind(kind) if d.name != self._ledger_name]
        if not name and len(names) > 1:
            raise AmbiguousError(
                f"There are several {self._noun} sets: {', '.join(names)}. Name one."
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

    @abstractmethod
    def write(self, path: File, status: str | None = None) -> None: ...

    @abstractmethod
    def accept_above(self, confidence: float, *, curator: str | None = None) -> int: ...


def known_status(status: str | None) -> str | None:
    """A status in any letter case, or None for all."""
    if status is not None and (status := status.lower()) not in VERBS:
        raise InputError(f"There is no status {status}. Use {', '.join(VERBS)}.")
    return status


def check_confidence(confidence: float) -> None:
    if not 0 <= confidence <= 1:
        raise InputError(f"A confidence is from 0 to 1, not {confidence:g}.")

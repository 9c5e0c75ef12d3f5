"""What a job hands back: the graph saves it without knowing the job."""

import getpass
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

from kg.formats.tables.rows import Rows
from kg.formats.triples import Triple
from kg.graph.dataset import Dataset

if TYPE_CHECKING:
    import pandas as pd


def curator_name(given: str | None = None) -> str:
    """Who signs a decision: the name given, else $KG_CURATOR, else the login."""
    return (given or "").strip() or os.environ.get("KG_CURATOR", "").strip() or getpass.getuser()


@dataclass(frozen=True)
class Provenance:
    """How a result was made.

    Attributes:
        method: The job and method that ran.
        inputs: The datasets that it read.
        settings: Its settings, as values that JSON can hold.

    Examples:
        >>> print(kg.Provenance("our screen", [graph.view().datasets["go"]], {"cutoff": 0.5}))
        our screen on go 2019-01-27 (cutoff=0.5)
    """

    method: str
    inputs: Sequence[Dataset] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        settings = "; ".join(
            f"{name}={','.join(map(str, value)) if isinstance(value, list | tuple) else value}"
            for name, value in self.settings.items()
            if value not in (None, "", [], ())
        )
        releases = ", ".join(dataset.release for dataset in self.inputs)
        return self.method + f" on {releases}" * bool(releases) + f" ({settings})" * bool(settings)


class Proposal(Protocol):
    """Results that have not been written: `KnowledgeGraph.save` checks and keeps them.

    Attributes:
        kind: The kind of dataset that saving it makes.
        table: The results, a row each.
        provenance: How they were made.
    """

    @property
    def kind(self) -> str:
        """The kind of dataset that saving it makes."""

    @property
    def table(self) -> "pd.DataFrame": ...

    @property
    def provenance(self) -> Provenance: ...

    def axioms(self, run: str) -> Iterable[Triple]:
        """State the results in OWL.

        Args:
            run: The `prov:Activity` that made them, as an IRI in angle brackets.

        Returns:
            Triples of terms in N-Triples syntax.

        Examples:
            >>> calls = kg.predict(graph, method="itss")
            >>> any("<urn:run>" in triple for triple in calls.axioms("<urn:run>"))
            True
        """


class ShownAsTable:
    """Makes a result display as its table, in a console and in a notebook."""

    table: "pd.DataFrame"

    def __repr__(self) -> str:
        return repr(self.table)

    def _repr_html_(self) -> str | None:
        return self.table._repr_html_()


class ShownAsRows(ShownAsTable):
    """A result with `rows`, which become a DataFrame, and import pandas, only when asked for."""

    if TYPE_CHECKING:

        @property
        def rows(self) -> Rows: ...

    @cached_property
    def table(self) -> "pd.DataFrame":
        return self.rows.frame()

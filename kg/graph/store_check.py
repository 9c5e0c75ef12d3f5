"""Checking a store: its files, and that each dataset in its catalogue is there."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from kg.formats.tables.rows import Rows
from kg.graph.catalogue import CATALOGUE, read_catalogue
from kg.store.backend import Finding, Snapshot, select

if TYPE_CHECKING:
    import pandas as pd

    from kg.graph.knowledge_graph import KnowledgeGraph


@dataclass(frozen=True)
class StoreReport:
    """What `check_store` found.

    Attributes:
        whole: Whether the store is sound now, and a repair lost no write.
        summary: The verdict in a sentence.
        table: A row for each finding, with the columns `status subject detail`.
        rows: The same table without pandas.
    """

    findings: list[Finding]

    @property
    def whole(self) -> bool:
        """Whether the store is sound now, and a repair lost no write."""
        return not {"damaged", "lost"} & {finding.status for finding in self.findings}

    @property
    def rows(self) -> Rows:
        return Rows(Finding._fields, list(self.findings))

    @property
    def table(self) -> "pd.DataFrame":
        """`status subject detail`."""
        return self.rows.frame()

    @property
    def summary(self) -> str:
        statuses = {finding.status for finding in self.findings}
        if "damaged" in statuses:
            return "The store is damaged."
        if "lost" in statuses:
            return "The store works again, without the writes marked lost."
        if "recovered" in statuses:
            return "The store is whole again."
        return "The store is whole."


def check_store(graph: "KnowledgeGraph", *, repair: bool = False) -> StoreReport:
    """Verify a store's files, and that each dataset in its catalogue is there.

    Args:
        graph: The graph whose store to check.
        repair: Whether to point a folder to what is whole, and set the rest aside.

    Returns:
        What was found, and what a repair did.

    Examples:
        >>> kg.check_store(graph).summary
        'The store is whole.'
    """
    return StoreReport(graph.store.check(_emptied_datasets, repair=repair))


def _emptied_datasets(snapshot: Snapshot) -> list[str]:
    return [
        f"{name} is in the catalogue, and its triples are gone"
        for name, dataset in read_catalogue(snapshot.triples(CATALOGUE)).items()
        if dataset.size and not select(snapshot, "SELECT ?p { ?s ?p ?o } LIMIT 1", [dataset.graph])
    ]

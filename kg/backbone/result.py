"""The result of augmenting: a grown ontology, and the table of what would change."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from kg.errors import ConflictError, InputError
from kg.formats.files import File
from kg.formats.registry import writer_for
from kg.formats.report import Report
from kg.formats.tables.rows import Rows
from kg.formats.triples import Triple
from kg.graph.dataset import Dataset
from kg.graph.proposal import Provenance, ShownAsTable
from kg.progress import counted
from kg.vocab import OWL, RDF

if TYPE_CHECKING:
    import pandas as pd

    from kg.graph.knowledge_graph import KnowledgeGraph

COLUMNS = "change", "kind", "term", "label", "parent", "why"
SKIPPED = "term", "label", "why"
CHANGES = {"remove": "removed", "move": "moved", "add": "added", "update": "updated"}


@dataclass(eq=False, repr=False)
class Augmentation(ShownAsTable):
    """`rows` has a row for each term that changes, and `skipped` says what was left out or kept.

    `backbone` is the dataset that was grown, if it was not a file.
    """

    triples: list[Triple]
    rows: Rows
    skipped: Rows
    changed: bool
    prefixes: dict[str, str]
    provenance: Provenance
    backbone: Dataset | None = None
    kind: str = field(default="ontology", init=False)

    @cached_property
    def table(self) -> "pd.DataFrame":
        return self.rows.frame()

    @property
    def summary(self) -> str:
        counts = Counter(self.rows.column("change"))
        told = [f"{counts[change]:,} {done}" for change, done in CHANGES.items() if counts[change]]
        return f"Terms: {', '.join(told)}." if told else "No term changes."

    def axioms(self, run: str = "") -> list[Triple]:
        """The whole grown ontology."""
        return self.triples

    def write(self, path: File) -> None:
        report = Report(str(path), prefixes=dict(self.prefixes))
        writer_for(path, self.kind).write(self.triples, path, report)
        report.tell()

    def apply(
        self, graph: "KnowledgeGraph", name: str | None = None, *, replace: bool = False
    ) -> Dataset:
        """Save through the gate, by default in the backbone's place. `undo` takes it back."""
        old = self.backbone
        if name is None and old is None:
            raise InputError("The backbone is a file. Keep the result with --save NAME or -o FILE.")
        in_place = old is not None and name in (None, old.name)
        name = old.name if old and in_place else str(name)
        if in_place and not self.changed and graph.view().datasets.get(name) == old:
            return graph.view().dataset(name)
        classes = sum(o == OWL.Class and p == RDF.type and s[0] == "<" for s, p, o in self.triples)
        with graph.edit(f"augment {name}") as change:
            if old and in_place and change.dataset(name).key != old.key:
                raise ConflictError(f"{name} has changed since the preview. Augment it again.")
            dataset = change.put(
                name,
                self.kind,
                self.triples,
                self.provenance,
                replace=replace or in_place,
                prefixes=self.prefixes,
                summary=counted(classes, "term"),
            )
            change.check(dataset, shapes="augmentation")
        return dataset

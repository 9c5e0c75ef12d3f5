"""The result of augmenting: a grown ontology, and the table of what would change."""

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from kg.errors import ConflictError, InputError
from kg.formats.files import File
from kg.formats.registry import writer_for
from kg.formats.report import Report
from kg.formats.tables.rows import Rows
from kg.formats.triples import Triple
from kg.graph.dataset import Dataset
from kg.graph.proposal import Provenance, ShownAsRows
from kg.progress import counted
from kg.vocab import OWL, RDF

if TYPE_CHECKING:
    from kg.graph.knowledge_graph import KnowledgeGraph

COLUMNS = "change", "kind", "term", "label", "parent", "why"
SKIPPED = "term", "label", "why"
CHANGES = {"remove": "removed", "move": "moved", "add": "added", "update": "updated"}


@dataclass(eq=False, repr=False)
class Augmentation(ShownAsRows):
    """A grown backbone that has not been saved yet. `augment` makes it.

    Attributes:
        table: A DataFrame with a row for each term that is added, removed, moved or updated.
        summary: The counts of those changes, in one line.
        changed: Whether the grown ontology differs from the backbone at all.
        skipped: Rows of `term label why`, for what was left out or kept back.
        backbone: The dataset that was grown, or None if it was a file.
        provenance: The source, its version and the limits.
        earlier: The version and the limits of the last import from that source, if any.
    """

    triples: list[Triple]
    rows: Rows
    skipped: Rows
    changed: bool
    prefixes: dict[str, str]
    provenance: Provenance
    backbone: Dataset | None = None
    earlier: dict[str, Any] = field(default_factory=dict)
    kind: str = field(default="ontology", init=False)

    @property
    def summary(self) -> str:
        counts = Counter(self.rows.column("change"))
        told = [f"{counts[change]:,} {done}" for change, done in CHANGES.items() if counts[change]]
        return f"Terms: {', '.join(told)}." if told else "No term changes."

    def axioms(self, run: str = "") -> list[Triple]:
        """Give the whole grown ontology, as `graph.save` stores it.

        Args:
            run: Not used, as an ontology's statements do not name the run that made them.

        Returns:
            Triples, each term spelt as in N-Triples.

        Examples:
            >>> growth = kg.augment(graph, "microrna.ttl", "go", branches="cell death", depth=1)
            >>> [s for s, p, o in growth.axioms() if o == '"neuron death"']
            ['<http://purl.obolibrary.org/obo/GO_0070997>']
        """
        return self.triples

    def write(self, path: File) -> None:
        """Write the whole grown ontology to a file.

        Args:
            path: The file. Its extension gives the format, such as `.owl`, `.obo` or `.ttl`.

        Examples:
            >>> growth = kg.augment(graph, "microrna.ttl", "go", branches="cell death", depth=1)
            >>> growth.write("grown.ttl")
            >>> kg.diff(graph, "microrna.ttl", "grown.ttl").counts["added"]
            5
        """
        report = Report(str(path), prefixes=dict(self.prefixes))
        writer_for(path, self.kind).write(self.triples, path, report)
        report.tell()

    def apply(
        self, graph: "KnowledgeGraph", name: str | None = None, *, replace: bool = False
    ) -> Dataset:
        """Check the grown ontology against the shapes, and save it. `graph.undo` takes it back.

        Args:
            graph: The graph to save it in.
            name: The dataset's name. By default it takes the backbone's place.
            replace: Whether it may take the place of another dataset of that name.

        Returns:
            The saved dataset.

        Raises:
            ConflictError: If the backbone has changed since it was augmented.
            InputError: If the backbone was a file and no name is given.
            ShapeError: If the grown ontology violates a shape.

        Examples:
            >>> growth = kg.augment(graph, "microrna.ttl", "go", branches="cell death", depth=1)
            >>> growth.apply(kg.KnowledgeGraph(), "grown").name
            'grown'
        """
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

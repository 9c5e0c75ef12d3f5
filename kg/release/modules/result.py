"""What a module and a template's terms share: each is a small ontology with a table of terms."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from kg.formats.files import File, extension
from kg.formats.registry import writer_for
from kg.formats.report import Report
from kg.formats.tables.rows import Rows
from kg.formats.tables.writer import TABLE_EXTENSIONS, write_table
from kg.formats.triples import Triple
from kg.graph.proposal import Provenance, ShownAsRows
from kg.graph.reader import prefixes_of


@dataclass(repr=False)
class OntologyPart(ShownAsRows):
    header: list[Triple]
    body: list[Triple]
    rows: Rows
    provenance: Provenance
    kind: str = "ontology"
    prefixes: Mapping[str, str] = field(default_factory=dict)

    def axioms(self, run: str = "") -> list[Triple]:
        """Give the terms as OWL, as `graph.save` stores it.

        Args:
            run: Not used, as an ontology's statements do not name the run that made them.

        Returns:
            Triples, each term spelt as in N-Triples.

        Examples:
            >>> module = kg.extract(graph, "GO:0012501", upper="GO:0008219")
            >>> [s for s, p, o in module.axioms() if o == '"cell death"']
            ['<http://purl.obolibrary.org/obo/GO_0008219>']
        """
        return self.header + self.body

    def write(self, path: File) -> None:
        """Write the terms as an ontology, or their table, to a file.

        Args:
            path: An ontology's extension, `.json` among them, gives the ontology. A table's
                extension gives the table.

        Examples:
            >>> module = kg.extract(graph, "GO:0012501", upper="GO:0008219")
            >>> module.write("go_import.owl")
            >>> kg.KnowledgeGraph().load("go_import.owl")[0].kind
            'ontology'
        """
        if extension(path) in set(TABLE_EXTENSIONS) - {".json"}:
            write_table(self.rows, path)
            return
        report = Report(
            str(path), prefixes=prefixes_of(self.provenance.inputs) | dict(self.prefixes)
        )
        writer_for(path, self.kind).write(self.axioms(), path, report)
        report.tell()

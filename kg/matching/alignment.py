"""The result of aligning two sources."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from kg.errors import InputError
from kg.formats.files import File, extension
from kg.formats.mappings import oaei, sssom
from kg.formats.mappings.record import Mapping, to_triples
from kg.formats.registry import writer_for
from kg.formats.report import Report
from kg.formats.tables.reader import read_table
from kg.formats.tables.rows import Rows
from kg.formats.tables.writer import TABLE_EXTENSIONS, write_table
from kg.formats.triples import Triple
from kg.graph.proposal import Provenance, ShownAsRows
from kg.graph.review.sheets import protect_answers, status_marked
from kg.matching.pair_files import OWL_EXTENSIONS, PAIR_COLUMNS

if TYPE_CHECKING:
    from kg.matching.omit.method import LearntWeights

SSSOM_EXTENSIONS, _OAEI = ("", ".tsv"), ".rdf"
PLAIN_TABLES = [ending for ending in TABLE_EXTENSIONS if ending not in SSSOM_EXTENSIONS]


@dataclass(eq=False, repr=False)
class Alignment(ShownAsRows):
    """Proposed mappings, the most confident first. `align` makes it, and `graph.save` keeps it.

    Attributes:
        table: The mappings as a DataFrame with SSSOM's columns.
        mappings: The same as records.
        removed: What repair took away to keep the two sides coherent, with the reasons.
        shared: The IRIs that both sides declare, which need no mapping.
        metadata: SSSOM's description of the set, with its `curie_map`.
        provenance: The method, its inputs and its settings.
        learning: The `weights` and the `threshold` that `method="omit"` learnt, or else None.
    """

    mappings: Sequence[Mapping]
    metadata: dict[str, Any]
    provenance: Provenance
    conflicting: Sequence[Mapping] = ()
    shared: Sequence[str] = ()
    learning: "LearntWeights | None" = None
    kind: str = field(default="mappings", init=False)

    @property
    def rows(self) -> Rows:
        return sssom.tabulate(self.mappings, self.metadata["curie_map"])[0]

    @property
    def removed(self) -> "Alignment":
        """What repair took away, with the reasons."""
        return Alignment(self.conflicting, self.metadata, self.provenance)

    def plot(self, path: File) -> None:
        """Draw the weights of `method="omit"` as they converge.

        Args:
            path: The picture to write. Its extension gives the format.

        Raises:
            InputError: If another method made the alignment.

        Examples:
            >>> from pathlib import Path
            >>> _ = Path("lab.sql").write_text("CREATE TABLE chromosomes (id INTEGER);")
            >>> found = kg.align(graph, "lab.sql", "microrna.ttl", method="omit", wordnet=False)
            >>> found.plot("weights.svg")
            >>> Path("weights.svg").exists()
            True
        """
        if not self.learning:
            raise InputError("Only the omit method learns weights that can be drawn.")
        self.learning.plot(path)

    def axioms(self, run: str) -> Iterable[Triple]:
        """Give the mappings as OWL, as `graph.save` stores them.

        Args:
            run: The IRI, in angle brackets, of the activity that made them.

        Returns:
            Triples, each term spelt as in N-Triples.

        Examples:
            >>> from pathlib import Path
            >>> _ = Path("lab.sql").write_text("CREATE TABLE chromosomes (id INTEGER);")
            >>> found = kg.align(graph, "lab.sql", "microrna.ttl")
            >>> [o for s, p, o in found.axioms("<urn:run:1>") if p.endswith("#closeMatch>")]
            ['<http://purl.obolibrary.org/obo/SO_0000340>']
        """
        return to_triples((m._replace(run=run) for m in self.mappings), self.metadata, run)

    def write(self, path: File) -> None:
        """Write the mappings to a file.

        Args:
            path: `.tsv` is SSSOM, `.rdf` is the OAEI format, and `.owl` and `.ttl` are axioms.
                The extension of any other table, such as `.xlsx`, gives a plain table.

        Raises:
            ConflictError: The file is a sheet that holds a curator's answers.

        Examples:
            >>> from pathlib import Path
            >>> _ = Path("lab.sql").write_text("CREATE TABLE chromosomes (id INTEGER);")
            >>> found = kg.align(graph, "lab.sql", "microrna.ttl")
            >>> found.write("lab.sssom.tsv")
            >>> Path("lab.sssom.tsv").read_text().splitlines()[-1].split()[:4]
            ['lab:chromosomes', 'chromosomes', 'skos:closeMatch', 'SO:0000340']
        """
        check_no_answers(path)
        write_mappings(self.mappings, self.metadata, path)


def check_no_answers(path: File) -> None:
    """New proposals never replace a curator's answers, for the sheet may be the only record."""

    def answers() -> list[str]:
        ends = "subject_id", "object_id"
        columns = {name: PAIR_COLUMNS[name] for name in (*ends, "status", "predicate_modifier")}
        rows = read_table(path, columns, required=ends, needs_header=True)
        return [
            subject for subject, _, answer, negated, _ in rows if status_marked(answer) or negated
        ]

    protect_answers(path, answers, "`kg mappings accept --file` and `reject --file` and delete it")


def check_mapping_path(path: File) -> None:
    usable = *SSSOM_EXTENSIONS, _OAEI, *OWL_EXTENSIONS, *PLAIN_TABLES
    if extension(path) not in usable:
        raise InputError(f"Cannot write mappings as {extension(path)}. Use{' '.join(usable)}.")


def write_mappings(mappings: Sequence[Mapping], metadata: dict[str, Any], path: File) -> None:
    check_mapping_path(path)
    report = Report(str(path), prefixes=dict(metadata.get("curie_map", {})))
    if extension(path) in SSSOM_EXTENSIONS:
        sssom.write_mappings(mappings, metadata, report.prefixes, path)
    elif extension(path) == _OAEI:
        oaei.write_mappings(mappings, metadata, path, report)
    elif extension(path) in OWL_EXTENSIONS:
        triples = to_triples(mappings, metadata, repr(mappings))
        writer_for(path, "mappings").write(triples, path, report)
    else:
        write_table(sssom.tabulate(mappings, report.prefixes)[0], path)
    report.tell()
